//! The records that the shaders and their twins share.

use super::constants::*;
use super::record::{Atomic, records};
use crate::scenario::Shape;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Quat, Vec2, Vec3};

records! {
    /// What is fixed for a whole set of buffers.
    Setup {
        /// The length of one step of `Pose::cell`, a power of two, in m.
        unit: f32,
        /// The side of the finest grid's cells, in units. Each level doubles it.
        cell_size: i32,
        /// The size of the hash table, a power of two.
        buckets: u32,
        bodies: u32,
        /// The rows of links beyond one for each body.
        chunks: u32,
        materials: u32,
        /// How far anything may travel in a macro step, in units; and the level that holds the fragments, padded by that.
        macro_step_reach: i32,
        macro_step_level: u32,
        /// The grid of the sleepers that are left out: its lowest corner, a block's side, and its blocks along each axis.
        block_origin: IVec3,
        block_side: i32,
        blocks: IVec3,
        integrator: u32,
        /// How far the forces may bend a fragment's path in a macro step, in units.
        macro_step_slack: i32,
        /// A fragment is slow if no part of it travels this far in a macro step, in units. Zero if none may take long steps.
        slow_travel: i32,
        /// The id of the first mesh. The others follow it.
        first_mesh: u32,
        /// 1 if any axis is periodic.
        is_periodic: u32,
        /// The length of each axis is `period * unit + period_rest`, or zero if it is not periodic. Its cells start at `period_low`.
        period: IVec3,
        /// How many bodies each world's rider has, with ids in a row. It is 1 if there is no rider.
        rider_bodies: u32,
        period_rest: Vec3,
        spare_1: u32,
        period_low: IVec3,
        spare_2: u32,
    }

    World {
        gravity: Vec3,
        time_step: f32,
        /// The step at which every contact must be stable: the derived one, or the user's if that is longer.
        reference_step: f32,
        /// The most bodies that one body could touch.
        crowd: f32,
        /// Below this speed a body is at rest.
        rest_speed: f32,
        /// The body type of the ground, or NONE.
        ground: u32,
        planar: u32,
        /// The steps done so far. Of several worlds, the first counts for all.
        step: u32,
        /// The step at which the device halts.
        end_step: u32,
        /// The steps for which a body must be slow before it sleeps.
        sleep_steps: u32,
        /// The energy of one count of the ledger's totals, a power of two, in J.
        quantum: f32,
        /// The id of the first body whose trace is recorded, or NONE; and the mass of them all.
        rider: u32,
        rider_mass: f32,
        spare: u32,
    }

    /// What like bodies have in common.
    BodyType / BodyTypes {
        /// Half the size at the start; a sphere's radius on each axis.
        half: Vec3,
        flags: TypeFlags,
        /// About its own axes; zero if it does not turn.
        inverse_inertia: Vec3,
        inverse_mass: f32,
        /// The stress at which it buckles along each axis.
        stress: Vec3,
        plateau: f32,
        /// Depth per pressure along each axis when intact, in m/Pa; zero if it is rigid.
        compliance: Vec3,
        compacted_compliance: f32,
        /// The area that faces each axis at the start.
        faces: Vec3,
        /// The share of its volume that is left when it is compacted.
        compacted_volume: f32,
        mass: f32,
        material: u32,
        world: u32,
        /// The least padding of its bounds, in units.
        skin: i32,
        /// A large body has a body type to itself, and spreads its links over these rows.
        first_chunk: u32,
        chunks: u32,
        /// Of the ball that holds it, in units.
        radius: i32,
        /// The step that its own rigid contacts need, which sets their stiffness. The world's may be shorter.
        own_step: f32,
        /// Of a fixed box: a bit for each edge that its neighbours bury, and then one for each face that they cover there.
        seams: u32,
        /// The first line of its curve; and of foam, the share of its energy that comes back.
        curve: u32,
        resilience: f32,
        /// A pressure per depth that it never falls below. The ledger counts that part as elastic.
        elastic_modulus: f32,
        /// Of a box that holds air: its vent over the face that is pressed, and the overpressure at which it opens.
        vent_area: f32,
        burst_pressure: f32,
        /// Its strength along y if it were stacked corner on corner, over that which it has. Its plateau goes by the first.
        offset_weakening: f32,
        spare: u32,
    }

    /// A straight part of a stress curve or a crush curve, up to the strain `end`. The last has no end.
    CurveLine {
        end: f32,
        intercept: f32,
        slope: f32,
        /// 1 if it falls, as all before it do.
        is_first_fall: u32,
    }

    /// How two materials meet.
    PairCoefficients / PairTable {
        static_friction: f32,
        kinetic_friction: f32,
        rolling_friction: f32,
        /// The damping ratio that gives the restitution.
        damping_ratio: f32,
        /// One over the linear stiffness, or zero.
        compliance: f32,
        /// A compacted box's loading stiffness over its unloading stiffness.
        loading: f32,
        /// The reduced moduli E* and G* of a Hertz-Mindlin contact, or zero.
        hertz_modulus: f32,
        shear_modulus: f32,
        hertz_damping_ratio: f32,
        /// Hunt and Crossley's factor that gives the restitution.
        dissipation: f32,
        /// The energy that pierces one wall of a box, in J.
        puncture_energy: f32,
        /// How the dashpot of a contact with a box may grow in an impact.
        impact_damping: f32,
        twisting_friction: f32,
        spare_0: u32,
        spare_1: u32,
        spare_2: u32,
    }

    /// Where a body is, and its shape. Its centre is `cell * unit + offset`.
    Pose / Poses {
        cell: IVec3,
        body_type: u32,
        offset: Vec3,
        flags: PoseFlags,
        orientation: Quat,
        half: Vec3,
        /// Permanent, unlike the slot that holds it.
        id: u32,
    }

    /// How a body moves, and what it has been through.
    Motion / Motions {
        velocity: Vec3,
        peak_force: f32,
        /// In world axes, at the middle of the last step.
        spin: Vec3,
        max_overlap: f32,
        /// Angular momentum, in world axes.
        momentum: Vec3,
        /// The steps done when it last moved faster than the rest speed.
        last_moved: u32,
        /// Crush, friction and damping work since the last fold.
        spent: Vec3,
        /// The steps for which it has been slow enough to sleep.
        slow_steps: u32,
    }

    /// A body's padded bounding box, in units, and all else that the search for pairs needs.
    Bounds / BoundsLanes {
        low: IVec3,
        id: u32,
        high: IVec3,
        level: u32,
        first_row: u32,
        rows: u32,
        /// NONE if it is to touch nothing.
        world: u32,
        flags: TypeFlags,
    }

    /// Two bodies whose bounds meet, and their history, which is all zero unless they touch.
    Pair / Pairs {
        /// The force of the tangential spring on b.
        friction: Vec3,
        /// The elastic part of the normal force.
        elastic: f32,
        /// The couple on b of the spring that resists rolling; or of the one that resists twisting, over the patch's radius.
        couple: Vec3,
        /// The part of `sqrt(energy / modulus)` that no longer pushes back, because a box has yielded, or because the contact
        /// began under a softer law.
        permanent_set: f32,
        /// The slot of the lower id.
        a: u32,
        /// The slot of the higher id, or NONE for the ground.
        b: u32,
        /// The face from which depth is measured; zero if they do not touch.
        face: u32,
        energy: f32,
        /// Which of a body's contacts with a mesh it is, from 1. With any other shape a body has the one pair, 0.
        child: u32,
        /// The greatest closing speed since the two last began to close. It is negative while they part.
        /// On foam it is instead the share that the contact bears of the force on the loading curve.
        impact_speed: f32,
        /// The force that resists a small body which has pierced a box; else zero.
        resistance: f32,
        spare: u32,
    }

    /// One body's view of a pair. A row of links is sorted by partner, and then by the pair's child.
    Link {
        /// The other body's id.
        partner: u32,
        /// Twice the pair's index, plus one if this body is b.
        pair: u32,
    }

    /// The geometry of a contact with a mesh, as `Manifolds` has it. If it is `ON_PLANE`, it has only the normal and the face, and
    /// as its depth the height of the box's centre over the plane.
    MeshManifold / MeshManifolds {
        normal: Vec3,
        depth: f32,
        point: Vec3,
        bearing: f32,
        couple: Vec3,
        area: f32,
        radius: f32,
        energy: f32,
        overlap: f32,
        face: u32,
    }

    /// Where a driven body is once a step is done, and how it moves in the next.
    DrivenPose {
        cell: IVec3,
        id: u32,
        offset: Vec3,
        spare_0: u32,
        orientation: Quat,
        velocity: Vec3,
        spare_1: u32,
        spin: Vec3,
        spare_2: u32,
    }

    /// What a pair does in this step. Forces are those on b.
    Contact / Contacts {
        normal: Vec3,
        flags: ContactFlags,
        /// From each centre to the point of contact.
        lever_a: Vec3,
        normal_force: f32,
        lever_b: Vec3,
        /// The part of the normal force that is not elastic.
        viscous: f32,
        friction: Vec3,
        overlap: f32,
    }

    /// The rest of a contact: its couples on b, and what the crush pass needs.
    Detail / Details {
        elastic_couple: Vec3,
        /// The normal force if neither box gives way.
        trial: f32,
        damping_couple: Vec3,
        /// The normal force lost for each metre that a box gives way.
        relief: f32,
        friction_couple: Vec3,
        /// The part of the trial force that can buckle a box.
        buckling: f32,
        crush_work: f32,
        set_work: f32,
        /// How much more force friction could hold.
        grip: f32,
        spare: u32,
    }

    /// The crush pass's verdict on a box.
    Crush / Crushes {
        /// The loss of half-size along each axis in this step.
        loss: Vec3,
        state: PoseFlags,
    }

    /// The sum of a body's contacts, and the parts of it that dissipate.
    ContactLoad / ContactLoads {
        force: Vec3,
        overlap: f32,
        torque: Vec3,
        spare_4: u32,
        crush_force: Vec3,
        crush_work: f32,
        crush_torque: Vec3,
        set_work: f32,
        friction_force: Vec3,
        spare_0: u32,
        friction_torque: Vec3,
        spare_1: u32,
        damping_force: Vec3,
        spare_2: u32,
        damping_torque: Vec3,
        spare_3: u32,
        /// How much more force the contacts could hold along each world axis.
        hold: Vec3,
        spare_5: u32,
    }

    /// A point that a force model acts from: a body's centre, or else `cell * unit + offset`.
    Place {
        cell: IVec3,
        /// An id, or NONE.
        body: u32,
        offset: Vec3,
        spare: u32,
    }

    /// What the force models do to a body in this step. The part of the force that is in no term of the ledger has a potential.
    Load / Loads {
        force: Vec3,
        /// What the wind supplies, and drag spends, besides the work on the body.
        passed_power: f32,
        input_force: Vec3,
        /// These three are the part of the force that is gravitation, which an accelerometer does not read.
        gravitation_x: f32,
        drag_force: Vec3,
        gravitation_y: f32,
        damping_force: Vec3,
        gravitation_z: f32,
        torque: Vec3,
        /// These three are the peak load of a blast on a box's faces, along its own axes. They crush it, and do not move it.
        pressing_x: f32,
        input_torque: Vec3,
        pressing_y: f32,
        drag_torque: Vec3,
        pressing_z: f32,
        /// For velocity Verlet: the last step's acceleration, but for what supplied energy; and 1 if there was one.
        earlier: Vec3,
        has_earlier: f32,
    }

    /// A charge, or the wind.
    Source {
        place: Place,
        /// The way that it blows, as a unit vector; zero for a charge.
        wind: Vec3,
        /// The cube root of a Kinney-Graham charge, in kg; else zero.
        size: f32,
        /// How far that charge's front has travelled, in m.
        front: f32,
        /// The exposure of the body whose id is 0.
        first_exposure: u32,
        spare: [u32; 2],
    }

    /// A body as a source sees it, in the light buffer.
    Shadow {
        /// The centre and radius of a ball that holds its image.
        image: Vec3,
        radius: f32,
        /// How far it will have moved when a front reaches it.
        lead: Vec3,
        /// The next slot in its bucket, or NONE.
        next: u32,
        /// It lies between these distances from the charge, or down the wind.
        near: f32,
        far: f32,
        /// 1 if the charge is in it or touches it. It then shelters nothing.
        holds_charge: u32,
        spare: u32,
    }

    /// What a body gets from one source, after shelter, over what its whole outline would get at its centre.
    Exposure {
        /// The force. The wind and the inverse-square law give their own directions, so for them it lies along x.
        push: Vec3,
        /// From the charge to the nearest point that it can see, or zero.
        nearest_seen: f32,
        /// The torque, in m.
        twist: Vec3,
        /// The same distance with nothing in the way. Of a sphere, both are to its centre.
        nearest: f32,
    }

    /// The part of `Load` that a state keeps.
    Acceleration {
        earlier: Vec3,
        has_earlier: f32,
    }

    /// The hits on a named body.
    Hits {
        count: Atomic,
        /// The bits of the greatest energy, which order as the number does.
        energy: Atomic,
    }

    /// The load of a named body's contacts, about its centre.
    Gauge {
        /// They have been the same since this many steps were done.
        force: Vec3,
        since: u32,
        torque: Vec3,
        spare_0: u32,
        /// Their sums over the steps before that, each in two parts.
        force_high: Vec3,
        spare_1: u32,
        force_low: Vec3,
        spare_2: u32,
        torque_high: Vec3,
        spare_3: u32,
        torque_low: Vec3,
        spare_4: u32,
    }

    /// A body's landings, and its hits in flight. The landing with the greatest downward speed counts as where it fell.
    Touchdown {
        position: Vec3,
        /// That speed; zero if it has not landed.
        descent: f32,
        /// The place of the last with `HAZARDOUS_ENERGY` that was no nearer than those before, and the greatest energy of any, in the motion of its centre.
        last_hazard: Vec3,
        most_energy: f32,
        energy: f32,
        step: u32,
        /// The x and z that its range is measured from.
        source: Vec2,
    }

    /// The rider at the start of one step. `gather` gives the scalars, and `integrate` the rest.
    Sample {
        /// Every force but gravity, over the mass: what an accelerometer reads. In world axes.
        acceleration: Vec3,
        /// The greatest speed at which it closes on something hard that is fixed, or no lighter than itself.
        impact_speed: f32,
        velocity: Vec3,
        flags: SampleFlags,
        position: Vec3,
        /// The deceleration from its own friction on the ground and on decks, and from hard bodies that it shoves along.
        braking: f32,
        orientation: Quat,
        /// The greatest force that presses on it from both ends of one of its axes, over its mass.
        compression: f32,
        spare: [u32; 3],
    }

    /// What goes with a `Sample` of a person: the acceleration of three segments, each along its own axes.
    Regions {
        head: Vec3,
        /// The height of the lowest corner of any segment.
        lowest: f32,
        chest: Vec3,
        spare_0: u32,
        pelvis: Vec3,
        spare_1: u32,
    }

    /// A body as a renderer needs it. `Simulation::instances` documents the layout.
    Instance {
        position: Vec3,
        state: u32,
        orientation: Quat,
        half: Vec3,
        shape: u32,
        velocity: Vec3,
        peak_force: f32,
    }

    /// What else a renderer may colour a body by. `Simulation::readings` documents the layout.
    Reading {
        load: f32,
        flags: u32,
    }
}

