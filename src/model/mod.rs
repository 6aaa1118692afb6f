//! The constant model of a scenario, and the state that a run changes.

pub(crate) mod arrays;
mod body_table;
mod body_types;
pub(crate) mod constants;
mod controller;
mod drives;
mod flags;
mod force_model;
mod gauge;
mod grid;
mod joined;
pub(crate) mod kinney_graham;
pub(crate) mod layout;
mod order;
pub(crate) mod record;
mod restitution;
mod seams;
mod shelter;
mod sinking;
mod space;
mod state;
pub(crate) mod stiffness;
mod time_step;
mod times;

pub(crate) use controller::{Controller, ControllerState};
pub(crate) use force_model::{Crowd, ForceModel, LoadedBody, Reach, outline_area};
pub(crate) use grid::{buckets, level};
pub(crate) use joined::{Joined, Share};
pub(crate) use order::Order;
pub(crate) use shelter::Shelter;
pub(crate) use space::{displacement, wrapped};
pub(crate) use state::{Fault, State, Strikes, Totals, slots_of};
pub(crate) use time_step::Demand;
pub(crate) use time_step::greatest_speed;
pub(crate) use times::PassTimes;

use crate::error::InputError;
use crate::scenario::limits::{MAX_BODIES, MAX_STEPS};
use crate::scenario::mesh::Hierarchy;
use crate::scenario::rig::Bushing;
use crate::scenario::units::STANDARD_GRAVITY;
use crate::scenario::{Accuracy, Drive, Integrator, Period, Scene};
use constants::{DRIVEN, EULER, FRAGMENT, JOINED, MACRO_STEP, NONE, SEMI_IMPLICIT, SLEEPS, TypeFlags, VERLET};
use glam::{DVec3, IVec3};
use itertools::Itertools;
use layout::{BodyType, CurveLine, PairCoefficients, Setup, World};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// Raised whenever the same scenario gives other bits, as the pinned hashes in `tests/suite/determinism.rs` show.
pub(crate) const ENGINE_VERSION: u32 = 6;

/// Below these speeds, in m/s, a rider and any other body are at rest. A rider sways on its boxes for a long time.
const RIDER_REST_SPEED: f32 = 0.1;
pub(crate) const REST_SPEED: f32 = 0.01;

/// A body is at rest once it has been slow for this long, in seconds. Nothing in flight stays slow so long.
pub(crate) const REST_TIME: f64 = 0.2;

/// A body must be slow for this long, in seconds, before it sleeps.
const SLEEP_TIME: f64 = 0.1;

/// Sources and sinks are visited about this often, in seconds, in a small scene and in a large one. Each visit costs about as
/// much as twenty steps.
const EXCHANGE_TIMES: [f64; 2] = [0.002, 0.025];

/// The share of a step's change in velocity that rounding may drop.
const ROUNDING_SHARE: f64 = 0.002;

/// What the step reads and never changes. The back ends see this and the `State`, and nothing of the scene.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub setup: Setup,
    /// At step 0.
    pub world: World,
    /// Empty unless several have been joined. The step is then the first's.
    pub further_worlds: Vec<World>,
    pub body_types: Vec<BodyType>,
    pub pair_table: Vec<PairCoefficients>,
    pub curves: Vec<CurveLine>,
    pub force_models: Vec<Arc<dyn ForceModel>>,
    /// Whether each body, by its id, has a joint; and the ids of the pairs that a joint keeps from colliding, in their order.
    pub is_joined: Arc<[bool]>,
    pub joined_pairs: Vec<[u32; 2]>,
    /// Whether lone fragments take a macro step as one step, and whether there is any hit or landing to note.
    pub has_free_flight: bool,
    pub notes_strikes: bool,
    /// Whether the step is so short that its sums must be dithered.
    pub dithers: bool,
    pub time_step: f64,
    pub has_loose_boxes: bool,
    pub has_fragments: bool,
    pub has_debris: bool,
    has_drives: bool,
    /// With the id of each.
    pub drives: Vec<(u32, Arc<Drive>)>,
    pub meshes: Arc<Hierarchy>,
    pub period: Period,
    /// The body type of the first size that is poured, if any is. The other sizes follow it.
    pub first_poured_type: Option<u32>,
    /// Whether any of the scenario's own bodies may be absent.
    pub has_vacancies: bool,
    pub allows_sleep: bool,
    /// The bodies of the whole scene. `setup.bodies` counts only those in the step.
    pub scene_bodies: u32,
    /// For each of `setup.blocks`, how many blocks round it have sleepers that are left out.
    pub stored_near: Vec<u8>,
    /// The id and the body type of each group's first body.
    first_types: Vec<(u32, u32)>,
}

