//! Scatters the clouds: a group for each size, and for each fragment a free place and a velocity.

use super::builder::Builder;
use super::fragment_tables::Cloud;
use super::group::{Launched, Origin};
use super::limits::{self, MAX_BODIES, Range};
use super::random::Draws;
use super::tables::{Body, Rider, World};
use super::{Extents, Group};
use crate::error::InputError;
use fnv::FnvHashMap;
use glam::{DMat3, DQuat, DVec3, I64Vec3};
use std::collections::BTreeSet;
use std::f64::consts::PI;

/// A cloud has at most this many sizes. Each is a body type.
const MOST_SIZES: u32 = 64;
/// Shares of the region's volume. Fuller than the first, cubes start square to the axes, which takes less room.
const ROOMY: f64 = 0.04;
const FULLEST: f64 = 0.5;
const MOST_TRIES: u32 = 2000;
/// Each keeps this many times its size to itself.
const SPACING: f64 = 1.01;

/// The fragments of one size in one cloud.
struct Batch {
    group: Group,
    cloud: usize,
    count: u32,
    starts: Vec<Launched>,
}

/// They keep clear of the rider too, which is added after them.
pub(super) fn add_clouds(builder: &mut Builder, clouds: &[Cloud], rider: Option<&Rider>) -> Result<(), InputError> {
    let (world, mut batches, mut next_id) = (builder.world, Vec::new(), builder.bodies);
    for (index, cloud) in clouds.iter().enumerate() {
        let table = format!("cloud.{index}");
        builder.check_room(&format!("{table}.count"), f64::from(next_id - builder.bodies) + cloud.count as f64)?;
        for (body, count) in sizes(&table, cloud, &mut Draws::new(!world.seed, next_id))? {
            let group = Group { first_id: next_id, ..builder.body(table.clone(), &body)? };
            batches.push(Batch { group, cloud: index, count, starts: Vec::new() });
            next_id += count;
        }
    }
    let rider = rider.filter(|_| !clouds.is_empty()).map(|rider| builder.rider(rider)).transpose()?;
    let others =
        builder.groups.iter().chain(rider.iter().flat_map(|rider| &rider.groups)).filter(|_| !clouds.is_empty());
    place(&mut batches, clouds, &Extents::of(others), world)?;
    for batches in batches.chunk_by_mut(|a, b| a.cloud == b.cloud) {
        launch(&clouds[batches[0].cloud], batches, world);
    }
    batches.into_iter().try_for_each(|Batch { group, cloud, starts, .. }| {
        let (low, high) = corners(&clouds[cloud]);
        builder.add(group.scattered(Origin::Cloud(low.midpoint(high)), starts))
    })
}

fn corners(cloud: &Cloud) -> (DVec3, DVec3) {
    let [a, b] = cloud.region.map(DVec3::from);
    (a.min(b), a.max(b))
}

/// Checks the keys, and gives a body of each size with how many have it. Each doubling of size has as many fragments.
fn sizes(table: &str, cloud: &Cloud, draws: &mut Draws) -> Result<Vec<(Body, u32)>, InputError> {
    Range(1.0, MAX_BODIES as f64, "").check(table, "count", [cloud.count as f64])?;
    limits::POSITION.check(table, "region", cloud.region.into_iter().flatten())?;
    limits::SIZE.check(table, "size_range", cloud.size_range.into_iter().flatten())?;
    limits::SIZE.check(table, "radius_range", cloud.radius_range.into_iter().flatten())?;
    limits::SPEED.check(table, "speed_range", cloud.speed_range)?;
    Range(0.0, PI * (1.0 + 1e-5), " rad")
        .check(table, "cone", cloud.cone)
        .map_err(|error| error.help("a bare number is in radians; write degrees as \"20 deg\", up to 180"))?;
    if cloud.direction.is_some_and(|direction| DVec3::from(direction).try_normalize().is_none()) {
        return Err(InputError::about(&format!("{table}.direction"), "points nowhere").help("write [0, 1, 0] for up"));
    }
    let ((Some([a, b]), None) | (None, Some([a, b]))) = (cloud.size_range, cloud.radius_range) else {
        return Err(InputError::about(table, "needs a `size_range` or a `radius_range`, and not both")
            .help("`size_range` makes cubes, and `radius_range` spheres"));
    };
    let (count, sizes) = (cloud.count as u32, if a == b { 1 } else { MOST_SIZES.min(cloud.count as u32) });
    let batch = |step: u32| {
        let size = a.max(b) * (a.min(b) / a.max(b)).powf((f64::from(step) + draws.share()) / f64::from(sizes));
        let (size, radius) = (cloud.size_range.map(|_| [size; 3]), cloud.radius_range.map(|_| size));
        let body = Body { size, radius, material: cloud.material.clone(), ..Body::default() };
        (body, count * (step + 1) / sizes - count * step / sizes)
    };
    Ok((0..sizes).map(batch).collect())
}

