//! For ParaView: `NAME.pvd`, which lists the frames `NAME_frames/000000.vtp` and on. Each body is a point.
//!
//! The fixed meshes are one further part, `fixed.vtp`, and the driven ones another, with a file for each frame. So are the
//! springs, ropes and joints, as lines.

use super::{Frame, Names, Particle, Writer};
use crate::error::Result;
use crate::output::escaped;
use crate::scenario::Scene;
use crate::scenario::rig::Cord;
use crate::simulation::Shape;
use crate::whole_file::WholeFile;
use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use bytemuck::Pod;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) struct Vtk {
    list: BufWriter<File>,
    whole: WholeFile,
    /// Where the frames are until the end, and the name of the folder that they then go to.
    parts: PathBuf,
    folder: String,
    frames: u64,
    scene: Arc<Scene>,
    cords: Vec<Cord>,
    /// The files that have been written.
    names: Vec<String>,
}

const FIXED_NAME: &str = "fixed.vtp";

/// Of the bodies, of the driven meshes, and of the cords.
fn frame_names(number: u64) -> [String; 3] {
    ["", "-driven", "-cords"].map(|part| format!("{number:06}{part}.vtp"))
}

fn opening(kind: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"{kind}\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n<{kind}>\n"
    )
}

/// In base 64, after its length in bytes.
fn array<T: Pod, const N: usize>(
    out: &mut impl Write,
    (name, kind): (&str, &str),
    items: impl ExactSizeIterator<Item = [T; N]>,
) -> io::Result<()> {
    let count = items.len();
    write!(
        out,
        "<DataArray Name=\"{name}\" type=\"{kind}\" NumberOfComponents=\"{N}\" NumberOfTuples=\"{count}\" format=\"binary\">"
    )?;
    let mut encoder = BufWriter::new(EncoderWriter::new(&mut *out, &STANDARD));
    encoder.write_all(&((count * N * size_of::<T>()) as u64).to_le_bytes())?;
    items.into_iter().try_for_each(|item| encoder.write_all(bytemuck::cast_slice(&item)))?;
    encoder.into_inner()?.finish()?.write_all(b"</DataArray>\n")
}

fn write_frame(out: &mut impl Write, frame: &Frame, names: &Names) -> io::Result<()> {
    let present: Vec<&Particle> = frame.bodies().collect();
    let (each, count) = (|| present.iter(), present.len() as u32);
    writeln!(out, "{}<FieldData>", opening("PolyData"))?;
    array(out, ("TimeValue", "Float64"), [[frame.time]].into_iter())?;
    if !names.is_empty() {
        array(out, ("named_ids", "UInt32"), names.iter().map(|name| [name.0]))?;
        // A string is its bytes as numbers, and a zero.
        write!(out, "<Array Name=\"names\" type=\"String\" NumberOfTuples=\"{}\" format=\"ascii\">", names.len())?;
        let mut bytes =
            names.iter().flat_map(|name| name.1.bytes().map(|byte| if byte == 0 { b' ' } else { byte }).chain([0]));
        bytes.try_for_each(|byte| write!(out, "{byte} "))?;
        writeln!(out, "</Array>")?;
    }
    writeln!(
        out,
        "</FieldData>\n<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\">\n<PointData Scalars=\"state\" Vectors=\"velocity\">"
    )?;
    array(out, ("id", "UInt32"), each().map(|body| [body.id]))?;
    array(out, ("shape", "Int32"), each().map(|body| [body.shape as i32]))?;
    array(out, ("state", "Int32"), each().map(|body| [i32::from(body.state_number())]))?;
    array(out, ("size", "Float32"), each().map(|body| body.size))?;
    array(out, ("orientation", "Float32"), each().map(|body| body.orientation))?;
    array(out, ("orientation_wxyz", "Float32"), each().map(|body| [3, 0, 1, 2].map(|part| body.orientation[part])))?;
    array(out, ("velocity", "Float32"), each().map(|body| body.velocity))?;
    array(out, ("angular_velocity", "Float32"), each().map(|body| body.spin))?;
    writeln!(out, "</PointData>\n<Points>")?;
    array(out, ("position", "Float64"), each().map(|body| body.position))?;
    writeln!(out, "</Points>\n<Verts>")?;
    array(out, ("connectivity", "Int32"), (0..count).map(|point| [point]))?;
    array(out, ("offsets", "Int32"), (0..count).map(|point| [point + 1]))?;
    writeln!(out, "</Verts>\n</Piece>\n</PolyData>\n</VTKFile>")?;
    out.flush()
}

fn write_meshes(out: &mut impl Write, meshes: &[&Particle], scene: &Scene) -> io::Result<()> {
    let (ids, triangles): (Vec<_>, Vec<_>) =
        meshes.iter().flat_map(|mesh| mesh.triangles(scene).map(|own| ([mesh.id], own))).unzip();
    let count = triangles.len() as u32;
    writeln!(
        out,
        "{}<Piece NumberOfPoints=\"{}\" NumberOfPolys=\"{count}\">\n<CellData>",
        opening("PolyData"),
        3 * count
    )?;
    array(out, ("id", "UInt32"), ids.into_iter())?;
    writeln!(out, "</CellData>\n<Points>")?;
    array(out, ("position", "Float64"), triangles.as_flattened().iter().map(|corner| corner.to_array()))?;
    writeln!(out, "</Points>\n<Polys>")?;
    array(out, ("connectivity", "Int32"), (0..3 * count).map(|point| [point]))?;
    array(out, ("offsets", "Int32"), (0..count).map(|triangle| [3 * (triangle + 1)]))?;
    writeln!(out, "</Polys>\n</Piece>\n</PolyData>\n</VTKFile>")?;
    out.flush()
}

