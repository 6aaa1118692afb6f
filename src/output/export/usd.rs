//! For Blender and Houdini: a USD layer, as text, with one `PointInstancer` of unit cubes and spheres, coloured by state, a `Mesh` for each mesh, and
//! `BasisCurves` for the springs, ropes and joints.
//!
//! USD keeps all the samples of an attribute together, so each attribute goes to its own file until the end.

use super::{Frame, Names, Particle, Writer};
use crate::error::Result;
use crate::scenario::Scene;
use crate::scenario::rig::Cord;
use crate::simulation::Shape;
use crate::whole_file::WholeFile;
use glam::{DQuat, DVec3};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use std::sync::Arc;

type Spool = BufWriter<File>;
/// An attribute's declaration, and what it has for a body.
type Attribute = (&'static str, fn(&mut Spool, &Particle) -> io::Result<()>);

const ATTRIBUTES: [Attribute; 9] = [
    ("point3f[] positions", |out, body| triple(out, body.position.map(|part| part as f32))),
    ("quath[] orientations", |out, Particle { orientation: [x, y, z, w], .. }| {
        write!(out, "({w:.5},{x:.5},{y:.5},{z:.5}),")
    }),
    ("float3[] scales", |out, body| triple(out, if body.state.is_present() { body.size } else { [0.0; 3] })),
    ("vector3f[] velocities", |out, body| triple(out, body.velocity)),
    ("vector3f[] angularVelocities", |out, body| triple(out, body.spin.map(f32::to_degrees))),
    ("int[] primvars:state", |out, body| write!(out, "{},", body.state_number())),
    ("int64[] invisibleIds", |out, body| if !body.state.is_present() { write!(out, "{},", body.id) } else { Ok(()) }),
    ("int[] protoIndices", |out, body| write!(out, "{},", prototype_of(body))),
    ("int64[] ids", |out, body| write!(out, "{},", body.id)),
];
/// The last is needed only if the bodies' ids are not their places in the list, in every frame.
const USUAL_ATTRIBUTES: usize = 8;

/// The name, the type and form, and the colour in linear light, of each. The colours are those of `--colour state`.
const PROTOTYPES: [(&str, [&str; 2], [f32; 3]); 4] = [
    ("Box", CUBE, [0.839, 0.604, 0.323]),
    ("Sphere", ["Sphere", "double radius = 0.5"], [0.305, 0.402, 0.491]),
    ("CrushingBox", CUBE, [0.665, 0.112, 0.0]),
    ("CompactedBox", CUBE, [0.069, 0.016, 0.065]),
];
/// Blender gives no material to a `Cube`.
const CUBE: [&str; 2] = [
    "Mesh",
    "point3f[] points = [(-0.5, -0.5, -0.5), (0.5, -0.5, -0.5), (-0.5, 0.5, -0.5), (0.5, 0.5, -0.5), \
     (-0.5, -0.5, 0.5), (0.5, -0.5, 0.5), (-0.5, 0.5, 0.5), (0.5, 0.5, 0.5)]
                int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
                int[] faceVertexIndices = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]
                normal3f[] normals = [(0, 0, -1), (0, 0, 1), (0, -1, 0), (0, 1, 0), (-1, 0, 0), (1, 0, 0)] \
     (interpolation = \"uniform\")
                uniform token subdivisionScheme = \"none\"",
];

fn prototype_of(body: &Particle) -> u8 {
    match body.state_number() {
        0 => body.shape as u8,
        crushed => crushed + 1,
    }
}

fn prototypes() -> String {
    let paths = PROTOTYPES.iter().map(|(name, ..)| format!("</Crumple/Bodies/Prototypes/{name}>")).join(", ");
    let each = PROTOTYPES.map(|(name, [sort, form], [red, green, blue])| {
        format!(
            r#"            def {sort} "{name}" (prepend apiSchemas = ["MaterialBindingAPI"])
            {{
                {form}
                float3[] extent = [(-0.5, -0.5, -0.5), (0.5, 0.5, 0.5)]
                color3f[] primvars:displayColor = [({red}, {green}, {blue})]
                rel material:binding = </Crumple/Materials/{name}>
            }}
"#
        )
    });
    format!(
        r#"        int[] primvars:state (interpolation = "vertex")
        rel prototypes = [{paths}]
        def Scope "Prototypes"
        {{
{}        }}
"#,
        each.concat()
    )
}

fn materials() -> String {
    let each = PROTOTYPES.map(|(name, _, [red, green, blue])| {
        format!(
            r#"        def Material "{name}"
        {{
            token outputs:surface.connect = </Crumple/Materials/{name}/Surface.outputs:surface>
            def Shader "Surface"
            {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor = ({red}, {green}, {blue})
                float inputs:roughness = 0.85
                token outputs:surface
            }}
        }}
"#
        )
    });
    format!("    def Scope \"Materials\"\n    {{\n{}    }}\n", each.concat())
}

