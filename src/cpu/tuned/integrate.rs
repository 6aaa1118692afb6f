//! The integrate pass, over the restless bodies, a register at a time.

use super::cache;
use super::list::List;
use super::moved::{Findings, Moved};
use super::odometer::travel_ticks;
use super::{Bodies, Listed};
use crate::cpu::common::load::joined;
use crate::cpu::common::moving::Moving;
use crate::cpu::common::touch::{ROUNDING, SWEEP};
use crate::cpu::integrate::{Rooms, sample};
use crate::lanes::*;
use crate::model::Crowd;
use crate::model::constants::*;
use crate::model::layout::*;
use glam::Vec3;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The bodies in a task.
const RUN: usize = 128;
/// A body with more links is summed on its own, so that the other lanes do not wait for it.
const MOST_LINKS: usize = 32;

/// One task's part of each array.
struct Run<'a> {
    moved: Moved<'a>,
    odometers: &'a mut [u32],
    /// Empty if nothing crushes.
    crushes: &'a [Crush],
    /// Empty unless the model is staged.
    pushes: &'a mut [Push],
    restless: &'a [AtomicBool],
    list: &'a List,
}

impl Listed {
    /// A sleeper is judged again whenever the force on it changes. Under steady stages that cannot happen.
    pub(super) fn forces(&mut self, bodies: &Bodies) {
        let Bodies { model, step, poses, motions, slots, memory, .. } = bodies;
        let crowd = Crowd { model, step: *step, poses, motions, slots, memory };
        let is_steady = model.is_steady(step.saturating_sub(1)..step + 1);
        for &slot in bodies.named.iter().filter(|&&slot| !poses[slot as usize].flags.has(AWAY)) {
            self.restless[slot as usize].store(true, Relaxed);
        }
        self.pushes.par_chunks_mut(2 * RUN).enumerate().for_each(|(index, pushes)| {
            let (first, mut places, mut count) = (index * 2 * RUN, [0; 2 * RUN], 0);
            let restless = &self.restless[first..][..pushes.len()];
            for (at, is_restless) in (0..).zip(restless) {
                places[count % (2 * RUN)] = at;
                count += usize::from(!is_steady || is_restless.load(Relaxed));
            }
            let (mut pushed, mut sleepers) = (0, Vec::new());
            for index in 0..count {
                let (at, pose) = (usize::from(places[index]), &poses[first + usize::from(places[index])]);
                if !pose.flags.has(AWAY) && !model.kinds[pose.kind as usize].is(FIXED) {
                    if !restless[at].load(Relaxed) {
                        sleepers.push((at, pushes[at].force, pushes[at].torque));
                    }
                    pushes[at].renew(Push::default());
                    (places[pushed], pushed) = (places[index], pushed + 1);
                }
            }
            model.stages.iter().for_each(|stage| stage.add_pushes(&crowd, first, &places[..pushed], pushes));
            for (at, force, torque) in sleepers {
                restless[at].store((force, torque) != (pushes[at].force, pushes[at].torque), Relaxed);
            }
        });
    }

    pub(super) fn integrate(&mut self, bodies: &mut Bodies) -> Findings {
        let (model, step, bounds, arch) = (&*bodies.model, bodies.step + 1, &bodies.bounds, bodies.arch);
        let mut pushes = self.pushes.chunks_mut(RUN);
        let pushes: Vec<&mut [Push]> =
            (0..bounds.len().div_ceil(RUN)).map(|_| pushes.next().unwrap_or_default()).collect();
        let runs = (
            bodies.poses[..bounds.len()].par_chunks_mut(RUN),
            bodies.motions.par_chunks_mut(RUN),
            self.odometers.par_chunks_mut(RUN),
            pushes,
        );
        let pass = |(index, (poses, motions, odometers, pushes))| {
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
                odometers,
                pushes,
                crushes: self.crushes.get(first..).unwrap_or_default(),
                restless: &self.restless[first..],
                list: &self.list,
            };
            vectorised!(arch, simd => run.step(simd));
            run.moved.findings
        };
        runs.into_par_iter().enumerate().with_max_len(16).map(pass).reduce(Findings::default, Findings::join)
    }
}

