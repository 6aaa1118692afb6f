//! What the core knows of a force other than contact and uniform gravity.

use super::constants::{AWAY, CRUSHABLE, FIXED, NONE};
use super::layout::{BodyType, Exposure, Load, Motion, Place, Pose};
use super::{Controller, ControllerState, Model, Shelter, displacement};
use crate::lanes::{OneLane, SCALAR, Wide};
use crate::scenario::Scene;
use glam::{DVec3, Vec3};
use std::ops::Range;

/// A force, in WGSL and in Rust.
pub(crate) trait ForceModel: std::fmt::Debug + Send + Sync {
    /// The shader declares a storage array of this name, and `fn NAME_load(own: LoadedBody) -> Load`.
    fn name(&self) -> &'static str;

    fn source(&self) -> &str;

    /// What that array holds.
    fn items(&self) -> &[u8];

    /// Each array that its shader reads, by its name.
    fn tables(&self) -> Vec<(&'static str, &[u8])> {
        vec![(self.name(), self.items())]
    }

    /// The shader's twin.
    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load;

    /// Adds its load on the body at each of these places in `loads`, which begins at the slot `first`.
    fn add_loads(&self, crowd: &Crowd, first: usize, places: &[u16], loads: &mut [Load]) {
        for at in places.iter().map(|&at| usize::from(at)) {
            loads[at] = loads[at].and(self.load(crowd, &crowd.in_slot(first + at)));
        }
    }

    /// Its passes before the forces, in their order.
    fn controllers(&self) -> &[Controller] {
        &[]
    }

    /// The twin of one of them. Its array is `records`, and is empty in the crowd's controller state.
    fn run(&self, _controller: &Controller, _crowd: &Crowd, _records: &mut [u32]) {}

    /// Tells of the slot of each body with no name whose load its controllers may have changed in this step.
    fn rouse(&self, _crowd: &Crowd, _rouse: &mut dyn FnMut(u32)) {}

    /// How far rounding the bodies' positions may change the numbers of one of its controllers' records; and the id of the
    /// body that the record is about.
    fn rounding(&self, _crowd: &Crowd, record: usize) -> (f32, u32) {
        (0.0, record as u32)
    }

    /// Whether its controllers can go on from a state that was read from a file, whose arrays have the right lengths.
    fn can_recall(&self, _controller_state: &ControllerState) -> bool {
        true
    }

    /// Whether the run is over, if it is for this force model to say.
    fn has_ended(&self, _controller_state: &ControllerState) -> Option<bool> {
        None
    }

    /// The energy that it holds, in J: as potential energy, and in springs.
    fn held(&self, _crowd: &Crowd) -> [f64; 2] {
        [0.0; 2]
    }

    /// The energy that its controllers have booked as damping, in J.
    fn spent(&self, _controller_state: &ControllerState) -> f64 {
        0.0
    }

    /// Whether a drive works against it, as against a spring. No other force acts on a driven body.
    fn holds_drives(&self) -> bool {
        false
    }

    /// False if `held` is always zero. The run can then be audited without reading its state.
    fn may_hold_energy(&self) -> bool {
        true
    }

    /// Until this step it may yet set something moving.
    fn busy_until(&self) -> u32 {
        0
    }

    /// Its sources, from which bodies shelter each other. A state has the exposures to all the force models' in turn.
    fn shelters(&self) -> &[Shelter] {
        &[]
    }

    /// Which bodies it acts on in these steps.
    fn reach(&self, steps: Range<u32>) -> Reach;

    /// The longest time that a fragment may take as one step under it.
    fn longest_macro_step(&self, _scene: &Scene, _model: &Model) -> f64 {
        f64::INFINITY
    }
}

/// What a force does to the bodies that have no name. The less it reaches, the more of them may be passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Nothing, while they are at rest and have no joint.
    Named,
    /// Its force on each depends on that body's pose and motion alone, so a sleeper that has borne it for a step stays asleep.
    Steady,
    /// It may wake any.
    All,
}

/// All the bodies, at the start of a step.
pub(crate) struct Crowd<'a> {
    pub model: &'a Model,
    /// The steps done.
    pub step: u32,
    pub poses: &'a [Pose],
    pub motions: &'a [Motion],
    /// The slot of each id.
    pub slots: &'a [u32],
    pub controller_state: &'a ControllerState,
    pub exposures: &'a [Exposure],
}

/// The body that a force acts on.
pub(crate) struct LoadedBody<'a> {
    pub pose: &'a Pose,
    pub body_type: &'a BodyType,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Crowd<'_> {
    #[inline(always)]
    pub(crate) fn in_slot(&self, slot: usize) -> LoadedBody<'_> {
        let (pose, Motion { velocity, spin, .. }) = (&self.poses[slot], self.motions[slot]);
        LoadedBody { pose, body_type: &self.model.body_types[pose.body_type as usize], velocity, spin }
    }

    pub(crate) fn body(&self, id: u32) -> LoadedBody<'_> {
        self.in_slot(self.slots[id as usize] as usize)
    }

    /// From a place to a body's centre.
    pub(crate) fn offset(&self, place: &Place, pose: &Pose) -> Vec3 {
        let (cell, offset) = match place.body {
            NONE => (place.cell, place.offset),
            id => (self.body(id).pose.cell, self.body(id).pose.offset),
        };
        let [from, to] =
            [(cell, offset), (pose.cell, pose.offset)].map(|at| (at.0.widened(SCALAR), at.1.widened(SCALAR)));
        displacement(from, to, &self.model.setup).only_lane()
    }

    /// The sum of all the force models on the body in a slot.
    pub(crate) fn load(&self, slot: usize) -> Load {
        let own = self.in_slot(slot);
        let load = if self.acts_on(own.pose) { self.load_on(&own).as_borne_by(own.body_type) } else { Load::default() };
        let holding = self
            .model
            .force_models
            .iter()
            .filter(|force_model| own.body_type.flags.is_moved() && force_model.holds_drives());
        holding.fold(load, |sum, force_model| sum.and(force_model.load(self, &own)))
    }

    #[inline(always)]
    pub(crate) fn acts_on(&self, pose: &Pose) -> bool {
        let is_immune = self.model.body_types[pose.body_type as usize].flags & (FIXED | CRUSHABLE) == FIXED;
        !(is_immune || pose.flags.has(AWAY) || pose.is_waiting(self.step))
    }

    /// To the source whose exposures begin at `first`.
    #[inline(always)]
    pub(crate) fn exposure(&self, first: u32, own: &LoadedBody) -> Exposure {
        self.exposures.get((first + own.pose.id) as usize).copied().unwrap_or(Exposure::OPEN)
    }

    pub(crate) fn load_on(&self, own: &LoadedBody) -> Load {
        self.model.force_models.iter().fold(Load::default(), |sum, force_model| sum.and(force_model.load(self, own)))
    }
}

