//! Meshes and dumps as other programs write them.

use super::*;
use base64::Engine;
use crumple::Shape;
use std::path::Path;

fn load(folder: &Path, name: &str, bytes: impl AsRef<[u8]>, toml: &str) -> crumple::Result<Simulation> {
    std::fs::write(folder.join(name), bytes).unwrap();
    Simulation::new(&Scenario::parse(folder.join("scene.toml").to_str().unwrap(), toml, &[])?, &Backend::Cpu.into())
}

/// Each file is an L-shaped floor at y = 1: the square from 0 to 2 in x and -z, less its far quarter. A ball lands on each of its
/// three quarters, and one falls through the fourth.
#[track_caller]
fn is_the_floor(name: &str, bytes: impl AsRef<[u8]>, keys: &str) {
    let balls = [[0.5, -0.5], [1.6, -0.7], [0.7, -1.6], [1.2, -1.2]]
        .map(|[x, z]| format!("{{ radius = 0.1, position = [{x}, 1.1, {z}] }},"));
    let toml = format!(
        "world = {{ duration = 0.3, ground = false }}\nbody = [{}]\n[[mesh]]\nfile = '{name}'\n{keys}",
        balls.concat()
    );
    let mut simulation =
        load(tempfile::tempdir().unwrap().path(), name, bytes, &toml).unwrap_or_else(|error| panic!("{error}"));
    simulation.run().unwrap();
    let rests =
        Vec::from_iter(simulation.bodies(0..4).unwrap().iter().map(|ball| (ball.position[1] - 1.1).abs() < 1e-3));
    assert_eq!(rests, [true, true, true, false], "{name}");
}

/// In millimetres, with z up.
fn triangles() -> Vec<[[f32; 3]; 3]> {
    let square = |[x, y]: [f32; 2]| {
        let at = |right: f32, up: f32| [x + right, y + up, 1000.0];
        [[at(0.0, 0.0), at(1000.0, 0.0), at(1000.0, 1000.0)], [at(0.0, 0.0), at(1000.0, 1000.0), at(0.0, 1000.0)]]
    };
    [[0.0, 0.0], [1000.0, 0.0], [0.0, 1000.0]].into_iter().flat_map(square).chain([[[5.0; 3]; 3]]).collect()
}

const CAD: &str = "scale = '1 mm'\nup = 'z'";

#[test]
fn an_obj_may_have_a_concave_face_several_objects_and_a_missing_material() {
    let corners = "v 2 1 -1\nv 1 1 -1\nv 1 1 -2 0.5 0.5 0.5\nv 0 1 -2\nv 0 1 0\nv 2 1 0\n";
    is_the_floor(
        "floor.obj",
        format!(
            "# Blender\r\nmtllib gone.mtl\no Floor\n{corners}vn 0 1 0\nusemtl x\ns 0\nf 1//1 2//1 3//1 4//1 \\\n5//1 6//1\nl 1 2\n"
        ),
        "",
    );
    is_the_floor("FLOOR.OBJ", format!("o A\n{corners}f 2 3 4 5\no B\nf -6 -5 -2 -1 # a quad\nf 1 1 2\n"), "");
}

#[test]
fn an_stl_may_be_text_with_several_solids_or_binary_with_a_header_like_text() {
    let facet = |own: &[[f32; 3]; 3]| {
        let corners = own.map(|[x, y, z]| format!("   vertex {x:e} {y:e}\t{z:e}\r\n")).concat();
        format!(
            "solid part\r\n facet normal nan 0 0\r\n  outer loop\r\n{corners}  endloop\r\n endfacet\r\nendsolid\r\n\r\n"
        )
    };
    let text = String::from_iter(triangles().iter().map(facet));
    is_the_floor("floor.stl", &text, CAD);
    is_the_floor("floor.STL", text.to_uppercase(), CAD);
    let mut bytes = format!("{:80}", "solid made by a CAD program\n").into_bytes();
    bytes.extend((triangles().len() as u32).to_le_bytes());
    for own in triangles() {
        bytes.extend(
            [0; 12].into_iter().chain(own.as_flattened().iter().flat_map(|part| part.to_le_bytes())).chain([0; 2]),
        );
    }
    is_the_floor("floor.stl", bytes, CAD);
}

/// Its nodes turn z up into y up, and millimetres into metres.
fn gltf(buffer: &str) -> (String, Vec<u8>) {
    let data = Vec::from_iter(triangles().as_flattened().as_flattened().iter().flat_map(|part| part.to_le_bytes()));
    let json = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "scene": 0, "scenes": [{{ "nodes": [0] }}],
        "extensionsUsed": ["KHR_texture_transform"], "extensionsRequired": ["KHR_texture_transform"],
        "nodes": [{{ "children": [1], "rotation": [-0.70710678, 0, 0, 0.70710678] }}, {{ "mesh": 0, "scale": [0.001, 0.001, 0.001] }}],
        "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }} }}, {{ "attributes": {{ "POSITION": 0 }}, "mode": 1 }}] }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": {}, "type": "VEC3", "min": [0, 0, 0], "max": [2000, 2000, 1000] }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": {1} }}], "buffers": [{{ {buffer} "byteLength": {1} }}] }}"#,
        data.len() / 12,
        data.len()
    );
    (json, data)
}

fn glb() -> Vec<u8> {
    let (json, data) = gltf("");
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let word = |number: usize| (number as u32).to_le_bytes();
    [
        b"glTF",
        &word(2)[..],
        &word(28 + json.len() + data.len()),
        &word(json.len()),
        b"JSON",
        json.as_bytes(),
        &word(data.len()),
        b"BIN\0",
        &data,
    ]
    .concat()
}

