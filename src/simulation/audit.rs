//! Sums that tell whether a run needs a closer look. `shaders/audit.wgsl` is the twin.

use crate::error::Result;
use crate::gpu::Gpu;
use crate::model::constants::{ABSENT, ASLEEP, FIXED, STATIC};
use crate::model::layout::{Motion, Pair, Pose};
use crate::model::{Model, State, Totals};

/// Of some bodies and pairs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Audit {
    /// In J: kinetic, elastic, and spent since the last fold.
    pub held: f64,
    /// In J, against uniform gravity.
    pub potential: f64,
    pub sleepers: u32,
    /// The steps done when any last moved faster than the rest speed.
    pub last_moved: u32,
    /// As in `State`.
    pub spent: Totals,
}

impl Audit {
    pub(super) fn of(model: &Model, state: &State) -> Self {
        Self { spent: state.spent, ..Self::of_part(model, state.poses.iter().zip(&state.motions), &state.pairs) }
    }

    pub(super) fn of_part<'a>(
        model: &Model,
        bodies: impl Iterator<Item = (&'a Pose, &'a Motion)>,
        pairs: &[Pair],
    ) -> Self {
        let mut sum = Self { held: pairs.iter().map(|pair| f64::from(pair.energy)).sum(), ..Self::default() };
        for (pose, motion) in bodies {
            let body_type = &model.body_types[pose.body_type as usize];
            if !body_type.is(FIXED) && !pose.flags.has(ABSENT) {
                sum.held += 0.5
                    * f64::from(body_type.mass * motion.velocity.length_squared() + motion.momentum.dot(motion.spin));
                sum.potential -=
                    f64::from(body_type.mass) * model.world.gravity.as_dvec3().dot(pose.position(model.setup.unit));
            }
            sum.held += f64::from(motion.spent.element_sum());
            sum.sleepers += u32::from(pose.flags & (ASLEEP | STATIC) == ASLEEP);
            sum.last_moved = sum.last_moved.max(motion.last_moved);
        }
        sum
    }

    pub(super) fn on_device(gpu: &mut Gpu) -> Result<Self> {
        let (blocks, spent) = gpu.audit()?;
        Ok(blocks.iter().fold(Self { spent, ..Self::default() }, |sum, block| Self {
            held: sum.held + f64::from(block.held),
            potential: sum.potential + f64::from(block.potential),
            sleepers: sum.sleepers + block.sleepers,
            last_moved: sum.last_moved.max(block.last_moved),
            spent,
        }))
    }

    /// With the energy of another added, or with a `sign` of -1 taken away.
    pub(super) fn with_energy(self, other: Self, sign: f64) -> Self {
        Self { held: self.held + sign * other.held, potential: self.potential + sign * other.potential, ..self }
    }
}
