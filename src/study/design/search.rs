//! A best-first search over rigs, which drops each at its first bad trial.
//!
//! A trial is costly and its result is chaotic, the choices are whole numbers, and a failure says what to change. So this
//! follows those hints, where a general optimiser would spend its trials on learning them. Its budget is in box-steps
//! and not in seconds, so the same brief gives the same rig on any number of threads.

use super::brief::Brief;
use super::entry::{Entry, SEARCHED};
use super::estimate::{first_rig, hardness, mixed};
use super::moves::Lessons;
use super::rig::{Limit, Rig};
use super::trial::{Cause, Runner, Trial};
use crate::error::Result;
use itertools::Itertools;
use std::collections::BTreeMap;

/// In box-steps: the search looks for a cheaper rig until the first, and for any rig until the second.
const BUDGET: f64 = 0.8e8;
const LAST_RESORT: f64 = 12.0 * BUDGET;
/// Each winner that fails a fresh trial shows that a rig is near, and adds half of that; but only so many do.
const MOST_EXTENSIONS: usize = 6;
/// However little the effort, it looks for a first rig for this long: a few small rigs' trials.
const LEAST_RESORT: f64 = 2.5e7;
/// The trials that run together.
const ROUND: usize = 4;
/// Being this much likelier to fail is as bad as costing e times as much.
const RISK_SCALE: f64 = 0.5;
/// What a like rig's failure adds to a rig's risk: in the search, and in a fresh trial.
const DOUBT: f64 = 0.15;
const FRESH_DOUBT: f64 = 0.6;
/// The risk of a much larger rig than one that failed a fresh trial. It is high, so that cheap changes are tried first.
const ENLARGED_RISK: f64 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Open,
    Passed,
    Failed(Cause),
    FailedFresh(Cause),
}

pub(super) struct Candidate {
    pub rig: Rig,
    pub standing: Standing,
    pub trials: Vec<Trial>,
    /// The places in `SEARCHED` of those of the search.
    entries: Vec<usize>,
    cost: f64,
    /// From 0 to about 1: as its origin suggests, and then as its trials do.
    risk: f64,
}

/// How many have passed the search, and then failed a fresh trial.
pub(super) fn failed_winners(candidates: &[Candidate]) -> usize {
    candidates.iter().filter(|candidate| matches!(candidate.standing, Standing::FailedFresh(_))).count()
}

pub(super) struct Search<'a> {
    brief: &'a Brief,
    runner: Runner<'a>,
    pub candidates: Vec<Candidate>,
    /// How often each limit ruled out a rig that might have mended a failure.
    pub blocked: BTreeMap<Limit, u32>,
    work: f64,
    /// The fresh entries that have been used up.
    drawn: u32,
    /// The places in `SEARCHED`. One that has failed a rig is likely to fail the next, and moves to the front.
    order: Vec<usize>,
}

/// A rig, with its planned entry and fresh trials; or, after an interruption, the best so far and its trials.
pub(super) struct Ending {
    pub rig: Rig,
    pub trials: Vec<Trial>,
    pub is_fully_tried: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(brief: &'a Brief, runner: Runner<'a>) -> Self {
        let (candidates, blocked, order) = (Vec::new(), BTreeMap::new(), (0..SEARCHED.len()).collect());
        let mut search = Self { brief, runner, candidates, blocked, work: 0.0, drawn: 0, order };
        for (boxes, kind) in brief.stock.iter().enumerate() {
            // A box that is much too hard cannot pass, and one that is much too soft gives the least control.
            let share = hardness(brief, kind) / brief.bearable_g();
            let risk = 0.3 + 3.0 * (share - 0.9).max(0.0) + (0.6 - share).max(0.0);
            search.propose(vec![first_rig(brief, boxes)], risk, true);
        }
        search
    }

    fn propose(&mut self, rigs: Vec<Rig>, risk: f64, is_needed: bool) {
        for (rank, rig) in rigs.into_iter().enumerate() {
            let risk = risk + 0.05 * rank as f64;
            if let Some(limit) = rig.breaks(self.brief) {
                *self.blocked.entry(limit).or_default() += u32::from(is_needed);
                if limit == Limit::Quantity && is_needed {
                    self.propose(mixed(self.brief, rig), risk, false);
                }
            } else if let Some(known) = self.candidates.iter_mut().find(|known| known.rig == rig) {
                known.risk = known.risk.min(risk);
            } else {
                let (cost, trials, entries) = (rig.cost(self.brief), Vec::new(), Vec::new());
                self.candidates.push(Candidate { rig, standing: Standing::Open, trials, entries, cost, risk });
            }
        }
    }

