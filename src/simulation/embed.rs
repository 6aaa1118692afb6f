//! What a host program does between steps: push a body, draw them all, or go back in time.

use super::Simulation;
use super::body::spin;
use super::engine::Stepper;
use super::ledger::kinetic;
use super::trace::Trace;
use crate::cpu::catch_up;
use crate::error::{InputError, Result};
use crate::gpu::Device;
use crate::model::constants::{ABSENT, FREE_FLIGHT, STATIC};
use crate::model::layout::{BodyType, PairCoefficients, Setup, World};
use crate::model::{ForceModel, State};
use glam::DVec3;
use std::sync::Arc;

/// A moment of a run, from which it can go on as if unbroken: to the bit, on the back end that it came from.
#[derive(Clone, Debug)]
pub struct Snapshot {
    model: (Setup, World, Vec<BodyType>, Vec<PairCoefficients>),
    force_models: Vec<Arc<dyn ForceModel>>,
    state: Arc<State>,
    pub(super) trace: Trace,
    flow: Arc<super::Flow>,
    opening: super::Energy,
    input: f64,
}

#[cfg(feature = "viewer")]
impl Snapshot {
    pub(super) fn bytes(&self) -> u64 {
        let tables = size_of_val(&self.model.2[..]) + size_of_val(&self.model.3[..]);
        self.state.bytes()
            + (size_of::<Self>()
                + self.flow.bytes()
                + tables
                + size_of_val(&self.trace.samples[..])
                + size_of_val(&self.trace.regions[..])) as u64
    }
}

impl Simulation {
    /// The bytes from one instance to the next in [`Self::instances`].
    pub const INSTANCE_STRIDE: u64 = size_of::<crate::model::layout::Instance>() as u64;

    /// Gives a body an impulse, in N s, at a point in world coordinates or else at its centre. The energy that it
    /// adds is booked as `input`. If it makes the body faster than any was at the start, set `World::top_speed`.
    pub fn apply_impulse(&mut self, id: u32, impulse: [f64; 3], at: Option<[f64; 3]>) -> Result<()> {
        let id = self.place_of(id)?;
        let (mut pose, mut old) = self.engine.bodies(&[id])?[0];
        if pose.flags.has(ABSENT) {
            return Err(InputError::new(format!("{} is not there to be pushed", self.scene.describe(id))).into());
        }
        if pose.flags.has(FREE_FLIGHT) {
            let (mut state, slot) = (State::clone(&*self.state()?), id as usize);
            catch_up(&self.model, &mut state, slot..slot + 1);
            (pose, old) = (state.poses[slot], state.motions[slot]);
            self.go_on_from(Arc::new(state))?;
        }
        let (body_type, planar) = (&self.model.body_types[pose.body_type as usize], self.scene.world.planar);
        let (moves, turns) = if planar { (DVec3::ONE - DVec3::Y, DVec3::Y) } else { (DVec3::ONE, DVec3::ONE) };
        let (impulse, mut motion) = (DVec3::from(impulse), old);
        motion.velocity += (impulse * moves * f64::from(body_type.inverse_mass)).as_vec3();
        if let Some(point) = at.filter(|_| body_type.inverse_inertia.x > 0.0) {
            motion.momentum +=
                ((DVec3::from(point) - pose.position(self.model.setup.unit)).cross(impulse) * turns).as_vec3();
            motion.spin = spin(body_type, &pose, motion.momentum.as_dvec3()).as_vec3();
        }
        if !(motion.velocity.is_finite() && motion.spin.is_finite()) {
            return Err(InputError::new(format!("the impulse on {} is not finite", self.scene.describe(id))).into());
        }
        if pose.flags.has(STATIC) {
            return Ok(());
        }
        let pose = self.pool.run(|| self.engine.set_motion(pose, motion))?;
        self.input += kinetic(body_type, &pose, &motion) - kinetic(body_type, &pose, &old);
        self.rested = false;
        if let Some(body) = self.model.world.rider_body(id, &self.model.setup) {
            self.trace.add_impulse(body, pose.orientation, motion.velocity - old.velocity);
        }
        if let Some(state) = &mut self.latest {
            let state = Arc::make_mut(state);
            (state.poses[id as usize], state.motions[id as usize]) = (pose, motion);
        }
        Ok(())
    }

