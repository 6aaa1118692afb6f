//! A force of your own.

use std::fmt::Debug;

/// A force and a torque on each body that is not fixed, written twice: in WGSL for the GPU, and in Rust for the CPU.
/// [`verify`](crate::verify) holds the two together. Add it to [`Scenario::stages`](super::Scenario::stages).
///
/// If it makes a body faster than any is at the start, set [`World::top_speed`](super::World::top_speed).
///
/// ```
/// use crumple::scenario::{Body, Scenario, Stage, Target, Wrench};
/// use crumple::{Backend, Simulation};
///
/// #[derive(Debug)]
/// struct Lift;
///
/// impl Stage for Lift {
///     fn name(&self) -> &str {
///         "lift"
///     }
///
///     fn wgsl(&self) -> String {
///         "fn lift(body: Target) -> Wrench { return Wrench(vec3(0.0, 9.81 * body.mass, 0.0), vec3(0.0)); }".into()
///     }
///
///     fn push(&self, body: &Target) -> Wrench {
///         Wrench { force: [0.0, 9.81 * body.mass, 0.0], torque: [0.0; 3] }
///     }
/// }
///
/// let mut scenario = Scenario::new(0.1);
/// scenario.bodies.push(Body::sphere(0.1, [0.0, 1.0, 0.0]));
/// scenario.stages.push(std::sync::Arc::new(Lift));
/// let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into())?;
/// simulation.run()?;
/// assert!((simulation.body(0)?.position[1] - 1.0).abs() < 1e-6);
/// # Ok::<(), crumple::Error>(())
/// ```
pub trait Stage: Debug + Send + Sync {
    /// The name of its WGSL function, of letters, digits and underscores.
    fn name(&self) -> &str;

    /// Source that declares `fn NAME(body: Target) -> Wrench`. Those structs have the fields of their Rust twins, with
    /// each array a vector. Begin any other name that it declares with NAME, so that it is not one of Crumple's.
    fn wgsl(&self) -> String;

    /// The twin of that function.
    fn push(&self, body: &Target) -> Wrench;

    /// A table, which the WGSL reads as `NAME_data(index: u32) -> f32`.
    fn data(&self) -> &[f32] {
        &[]
    }

    /// Where the ledger books its work.
    fn term(&self) -> Term {
        Term::Input
    }

    /// With [`Term::Potential`], the energy that it holds in one body, in J.
    fn potential(&self, _body: &Target) -> f64 {
        0.0
    }

    /// The longest step that follows it well, in seconds. The derived step is no longer.
    fn longest_step(&self) -> f64 {
        f64::INFINITY
    }

    /// True if it does not depend on [`Target::time`]. Sleepers then cost less, and lone fragments may be in free flight.
    fn is_steady(&self) -> bool {
        false
    }
}

/// A term of the energy ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Term {
    /// It supplies energy.
    Input,
    /// It spends energy.
    Drag,
    /// It holds energy, as [`Stage::potential`] says.
    Potential,
}

/// The body that a stage acts on, in SI units and world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// Its place in the scenario's order.
    pub id: u32,
    /// The simulated time.
    pub time: f32,
    /// With its fill.
    pub mass: f32,
    /// Its centre.
    pub position: [f32; 3],
    /// The velocity of its centre.
    pub velocity: [f32; 3],
    /// A quaternion, `[x, y, z, w]`.
    pub orientation: [f32; 4],
    /// Its spin.
    pub angular_velocity: [f32; 3],
    /// Its full size along its own axes; a sphere's diameter on each.
    pub size: [f32; 3],
}

/// What a stage does to a body, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrench {
    /// On its centre, in N.
    pub force: [f32; 3],
    /// About its centre, in N m.
    pub torque: [f32; 3],
}