/// How the scenario's duration is cut into steps.
#[derive(Clone, Debug)]
pub(crate) struct StepPlan {
    pub steps: u32,
    /// Why the derived step is no longer, in words.
    pub reason: String,
    /// A warning, if the step is so long that bodies could pass through each other, or a pile fall by itself.
    pub coarseness: Option<String>,
    /// At which two bodies could meet, in m/s.
    #[cfg(feature = "render")]
    pub greatest_speed: f64,
    /// The steps between two visits to the sources and sinks, if there are any: in a small scene, and in a large one.
    pub exchange_steps: Option<[u32; 2]>,
}

impl Model {
    /// With no force models yet, and a step that allows for those to come. The scene is as planned, with what it will pour.
    pub(crate) fn new(scene: &Scene, demand: Demand) -> Result<(Self, StepPlan), InputError> {
        let (period, first_poured) = (scene.period, scene.groups.iter().position(|group| group.region.is_some()));
        let bodies = first_poured.map_or(scene.bodies(), |at| scene.groups[at].first_id);
        let mut world = World {
            // A force model has the rest.
            gravity: DVec3::select(period.length.cmpgt(DVec3::ZERO), DVec3::ZERO, scene.world.gravity.into()).as_vec3(),
            crowd: (scene.bodies() - 1).max(1) as f32,
            rest_speed: if scene.rider.is_some() { RIDER_REST_SPEED } else { REST_SPEED },
            planar: scene.world.planar.into(),
            rider: scene.rider.unwrap_or(NONE),
            rider_mass: scene.rider_ids().map(|id| scene.group_of(id).mass).sum::<f64>() as f32 + 0.0,
            ..World::default()
        };
        let pair_table = body_types::pair_table(scene);
        let group_types: Vec<BodyType> = scene
            .groups
            .iter()
            .map(|group| body_types::body_type(group, scene))
            .chain(scene.ground.map(body_types::ground))
            .collect();

        let speed = time_step::greatest_speed(scene);
        let (limits, own_steps) = time_step::limits(scene, &group_types, &pair_table, &world, speed);
        let (limits, is_draft) = (limits.meeting(demand), scene.world.accuracy == Accuracy::Draft);
        let limits = if is_draft { limits.drafted(scene, demand, speed) } else { limits };
        let limits = scene.made_for.map_or(limits, |step| limits.set_to(step));
        let derived = time_step::round_down(limits.accurate);
        let time_step = scene.world.time_step.unwrap_or(derived);
        let too_tall = is_draft.then(|| time_step::too_tall(scene, time_step)).flatten();
        let coarseness = judge_step(time_step, derived, &limits)?.or(too_tall);
        let steps = steps_in(scene.world.duration, time_step)?;
        let exchange_steps = scene.has_flow().then(|| exchange_steps(scene, speed, time_step));
        let plan = StepPlan {
            steps,
            reason: limits.reason.describe(scene),
            coarseness,
            #[cfg(feature = "render")]
            greatest_speed: speed,
            exchange_steps,
        };
        let reference_step = time_step.max(derived);
        world.time_step = time_step as f32;
        world.sleep_steps = (SLEEP_TIME / time_step).ceil() as u32;
        world.reference_step = reference_step as f32;

        let (unit, largest_sleeper) = (grid::unit(scene, speed), grid::largest_sleeper(scene));
        let (mut body_types, mut first_types, mut chunks) = (Vec::new(), Vec::new(), 0);
        let joined_pairs = Vec::from_iter(scene.joints.iter().filter_map(Bushing::uncolliding).sorted());
        let joined = BTreeSet::from_iter(joined_pairs.as_flattened());
        let mut alike = fnv::FnvHashMap::default();
        let of_groups = own_steps.into_iter().zip(grid::chunks(scene)).zip(seams::seams(scene));
        for ((group, body_type), ((own_step, rows), seams)) in scene.groups.iter().zip(&group_types).zip(of_groups) {
            let own_step = if scene.made_for.is_some() { reference_step } else { own_step.max(reference_step) } as f32;
            let radius = (0.5 * group.shape.diameter(group.size) / unit) as i32 + 1;
            let (flags, seams) =
                (body_type.flags | JOINED.when(joined.contains(&group.first_id)), seams | body_type.seams);
            let mut body_type =
                BodyType { flags, skin: grid::skin(group, unit), chunks: rows, radius, own_step, seams, ..*body_type };
            if rows == 0 && !group.fixed && !scene.is_rider(group.first_id) && group.size.length() <= largest_sleeper {
                body_type.flags |= SLEEPS;
            }
            // Like bodies share a body type, though each row of an import is a group. One with a name keeps its hits there.
            let (next, is_plain) =
                (body_types.len() as u32, rows == 0 && group.name.is_none() && group.region.is_none());
            let shared =
                if is_plain { *alike.entry(bytemuck::bytes_of(&body_type).to_vec()).or_insert(next) } else { next };
            first_types.push((group.first_id, shared));
            if shared != next {
                continue;
            }
            for _ in 0..if rows == 0 { 1 } else { group.len() } {
                body_types.push(BodyType { first_chunk: chunks, ..body_type });
                chunks += rows;
            }
        }
        world.ground = scene.ground.map_or(NONE, |_| body_types.len() as u32);
        body_types.extend(scene.ground.map(body_types::ground));

        let mass: f64 =
            scene.groups.iter().filter(|group| !group.fixed).map(|group| group.mass * f64::from(group.len())).sum();
        // What is less than a quantum stays with its body, so a coarse one loses nothing.
        let fastest = speed.max(demand.free_speed.min(constants::SPEED_LIMIT.into()));
        world.quantum = ((mass.max(1e-10) * fastest.max(1.0).powi(2)).log2().floor() - 30.0).exp2() as f32;
        let (cell_size, mut macro_step_reach, mut macro_step_level) = (grid::cell_size(scene, unit), 0, 0);
        if let Some(radius) =
            body_types.iter().filter(|body_type| body_type.is(FRAGMENT)).map(|body_type| body_type.radius).max()
        {
            macro_step_reach = (speed * f64::from(MACRO_STEP) * time_step / unit).min(1e7) as i32 + 1;
            macro_step_level = grid::level(radius + macro_step_reach + 1, cell_size);
        }
        let (period_cells, period_rest) = layout::Pose::locate(period.length, unit as f32);
        let setup = Setup {
            first_mesh: scene.meshes().next().map_or(0, |mesh| mesh.first_id),
            is_periodic: period.is_periodic().into(),
            period: period_cells,
            rider_bodies: scene.rider_ids().len().max(1) as u32,
            period_rest,
            period_low: (period.low / unit).round().as_ivec3(),
            macro_step_reach,
            macro_step_level,
            unit: unit as f32,
            cell_size,
            buckets: grid::buckets(bodies),
            bodies,
            chunks,
            materials: scene.materials.len() as u32,
            integrator: match scene.world.integrator {
                Integrator::SemiImplicit => SEMI_IMPLICIT,
                Integrator::Euler => EULER,
                Integrator::Verlet => VERLET,
            },
            ..Setup::default()
        };
        let has_debris = scene.has_debris();
        let hierarchies = Vec::from_iter(scene.meshes().flat_map(|mesh| &mesh.surface).map(|surface| surface.solid()));
        let may_drain =
            !scene.drains.is_empty() && scene.groups.iter().any(|group| !group.fixed && group.region.is_none());
        let model = Self {
            drives: scene.groups.iter().filter_map(|group| Some((group.first_id, group.drive.clone()?))).collect(),
            meshes: Arc::new(Hierarchy::joined(&hierarchies)),
            period,
            first_poured_type: first_poured.map(|at| first_types[at].1),
            has_vacancies: scene.has_fragments() || may_drain,
            has_drives: body_types.iter().any(|body_type| body_type.is(DRIVEN)),
            further_worlds: Vec::new(),
            has_free_flight: false,
            dithers: needs_dither(scene, fastest, time_step),
            notes_strikes: has_debris || scene.groups.iter().any(|group| group.name.is_some()),
            has_loose_boxes: scene.has_loose_boxes(),
            has_fragments: scene.has_fragments(),
            has_debris,
            allows_sleep: scene.world.sleep,
            scene_bodies: bodies,
            setup,
            world,
            body_types,
            pair_table,
            force_models: Vec::new(),
            curves: body_types::curves(scene),
            is_joined: scene.is_joined.clone(),
            joined_pairs,
            time_step,
            stored_near: Vec::new(),
            first_types,
        };
        Ok((model, plan))
    }

