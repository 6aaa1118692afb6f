//! The CPU's tuned path. It runs the reference's kernels at the widest width, and a test holds the two to the bit.
//!
//! It keeps the bodies sorted by cell, works on a pair or a body in each lane of a register, and leaves alone
//! whatever cannot have changed: a pair that is still apart, a sleeper whose contacts are as they were, the neighbours
//! of a body that is still in its bounds.

mod aligned;
mod cache;
mod contact;
mod crush;
mod displacement_bound;
mod grid;
mod integrate;
mod list;
mod macro_steps;
mod marks;
mod meshes;
mod moved;
mod search;
mod sphere_kernel;
#[cfg(test)]
mod tests;
mod watch;

use super::bounds::{flagged, has_strayed};
use super::common::chains::{Chains, Network, completed, rider_slots};
use super::common::moving::added;
use super::common::strikes::Bodies as Twin;
use crate::lanes::vectorised;
use crate::model::constants::*;
use crate::model::layout::{Bounds, Crush, Exposure, Load, Motion, PairCoefficients, Pose, Sample, Source, zeroed};
use crate::model::{ControllerState, Fault, Model, Order, PassTimes, State, Strikes, Totals, slots_of};
use aligned::Aligned;
use crush::Judged;
use glam::DVec3;
use grid::Grid;
use list::List;
use marks::Marks;
use moved::Findings;
use pulp::Arch;
use rayon::prelude::*;
use sphere_kernel::{AnySphereKernel, SphereKernel};
use std::sync::Arc;
use std::time::Instant;

pub(crate) struct Tuned {
    bodies: Bodies,
    contacts: Storage,
    pub fault: Option<Fault>,
    spent: Totals,
    pub strikes: Strikes,
    /// The wide bounds and their grid, which only keep their memory between macro steps.
    wide: (Vec<Bounds>, super::grid::Grid),
    /// The rider's samples that have not been taken yet.
    pub trace: Vec<Sample>,
    /// Kept only once something has asked for them.
    pub times: Option<PassTimes>,
    /// That of the state it was given, until it takes a step.
    ground_force: Option<DVec3>,
    order: Order,
}

struct Bodies {
    model: Arc<Model>,
    /// The vector instructions to use.
    arch: Arch,
    step: u32,
    /// These two have one more entry, for the ground.
    poses: Aligned<Pose>,
    motions: Aligned<Motion>,
    bounds: Vec<Bounds>,
    /// The slot of each id, and those of the named bodies, if the model has loads.
    slots: Vec<u32>,
    named: Vec<u32>,
    riders: Vec<u32>,
    controller_state: ControllerState,
    exposures: Vec<Exposure>,
    grid: Grid,
    /// Those that left their bounds in the last step.
    escaped: Vec<u32>,
    /// Whether an awake one is next to sleepers that are left out.
    has_strayed: bool,
}

/// The two ways to keep the contacts. They give the same bits.
enum Storage {
    Listed(Box<Listed>),
    SphereKernel(Box<dyn AnySphereKernel>),
}

/// A record for each pair, as the twins have: for any scene.
struct Listed {
    list: List,
    displacement_bounds: Vec<u32>,
    /// Whether a body is awake, or has a contact that has changed since it was last found balanced.
    restless: Marks,
    /// Whether no pair has been looked at yet.
    is_new: bool,
    /// With one for the ground; or empty, if nothing crushes.
    crushes: Vec<Crush>,
    /// Empty unless the model has loads.
    loads: Vec<Load>,
    judged: Judged,
    /// The fragments that have been slow since the last macro step.
    slow: Vec<u32>,
    /// The boxes that shortened in the last step.
    shortened: Vec<u32>,
}