/// `count` zeroed items, whose pages the system need not supply until they are written.
pub(crate) fn zeroed<T: Pod + Zeroable>(count: usize) -> Vec<T> {
    bytemuck::zeroed_vec(count)
}

/// The flags of the bodies that do nothing in the step that follows `done` steps.
#[inline(always)]
pub(crate) fn waiting_after(done: u32) -> PoseFlags {
    SLOW.when(!(done + 1).is_multiple_of(LONG_STEP))
}

impl Pose {
    pub(crate) fn is_compacted(&self) -> bool {
        self.flags & STATE == COMPACTED
    }

    /// Whether it is slow, and so does nothing in the step that follows `done` steps.
    pub(crate) fn is_waiting(&self, done: u32) -> bool {
        self.flags.has(waiting_after(done))
    }
}

impl Motion {
    /// Of its centre, or of its corners about that, whichever is greater.
    pub(crate) fn speed_squared(&self, pose: &Pose) -> f32 {
        self.velocity.length_squared().max(self.spin.length_squared() * pose.half.length_squared())
    }
}

impl Bounds {
    pub(crate) fn is_tangible(&self) -> bool {
        self.world != NONE
    }
}

impl Pair {
    pub(crate) fn apart(a: u32, b: u32) -> Self {
        Self { a, b, ..Self::default() }
    }

