//! Cuts a body that will shatter into its fragments: cuboids with its mass and its density, each a group of its own.

use super::Group;
use super::ball_part::BallPart;
use super::builder::Builder;
use super::fragment_tables::Shatter;
use super::group::{Launched, Origin};
use super::limits::{self, Range};
use super::random::Draws;
use crate::error::InputError;
use glam::DVec3;

/// Each has a body type to itself.
const MOST_FRAGMENTS: f64 = 200_000.0;
/// A fragment has this share of the size of its part of the body, so that none starts pressed against another.
const CLEARED: f64 = 0.995;

/// A body that shatters.
#[derive(Clone, Debug)]
pub(crate) struct Breakage {
    pub body: u32,
    pub time: f64,
    /// The speed from the centre, over the distance from it.
    pub spreading: f64,
    pub fragments: std::ops::Range<u32>,
}

pub(super) fn add_fragments(builder: &mut Builder, table: &str, keys: &Shatter) -> Result<Breakage, InputError> {
    limits::START.check(table, "start", [keys.start])?;
    Range(2.0, MOST_FRAGMENTS, "").check(table, "count", [keys.count as f64])?;
    Range(1.0, 1000.0, "").check(table, "size_ratio", [keys.size_ratio])?;
    limits::SPEED.check(table, "speed", [keys.speed])?;
    builder.check_room(&format!("{table}.count"), keys.count as f64)?;
    let Some(whole) = builder.names.get(&keys.body).map(|at| builder.groups[*at].clone()) else {
        return Err(Group::unnamed(&builder.groups, format!("{table}.body"), &keys.body));
    };

    // Each doubling of size has as many fragments. The largest come first.
    let (mut draws, count) = (Draws::new(builder.world.seed, builder.bodies), keys.count as f64);
    let volume = |step: u64| keys.size_ratio.powf(-3.0 * (step as f64 + draws.share()) / count);
    let volumes: Vec<f64> = (0..keys.count).map(volume).collect();
    let (total, mut parts) = (volumes.iter().sum::<f64>(), Vec::new());
    if whole.shape.is_round() {
        let (radius, scale) = (0.5 * whole.size.x, whole.shape.volume(whole.size) / total);
        let volumes = Vec::from_iter(volumes.iter().map(|volume| volume * scale));
        cut_ball(&volumes, BallPart::new(radius, DVec3::splat(-radius), DVec3::splat(radius)), &mut draws, &mut parts);
    } else {
        cut(&volumes, DVec3::ZERO, whole.size, &mut draws, &mut parts);
    }
    let thinnest = parts.iter().map(|part| CLEARED * part.1.min_element()).fold(f64::MAX, f64::min);
    if thinnest < limits::SIZE.0 {
        let cause =
            format!("`{table}` makes a fragment {thinnest:.1e} m thick, under the limit of {} m", limits::SIZE.0);
        return Err(InputError::at(format!("{table}.count"), cause).help("lower the `count` or the `size_ratio`"));
    }

    let spreading = keys.speed / parts.iter().map(|part| part.0.length()).fold(0.0, f64::max);
    // The derived step allows for the rim speed of a box, but not of a ball.
    let (first_id, rim_spin) = (builder.bodies, if whole.shape.is_round() { whole.spin } else { DVec3::ZERO });
    let orientation = whole.shape.cutting_axes(whole.orientation);
    for ((offset, size), volume) in parts.into_iter().zip(volumes) {
        let away = orientation * offset;
        let start = Launched {
            centre: whole.first_centre + away,
            orientation,
            velocity: whole.velocity + spreading * away + rim_spin.cross(away),
        };
        let group = Group {
            table: table.to_owned(),
            name: None,
            first_id: builder.bodies,
            shape: super::Shape::Box,
            size: CLEARED * size,
            orientation,
            mass: whole.mass * volume / total,
            wall_mass: 0.0,
            spin: DVec3::ZERO,
            fixed: false,
            turns: builder.world.rotation,
            ..whole.clone()
        };
        builder.add(group.scattered(Origin::Body(whole.first_id), vec![start]))?;
    }
    Ok(Breakage { body: whole.first_id, time: keys.start, spreading, fragments: first_id..builder.bodies })
}

/// How many of the first volumes make up nearly half of all, their share of it, and whether they lie on the upper side of the cut.
fn halve(volumes: &[f64], draws: &mut Draws) -> (usize, f64, bool) {
    let (total, mut first, mut taken) = (volumes.iter().sum::<f64>(), volumes[0], 1);
    while first + 0.5 * volumes[taken] < 0.5 * total {
        (first, taken) = (first + volumes[taken], taken + 1);
    }
    (taken, first / total, draws.share() < 0.5)
}

/// Cuts a box across its longest side, into two parts of nearly equal volume, and so on. Gives each part's centre and
/// size, in the order of `volumes`. As those fall, no part is a sliver.
fn cut(volumes: &[f64], centre: DVec3, size: DVec3, draws: &mut Draws, parts: &mut Vec<(DVec3, DVec3)>) {
    if volumes.len() == 1 {
        return parts.push((centre, size));
    }
    let (taken, share, is_upper) = halve(volumes, draws);
    let (axis, side) = (DVec3::AXES[size.max_position()], if is_upper { 0.5 } else { -0.5 });
    for (volumes, share, side) in [(&volumes[..taken], share, side), (&volumes[taken..], 1.0 - share, -side)] {
        let lost = size * axis * (1.0 - share);
        cut(volumes, centre + lost * side, size - lost, draws, parts);
    }
}

/// The same for a ball, with the volumes in m3. A part at its surface becomes a cuboid of the same volume.
fn cut_ball(volumes: &[f64], part: BallPart, draws: &mut Draws, parts: &mut Vec<(DVec3, DVec3)>) {
    if volumes.len() == 1 || part.is_cuboid() {
        let (centre, size) = part.as_cuboid(volumes.iter().sum());
        return cut(volumes, centre, size, draws, parts);
    }
    let (taken, share, is_upper) = halve(volumes, draws);
    let [lower, upper] = part.split(if is_upper { 1.0 - share } else { share });
    let (first, second) = if is_upper { (upper, lower) } else { (lower, upper) };
    cut_ball(&volumes[..taken], first, draws, parts);
    cut_ball(&volumes[taken..], second, draws, parts);
}