impl Bodies {
    fn new(model: Arc<Model>, state: &State, given: &[u32], arch: Arch) -> Self {
        let ground = (Pose::of_ground(&model.world), Motion::default());
        let body = |&from: &u32| (state.poses[from as usize], state.motions[from as usize]);
        let (mut poses, mut motions) = (Aligned::zeroed(given.len() + 1), Aligned::zeroed(given.len() + 1));
        let places = (&mut poses[..], &mut motions[..]).into_par_iter();
        places.zip(given.par_iter().map(body).chain([ground])).for_each(|(place, body)| (*place.0, *place.1) = body);
        let padded = |slot: usize| flagged(&model, slot, &poses[slot], &motions[slot]);
        let bounds: Vec<Bounds> = (0..given.len()).into_par_iter().with_min_len(256).map(padded).collect();
        let is_named = |slot: &u32| bounds[*slot as usize].flags.has(TRACKED);
        Self {
            named: (0..if model.has_loads() { bounds.len() as u32 } else { 0 }).filter(is_named).collect(),
            arch,
            riders: rider_slots(&model, &poses),
            controller_state: state.controller_state.clone(),
            exposures: state.exposures.clone(),
            step: state.step,
            grid: Grid::new(&bounds, &model.setup),
            escaped: Vec::new(),
            slots: if model.has_loads() { slots_of(&poses[..given.len()]) } else { Vec::new() },
            has_strayed: poses.iter().zip(&bounds).any(|(pose, own)| has_strayed(pose, own)),
            poses,
            motions,
            bounds,
            model,
        }
    }

    fn restless(&self) -> Marks {
        let mut marks = Marks::new(self.bounds.len());
        let stepped = self.poses.iter().enumerate().filter(|body| !body.1.flags.has(RIM | STATIC | AWAY | SLOW));
        stepped.for_each(|body| marks.insert(body.0));
        marks
    }

    /// Whether the scene has only what the sphere kernel knows of. A new flag or coefficient therefore keeps a scene out of
    /// it. It passes over no sleeper, and a block waits for its most crowded body.
    fn uses_sphere_kernel(&self) -> bool {
        let (setup, bodies) = (&self.model.setup, self.poses.iter().zip(&self.bounds));
        let is_linear = |own: &PairCoefficients| {
            let PairCoefficients { static_friction, kinetic_friction, damping_ratio, compliance, .. } = *own;
            // These four are for boxes.
            let PairCoefficients { loading, dissipation, puncture_energy, impact_damping, .. } = *own;
            *own == PairCoefficients {
                static_friction,
                kinetic_friction,
                damping_ratio,
                compliance,
                loading,
                dissipation,
                puncture_energy,
                impact_damping,
                ..PairCoefficients::default()
            }
        };
        setup.chunks == 0
            && !self.model.has_loads()
            && self.model.pair_table.iter().all(is_linear)
            && setup.block_side == 0
            && !self.model.has_vacancies
            && self
                .model
                .body_types
                .iter()
                .all(|body_type| (SPHERE | PLANE | FIXED | ISOTROPIC | SLEEPS | TRACKED).contains(body_type.flags))
            && 2 * bodies.filter(|body| body.0.flags.has(ASLEEP)).count() <= self.bounds.len()
    }
}

impl Listed {
    fn chains(&self, Bodies { model, poses, motions, riders, .. }: &Bodies) -> Vec<Chains> {
        let List { pairs, contacts, rows, .. } = &self.list;
        let network = Network { model, poses, motions, pairs, contacts, links: |slot| rows.of(slot as usize) };
        riders.iter().map(|rider| network.chains(*rider)).collect()
    }
}

fn timed<T>(times: &mut Option<PassTimes>, pass: &'static str, work: impl FnOnce() -> T) -> T {
    let Some(times) = times else { return work() };
    let (started, result) = (Instant::now(), work());
    times.add(pass, started.elapsed().as_secs_f64());
    result
}

impl Tuned {
    pub(crate) fn new(model: Arc<Model>, state: &State) -> Self {
        Self::on(Arch::new(), model, state)
    }

    fn on(arch: Arch, model: Arc<Model>, state: &State) -> Self {
        let (order, count) = (Order::by_cell(&state.poses, model.setup.cell_size), state.poses.len());
        let bodies = Bodies::new(model, state, &order.given, arch);
        let (watches, history) = (bodies.all_pairs(), state.pairs.iter().map(|pair| pair.moved(&order.sorted)));
        let loads = state.loads(&bodies.model);
        let contacts = match bodies.uses_sphere_kernel() {
            true => Storage::SphereKernel(
                vectorised!(arch, simd => Box::new(SphereKernel::new(simd, &bodies, &watches, history)) as Box<dyn AnySphereKernel>),
            ),
            false => Storage::Listed(Box::new(Listed {
                list: List::new(watches, &bodies.bounds, history),
                displacement_bounds: zeroed(count + 1),
                restless: bodies.restless(),
                is_new: true,
                crushes: zeroed(if bodies.model.has(CRUSHABLE) { count + 1 } else { 0 }),
                loads: order.given.iter().filter_map(|&from| loads.get(from as usize).copied()).collect(),
                judged: Judged::all(if bodies.model.has(CRUSHABLE) { count } else { 0 }),
                slow: bodies.slow(),
                shortened: Vec::new(),
            })),
        };
        let (spent, ground_force) = (state.spent, Some(state.ground_force));
        Self {
            bodies,
            contacts,
            fault: None,
            spent,
            strikes: state.strikes.clone(),
            wide: Default::default(),
            trace: Vec::new(),
            times: None,
            ground_force,
            order,
        }
    }

