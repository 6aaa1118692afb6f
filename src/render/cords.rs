//! Springs, ropes, film and the arms of joints.

use super::palette::{ARM, FILM, ROPE, SPRING};
use super::scenery::Scenery;
use crate::error::Result;
use crate::scenario::rig::{Cord, CordKind};
use crate::simulation::Simulation;
use glam::{Affine3A, DQuat, Vec3};
use itertools::Itertools;
use std::f32::consts::TAU;

/// No more are drawn, since the host makes their triangles for every frame.
const MOST_CORDS: usize = 10_000;
/// A cord's radius, as a share of the smaller body at its ends; and at most, in m.
const RADIUS: (f64, f64) = (0.04, 0.015);
/// A spring's turns, the rods in each, and its radius over its wire's. With more springs than the last, each is one rod.
const COIL: (u32, u32, f32) = (8, 8, 6.0);
const MOST_COILS: usize = 200;

pub(super) fn add(scenery: &mut Scenery, cords: &[Cord], simulation: &mut Simulation) -> Result<()> {
    let cords = &cords[..cords.len().min(MOST_CORDS)];
    let ids = Vec::from_iter(cords.iter().flat_map(|cord| cord.ends).filter_map(|end| end.0).sorted().dedup());
    let bodies = simulation.bodies(ids.iter().copied())?;
    let body = |id: u32| &bodies[ids.partition_point(|other| *other < id)];
    let has_coils = cords.iter().filter(|cord| cord.kind == CordKind::Spring).count() <= MOST_COILS;
    let mut brush = scenery.brush(Vec3::ZERO, 0.0, Affine3A::IDENTITY);
    for cord in cords {
        let Some(ends) = cord.placed(|id| (body(id).position.into(), DQuat::from_array(body(id).orientation))) else {
            continue;
        };
        let sizes = cord.ends.iter().filter_map(|end| end.0).map(|id| simulation.scene.group_of(id).size.max_element());
        let (ends, radius) =
            (ends.map(|end| end.as_vec3()), sizes.fold(RADIUS.1, |least, size| least.min(RADIUS.0 * size)) as f32);
        match cord.kind {
            CordKind::Spring if has_coils => {
                let (across, rods) =
                    ((ends[1] - ends[0]).normalize_or(Vec3::Y).any_orthonormal_pair(), COIL.0 * COIL.1);
                let point = |rod: u32| {
                    let (sine, cosine) = (TAU * rod as f32 / COIL.1 as f32).sin_cos();
                    let reach = if rod.is_multiple_of(rods) { 0.0 } else { COIL.2 * radius };
                    ends[0].lerp(ends[1], rod as f32 / rods as f32) + (across.0 * cosine + across.1 * sine) * reach
                };
                (0..=rods).map(point).tuple_windows().for_each(|(from, to)| brush.rod([from, to], [radius; 2], SPRING));
            }
            CordKind::Spring => brush.rod(ends, [radius; 2], SPRING),
            CordKind::Rope => brush.rod(ends, [radius; 2], ROPE),
            CordKind::Film => brush.rod(ends, [radius; 2], FILM),
            CordKind::Joint => brush.rod(ends, [radius, 2.0 * radius], ARM),
        }
    }
    Ok(())
}
