//! The integrate pass, over the restless bodies, a register at a time.

use super::cache;
use super::displacement_bound::travel_ticks;
use super::list::List;
use super::marks::{Marks, runs_to_a_task};
use super::moved::{Findings, Moved};
use super::{Bodies, Listed};
use crate::cpu::common::contact_load::joined;
use crate::cpu::common::moving::Moving;
use crate::cpu::integrate::{Rooms, sample};
use crate::lanes::*;
use crate::model::Crowd;
use crate::model::constants::*;
use crate::model::layout::*;
use crate::model::stiffness::lengthened;
use glam::Vec3;
use rayon::prelude::*;

/// The bodies in a task.
const RUN: usize = 128;
/// Fewer restless bodies are not worth another thread.
const GRAIN: usize = 64;
/// A body with more links is summed on its own, so that the other lanes do not wait for it.
const MOST_LINKS: usize = 32;

/// One task's part of each array.
struct Run<'a> {
    moved: Moved<'a>,
    displacement_bounds: &'a mut [u32],
    /// Empty if nothing crushes.
    crushes: &'a [Crush],
    /// Empty unless the model has loads.
    loads: &'a mut [Load],
    restless: &'a Marks,
    list: &'a List,
}

impl Listed {
    /// A sleeper is judged again whenever the force on it changes. Under steady force models that cannot happen.
    pub(super) fn forces(&mut self, bodies: &Bodies) {
        let Bodies { model, step, poses, motions, slots, controller_state, exposures, .. } = bodies;
        let crowd = Crowd { model, step: *step, poses, motions, slots, controller_state, exposures };
        let is_steady = model.is_steady(step.saturating_sub(1)..step + 1);
        for &slot in bodies.named.iter().filter(|&&slot| !poses[slot as usize].flags.has(AWAY | SLOW)) {
            self.restless.insert(slot as usize);
        }
        model
            .force_models
            .iter()
            .for_each(|force_model| force_model.rouse(&crowd, &mut |slot| self.restless.insert(slot as usize)));
        let (restless, count) = (&self.restless, if is_steady { self.restless.count() } else { self.loads.len() });
        let least = runs_to_a_task(self.loads.len().div_ceil(2 * RUN), count, 2 * GRAIN);
        let runs = self.loads.par_chunks_mut(2 * RUN).enumerate().with_min_len(least);
        let pressed = runs.flat_map_iter(|(index, loads)| {
            let (first, mut places, mut count) = (index * 2 * RUN, [0; 2 * RUN], 0);
            let mut take = |at: usize| (places[count], count) = (at as u16, count + 1);
            match is_steady {
                true => restless.within(first..first + loads.len()).for_each(take),
                false => (0..loads.len()).for_each(&mut take),
            }
            let (mut pushed, mut sleepers, mut pressed) = (0, Vec::new(), Vec::new());
            let parts = |load: &Load| [load.force, load.torque, load.pressing()];
            for index in 0..count {
                let (at, pose) = (usize::from(places[index]), &poses[first + usize::from(places[index])]);
                if crowd.acts_on(pose) {
                    if !restless.has(first + at) {
                        sleepers.push((at, parts(&loads[at])));
                    }
                    loads[at].renew(Load::default());
                    (places[pushed], pushed) = (places[index], pushed + 1);
                }
            }
            model
                .force_models
                .iter()
                .for_each(|force_model| force_model.add_loads(&crowd, first, &places[..pushed], loads));
            for at in places[..pushed].iter().map(|&at| usize::from(at)).filter(|_| !self.crushes.is_empty()) {
                let body_type = &model.body_types[poses[first + at].body_type as usize];
                if body_type.is(FIXED) {
                    loads[at] = loads[at].as_borne_by(body_type);
                }
                pressed.extend((!is_steady && loads[at].pressing() != Vec3::ZERO).then_some((first + at) as u32));
            }
            for (at, before) in sleepers {
                restless.set(first + at, before != parts(&loads[at]));
            }
            pressed
        });
        pressed.collect::<Vec<u32>>().into_iter().for_each(|slot| self.judged.insert(slot));
        if model.force_models.iter().any(|force_model| force_model.holds_drives()) {
            let driven = model.drives.iter().map(|drive| slots[drive.0 as usize] as usize);
            driven.for_each(|slot| self.loads[slot].renew(crowd.load(slot)));
        }
    }

