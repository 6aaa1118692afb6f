//! The triangles of a glTF or GLB file's scene, with its nodes' transforms applied.

use super::Corners;
use super::read::{Flaw, bytes, too_many};
use base64::Engine;
use glam::{DMat4, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic};
use itertools::Itertools;
use std::path::Path;

/// The extensions that change how the geometry is stored. Any other bears only on its look.
const COMPRESSIONS: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
];

fn damaged(how: impl std::fmt::Display) -> Flaw {
    format!("is not a sound glTF 2 file: {}", how.to_string().chars().take(200).collect::<String>())
}

fn buffer(path: &Path, source: Source, blob: &mut Option<Vec<u8>>) -> Result<Vec<u8>, Flaw> {
    let Source::Uri(uri) = source else { return blob.take().ok_or_else(|| damaged("its binary part is missing")) };
    match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).map_err(damaged),
        None => bytes(&path.with_file_name(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))
            .map_err(|error| format!("needs another file: {}\nkeep the two together, or export a GLB", error.cause)),
    }
}

/// The reader trusts an accessor's type and range.
fn check(accessor: &Accessor, is_right_type: bool) -> Result<(), Flaw> {
    let fits = accessor.view().is_some_and(|view| {
        let stride = view.stride().unwrap_or(accessor.size());
        let last = accessor.count().checked_sub(1).map(|last| last.saturating_mul(stride));
        let end = last.map(|last| last.saturating_add(accessor.offset()).saturating_add(accessor.size()));
        stride >= accessor.size()
            && end.is_some_and(|end| end <= view.length())
            && view.offset().checked_add(view.length()).is_some()
    });
    match (is_right_type && fits, accessor.sparse()) {
        (true, None) => Ok(()),
        (_, Some(_)) => Err("keeps a surface in a sparse accessor\nexport it with no shape keys".to_owned()),
        _ => Err(damaged(format!("accessor {} has the wrong type or length", accessor.index()))),
    }
}

fn add(primitive: &Primitive, buffers: &[Vec<u8>], transform: DMat4, triangles: &mut Vec<Corners>) -> Result<(), Flaw> {
    let is_surface = matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let Some(positions) = primitive.get(&Semantic::Positions).filter(|_| is_surface) else { return Ok(()) };
    check(&positions, (positions.data_type(), positions.dimensions()) == (DataType::F32, Dimensions::Vec3))?;
    if let Some(indices) = primitive.indices() {
        let is_whole = matches!(indices.data_type(), DataType::U8 | DataType::U16 | DataType::U32);
        check(&indices, is_whole && indices.dimensions() == Dimensions::Scalar)?;
    }
    let (reader, short) =
        (primitive.reader(|own| buffers.get(own.index()).map(Vec::as_slice)), || damaged("its data is cut short"));
    let placed = |at: [f32; 3]| transform.transform_point3(Vec3::from(at).as_dvec3());
    let mut corners = Vec::from_iter(reader.read_positions().ok_or_else(short)?.map(placed));
    if primitive.indices().is_some() {
        let indexed = reader.read_indices().ok_or_else(short)?.into_u32().map(|at| corners.get(at as usize).copied());
        corners =
            indexed.collect::<Option<_>>().ok_or_else(|| damaged("a triangle has a vertex that is not in the file"))?;
    }
    match primitive.mode() {
        Mode::Triangles => triangles.extend(corners.as_chunks::<3>().0),
        Mode::TriangleStrip => triangles.extend(corners.array_windows::<3>()),
        _ => triangles.extend(corners.iter().skip(1).tuple_windows().map(|(b, c)| [corners[0], *b, *c])),
    }
    Ok(())
}

pub(super) fn triangles(path: &Path, bytes: &[u8], most: usize) -> Result<Vec<Corners>, Flaw> {
    let Gltf { document, mut blob } =
        Gltf::from_slice_without_validation(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).map_err(damaged)?;
    let mut root = document.into_json();
    if let Some(name) = root.extensions_required.drain(..).find(|name| COMPRESSIONS.contains(&&name[..])) {
        return Err(format!(
            "needs {name}, which Crumple does not read\nexport it with no compression and no instancing"
        ));
    }
    // The check of a primitive looks up its accessors before it has checked their numbers.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives.flat_map(|own| own.attributes.values()).any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(damaged("a mesh has an accessor that is not in the file"));
    }
    let document = Document::from_json(root).map_err(damaged)?;
    let buffers: Vec<Vec<u8>> = document.buffers().map(|own| buffer(path, own.source(), &mut blob)).try_collect()?;
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut waiting = Vec::from_iter(scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, DMat4::IDENTITY)));
    let (mut is_seen, mut triangles) = (vec![false; document.nodes().len()], Vec::new());
    while let Some((node, outer)) = waiting.pop() {
        if std::mem::replace(&mut is_seen[node.index()], true) {
            return Err(damaged(format!("node {} is in its scene twice", node.index())));
        }
        let transform = outer * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        waiting.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            add(&primitive, &buffers, transform, &mut triangles)?;
            if triangles.len() > most {
                return Err(too_many());
            }
        }
    }
    Ok(triangles)
}
