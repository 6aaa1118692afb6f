//! Checked sources and sinks.

use super::builder::Builder;
use super::limits::{self, Range};
use super::{Body, Group, Scene, Sink, Source};
use crate::error::InputError;
use glam::{DVec3, UVec3};
use std::sync::Arc;

/// A range of sizes is poured as this many, since like bodies share a body type.
const SIZES: u32 = 16;
const MOST_SIEVE_SIZES: usize = 64;
/// The step and the search are planned for at most this many bodies from one source, heaped this many deep.
const PLANNED_BODIES: f64 = 1e5;
const PLANNED_LAYERS: f64 = 10.0;

/// The lowest corner and the highest.
pub(crate) type Region = [DVec3; 2];

#[derive(Clone, Debug)]
pub(crate) struct Pour {
    pub table: String,
    pub region: Region,
    /// Bodies a second.
    pub rate: f64,
    pub start: f64,
    /// It may be infinite.
    pub end: f64,
    /// One body of each size, and the share of the bodies that are of that size.
    pub sizes: Vec<(Group, f64)>,
    /// Whether they appear turned at random.
    pub are_turned: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Drain {
    pub name: String,
    pub region: Region,
}

fn region(table: &str, corners: [[f64; 3]; 2]) -> Result<Region, InputError> {
    limits::POSITION.check(table, "region", corners.into_iter().flatten())?;
    let [first, second] = corners.map(DVec3::from);
    Ok([first.min(second), first.max(second)])
}

/// The middles of equal parts of the range's logarithm.
fn graded(table: &str, key: &str, [least, most]: [f64; 2]) -> Result<Vec<(f64, f64)>, InputError> {
    limits::SIZE.check(table, key, [least, most])?;
    if least > most {
        return Err(
            InputError::about(&format!("{table}.{key}"), "is in the wrong order").help("write [least, greatest]")
        );
    }
    let count = if least == most { 1 } else { SIZES };
    Ok((0..count).map(|at| (least * (most / least).powf((f64::from(at) + 0.5) / f64::from(count)), 1.0)).collect())
}

/// Each radius, and a weight in proportion to the number of spheres.
fn sieved(table: &str, sieve: &[[f64; 2]]) -> Result<Vec<(f64, f64)>, InputError> {
    limits::SIZE.check(table, "sieve", sieve.iter().map(|pair| pair[0]))?;
    let (key, total) = (format!("{table}.sieve"), sieve.iter().map(|pair| pair[1]).sum::<f64>());
    if sieve.len() > MOST_SIEVE_SIZES {
        return Err(
            InputError::about(&key, format!("has more sizes than the limit of {MOST_SIEVE_SIZES}")).help("use fewer")
        );
    }
    if !(0.99..=1.01).contains(&total) || sieve.iter().any(|pair| pair[1] < 0.0) {
        return Err(InputError::about(
            &key,
            format!("must have positive shares that add up to 1, and not {}", total as f32),
        )
        .help("give each size its own share of the mass, such as \"30 %\", and not the share that passes a sieve"));
    }
    Ok(sieve.iter().filter(|pair| pair[1] > 0.0).map(|[size, share]| (size / 2.0, share / size.powi(3))).collect())
}

impl Pour {
    pub(super) fn new(builder: &mut Builder, table: String, source: &Source) -> Result<Self, InputError> {
        let region = region(&table, source.region)?;
        limits::check_span(&table, source.start, source.end)?;
        let body = |size: Option<[f64; 3]>, radius: Option<f64>| Body {
            size,
            radius,
            material: source.material.clone(),
            velocity: source.velocity,
            ..Body::default()
        };
        let cubes = |sides: Vec<(f64, f64)>| {
            Vec::from_iter(sides.iter().map(|&(side, weight)| (body(Some([side; 3]), None), weight)))
        };
        let spheres = |radii: Vec<(f64, f64)>| {
            Vec::from_iter(radii.iter().map(|&(radius, weight)| (body(None, Some(radius)), weight)))
        };
        let bodies = match (source.size, source.radius, source.size_range, source.radius_range, &source.sieve) {
            (size @ Some(_), radius @ None, None, None, None) | (size @ None, radius @ Some(_), None, None, None) => {
                vec![(body(size, radius), 1.0)]
            }
            (None, None, Some(range), None, None) => cubes(graded(&table, "size_range", range)?),
            (None, None, None, Some(range), None) => spheres(graded(&table, "radius_range", range)?),
            (None, None, None, None, Some(sieve)) => spheres(sieved(&table, sieve)?),
            _ => {
                return Err(InputError::about(&table, "needs one size for its bodies, or one distribution of sizes")
                    .help("give one of `size`, `radius`, `size_range`, `radius_range` and `sieve`"));
            }
        };
        let (total, mut sizes) = (bodies.iter().map(|each| each.1).sum::<f64>(), Vec::new());
        for (body, weight) in &bodies {
            sizes.push((builder.body(table.clone(), body)?, weight / total));
        }
        Range(1e-6, 1e8, " a second").check(&table, "rate", source.rate)?;
        Range(1e-12, 1e12, " kg/s").check(&table, "mass_rate", source.mass_rate)?;
        let rate = match (source.rate, source.mass_rate) {
            (Some(rate), None) => rate,
            (None, Some(mass)) => mass / sizes.iter().map(|(group, share)| group.mass * share).sum::<f64>(),
            _ => {
                return Err(InputError::about(&table, "needs a `rate` or a `mass_rate`, and not both")
                    .help("`rate` is in bodies a second, and `mass_rate` in kg/s"));
            }
        };
        let lowest = sizes.iter().map(|each| each.0.reach().y).fold(0.0, f64::max);
        if builder.world.ground.is_some() && region[1].y < lowest {
            return Err(InputError::about(&format!("{table}.region"), "would put its bodies in the ground")
                .help("raise it: it holds their centres, and y is up"));
        }
        let (end, are_turned) =
            (source.end.unwrap_or(f64::INFINITY), source.size_range.is_some() && !builder.world.planar);
        let pour = Self { table, region, rate, start: source.start, end, sizes, are_turned };
        if pour.due(builder.world.duration) > limits::MAX_POURED {
            return Err(InputError::about(
                &pour.table,
                format!("pours more bodies than the limit of {}", limits::MAX_POURED),
            )
            .help("lower its rate, or give it an `end`"));
        }
        Ok(pour)
    }

