//! Pours bodies and takes them away. The host does it every few steps, for both back ends.
//!
//! The state holds the scenario's own bodies, and then only the poured ones that are still there, in the order of their pouring.
//! The step numbers them by that place, which keeps their order, and so the order of every sum. `Flow` has their permanent ids.

use super::ledger::kinetic;
use super::pouring::Room;
use super::{Energy, Simulation};
use crate::error::{InputError, Result};
use crate::model::constants::{ABSENT, ASLEEP, DROWSY, FIXED, NONE, STATIC, VERLET};
use crate::model::layout::{Motion, Pose};
use crate::model::{Model, State};
use crate::scenario::limits::MAX_BODIES;
use crate::scenario::{Draws, Group, Scene};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A source that has poured less than this share of its due earns a warning.
const ENOUGH: f64 = 0.99;
/// With this many bodies a scene is large, and its sources and sinks are visited less often.
const LARGE: u32 = 1000;
/// One over the golden ratio. Its multiples spread evenly, so even a few bodies have the right mix of sizes.
const GOLDEN_SHARE: f64 = 0.618_033_988_749_894_9;

/// Some bodies that have been poured, or taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many.
    pub count: u64,
    /// Their mass.
    pub mass: f64,
}

/// What has come and gone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Flow {
    /// Of each poured body that is there: its id, and its size's place among all that the scene pours.
    present: Vec<(u32, u32)>,
    /// For each source, and for each sink.
    pub inserted: Vec<Tally>,
    pub removed: Vec<Tally>,
    /// The kinetic energy that has gone into the sinks.
    pub carried_out: f64,
    /// Whether a source has ever found its region full. It is then visited often, however large the scene.
    is_crowded: bool,
}

impl Tally {
    pub(crate) fn sum(parts: &[Self]) -> Self {
        parts
            .iter()
            .fold(Self::default(), |sum, part| Self { count: sum.count + part.count, mass: sum.mass + part.mass })
    }

    fn add(&mut self, group: &Group) {
        (self.count, self.mass) = (self.count + 1, self.mass + group.mass);
    }
}

impl Flow {
    pub(super) fn new(scene: &Scene) -> Self {
        let [inserted, removed] = [scene.pours.len(), scene.drains.len()].map(|count| vec![Tally::default(); count]);
        Self { inserted, removed, ..Self::default() }
    }

    /// Whether it could be of this scene.
    pub(super) fn fits(&self, scene: &Scene) -> bool {
        let (first, sizes) = (u64::from(scene.bodies()), scene.poured().count() as u32);
        let end = self.inserted.iter().fold(first, |end, part| end.saturating_add(part.count));
        [self.inserted.len(), self.removed.len()] == [scene.pours.len(), scene.drains.len()]
            && end < NONE.into()
            && self.removed.iter().all(|part| part.count <= end)
            && self.present.is_sorted_by(|a, b| a.0 < b.0)
            && self.present.iter().all(|&(id, size)| (first..end).contains(&id.into()) && size < sizes)
    }

    /// Of each poured body that is there.
    pub(super) fn body_types(&self, model: &Model) -> impl ExactSizeIterator<Item = u32> {
        let first = model.first_poured_type.unwrap_or_default();
        self.present.iter().map(move |body| first + body.1)
    }

