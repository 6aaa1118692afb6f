//! For each boat: a plan five times a second, and a hand on the tiller and the sheet at every step.

use super::avoidance::{Outlook, choose, look_out};
use super::laser::{HEELING_ARM, best_boom, drawing_sail};
use super::navigation::{Aim, aim, heading_for, polar_speed};
use super::plane::*;
use super::records::*;
use super::sailing::{apparent_angle, is_nimble};
use glam::Vec2;

const MOST_TILLER: f32 = 0.55;
/// The angle at which the boom is held out to windward.
pub(crate) const BACKED: f32 = 1.4;
/// She starts her turns with this much room round her, or less if she has long waited for it; and breaks them off with
/// less than this.
const SPINNING_ROOM: f32 = 11.0;
const CRAMPED: f32 = 5.5;
/// The last boat stops this far past the line, and none sails on for longer than this.
const CLEAR_OF_LINE: f32 = 15.0;
const LONGEST_LAP_OF_HONOUR: f32 = 90.0;

/// The sheet that gives this share of the best drive, and no more than the crew can hold up; and the board for it.
pub(super) fn trim(course: &Course, boat: &Boat, helm: &mut Helm) {
    let air = seen_along(boat.heading, boat.wind - boat.velocity);
    let (angle, mut power) = (apparent_angle(boat, air), helm.power * (0.85 + 0.15 * helm.skill));
    let mut incidence = angle.min(RIGHT_ANGLE);
    if course.model == MODEL_B {
        // Where the derivative of sin(2 i) sin(a) - sin(i) cos(a) is zero.
        let (sine, cosine) = (angle.sin().max(1e-3), angle.cos());
        incidence = ((cosine + (cosine * cosine + 32.0 * sine * sine).sqrt()) / (8.0 * sine)).clamp(0.0, 1.0).acos();
    } else if course.model == MODEL_C {
        let heeling = drawing_sail(air, 1.0, angle, 1.0).length() * angle.cos().max(0.4) * HEELING_ARM;
        let held = boat.hiking * (2.0 - helm.skill) / heeling.max(1.0);
        power = power.min(held * (1.0 - 2.0 * helm.skill * (boat.heel * boat.tack - 0.15).max(0.0))).max(0.0);
        incidence = angle - best_boom(angle);
    }
    // Before the wind the boom can go out no further, and she slows by pulling it in.
    let is_hiding = helm.power == 0.0 && angle > 2.4;
    helm.sheet = if is_hiding { 0.0 } else { (angle - power * incidence).clamp(0.0, RIGHT_ANGLE) };
    if helm.mode != MANUAL {
        helm.board = (2.0 - 0.7 * off_wind(boat).abs()).clamp(0.3, 1.0);
    }
}

fn steer(course: &Course, boat: &Boat, helm: &mut Helm) {
    let (way, mut error) = (boat.velocity.dot(boat.heading), wrapped(helm.course - angle_of(boat.heading)));
    if helm.mode == SPINNING {
        error = helm.hand;
    }
    let is_nimble = is_nimble(course, boat);
    let (gain, most) = (2.2 / way.max(1.0), MOST_TILLER.min(1.5 / way.max(1.0)));
    helm.tiller = (gain * (error - 0.35 * boat.spin)).clamp(-most, most) * if is_nimble { 1.0 } else { side_of(way) };
    // Head to wind with no way on, she backs the sail, and steers astern until it will draw.
    let (off, slow) = (off_wind(boat).abs(), 0.12 * polar_speed(course, boat, course.beat));
    let is_stuck = !is_nimble && way < slow && off < course.beat - 0.1;
    if helm.mode == SAILING && is_stuck {
        helm.mode = IN_IRONS;
    } else if helm.mode == IN_IRONS && (is_nimble || off > course.beat - 0.05) {
        helm.mode = SAILING;
    }
    let is_backing = helm.mode == IN_IRONS || helm.mode == SPINNING && is_stuck;
    helm.backed = if is_backing && way > -3.0 * slow { -BACKED * boat.tack } else { 0.0 };
    if is_backing {
        helm.sheet = RIGHT_ANGLE;
    }
}

