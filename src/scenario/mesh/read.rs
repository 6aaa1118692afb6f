//! The triangles of an OBJ, STL, glTF or GLB file, in the file's own axes and unit.

use super::{Corners, built_in, gltf};
use crate::error::InputError;
use crate::scenario::limits::{MAX_MESH_BYTES, MAX_TRIANGLES};
use crate::scenario::{Mesh, text};
use glam::{DVec3, Vec3};
use itertools::Itertools;
use std::io::Cursor;
use std::path::Path;

const SMALLER: &str = "export it with fewer triangles, or as a binary STL or a GLB";
/// A binary STL has a header and a count, and then a record for each triangle. These are their bytes.
const STL_HEADER: usize = 80;
const STL_RECORD: usize = 50;
/// Cutting a face into triangles can take time in the square of its corners.
const MOST_CORNERS: usize = 10_000;

/// Why a file cannot be used. It completes "the file ...".
pub(super) type Flaw = String;

pub(super) fn too_many() -> Flaw {
    format!("brings the scenario over the limit of {MAX_TRIANGLES} triangles\n{SMALLER}")
}

pub(super) fn bytes(path: &Path) -> Result<Vec<u8>, InputError> {
    text::bytes(path, MAX_MESH_BYTES, SMALLER)
}

/// At most `most` of them.
pub(super) fn triangles(mesh: &Mesh, most: usize) -> Result<Vec<Corners>, InputError> {
    let (path, given) =
        (&mesh.file, mesh.triangles.as_ref().map(|all| all.iter().map(|own| own.map(DVec3::from)).collect()));
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let found = match (given.or_else(|| built_in::triangles(path)), &extension[..]) {
        (Some(triangles), _) => Ok(triangles),
        (_, "obj") => obj(&text::read(path, MAX_MESH_BYTES, SMALLER)?, most),
        (_, "stl") => stl(bytes(path)?, most),
        (_, "gltf" | "glb") => gltf::triangles(path, &bytes(path)?, most),
        _ => Err(format!(
            "is not a kind of mesh that Crumple reads\nexport it as .obj, .stl, .gltf or .glb; or name one of {}",
            built_in::names().join(", ")
        )),
    };
    let checked =
        found.and_then(|triangles| match triangles.iter().position(|own| !own.iter().all(|at| at.is_finite())) {
            _ if triangles.len() > most => Err(too_many()),
            _ if triangles.is_empty() => {
                Err("has no triangles\nexport its surfaces as a mesh, and not as points, lines or curves".to_owned())
            }
            Some(at) => Err(format!("has a corner that is not a finite number, in triangle {}", at + 1)),
            None => Ok(triangles),
        });
    checked.map_err(|flaw| {
        let (cause, help) = flaw.split_once('\n').unwrap_or((&flaw, "export it again"));
        InputError::new(format!("{} {cause}", path.display())).help(help)
    })
}