    /// Fragments fly freely only where a macro step is short beside the time in which a force changes.
    pub(crate) fn with_force_models(self, scene: &Scene, force_models: Vec<Arc<dyn ForceModel>>) -> Self {
        let (world, macro_step) = (&scene.world, f64::from(MACRO_STEP) * self.time_step);
        let strain = force_models
            .iter()
            .map(|force_model| macro_step / force_model.longest_macro_step(scene, &self))
            .fold(0.0, f64::max);
        let has_free_flight = self.has_fragments
            && world.coast
            && !world.planar
            && world.integrator == Integrator::SemiImplicit
            && macro_step < 0.5 * REST_TIME
            && strain <= 1.0;
        // In its longest macro step a force model changes a speed by a quarter.
        let fall = DVec3::from(world.gravity).length() * macro_step * macro_step / f64::from(self.setup.unit);
        let slack = 0.5 * fall + strain * f64::from(self.setup.macro_step_reach) / 8.0;
        let macro_step_slack = if has_free_flight { slack.min(1e7) as i32 + 2 } else { 0 };
        let slow_travel = if has_free_flight { time_step::slow_travel(scene, &self) } else { 0 };
        let setup = Setup { macro_step_slack, slow_travel, ..self.setup };
        Self { force_models, has_free_flight, setup, ..self }
    }

