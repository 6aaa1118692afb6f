//! The measures of a rider's landing.

use super::accelerometer::Accelerometer;
use super::filter::{CHEST, Class, HEAD};
use super::footprint::exit_speed;
use super::injury::{COMPRESSION_LIMIT, clip_3ms, dri, hic15};
use crate::error::Result;
use crate::model::constants::{IN_CONTACT, ON_PILE};
use crate::model::layout::{Regions, Sample};
use crate::scenario::units::STANDARD_GRAVITY;
use crate::scenario::{HARMFUL_SPEED, Scene};
use crate::simulation::{BodyState, STOPPED_SPEED, Simulation, Trace};
use glam::{DVec3, Vec3};
use serde::Serialize;

/// Nothing in flight stays below `STOPPED_SPEED` for this long, in seconds.
const SETTLED_TIME: f64 = 0.15;

/// What the head, the chest or the pelvis of a person felt, in g. The chest's filter is CFC 180, and the others' CFC 1000.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Region {
    /// The greatest resultant.
    pub peak_g: f64,
    /// The level exceeded for 3 ms in all.
    pub clip_3ms_g: f64,
    /// The head injury criterion over 15 ms. It has a limit only at the head.
    pub hic15: f64,
}

/// The name and the filtered resultant of a person's head, chest and pelvis. A block has none.
pub(crate) fn region_curves(trace: &Trace) -> [(&'static str, Vec<f64>); 3] {
    let curve = |region: fn(&Regions) -> Vec3, class: Class| {
        Accelerometer::on_region(&trace.regions, region, trace.interval).resultant(class)
    };
    [
        ("head", curve(|own| own.head, HEAD)),
        ("chest", curve(|own| own.chest, CHEST)),
        ("pelvis", curve(|own| own.pelvis, HEAD)),
    ]
}

/// How the rider fared. Accelerations are in g, as an accelerometer on it reads them: every force but gravity.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Landing {
    /// The greatest resultant, after the CFC 60 filter.
    pub peak_g: f64,
    /// The same, up to the moment of bottoming out.
    pub cushioned_peak_g: f64,
    /// The level exceeded for 3 ms in all, after the CFC 180 filter. Of a person, it is the chest's.
    pub clip_3ms_g: f64,
    /// The head injury criterion over 15 ms, after the CFC 1000 filter. Of a person it is the head's, and of a block only a proxy.
    pub hic15: f64,
    /// The dynamic response index along the rider's spine. Of a person, it is from the pelvis.
    pub dri: f64,
    /// Of a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<Region>,
    /// Of a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chest: Option<Region>,
    /// Of a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pelvis: Option<Region>,
    /// The names of the measures that are over their limits: `3 ms clip`, `HIC15` and `DRI`; and of a person also
    /// `head 3 ms clip` and `pelvis peak`.
    pub exceeded: Vec<&'static str>,
    /// The greatest force that pressed on it from two opposite sides for 3 ms in all, over its weight.
    pub compression_g: f64,
    /// That was over 10. An accelerometer does not feel it.
    pub crushed: bool,
    /// The length of its path from first contact, in m.
    pub stopping_distance: f64,
    /// How far its centre sank along gravity from first contact, in m.
    pub depth: f64,
    /// The share of its lost energy that went to its own friction on the ground and on decks, and to hard bodies that
    /// it shoved along.
    pub ground_share: f64,
    /// Its speed at the end, in m/s.
    pub final_speed: f64,
    /// It met the ground, or a hard body that is fixed or no lighter than itself, at over 1 m/s in any direction:
    /// directly, or through compacted boxes and other hard bodies only.
    pub bottomed_out: bool,
    /// The greatest speed at which it did.
    pub bottoming_speed: Option<f64>,
    /// Its centre passed out of the pile's first footprint at over 1 m/s, and did not come back.
    pub left_pile: bool,
    /// The speed at which it did.
    pub exit_speed: Option<f64>,
    /// It ended below 0.5 m/s, and has touched something or is settled.
    pub complete: bool,
    /// It has been below that speed for the last 0.15 s, turns no faster and is not steadily accelerating. So it is not
    /// merely at the turn of a bounce, or beginning to topple.
    pub settled: bool,
    /// It has touched no box or mat, directly or through hard bodies such as a sheet of ply.
    pub missed_pile: bool,
    /// A body that still moves and could strike it hard, though the rider itself is settled.
    pub incoming: Option<String>,
    /// A push, an explosion or a shattering is still to come, or not over.
    pub pending: bool,
    /// A warning casts doubt on the run: its step is too long, its ledger is out, or a body was squashed further than it could be.
    pub doubtful: bool,
}

impl Landing {
    /// Up to the present step, if there is a rider.
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Option<Self>> {
        let scene = simulation.scene.clone();
        let Some(rider) = simulation.rider()? else { return Ok(None) };
        let mut landing = Self::new(&scene, &simulation.trace, DVec3::from(rider.velocity).length());
        let is_slow = |body: &BodyState| {
            let corner_speed = DVec3::from(body.angular_velocity).length() * DVec3::from(body.size).length() / 2.0;
            corner_speed < STOPPED_SPEED
                && (scene.person.is_none() || DVec3::from(body.velocity).length() < STOPPED_SPEED)
        };
        landing.settled &=
            simulation.bodies(scene.rider_ids())?.iter().all(is_slow) && !simulation.trace.is_accelerating();
        landing.pending = u64::from(simulation.busy_until()) > simulation.step();
        if landing.settled {
            landing.incoming = simulation.incoming(STOPPED_SPEED)?.map(|id| scene.describe(id));
        }
        Ok(Some(Self { doubtful: simulation.is_doubtful(), ..landing }))
    }