impl LoadedBody<'_> {
    /// The area of its outline, seen along a unit vector.
    #[inline(always)]
    pub(crate) fn presented_area(&self, direction: Vec3) -> f32 {
        let half = self.pose.half;
        if self.body_type.is(super::constants::SPHERE) {
            return std::f32::consts::PI * half.x * half.x;
        }
        outline_area(self.pose, direction)
    }
}

/// Of a box, seen along a unit vector.
#[inline(always)]
pub(crate) fn outline_area(&Pose { half, orientation, .. }: &Pose, direction: Vec3) -> f32 {
    let faces = 4.0 * Vec3::new(half.y * half.z, half.z * half.x, half.x * half.y);
    (orientation.conjugate() * direction).abs().dot(faces)
}

impl Place {
    pub(crate) fn of_body(id: u32) -> Self {
        Self { body: id, ..Self::default() }
    }

    /// What lies past the edge of the world goes in the offset.
    pub(crate) fn at(point: DVec3, model: &Model) -> Self {
        let (unit, limit) = (f64::from(model.setup.unit), f64::from(super::constants::WORLD_LIMIT));
        let cell = (point / unit).round().clamp(DVec3::splat(-limit), DVec3::splat(limit));
        Self { cell: cell.as_ivec3(), body: NONE, offset: (point - cell * unit).as_vec3(), spare: 0 }
    }
}

impl Load {
    /// A force whose work is booked as input.
    pub(crate) fn supplied(force: Vec3) -> Self {
        Self { force, input_force: force, ..Self::default() }
    }

    /// The pull of other masses.
    pub(crate) fn gravitational(force: Vec3) -> Self {
        Self { force, gravitation_x: force.x, gravitation_y: force.y, gravitation_z: force.z, ..Self::default() }
    }

    /// The part of the force that an accelerometer reads.
    pub(crate) fn felt(&self) -> Vec3 {
        self.force - Vec3::new(self.gravitation_x, self.gravitation_y, self.gravitation_z)
    }

    #[inline(always)]
    pub(crate) fn pressing(&self) -> Vec3 {
        Vec3::new(self.pressing_x, self.pressing_y, self.pressing_z)
    }

    #[inline(always)]
    pub(crate) fn with_pressing(self, pressing: Vec3) -> Self {
        Self { pressing_x: pressing.x, pressing_y: pressing.y, pressing_z: pressing.z, ..self }
    }

    /// Nothing moves a fixed box, but a blast may crush it.
    #[inline(always)]
    pub(crate) fn as_borne_by(self, body_type: &BodyType) -> Self {
        let history = Self { earlier: self.earlier, has_earlier: self.has_earlier, ..Self::default() };
        if body_type.is(FIXED) { history.with_pressing(self.pressing()) } else { self }
    }

    /// Keeps its own history.
    #[inline(always)]
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            force: self.force + other.force,
            passed_power: self.passed_power + other.passed_power,
            input_force: self.input_force + other.input_force,
            drag_force: self.drag_force + other.drag_force,
            damping_force: self.damping_force + other.damping_force,
            gravitation_x: self.gravitation_x + other.gravitation_x,
            gravitation_y: self.gravitation_y + other.gravitation_y,
            gravitation_z: self.gravitation_z + other.gravitation_z,
            torque: self.torque + other.torque,
            input_torque: self.input_torque + other.input_torque,
            drag_torque: self.drag_torque + other.drag_torque,
            ..self.with_pressing(self.pressing() + other.pressing())
        }
    }
}

/// The bodies as a controller sees them: the steps done, and the poses, motions and slots of `Crowd`.
pub(crate) type Sight<'a> = (u32, &'a [Pose], &'a [Motion], &'a [u32]);

impl Model {
    pub(crate) fn controllers(&self) -> impl Iterator<Item = &Controller> {
        self.force_models.iter().flat_map(|force_model| force_model.controllers())
    }

    /// Runs the twin of each controller that is `wanted`, in their order.
    pub(crate) fn run_controllers(
        &self,
        sight: Sight,
        controller_state: &mut ControllerState,
        wanted: impl Fn(&Controller) -> bool,
    ) {
        let (step, poses, motions, slots) = sight;
        for force_model in &self.force_models {
            for controller in force_model.controllers().iter().filter(|controller| wanted(controller)) {
                let mut records = controller_state.get_mut(controller.array).map(std::mem::take).unwrap_or_default();
                force_model.run(
                    controller,
                    &Crowd { model: self, step, poses, motions, slots, controller_state, exposures: &[] },
                    &mut records,
                );
                controller_state.insert(controller.array, records);
            }
        }
    }
}