    /// With no history.
    pub(crate) fn parted(&self) -> Self {
        Self { child: self.child, ..Self::apart(self.a, self.b) }
    }

    /// What tells it from every other pair, and orders the pairs of a state.
    pub(crate) fn key(&self, poses: &[Pose]) -> ((u32, u32), u32) {
        (self.ids(poses), self.child)
    }

    pub(crate) fn ids(&self, poses: &[Pose]) -> (u32, u32) {
        (poses[self.a as usize].id, if self.b == NONE { NONE } else { poses[self.b as usize].id })
    }
}

impl Link {
    pub(crate) fn index(&self) -> usize {
        (self.pair >> 1) as usize
    }

    /// How it sorts against the link to this partner and child. The pair is read only if the partners tie.
    #[inline(always)]
    pub(crate) fn compare(&self, partner: u32, child: impl FnOnce() -> u32, pairs: &[Pair]) -> std::cmp::Ordering {
        self.partner.cmp(&partner).then_with(|| pairs[self.index()].child.cmp(&child()))
    }

    /// 0 if this body is the pair's a, and 1 if it is b.
    pub(crate) fn side(&self) -> u32 {
        self.pair & 1
    }
}

impl Sample {
    /// The height of the lowest corner of a rider of this size.
    pub(crate) fn lowest(&self, size: DVec3) -> f64 {
        f64::from(self.position.y) - (self.orientation.conjugate() * Vec3::Y).abs().as_dvec3().dot(size / 2.0)
    }
}