    pub(super) fn integrate(&mut self, bodies: &mut Bodies) -> Findings {
        let (model, step, bounds, arch) = (&*bodies.model, bodies.step + 1, &bodies.bounds, bodies.arch);
        let mut loads = self.loads.chunks_mut(RUN);
        let loads: Vec<&mut [Load]> =
            (0..bounds.len().div_ceil(RUN)).map(|_| loads.next().unwrap_or_default()).collect();
        let runs = (
            bodies.poses[..bounds.len()].par_chunks_mut(RUN),
            bodies.motions.par_chunks_mut(RUN),
            self.displacement_bounds.par_chunks_mut(RUN),
            loads,
        );
        let pass = |(index, (poses, motions, displacement_bounds, loads))| {
            let first: usize = index * RUN;
            let mut run = Run {
                moved: Moved {
                    model,
                    step,
                    first,
                    poses,
                    motions,
                    bounds: &bounds[first..],
                    findings: Findings::default(),
                },
                displacement_bounds,
                loads,
                crushes: self.crushes.get(first..).unwrap_or_default(),
                restless: &self.restless,
                list: &self.list,
            };
            if run.restless.within(first..first + run.moved.poses.len()).next().is_some() {
                vectorised!(arch, simd => run.step(simd));
            }
            run.moved.findings
        };
        let least = runs_to_a_task(bounds.len().div_ceil(RUN), self.restless.count(), GRAIN);
        runs.into_par_iter()
            .enumerate()
            .with_min_len(least)
            .with_max_len(16)
            .map(pass)
            .reduce(Findings::default, Findings::join)
    }
}