fn write_cords(out: &mut impl Write, cords: &[Cord], frame: &Frame) -> io::Result<()> {
    let (kinds, ends): (Vec<_>, Vec<_>) =
        cords.iter().filter_map(|cord| Some(([cord.kind as i32], frame.ends_of(cord)?))).unzip();
    let count = ends.len() as u32;
    writeln!(
        out,
        "{}<Piece NumberOfPoints=\"{}\" NumberOfLines=\"{count}\">\n<CellData>",
        opening("PolyData"),
        2 * count
    )?;
    array(out, ("kind", "Int32"), kinds.into_iter())?;
    writeln!(out, "</CellData>\n<Points>")?;
    array(out, ("position", "Float64"), ends.as_flattened().iter().map(|end| end.to_array()))?;
    writeln!(out, "</Points>\n<Lines>")?;
    array(out, ("connectivity", "Int32"), (0..2 * count).map(|point| [point]))?;
    array(out, ("offsets", "Int32"), (0..count).map(|line| [2 * (line + 1)]))?;
    writeln!(out, "</Lines>\n</Piece>\n</PolyData>\n</VTKFile>")?;
    out.flush()
}

/// What one file of a frame holds.
enum Part<'a> {
    Bodies,
    Meshes(Vec<&'a Particle>),
    Cords,
}

impl Vtk {
    fn write(&mut self, frame: &Frame, names: &Names) -> io::Result<()> {
        let (meshes, [own, of_driven, of_cords]) =
            (frame.particles.iter().filter(|body| body.shape == Shape::Mesh), frame_names(self.frames));
        let (driven, fixed): (Vec<_>, Vec<_>) = meshes.partition(|mesh| self.scene.group_of(mesh.id).drive.is_some());
        let parts = [
            Some((own, Part::Bodies)),
            (!fixed.is_empty()).then(|| (FIXED_NAME.to_owned(), Part::Meshes(fixed))),
            (!driven.is_empty()).then_some((of_driven, Part::Meshes(driven))),
            (!self.cords.is_empty()).then_some((of_cords, Part::Cords)),
        ];
        for (number, (name, part)) in parts.into_iter().flatten().enumerate() {
            let (time, folder) = (frame.time, escaped(&self.folder));
            writeln!(self.list, "<DataSet timestep=\"{time}\" part=\"{number}\" file=\"{folder}/{name}\"/>")?;
            if name != FIXED_NAME || self.frames == 0 {
                let out = &mut BufWriter::new(File::create(self.parts.join(&name))?);
                match part {
                    Part::Bodies => write_frame(out, frame, names)?,
                    Part::Meshes(meshes) => write_meshes(out, &meshes, &self.scene)?,
                    Part::Cords => write_cords(out, &self.cords, frame)?,
                }
                self.names.push(name);
            }
        }
        self.frames += 1;
        Ok(())
    }

    pub(super) fn create(path: &Path, scene: Arc<Scene>) -> Result<Self> {
        let (whole, file) = WholeFile::at(path)?;
        let mut list = BufWriter::new(file);
        let folder = format!("{}_frames", whole.path().file_stem().unwrap_or_default().to_string_lossy());
        if whole.path().with_file_name(&folder).is_file() {
            return Err(whole.failed(io::Error::other(format!("{folder}, where its frames go, is a file"))));
        }
        list.write_all(opening("Collection").as_bytes()).map_err(|error| whole.failed(error))?;
        Ok(Self {
            list,
            parts: whole.parts()?,
            whole,
            folder,
            frames: 0,
            cords: scene.cords(),
            scene,
            names: Vec::new(),
        })
    }
}

impl Writer for Vtk {
    fn add(&mut self, _: f64, frame: &Frame, names: &Names) -> Result<()> {
        self.write(frame, names).map_err(|error| self.whole.failed(error))
    }

    /// Of what the folder held, only frames are replaced or removed.
    fn finish(mut self: Box<Self>, _: &Names) -> Result<()> {
        writeln!(self.list, "</Collection>\n</VTKFile>")
            .and_then(|()| self.list.flush())
            .map_err(|error| self.whole.failed(error))?;
        let Self { list, whole, parts, folder, frames, names, .. } = *self;
        drop(list);
        let folder = whole.path().with_file_name(folder);
        let flush = |name: &String| File::options().write(true).open(parts.join(name))?.sync_all();
        names.iter().try_for_each(flush).map_err(|error| whole.failed(error))?;
        let moved = || {
            std::fs::create_dir_all(&folder)?;
            names.iter().try_for_each(|name| std::fs::rename(parts.join(name), folder.join(name)))?;
            let stale = (frames..).map(|number| frame_names(number).map(|name| folder.join(name)));
            stale
                .take_while(|paths| paths[0].is_file())
                .flatten()
                .filter(|path| path.is_file())
                .try_for_each(std::fs::remove_file)
        };
        WholeFile::commit_after([whole], || {
            moved().map_err(|source| crate::Error::Write { path: folder.clone(), source })
        })
    }
}