    /// The most that any force model reaches in these steps.
    pub(crate) fn reach(&self, steps: Range<u32>) -> Reach {
        self.force_models.iter().map(|force_model| force_model.reach(steps.clone())).max().unwrap_or(Reach::Named)
    }

    pub(crate) fn is_steady(&self, steps: Range<u32>) -> bool {
        self.reach(steps) < Reach::All
    }

    /// Whether the far sleepers may be left out of these steps. A fragment in flight looks for obstacles among all bodies,
    /// and any body may shelter another. Their grid is not periodic.
    pub(crate) fn may_store_sleepers(&self, steps: Range<u32>) -> bool {
        let most = if steps.start == 0 { Reach::Named } else { Reach::Steady };
        let shelters =
            self.shelters().any(|shelter| shelter.steps.start < steps.end && steps.start < shelter.steps.end);
        !self.has_fragments
            && !self.period.is_periodic()
            && !shelters
            && self.reach(steps.start.saturating_sub(1)..steps.end) <= most
    }

    /// Whether what last moved at one step is at rest at another.
    pub(crate) fn has_rested(&self, last_moved: u32, step: u32) -> bool {
        f64::from(step.saturating_sub(last_moved)) * self.time_step >= REST_TIME
    }

    /// For a step of only some of the bodies, with the rest asleep in a grid of this origin, side and count of blocks.
    pub(crate) fn part(
        &self,
        bodies: u32,
        (block_origin, block_side, blocks): (IVec3, i32, IVec3),
        stored_near: Vec<u8>,
    ) -> Self {
        let setup = Setup { bodies, buckets: grid::buckets(bodies), block_origin, block_side, blocks, ..self.setup };
        Self { setup, stored_near, ..self.clone() }
    }

    pub(crate) fn worlds(&self) -> impl Iterator<Item = &World> {
        [&self.world].into_iter().chain(&self.further_worlds)
    }

    /// The most bodies that could ever be in the step.
    pub(crate) fn most_bodies(&self) -> u32 {
        if self.first_poured_type.is_some() { MAX_BODIES as u32 } else { self.scene_bodies.max(self.setup.bodies) }
    }