    /// The place of the size that a body has if this share of the bodies come before it in the list.
    pub(crate) fn size_at(&self, share: f64) -> usize {
        let totals = self.sizes.iter().scan(0.0, |total, size| {
            *total += size.1;
            Some(*total)
        });
        totals.take_while(|total| *total <= share).count().min(self.sizes.len() - 1)
    }

    /// How many bodies it is to have poured by this time.
    pub(crate) fn due(&self, time: f64) -> u64 {
        (self.rate * (time.clamp(self.start, self.end) - self.start)).round() as u64
    }
}

impl Drain {
    pub(super) fn all(sinks: &[Sink]) -> Result<Vec<Self>, InputError> {
        let mut drains = Vec::<Self>::new();
        for (index, sink) in sinks.iter().enumerate() {
            let table = format!("sink.{index}");
            let drain = Self { region: region(&table, sink.region)?, name: sink.name.clone().unwrap_or(table.clone()) };
            if drain.name.is_empty() || drains.iter().any(|other| other.name == drain.name) {
                return Err(InputError::about(&format!("{table}.name"), "is empty, or is another sink's")
                    .help("give each sink its own name"));
            }
            if (drain.region[1] - drain.region[0]).min_element() < limits::SIZE.0 {
                return Err(InputError::about(
                    &format!("{table}.region"),
                    "has no thickness, so no centre could be in it",
                )
                .help("give two opposite corners of a box that is at least as thick as a body"));
            }
            drains.push(drain);
        }
        Ok(drains)
    }
}

impl Scene {
    /// One body of each size that is poured, source by source.
    pub(crate) fn poured(&self) -> impl Iterator<Item = &Group> {
        self.pours.iter().flat_map(|pour| &pour.sizes).map(|size| &size.0)
    }

    pub(crate) fn has_flow(&self) -> bool {
        !(self.pours.is_empty() && self.drains.is_empty())
    }

    /// Whether no sink may take this body, since its path is the result or other bodies depend on it.
    pub(crate) fn is_held(&self, id: u32) -> bool {
        let ends = self.forces.springs.iter().flat_map(|spring| spring.ends);
        self.is_rider(id)
            || self.is_joined.get(id as usize) == Some(&true)
            || ends.chain(self.forces.attractors.iter().map(|own| own.0)).any(|site| site.body() == Some(id))
    }

    /// Adds a group, after its own, for each size that is poured. The step, the body types and the forces are made with these.
    pub(crate) fn plan_pours(&mut self) {
        for pour in &self.pours {
            let bodies = (pour.rate * (pour.end - pour.start)).clamp(2.0, PLANNED_BODIES);
            let layers = bodies.cbrt().min(PLANNED_LAYERS).floor();
            for (group, share) in &pour.sizes {
                let (first_id, columns) = (self.bodies(), (share * bodies / layers).max(2.0));
                let (count, region) = (UVec3::new(columns as u32, layers as u32, 1), Some(Arc::new(pour.region)));
                let first_centre = pour.region[0].midpoint(pour.region[1]);
                self.groups.push(Group { first_id, first_centre, count, region, ..group.clone() });
            }
        }
    }

    /// Refuses what cannot be in one scene with a source or a sink.
    pub(super) fn check_flow(&self) -> Result<(), InputError> {
        let table = if self.pours.is_empty() { "sink.0" } else { "source.0" };
        if self.has_flow() && (self.has_debris() || self.race.is_some()) {
            return Err(InputError::about(table, "cannot be in a scene with explosions, fragments or a regatta")
                .help("those follow a fixed list of bodies; pour in one run, and import its bodies.csv in the next"));
        }
        Ok(())
    }
}