impl Run<'_> {
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) {
        let (mut restless, mut count, mut body_types) = ([0; RUN], 0, None);
        let all = self.moved.first..self.moved.first + self.moved.poses.len();
        self.restless.within(all).for_each(|at| (restless[count % RUN], count) = (at as u32, count + 1));
        for slots in restless[..count].chunks(S::LANES) {
            let (picks, model) = (&picks::<S>(slots), self.moved.model);
            let load = self.gather(simd, &picks[..slots.len()]);
            let (pose, motion) =
                (&mut Poses::read(simd, self.moved.poses, picks), &mut Motions::read(simd, self.moved.motions, picks));
            let mut moving =
                Moving { body_type: cache::body_types(&mut body_types, model, pose.body_type), pose, motion };
            let crush = if self.crushes.is_empty() { None } else { Some(Crushes::read(simd, self.crushes, picks)) };
            let mut applied = if self.loads.is_empty() { None } else { Some(Loads::read(simd, self.loads, picks)) };
            let old = [moving.motion.velocity, moving.motion.spin];
            self.moved.findings.outcome.gauge(&moving, &load, slots.len());
            let (awake, drift) = moving.advance(&load, crush.as_ref(), applied.as_mut(), model, self.moved.step);
            self.moved.store(moving.pose, moving.motion, picks);
            if let Some(applied) = &applied {
                self.book(
                    applied,
                    &old,
                    lengthened(model.world.time_step, moving.pose.flags.has(SLOW)),
                    awake.bits(),
                    &picks[..slots.len()],
                );
            }
            let escapes =
                moving.has_escaped(&Rooms::of(&BoundsLanes::read(simd, self.moved.bounds, picks)), &model.setup);
            if self.moved.is_eventful(&moving, awake, escapes) {
                self.moved.follow_up(&picks[..slots.len()], awake.bits(), escapes.bits());
            }
            self.follow(&moving, drift, awake, &picks[..slots.len()]);
        }
    }

    /// Stores the history of the loads, and books their work. `awake` has a bit for each lane.
    #[inline(always)]
    fn book<S: Simd>(&mut self, lanes: &Loads<S>, old: &[Vectors<S>; 2], dt: Floats<S>, awake: u32, picks: &[usize]) {
        let Moved { model, motions, findings, .. } = &mut self.moved;
        for (lane, &at) in picks.iter().enumerate() {
            let [earlier, force, torque, velocity, spin] =
                [&lanes.earlier, &lanes.input_force, &lanes.input_torque, &old[0], &old[1]]
                    .map(|vectors| Vec3::new(vectors.x[lane], vectors.y[lane], vectors.z[lane]));
            (self.loads[at].earlier, self.loads[at].has_earlier) = (earlier, lanes.has_earlier[lane]);
            (self.loads[at].input_force, self.loads[at].input_torque) = (force, torque);
            if awake >> lane & 1 == 1 {
                findings.outcome.book(&self.loads[at], (velocity, spin), &mut motions[at], &model.world, dt[lane]);
            }
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, picks: &[usize]) -> ContactLoads<S> {
        let (list, moved, mut load) = (self.list, &mut self.moved, ContactLoad::default().widened(simd));
        let (mut touching, mut most) = ([Words::splat(simd, list.blank_link()); MOST_LINKS], 0);
        let (mut alone_in, records) = (Vec::new(), list.records());
        for (lane, &at) in picks.iter().enumerate().take(S::LANES) {
            let (links, own, setup) = (list.rows.of(moved.first + at), &moved.bounds[at], &moved.model.setup);
            let is_rider = moved.model.world.rider_body(own.id, setup).is_some();
            if links.len() >= MOST_LINKS || own.rows > 1 || is_rider {
                let (pose, motion) = (&moved.poses[at], &moved.motions[at]);
                let body_type = &moved.model.body_types[pose.body_type as usize];
                let alone = load_alone(list, links, body_type);
                alone_in.push((lane, alone));
                if is_rider {
                    let felt = alone.force + self.loads.get(at).map_or(Vec3::ZERO, Load::felt);
                    moved.findings.outcome.samples.push((own.id, sample(pose, motion, body_type, felt, setup)));
                }
                continue;
            }
            // Whether a pair touches is too hard to predict for a branch, so a bit is set for each link that does.
            let bit = |(at, link): (usize, &Link)| u32::from(list.presses[link.index()].to_bits() as i32 > 0) << at;
            let mut bits = links.iter().enumerate().map(bit).fold(0, |bits, bit| bits | bit);
            let count = bits.count_ones() as usize;
            for row in &mut touching[..count] {
                let link = links[bits.trailing_zeros() as usize];
                row[lane] = link.pair;
                fetch(simd, records.contacts, link.index());
                fetch(simd, records.details, link.index());
                bits &= bits - 1;
            }
            most = most.max(count);
        }
        for &links in &touching[..most] {
            records.add(&mut load, links);
        }
        if !alone_in.is_empty() {
            let mut copy = load;
            alone_in.iter().for_each(|(lane, alone)| copy.set_lane(simd, *lane, alone));
            load = copy;
        }
        load
    }

    /// Runs the displacement bounds, and lets sleepers rest.
    #[inline(always)]
    fn follow<S: Simd>(&mut self, moving: &Moving<S>, drift: Vectors<S>, awake: Mask<S>, picks: &[usize]) {
        let (Moving { body_type, pose, motion }, model) = (moving, self.moved.model);
        let mut distance = drift.length() * model.world.time_step;
        if !body_type.are(SPHERE).all() {
            let arc = (motion.spin.squared() * pose.half.squared()).sqrt() * model.world.time_step;
            let mut swept = arc * SWEEP + pose.half.sum() * ROUNDING;
            for lane in pose.flags.has(SHORTENED).lanes().take_while(|&lane| lane < picks.len()) {
                swept[lane] += SWEEP * self.crushes[picks[lane]].loss.element_sum();
            }
            distance += only(!body_type.are(SPHERE), swept);
        }
        // A slow fragment's bound is run just before its next long step, so that nothing looks at its pairs until then.
        let is_slow = pose.flags.has(SLOW);
        let ticks = travel_ticks(distance, model.setup.unit) & (awake & !is_slow).bits_where(u32::MAX);
        // Its pair is frozen as soon as it falls asleep.
        let ticks = ticks | pose.flags.has(DROWSY).bits_where(1);
        for (&at, &ticks) in picks.iter().zip(&*ticks) {
            self.displacement_bounds[at] = self.displacement_bounds[at].wrapping_add(ticks);
        }
        // A sleeper's verdict stands until one of its contacts changes.
        for lane in (is_slow | !awake & !pose.flags.has(DROWSY)).lanes().take_while(|&lane| lane < picks.len()) {
            self.restless.set(self.moved.first + picks[lane], false);
        }
    }
}

#[inline(never)]
fn load_alone(list: &List, links: &[Link], body_type: &BodyType) -> ContactLoad {
    let chunk = |link: &Link| link.partner % body_type.chunks.max(1);
    links
        .chunk_by(|a, b| chunk(a) == chunk(b))
        .fold(ContactLoad::default(), |sum, links| joined(sum, &list.records().load_of(links)))
}
