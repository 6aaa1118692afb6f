//! A regatta's scenery at one step: the bank, the wind, the buoys, the boats and the leader board.

mod dinghy;

use super::palette::Colour;
use super::scenery::Scenery;
use crate::analysis::regatta::race_clock;
use crate::model::State;
use crate::regatta::records::{ANCHORED, BUOY_RADIUS, HEADLAND, MANUAL};
use crate::regatta::{Fleet, Regatta, in_world, wind::wind_at};
use crate::scenario::regatta::{KNOT, Race, boat_colour};
use crate::simulation::Simulation;
use glam::{Affine3A, DVec2, Vec3, vec3};

pub(super) const WATER: Colour = [112, 168, 204];
const GRASS: Colour = [158, 186, 118];
const EARTH: Colour = [190, 170, 124];
/// An arrow in the deepest lull, and in the strongest gust.
const ARROWS: [Colour; 2] = [[84, 140, 184], [16, 52, 104]];
const BANK_HEIGHT: f32 = 0.6;
/// The most arrows along a side, and the boats on the leader board.
const MOST_ARROWS: f64 = 40.0;
const LEADERS: usize = 10;

/// In strips from west to east, each of which the same edges cross from side to side.
fn land(scenery: &mut Scenery, race: &Race, far: f64) {
    let mut brush = scenery.brush(Vec3::ZERO, 0.0, Affine3A::IDENTITY);
    let raised = |place: DVec2, height: f32| race.point(place).as_vec3().with_y(height);
    for [a, b] in race.bank.edges() {
        brush.face(&[raised(a, 0.0), raised(b, 0.0), raised(b, BANK_HEIGHT), raised(a, BANK_HEIGHT)], EARTH);
    }
    let mut cuts: Vec<f64> = race.bank.0.iter().map(|corner| corner.y).chain([-far, far]).collect();
    cuts.sort_by(f64::total_cmp);
    for strip in cuts.windows(2).filter(|strip| strip[0] < strip[1] && !race.bank.0.is_empty()) {
        let crossing = race.bank.edges().filter(|[a, b]| a.y.min(b.y) <= strip[0] && a.y.max(b.y) >= strip[1]);
        let sides = crossing.map(|[a, b]| [0, 1].map(|end| a.x + (strip[end] - a.y) / (b.y - a.y) * (b.x - a.x)));
        let mut sides: Vec<[f64; 2]> = sides.chain([[-far; 2], [far; 2]]).collect();
        sides.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
        for [west, east] in sides.as_chunks().0 {
            let corners = [(west[0], strip[0]), (east[0], strip[0]), (east[1], strip[1]), (west[1], strip[1])];
            brush.face(&corners.map(|corner| raised(corner.into(), BANK_HEIGHT)), GRASS);
        }
    }
}

fn arrows(scenery: &mut Scenery, race: &Race, regatta: &Regatta, step: u32, [low, high]: [DVec2; 2]) {
    let spacing = ((high - low).max_element() / MOST_ARROWS).max(15.0);
    let count = ((high - low) / spacing).as_uvec2() + 1;
    let places =
        (0..count.element_product()).map(|at| low + spacing * DVec2::new((at % count.x).into(), (at / count.x).into()));
    for place in places {
        let wind = in_world(wind_at(&regatta.course, place.as_vec2(), regatta.time_at(step))) / race.wind_speed as f32;
        let gust = (0.5 + (wind.length() - 1.0) / (2.0 * race.wind_gust.max(0.1) as f32)).clamp(0.0, 1.0);
        let colour =
            [0, 1, 2].map(|at| (f32::from(ARROWS[0][at]) * (1.0 - gust) + f32::from(ARROWS[1][at]) * gust) as u8);
        let (along, mut brush) =
            (wind * (0.15 * spacing as f32), scenery.brush(race.point(place).as_vec3(), 0.0, Affine3A::IDENTITY));
        let (across, lift) = (0.4 * along.cross(Vec3::Y), 0.01 * Vec3::Y);
        brush.face(&[along, across - along, -0.5 * along, -across - along].map(|corner| corner + lift), colour);
    }
}