    pub(super) fn into_tried(self) -> Vec<Candidate> {
        self.candidates.into_iter().filter(|candidate| !candidate.trials.is_empty()).collect()
    }

    /// The cheapest that has passed the search's trials.
    fn leader(&self) -> Option<usize> {
        let passed = (0..self.candidates.len()).filter(|at| self.candidates[*at].standing == Standing::Passed);
        passed.min_by(|a, b| self.candidates[*a].cost.total_cmp(&self.candidates[*b].cost))
    }

    /// What the failures of other rigs of the same boxes add to a rig's risk. Each casts doubt on the rigs that have no
    /// more of what it lacked, so the search turns to a larger rig and does not try every smaller one.
    fn doubt(&self, rig: Rig) -> f64 {
        let doubt = |failed: &Candidate| {
            let (is_no_taller, is_no_wider) = (rig.height() <= failed.rig.height(), rig.files <= failed.rig.files);
            let is_hardly_longer = rig.rows <= failed.rig.rows + failed.rig.rows / 10;
            match failed.standing {
                // A taller pile slows the rider later still.
                Standing::FailedFresh(Cause::Far) if is_hardly_longer && rig.height() >= failed.rig.height() => {
                    FRESH_DOUBT
                }
                Standing::FailedFresh(Cause::Far) => 0.0,
                Standing::FailedFresh(_) if is_no_taller && rig.files == failed.rig.files => FRESH_DOUBT,
                Standing::FailedFresh(_) if is_no_taller && is_no_wider => DOUBT,
                Standing::Failed(Cause::Deep) if is_no_taller && (rig.base.is_none() || failed.rig.base.is_some()) => {
                    DOUBT
                }
                Standing::Failed(Cause::Wide) if is_no_wider => DOUBT,
                _ => 0.0,
            }
        };
        self.candidates.iter().filter(|other| other.rig.boxes == rig.boxes).map(doubt).sum()
    }

    /// The next trials: each candidate's place, and its entry's. A rig gets more at once as it goes on passing.
    fn round(&self) -> Vec<(usize, usize)> {
        let to_beat = self.leader().map_or(f64::MAX, |at| 0.94 * self.candidates[at].cost);
        let is_open = |each: &Candidate| each.standing == Standing::Open && each.cost < to_beat;
        let score = |each: &Candidate| each.cost.ln() + (each.risk + self.doubt(each.rig)) / RISK_SCALE;
        let open = self.candidates.iter().enumerate().filter(|(_, each)| is_open(each));
        let open = open.map(|(at, each)| (score(each), at, each)).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let Some(best) = open.first().map(|first| first.0) else { return Vec::new() };
        let rivals = open.into_iter().take_while(|each| each.0 < best + 0.5);
        let next = |(_, at, each): (f64, usize, &Candidate)| {
            let untried = self.order.iter().filter(|entry| !each.entries.contains(entry));
            untried.take(each.trials.len().max(2)).map(|entry| (at, *entry)).collect_vec()
        };
        rivals.flat_map(next).take(ROUND).collect()
    }

    fn judge(&mut self, at: usize) {
        let (brief, candidate) = (self.brief, &mut self.candidates[at]);
        let (extent, lessons) = (candidate.rig.extent(brief), Lessons::new(brief, candidate.rig, &candidate.trials));
        let strains = candidate.trials.iter().flat_map(|trial| trial.strains(brief, extent));
        // A pile that is only too short or a little too hard is easily mended.
        let weight = |(cause, strain): (Cause, f64)| match cause {
            _ if strain <= 1.0 => 0.0,
            Cause::Hard => (0.1 + 3.0 * (strain - 1.0)).min(2.0),
            Cause::Far => 0.1 + 2.0 * (strain - 1.0),
            Cause::Deep | Cause::Wide => 0.6 + (strain - 1.0).min(0.4),
        };
        let total: f64 = strains.clone().map(weight).sum();
        let risk = (total + 0.5) / (candidate.trials.len() as f64 + 1.0);
        match strains.filter(|strain| strain.1 > 1.0).max_by(|a, b| weight(*a).total_cmp(&weight(*b))) {
            Some((cause, _)) => {
                candidate.standing = Standing::Failed(cause);
                self.propose(lessons.repairs(cause), risk, true);
            }
            None if candidate.trials.len() == SEARCHED.len() => {
                candidate.standing = Standing::Passed;
                self.propose(lessons.savings(), 0.2, false);
            }
            None => candidate.risk = risk.min(candidate.risk),
        }
    }

