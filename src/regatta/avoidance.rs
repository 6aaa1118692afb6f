//! Chooses among headings, by sailing each a few seconds ahead in the mind, past the nearest boats, buoys and bank.
//!
//! A boat that must keep clear looks far ahead and wants a wide gap. One with right of way holds on until late (rule 14),
//! unless she would change course (16) or tack (13, 15).

use super::navigation::polar_speed;
use super::plane::*;
use super::records::*;
use super::rules::{Party, burden};
use super::sailing::{SPIN_AT_REST, TURNING_RADIUS, is_nimble};
use glam::Vec2;

const LOOKS: u32 = 14;
/// The time between looks, at this speed or more. Slower, she looks as far ahead and not as soon.
const LOOK_TIME: f32 = 0.4;
const LOOK_SPEED: f32 = 2.0;
const HAZARDS: usize = 8;
const EDGES: usize = 6;
/// The gaps that she wants, in m.
const WIDE_GAP: f32 = 2.5;
const NARROW_GAP: f32 = 1.0;
const BANK_GAP: f32 = 3.0;
/// From the heading that she wants.
const OFFSETS: [f32; 16] =
    [0.0, 0.12, -0.13, 0.26, -0.27, 0.45, -0.46, 0.7, -0.71, 1.0, -1.01, 1.5, -1.51, 2.2, -2.21, 3.0];

#[derive(Clone, Copy, Default)]
struct Hazard {
    position: Vec2,
    velocity: Vec2,
    /// Zero for a buoy.
    heading: Vec2,
    is_burden: bool,
    /// How soon it may matter, as a distance.
    rank: f32,
}

/// What is near a boat, nearest first.
pub(super) struct Outlook {
    hazards: [Hazard; HAZARDS],
    hazard_count: usize,
    edges: [(f32, u32); EDGES],
    edge_count: usize,
    look_time: f32,
    /// The distance to the nearest boat, buoy or bank.
    pub room: f32,
}

/// Puts an item among the first `count` of a sorted list, of which the last may fall off.
fn insert<T: Copy>(list: &mut [T], count: &mut usize, item: T, rank: impl Fn(&T) -> f32) {
    let at = list[..*count].iter().take_while(|other| rank(other) <= rank(&item)).count();
    *count = (*count + 1).min(list.len());
    if at < *count {
        list.copy_within(at..*count - 1, at + 1);
        list[at] = item;
    }
}

pub(super) fn look_out(course: &Course, id: u32, boats: &[Boat], standings: &[Standing], time: f32) -> Outlook {
    let party = |id: u32| Party { boat: &boats[id as usize], standing: &standings[id as usize], id };
    let boat = &boats[id as usize];
    let speed = polar_speed(course, boat, RIGHT_ANGLE);
    let look_time = LOOK_TIME * (LOOK_SPEED / speed.max(0.1)).clamp(1.0, 4.0);
    let range = 10.0 + LOOKS as f32 * look_time * speed;
    let (hazards, edges) = ([Hazard::default(); HAZARDS], [(0.0, 0); EDGES]);
    let mut outlook = Outlook { hazards, hazard_count: 0, edges, edge_count: 0, look_time, room: 1e6 };
    for number in (0..course.boats + course.buoy_count).filter(|number| *number != id) {
        let mut hazard = match boats.get(number as usize) {
            Some(&Boat { position, velocity, heading, .. }) => {
                Hazard { position, velocity, heading, ..Hazard::default() }
            }
            None => Hazard { position: course.buoys[(number - course.boats) as usize].anchor, ..Hazard::default() },
        };
        let span = hazard.position - boat.position;
        outlook.room = outlook.room.min(span.length());
        hazard.rank = span.length().min((span + (hazard.velocity - boat.velocity) * (5.0 * look_time)).length() + 2.0);
        if hazard.rank < range {
            hazard.is_burden = number >= course.boats
                || standings[number as usize].state != RACING
                || burden(course, party(id), party(number), time) > 0;
            insert(&mut outlook.hazards, &mut outlook.hazard_count, hazard, |each| each.rank);
        }
    }
    for edge in 0..if boat.clearance < range { course.bank_count } else { 0 } {
        let distance = from_edge(course, edge, boat.position).length();
        outlook.room = outlook.room.min(distance + HALF_LENGTH);
        if distance < range {
            insert(&mut outlook.edges, &mut outlook.edge_count, (distance, edge), |each| each.0);
        }
    }
    outlook
}

/// It grows as a gap closes on what is wanted, and leaps when none is left.
fn worry(gap: f32, wanted: f32) -> f32 {
    let short = (1.0 - gap / wanted).max(0.0);
    short * short + 3.0 * (0.3 - gap).max(0.0)
}

