//! The drag of the air, `rho Cd A u^2 / 2` against the velocity u through it; and of the ground, `-c v`.

use super::{direction_of, force_files};
use crate::model::constants::{FRAGMENT, SPHERE};
use crate::model::layout::Load;
use crate::model::{Crowd, ForceModel, LoadedBody, Model, Reach, greatest_speed};
use crate::scenario::Scene;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, Vec3};
use std::ops::Range;

/// On the area presented: of a sphere, a box that tumbles, and a box that cannot.
const SPHERE_DRAG: f64 = 0.47;
const TUMBLING_BOX: f64 = 0.8;
const STEADY_BOX: f64 = 1.05;
/// The most of its speed that the air takes from a fragment in one macro step.
const MACRO_STEP_LOSS: f64 = 0.25;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Item {
    wind: Vec3,
    /// `rho Cd / 2`, and c.
    air: f32,
    ground: f32,
    spare: [u32; 3],
}

/// An item for each body type.
#[derive(Debug)]
pub(super) struct Drag(Vec<Item>);

impl Drag {
    pub(super) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        let air = scene.forces.air.as_ref();
        let ground = if scene.ground.is_some() { scene.world.ground_drag } else { 0.0 };
        let items = model.body_types.iter().map(|body_type| {
            let usual = match body_type.inverse_inertia.x > 0.0 {
                _ if body_type.is(SPHERE) => SPHERE_DRAG,
                true => TUMBLING_BOX,
                false => STEADY_BOX,
            };
            let coefficient = scene.materials[body_type.material as usize].drag_coefficient.unwrap_or(usual);
            Item {
                wind: air.map_or(Vec3::ZERO, |air| DVec3::from(air.wind).as_vec3()),
                air: air.map_or(0.0, |air| 0.5 * air.density * coefficient) as f32,
                ground: ground as f32,
                spare: [0; 3],
            }
        });
        (air.is_some() || ground > 0.0).then(|| Self(items.collect()))
    }
}

/// The coefficient for a force `-c u` taken at the middle of the step, so small that air and ground together at most
/// stop the body.
fn steady(coefficient: f32, crowd: &Crowd, own: &LoadedBody) -> f32 {
    let most = own.body_type.mass / crowd.model.world.time_step;
    (coefficient / (1.0 + 0.5 * coefficient / most)).min(0.5 * most)
}

impl ForceModel for Drag {
    force_files!("drag");

    #[inline(always)]
    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let (item, pose) = (&self.0[own.pose.body_type as usize], own.pose);
        let through = own.velocity - item.wind;
        let of_air =
            -through * steady(item.air * own.presented_area(direction_of(through)) * through.length(), crowd, own);
        let reach = || {
            if own.body_type.is(SPHERE) { pose.half.x } else { (Mat3::from_quat(pose.orientation).abs() * pose.half).y }
        };
        // A body that slides may hop by a rounding, and still counts as touching.
        let touches =
            item.ground > 0.0 && pose.cell.y as f32 * crowd.model.setup.unit + pose.offset.y < 1.001 * reach();
        let force = of_air - own.velocity * if touches { steady(item.ground, crowd, own) } else { 0.0 };
        Load { force, drag_force: force, passed_power: of_air.dot(item.wind), ..Load::default() }
    }

    fn may_hold_energy(&self) -> bool {
        false
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        if self.0[0].wind == Vec3::ZERO { Reach::Named } else { Reach::Steady }
    }

    fn longest_macro_step(&self, scene: &Scene, model: &Model) -> f64 {
        let fragments = model.body_types.iter().zip(&self.0).filter(|(body_type, _)| body_type.is(FRAGMENT));
        let per_metre = fragments.map(|(body_type, item)| item.air * body_type.faces.length() * body_type.inverse_mass);
        MACRO_STEP_LOSS / (f64::from(per_metre.fold(0.0, f32::max)) * greatest_speed(scene)).max(f64::MIN_POSITIVE)
    }
}