#[test]
fn a_gltf_or_a_glb_is_placed_by_its_nodes() {
    let data = base64::engine::general_purpose::STANDARD.encode(gltf("").1);
    is_the_floor("floor.gltf", gltf(&format!(r#""uri": "data:application/octet-stream;base64,{data}","#)).0, "");
    is_the_floor("floor.glb", glb(), "");
}

#[test]
fn a_mesh_that_cannot_be_used_gets_its_cause() {
    let (folder, apart) = (tempfile::tempdir().unwrap(), gltf(r#""uri": "floor%20data.bin","#).0);
    for (name, text, cause) in [
        ("a.obj", "v 0 0 0\nv 1 0 0\n\nv 0,5 0 1\nf 1 2 3", "line 4"),
        ("a.obj", "v 0 0 0\nf 1 2 3", "vertex that is not in the file"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nl 1 2", "has no triangles"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "any area"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv nan 0 1\nf 1 2 3", "not a finite number"),
        ("a.obj", "v 0 0 0\nv 20000 0 0\nv 0 0 20000\nf 1 2 3", "millimetres"),
        ("a.stl", "not a mesh", "not an STL"),
        ("a.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0", "triangle 1"),
        ("a.gltf", "{}", "not a sound glTF"),
        ("a.gltf", &apart, "floor data.bin"),
        ("a.gltf", &apart.replace("KHR_texture_transform", "KHR_draco_mesh_compression"), "no compression"),
        ("a.fbx", "", ".obj, .stl"),
    ] {
        let error = load(folder.path(), name, text, &format!("world.duration = 1\nmesh = [{{ file = '{name}' }}]"))
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(cause) && error.contains("scene.toml:2"), "{cause}: {error}");
    }
}

proptest::proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_glb_is_never_a_panic(at in 0.0..1.0_f64, digit in b'0'..=b'9', is_cut: bool) {
        let mut bytes = glb();
        let digits = Vec::from_iter((0..bytes.len()).filter(|at| *at < 20 || bytes[*at].is_ascii_digit()));
        let at = digits[(at * digits.len() as f64) as usize];
        bytes[at] = digit;
        bytes.truncate(if is_cut { at } else { usize::MAX });
        let outcome = load(tempfile::tempdir().unwrap().path(), "a.glb", bytes, "world.duration = 1\nmesh = [{ file = 'a.glb' }]");
        proptest::prop_assert!(outcome.err().is_none_or(|error| matches!(error, crumple::Error::Input(_))));
    }
}

const DUMP: &str = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS pp pp ff\n0 1\n0 1\n0 1\nITEM: ATOMS id x y z radius\n1 9 9 9 1
ITEM: TIMESTEP\n100\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp ff\n0 10\n0 4\n0 2
ITEM: ATOMS id element xs ys zs vx vy vz diameter density\n2 Si 0.5 0.5 0.5 0 0 -1 0.2 1000\n1 Si 0.1 0.25 1 3 0 0 0.4 1000\n";

#[test]
fn a_dump_gives_its_last_frame_in_the_order_of_its_ids() {
    let (folder, toml) = (tempfile::tempdir().unwrap(), "world.duration = 1\nimport = [{ file = 'a.dump', up = 'z' }]");
    let balls = all_bodies(&mut load(folder.path(), "a.dump", DUMP, toml).unwrap());
    assert_eq!(
        (balls.len(), balls[0].position, balls[1].position, balls[1].velocity),
        (2, [1.0, 2.0, -1.0], [5.0, 1.0, -2.0], [0.0, -1.0, 0.0])
    );
    near(balls[1].mass, 1000.0 * std::f64::consts::PI / 6.0 * 0.008, 1e-9);
    for (text, cause) in [
        (&DUMP[..DUMP.len() - 10], "8 values for atom 2"),
        (DUMP.rsplit_once("1 Si").unwrap().0, "1 of its 2 atoms"),
        (&DUMP.replace("diameter", "q"), "no column `radius`"),
        (&format!("ITEM: UNITS\ncgs\n{DUMP}"), "`cgs`"),
    ] {
        let error = load(folder.path(), "a.dump", text, toml).err().unwrap().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn an_exported_dump_comes_back_as_the_same_bodies() {
    let (folder, text) = (tempfile::tempdir().unwrap(), "world.duration = 0.1\nmesh = [{ file = 'square' }]
        body = [{ radius = 0.1, position = [0, 1, 0], velocity = [1, 2, 3] }, { size = [0.1, 0.2, 0.3], position = [2, 1, 0], angular_velocity = [1, 2, 3] }]");
    std::fs::write(folder.path().join("run.toml"), text).unwrap();
    super::cli::json(super::cli::crumple_in(folder.path(), &[], "run run.toml --json --export a.dump"));
    let dump = std::fs::read(folder.path().join("a.dump")).unwrap();
    let back = all_bodies(
        &mut load(folder.path(), "b.dump", dump, "world.duration = 1\nimport = [{ file = 'b.dump' }]").unwrap(),
    );
    assert_eq!(Vec::from_iter(back.iter().map(|body| body.shape)), [Shape::Sphere, Shape::Box]);
    for (own, other) in back.iter().zip(all_bodies(&mut finished(&scenario(text), Backend::Cpu))) {
        let numbers = |body: &BodyState| {
            [&body.position[..], &body.velocity, &body.angular_velocity, &body.size, &body.orientation].concat()
        };
        numbers(own).into_iter().zip(numbers(&other)).for_each(|(got, want)| near(got, want, 1e-5));
    }
}
