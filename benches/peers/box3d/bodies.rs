//! Steps the boxes of a `bodies.csv` in Box3D, all awake, and prints the seconds spent stepping and their mean height.
//!
//! Arguments: the file, the simulated seconds, the steps a second (each of 4 substeps), and the threads.

use boxddd_sys::ffi::*;
use std::collections::HashMap;
use std::error::Error;
use std::time::Instant;

const SUBSTEPS: i32 = 4;
/// Those of Crumple's cardboard.
const FRICTION: f32 = 0.4;
const RESTITUTION: f32 = 0.3;

fn vector([x, y, z]: [f32; 3]) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn add(world: b3WorldId, body: &b3BodyDef, [x, y, z]: [f32; 3], mass: f32) -> b3BodyId {
    // Box3D copies the definitions and the hull.
    unsafe {
        let (id, hull, mut shape) =
            (b3CreateBody(world, body), b3MakeBoxHull(x / 2.0, y / 2.0, z / 2.0), b3DefaultShapeDef());
        (shape.baseMaterial.friction, shape.baseMaterial.restitution) = (FRICTION, RESTITUTION);
        shape.density = mass / (x * y * z);
        b3CreateHullShape(id, &shape, &hull.base);
        id
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, duration, rate, threads] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: box3d-bodies BODIES.csv SECONDS RATE THREADS".into());
    };
    let (duration, rate, workers): (f32, f32, u32) = (duration.parse()?, rate.parse()?, threads.parse()?);
    let (world, fixed) = unsafe {
        let gravity = vector([0.0, -9.81, 0.0]);
        let world = b3WorldDef { gravity, enableSleep: false, workerCount: workers, ..b3DefaultWorldDef() };
        (b3CreateWorld(&world), b3DefaultBodyDef())
    };
    add(world, &b3BodyDef { position: vector([0.0, -1.0, 0.0]), ..fixed }, [400.0, 2.0, 400.0], 1.0);

    let mut loose = Vec::new();
    for row in csv::Reader::from_path(path)?.deserialize() {
        let row: HashMap<String, String> = row?;
        let triple = |prefix: &str| -> Result<[f32; 3], Box<dyn Error>> {
            let [x, y, z] = ["x", "y", "z"].map(|axis| row[&format!("{prefix}{axis}")].parse());
            Ok([x?, y?, z?])
        };
        let mut body = b3BodyDef { position: vector(triple("")?), linearVelocity: vector(triple("v")?), ..fixed };
        let (is_loose, is_locked) = (row["fixed"] == "0", row["rotation"] == "0");
        body.type_ = if is_loose { b3BodyType_b3_dynamicBody } else { fixed.type_ };
        (body.motionLocks.angularX, body.motionLocks.angularY, body.motionLocks.angularZ) =
            (is_locked, is_locked, is_locked);
        let id = add(world, &body, triple("s")?, row["mass"].parse()?);
        loose.extend(is_loose.then_some(id));
    }

    let started = Instant::now();
    for _ in 0..(duration * rate).round() as u32 {
        unsafe { b3World_Step(world, 1.0 / rate, SUBSTEPS) };
    }
    let seconds = started.elapsed().as_secs_f64();
    let height = loose.iter().map(|&id| unsafe { b3Body_GetPosition(id).y }).sum::<f32>() / loose.len() as f32;
    println!(r#"{{"step_seconds": {seconds}, "mean_height": {height}}}"#);
    Ok(())
}