    /// Brings the instance buffer up to date and gives it, to bind as read-only storage or as vertex data. It is the
    /// same buffer every time, on the device given to [`Self::on_device`]. The GPU back end fills it with no read-back.
    /// Only in a scene with sources is it replaced, by a longer one, when they have filled it.
    ///
    /// Entry `id` is that body for the whole run. Poured bodies share the entries after the scenario's own, in the order of
    /// [`Self::ids`].
    ///
    /// ```wgsl
    /// struct Instance {
    ///     position: vec3f,    // its centre, in m
    ///     state: u32,         // 0 intact, 1 crushing, 2 compacted
    ///     orientation: vec4f, // a quaternion, (x, y, z, w)
    ///     half: vec3f,        // half its present size; a sphere's radius; zero while it is not there, and for a mesh
    ///     shape: u32,         // 0 box, 1 sphere, 2 mesh
    ///     velocity: vec3f,    // in m/s
    ///     peak_force: f32,    // the greatest contact force so far, in N
    /// }
    /// ```
    pub fn instances(&mut self) -> Result<wgpu::Buffer> {
        self.engine.instances(&self.drawing_device()?, &mut self.instances)
    }

    /// The same as [`Self::instances`], for a second buffer with more to colour a body by. On the CPU it costs more.
    ///
    /// ```wgsl
    /// struct Reading {
    ///     load: f32,  // half the sum of its contacts' elastic forces, in N: what a box in a column carries
    ///     flags: u32, // 2 it can crush, 4 it is fixed, 16 it is asleep, 8192 it is driven; other bits may be given a meaning
    /// }
    /// ```
    pub fn readings(&mut self) -> Result<wgpu::Buffer> {
        let device = self.drawing_device()?;
        self.pool.run(|| self.engine.readings(&device, &mut self.readings))
    }

    /// As it was before anything was poured.
    fn own_setup(&self) -> Setup {
        Setup { bodies: self.scene.bodies(), buckets: crate::model::buckets(self.scene.bodies()), ..self.model.setup }
    }

    pub(crate) fn drawing_device(&self) -> Result<Device> {
        let own = if let Stepper::Gpu(gpu, _) = &self.engine.stepper { Some(gpu.device.clone()) } else { None };
        let cause = "this simulation has no device to draw on";
        own.or(self.host_device.clone())
            .ok_or_else(|| InputError::new(cause).help("make it with `Simulation::on_device`").into())
    }

    /// Changes what the force models remember.
    #[cfg(feature = "viewer")]
    pub(crate) fn edit_controller_state(
        &mut self,
        edit: impl FnOnce(&mut crate::model::ControllerState),
    ) -> Result<()> {
        let mut state = State::clone(&*self.state()?);
        edit(&mut state.controller_state);
        self.go_on_from(Arc::new(state))
    }

    /// This moment of the run.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let model = (self.own_setup(), self.model.world, self.model.body_types.clone(), self.model.pair_table.clone());
        Ok(Snapshot {
            model,
            force_models: self.model.force_models.clone(),
            state: self.state()?,
            trace: self.trace.clone(),
            flow: self.flow.clone(),
            opening: self.opening,
            input: self.input,
        })
    }

    /// Goes to a moment of a run of the same scenario, on either back end.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let ((setup, world, body_types, pair_table), model) = (&snapshot.model, &self.model);
        let tables = (&self.own_setup(), &model.world, &model.body_types, &model.pair_table);
        let [theirs, own] = [&snapshot.force_models, &model.force_models]
            .map(|all| all.iter().map(|each| (each.source(), each.tables())));
        if (setup, world, body_types, pair_table) != tables || !theirs.eq(own) || !snapshot.flow.fits(&self.scene) {
            return Err(InputError::new("the snapshot is of another scenario").into());
        }
        self.go_on_from(snapshot.state.clone())?;
        self.flow = snapshot.flow.clone();
        (self.trace, self.opening, self.input, self.rested) =
            (snapshot.trace.clone(), snapshot.opening, snapshot.input, false);
        self.look_for_rest()
    }
}
