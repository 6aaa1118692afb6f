//! Where the debris went, and how hard it landed or hit.

use crate::error::Result;
use crate::model::constants::{ABSENT, HAZARDOUS_ENERGY, NONE};
use crate::model::{Model, State};
use crate::scenario::Scene;
use crate::simulation::Simulation;
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use itertools::Itertools;
use serde::Serialize;
use std::collections::HashSet;

/// The area, in m2, that may hold one hazardous fragment, by the DDESB's rule.
pub(crate) const HAZARD_AREA: f64 = 55.7;

pub(crate) const CAUTION: &str = "This is light effects debris, and no safe distance for people";

/// The debris of a run: every fragment, and every loose body that an explosion has moved. It is light effects debris,
/// and **no safe distance for people**.
///
/// A range is along the ground, in metres, from the centre of the cloud, the body that shattered or the nearest charge.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Debris {
    /// How many bodies are debris.
    pub count: u32,
    /// How many of them have landed.
    pub landed: u32,
    /// The greatest range, with bounce and roll.
    pub max_range: f64,
    /// The greatest range of a hazardous landing or hit with another in the 55.7 m2 round it, or 0.
    pub hazard_range: f64,
    /// How many pieces are hazardous: they landed, or hit a body in flight, with 79 J or more.
    pub hazardous: u32,
    /// The greatest range of one, however lone, or 0.
    pub furthest_hazard: f64,
    /// The greatest energy of a landing or a hit, in J.
    pub max_energy: f64,
    /// Whether all have landed, and nothing is still to go off.
    pub complete: bool,
    /// Whether they have all stopped, too. If not, `max_range` may grow.
    pub at_rest: bool,
    /// What these figures are not.
    pub caution: &'static str,
}

/// One body of the debris.
pub(crate) struct Piece {
    pub id: u32,
    pub mass: f64,
    /// Its longest side.
    pub size: f64,
    /// What its range is measured from.
    pub source: DVec2,
    pub position: DVec3,
    pub is_at_rest: bool,
    pub has_landed: bool,
    /// Its fastest descent so far.
    pub landing: Option<Impact>,
    /// The greatest energy of its landings, bounces and hits; and the furthest place where that was hazardous.
    pub most_energy: f64,
    pub hazard: Option<DVec3>,
}

#[derive(Clone, Copy)]
pub(crate) struct Impact {
    pub time: f64,
    pub position: DVec3,
    pub energy: f64,
}

impl Piece {
    pub(crate) fn range(&self, point: DVec3) -> f64 {
        point.xz().distance(self.source)
    }
}

/// In the order of ids. Each body of `state` is in the slot of its id.
pub(crate) fn pieces(scene: &Scene, model: &Model, state: &State) -> Vec<Piece> {
    let (unit, gravity) = (model.setup.unit, -scene.world.gravity[1]);
    let grounded: HashSet<u32> = state.pairs.iter().filter(|pair| pair.b == NONE).map(|pair| pair.a).collect();
    let piece = |id: u32| {
        let (group, pose, motion) = (scene.group_of(id), &state.poses[id as usize], &state.motions[id as usize]);
        let (position, start) = (pose.position(unit), group.start(id).centre);
        let is_at_rest = model.has_rested(motion.last_moved, state.step);
        let has_stayed =
            position.distance(start) < 0.5 * group.size.min_element() && (is_at_rest || motion.last_moved == 0);
        let is_thrown = group.is_fragment() || !(has_stayed || scene.forces.explosions.is_empty());
        if !is_thrown || pose.flags.has(ABSENT) || group.fixed || scene.rider == Some(id) {
            return None;
        }
        // What is left of a bounce cannot land harder than it has.
        let hardest = state.strikes.touchdowns[id as usize];
        let source = hardest.source.as_dvec2();
        let floor = f64::from(hardest.position.y - pose.half.length()).max(0.0);
        let falls_to =
            f64::from(motion.velocity.y).powi(2) + 2.0 * gravity * (position.y - 0.5 * group.size.length() - floor);
        let has_fallen = hardest.descent > 0.0 && falls_to <= f64::from(hardest.descent).powi(2) && position.y >= floor;
        let (time, energy) = (f64::from(hardest.step) * model.time_step, hardest.energy.into());
        let hazards = [(hardest.most_energy, hardest.last_hazard), (hardest.energy, hardest.position)];
        let hazards = hazards.into_iter().filter(|each| each.0 >= HAZARDOUS_ENERGY).map(|each| each.1.as_dvec3());
        Some(Piece {
            most_energy: hardest.most_energy.into(),
            hazard: hazards.max_by(|a, b| a.xz().distance(source).total_cmp(&b.xz().distance(source))),
            id,
            mass: group.mass,
            size: group.size.max_element(),
            source,
            position,
            is_at_rest,
            has_landed: is_at_rest || has_fallen || grounded.contains(&id),
            landing: (hardest.descent > 0.0).then(|| Impact { time, position: hardest.position.as_dvec3(), energy }),
        })
    };
    (0..model.setup.bodies).filter_map(piece).collect()
}

