//! The verdict on a rider's landing.

use super::filter::cfc60;
use super::injury::{clip_3ms, dri, hic15};
use crate::error::Result;
use crate::model::constants::GROUNDED;
use crate::model::layout::Sample;
use crate::scenario::units::STANDARD_GRAVITY;
use crate::scenario::{Group, Scene};
use crate::simulation::{Simulation, Trace};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use serde::Serialize;

/// Meeting the ground or leaving the pile counts above this speed, in m/s.
const HARMFUL_SPEED: f32 = 1.0;
/// The landing is complete below this speed.
const STOPPED_SPEED: f64 = 0.5;
/// Nothing in flight stays below that speed for this long, in seconds.
const SETTLED_TIME: f64 = 0.15;

/// How the rider fared. Accelerations are in g, as an accelerometer reads them, after the CFC 60 filter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Landing {
    /// The greatest resultant.
    pub peak_g: f64,
    /// The same, up to the moment of bottoming out.
    pub cushioned_peak_g: f64,
    /// The level exceeded for 3 ms in all.
    pub clip_3ms_g: f64,
    /// The head injury criterion over 15 ms. From a whole-body trace it is only a proxy.
    pub hic15: f64,
    /// The dynamic response index along the rider's upright axis.
    pub dri: f64,
    /// The length of its path from first contact, in m.
    pub stopping_distance: f64,
    /// Its speed at the end, in m/s.
    pub final_speed: f64,
    /// It met the ground or a fixed deck, directly or through compacted boxes and single rigid bodies only, at
    /// over 1 m/s down.
    pub bottomed_out: bool,
    /// The greatest downward speed at which it did.
    pub bottoming_speed: Option<f64>,
    /// Its centre passed out of the pile's first footprint at over 1 m/s.
    pub left_pile: bool,
    /// The speed at which it first did.
    pub exit_speed: Option<f64>,
    /// It has touched something, and ended below 0.5 m/s.
    pub complete: bool,
    /// It has been below that speed for the last 0.15 s, so it is not merely at the turn of a bounce.
    pub settled: bool,
    /// It has touched something, but its centre has not been over a pile since.
    pub missed_pile: bool,
}

impl Landing {
    /// Up to the present step, if there is a rider.
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Option<Self>> {
        let rider = simulation.model.scene.rider.map(|id| simulation.body(id)).transpose()?;
        Ok(rider
            .map(|rider| Self::new(&simulation.model.scene, &simulation.trace, DVec3::from(rider.velocity).length())))
    }

    pub(crate) fn new(scene: &Scene, trace: &Trace, final_speed: f64) -> Self {
        let (samples, interval) = (&trace.samples[..], trace.interval);
        let peak = |levels: &[f64]| levels.iter().copied().fold(0.0, f64::max);
        let levels = g_load(samples, interval);
        let upright: Vec<f64> = samples.iter().map(|sample| f64::from(sample.upright) / STANDARD_GRAVITY).collect();
        let first_contact = samples.iter().position(|sample| sample.acceleration != Vec3::ZERO);
        let path = &samples[first_contact.unwrap_or(samples.len())..];
        let bottoms = |sample: &Sample| sample.flags & GROUNDED != 0 && -sample.velocity.y > HARMFUL_SPEED;
        let bottoming_speed =
            samples.iter().filter(|sample| bottoms(sample)).map(|sample| -sample.velocity.y).reduce(f32::max);
        let footprint = footprint(scene);
        let exit_speed = footprint.and_then(|footprint| exit_speed(samples, footprint));
        let slow = samples.iter().rev().take_while(|sample| f64::from(sample.velocity.length()) < STOPPED_SPEED);
        Self {
            peak_g: peak(&levels),
            cushioned_peak_g: samples
                .iter()
                .position(bottoms)
                .map_or(peak(&levels), |end| peak(&g_load(&samples[..end], interval))),
            clip_3ms_g: clip_3ms(&levels, interval),
            hic15: hic15(&levels, interval),
            dri: dri(&upright, interval),
            stopping_distance: path
                .iter()
                .fold(0.0, |sum, sample| sum + f64::from(sample.velocity.length()) * interval),
            final_speed,
            bottomed_out: bottoming_speed.is_some(),
            bottoming_speed: bottoming_speed.map(f64::from),
            left_pile: exit_speed.is_some(),
            exit_speed: exit_speed.map(f64::from),
            complete: first_contact.is_some() && final_speed < STOPPED_SPEED,
            settled: slow.count() as f64 * interval >= SETTLED_TIME,
            missed_pile: !path.is_empty()
                && footprint.is_none_or(|footprint| !path.iter().any(|sample| is_over(sample, footprint))),
        }
    }

    /// Whether the rig did its job: the rider came to rest in the pile, without bottoming out.
    pub fn stopped(&self) -> bool {
        self.complete && self.settled && !(self.bottomed_out || self.left_pile || self.missed_pile)
    }
}

/// The filtered resultant, in g.
pub(crate) fn g_load(samples: &[Sample], interval: f64) -> Vec<f64> {
    let in_g = samples.iter().map(|sample| sample.acceleration.as_dvec3() / STANDARD_GRAVITY).collect();
    cfc60(in_g, interval).iter().map(|acceleration| acceleration.length()).collect()
}

/// The corners, in x and z, of the rectangle round all the piles, and all single bodies that crush or have a `stiffness`.
fn footprint(scene: &Scene) -> Option<(DVec2, DVec2)> {
    let cushions = |group: &&Group| {
        let substance = &scene.materials[group.material];
        Some(group.first_id) != scene.rider
            && !group.is_shard()
            && (group.is_pile && !group.is_fragment()
                || substance.board.is_some()
                || substance.surface.compliance > 0.0)
    };
    let extents = scene.groups.iter().filter(cushions).map(Group::extent);
    extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(low, high)| (low.xz(), high.xz()))
}

fn is_over(sample: &Sample, (low, high): (DVec2, DVec2)) -> bool {
    let place = sample.position.xz().as_dvec2();
    place.cmpge(low).all() && place.cmple(high).all()
}

fn exit_speed(samples: &[Sample], footprint: (DVec2, DVec2)) -> Option<f32> {
    let exits = samples.windows(2).filter(|pair| is_over(&pair[0], footprint) && !is_over(&pair[1], footprint));
    exits.map(|pair| pair[1].velocity.length()).find(|speed| *speed > HARMFUL_SPEED)
}
