//! The drag of the air, `rho Cd A u^2 / 2` against the velocity u through it, and against a spin; and of the ground, `-c v`.
//!
//! A body of whose outline the wind can see the share s is in a wind sqrt(s) times as fast. At rest it so gets that share of the force.

use super::{direction_of, force_files, steps_of};
use crate::model::constants::{FRAGMENT, SPHERE};
use crate::model::layout::{Exposure, Load, Place, Source};
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach, Shelter, greatest_speed};
use crate::scenario::{Group, Scene};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, Mat3A, Vec3, Vec3A, Vec3Swizzles};
use std::ops::Range;

/// On the area presented: of a sphere, a box that tumbles, and a box that cannot.
const SPHERE_DRAG: f64 = 0.47;
const TUMBLING_BOX: f64 = 0.8;
const STEADY_BOX: f64 = 1.05;
/// Of air at 15 C, in Pa s.
const VISCOSITY: f32 = 1.8e-5;
/// The most of its speed that the air takes from a body in a derived step, and from a fragment in one macro step.
const STEP_LOSS: f64 = 0.02;
const MACRO_STEP_LOSS: f64 = 0.25;
/// A given step that is this many times too long for that earns a warning.
const COARSE: f64 = 5.0;
/// Shelter from the wind is worked out this often, in seconds. A breeze of 6 m/s takes as long to pass a box of 30 cm.
const SHELTER_INTERVAL: f64 = 0.05;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Item {
    wind: Vec3,
    /// `rho Cd / 2`, and c.
    air: f32,
    ground: f32,
    /// Both are zero if there is no air.
    density: f32,
    viscosity: f32,
    /// 1 if bodies shelter each other from the wind.
    is_sheltered: u32,
}

/// An item for each body type; and the wind, if there is any.
#[derive(Debug)]
pub(super) struct Drag(Vec<Item>, Option<Shelter>);

/// `rho Cd / 2`.
fn air_factor(scene: &Scene, material: usize, is_round: bool, turns: bool) -> f64 {
    let usual = match turns {
        _ if is_round => SPHERE_DRAG,
        true => TUMBLING_BOX,
        false => STEADY_BOX,
    };
    let density = scene.forces.air.as_ref().map_or(0.0, |air| air.density);
    0.5 * density * scene.materials[material].drag_coefficient.unwrap_or(usual)
}

/// The speeds are right at any step, but a body moves at its speed at the step's end. `gained` is what the forces may add.
pub(super) fn demand(scene: &Scene, gained: f64) -> Demand {
    if scene.forces.air.is_none() {
        return Demand::default();
    }
    let per_metre = |group: &Group| {
        air_factor(scene, group.material, group.shape.is_round(), group.turns) * group.largest_outline() / group.mass
    };
    let most = scene.groups.iter().filter(|group| !group.fixed).map(per_metre).fold(0.0, f64::max);
    let launched = scene.groups.iter().map(Group::speed).fold(greatest_speed(scene), f64::max);
    let falling = (DVec3::from(scene.world.gravity).length() * most).sqrt();
    let accurate = STEP_LOSS / (most * (launched + gained)).max(falling);
    Demand { accurate, reason: "for the air's drag on the lightest body", ..Demand::default() }
}

pub(super) fn warning(scene: &Scene, Demand { accurate, .. }: Demand) -> Option<String> {
    let step = scene.world.time_step.filter(|step| *step > COARSE * accurate)?;
    Some(format!("with a time_step of {step} s, the lightest body will not go as far through the air as it should"))
}

impl Drag {
    pub(super) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        let air = scene.forces.air.as_ref().filter(|air| air.density > 0.0);
        let ground = if scene.ground.is_some() { scene.world.ground_drag } else { 0.0 };
        let wind = air.map_or(Vec3::ZERO, |air| DVec3::from(air.wind).as_vec3());
        // Shelter is kept for a fixed list of bodies, in a world that has an upwind end.
        let is_sheltered = wind != Vec3::ZERO && scene.pours.is_empty() && !scene.period.is_periodic();
        let items = model.body_types.iter().map(|own| Item {
            wind,
            air: air_factor(scene, own.material as usize, own.is(SPHERE), own.inverse_inertia.x > 0.0) as f32,
            ground: ground as f32,
            density: air.map_or(0.0, |air| air.density as f32),
            viscosity: air.map_or(0.0, |_| VISCOSITY),
            is_sheltered: is_sheltered.into(),
        });
        let shelter = is_sheltered.then(|| Shelter {
            source: Source {
                place: Place::at(DVec3::ZERO, model),
                wind: wind.normalize_or(Vec3::X),
                ..Source::default()
            },
            steps: 0..u32::MAX,
            interval: steps_of(0.0, SHELTER_INTERVAL, model).1,
        });
        (air.is_some() || ground > 0.0).then(|| Self(items.collect(), shelter))
    }
}