    /// Runs the planned entry and fresh ones, whole, until one fails.
    fn confirm(&mut self, at: usize, progress: &mut impl FnMut(String, f64)) -> Result<Option<Ending>> {
        let (brief, rig) = (self.brief, self.candidates[at].rig);
        let fresh = (self.drawn..).take(brief.trials).map(|number| Entry::fresh(brief, number));
        let jobs: Vec<_> = [Entry::PLANNED].into_iter().chain(fresh).map(|entry| (brief, rig, entry)).collect();
        let mut trials = Vec::new();
        self.drawn += brief.trials as u32;
        for jobs in jobs.chunks(2 * ROUND) {
            let done = 0.7 + 0.3 * trials.len() as f64 / (brief.trials + 1) as f64;
            progress(format!("checking {} boxes on fresh trials", rig.count(brief)), done);
            trials.extend(self.runner.run(jobs, None)?.into_iter().flatten());
            if let Some(failed) = trials.iter().find(|trial| !trial.passes(brief)) {
                let worst = failed.strains(brief, rig.extent(brief)).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
                let (lessons, cause) = (Lessons::new(brief, rig, &trials), worst.map_or(Cause::Deep, |worst| worst.0));
                // The search's entries missed this failure, so a small change is unlikely to be enough.
                self.propose(lessons.enlargements(), ENLARGED_RISK, true);
                self.propose(lessons.repairs(cause), 0.1, true);
                self.work += trials.iter().map(|trial| trial.work).sum::<f64>();
                self.candidates[at].standing = Standing::FailedFresh(cause);
                self.candidates[at].trials.extend(trials);
                return Ok(None);
            }
            if (self.runner.is_interrupted)() && trials.len() <= brief.trials {
                let trials = [self.candidates[at].trials.clone(), trials].concat();
                return Ok(Some(Ending { rig, trials, is_fully_tried: false }));
            }
        }
        Ok(Some(Ending { rig, trials, is_fully_tried: true }))
    }

    /// The leader; or else, of those that have failed no trial, the one that has had the most.
    fn best_so_far(&self) -> Option<Ending> {
        let open = self.round().into_iter().map(|(at, _)| at).rev().max_by_key(|at| self.candidates[*at].trials.len());
        let best = self.leader().or(open).map(|at| &self.candidates[at]);
        best.map(|best| Ending { rig: best.rig, trials: best.trials.clone(), is_fully_tried: false })
    }

    /// Its trials share what is left of the budget. If one needs more than its share, the budget is spent.
    fn play(&mut self, round: &[(usize, usize)], budget: f64) -> Result<()> {
        let brief = self.brief;
        let job = |&(at, entry): &(usize, usize)| {
            (brief, self.candidates[at].rig, Entry::at(&brief.spreads, SEARCHED[entry]))
        };
        let share = (budget - self.work) / round.len() as f64;
        let trials = self.runner.run(&Vec::from_iter(round.iter().map(job)), Some(share))?;
        let (is_spent, mut judged) = (trials.iter().any(Option::is_none), Vec::new());
        for (&(at, entry), trial) in round.iter().zip(trials).filter_map(|(job, trial)| Some((job, trial?))) {
            self.work += trial.work;
            if trial.strains(brief, self.candidates[at].rig.extent(brief)).iter().any(|strain| strain.1 > 1.0) {
                self.order.sort_by_key(|each| *each != entry);
            }
            self.candidates[at].entries.push(entry);
            self.candidates[at].trials.push(trial);
            judged.push(at);
        }
        judged.dedup();
        judged.into_iter().for_each(|at| self.judge(at));
        if is_spent {
            self.work = self.work.max(budget);
        }
        Ok(())
    }

    /// `progress` hears what it is doing, and about how much is done. Gives `None` if no rig passes.
    pub(super) fn run(&mut self, mut progress: impl FnMut(String, f64)) -> Result<Option<Ending>> {
        let brief = self.brief;
        loop {
            if (self.runner.is_interrupted)() {
                return Ok(self.best_so_far());
            }
            let (round, leader) = (self.round(), self.leader());
            let last_resort = LAST_RESORT * (1.0 + 0.5 * failed_winners(&self.candidates).min(MOST_EXTENSIONS) as f64);
            let budget =
                if leader.is_some() { brief.effort * BUDGET } else { LEAST_RESORT.max(brief.effort * last_resort) };
            if round.is_empty() || self.work >= budget {
                let Some(at) = leader else { return Ok(None) };
                match self.confirm(at, &mut progress)? {
                    None => continue,
                    ending => return Ok(ending),
                }
            }
            let best =
                leader.map(|at| format!("searching; {} boxes pass so far", self.candidates[at].rig.count(brief)));
            let spent = (self.work / (brief.effort * BUDGET)).min(1.0);
            progress(best.unwrap_or("searching; no rig passes yet".to_owned()), 0.7 * spent);
            self.play(&round, budget)?;
        }
    }
}