/// The space that a body keeps to itself: a ball, or a box along the axes.
#[derive(Clone, Copy)]
struct Space {
    centre: DVec3,
    reach: DVec3,
    round: bool,
}

impl Space {
    fn meets(&self, other: &Self) -> bool {
        let (apart, reach) = (self.centre - other.centre, self.reach + other.reach);
        apart.abs().cmplt(reach).all() && !(self.round && other.round && apart.length() > reach.x)
    }

    /// The cells of side `2^level` that it covers.
    fn cells(&self, level: i32) -> impl Iterator<Item = (i32, I64Vec3)> + use<> {
        let cell = |corner: DVec3| (corner / f64::from(level).exp2()).floor().as_i64vec3();
        let (low, high) = (cell(self.centre - self.reach), cell(self.centre + self.reach));
        (low.x..=high.x).flat_map(move |x| {
            (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| (level, I64Vec3::new(x, y, z))))
        })
    }

    fn meets_group(&self, group: &Group) -> bool {
        if group.orientation != DQuat::IDENTITY && !group.shape.is_round() {
            let into = DMat3::from_quat(group.orientation.inverse());
            let reach = if self.round { self.reach } else { into.abs() * self.reach };
            return (into * (self.centre - group.first_centre)).abs().cmplt(reach + group.size / 2.0).all();
        }
        // Only the nearest layers of a pile can be the nearest in all.
        let layer = ((self.centre.y - group.first_centre.y) / group.pitch.y).floor();
        [layer, layer + 1.0].into_iter().any(|layer| {
            let mut place = group.nearest_place(self.centre);
            place.y = (layer.max(0.0) as u32).min(group.count.y - 1);
            place.x = group.nearest_place(self.centre - DVec3::X * group.stagger * f64::from(place.y % 2)).x;
            self.meets(&Self { centre: group.centre(place), reach: group.reach(), round: group.shape.is_round() })
        })
    }
}

/// The spaces taken so far, each filed in cells that are wider than it. The largest must come first.
#[derive(Default)]
struct Taken {
    spaces: Vec<Space>,
    cells: FnvHashMap<(i32, I64Vec3), Vec<u32>>,
    levels: BTreeSet<i32>,
}

impl Taken {
    fn is_free(&self, space: &Space) -> bool {
        let cells = self.levels.iter().rev().flat_map(|level| space.cells(*level));
        !cells.filter_map(|cell| self.cells.get(&cell)).flatten().any(|at| space.meets(&self.spaces[*at as usize]))
    }

    fn add(&mut self, space: Space) {
        let level = (2.0 * space.reach.max_element()).log2().ceil() as i32;
        space.cells(level).for_each(|cell| self.cells.entry(cell).or_default().push(self.spaces.len() as u32));
        self.spaces.push(space);
        self.levels.insert(level);
    }
}

/// The share of a cloud's region that its fragments fill.
fn fullness(cloud: &Cloud, batches: &[Batch]) -> f64 {
    let volume = |batch: &Batch| f64::from(batch.count) * batch.group.shape.volume(batch.group.size);
    let (low, high) = corners(cloud);
    batches.iter().map(volume).sum::<f64>() / (high - low + batches[0].group.size).element_product()
}

fn too_full(table: &str, fullness: f64, near: Option<&Group>) -> InputError {
    let percent = 100.0 * fullness;
    let cause = format!("there is no room for all of `{table}`, which would fill {percent:.0}% of its `region`");
    let cause = cause + &near.map_or(String::new(), |group| format!(" and must keep clear of {}", group.describe()));
    InputError::at(format!("{table}.region"), cause)
        .help("make the region larger, or move it; scattered bodies fill about 30% at most")
}

