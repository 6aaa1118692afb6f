//! Inverse-square gravity: toward a fixed point, or between one body and every other.
//!
//! A body can pass over a point. Within its own radius the pull falls to zero, as it does inside a uniform ball.

use super::force_files;
use crate::model::constants::{ABSENT, FIXED, GRAVITATION, NONE};
use crate::model::layout::{Load, Place};
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::Scene;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use std::ops::Range;

/// The angle of a circular orbit that a step covers, at the distance where a body starts and at its closest.
const ACCURATE_ANGLE: f64 = 0.002;
const CLOSEST_ANGLE: f64 = 0.01;
/// No body is expected to reach an attractor that is this many times the scene's width away.
const FAR: f64 = 1000.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Item {
    place: Place,
    /// G M.
    pull: f32,
    spare: [u32; 3],
}

#[derive(Debug)]
pub(super) struct Attractors(Vec<Item>);

/// The least distance on a Kepler orbit: `h^2 / (G M (1 + e))`.
fn periapsis(away: DVec3, velocity: DVec3, pull: f64) -> f64 {
    let momentum = away.cross(velocity);
    let eccentricity = (velocity.cross(momentum) / pull - away.normalize_or_zero()).length();
    momentum.length_squared() / (pull * (1.0 + eccentricity))
}

pub(super) fn demand(scene: &Scene) -> Demand {
    let room = super::room(scene);
    let mut demand = Demand::default();
    for &(site, mass) in &scene.forces.attractors {
        for group in scene.groups.iter().filter(|group| site.body() != Some(group.first_id)) {
            let (centre, partner) = (scene.start_of(site), site.body().map(|id| scene.group_of(id)));
            let core = 0.5 * (group.size.min_element() + partner.map_or(0.0, |body| body.size.min_element()));
            let pull = f64::from(GRAVITATION) * (mass + partner.map_or(0.0, |_| group.mass));
            let distance = group.nearest(centre).max(core);
            // From far outside the scene, or from under its ground, the pull only drops bodies through the scene.
            let least = if distance > FAR * room || scene.ground.is_some() && centre.y < 0.0 {
                distance - room
            } else if group.is_pile {
                core
            } else {
                let velocity = group.velocity - partner.map_or(DVec3::ZERO, |body| body.velocity);
                periapsis(group.first_centre - centre, velocity, pull)
            };
            let (closest, turn) = (least.max(core).min(distance), |distance: f64| (distance.powi(3) / pull).sqrt());
            demand = demand.and(Demand {
                speed: (2.0 * pull * (closest.recip() - distance.recip())).sqrt(),
                accurate: (ACCURATE_ANGLE * turn(distance)).min(CLOSEST_ANGLE * turn(closest)),
                reason: "for the tightest orbit",
                ..Demand::default()
            });
        }
    }
    demand
}

/// The acceleration toward a mass whose G M is `pull`, from this far off.
fn attraction(away: Vec3, pull: f32, core: f32) -> Vec3 {
    let reach = away.length().max(core);
    -away / reach * (pull / (reach * reach))
}

/// Its potential.
fn potential(away: DVec3, pull: f32, core: f32) -> f64 {
    let reach = away.length().max(core.into());
    -f64::from(pull) * (1.5 - 0.5 * away.length_squared() / (reach * reach)) / reach
}

impl Attractors {
    pub(super) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        let item = |&(site, mass): &(_, f64)| Item {
            place: super::place(site, model),
            pull: GRAVITATION * mass as f32,
            spare: [0; 3],
        };
        let items: Vec<Item> = scene.forces.attractors.iter().map(item).collect();
        (!items.is_empty()).then_some(Self(items))
    }

    fn attracts(&self, id: u32) -> bool {
        self.0.iter().any(|item| item.place.body == id)
    }
}

impl ForceModel for Attractors {
    force_files!("attractors");

    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let toward = |place: &Place, pull: f32| {
            let core = if place.body == NONE { own.body_type.half.min_element() } else { crowd.model.setup.unit };
            attraction(crowd.offset(place, own.pose), pull, core)
        };
        let sum = |of_points: bool| -> Vec3 {
            let items = self.0.iter().filter(|item| (item.place.body == NONE) == of_points);
            items.map(|item| toward(&item.place, item.pull)).sum()
        };
        let others =
            (0..crowd.model.setup.bodies).filter(|id| *id != own.pose.id && !crowd.body(*id).pose.flags.has(ABSENT));
        let of_bodies = match self.attracts(own.pose.id) {
            true => others.map(|id| toward(&Place::of_body(id), GRAVITATION * crowd.body(id).body_type.mass)).sum(),
            false => sum(false),
        };
        Load::gravitational((sum(true) + of_bodies) * own.body_type.mass)
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        if self.0.iter().all(|item| item.place.body == NONE) { Reach::Steady } else { Reach::All }
    }

    fn longest_macro_step(&self, scene: &Scene, _model: &Model) -> f64 {
        demand(scene).accurate
    }

    fn held(&self, crowd: &Crowd) -> [f64; 2] {
        let (unit, mut energy) = (crowd.model.setup.unit, 0.0);
        for own in (0..crowd.model.setup.bodies).map(|id| crowd.body(id)).filter(|own| !own.pose.flags.has(ABSENT)) {
            let (centre, attracts) = (own.pose.position(unit), self.attracts(own.pose.id));
            for Item { place, pull, .. } in &self.0 {
                energy += f64::from(own.body_type.mass)
                    * match place.body {
                        NONE if own.body_type.is(FIXED) => 0.0,
                        NONE => {
                            let point = place.cell.as_dvec3() * f64::from(unit) + place.offset.as_dvec3();
                            potential(centre - point, *pull, own.body_type.half.min_element())
                        }
                        // Two that both attract count once.
                        id if attracts && id <= own.pose.id => 0.0,
                        id => potential(centre - crowd.body(id).pose.position(unit), *pull, unit),
                    };
            }
        }
        [energy, 0.0]
    }
}
