//! How far the bodies of a pile have sunk under their weight at the start. A pile that is released unloaded rings for a long time.

use super::Model;
use super::constants::*;
use super::layout::BodyType;
use super::stiffness::Terms;
use crate::lanes::{SCALAR, Wide};
use crate::scenario::{Group, Part, Scene, Support};
use glam::Vec3;
use std::collections::BTreeMap;

/// For each group, the depth of each of its layers; or none, if it has not sunk.
pub(super) fn sinking(scene: &Scene, model: &Model) -> Vec<Vec<f64>> {
    let rests_on = |group: &Group| if let Part::Tile { rests_on } = group.part { rests_on } else { None };
    let tiles = BTreeMap::from_iter(scene.groups.iter().filter_map(|group| Some((rests_on(group)?, group))));
    let mut of_tiles = BTreeMap::new();
    let of_group = |(group, support): (&Group, &Option<Support>)| {
        if let Some(place) = rests_on(group) {
            return Vec::from_iter(of_tiles.get(&place).copied());
        }
        let tile_on = |layer: u32| tiles.get(&(group.first_id, layer)).copied();
        let layers = support.map_or_else(Vec::new, |support| of_pile(scene, model, (group, support), tile_on));
        let on_layers = (0..).zip(&layers).filter(|layer| tile_on(layer.0).is_some());
        of_tiles.extend(on_layers.map(|(layer, sunk)| ((group.first_id, layer), sunk[1])));
        layers.into_iter().map(|sunk| sunk[0]).collect()
    };
    scene.groups.iter().zip(&scene.supports).map(of_group).collect()
}

/// The depth of each layer, and of the tile that lies on it.
fn of_pile<'a>(
    scene: &Scene,
    model: &Model,
    (group, support): (&Group, Support),
    tile_on: impl Fn(u32) -> Option<&'a Group>,
) -> Vec<[f64; 2]> {
    let world = &scene.world;
    if world.planar || world.gravity[1] >= 0.0 {
        return Vec::new();
    }
    let with_clearance = |group: &Group| {
        let body_type = &model.body_types[model.body_type_of(group.first_id) as usize];
        let of_box = group.size.y / 2.0 - f64::from(body_type.half.y * CLEARANCE);
        (body_type, if body_type.is(BOX) { of_box } else { 0.0 })
    };
    let (body_type, clearance) = with_clearance(group);
    let (below, clearance_below) = match support {
        Support::Ground => (&model.body_types[model.world.ground as usize], 0.0),
        Support::Deck(deck) => with_clearance(scene.group_of(deck)),
    };
    // A brick lies on two boxes, with the gap between them. Each rigid contact is as stiff as a whole face.
    let mut bearing = 1.0 - group.stagger.min(group.pitch.x - group.size.x) / group.size.x;
    if Terms::of(body_type, body_type, model.coefficients(body_type, body_type), &model.world).is_rigid.all() {
        bearing = if group.stagger > group.pitch.x - group.size.x && body_type.is(BOX) { 2.0 } else { 1.0 };
    }
    let weight_on = |layer: u32| tile_on(layer).map_or(0.0, |tile| -world.gravity[1] * tile.mass);
    let through = |layer: u32, load: f64| {
        tile_on(layer)
            .map(with_clearance)
            .map(|(tile, own)| clearance + own + depth_under(model, body_type, tile, load))
    };
    // How far the top of what lies under this layer has sunk, and the weight of the tiles above.
    let (mut top, mut tiles): (f64, f64) = (0.0, (0..group.count.y).map(weight_on).sum());
    let sink = |layer: u32| {
        let weight = -world.gravity[1] * group.mass;
        let load = weight * f64::from(group.count.y - layer) + tiles;
        let own = top
            + match layer {
                0 => clearance + clearance_below + depth_under(model, body_type, below, load),
                _ => through(layer - 1, load)
                    .unwrap_or_else(|| 2.0 * clearance + depth_under(model, body_type, body_type, load / bearing)),
            };
        (top, tiles) = (own + through(layer, load - weight).unwrap_or(0.0), tiles - weight_on(layer));
        [own, top]
    };
    let layers = Vec::from_iter((0..group.count.y).map(sink));
    // A pile too soft to bear itself has no such equilibrium.
    if layers[0][0] < 0.02 * group.size.min_element() { layers } else { Vec::new() }
}

/// The overlap of one body that stands squarely on another.
fn depth_under(model: &Model, above: &BodyType, below: &BodyType, load: f64) -> f64 {
    let terms = Terms::of(above, below, model.coefficients(above, below), &model.world);
    if terms.is_hertz.all() {
        let hertz_stiffness = terms.coefficients.hertz_modulus[0] * terms.reduced_radius[0].sqrt();
        return (0.75 * load / f64::from(hertz_stiffness)).powf(2.0 / 3.0);
    }
    let foundation = terms.foundation([terms.a.half, terms.b.half], [Vec3::Y.widened(SCALAR); 2]);
    let (area, small) = (above.faces.y, SMALL_PATCH * terms.footprint[0]);
    let gain = if terms.is_rigid.all() && above.is(BOX) { (terms.footprint[0] + small) / (area + small) } else { 1.0 };
    load / f64::from(foundation.modulus[0] * area * gain)
}