/// Tries random places for each fragment, largest first, until one is clear of the ground and of all other bodies.
fn place(batches: &mut [Batch], clouds: &[Cloud], others: &Extents, world: &World) -> Result<(), InputError> {
    let fullness: Vec<f64> =
        batches.chunk_by(|a, b| a.cloud == b.cloud).map(|own| fullness(&clouds[own[0].cloud], own)).collect();
    if let Some(cloud) = (0..clouds.len()).find(|&cloud| fullness[cloud] > FULLEST && clouds[cloud].count > 8) {
        return Err(too_full(&format!("cloud.{cloud}"), fullness[cloud], None));
    }
    let (mut taken, mut by_size): (Taken, Vec<&mut Batch>) = (Taken::default(), batches.iter_mut().collect());
    by_size.sort_by(|a, b| b.group.size.x.total_cmp(&a.group.size.x));
    for Batch { group, cloud, count, starts } in by_size {
        let ((low, high), half) = (corners(&clouds[*cloud]), group.size / 2.0);
        if world.ground.is_some() && high.y < 0.0 {
            let key = format!("{}.region", group.table);
            return Err(InputError::about(&key, "is under the ground").help("y is up, and the ground is y = 0"));
        }
        let is_near = |other: &&Group| {
            let (first, last) = other.extent();
            (first.cmple(high + group.size) & last.cmpge(low - group.size)).all()
        };
        // Against a tilted body a space counts as the box round it in that body's axes, which reaches further.
        let is_clear = |space: &Space| {
            let reach = 3.0 * space.reach.max_element();
            let mut near = others.meeting((space.centre - reach, space.centre + reach)).filter(is_near);
            !near.any(|other| space.meets_group(other))
        };
        let first_near = || others.meeting((low - group.size, high + group.size)).min_by_key(|other| other.first_id);
        let is_turned = group.turns && !group.shape.is_round() && !world.planar && fullness[*cloud] < ROOMY;
        for id in group.first_id..group.first_id + *count {
            let mut draws = Draws::new(world.seed, id);
            let orientation = if is_turned { draws.orientation() } else { DQuat::IDENTITY };
            let reach = DMat3::from_quat(orientation).abs() * half * SPACING;
            // A region that ends less than a fragment's size above the ground means that they lie on it.
            let floor = DVec3::MIN.with_y(if world.ground.is_some() { reach.y } else { f64::MIN });
            let (low, high, round) = (low.max(floor), high.max(floor), group.shape.is_round());
            let mut spaces = (0..MOST_TRIES).map(|_| Space { centre: draws.point(low, high), reach, round });
            let space = spaces.find(|space| taken.is_free(space) && is_clear(space));
            let space = space.ok_or_else(|| too_full(&group.table, fullness[*cloud], first_near()))?;
            taken.add(space);
            starts.push(Launched { centre: space.centre, orientation, velocity: DVec3::ZERO });
        }
    }
    Ok(())
}

/// Draws the velocities of one cloud, and deals them out so that it spreads, as a real load does.
fn launch(cloud: &Cloud, batches: &mut [Batch], world: &World) {
    let axis = cloud.direction.map_or(DVec3::Y, |direction| DVec3::from(direction).normalize());
    let (cone, [a, b]) = (cloud.cone.unwrap_or(if cloud.direction.is_some() { 0.0 } else { PI }), cloud.speed_range);
    let first_id = batches[0].group.first_id;
    let mut starts: Vec<&mut Launched> = batches.iter_mut().flat_map(|batch| &mut batch.starts).collect();
    let velocity = |index: usize| {
        let mut draws = Draws::new(world.seed.rotate_left(32) ^ 1, first_id + index as u32);
        let direction = draws.direction(axis, cone);
        let direction = if world.planar { direction.with_y(0.0).normalize_or_zero() } else { direction };
        (direction * (a + (b - a) * draws.share()), index)
    };
    let mut velocities: Vec<_> = (0..starts.len()).map(velocity).collect();
    let mut places: Vec<_> = starts.iter().enumerate().map(|(index, start)| (start.centre, index)).collect();
    for points in [&mut velocities, &mut places] {
        rank(points, 1);
    }
    places.iter().zip(velocities).for_each(|(place, velocity)| starts[place.1].velocity = velocity.0);
}

/// Halves the points along each axis in turn, so that two sets in this order lie alike in space.
fn rank(points: &mut [(DVec3, usize)], axis: usize) {
    if points.len() > 1 {
        let middle = points.len() / 2;
        points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
        let (low, high) = points.split_at_mut(middle);
        rank(low, (axis + 1) % 3);
        rank(high, (axis + 1) % 3);
    }
}