    /// Goes on from another state, with its trace and its times.
    pub(crate) fn restore(&mut self, model: Arc<Model>, state: &State) {
        // There need not be memory for the old arrays and the new.
        (self.bodies.poses, self.bodies.motions, self.bodies.bounds) = Default::default();
        if let Storage::Listed(listed) = &mut self.contacts {
            listed.list = List::default();
        }
        let fresh = Self::on(self.bodies.arch, model, state);
        *self = Self { trace: std::mem::take(&mut self.trace), times: self.times.take(), ..fresh };
    }

    pub(crate) fn step(&self) -> u32 {
        self.bodies.step
    }

    /// Steps until `end_step`, a fault, or an awake body comes next to sleepers that are left out.
    pub(crate) fn advance_to(&mut self, end_step: u32) {
        let mut times = self.times.take();
        while self.step() < end_step && self.fault.is_none() {
            timed(&mut times, "search", || self.search());
            if self.bodies.has_strayed {
                break;
            }
            let (bodies, mut chains) = (&mut self.bodies, Vec::new());
            let Findings { outcome, escaped, hits } = match &mut self.contacts {
                Storage::SphereKernel(spheres) => {
                    timed(&mut times, "spheres", || spheres.step(bodies, bodies.step + 1 == end_step))
                }
                Storage::Listed(listed) => {
                    listed.rouse_slow(bodies);
                    if !listed.list.mesh_watches.is_empty() {
                        timed(&mut times, "meshes", || listed.meshes(bodies));
                    }
                    for index in timed(&mut times, "contact", || listed.contact(bodies)) {
                        let (pair, normal) = (&listed.list.pairs[index], listed.list.contacts[index].normal);
                        let twin = Twin { model: &bodies.model, poses: &bodies.poses, motions: &bodies.motions };
                        twin.note(&mut self.strikes, bodies.step, pair, normal);
                    }
                    if !bodies.controller_state.is_empty() {
                        let Bodies { model, step, poses, motions, slots, controller_state, .. } = bodies;
                        timed(&mut times, "controllers", || {
                            model.run_controllers((*step, poses, motions, slots), controller_state, |_| true)
                        });
                    }
                    if !listed.loads.is_empty() {
                        timed(&mut times, "forces", || listed.forces(bodies));
                    }
                    if !listed.crushes.is_empty() {
                        timed(&mut times, "crush", || listed.crush(bodies));
                        timed(&mut times, "give_way", || listed.give_way(bodies));
                    }
                    if !bodies.riders.is_empty() {
                        chains = timed(&mut times, "gather", || listed.chains(bodies));
                    }
                    timed(&mut times, "integrate", || listed.integrate(bodies))
                }
            };
            (bodies.step, bodies.escaped, self.fault, self.ground_force) =
                (bodies.step + 1, escaped, outcome.fault, None);
            self.strikes.note_loads(&outcome.loads, bodies.step - 1);
            let Bodies { model, step, poses, motions, slots, .. } = bodies;
            super::drive::drive(model, *step, (poses, motions), |id| slots[id as usize]);
            hits.into_iter().for_each(|(body_type, energy)| self.strikes.add_hit(body_type, energy));
            self.spent = added(self.spent, outcome.spent);
            self.trace.extend(completed(outcome.samples, &chains));
            if self.bodies.model.has_free_flight && self.step().is_multiple_of(MACRO_STEP) && self.fault.is_none() {
                timed(&mut times, "free_flight", || self.end_macro_step());
            }
        }
        self.times = times;
    }

    /// A sleeper whose exposure changes is judged again.
    pub(crate) fn shelter(&mut self, source: &Source) {
        let Bodies { model, poses, motions, exposures, bounds, .. } = &mut self.bodies;
        let bodies = (&poses[..bounds.len()], &motions[..bounds.len()]);
        let changed =
            timed(&mut self.times, "shelter", || super::shelter::shelter(model, (source, SEAM), bodies, exposures));
        if let Storage::Listed(listed) = &mut self.contacts {
            let sleepers = changed.into_iter().filter(|slot| poses[*slot].flags.has(ASLEEP));
            sleepers.for_each(|slot| listed.restless.insert(slot));
        }
    }