/// The greatest range of a hazardous landing that has another in the circle of `HAZARD_AREA` round it.
fn hazard_range(hazards: &[(DVec2, f64)]) -> f64 {
    let radius = (HAZARD_AREA / std::f64::consts::PI).sqrt();
    let cell = |place: DVec2| (place / radius).floor().as_i64vec2();
    let cells = (0..hazards.len()).into_group_map_by(|index| cell(hazards[*index].0));
    let has_neighbour = |index: &usize| {
        let place = hazards[*index].0;
        let near = (0..9).filter_map(|step| cells.get(&(cell(place) + I64Vec2::new(step / 3, step % 3) - 1)));
        near.flatten().any(|other| other != index && hazards[*other].0.distance(place) <= radius)
    };
    let mut furthest_first = (0..hazards.len()).sorted_by(|a, b| hazards[*b].1.total_cmp(&hazards[*a].1));
    furthest_first.find(has_neighbour).map_or(0.0, |index| hazards[index].1)
}

impl Debris {
    /// `None` if the scenario has no explosion and no fragments.
    pub(super) fn of(simulation: &mut Simulation) -> Result<Option<Self>> {
        if !simulation.scene.has_debris() {
            return Ok(None);
        }
        let state = simulation.present()?;
        let pieces = pieces(&simulation.scene, &simulation.model, &state);
        let hazard = |piece: &Piece| piece.hazard.map(|place| (place.xz(), piece.range(place)));
        let hazards: Vec<(DVec2, f64)> = pieces.iter().filter_map(hazard).collect();
        let reach =
            |piece: &Piece| piece.range(piece.position).max(piece.landing.map_or(0.0, |at| piece.range(at.position)));
        let landed = pieces.iter().filter(|piece| piece.has_landed).count();
        let complete = landed == pieces.len() && state.step >= simulation.busy_until();
        Ok(Some(Self {
            count: pieces.len() as u32,
            landed: landed as u32,
            max_range: pieces.iter().map(reach).chain(hazards.iter().map(|hazard| hazard.1)).fold(0.0, f64::max),
            hazard_range: hazard_range(&hazards),
            hazardous: hazards.len() as u32,
            furthest_hazard: hazards.iter().map(|hazard| hazard.1).fold(0.0, f64::max),
            max_energy: pieces.iter().map(|piece| piece.most_energy).fold(0.0, f64::max),
            complete,
            at_rest: complete && pieces.iter().all(|piece| piece.is_at_rest),
            caution: CAUTION,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hazard_range_is_that_of_the_furthest_two_in_one_area() {
        let along = |ranges: &[f64]| hazard_range(&Vec::from_iter(ranges.iter().map(|x| (DVec2::X * -x, *x))));
        assert_eq!(along(&[]), 0.0);
        assert_eq!(along(&[10.0, 14.3, 90.0]), 0.0);
        assert_eq!(along(&[3.0, 3.5, 10.0, 14.1, 90.0]), 14.1);
    }
}
