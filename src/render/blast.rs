//! The charges, and the front of each blast while it crosses the scene: a dome of rings, with gaps where fixed bodies stop it.

use super::palette::{CHARGE, FRONT};
use super::scenery::Scenery;
use crate::model::constants::SOUND_SPEED;
use crate::scenario::{Blast, Burst, Group, Scene};
use crate::simulation::Simulation;
use glam::{Affine3A, DVec3, Vec3};
use itertools::{Itertools, iproduct};
use std::f64::consts::{FRAC_PI_2, TAU};

/// The rods in a ring, and the rings from the level of the charge to the top.
const RODS: i32 = 96;
const RINGS: i32 = 8;
/// A rod's radius over the front's.
const THICKNESS: f64 = 0.004;
/// A charge is drawn with this radius, in m, and from afar with at least this many pixels to a metre.
const MARKER: (f32, f32) = (0.1, 70.0);

/// Whether the line between two points meets one of a group, as it starts.
fn is_in_the_way(group: &Group, [from, to]: [DVec3; 2]) -> bool {
    let to_own_axes = group.orientation.inverse();
    group.ids().any(|id| {
        let (start, way) = (to_own_axes * (from - group.start(id).centre), to_own_axes * (to - from));
        group.shape.is_entered(group.size, start, way)
    })
}

fn add_front(scenery: &mut Scenery, scene: &Scene, charge: DVec3, radius: f64) {
    let walls = Vec::from_iter(scene.groups.iter().filter(|group| group.fixed && group.surface.is_none()));
    let point = |ring: i32, rod: i32| {
        let (rise, turn) =
            (FRAC_PI_2 * (f64::from(ring) + 0.1) / f64::from(RINGS), TAU * f64::from(rod) / f64::from(RODS));
        charge + radius * DVec3::new(rise.cos() * turn.cos(), rise.sin(), rise.cos() * turn.sin())
    };
    let mut brush = scenery.brush(Vec3::ZERO, 0.0, Affine3A::IDENTITY);
    for (ring, (first, second)) in iproduct!(1 - RINGS..RINGS, (0..=RODS).tuple_windows()) {
        let ends = [point(ring, first), point(ring, second)];
        let middle = ends[0].midpoint(ends[1]);
        let is_buried = scene.ground.is_some() && middle.y < 0.0;
        if !is_buried && !walls.iter().any(|wall| is_in_the_way(wall, [charge, middle])) {
            brush.rod(ends.map(DVec3::as_vec3), [(THICKNESS * radius) as f32; 2], FRONT);
        }
    }
}

/// Where a charge is drawn. One that is buried is shown on the ground above it.
pub(super) fn marker(scene: &Scene, &Blast { position, .. }: &Blast) -> Vec3 {
    position.with_y(if scene.ground.is_some() { position.y.max(0.0) } else { position.y }).as_vec3()
}

pub(super) fn scenery(simulation: &Simulation) -> Scenery {
    let (scene, mut scenery) = (&simulation.scene, Scenery::default());
    let charges = simulation.model.shelters().filter(|shelter| shelter.source.wind == Vec3::ZERO);
    for (blast, shelter) in scene.forces.explosions.iter().zip(charges) {
        let mut brush = scenery.brush(marker(scene, blast), MARKER.1, Affine3A::IDENTITY);
        for tip in [Vec3::Y, Vec3::NEG_Y] {
            brush.rod([Vec3::ZERO, tip * MARKER.0], [MARKER.0, 0.0], CHARGE);
        }
        let radius = f64::from(SOUND_SPEED) * (simulation.time() - blast.start);
        if matches!(blast.burst, Burst::KinneyGraham { .. })
            && radius > 0.0
            && simulation.step() < u64::from(shelter.steps.end)
        {
            add_front(&mut scenery, scene, blast.position, radius);
        }
    }
    scenery
}