    pub(crate) fn exposures(&self) -> &[Exposure] {
        &self.bodies.exposures
    }

    fn search(&mut self) {
        let is_mended = match &mut self.contacts {
            _ if self.bodies.escaped.is_empty() => true,
            Storage::Listed(listed) => self.bodies.search_escaped(&mut **listed),
            Storage::SphereKernel(spheres) => spheres.search(&mut self.bodies),
        };
        if !is_mended {
            self.sort();
        }
    }

    /// Sorts the bodies by cell again, and lists all the pairs afresh.
    pub(crate) fn sort(&mut self) {
        self.restore(self.bodies.model.clone(), &self.state());
    }

    /// With each body in the slot in which it was given.
    pub(crate) fn state(&self) -> State {
        let (poses, motions) = (0..self.order.sorted.len() as u32).into_par_iter().map(|slot| self.body(slot)).unzip();
        let mut state = State {
            step: self.step(),
            poses,
            motions,
            spent: self.spent,
            strikes: self.strikes.clone(),
            controller_state: self.bodies.controller_state.clone(),
            exposures: self.bodies.exposures.clone(),
            ..State::default()
        };
        let touching;
        let (pairs, contacts) = match &self.contacts {
            Storage::Listed(listed) => (&listed.list.pairs[..listed.list.watches.len()], &listed.list.contacts[..]),
            Storage::SphereKernel(spheres) => {
                touching = spheres.touching();
                (&touching.0[..], &touching.1[..])
            }
        };
        state.set_contacts(pairs.len(), |index| pairs[index].moved(&self.order.given), contacts);
        if let Storage::Listed(listed) = &self.contacts {
            state.set_accelerations(&self.bodies.model, |slot| listed.loads[self.order.sorted[slot] as usize]);
        }
        State { ground_force: self.ground_force.unwrap_or(state.ground_force), ..state }
    }

    /// By the slot in which it was given.
    pub(crate) fn body(&self, slot: u32) -> (Pose, Motion) {
        let own = self.order.sorted[slot as usize] as usize;
        (self.bodies.poses[own], self.bodies.motions[own])
    }

    /// The pose may differ in its flags alone.
    pub(crate) fn set_body(&mut self, slot: u32, pose: Pose, motion: Motion) {
        let own = self.order.sorted[slot as usize] as usize;
        (self.bodies.poses[own], self.bodies.motions[own]) = (pose, motion);
        match &mut self.contacts {
            Storage::SphereKernel(spheres) => spheres.reload(&self.bodies, own),
            Storage::Listed(listed) => {
                listed.restless.insert(own);
                // A slow fragment's bound lags by its last long step.
                listed.displacement_bounds[own] = listed.displacement_bounds[own].wrapping_add(2 * LONGEST_GAP as u32);
            }
        }
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = (&Pose, &Motion)> {
        self.bodies.poses.iter().zip(&*self.bodies.motions).take(self.order.sorted.len())
    }

    /// In its arrays, less their spare room, which is never touched.
    pub(crate) fn bytes(&self) -> usize {
        let Bodies { poses, motions, bounds, model, .. } = &self.bodies;
        let words = model.setup.buckets as usize + 3 * bounds.len();
        let contacts = match &self.contacts {
            Storage::SphereKernel(spheres) => spheres.bytes(),
            Storage::Listed(listed) => {
                listed.list.bytes()
                    + size_of_val(&listed.crushes[..])
                    + size_of_val(&listed.loads[..])
                    + 5 * bounds.len()
            }
        };
        size_of_val(&poses[..])
            + size_of_val(&motions[..])
            + size_of_val(&bounds[..])
            + size_of_val(self.exposures())
            + 4 * words
            + contacts
    }

    /// Whether a box shortened in the last step, whether anything touched, and whether a force model supplied energy.
    pub(crate) fn activity(&self) -> [bool; 3] {
        match &self.contacts {
            Storage::SphereKernel(spheres) => [false, spheres.has_contact(), false],
            Storage::Listed(listed) => {
                let presses = &listed.list.presses[..listed.list.watches.len()];
                let supplies = listed.loads.iter().any(|load| load.input_force != glam::Vec3::ZERO);
                [!listed.shortened.is_empty(), presses.iter().any(|press| *press != 0.0), supplies]
            }
        }
    }
}
