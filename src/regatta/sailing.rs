//! For each boat: move her sail, rudder, board and crew, and find the forces of the air, the water and the bank.

use super::laser::{HEELING_ARM, sail_force, water_force, windage};
use super::plane::*;
use super::records::*;
use glam::Vec2;

/// How fast the rudder and the boom are moved, in rad/s; and the board and the crew, in their whole travel a second.
const RUDDER_RATE: f32 = 3.0;
const SHEET_RATE: f32 = 2.0;
const BOARD_RATE: f32 = 0.5;
const HIKE_RATE: f32 = 1.5;
/// She gybes once the wind is this far on the wrong side of her stern.
const BY_THE_LEE: f32 = 0.2;
/// With the rudder at 45 degrees, in m.
pub(super) const TURNING_RADIUS: f32 = 2.6;
/// The spin over the rudder's angle in model A, and when she is pushed round.
pub(super) const SPIN_AT_REST: f32 = 1.5;
const TURNING_LAG: f32 = 0.3;
/// The cap of models A and B is the hull speed, or this share of the wind. A full sail reaches it in a second.
const HULL_SPEED: f32 = 2.44;
const WIND_SHARE: f32 = 0.5;
/// The hull's own greatest righting moment, the heel at which none is left, and the moment against rolling at 1 rad/s.
const FORM_MOMENT: f32 = 200.0;
const CAPSIZING_HEEL: f32 = 1.15;
const ROLL_DAMPING: f32 = 700.0;
const RIGHTING_TIME: f32 = 20.0;

/// The apparent wind's angle off the bow. By the lee it is a half turn.
pub(super) fn apparent_angle(boat: &Boat, air: Vec2) -> f32 {
    let angle = angle_of(-air) * boat.tack;
    if angle < -RIGHT_ANGLE { HALF_TURN } else { angle.abs() }
}

/// Whether she can turn with no way on.
pub(super) fn is_nimble(course: &Course, boat: &Boat) -> bool {
    course.model == MODEL_A || boat.is_fending != 0
}

/// Models A and B, in which the sail gives an acceleration. Gives that, and the velocity after the step.
fn simple_motion(course: &Course, boat: &Boat, air: Vec2, way: Vec2) -> (Vec2, Vec2) {
    let (cap, dt) = (HULL_SPEED.min(WIND_SHARE * boat.wind.length()), course.time_step);
    let incidence = boat.tack * apparent_angle(boat, air) - boat.boom;
    let scale = cap * air.length() / boat.wind.length_squared();
    if course.model == MODEL_A {
        let drive = scale * air.length() * (boat.tack * incidence).sin();
        return (Vec2::X * drive, Vec2::X * (way.x + drive * dt).clamp(-cap, cap));
    }
    let drive = (air.perp() * (2.0 * incidence).sin() + air * incidence.sin().abs()) * scale;
    let free = way + drive * dt;
    let along = stepped(free.x, 0.0, 0.1 * cap * dt).clamp(-cap, cap);
    (drive, Vec2::new(along, free.y / (1.0 + (3.0 + 9.0 * boat.board) * dt)))
}

/// The sail's moment is met by the crew and the hull, and what is left rolls her.
fn roll(boat: &mut Boat, sail: Vec2, dt: f32) {
    let heeling = -sail.y * HEELING_ARM;
    boat.hike = stepped(boat.hike, (heeling / boat.hiking + 2.0 * boat.heel).clamp(-1.0, 1.0), HIKE_RATE * dt);
    let righting =
        boat.hike * boat.hiking * boat.heel.cos() + FORM_MOMENT * (HALF_TURN * boat.heel / CAPSIZING_HEEL).sin();
    boat.heel += (heeling - righting) / ROLL_DAMPING * dt;
    if boat.heel.abs() > CAPSIZING_HEEL {
        (boat.capsized, boat.capsizes) = (RIGHTING_TIME, boat.capsizes + 1);
    }
}

/// The bank stops her dead. Once she points away from it, it only keeps her off.
fn meet_bank(course: &Course, boat: &mut Boat) {
    boat.clearance -= boat.velocity.length() * course.time_step;
    if boat.clearance > SHOAL + 1.0 {
        return;
    }
    let offsets = (0..course.bank_count).map(|edge| from_edge(course, edge, boat.position));
    let (mut nearest, mut next) = (1e6_f32, boat.velocity + boat.force * (course.time_step / boat.mass));
    let free = next;
    for offset in offsets {
        let (distance, away) = (offset.length(), offset / offset.length().max(1e-6));
        nearest = nearest.min(distance);
        if distance < SHOAL && next.dot(away) < 0.0 {
            next = if boat.heading.dot(away) > 0.1 { next - away * next.dot(away) } else { Vec2::ZERO };
        }
    }
    boat.clearance = nearest;
    boat.force += (next - free) * (boat.mass / course.time_step);
}

/// `boat` has her present place, motion and wind.
pub(super) fn sail(course: &Course, boat: &mut Boat, helm: &Helm, is_touching: bool) {
    let dt = course.time_step;
    boat.rudder = stepped(boat.rudder, helm.tiller.clamp(-RIGHT_ANGLE, RIGHT_ANGLE), RUDDER_RATE * dt);
    boat.sheet = stepped(boat.sheet, helm.sheet.clamp(0.0, RIGHT_ANGLE), SHEET_RATE * dt);
    boat.board = stepped(boat.board, helm.board.clamp(0.0, 1.0), BOARD_RATE * dt);
    let (air, way) = (seen_along(boat.heading, boat.wind - boat.velocity), seen_along(boat.heading, boat.velocity));
    if (-HALF_TURN + BY_THE_LEE..0.0).contains(&(angle_of(-air) * boat.tack)) {
        boat.tack = -boat.tack;
    }
    let angle = apparent_angle(boat, air);
    boat.boom = if helm.backed != 0.0 { helm.backed } else { boat.tack * boat.sheet.min(angle) };

    let (mut of_air, mut force) = (Vec2::ZERO, -way * boat.mass);
    if boat.capsized > 0.0 {
        boat.capsized = (boat.capsized - dt).max(0.0);
        boat.heel = stepped(boat.heel, side_of(boat.heel) * RIGHT_ANGLE * (boat.capsized / 2.0).min(1.0), 2.0 * dt);
        boat.hike = 0.0;
    } else if helm.mode == ANCHORED {
        (boat.heel, boat.hike) = (stepped(boat.heel, 0.0, dt), 0.0);
    } else if course.model == MODEL_C {
        let sail = sail_force(boat, air, angle, helm.backed != 0.0);
        of_air = sail + windage(air);
        force = of_air + water_force(boat, way);
        roll(boat, sail, dt);
    } else {
        let (drive, next) = simple_motion(course, boat, air, way);
        (of_air, force) = (drive * boat.mass, (next - way) * (boat.mass / dt));
    }
    (boat.air_force, boat.force) = (boat.heading.rotate(of_air), boat.heading.rotate(force));
    meet_bank(course, boat);

    boat.is_fending = u32::from(is_touching || boat.clearance < SHOAL + 0.2);
    let mut spin = way.x * (2.0 * boat.rudder).sin() / TURNING_RADIUS;
    if is_nimble(course, boat) {
        spin = SPIN_AT_REST * boat.rudder;
    }
    boat.torque = boat.inertia * (if boat.capsized > 0.0 { 0.0 } else { spin } - boat.spin) / TURNING_LAG;
}