    fn new(scene: &Scene, trace: &Trace, final_speed: f64) -> Self {
        let (samples, interval) = (&trace.samples[..], trace.interval);
        let accelerometer = Accelerometer::new(samples, interval);
        let on_pelvis =
            scene.person.as_ref().map(|_| Accelerometer::on_region(&trace.regions, |own| own.pelvis, interval));
        let along_spine = Vec::from_iter(
            on_pelvis.as_ref().unwrap_or(&accelerometer).readings.iter().map(|reading| reading.dot(scene.spine)),
        );
        let [head, chest, pelvis] = region_curves(trace).map(|(_, curve)| {
            scene.person.as_ref().map(|_| Region {
                peak_g: curve.iter().copied().fold(0.0, f64::max),
                clip_3ms_g: clip_3ms(&curve, interval),
                hic15: hic15(&curve, interval),
            })
        });
        let first_contact = samples.iter().position(|sample| sample.flags.has(IN_CONTACT));
        let path = &samples[first_contact.unwrap_or(samples.len())..];
        let sunk = |sample: &Sample| (sample.position - path[0].position).as_dvec3().dot(scene.down());
        let bottomed = &samples[samples.iter().position(is_bottoming).unwrap_or(samples.len())..];
        let bottoming_speed = bottomed.iter().map(|sample| f64::from(sample.impact_speed)).reduce(f64::max);
        let exit_speed = exit_speed(scene, samples).filter(|speed| *speed > HARMFUL_SPEED);
        let slow = samples.iter().rev().take_while(|sample| f64::from(sample.velocity.length()) < STOPPED_SPEED);
        let (settled, peak_g) = (slow.count() as f64 * interval >= SETTLED_TIME, accelerometer.peak());
        let pressing = Vec::from_iter(samples.iter().map(|sample| f64::from(sample.compression) / STANDARD_GRAVITY));
        let compression_g = clip_3ms(&pressing, interval);
        let landing = Self {
            peak_g,
            cushioned_peak_g: match bottomed.len() {
                0 => peak_g,
                after => Accelerometer::new(&samples[..samples.len() - after], interval).peak(),
            },
            clip_3ms_g: chest
                .map_or_else(|| clip_3ms(&accelerometer.resultant(CHEST), interval), |chest| chest.clip_3ms_g),
            hic15: head.map_or_else(|| hic15(&accelerometer.resultant(HEAD), interval), |head| head.hic15),
            head,
            chest,
            pelvis,
            dri: dri(&along_spine, interval),
            exceeded: Vec::new(),
            compression_g,
            crushed: compression_g > COMPRESSION_LIMIT,
            stopping_distance: path
                .iter()
                .fold(0.0, |sum, sample| sum + f64::from(sample.velocity.length()) * interval),
            depth: path.iter().map(sunk).fold(0.0, f64::max),
            ground_share: ground_share(scene, trace),
            final_speed,
            bottomed_out: bottoming_speed.is_some(),
            bottoming_speed,
            left_pile: exit_speed.is_some(),
            exit_speed,
            complete: (first_contact.is_some() || settled) && final_speed < STOPPED_SPEED,
            settled,
            missed_pile: !path.iter().any(|sample| sample.flags.has(ON_PILE)),
            incoming: None,
            pending: false,
            doubtful: false,
        };
        let over = landing.injury_measures().into_iter().filter(|(_, value, limit)| value > limit);
        Self { exceeded: over.map(|measure| measure.0).collect(), ..landing }
    }
}

pub(crate) fn is_bottoming(sample: &Sample) -> bool {
    f64::from(sample.impact_speed) > HARMFUL_SPEED
}

/// The work of the rider's friction on the ground, over the fall of its energy from the greatest that it had. Both are
/// for each kilogram, and of the motion of its centre.
fn ground_share(scene: &Scene, Trace { samples, regions, interval, .. }: &Trace) -> f64 {
    let (Some(rider), Some(last)) = (scene.rider_group(), samples.last()) else { return 0.0 };
    let energy = |sample: &Sample| {
        0.5 * sample.velocity.as_dvec3().length_squared() - sample.position.as_dvec3().dot(scene.world.gravity.into())
    };
    let lost = samples.iter().map(energy).fold(f64::MIN, f64::max) - energy(last);
    let drag = if scene.ground.is_some() { scene.world.ground_drag / rider.mass } else { 0.0 };
    let power = |(at, sample): (usize, &Sample)| {
        let lowest = regions.get(at).map_or_else(|| sample.lowest(rider.size), |own| own.lowest.into());
        let (speed, is_dragged) = (f64::from(sample.velocity.length()), lowest < 5e-4 * rider.size.y);
        speed * (f64::from(sample.braking) + if is_dragged { drag * speed } else { 0.0 })
    };
    let work = samples.iter().enumerate().map(power).sum::<f64>() * interval;
    // A rider that never went faster than counts as stopped has lost nothing to share out.
    if lost > 0.5 * STOPPED_SPEED * STOPPED_SPEED { (work / lost).clamp(0.0, 1.0) + 0.0 } else { 0.0 }
}
