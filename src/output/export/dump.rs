//! For OVITO and LAMMPS: a text dump, with a frame after each other. It has no place for meshes.
//!
//! A sphere is of type 1, and has a radius. A box is of type 2, and has its half-sizes as its shape.

use super::{Frame, Names, Particle, Writer};
use crate::error::Result;
use crate::scenario::Period;
use crate::simulation::Shape;
use crate::whole_file::WholeFile;
use glam::{DVec3, Vec3};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

const COLUMNS: &str =
    "id type x y z vx vy vz omegax omegay omegaz radius shapex shapey shapez quati quatj quatk quatw state";

pub(super) struct Dump {
    file: BufWriter<File>,
    whole: WholeFile,
    time_step: f64,
    period: Period,
}

impl Dump {
    pub(super) fn create(path: &Path, time_step: f64, period: Period) -> Result<Self> {
        let (whole, file) = WholeFile::at(path)?;
        Ok(Self { file: BufWriter::new(file), whole, time_step, period })
    }

    fn write_frame(&mut self, frame: &Frame) -> io::Result<()> {
        let (out, bodies) = (&mut self.file, Vec::from_iter(frame.bodies()));
        let extent = |body: &&Particle| {
            [-0.5, 0.5].map(|side| DVec3::from(body.position) + side * f64::from(Vec3::from(body.size).length()))
        };
        let [low, high] = bodies
            .iter()
            .map(extent)
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            .unwrap_or([DVec3::ZERO, DVec3::ONE]);
        let is_periodic = self.period.length.cmpgt(DVec3::ZERO);
        let low = DVec3::select(is_periodic, self.period.low, low);
        let high = DVec3::select(is_periodic, self.period.low + self.period.length, high);
        let (step, kinds) = (
            (frame.time / self.time_step).round(),
            <[bool; 3]>::from(is_periodic).map(|is| if is { "pp" } else { "ff" }),
        );
        writeln!(out, "ITEM: TIME\n{}\nITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{}", frame.time, bodies.len())?;
        writeln!(out, "ITEM: BOX BOUNDS {}", kinds.join(" "))?;
        (0..3).try_for_each(|axis| writeln!(out, "{} {}", low[axis], high[axis]))?;
        writeln!(out, "ITEM: ATOMS {COLUMNS}")?;
        for body in bodies {
            let half = body.size.map(|side| side / 2.0);
            let (kind, radius, shape) =
                if body.shape == Shape::Sphere { (1, half[0], [0.0; 3]) } else { (2, 0.0, half) };
            let [x, y, z] = crate::output::rounded(body.position);
            // LAMMPS counts from 1.
            write!(out, "{} {kind} {x} {y} {z}", u64::from(body.id) + 1)?;
            let rest = body.velocity.into_iter().chain(body.spin).chain([radius]).chain(shape).chain(body.orientation);
            rest.into_iter().try_for_each(|number| write!(out, " {number:?}"))?;
            writeln!(out, " {}", body.state_number())?;
        }
        Ok(())
    }
}

impl Writer for Dump {
    fn add(&mut self, _: f64, frame: &Frame, _: &Names) -> Result<()> {
        self.write_frame(frame).map_err(|error| self.whole.failed(error))
    }

    fn finish(mut self: Box<Self>, _: &Names) -> Result<()> {
        self.file.flush().map_err(|error| self.whole.failed(error))?;
        drop(self.file);
        self.whole.commit()
    }
}
