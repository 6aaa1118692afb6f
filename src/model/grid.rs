//! The sizes that the search for pairs works in: the position unit, the cells, and the rows of large bodies.

use super::constants::{MESH_CONTACTS, WORLD_LIMIT};
use crate::scenario::{Group, Scene};
use glam::DVec3;
use std::collections::BTreeMap;

/// The links that one row is meant to hold. An invocation walks one row, and a software adapter ends long loops.
const ROW_LINKS: f64 = 256.0;

/// A power of two: about a hundredth of the smallest body, unless the world must be wider than that allows.
pub(super) fn unit(scene: &Scene, speed: f64) -> f64 {
    let smallest = scene.groups.iter().map(|group| group.size.max_element()).fold(f64::MAX, f64::min);
    let reach = |group: &Group| group.extent().0.abs().max(group.extent().1.abs()).max_element();
    let of_period = (scene.period.low.abs() + scene.period.length).max_element();
    let widest = scene.groups.iter().map(reach).fold(of_period, f64::max);
    // Fragments may fly as far as they could in a vacuum, and as far again on the ground.
    let gravity = DVec3::from(scene.world.gravity).length();
    let flight = if scene.has_fragments() && gravity > 0.0 { 2.0 * speed * speed / gravity.max(1.0) } else { 0.0 };
    let width = (16.0 * widest).max(flight.min(1e7 * smallest));
    (smallest / 128.0).log2().floor().max((width / f64::from(WORLD_LIMIT)).log2().ceil()).exp2()
}

/// The least padding of a body's bounds, in units.
pub(super) fn skin(group: &Group, unit: f64) -> i32 {
    let middle = group.size.element_sum() - group.size.min_element() - group.size.max_element();
    // A mesh is as large as a set, and needs little room beside its size.
    ((if group.surface.is_some() {
        0.01
    } else if group.shape.is_round() {
        0.05
    } else {
        0.1
    } * middle
        / unit) as i32)
        .max(1)
}

/// The side of the finest cells, in units. At some level they just fit the commonest body.
pub(super) fn cell_size(scene: &Scene, unit: f64) -> i32 {
    let fit = |group: &Group| 1.1 * (2.0 * group.reach().max_element() / unit + 2.0 * f64::from(skin(group, unit) + 3));
    let smallest = scene.groups.iter().map(fit).fold(f64::MAX, f64::min);
    let commonest = scene.groups.iter().max_by_key(|group| group.len()).map_or(smallest, fit);
    (commonest / (commonest / smallest).log2().floor().exp2()).ceil() as i32
}

/// The rows that each body of each group needs for its links; zero if its own row will do.
pub(super) fn chunks(scene: &Scene) -> Vec<u32> {
    let mut bodies_by_size = BTreeMap::<i32, f64>::new();
    for group in &scene.groups {
        *bodies_by_size.entry(group.size.max_element().log2().floor() as i32).or_default() += f64::from(group.len());
    }
    let rows = |group: &Group| {
        // Its bounds hold as many smaller bodies as fill the cube that it sweeps out in turning.
        let room = |size: i32| (1.2 * group.size.length() / f64::from(size).exp2()).powi(3);
        let own = group.size.max_element().log2().floor() as i32;
        let (smaller, alike) = (
            bodies_by_size.range(..own - 1),
            if group.is_fragment() { bodies_by_size[&own] } else { group.len().into() },
        );
        let neighbours: f64 = smaller.map(|(&size, &bodies)| room(size).min(bodies / alike)).sum();
        let neighbours = neighbours * if group.surface.is_some() { MESH_CONTACTS.into() } else { 1.0 };
        if neighbours > 4.0 * ROW_LINKS && group.region.is_none() {
            (neighbours / ROW_LINKS).min(4096.0) as u32
        } else {
            0
        }
    };
    scene.groups.iter().map(rows).collect()
}

/// The finest level whose cells are wider than bounds that reach this far from their centre.
pub(crate) fn level(extent: i32, cell_size: i32) -> u32 {
    ((2 * extent / cell_size) as u32).checked_ilog2().map_or(0, |bit| bit + 1)
}

/// The size of the hash table.
pub(crate) fn buckets(bodies: u32) -> u32 {
    (2 * bodies).next_power_of_two()
}

/// The longest diagonal of a body that may sleep: a much larger one would coarsen the sleepers' grid for all.
/// Zero where nothing may, as when no weight presses on anything.
pub(super) fn largest_sleeper(scene: &Scene) -> f64 {
    if !scene.world.sleep || scene.world.planar || scene.world.gravity == [0.0; 3] {
        return 0.0;
    }
    // Beside fragments no sleeper is left out, so there is no such grid.
    let commonest = scene.groups.iter().filter(|group| !group.fixed).max_by_key(|group| group.len());
    commonest.map_or(0.0, |group| if scene.has_fragments() { f64::MAX } else { 2.0 * group.size.length() })
}