impl Run<'_> {
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) {
        let (mut restless, mut count, mut kinds) = ([0; RUN], 0, None);
        for (at, is_restless) in (0..).zip(&self.restless[..self.moved.poses.len()]) {
            restless[count % RUN] = at;
            count += usize::from(is_restless.load(Relaxed));
        }
        for slots in restless[..count].chunks(S::LANES) {
            let (picks, model) = (&picks::<S>(slots), self.moved.model);
            let load = self.gather(simd, &picks[..slots.len()]);
            let (pose, motion) =
                (&mut Poses::read(simd, self.moved.poses, picks), &mut Motions::read(simd, self.moved.motions, picks));
            let mut moving = Moving { kind: cache::kinds(&mut kinds, model, pose.kind), pose, motion };
            let crush = if self.crushes.is_empty() { None } else { Some(Crushes::read(simd, self.crushes, picks)) };
            let mut push = if self.pushes.is_empty() { None } else { Some(Pushes::read(simd, self.pushes, picks)) };
            let old = [moving.motion.velocity, moving.motion.spin];
            let (awake, drift) = moving.advance(&load, crush.as_ref(), push.as_mut(), model, self.moved.step);
            self.moved.store(moving.pose, moving.motion, picks);
            if let Some(push) = &push {
                self.book(push, &old, awake.bits(), &picks[..slots.len()]);
            }
            let escapes =
                moving.has_escaped(&Rooms::of(&BoundsLanes::read(simd, self.moved.bounds, picks)), model.setup.unit);
            if self.moved.is_eventful(&moving, awake, escapes) {
                self.moved.follow_up(&picks[..slots.len()], awake.bits(), escapes.bits());
            }
            self.follow(&moving, drift, awake, &picks[..slots.len()]);
        }
    }

    /// Stores the history of the pushes, and books their work. `awake` has a bit for each lane.
    #[inline(always)]
    fn book<S: Simd>(&mut self, lanes: &Pushes<S>, old: &[Vectors<S>; 2], awake: u32, picks: &[usize]) {
        let Moved { model, motions, findings, .. } = &mut self.moved;
        for (lane, &at) in picks.iter().enumerate() {
            let [earlier, velocity, spin] = [&lanes.earlier, &old[0], &old[1]]
                .map(|vectors| Vec3::new(vectors.x[lane], vectors.y[lane], vectors.z[lane]));
            (self.pushes[at].earlier, self.pushes[at].has_earlier) = (earlier, lanes.has_earlier[lane]);
            if awake >> lane & 1 == 1 {
                findings.outcome.book(
                    &self.pushes[at],
                    (velocity, spin),
                    &mut motions[at],
                    &model.world,
                    model.world.time_step,
                );
            }
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, picks: &[usize]) -> Loads<S> {
        let (list, moved, mut load) = (self.list, &mut self.moved, Load::default().widened(simd));
        let (mut touching, mut most) = ([Words::splat(simd, list.blank_link()); MOST_LINKS], 0);
        let mut alone_in = Vec::new();
        for (lane, &at) in picks.iter().enumerate().take(S::LANES) {
            let (links, own, setup) = (list.rows.of(moved.first + at), &moved.bounds[at], &moved.model.setup);
            if links.len() >= MOST_LINKS || own.rows > 1 || own.id == moved.model.world.rider {
                let (pose, motion) = (&moved.poses[at], &moved.motions[at]);
                let kind = &moved.model.kinds[pose.kind as usize];
                let alone = load_alone(list, links, kind);
                alone_in.push((lane, alone));
                if own.id == moved.model.world.rider {
                    let felt = alone.force + self.pushes.get(at).map_or(Vec3::ZERO, Push::felt);
                    moved.findings.outcome.sample = Some(sample(pose, motion, kind, felt, setup));
                }
                continue;
            }
            // Whether a pair touches is too hard to predict for a branch.
            let mut count = 0;
            for link in links {
                touching[count % MOST_LINKS][lane] = link.pair;
                count += usize::from(list.presses[link.index()].to_bits() as i32 > 0);
            }
            (touching[count % MOST_LINKS][lane], most) = (list.blank_link(), most.max(count));
        }
        for &links in &touching[..most] {
            list.records().add(&mut load, links);
        }
        if !alone_in.is_empty() {
            let mut copy = load;
            alone_in.iter().for_each(|(lane, alone)| copy.set_lane(simd, *lane, alone));
            load = copy;
        }
        load
    }

    /// Runs the odometers, and lets sleepers rest.
    #[inline(always)]
    fn follow<S: Simd>(&mut self, moving: &Moving<S>, drift: Vectors<S>, awake: Mask<S>, picks: &[usize]) {
        let (Moving { kind, pose, motion }, model) = (moving, self.moved.model);
        let mut distance = drift.length() * model.world.time_step;
        if !kind.are(SPHERE).all() {
            let arc = (motion.spin.squared() * pose.half.squared()).sqrt() * model.world.time_step;
            let mut swept = arc * SWEEP + pose.half.sum() * ROUNDING;
            for lane in pose.flags.has(SHORTENED).lanes().take_while(|&lane| lane < picks.len()) {
                swept[lane] += SWEEP * self.crushes[picks[lane]].loss.element_sum();
            }
            distance += only(!kind.are(SPHERE), swept);
        }
        let ticks = travel_ticks(distance, model.setup.unit) & awake.bits_where(u32::MAX);
        for (&at, &ticks) in picks.iter().zip(&*ticks) {
            self.odometers[at] = self.odometers[at].wrapping_add(ticks);
        }
        // A sleeper's verdict stands until one of its contacts changes.
        for lane in (!awake & !pose.flags.has(DROWSY)).lanes().take_while(|&lane| lane < picks.len()) {
            self.restless[picks[lane]].store(false, Relaxed);
        }
    }
}

#[inline(never)]
fn load_alone(list: &List, links: &[Link], kind: &Kind) -> Load {
    let chunk = |link: &Link| link.partner % kind.chunks.max(1);
    links
        .chunk_by(|a, b| chunk(a) == chunk(b))
        .fold(Load::default(), |sum, links| joined(sum, &list.records().load_of(links)))
}