/// Before the gun she slows if she is early, and turns back if she would be over. Gives a heading and a power.
fn time_start(course: &Course, boat: &Boat, helm: &Helm, heading: f32, time: f32) -> Vec2 {
    let axis = course.route[0].axis;
    let (distance, closing) = (-boat.position.dot(axis), boat.velocity.dot(axis));
    let best = polar_speed(course, boat, wrapped(heading - angle_of(-boat.wind))) * toward(heading).dot(axis);
    if distance < 3.0 + 2.5 * closing.max(0.0) && distance < -time * closing.max(0.3) {
        let back = Aim { angle: angle_of(-axis), distance };
        return Vec2::new(heading_for(course, boat, helm, back, time), 1.0);
    }
    Vec2::new(heading, f32::from(distance > -time * closing.max(0.8 * best)))
}

/// The first to finish go furthest, to leave room for the rest.
fn go_to_berth(course: &Course, boat: &Boat, helm: &mut Helm, log: &Log, (racing, room): (u32, f32), time: f32) {
    let line = &course.route[course.last_leg as usize];
    if helm.berth == 0.0 {
        // She wants the tack that takes her from the line the faster.
        (helm.patience, helm.tacked_at) = (0.15, NEVER);
        helm.berth = CLEAR_OF_LINE + (racing as f32 * 60.0 / line.half_width).min(100.0);
    }
    let past = boat.position.dot(line.axis);
    let is_there = past > helm.berth || past > CLEAR_OF_LINE / 2.0 && boat.clearance < 10.0;
    if is_there && room > CRAMPED || time - log.finished_at > LONGEST_LAP_OF_HONOUR {
        (helm.mode, helm.tiller, helm.backed, helm.sheet) = (ANCHORED, 0.0, 0.0, RIGHT_ANGLE);
    }
}

/// She bears away first, so that she has way on for the tack.
fn take_turns(course: &Course, boat: &Boat, helm: &mut Helm, log: &Log, outlook: &Outlook, time: f32) {
    let has_way = boat.velocity.dot(boat.heading) > 0.5 * polar_speed(course, boat, course.beat);
    let needed = (SPINNING_ROOM - 0.05 * (time - log.penalised_at)).max(CRAMPED + 2.0);
    let is_out_of_the_way =
        log.leg >= course.last_leg || boat.position.distance(course.route[log.leg as usize].centre) > 25.0;
    if helm.mode == SAILING && log.owed > 0 && has_way && outlook.room > needed && is_out_of_the_way {
        (helm.mode, helm.hand) = (SPINNING, if log.turned.abs() > 1.0 { side_of(log.turned) } else { -boat.tack });
    } else if helm.mode == SPINNING && (log.owed == 0 || outlook.room < CRAMPED) {
        helm.mode = SAILING;
    }
}

pub(super) fn plan(
    course: &Course,
    helm: &mut Helm,
    id: u32,
    (boats, standings): (&[Boat], &[Standing]),
    log: &Log,
    time: f32,
) {
    if helm.mode == MANUAL && log.leg > course.last_leg {
        helm.mode = SAILING;
    }
    if helm.mode >= ANCHORED {
        return;
    }
    let (boat, outlook) = (&boats[id as usize], look_out(course, id, boats, standings, time));
    take_turns(course, boat, helm, log, &outlook, time);
    if helm.mode == SPINNING {
        (helm.course, helm.power) = (angle_of(boat.heading), 1.0);
        return;
    }
    let mut wanted = Vec2::new(heading_for(course, boat, helm, aim(course, boat, log, helm), time), 1.0);
    if time < 0.0 {
        wanted = time_start(course, boat, helm, wanted.x, time);
    }
    let side = |helm: &Helm| side_of(boat.wind.perp_dot(toward(helm.course)));
    let before = side(helm);
    choose(course, boat, helm, &outlook, wanted, log.owed > 0);
    if side(helm) != before {
        helm.tacked_at = time;
    }
    if log.leg > course.last_leg {
        let racing = standings.iter().filter(|other| other.state == RACING).count() as u32;
        go_to_berth(course, boat, helm, log, (racing, outlook.room), time);
    }
}

/// A person at the tiller may leave the sheet to the helm, by leaving it some power.
pub(super) fn work(course: &Course, boat: &Boat, helm: &mut Helm) {
    if helm.mode < ANCHORED || helm.mode == MANUAL && helm.power > 0.0 {
        trim(course, boat, helm);
    }
    if helm.mode < ANCHORED {
        steer(course, boat, helm);
    }
}