pub(super) struct Usd {
    file: Spool,
    spools: Vec<Spool>,
    whole: WholeFile,
    rate: f64,
    /// The first and last time codes.
    codes: Option<[f64; 2]>,
    /// Of the first frame, for a reader that asks for no time.
    prototypes: Vec<u8>,
    scene: Arc<Scene>,
    /// For each mesh, its id and the samples of its position and of its orientation.
    poses: BTreeMap<u32, [String; 2]>,
    /// With the samples of their ends.
    cords: (Vec<Cord>, Spool),
}

fn triple(out: &mut Spool, [x, y, z]: [f32; 3]) -> io::Result<()> {
    write!(out, "({x:?},{y:?},{z:?}),")
}

fn quoted(text: &str) -> String {
    let escape = |each: char| match each {
        '"' | '\\' => format!("\\{each}"),
        _ if each.is_ascii_control() => format!("\\{:03o}", (each as u8).max(1)),
        _ => each.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}

impl Usd {
    pub(super) fn create(path: &Path, rate: f64, scene: Arc<Scene>) -> Result<Self> {
        let (whole, file) = WholeFile::at(path)?;
        let parts = whole.parts()?;
        let count =
            if scene.pours.is_empty() && scene.meshes().next().is_none() { USUAL_ATTRIBUTES } else { ATTRIBUTES.len() };
        let spools = (0..count).map(|at| File::create_new(parts.join(at.to_string())).map(BufWriter::new));
        let spools = spools.collect::<io::Result<_>>().map_err(|error| whole.failed(error))?;
        let ends = File::create_new(parts.join("cords")).map_err(|error| whole.failed(error))?;
        Ok(Self {
            file: BufWriter::new(file),
            spools,
            cords: (scene.cords(), BufWriter::new(ends)),
            whole,
            rate,
            codes: None,
            prototypes: Vec::new(),
            scene,
            poses: BTreeMap::new(),
        })
    }

    /// One that has parted has no length.
    fn add_cords(&mut self, code: f64, frame: &Frame) -> io::Result<()> {
        let (cords, out) = &mut self.cords;
        write!(out, "            {code}: [")?;
        for cord in cords {
            let body = |id: u32| DVec3::from(frame.particles[id as usize].position);
            let ends = frame.ends_of(cord).unwrap_or_else(|| [cord.ends[1].0.map_or(cord.ends[1].1, body); 2]);
            ends.iter().try_for_each(|end| triple(out, end.as_vec3().into()))?;
        }
        writeln!(out, "],")
    }

    fn join(&mut self, names: &Names) -> io::Result<()> {
        let (out, rate, [first, last]) = (&mut self.file, self.rate, self.codes.unwrap_or_default());
        write!(
            out,
            "#usda 1.0\n(\n    defaultPrim = \"Crumple\"\n    metersPerUnit = 1\n    upAxis = \"Y\"\n    startTimeCode = {first}\n    \
             endTimeCode = {last}\n    timeCodesPerSecond = {rate}\n    framesPerSecond = {rate}\n)\n\n\
             def Xform \"Crumple\"\n{{\n    def PointInstancer \"Bodies\"\n    {{\n{}        \
             custom string[] crumple:names = [{}]\n        custom int64[] crumple:namedIds = [{}]\n        int[] protoIndices = [",
            prototypes(),
            names.iter().map(|name| quoted(&name.1)).join(", "),
            names.iter().map(|name| name.0).join(", "),
        )?;
        self.prototypes.iter().try_for_each(|prototype| write!(out, "{prototype},"))?;
        writeln!(out, "]")?;
        for ((declaration, _), spool) in ATTRIBUTES.iter().zip(self.spools.drain(..)) {
            let mut samples = spool.into_inner()?;
            samples.rewind()?;
            writeln!(out, "        {declaration}.timeSamples = {{")?;
            io::copy(&mut samples, out)?;
            writeln!(out, "        }}")?;
            // The disk need not hold everything twice.
            samples.set_len(0)?;
        }
        writeln!(out, "    }}")?;
        for (id, [positions, orientations]) in &self.poses {
            let mesh = self.scene.group_of(*id);
            let triangles =
                Vec::from_iter(mesh.surface.iter().flat_map(|own| own.placed(DVec3::ZERO, DQuat::IDENTITY)));
            writeln!(out, "    def Mesh \"Mesh{id}\"\n    {{\n        uniform bool doubleSided = true")?;
            writeln!(out, "        uniform token subdivisionScheme = \"none\"")?;
            writeln!(
                out,
                "        custom string crumple:name = {}",
                quoted(mesh.name.as_ref().unwrap_or(&mesh.table))
            )?;
            writeln!(out, "        int[] faceVertexCounts = [{}]", triangles.iter().map(|_| 3).format(","))?;
            write!(
                out,
                "        int[] faceVertexIndices = [{}]\n        point3f[] points = [",
                (0..3 * triangles.len()).format(",")
            )?;
            triangles.as_flattened().iter().try_for_each(|corner| triple(out, corner.as_vec3().into()))?;
            writeln!(out, "]\n        double3 xformOp:translate.timeSamples = {{\n{positions}        }}")?;
            writeln!(out, "        quatf xformOp:orient.timeSamples = {{\n{orientations}        }}")?;
            writeln!(
                out,
                "        uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n    }}"
            )?;
        }
        if let (cords @ [_, ..], ends) = (&self.cords.0[..], &mut self.cords.1) {
            writeln!(out, "    def BasisCurves \"Cords\"\n    {{\n        uniform token type = \"linear\"")?;
            writeln!(out, "        float[] widths = [0.01] (interpolation = \"constant\")")?;
            writeln!(out, "        int[] curveVertexCounts = [{}]", cords.iter().map(|_| 2).format(","))?;
            let kinds = cords.iter().map(|cord| cord.kind as u8).format(",");
            writeln!(out, "        int[] primvars:kind = [{kinds}] (interpolation = \"uniform\")")?;
            writeln!(out, "        point3f[] points.timeSamples = {{")?;
            ends.rewind()?;
            io::copy(ends.get_mut(), out)?;
            writeln!(out, "        }}\n    }}")?;
        }
        writeln!(out, "{}}}", materials()).and_then(|()| out.flush())
    }
}

impl Writer for Usd {
    fn add(&mut self, code: f64, frame: &Frame, _: &Names) -> Result<()> {
        self.codes.get_or_insert([code; 2])[1] = code;
        let (meshes, bodies): (Vec<&Particle>, Vec<_>) =
            frame.particles.iter().partition(|body| body.shape == Shape::Mesh);
        for Particle { id, position: [x, y, z], orientation: [i, j, k, w], .. } in meshes {
            if self.scene.group_of(*id).drive.is_some() || !self.poses.contains_key(id) {
                let [positions, orientations] = self.poses.entry(*id).or_default();
                *positions += &format!("            {code}: ({x:?},{y:?},{z:?}),\n");
                *orientations += &format!("            {code}: ({w:?},{i:?},{j:?},{k:?}),\n");
            }
        }
        self.add_cords(code, frame).map_err(|error| self.whole.failed(error))?;
        if self.prototypes.is_empty() {
            self.prototypes = bodies.iter().copied().map(prototype_of).collect();
        }
        let sample = |((_, part), out): (&Attribute, &mut Spool)| {
            write!(out, "            {code}: [")?;
            bodies.iter().try_for_each(|body| part(out, body))?;
            writeln!(out, "],")
        };
        ATTRIBUTES.iter().zip(&mut self.spools).try_for_each(sample).map_err(|error| self.whole.failed(error))
    }

    fn finish(mut self: Box<Self>, names: &Names) -> Result<()> {
        self.join(names).map_err(|error| self.whole.failed(error))?;
        drop(self.file);
        self.whole.commit()
    }
}