    #[cfg(feature = "viewer")]
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.present[..])
    }

    /// The group of the body at this place in the state.
    pub(crate) fn group_at<'a>(&self, scene: &'a Scene, place: u32) -> &'a Group {
        let poured =
            place.checked_sub(scene.bodies()).and_then(|at| scene.poured().nth(self.present[at as usize].1 as usize));
        poured.unwrap_or_else(|| scene.group_of(place))
    }

    /// Takes the bodies whose centres are in a sink, and gives whether there were any.
    fn drain(&mut self, scene: &Scene, model: &Model, state: &mut Arc<State>) -> bool {
        let sink_of = |pose: &Pose| {
            let centre = model.period.wrapped(pose.position(model.setup.unit));
            let sink = scene
                .drains
                .iter()
                .position(|own| (own.region[0].cmple(centre) & own.region[1].cmpge(centre)).all())?;
            let stays =
                model.body_types[pose.body_type as usize].is(FIXED) || pose.flags.has(ABSENT) || scene.is_held(pose.id);
            (!stays).then_some((pose.id, sink))
        };
        let taken = Vec::from_iter(state.poses.iter().filter_map(sink_of));
        if taken.is_empty() {
            return false;
        }
        let (state, mut is_taken) = (Arc::make_mut(state), vec![false; model.setup.bodies as usize]);
        for (place, sink) in taken {
            let (pose, motion) = (&state.poses[place as usize], &mut state.motions[place as usize]);
            let group = self.group_at(scene, place);
            self.removed[sink].add(group);
            self.carried_out += kinetic(&model.body_types[pose.body_type as usize], pose, motion);
            let quanta = (std::mem::take(&mut motion.spent) / model.world.quantum).round().as_i64vec3();
            (0..3).for_each(|term| state.spent[term] += quanta[term]);
            is_taken[place as usize] = true;
        }
        // A sleeper that has lost a neighbour must be judged again, so it may not be left out of the step.
        for (own, other) in state.pairs.iter().flat_map(|pair| [(pair.a, pair.b), (pair.b, pair.a)]) {
            if let (Some(pose), Some(true)) = (state.poses.get_mut(own as usize), is_taken.get(other as usize)) {
                pose.flags |= DROWSY.when(pose.flags & (ASLEEP | STATIC) == ASLEEP);
            }
        }
        state.remove_bodies(&is_taken, scene.bodies());
        let mut poured = is_taken[scene.bodies() as usize..].iter();
        self.present.retain(|_| poured.next() == Some(&false));
        true
    }

    /// Pours what is due by `time`, as far as there is room. Gives whether there was any.
    fn pour(&mut self, scene: &Scene, model: &Model, state: &mut Arc<State>, [time, interval]: [f64; 2]) -> bool {
        let (before, mut first_size) = (self.present.len(), 0);
        for (source, pour) in scene.pours.iter().enumerate() {
            // What has found no room by its end is never poured.
            let due = if time <= pour.end + interval { pour.due(time + 0.5 * interval) } else { 0 };
            let mut room = (self.inserted[source].count < due).then(|| Room::new(model, state, pour));
            while let Some(room) =
                room.as_mut().filter(|_| self.inserted[source].count < due && state.poses.len() as u64 <= MAX_BODIES)
            {
                let size = pour.size_at(((self.inserted[source].count as f64 + 0.5) * GOLDEN_SHARE).fract());
                let (group, size) = (&pour.sizes[size].0, first_size + size as u32);
                let id = scene.bodies() + Tally::sum(&self.inserted).count as u32;
                let body_type = model.first_poured_type.unwrap_or_default() + size;
                let mut draws = Draws::new(scene.world.seed ^ u64::from(state.step) << 32, id);
                let Some(pose) = room.place(body_type, group.turns && pour.are_turned, &mut draws) else {
                    self.is_crowded = true;
                    break;
                };
                let motion = Motion { velocity: group.velocity.as_vec3(), ..Motion::default() };
                Arc::make_mut(state).push_body(pose, motion, model.setup.integrator == VERLET);
                self.present.push((id, size));
                self.inserted[source].add(group);
            }
            first_size += pour.sizes.len() as u32;
        }
        self.present.len() > before
    }
}