impl TypeFlags {
    pub(crate) fn of_shape(shape: Shape) -> Self {
        match shape {
            Shape::Box => BOX,
            Shape::Sphere => SPHERE,
            Shape::Plane => PLANE,
            Shape::Mesh => MESH,
        }
    }

    #[inline(always)]
    pub(crate) fn never_moves(self) -> bool {
        self & (FIXED | DRIVEN) == FIXED
    }

    /// By a drive.
    #[inline(always)]
    pub(crate) fn is_moved(self) -> bool {
        self & (DRIVEN | CONVEYOR) == DRIVEN
    }

    #[inline(always)]
    pub(crate) fn shape(self) -> Shape {
        if self.has(SPHERE) {
            Shape::Sphere
        } else if self.has(BOX) {
            Shape::Box
        } else if self.has(MESH) {
            Shape::Mesh
        } else {
            Shape::Plane
        }
    }
}

impl World {
    /// Which of the rider's bodies this is, if it is one.
    #[inline(always)]
    pub(crate) fn rider_body(&self, id: u32, setup: &Setup) -> Option<usize> {
        Some(id.wrapping_sub(self.rider)).filter(|place| *place < setup.rider_bodies).map(|place| place as usize)
    }
}

impl BodyType {
    /// Nothing that touches a fixed, rigid body with no name changes it or is reported of it. So it sleeps for good, as the
    /// ground does.
    pub(crate) fn static_flags(&self) -> PoseFlags {
        (ASLEEP | STATIC).when(self.is(FIXED) && !self.is(CRUSHABLE | TRACKED | DRIVEN))
    }

    pub(crate) fn shape(&self) -> Shape {
        self.flags.shape()
    }

    pub(crate) fn is(&self, flag: TypeFlags) -> bool {
        self.flags.has(flag)
    }

    /// The first row of a body's links, and how many rows there are.
    pub(crate) fn rows(&self, slot: u32, setup: &Setup) -> (u32, u32) {
        if self.chunks == 0 { (slot, 1) } else { (setup.bodies + self.first_chunk, self.chunks) }
    }
}
