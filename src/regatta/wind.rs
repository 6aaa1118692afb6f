//! The wind: a mean, and waves in its angle and its speed that travel down it.

use super::plane::{toward, wrapped};
use super::records::*;
use glam::Vec2;

fn waves(waves: &[Wave], place: Vec2, time: f32) -> f32 {
    let phase = |wave: &Wave| wave.phase + wave.frequency * time + wave.number.dot(place);
    waves.iter().map(|wave| wave.size * wrapped(2.0 * HALF_TURN * phase(wave)).sin()).sum()
}

/// The air's velocity.
pub(crate) fn wind_at(course: &Course, place: Vec2, time: f32) -> Vec2 {
    let angle = course.wind_angle + waves(&course.waves[..3], place, time);
    -toward(wrapped(angle)) * (course.wind_speed * (1.0 + waves(&course.waves[3..], place, time)))
}