/// Whether the shorter turn to a heading passes through the wind.
fn is_a_tack(boat: &Boat, heading: f32) -> bool {
    let off = off_wind(boat);
    off * (off - wrapped(heading - angle_of(boat.heading))) < 0.0
}

fn risk(course: &Course, boat: &Boat, outlook: &Outlook, goal: f32, power: f32, wants_room: bool) -> f32 {
    let (upwind, dt) = (angle_of(-boat.wind), outlook.look_time);
    let (mut position, mut angle, mut speed) = (boat.position, angle_of(boat.heading), boat.velocity.dot(boat.heading));
    let (turn, tacks, mut sum) = (wrapped(goal - angle), is_a_tack(boat, goal), 0.0);
    let goal = angle + turn;
    let mut is_aground = false;
    for look in 0..LOOKS {
        let mut spin = (0.8 * speed.abs() / TURNING_RADIUS).min(0.9);
        if is_nimble(course, boat) {
            spin = 0.5 * SPIN_AT_REST;
        }
        // The first look is spent in putting the helm over.
        let before = angle;
        angle = if look == 0 { angle + boat.spin * LOOK_TIME * 0.7 } else { stepped(angle, goal, spin * dt) };
        let best = power * polar_speed(course, boat, wrapped(angle - upwind));
        speed += (best - speed) * (dt / if best > speed { 3.0 } else { 4.0 });
        if !is_aground {
            position += toward(0.5 * (before + angle)) * (speed * dt);
        }
        let (heading, soon) = (toward(angle), 1.0 - look as f32 / LOOKS as f32);
        for hazard in &outlook.hazards[..outlook.hazard_count] {
            let span = hazard.position + hazard.velocity * ((look + 1) as f32 * dt) - position;
            let distance = span.length().max(1e-3);
            let is_buoy = hazard.heading == Vec2::ZERO;
            let reach = if is_buoy { BUOY_RADIUS } else { hull_reach(hazard.heading, span / distance) };
            let gap = distance - reach - hull_reach(heading, span / distance);
            sum += match () {
                () if is_buoy => soon * soon * worry(gap, NARROW_GAP),
                () if wants_room => soon * worry(gap, 3.0 * WIDE_GAP),
                () if hazard.is_burden || tacks => soon * worry(gap, WIDE_GAP),
                () => (2.0 * soon - if turn.abs() > 0.3 { 0.6 } else { 1.0 }).clamp(0.0, 1.0) * worry(gap, NARROW_GAP),
            };
        }
        let gap = outlook.edges[..outlook.edge_count].iter().map(|edge| from_edge(course, edge.1, position).length());
        let gap = gap.fold(1e6, f32::min) - SHOAL;
        is_aground |= gap < -0.5;
        sum += 2.0 * soon * worry(gap, if wants_room { 3.0 * BANK_GAP } else { BANK_GAP });
    }
    sum
}

/// Sets the helm's course and power: as near to those wanted as is safe.
pub(super) fn choose(course: &Course, boat: &Boat, helm: &mut Helm, outlook: &Outlook, wanted: Vec2, wants_room: bool) {
    let (upwind, speed) = (angle_of(-boat.wind), boat.velocity.dot(boat.heading));
    let beat_speed = polar_speed(course, boat, course.beat);
    let can_tack = is_nimble(course, boat) || speed > 0.55 * beat_speed || off_wind(boat).abs() < course.beat - 0.25;
    let is_beating = wrapped(wanted.x - upwind).abs() < course.beat + 0.2;
    let (mut least, held) = (1e9, helm.course);
    for number in 0..23 {
        let (heading, power) = match number {
            0..16 => (wanted.x + OFFSETS[number], wanted.y),
            16 => (upwind + course.beat, wanted.y),
            17 => (upwind - course.beat, wanted.y),
            18 => (held, wanted.y),
            19 => (angle_of(boat.heading), wanted.y),
            _ => (wanted.x + OFFSETS[[0, 5, 6][number - 20]], 0.0),
        };
        let (off, tacks) = (wrapped(heading - upwind).abs(), is_a_tack(boat, heading));
        let can_slow = course.model != MODEL_A && speed > 0.3 * beat_speed && !(2.0..=2.7).contains(&off) && !tacks;
        if off < course.beat - 0.15 || tacks && !can_tack || number >= 20 && !can_slow {
            continue;
        }
        let mut cost = wrapped(heading - wanted.x).abs();
        if is_beating && (number == 16 || number == 17) {
            cost = cost.min(0.7);
        }
        cost += 0.25 * wrapped(heading - held).abs() + if number >= 20 { 0.35 } else { 0.0 } + 0.01 * number as f32;
        if cost < least && outlook.hazard_count + outlook.edge_count > 0 {
            cost += risk(course, boat, outlook, heading, power, wants_room);
        }
        if cost < least {
            (least, helm.course, helm.power) = (cost, wrapped(heading), power);
        }
    }
}
