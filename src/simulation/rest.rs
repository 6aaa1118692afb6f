//! Whether a run has come to rest, and what could still strike its rider.

use super::Simulation;
use super::ledger::kinetic;
use crate::error::Result;
use crate::model::constants::{ABSENT, CONVEYOR, CUSHION, DRIVEN, FIXED, HAZARDOUS_ENERGY, TILE};
use crate::model::layout::{BodyType, Motion, Pose};
use crate::model::{Model, REST_SPEED, REST_TIME, State};
use crate::scenario::Scene;
use glam::DVec3;

/// A regatta is asked this often whether the run is over.
pub(super) const CONTROLLER_STEPS: u32 = 100;

/// The bodies besides the rider that are not at rest, less any that have fallen past all the others for good.
fn moving<'a>(scene: &'a Scene, model: &'a Model, state: &'a State) -> impl Iterator<Item = Mover<'a>> {
    let gravity = DVec3::from(scene.world.gravity);
    let deepest = |(low, high): (DVec3, DVec3)| (low * gravity).max(high * gravity).element_sum();
    let bottom = scene.groups.iter().map(|group| deepest(group.extent())).fold(f64::MIN, f64::max);
    let falls_freely = scene.ground.is_none() && model.force_models.is_empty();
    let rider = scene.rider.map_or(DVec3::ZERO, |id| state.poses[id as usize].position(model.setup.unit));
    state.poses.iter().zip(&state.motions).filter_map(move |(pose, motion)| {
        let (body_type, centre) = (&model.body_types[pose.body_type as usize], pose.position(model.setup.unit));
        // A hard body is held to the stricter speed, because a tall one begins to topple very slowly.
        let is_creeping = !body_type.is(CUSHION | TILE) && motion.speed_squared(pose) > REST_SPEED * REST_SPEED;
        let has_moved = motion.last_moved > 0 && !model.has_rested(motion.last_moved, state.step);
        let is_lost = falls_freely
            && !body_type.is(FIXED)
            && centre.dot(gravity) > bottom
            && gravity.dot(motion.velocity.into()) > 0.0;
        let moves = !body_type.is(FIXED) || body_type.flags & (DRIVEN | CONVEYOR) == DRIVEN;
        let is_there = !scene.is_rider(pose.id) && moves && !pose.flags.has(ABSENT) && !is_lost;
        let mover = Mover { scene, model, pose, motion, toward: rider - centre };
        (is_there && (is_creeping || has_moved)).then_some(mover)
    })
}

/// A moving body, in a scene with a rider.
struct Mover<'a> {
    scene: &'a Scene,
    model: &'a Model,
    pose: &'a Pose,
    motion: &'a Motion,
    /// From its centre to the rider's.
    toward: DVec3,
}

impl Mover<'_> {
    fn body_type(&self) -> &BodyType {
        &self.model.body_types[self.pose.body_type as usize]
    }

    /// Whether its path passes near the rider. Seen from above the path is a ray, and a stack that topples may throw the
    /// body sideways by twice its height over the rider. Under a force such as a spring, any path may come near.
    fn is_on_course(&self) -> bool {
        let scene = self.scene;
        let down = DVec3::from(scene.world.gravity).normalize_or_zero();
        let [level, heading] = [self.toward, self.motion.velocity.into()].map(|each| each - down * each.dot(down));
        let heading = heading.normalize_or_zero();
        let miss = level.distance(heading * level.dot(heading).max(0.0));
        let near = f64::from(self.pose.half.length()) + scene.rider_group().map_or(0.0, |rider| rider.size.length());
        miss < near + 2.0 * self.toward.dot(down).max(0.0)
            || self.model.has_joint(self.pose.id)
            || self.model.force_models.len() > usize::from(!scene.joints.is_empty())
    }

    /// Its kinetic energy, once it has fallen as far as the rider.
    fn energy(&self) -> f64 {
        let fall = self.toward.dot(self.scene.world.gravity.into()).max(0.0);
        kinetic(self.body_type(), self.pose, self.motion) + f64::from(self.body_type().mass) * fall
    }

    /// Whether it could change the rider's speed by more than this, or is hard and has a hazardous energy.
    fn is_stronger_than(&self, speed: f64) -> bool {
        let (mass, rider) =
            (f64::from(self.body_type().mass), self.scene.rider_group().map_or(0.0, |rider| rider.mass));
        self.body_type().is(DRIVEN) && self.motion.speed_squared(self.pose) > 0.0
            || (2.0 * self.energy() * mass).sqrt() > speed * (mass + rider)
            || !self.body_type().is(CUSHION | TILE) && self.energy() >= HAZARDOUS_ENERGY.into()
    }

    /// A hard body may also rebound, or knock over what then falls on the rider. A box matters only if it could itself
    /// set the rider moving.
    fn may_disturb(&self) -> bool {
        !self.body_type().is(CUSHION | TILE)
            || self.is_on_course() && self.is_stronger_than(self.model.world.rest_speed.into())
    }
}

impl Simulation {
    /// Rest is looked for at every multiple of this step, whatever is asked of the run between.
    pub(super) fn rest_interval(&self) -> u32 {
        match self.regatta {
            Some(_) => CONTROLLER_STEPS,
            None => (0.25 * REST_TIME / self.model.time_step).ceil() as u32,
        }
    }

    /// The bodies to look at first: the rider; or, with none or with debris, all.
    pub(super) fn resting_ids(&self) -> std::ops::Range<u32> {
        if self.scene.rider.is_some() && !self.scene.has_debris() {
            self.scene.rider_ids()
        } else {
            0..self.body_count()
        }
    }

    pub(super) fn is_at_rest(&mut self) -> Result<bool> {
        if self.regatta.is_some() {
            let state = self.state()?;
            if let Some(verdict) =
                self.model.force_models.iter().find_map(|force_model| force_model.has_ended(&state.controller_state))
            {
                return Ok(verdict);
            }
        }
        let (ids, step) = (self.resting_ids(), self.engine.step());
        if ids != self.scene.rider_ids() && ids.len() > 1 && !self.model.has_rested(self.engine.last_moved()?, step) {
            return Ok(false);
        }
        let ids = Vec::from_iter(ids);
        let bodies = self.engine.bodies(&ids)?;
        let last_moved = bodies.iter().map(|body| body.1.last_moved).fold(self.busy_until(), u32::max);
        if !self.model.has_rested(last_moved, step) || self.trace.is_accelerating() {
            return Ok(false);
        }
        if self.scene.rider.is_none() {
            return Ok(true);
        }
        let state = self.present()?;
        Ok(!moving(&self.scene, &self.model, &state).any(|body| body.may_disturb()))
    }

    /// The id of a moving body that is on course for the rider, and could change its speed by more than `speed`.
    pub(crate) fn incoming(&mut self, speed: f64) -> Result<Option<u32>> {
        let state = self.present()?;
        let found =
            moving(&self.scene, &self.model, &state).find(|body| body.is_on_course() && body.is_stronger_than(speed));
        Ok(found.map(|body| body.pose.id))
    }
}
