//! From a scenario to its model and its first state, refusing bodies that start inside each other.

use crate::cpu::Cpu;
use crate::error::{InputError, Result};
use crate::model::constants::{NONE, ROUND};
use crate::model::layout::{Pair, Pose};
use crate::model::{Model, State};
use crate::scenario::Scenario;
use glam::{DMat3, DVec3, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// The share of the smaller body by which two may overlap at the start.
const OVERLAP_LIMIT: f64 = 0.05;

pub(super) struct Start {
    pub model: Arc<Model>,
    pub state: State,
    /// How many pairs of neighbours there are.
    pub pairs: usize,
}

impl Start {
    pub(super) fn new(scenario: &Scenario) -> Result<Self> {
        let model = Arc::new(Model::new(scenario.scene()?).map_err(|error| scenario.locate(error))?);
        let mut cpu = Cpu::new(model.clone(), &State::first(&model));
        cpu.rebuild();
        let too_deep =
            cpu.pairs.par_iter().filter_map(|pair| Some((pair.ids(&cpu.poses), excess(&model, &cpu.poses, pair)?)));
        if let Some(((a, b), overlap)) = too_deep.min_by_key(|found| found.0) {
            return Err(scenario.locate(refusal(&model, a, b, overlap)));
        }
        // The first state holds what its contacts store, but their springs have not begun to shear.
        cpu.contact();
        let mut state = cpu.state();
        for pair in &mut state.pairs {
            (pair.friction, pair.couple) = (Vec3::ZERO, Vec3::ZERO);
        }
        Ok(Self { model, state, pairs: cpu.pairs.len() })
    }
}

fn refusal(model: &Model, a: u32, b: u32, overlap: f64) -> InputError {
    let scene = &model.scene;
    let (blamed, other) = if b == NONE { (a, "the ground".to_owned()) } else { (b, scene.describe(b)) };
    let group = scene.group_of(blamed);
    let (key, meaning) = if group.is_pile { ("origin", "lowest corner") } else { ("position", "centre") };
    let cause = format!(
        "{} and {other} overlap by {overlap:.3} m at the start, more than 5% of the smaller",
        scene.describe(a)
    );
    InputError::at(format!("{}.{key}", group.table), cause)
        .help(format!("move them apart: `{key}` is the {meaning}, and y is up"))
}

/// The pair's overlap, if it is over the limit.
fn excess(model: &Model, poses: &[Pose], pair: &Pair) -> Option<f64> {
    let a = Solid::new(model, &poses[pair.a as usize]);
    let (overlap, smaller) = match poses.get(pair.b as usize).map(|pose| Solid::new(model, pose)) {
        None => (a.reach(DVec3::Y) - a.centre.y, a.half.min_element()),
        Some(b) => (a.overlap(&b), a.half.min_element().min(b.half.min_element())),
    };
    (overlap > OVERLAP_LIMIT * 2.0 * smaller).then_some(overlap)
}

/// The contact law sees no overlap where one body swallows another, so this measures it afresh.
struct Solid {
    centre: DVec3,
    axes: DMat3,
    half: DVec3,
    round: bool,
}

impl Solid {
    fn new(model: &Model, pose: &Pose) -> Self {
        Self {
            centre: pose.position(model.setup.unit),
            axes: DMat3::from_quat(pose.orientation.as_dquat().normalize()),
            half: pose.half.as_dvec3(),
            round: model.kinds[pose.kind as usize].is(ROUND),
        }
    }

    fn reach(&self, direction: DVec3) -> f64 {
        if self.round { self.half.x } else { (self.axes.transpose() * direction).abs().dot(self.half) }
    }

    /// The least distance that would part them.
    fn overlap(&self, other: &Self) -> f64 {
        let apart = other.centre - self.centre;
        match (self.round, other.round) {
            (true, true) => self.half.x + other.half.x - apart.length(),
            (true, false) => other.overlap(self),
            (false, true) => {
                let outside = (self.axes.transpose() * apart).abs() - self.half;
                other.half.x - outside.max(DVec3::ZERO).length() - outside.max_element().min(0.0)
            }
            (false, false) => {
                let faces = (0..3).flat_map(|axis| [self.axes.col(axis), other.axes.col(axis)]);
                let edges = (0..9).map(|n| self.axes.col(n / 3).cross(other.axes.col(n % 3)));
                let axes = faces.chain(edges.filter(|axis| axis.length_squared() > 1e-9).map(DVec3::normalize));
                axes.map(|axis| self.reach(axis) + other.reach(axis) - apart.dot(axis).abs()).fold(f64::MAX, f64::min)
            }
        }
    }
}