impl Simulation {
    /// The ids of the bodies: all of the scenario's own, and then those that have been poured and are still there.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        (0..self.scene.bodies()).chain(self.flow.present.iter().map(|body| body.0))
    }

    /// Of the body at this place in the state.
    pub(crate) fn id_at(&self, place: u32) -> u32 {
        place
            .checked_sub(self.scene.bodies())
            .and_then(|at| self.flow.present.get(at as usize))
            .map_or(place, |body| body.0)
    }

    pub(crate) fn group_at(&self, place: u32) -> &Group {
        self.flow.group_at(&self.scene, place)
    }

    /// Where in the state the body with this id is.
    pub(crate) fn place_of(&self, id: u32) -> Result<u32> {
        let own = self.scene.bodies();
        let end = u64::from(own) + Tally::sum(&self.flow.inserted).count;
        match self.flow.present.binary_search_by_key(&id, |body| body.0) {
            _ if id < own => Ok(id),
            Ok(at) => Ok(own + at as u32),
            _ if u64::from(id) < end => Err(InputError::new(format!("body {id} has gone into a sink")).into()),
            _ if end == 0 => Err(InputError::new(format!("there is no body {id}: none has been poured yet")).into()),
            _ => Err(InputError::new(format!("there is no body {id}: the ids are 0 to {}", end - 1)).into()),
        }
    }

    /// The steps between two visits to the sources and sinks, if there are any.
    fn exchange_steps(&self) -> Option<u32> {
        self.plan.exchange_steps.map(|steps| steps[usize::from(self.body_count() >= LARGE && !self.flow.is_crowded)])
    }

    /// The first step from this one on, after which bodies come or go.
    pub(super) fn next_exchange(&self, step: u32) -> Option<u32> {
        self.exchange_steps().map(|steps| step.next_multiple_of(steps))
    }

    /// Until this step a source may yet pour.
    pub(super) fn pouring_until(&self) -> u32 {
        self.scene.pours.iter().map(|pour| (pour.end / self.time_step()).ceil() as u32).max().unwrap_or(0)
    }

    /// If this step is one for it. The energy that the bodies bring, less what they take away, is booked as input.
    pub(super) fn exchange(&mut self) -> Result<()> {
        let Some(steps) = self.exchange_steps().filter(|steps| self.engine.step().is_multiple_of(*steps)) else {
            return Ok(());
        };
        let (scene, model, time, interval) =
            (self.scene.clone(), self.model.clone(), self.time(), f64::from(steps) * self.time_step());
        if scene.drains.is_empty()
            && scene.pours.iter().all(|pour| time + interval < pour.start || time > pour.end + interval)
        {
            return Ok(());
        }
        let (mut state, _) = (self.state()?, self.latest.take());
        let (before, flow) = (Energy::of(&model, &state, 0.0, 0.0).residual, Arc::make_mut(&mut self.flow));
        if !(flow.drain(&scene, &model, &mut state) | flow.pour(&scene, &model, &mut state, [time, interval])) {
            self.latest = Some(state);
            return Ok(());
        }
        self.input += before - Energy::of(&model, &state, 0.0, 0.0).residual;
        self.go_on_from(state)?;
        if u64::from(self.body_count()) > MAX_BODIES {
            let cause = format!("at {time} s the sources have brought the scene over the limit of {MAX_BODIES} bodies");
            return Err(self.scenario.locate(InputError::at("source.0", cause).help("add a [[sink]], or an `end`")));
        }
        Ok(())
    }

    /// A warning for each source that has found no room for its bodies.
    pub(super) fn shortfalls(&self) -> impl Iterator<Item = String> {
        let lag = 2.0 * f64::from(self.plan.exchange_steps.unwrap_or_default()[1]) * self.time_step();
        let dues = self
            .scene
            .pours
            .iter()
            .zip(&self.flow.inserted)
            .map(move |(pour, own)| (pour, own.count, pour.due(self.time() - lag)));
        dues.filter(|(_, count, due)| (*count as f64) < ENOUGH * *due as f64).map(|(pour, count, due)| {
            format!(
                "`{}` has found room for only {count} of {due} bodies; give it a larger `region`, or a `velocity`",
                pour.table
            )
        })
    }
}