fn obj(text: &str, most: usize) -> Result<Vec<Corners>, Flaw> {
    // Only the positions and the faces matter. Materials, normals and textures may be missing or broken.
    let (mut lines, mut plain, mut count) = (Vec::new(), String::new(), 0);
    for (number, line) in (1_usize..).zip(text.replace("\\\n", " ").lines()) {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        match words.next() {
            Some("v") => plain.extend(["v ", &words.take(3).join(" "), "\n"]),
            Some("f") => {
                let corners = Vec::from_iter(words.filter_map(|word| word.split('/').next()));
                count += corners.len().saturating_sub(2);
                plain.extend(["f ", &corners.join(" "), "\n"]);
            }
            _ => continue,
        }
        lines.push(number);
        if count > most {
            return Err(too_many());
        }
    }
    let mut rest = plain.as_bytes();
    let loaded = tobj::load_obj_buf(&mut rest, &tobj::LoadOptions::default(), |_| Ok(Default::default()));
    let line = || lines[plain[..plain.len() - rest.len()].lines().count().max(1) - 1];
    let models = match loaded {
        Ok((models, _)) => models,
        Err(tobj::LoadError::FaceVertexOutOfBounds) => {
            return Err("has a face with a vertex that is not in the file".to_owned());
        }
        Err(error) => {
            return Err(format!(
                "cannot be read at line {}: {error}\nwrite `v x y z` and `f 1 2 3`, with decimal points",
                line()
            ));
        }
    };
    let mut triangles = Vec::with_capacity(count);
    for tobj::Model { mesh, .. } in models {
        let mut corners = mesh.indices.iter().map(|&at| DVec3::from_slice(&mesh.positions[3 * at as usize..]));
        // A mesh of triangles alone has no list of arities.
        let threes = std::iter::repeat_n(3, if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { 0 });
        for arity in mesh.face_arities.iter().map(|&arity| arity as usize).chain(threes) {
            if arity > MOST_CORNERS {
                return Err(format!("has a face with more than {MOST_CORNERS} corners\nexport it as triangles"));
            }
            add_face(&Vec::from_iter(corners.by_ref().take(arity)), &mut triangles);
        }
    }
    Ok(triangles)
}

/// A face need not be convex.
fn add_face(face: &[DVec3], triangles: &mut Vec<Corners>) {
    let normal: DVec3 = face.iter().circular_tuple_windows().map(|(a, b)| (a - face[0]).cross(b - face[0])).sum();
    match (face, normal.try_normalize()) {
        ([_, _, _, _, ..], Some(normal)) => {
            let ((first, second), mut indices) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
            let flat = face.iter().map(|corner| [first, second].map(|axis| (corner - face[0]).dot(axis)));
            earcut::Earcut::new().earcut(flat, &[], &mut indices);
            triangles.extend(indices.as_chunks().0.iter().map(|own: &[usize; 3]| own.map(|at| face[at])));
        }
        _ => triangles.extend(face.iter().skip(1).tuple_windows().map(|(b, c)| [face[0], *b, *c])),
    }
}

fn stl(mut bytes: Vec<u8>, most: usize) -> Result<Vec<Corners>, Flaw> {
    let count =
        bytes.get(STL_HEADER..).and_then(|rest| rest.first_chunk()).map(|word| u32::from_le_bytes(*word) as usize);
    let mut triangles = Vec::new();
    let mut add = |solid: &[u8]| {
        for triangle in stl_io::create_stl_reader(&mut Cursor::new(solid))?.take(most + 1 - triangles.len()) {
            triangles.push(triangle?.vertices.map(|corner| Vec3::from(corner.0).as_dvec3()));
        }
        Ok(())
    };
    // The header of a binary file may begin with "solid" too, so only its length tells.
    let read = match count.filter(|count| bytes.len() - STL_HEADER - 4 >= count.saturating_mul(STL_RECORD)) {
        Some(count) if count > most => return Err(too_many()),
        Some(_) => {
            bytes[..STL_HEADER].fill(0);
            add(&bytes)
        }
        None => {
            let text = text::tidy(&text::decode(&bytes)).to_ascii_lowercase();
            if !text.trim_start().starts_with("solid") || text.contains('\0') {
                return Err("is not an STL file, or has been cut short".to_owned());
            }
            // A file may hold several solids. The normals are not needed, and some programs write nonsense for them.
            let lines =
                text.lines().map(str::trim).filter(|line| !(line.starts_with("solid") || line.starts_with("endsolid")));
            let mut lines = lines.map(|line| if line.starts_with("facet") { "facet normal 0 0 0" } else { line });
            add(format!("solid all\n{}\nendsolid all\n", lines.join("\n")).as_bytes())
        }
    };
    read.map_err(|error: std::io::Error| format!("cannot be read at triangle {}: {error}", triangles.len() + 1))?;
    Ok(triangles)
}
