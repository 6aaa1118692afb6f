//! The shape of a Laser and her wake. Her axes are forward, up and to starboard, from her centre at the waterline.

use crate::regatta::in_world;
use crate::regatta::records::{Boat, HALF_LENGTH};
use crate::render::palette::Colour;
use crate::render::scenery::Scenery;
use glam::{Affine3A, Quat, Vec3, vec3};

const LEAST_PIXELS: f32 = 3.5;
const DECK: Colour = [248, 246, 238];
const SPAR: Colour = [70, 72, 78];
const FOIL: Colour = [235, 215, 150];
const SKIN: Colour = [226, 178, 140];
const FOAM: Colour = [206, 228, 240];
/// Stations from the bow, and half the beam at each.
const OUTLINE: [(f32, f32); 6] = [(2.115, 0.0), (1.6, 0.3), (0.8, 0.57), (-0.2, 0.685), (-1.3, 0.63), (-2.115, 0.5)];
const MAST: f32 = 1.15;
const FREEBOARD: f32 = 0.28;
/// The heights of the boom and the masthead, and the boom's length.
const RIG: [f32; 3] = [0.95, 6.05, 2.74];

/// `pivot` and `facing` are her body's.
pub(super) fn add(scenery: &mut Scenery, boat: &Boat, (pivot, facing): (Vec3, Quat), colour: Colour, is_rigged: bool) {
    wake(scenery, boat, pivot, facing);
    let heeled = facing * Quat::from_rotation_x(boat.heel);
    let upright = Affine3A::from_rotation_translation(heeled, Vec3::Y * (0.3 * boat.heel.sin().abs()));
    let mut brush = scenery.brush(pivot, LEAST_PIXELS, upright);
    let outline = OUTLINE.into_iter().chain(OUTLINE[1..].iter().rev().map(|&(along, half)| (along, -half)));
    let deck: Vec<Vec3> = outline.map(|(along, half)| vec3(along, FREEBOARD, half)).collect();
    let keel: Vec<Vec3> = deck.iter().map(|corner| vec3(0.9 * corner.x - 0.1, -0.1, 0.7 * corner.z)).collect();
    brush.face(&deck, DECK);
    brush.face(&keel, colour);
    brush.wall([&keel, &deck], colour);
    let cockpit = [(0.1, 0.28), (-1.5, 0.28), (-1.5, -0.28), (0.1, -0.28)];
    brush.face(&cockpit.map(|(x, z)| vec3(x, FREEBOARD + 0.02, z)), colour);
    let tip = -0.1 - 0.68 * boat.board;
    let board = [(0.5, tip + 1.15), (0.18, tip + 1.15), (0.1, tip), (0.35, tip)];
    brush.face(&board.map(|(x, y)| vec3(x, y, 0.0)), FOIL);

    // She sits to windward, and leans out as she hikes.
    let seat = vec3(-0.5, FREEBOARD + 0.1, -0.55 * (0.5 * boat.tack + boat.hike).clamp(-1.0, 1.0));
    let lean = Quat::from_rotation_x(-1.15 * boat.hike) * Vec3::Y;
    brush.rod([vec3(-0.4, FREEBOARD, -0.3 * seat.z), seat], [0.09, 0.15], SPAR);
    brush.rod([seat, seat + 0.58 * lean], [0.17, 0.2], [200, 40, 40]);
    brush.rod([seat + 0.6 * lean, seat + 0.82 * lean], [0.1, 0.11], SKIN);
    brush.rod([vec3(MAST, FREEBOARD, 0.0), vec3(MAST, RIG[1], 0.0)], [0.04, 0.025], SPAR);
    let masthead = vec3(MAST, RIG[1] + 0.1, 0.0);
    let streaming = facing.inverse() * in_world((boat.wind - boat.velocity).normalize_or_zero());
    brush.face(&[masthead, masthead + 0.2 * Vec3::Y, masthead + 0.7 * streaming], [200, 40, 40]);

    brush.axes =
        upright * Affine3A::from_rotation_translation(Quat::from_rotation_y(-boat.rudder), Vec3::X * -HALF_LENGTH);
    brush.face(&[vec3(0.0, 0.4, 0.0), vec3(-0.26, 0.4, 0.0), vec3(-0.34, -0.5, 0.0), vec3(-0.12, -0.5, 0.0)], FOIL);
    brush.rod([vec3(-0.1, 0.42, 0.0), vec3(1.0, 0.46, 0.0)], [0.03, 0.02], SPAR);

    brush.axes = upright * Affine3A::from_rotation_translation(Quat::from_rotation_y(boat.boom), Vec3::X * MAST);
    brush.rod([Vec3::Y * RIG[0], vec3(-RIG[2], RIG[0], 0.0)], [0.035; 2], SPAR);
    let belly = 0.1 * boat.tack;
    let seam = |share: f32| {
        let (height, chord) = (RIG[0] + share * (RIG[1] - RIG[0]), RIG[2] * (1.0 - share) * (1.0 + 0.25 * share));
        [vec3(0.0, height, 0.0), vec3(-0.4 * chord, height, belly * chord), vec3(-chord, height, 0.0)]
    };
    for (panel, shares) in [0.0, 0.3, 0.55, 0.75, 1.0].windows(2).enumerate().filter(|_| is_rigged) {
        let ([a, b, c], [d, e, f], cloth) =
            (seam(shares[0]), seam(shares[1]), if panel % 2 == 1 { colour } else { DECK });
        brush.face(&[a, b, e, d], cloth);
        brush.face(&[b, c, f, e], cloth);
    }
}

/// Two streaks, along the arc that she would have sailed at her present speed and spin.
fn wake(scenery: &mut Scenery, boat: &Boat, pivot: Vec3, facing: Quat) {
    let way = facing.inverse() * in_world(boat.velocity);
    let mut brush = scenery.brush(pivot, 0.0, Affine3A::from_quat(facing));
    for side in [-1.0, 1.0].into_iter().filter(|_| way.x > 0.2) {
        let (mut centre, mut last) = (vec3(-HALF_LENGTH, 0.02, 0.0), None);
        for age in (0..=8_u8).map(|step| f32::from(step) / 8.0) {
            let turn = Quat::from_rotation_y(-1.5 * boat.spin * age);
            let across = |width: f32| centre + turn * Vec3::Z * (side * (0.4 + 0.45 * way.x * age + width));
            let edge = [across(0.0), across(0.1 * way.x * (1.0 - age))];
            last.replace(edge).into_iter().for_each(|[a, b]| brush.face(&[a, b, edge[1], edge[0]], FOAM));
            centre -= turn * way * 0.5;
        }
    }
}