    /// For a whole scene of this many bodies, once some have been poured or taken away.
    pub(crate) fn with_bodies(&self, bodies: u32) -> Self {
        Self {
            setup: Setup { bodies, buckets: grid::buckets(bodies), ..self.setup },
            scene_bodies: bodies,
            ..self.clone()
        }
    }

    /// Of a mesh, by its id.
    #[inline(always)]
    pub(crate) fn nodes_of(&self, id: u32) -> Range<u32> {
        let own = &self.meshes.nodes[(id - self.setup.first_mesh) as usize];
        own.triangle..own.next
    }

    pub(crate) fn body_type_of(&self, id: u32) -> u32 {
        let (first_id, first) = self.first_types[self.first_types.partition_point(|group| group.0 <= id) - 1];
        if self.body_types[first as usize].chunks == 0 { first } else { first + id - first_id }
    }

    pub(crate) fn coefficients(&self, a: &BodyType, b: &BodyType) -> &PairCoefficients {
        &self.pair_table[(a.material * self.setup.materials + b.material) as usize]
    }

    pub(crate) fn has_joint(&self, id: u32) -> bool {
        self.is_joined.get(id as usize) == Some(&true)
    }

    /// Whether each body has a `Load`.
    pub(crate) fn has_loads(&self) -> bool {
        !self.force_models.is_empty() || self.setup.integrator != SEMI_IMPLICIT || self.has_fragments || self.has_drives
    }

    /// Whether any body type has this flag.
    pub(crate) fn has(&self, flag: TypeFlags) -> bool {
        self.body_types.iter().any(|body_type| body_type.is(flag))
    }

    /// The rows of links.
    pub(crate) fn rows(&self) -> usize {
        (self.setup.bodies + self.setup.chunks) as usize
    }
}

/// Whether rounding a velocity could drop too much of what gravity adds to it in a step. In a weightless scene, or one
/// with strong gravity, the Earth's stands for the other forces.
fn needs_dither(scene: &Scene, speed: f64, time_step: f64) -> bool {
    let gravity = DVec3::from(scene.world.gravity).length();
    let acceleration = if gravity > 0.0 { gravity.min(STANDARD_GRAVITY) } else { STANDARD_GRAVITY };
    speed.max(1.0) * f64::from(f32::EPSILON) / 2.0 > ROUNDING_SHARE * acceleration * time_step
}

/// No body may pass through a sink between two visits.
fn exchange_steps(scene: &Scene, speed: f64, time_step: f64) -> [u32; 2] {
    let thinnest =
        scene.drains.iter().map(|own| (own.region[1] - own.region[0]).min_element()).fold(f64::MAX, f64::min);
    let steps =
        |time: f64| (time / time_step).clamp(16.0, 512.0).min(0.5 * thinnest / (speed * time_step)).max(1.0) as u32;
    let [often, seldom] = EXCHANGE_TIMES.map(steps);
    [often, seldom / often * often]
}

/// Refuses a step that is unstable, and warns of one that lets bodies pass through each other.
fn judge_step(time_step: f64, derived: f64, limits: &time_step::Limits) -> Result<Option<String>, InputError> {
    if time_step > limits.stable {
        let longest = time_step::round_down(limits.stable);
        return Err(InputError::at(
            "world.time_step",
            format!("`time_step` is {time_step} s, too long to be stable with these materials and springs"),
        )
        .help(format!("the longest stable step is {longest} s; leave it out to get an accurate one, {derived} s")));
    }
    Ok((time_step > limits.solid.max(derived)).then(|| {
        format!(
            "with a time_step of {time_step} s, bodies could pass through each other; the derived step is {derived} s"
        )
    }))
}

fn steps_in(duration: f64, time_step: f64) -> Result<u32, InputError> {
    // 0.8 / 0.00025 is a hair over 3200.
    let steps = (duration / time_step * (1.0 - 1e-12)).ceil().max(1.0);
    if steps <= MAX_STEPS as f64 {
        return Ok(steps as u32);
    }
    Err(InputError::at(
        "world.duration",
        format!("the run needs {steps:.2e} steps of {time_step:e} s, over the limit of {MAX_STEPS}"),
    )
    .help("shorten the `duration`; or lengthen the step, with softer, slower or more equal bodies"))
}
