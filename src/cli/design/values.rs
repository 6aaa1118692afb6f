//! Reads the values of the flags of `crumple design`, as people type them.

use crate::cli::common::within;
use crate::scenario::units::{Dimension, STANDARD_GRAVITY};
use crate::study::design::{Footprint, Obstacle};
use glam::DVec3;
use std::f64::consts::FRAC_PI_2;

pub(super) const SPEEDS: [f64; 2] = [0.0, 100.0];
/// An elephant's, in m.
const OBSTACLE_LENGTH: f64 = 3.0;

/// A value, and its text, whose unit the report takes up.
#[derive(Clone)]
pub(super) struct Typed<T> {
    pub value: T,
    pub text: String,
}

pub(super) fn typed<T>(read: fn(&str) -> Result<T, String>) -> impl Fn(&str) -> Result<Typed<T>, String> + Clone {
    move |text| Ok(Typed { value: read(text)?, text: text.to_owned() })
}

pub(super) fn length(text: &str) -> Result<f64, String> {
    within(text, Dimension::Length, [0.0, 1000.0])
}

pub(super) fn share(text: &str) -> Result<f64, String> {
    within(text, Dimension::Number, [0.0, 0.5]).map_err(|error| format!("{error}; write a percentage as 5%"))
}

/// A bare number is in g.
pub(super) fn limit(text: &str) -> Result<f64, String> {
    within(text.trim_end_matches(['g', 'G']), Dimension::Number, [0.1, 1000.0]).or_else(|error| {
        within(text, Dimension::Acceleration, [1.0, 1e4])
            .ok()
            .filter(|_| text.contains('/'))
            .map(|limit| limit / STANDARD_GRAVITY)
            .ok_or(error)
    })
}

/// A bare number is in radians up to `sure`, and in degrees if it is too large for radians.
pub(super) fn angle(text: &str, [sure, most]: [f64; 2]) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(bare) if bare > most => within(&format!("{text} deg"), Dimension::Angle, [0.0, most]),
        Ok(bare) if bare > sure => Err(format!("the angle {bare} needs its unit: deg or rad")),
        _ => within(text, Dimension::Angle, [0.0, most]),
    }
}

/// Semicolons between the values leave the comma free for decimals.
pub(super) fn parts(text: &str) -> Vec<&str> {
    let text = text.trim_matches(['[', ']', ' ']);
    text.split(if text.contains([';', 'x', '×']) { &[';', 'x', '×'][..] } else { &[','] }).collect()
}

/// In `20 x 6 ft` the unit is that of all.
pub(super) fn lengths(text: &str) -> Result<Vec<f64>, String> {
    let (parts, is_digit) = (parts(text), |each: char| each.is_ascii_digit());
    if text.contains(',')
        && parts.len() == 2
        && !text.contains(['.', ';', 'x', '×'])
        && parts[0].ends_with(is_digit)
        && parts[1].starts_with(is_digit)
        && !text.ends_with(is_digit)
    {
        return Err(
            "its comma may part two lengths, or mark decimals; write a point, or give each length its unit".to_owned()
        );
    }
    let is_shared =
        text.contains(['x', '×']) && parts[..parts.len() - 1].iter().all(|part| part.trim().ends_with(is_digit));
    let unit = parts[parts.len() - 1].rsplit(is_digit).next().filter(|_| is_shared).unwrap_or_default();
    parts
        .iter()
        .map(|part| length(&if part.trim().ends_with(is_digit) { format!("{part}{unit}") } else { (*part).to_owned() }))
        .collect()
}

pub(super) fn rider_size(text: &str) -> Result<DVec3, String> {
    match lengths(text)?[..] {
        [x, y, z] if [x, y, z].iter().all(|side| (0.1..=20.0).contains(side)) => Ok(DVec3::new(x, y, z)),
        _ => Err("give a length, a height and a width from 0.1 to 20 m, such as 1.8,0.3,0.6".to_owned()),
    }
}

pub(super) fn ramp(text: &str) -> Result<[f64; 3], String> {
    let [speed, slope, height] = parts(text)[..] else {
        return Err("give three values, such as \"45 mph,25 deg,1.5 m\"".to_owned());
    };
    Ok([within(speed, Dimension::Speed, [0.1, SPEEDS[1]])?, angle(slope, [0.95, 0.95 * FRAC_PI_2])?, length(height)?])
}

pub(super) fn obstacle(text: &str) -> Result<Obstacle, String> {
    match lengths(text)?[..] {
        [height] => Ok(Obstacle { height, length: OBSTACLE_LENGTH, distance: None }),
        [height, length] => Ok(Obstacle { height, length, distance: None }),
        [height, length, distance] => Ok(Obstacle { height, length, distance: Some(distance) }),
        _ => Err("give one to three lengths, such as \"3 m,2.5 m,12 m\"".to_owned()),
    }
}

pub(super) fn footprint(text: &str) -> Result<Footprint, String> {
    if parts(text).len() == 2 {
        return lengths(text).map(|sides| Footprint { length: sides[0], width: sides[1], ..Footprint::ANY });
    }
    let unit = text.trim_start_matches(|each: char| each.is_ascii_digit() || ". ".contains(each));
    let metres = match unit.strip_suffix(['2', '²']) {
        Some(side) => length(&format!("1 {}", side.trim_end_matches('^'))).ok(),
        None => unit.is_empty().then_some(1.0),
    };
    let area = metres
        .zip(text[..text.len() - unit.len()].trim().parse::<f64>().ok())
        .map(|(metres, area)| area * metres * metres);
    area.map(|area| Footprint { area, ..Footprint::ANY })
        .ok_or("give a length and a width, such as 20x6, or an area, such as \"120 m2\"".to_owned())
}

pub(super) fn entry(text: &str) -> Result<[f64; 2], String> {
    match lengths(text)?[..] {
        [both] => Ok([both; 2]),
        [along, across] => Ok([along, across]),
        _ => Err("give one or two lengths, such as 0.5,0.25".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_read_as_people_type_them() {
        assert_eq!(lengths("2 x 1,5 x 1 ft").unwrap(), [0.6096, 1.5 * 0.3048, 0.3048]);
        assert_eq!(lengths("[1 m, 2, 30 cm]").unwrap(), [1.0, 2.0, 0.3]);
        assert_eq!([limit("15"), limit("15 g"), limit("9.80665 m/s2")], [Ok(15.0), Ok(15.0), Ok(1.0)]);
        assert_eq!(
            [angle("25", [0.95, 1.5]), angle("25 deg", [0.95, 1.5]), angle("0.4", [0.95, 1.5])]
                .map(|angle| (angle.unwrap() * 100.0).round()),
            [44.0, 44.0, 40.0]
        );
        assert_eq!([footprint("120"), footprint("120 m²")].map(|most| most.unwrap().area), [120.0; 2]);
        assert!(
            obstacle("3,2 m").is_err()
                && obstacle("3.2,250 cm").unwrap().height == 3.2
                && footprint("120 m").is_err()
                && share("5").is_err()
                && limit("-1").is_err()
        );
    }
}
