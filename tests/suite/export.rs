//! The exports, read back with VTK's and USD's own libraries, which `scripts/test` installs.

use super::cli::{crumple_in, json};
use super::*;
use crumple::{CrushState, Shape};
use serde_json::Value;

const RUN: &str = r#"
    world.duration = 0.11
    pile = [{ size = 0.3, count = [2, 2, 1] }]
    shatter = [{ body = "b", start = 0.05, count = 3 }]
    body = [
        { name = "=a \"b\" <c> & \\ é\n]]>", radius = 0.2, mass = 40, position = [0.2, 0.82, 0.15], velocity = [0, -6, 0] },
        { name = "b", size = [0.4, 0.2, 0.3], material = "wood", position = [3, 1, 0], angular_velocity = [1, 2, 3] },
    ]
"#;

/// The frames of this VTK file, and of `a.usda`.
pub(crate) fn read(folder: &std::path::Path, vtk: &str) -> [Vec<Value>; 2] {
    let (root, mut python) = (std::path::Path::new(env!("CARGO_MANIFEST_DIR")), std::process::Command::new("python3"));
    python.arg(root.join("tests/read_exports.py")).args([vtk, "a.usda"]).env("PYTHONPATH", root.join("target/python"));
    let output = python.current_dir(folder).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn vtk_and_usd_hold_the_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("run.toml"), RUN).unwrap();
    // The second export is the shorter, and must leave none of the first's frames.
    for rate in [100, 25] {
        json(crumple_in(
            folder.path(),
            &[],
            &format!("run run.toml --json --export a&b.pvd --export a.usda --fps {rate}"),
        ));
    }
    assert_eq!(std::fs::read_dir(folder.path().join("a&b_frames")).unwrap().count(), 4);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);
    let read = read(folder.path(), "a&b.pvd");

    let mut simulation = Simulation::new(&scenario(RUN), &Backend::Cpu.into()).unwrap();
    let names: serde_json::Map<_, _> = simulation.tracked().map(|(name, id)| (id.to_string(), name.into())).collect();
    for (at, time) in [0.0, 0.04, 0.08, 0.11].into_iter().enumerate() {
        simulation.advance((time / simulation.time_step()).round() as u64 - simulation.step()).unwrap();
        let mut bodies = all_bodies(&mut simulation);
        bodies.retain(|body| !matches!(body.state, CrushState::Shattered | CrushState::Unborn));
        for frame in read.iter().map(|frames| &frames[at]) {
            near(frame["time"].as_f64().unwrap(), time, 1e-9);
            assert_eq!(
                (frame["bodies"].as_object().unwrap().len(), frame["names"].as_object()),
                (bodies.len(), Some(&names))
            );
            for body in &bodies {
                let (state, shape) = ([f64::from(body.state as u8)], [f64::from(body.shape == Shape::Sphere)]);
                let wanted = [("position", &body.position[..]), ("size", &body.size), ("velocity", &body.velocity)];
                for (key, want) in wanted.into_iter().chain([
                    ("orientation", &body.orientation[..]),
                    ("angular_velocity", &body.angular_velocity),
                    ("state", &state),
                    ("shape", &shape),
                ]) {
                    let got: Vec<f64> =
                        serde_json::from_value(frame["bodies"][body.id.to_string()][key].clone()).unwrap();
                    assert_eq!(got.len(), want.len());
                    got.iter()
                        .zip(want)
                        .for_each(|(got, want)| near(*got, *want, if key == "orientation" { 1e-3 } else { 1e-5 }));
                }
            }
        }
        assert!(at < 3 || bodies.iter().any(|body| body.state != CrushState::Intact));
    }
}

#[test]
fn an_export_past_a_limit_is_refused_before_it_begins() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, cause) in [
        ("a.obj", ".pvd"),
        ("a.pvd --fps 1e6", "steps a second"),
        ("a.usda --fps 1000 --set world.duration=999 --set pile.0.count.0=99", "200 GB"),
    ] {
        let (status, _, error) = crumple_in(folder.path(), &[], &format!("run stunt --export {flags}"));
        assert!(status == 2 && error.contains(cause), "{error}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn springs_ropes_and_joints_are_exported_as_lines() {
    let folder = tempfile::tempdir().unwrap();
    let text = "world.duration = 0.1
        body = [{ name = 'a', size = 0.2, position = [3, 2, 0] }, { name = 'b', size = 0.2, position = [4, 2, 0] }]
        spring = [{ body = 'a', anchor = [3, 3, 0], stiffness = 0 }]
        joint = [{ kind = 'ball', body = 'b', position = [4, 3, 0] }]
        pile = [{ size = 0.5, count = [2, 1, 2], wrap = 'rope' }]";
    std::fs::write(folder.path().join("run.toml"), text).unwrap();
    json(crumple_in(folder.path(), &[], "run run.toml --json --export a.pvd --export a.usda --fps 10"));
    for frames in read(folder.path(), "a.pvd") {
        let cords: Vec<[f64; 7]> = serde_json::from_value(frames[1]["cords"].clone()).unwrap();
        assert_eq!(Vec::from_iter(cords.iter().map(|cord| cord[0] as u8)), [0, 1, 1, 1, 1, 3]);
        let wanted = [
            (0, [3.0, 2.0 - 0.04905, 0.0, 3.0, 3.0, 0.0]),
            (1, [0.0, 0.25, 0.0, 1.0, 0.25, 0.0]),
            (5, [4.0, 2.0, 0.0, 4.0, 3.0, 0.0]),
        ];
        for (at, ends) in wanted {
            cords[at][1..].iter().zip(ends).for_each(|(got, want)| near(*got, want, 1e-3));
        }
    }
}
