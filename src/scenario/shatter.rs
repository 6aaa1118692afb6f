//! Cuts a body that will shatter into its fragments: cuboids that fill it, each a group of its own.

use super::Group;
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
const CLEARED: f64 = 0.98;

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
    let (outline, mut parts) = (whole.shape.inscribed(whole.size), Vec::new());
    cut(&volumes, DVec3::ZERO, outline, &mut draws, &mut parts);
    let thinnest = parts.iter().map(|part| CLEARED * part.1.min_element()).fold(f64::MAX, f64::min);
    if thinnest < limits::SIZE.0 {
        let cause =
            format!("`{table}` makes a fragment {thinnest:.1e} m thick, under the limit of {} m", limits::SIZE.0);
        return Err(InputError::at(format!("{table}.count"), cause).help("lower the `count` or the `size_ratio`"));
    }

    let spreading = keys.speed / parts.iter().map(|part| part.0.length()).fold(0.0, f64::max);
    // The derived step allows for the rim speed of a box, but not of a ball.
    let (first_id, rim_spin) = (builder.bodies, if whole.shape.is_round() { whole.spin } else { DVec3::ZERO });
    for (offset, size) in parts {
        let away = whole.orientation * offset;
        let start = Launched {
            centre: whole.first_centre + away,
            orientation: whole.orientation,
            velocity: whole.velocity + spreading * away + rim_spin.cross(away),
        };
        let group = Group {
            table: table.to_owned(),
            name: None,
            first_id: builder.bodies,
            shape: super::Shape::Box,
            size: CLEARED * size,
            mass: whole.mass * (size / outline).element_product(),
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

/// Cuts a box across its longest side, into two parts of nearly equal volume, and so on. Gives each part's centre and
/// size. As `volumes` falls, no part is a sliver.
fn cut(volumes: &[f64], centre: DVec3, size: DVec3, draws: &mut Draws, parts: &mut Vec<(DVec3, DVec3)>) {
    if volumes.len() == 1 {
        return parts.push((centre, size));
    }
    let (total, mut first, mut taken) = (volumes.iter().sum::<f64>(), volumes[0], 1);
    while first + 0.5 * volumes[taken] < 0.5 * total {
        (first, taken) = (first + volumes[taken], taken + 1);
    }
    let (axis, side) = (DVec3::AXES[size.max_position()], if draws.share() < 0.5 { 0.5 } else { -0.5 });
    for (volumes, share, side) in
        [(&volumes[..taken], first / total, side), (&volumes[taken..], 1.0 - first / total, -side)]
    {
        let lost = size * axis * (1.0 - share);
        cut(volumes, centre + lost * side, size - lost, draws, parts);
    }
}
