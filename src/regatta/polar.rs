//! A boat's steady speed at each angle to the wind, found by sailing her there from rest.

use super::helm::trim;
use super::plane::*;
use super::records::*;
use super::sailing::sail;
use glam::Vec2;

const TIME_STEP: f32 = 0.02;
const STEPS: u32 = 4000;
/// She points no further than this above her track.
const MOST_LEEWAY: f32 = 0.3;

/// A boat that has settled on a track.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Steady {
    /// Along the track; zero if she cannot hold it.
    pub speed: f32,
    pub leeway: f32,
    pub heel: f32,
    pub boom: f32,
}

/// On port tack, with her track this angle off the wind, and a helm of full skill. `boat` has her mass and her crew.
pub(crate) fn steady(model: u32, wind_speed: f32, mut boat: Boat, angle: f32) -> Steady {
    let mut course = bytemuck::zeroed_box::<Course>();
    (course.model, course.time_step) = (model, TIME_STEP);
    let mut helm = Helm { power: 1.0, skill: 1.0, ..bytemuck::Zeroable::zeroed() };
    (boat.wind, boat.velocity, boat.tack) = (Vec2::new(-wind_speed, 0.0), Vec2::ZERO, 1.0);
    let (track, mut leeway) = (toward(-angle), 0.0);
    for _ in 0..STEPS {
        boat.heading = toward(leeway - angle);
        trim(&course, &boat, &mut helm);
        sail(&course, &mut boat, &helm, false);
        boat.velocity += boat.force * (TIME_STEP / boat.mass);
        let way = seen_along(boat.heading, boat.velocity);
        if way.x > 0.1 * wind_speed {
            leeway += ((-angle_of(way)).clamp(-MOST_LEEWAY, MOST_LEEWAY) - leeway) * (TIME_STEP / 4.0);
        }
    }
    let way = seen_along(track, boat.velocity);
    match way.x > 0.0 && way.y.abs() < 0.03 * way.x && boat.capsizes == 0 {
        true => Steady { speed: way.x, leeway, heel: boat.heel, boom: boat.boom },
        false => Steady::default(),
    }
}
