//! `../landing-10k.toml` in Rapier, with rigid boxes. Prints the seconds spent stepping and the rider's last velocity.

use rapier3d::prelude::*;
use std::time::Instant;

/// At this rate the rider moves under a third of a box in a step.
const RATE: f32 = 240.0;
const DURATION: f32 = 0.5;
const SIDE: f32 = 0.3;
/// Six faces of board at 0.68 kg/m2.
const BOX_MASS: f32 = 6.0 * SIDE * SIDE * 0.68;

fn main() {
    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = 1.0 / RATE;
    let cuboid = |size: Vector, friction: f32| {
        ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0).friction(friction).restitution(0.3)
    };
    let awake = |centre: Vector| RigidBodyBuilder::dynamic().translation(centre).can_sleep(false);

    world.insert(RigidBodyBuilder::fixed().translation(-Vector::Y), cuboid(Vector::new(100.0, 2.0, 100.0), 0.6));
    let (origin, pitch) = (Vector::new(0.0, 0.0, -3.762), Vector::new(0.1, 0.0, 0.001) + SIDE);
    for index in 0..40 * 10 * 25 {
        let place = Vector::new((index / 250) as f32, (index % 10) as f32, (index / 10 % 25) as f32);
        world.insert(awake(origin + place * pitch + SIDE / 2.0), cuboid(Vector::splat(SIDE), 0.4).mass(BOX_MASS));
    }
    let (rider, _) = world.insert(
        awake(Vector::new(0.0, 3.71, 0.0)).linvel(Vector::new(20.0, -8.6, 0.0)).lock_rotations(),
        cuboid(Vector::new(2.0, 1.4, 0.8), 0.5).mass(150.0),
    );

    let started = Instant::now();
    for _ in 0..(DURATION * RATE).round() as u32 {
        world.step();
    }
    let (seconds, velocity) = (started.elapsed().as_secs_f64(), world.bodies[rider].linvel().to_array());
    println!(r#"{{"step_seconds": {seconds}, "rider_velocity": {velocity:?}}}"#);
}