fn board(race: &Race, regatta: &Regatta, fleet: &Fleet, step: u32) -> Vec<(Option<Colour>, String)> {
    let (course, time) = (&regatta.course, regatta.time_at(step));
    let wind = -wind_at(course, glam::Vec2::ZERO, time);
    let bearing = wind.x.atan2(wind.y).to_degrees().round().rem_euclid(360.0) + 0.0;
    let heading =
        format!("{}   wind {:.1} kn, {bearing:03}°", race_clock(time.into()), f64::from(wind.length()) / KNOT);
    let line = |(place, number): (usize, usize)| {
        let log = &fleet.logs[number];
        let next = course.route[log.leg.min(course.last_leg) as usize..].iter().find(|each| each.kind != HEADLAND);
        let doing = match log.leg {
            leg if leg > course.last_leg => race_clock(log.finished_at.into()),
            _ if fleet.boats[number].capsized > 0.0 => "capsized".to_owned(),
            _ if log.owed > 0 => {
                format!("owes {} turn{}, rule {}", log.owed, if log.owed > 1 { "s" } else { "" }, log.rule)
            }
            0 => "to start".to_owned(),
            _ => match next.map_or(0, |each| each.left as usize) {
                0 | 1 => "to the line".to_owned(),
                buoy => format!("to {}", race.buoys[buoy].name.chars().take(24).collect::<String>()),
            },
        };
        let you = if fleet.helms[number].mode == MANUAL { " (you)" } else { "" };
        (Some(boat_colour(number)), format!("{}. boat{}{you}   {doing}", place + 1, number + 1))
    };
    let order = regatta.order(fleet).into_iter().enumerate();
    let shown = order.filter(|(place, number)| *place < LEADERS || fleet.helms[*number].mode == MANUAL);
    [(None, heading)].into_iter().chain(shown.map(line)).collect()
}

pub(super) fn scenery(Simulation { scene, model, regatta, .. }: &Simulation, state: &State) -> Option<Scenery> {
    let (race, regatta) = scene.race.as_ref().zip(regatta.as_deref())?;
    let (fleet, mut scenery) = (Fleet::of(&state.controller_state), Scenery::default());
    let centres: Vec<Vec3> = state.poses.iter().map(|pose| pose.position(model.setup.unit).as_vec3()).collect();
    let anchors = race.buoys.iter().map(|buoy| buoy.anchor);
    let (low, high) = anchors.fold((DVec2::MAX, DVec2::MIN), |(low, high), place| (low.min(place), high.max(place)));
    let margin = 0.3 * (high - low).max_element() + 30.0;
    land(&mut scenery, race, 20.0 * race.bank.0.iter().map(|corner| corner.length()).fold(0.0, f64::max));
    arrows(&mut scenery, race, regatta, state.step, [low - margin, high + margin]);
    for ((buoy, label), &centre) in race.buoys.iter().zip(race.labels()).zip(&centres[fleet.boats.len()..]) {
        let (mut brush, top) = (scenery.brush(centre, 11.0, Affine3A::IDENTITY), 0.05 + 1.6 * buoy.buoyancy as f32);
        brush.rod([vec3(0.0, top - 1.65, 0.0), vec3(0.0, top, 0.0)], [BUOY_RADIUS; 2], buoy.colour);
        scenery.labels.extend((!label.is_empty()).then_some((centre + top * Vec3::Y, label)));
    }
    let ends = [0, 1].map(|end| race.point(race.buoys[end].anchor).as_vec3());
    for dash in (0..20_u8).map(|dash| ends[0].lerp(ends[1], (f32::from(dash) + 0.5) / 20.0)) {
        let along = 0.2 * (ends[1] - ends[0]).normalize();
        let corners = [along, along.cross(Vec3::Y), -along, -along.cross(Vec3::Y)].map(|corner| corner.with_y(0.03));
        scenery.brush(dash, 8.0, Affine3A::IDENTITY).face(&corners, [255; 3]);
    }
    for (number, (boat, helm)) in fleet.boats.iter().zip(fleet.helms).enumerate() {
        let placed = (centres[number], state.poses[number].orientation);
        dinghy::add(&mut scenery, boat, placed, boat_colour(number), helm.mode != ANCHORED);
    }
    Some(Scenery { centres, board: board(race, regatta, &fleet, state.step), ..scenery })
}