impl Item {
    /// The torque is -c w about each of its own axes, with c over `1 + c dt / I`, so that no step can reverse a spin.
    ///
    /// On a box, each strip of a face meets the drag of its own speed along the normal. So a face with half-sides a along the
    /// axis and b across it has `c = (rho Cd / 2) a b^3 v`, where v is `w b` in still air, and `8 u / 3` in a fast flow.
    ///
    /// On a sphere the torque is `(rho r^5 w^2 / 2) (6.45 / sqrt(Re) + 32.1 / Re)`, with `Re = rho w r^2 / mu` (Dennis, Singh
    /// and Ingham, 1980).
    #[inline(always)]
    fn spin_drag(&self, own: &LoadedBody, through: Vec3, dt: f32) -> Vec3 {
        if own.spin == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let (half, axes) = (Vec3A::from(own.pose.half), Mat3A::from_quat(own.pose.orientation));
        let [spin, through] = [own.spin, through].map(|vector| axes.transpose() * Vec3A::from(vector));
        let rate = if own.body_type.is(SPHERE) {
            let of_layer = 6.45 * half.x * (self.density * self.viscosity * spin.length()).sqrt();
            Vec3A::splat(0.5 * half.x.powi(3) * (of_layer + 32.1 * self.viscosity))
        } else {
            let (crossing, first, second) = (through * (8.0 / 3.0), spin.yzx() * half.zxy(), spin.zxy() * half.yzx());
            let (speeds, cubes) = ((crossing * crossing + first * first + second * second).sqrt(), half * half * half);
            self.air * half * (speeds.yzx() * cubes.zxy() + speeds.zxy() * cubes.yzx())
        };
        (axes * (-spin * rate / (1.0 + rate * Vec3A::from(own.body_type.inverse_inertia) * dt))).into()
    }
}

impl ForceModel for Drag {
    force_files!("drag");

    /// With `k = rho Cd A / 2m`, the air's force is the one that gives `u' = (u + g dt) / (1 + k u dt)`. That is exact at any step
    /// under drag alone, and at the terminal speed. The ground's is taken at the middle of the step.
    #[inline(always)]
    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let (item, pose, world) = (&self.0[own.pose.body_type as usize], own.pose, &crowd.model.world);
        let exposure = if self.1.is_some() { crowd.exposure(0, own) } else { Exposure::OPEN };
        let (wind, most) = (item.wind * exposure.push.x.sqrt(), own.body_type.mass / world.time_step);
        let through = own.velocity - wind;
        if through == Vec3::ZERO && own.spin == Vec3::ZERO && item.ground == 0.0 {
            return Load::default();
        }
        let (heading, speed) = (direction_of(through), through.length());
        let per_speed = item.air * own.presented_area(heading);
        let fall = if world.planar == 0 { heading.dot(world.gravity) * world.time_step } else { 0.0 };
        let of_air = -through * (per_speed * (speed + fall).max(0.0) / (1.0 + per_speed * speed / most));
        let reach = || {
            if own.body_type.is(SPHERE) { pose.half.x } else { (Mat3::from_quat(pose.orientation).abs() * pose.half).y }
        };
        // A body that slides may hop by a rounding, and still counts as touching.
        let touches =
            item.ground > 0.0 && pose.cell.y as f32 * crowd.model.setup.unit + pose.offset.y < 1.001 * reach();
        let of_ground = if touches { (item.ground / (1.0 + 0.5 * item.ground / most)).min(0.5 * most) } else { 0.0 };
        let (force, drag_torque) = (of_air - own.velocity * of_ground, item.spin_drag(own, through, world.time_step));
        let input_torque = match exposure.twist {
            Vec3::ZERO => Vec3::ZERO,
            twist => twist * (of_air.dot(direction_of(wind)) / exposure.push.x),
        };
        let (torque, passed_power) = (drag_torque + input_torque, of_air.dot(wind));
        Load { force, drag_force: force, passed_power, torque, drag_torque, input_torque, ..Load::default() }
    }

    fn shelters(&self) -> &[Shelter] {
        self.1.as_slice()
    }

    fn may_hold_energy(&self) -> bool {
        false
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        if self.1.is_none() { Reach::Named } else { Reach::Steady }
    }

    fn longest_macro_step(&self, scene: &Scene, model: &Model) -> f64 {
        let fragments = model.body_types.iter().zip(&self.0).filter(|(body_type, _)| body_type.is(FRAGMENT));
        let per_metre = fragments.map(|(body_type, item)| item.air * body_type.faces.length() * body_type.inverse_mass);
        MACRO_STEP_LOSS / (f64::from(per_metre.fold(0.0, f32::max)) * greatest_speed(scene)).max(f64::MIN_POSITIVE)
    }
}
