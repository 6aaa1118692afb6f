//! Model C: the forces on a Laser, from the coefficients of its sail and hull. docs/regatta.md gives their sources.
//!
//! Vectors are along the boat and to port.

use super::plane::toward;
use super::records::*;
use glam::Vec2;

/// Half the densities of air and of fresh water.
const HALF_AIR: f32 = 0.6125;
const HALF_WATER: f32 = 500.0;
const SAIL_AREA: f32 = 7.06;
const SAIL_SPAN: f32 = 5.1;
const BOARD_AREA: f32 = 0.2;
const BOARD_SPAN: f32 = 0.68;
const RUDDER_AREA: f32 = 0.09;
/// Drag areas: of the hull and crew in the air, of both foils, and of the hull sideways.
const WINDAGE: f32 = 0.5;
const FOIL_DRAG: f32 = 0.0049;
const BROADSIDE: f32 = 0.3;
/// The coefficient of a stalled sail or foil, square to the flow.
const PLATE: f32 = 1.345;
pub(super) const HEELING_ARM: f32 = 2.9;

/// The apparent wind's angle in degrees, and the best lift and its viscous drag there.
const SAIL: [[f32; 3]; 8] = [
    [0.0, 0.0, 0.033],
    [7.0, 0.862, 0.033],
    [12.0, 1.164, 0.033],
    [28.0, 1.347, 0.033],
    [60.0, 1.239, 0.113],
    [90.0, 1.125, 0.383],
    [120.0, 0.838, 0.704],
    [180.0, -0.112, 1.345],
];
/// The hull's drag area at each knot from 2 to 9.
const HULL: [f32; 8] = [0.0125, 0.0132, 0.0157, 0.0207, 0.0241, 0.0243, 0.0221, 0.0206];
const KNOT: f32 = 0.514_444;

/// The boom's angle that the coefficients are taken to be for.
pub(super) fn best_boom(angle: f32) -> f32 {
    (angle - 0.35).max(0.3 * angle).min(RIGHT_ANGLE)
}

/// The sail's force. `angle` is that of the apparent wind, and `power` the share of its best incidence that it has.
pub(super) fn drawing_sail(air: Vec2, tack: f32, angle: f32, power: f32) -> Vec2 {
    let degrees = angle.to_degrees();
    let row = (1..7).filter(|row| SAIL[*row][0] < degrees).count();
    let ([start, lift, drag], [end, next_lift, next_drag]) = (SAIL[row], SAIL[row + 1]);
    let share = (degrees - start) / (end - start);
    let lift = power * (lift + share * (next_lift - lift));
    let viscous = SAIL[0][2] + power * (drag + share * (next_drag - drag) - SAIL[0][2]);
    let induced = lift * lift * SAIL_AREA / (HALF_TURN * SAIL_SPAN * SAIL_SPAN);
    (air.perp() * (tack * lift) + air * (viscous + induced)) * (HALF_AIR * SAIL_AREA * air.length())
}

/// Eased, the sail loses power with its incidence. Sheeted too hard, or backed, it stalls and is a flat plate.
pub(super) fn sail_force(boat: &Boat, air: Vec2, angle: f32, is_backed: bool) -> Vec2 {
    let (incidence, best) = (angle - boat.tack * boat.boom, (angle - best_boom(angle)).max(1e-3));
    let stall = if is_backed { 1.0 } else { ((incidence - best) / 0.6).clamp(0.0, 1.0) };
    let normal = -toward(boat.boom).perp();
    let plate = normal * (PLATE * HALF_AIR * SAIL_AREA * air.length() * air.dot(normal));
    drawing_sail(air, boat.tack, angle, (incidence / best).clamp(0.0, 1.0)).lerp(plate, stall) * boat.heel.cos()
}

pub(super) fn windage(air: Vec2) -> Vec2 {
    air * (HALF_AIR * WINDAGE * air.length())
}

/// The drag of the hull and foils, and the foils' lift against leeway with its induced drag. The hull doubles the board's
/// aspect ratio, and the rudder is taken to be as good a foil.
pub(super) fn water_force(boat: &Boat, way: Vec2) -> Vec2 {
    let speed = way.length().max(1e-6);
    let knots = (speed / KNOT - 2.0).clamp(0.0, 6.999);
    let hull = HULL[knots as usize] + knots.fract() * (HULL[knots as usize + 1] - HULL[knots as usize]);
    let area = BOARD_AREA * boat.board + RUDDER_AREA;
    let aspect = 2.0 * BOARD_SPAN * BOARD_SPAN / BOARD_AREA * boat.board.max(0.3);
    let lift = (2.0 * HALF_TURN / (1.0 + 2.0 / aspect) * way.y / speed).clamp(-1.0, 1.0) * way.x / speed;
    let brake = PLATE * RUDDER_AREA * boat.rudder.sin().abs().powi(3);
    let drag = hull + FOIL_DRAG * area / (BOARD_AREA + RUDDER_AREA) + brake + area * lift * lift / (HALF_TURN * aspect);
    let sideways = Vec2::Y * ((BROADSIDE + PLATE * area) * way.y * way.y.abs());
    -HALF_WATER * ((way * drag + way.perp() * (area * lift)) * speed + sideways)
}
