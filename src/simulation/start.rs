//! A scene's first state, in which no bodies may lie inside each other.

use super::solid::Solid;
use crate::cpu::Cpu;
use crate::error::InputError;
use crate::model::constants::{NONE, TILE};
use crate::model::layout::{Pair, Pose};
use crate::model::{Model, State};
use crate::scenario::BodyArrays;
use crate::scenario::{Extents, Group, Scene};
use glam::DVec3;
use std::cell::LazyCell;
use std::sync::Arc;

/// The share of the smaller body by which two may overlap at the start.
const OVERLAP_LIMIT: f64 = 0.05;
/// In m/s.
const SPRUNG_SPEED: f32 = 1.0;

pub(super) struct Start {
    pub state: Arc<State>,
    /// How many pairs of neighbours there are.
    pub pairs: usize,
    pub warning: Option<String>,
}

impl Start {
    pub(super) fn new(scene: &Scene, model: &Arc<Model>) -> Result<Self, InputError> {
        let cpu = Cpu::new(model.clone(), State::first(scene, model));
        let survey = cpu.survey(|poses, pair| excess(scene, model, poses, pair));
        if let Some(((a, b), overlap)) = survey.too_deep {
            return Err(refusal(scene, a, b, overlap));
        }
        if let Some(error) = embedded(scene, model, &survey.state) {
            return Err(error);
        }
        Ok(Self { warning: sprung(scene, model, &survey.state), state: Arc::new(survey.state), pairs: survey.pairs })
    }
}

/// A fixed body may lie in the ground or in another, but its fragments may not.
fn embedded(scene: &Scene, model: &Model, state: &State) -> Option<InputError> {
    let fixed = LazyCell::new(|| Extents::of(scene.groups.iter().filter(|group| group.fixed)));
    let pairs = |a: u32| {
        let near = fixed.meeting(scene.group_of(a).extent()).map(|other| other.first_id).filter(move |b| *b != a);
        near.chain(scene.ground.map(|_| NONE)).map(move |b| Pair::apart(a, b))
    };
    let shattering = scene.breakages.iter().map(|each| each.body).filter(|id| scene.group_of(*id).fixed);
    let Pair { a, b, .. } =
        shattering.flat_map(pairs).find(|pair| excess(scene, model, &state.poses, pair).is_some())?;
    let cause = format!("{} cannot shatter, as it lies partly in {}", scene.describe(a), scene.describe(b));
    Some(
        InputError::at(format!("{}.position", scene.group_of(a).table), cause)
            .help("move it clear, or leave that part out"),
    )
}

/// Warns of an overlap that is allowed, but so stiff that it will throw the bodies apart.
fn sprung(scene: &Scene, model: &Model, state: &State) -> Option<String> {
    let mobility = |slot: u32| {
        state.poses.get(slot as usize).map_or(0.0, |pose| model.body_types[pose.body_type as usize].inverse_mass)
    };
    // A pile that stands on a support was placed with the overlaps that its weight gives.
    let is_placed = |pair: &&Pair| {
        let of_pile = |id: u32, other: u32| {
            let index = Group::index_of(&scene.groups, id);
            id != NONE
                && scene.supports[index]
                    .is_some_and(|support| scene.groups[index].ids().contains(&other) || support.id() == other)
        };
        of_pile(pair.a, pair.b) || of_pile(pair.b, pair.a)
    };
    let speed = |pair: &Pair| (2.0 * pair.energy * (mobility(pair.a) + mobility(pair.b))).sqrt();
    let fast = state.pairs.iter().filter(|pair| speed(pair) > SPRUNG_SPEED);
    let (speed, pair) =
        fast.filter(|pair| !is_placed(pair)).map(|pair| (speed(pair), pair)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let [a, b] = [pair.a, pair.b].map(|id| scene.describe(id));
    Some(format!("{a} and {b} start pressed together, hard enough to part at {speed:.1} m/s; check their positions"))
}

fn refusal(scene: &Scene, a: u32, b: u32, overlap: f64) -> InputError {
    let (group, other) = (scene.group_of(if b == NONE { a } else { b }), scene.describe(b));
    let (key, meaning) = match group.is_pile {
        _ if group.is_fragment() => ("region", "box that holds the centres"),
        _ if group.table.starts_with(BodyArrays::TABLE) => ("positions", "array of the centres"),
        _ if group.imported.is_some() => ("file", "table whose x, y and z are the centres"),
        _ if group.surface.is_some() => ("position", "place of the file's origin"),
        true => ("origin", "lowest corner"),
        false => ("position", "centre"),
    };
    let cause = format!(
        "{} and {other} overlap by {overlap:.3} m at the start, more than 5% of the smaller",
        scene.describe(a)
    );
    InputError::at(format!("{}.{key}", group.table), cause)
        .help(format!("move them apart: `{key}` is the {meaning}, and y is up"))
}

/// The pair's overlap, if it is over the limit.
fn excess(scene: &Scene, model: &Model, poses: &[Pose], pair: &Pair) -> Option<f64> {
    if pair.child > 1 {
        return None;
    }
    let a = Solid::new(model, &poses[pair.a as usize]);
    // A sheet is thinner than what lies on it sinks in.
    let is_tile =
        |slot: u32| poses.get(slot as usize).is_some_and(|pose| model.body_types[pose.body_type as usize].is(TILE));
    let (overlap, smaller) = match poses.get(pair.b as usize).map(|pose| Solid::new(model, pose)) {
        None => {
            (a.reach(DVec3::Y) - a.centre.y, if is_tile(pair.a) { a.half.max_element() } else { a.half.min_element() })
        }
        Some(b) if is_tile(pair.a) || is_tile(pair.b) => {
            (a.overlap(&b, model), if is_tile(pair.a) { b.half } else { a.half }.min_element())
        }
        // A fixed body is solid without end, so a pile may sink into the thinnest deck under its own weight.
        Some(b) if a.is_fixed != b.is_fixed => {
            (a.overlap(&b, model), if a.is_fixed { b.half } else { a.half }.min_element())
        }
        Some(b) => (a.overlap(&b, model), a.half.min_element().min(b.half.min_element())),
    };
    let is_from_a_run =
        |id: u32| id == NONE || scene.group_of(id).imported.as_ref().is_some_and(|row| row.is_from_a_run);
    let is_lost =
        || poses.get(pair.b as usize).map_or(a.centre.y < -smaller, |b| b.position(model.setup.unit) == a.centre);
    (overlap > OVERLAP_LIMIT * 2.0 * smaller && (is_lost() || !(is_from_a_run(pair.a) && is_from_a_run(pair.b))))
        .then_some(overlap)
}
