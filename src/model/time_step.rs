//! The derived time step: the longest that is stable, and that keeps overlaps small at the greatest speed and load.
//!
//! Rigid and compacted contacts have the stiffness `k / step^2`, so each bound on an overlap is a bound on the step.
//! Nothing here depends on the duration.

use super::body_types::COMPACTED_RATE_SQUARED;
use super::constants::*;
use super::layout::{BodyType, PairCoefficients, World};
use super::stiffness::Terms;
use crate::error::InputError;
use crate::lanes::Scalar;
use crate::scenario::limits::MAX_SPEED;
use crate::scenario::{Group, Scene};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

const LONGEST: f64 = 1e-3;
/// A real stiffness's angular frequency, times the step.
const ACCURATE_RATE: f64 = 0.25;
/// The most that a body turns in a step, in radians.
const TURN: f64 = 0.02;
/// Overlaps of rigid bodies, as shares of their thickness: in an impact, under a load, and when squeezed.
const IMPACT_OVERLAP: f64 = 0.025;
const LOAD_OVERLAP: f64 = 1e-3;
const SQUEEZE_OVERLAP: f64 = 0.25;
/// The overlap of a fragment in an impact. Where it lands matters, and not the force with which it does.
const FRAGMENT_OVERLAP: f64 = 0.25;
/// The overlap of a rigid box under its own weight, as a share of its base. It sets how sharply the box tips.
const STANDING_OVERLAP: f64 = 5e-5;
/// Overlaps of compacted boxes, as shares of their thickness: in an impact, and when squeezed.
const COMPACTED_IMPACT_OVERLAP: f64 = 0.35;
const COMPACTED_SQUEEZE_OVERLAP: f64 = 0.5;

/// With more classes of body than this, only the extremes are paired, so that the time grows in step with their number.
const MOST_PAIRED: usize = 2000;

/// Bodies are given by the first id of their group, and the ground by NONE.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reason {
    Longest,
    Spin,
    ForceModel(&'static str),
    Meeting(u32, u32),
    Squeeze(u32, u32),
}

impl Reason {
    pub(super) fn describe(self, scene: &Scene) -> String {
        let name = |id: u32| if id == NONE { "the ground".to_owned() } else { scene.group_of(id).describe() };
        match self {
            Self::Longest => "the longest that Crumple takes".to_owned(),
            Self::ForceModel(reason) => reason.to_owned(),
            Self::Spin => "for the fastest spin".to_owned(),
            Self::Meeting(a, b) if a == b => format!("for the contacts within {}", name(a)),
            Self::Meeting(a, b) => format!("in case {} meets {}", name(a), name(b)),
            Self::Squeeze(a, b) => format!("in case {} squeezes {} against something hard", name(a), name(b)),
        }
    }
}

/// What the force models ask of the step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    /// The most that they may add to a body's speed.
    pub speed: f64,
    /// As in `Limits`.
    pub accurate: f64,
    pub stable: f64,
    pub reason: &'static str,
}

impl Default for Demand {
    fn default() -> Self {
        Self { speed: 0.0, accurate: f64::INFINITY, stable: f64::INFINITY, reason: "" }
    }
}

impl Demand {
    pub(crate) fn and(self, other: Self) -> Self {
        let shorter = if other.accurate < self.accurate { other } else { self };
        Self { speed: self.speed.max(other.speed), stable: self.stable.min(other.stable), ..shorter }
    }

    /// The scene's, with what the force models add. One that the user gives already allows for them.
    pub(crate) fn top_speed(self, scene: &Scene) -> Result<f64, InputError> {
        match scene.world.top_speed {
            given if given > 0.0 => Ok(given),
            _ if self.speed <= MAX_SPEED => Ok(greatest_speed(scene) + self.speed),
            _ => Err(InputError::at(
                "world",
                format!("the forces could give a body {:.1e} m/s, over the limit of {MAX_SPEED}", self.speed),
            )
            .help("weaken them; or, if nothing will go so fast, set `world.top_speed`")),
        }
    }
}

/// Upper bounds on the step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub accurate: f64,
    /// What sets that.
    pub reason: Reason,
    /// Beyond this a real stiffness is unstable.
    pub stable: f64,
    /// Beyond this an overlap could reach half a body's thickness.
    pub solid: f64,
}

impl Limits {
    const ANY: Self =
        Self { accurate: f64::INFINITY, reason: Reason::Longest, stable: f64::INFINITY, solid: f64::INFINITY };

    fn and(self, other: Self) -> Self {
        Self {
            accurate: self.accurate.min(other.accurate),
            reason: if other.accurate < self.accurate { other.reason } else { self.reason },
            stable: self.stable.min(other.stable),
            solid: self.solid.min(other.solid),
        }
    }

    pub(super) fn meeting(self, Demand { accurate, stable, reason, .. }: Demand) -> Self {
        self.and(Self { accurate, stable, reason: Reason::ForceModel(reason), ..Self::ANY })
    }

    pub(super) fn set_to(self, accurate: f64) -> Self {
        Self { accurate, reason: Reason::ForceModel("which these bodies are made for"), ..self }
    }

    fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    fn accurate(step: f64) -> Self {
        Self { accurate: step, ..Self::ANY }
    }

    /// For an overlap of `per_second * step`, which should stay within `share` of `thickness`.
    fn overlap(per_second: f64, share: f64, thickness: f64) -> Self {
        Self { accurate: share * thickness / per_second, solid: 0.5 * thickness / per_second, ..Self::ANY }
    }

    /// For a real stiffness: resolved, stable, and with its dashpot under the cap.
    fn spring(stiffness: f64, damping_ratio: f32, terms: &Terms<Scalar>) -> Self {
        let frequency = (stiffness * f64::from(terms.inverse_mass[0])).sqrt();
        let damped = f64::from(DAMPING_CAP * terms.share[0].sqrt()) / f64::from(2.0 * damping_ratio);
        Self {
            accurate: ACCURATE_RATE.min(damped) / frequency,
            stable: f64::from(STABLE_RATE) / frequency,
            ..Self::ANY
        }
    }
}

/// The greatest step of the form 1, 2, 2.5 or 5 times a power of ten that is at most `step`.
pub(super) fn round_down(step: f64) -> f64 {
    let exponent = (step * (1.0 + 1e-9)).log10().floor() as i32;
    let candidates =
        [5.0, 2.5, 2.0, 1.0].into_iter().filter_map(|digits| format!("{digits}e{exponent}").parse::<f64>().ok());
    candidates.into_iter().find(|candidate| *candidate <= step * (1.0 + 1e-9)).unwrap_or(step)
}

/// The greatest speed at which two bodies could meet: the span of the starting velocities, and the highest fall.
pub(crate) fn greatest_speed(scene: &Scene) -> f64 {
    let anchored = scene.ground.is_some() || scene.groups.iter().any(|group| group.fixed);
    let start = if anchored { DVec3::ZERO } else { scene.groups[0].velocity };
    let (mut slowest, mut fastest, mut rim) = (start, start, 0.0_f64);
    let (mut low, mut high) = (DVec3::MAX, DVec3::MIN);
    for group in &scene.groups {
        slowest = slowest.min(group.velocities().0);
        fastest = fastest.max(group.velocities().1);
        rim = rim.max(if group.shape.is_round() { 0.0 } else { group.spin.length() * group.size.length() / 2.0 });
        low = low.min(group.extent().0);
        high = high.max(group.extent().1 - group.reach());
    }
    let gravity = DVec3::from(scene.world.gravity);
    let fall = match scene.ground {
        _ if !anchored || scene.world.planar => 0.0,
        Some(_) => gravity.length() * high.y.max(0.0),
        None => gravity.abs().dot(high - low),
    };
    // Fragments that fly all round fill a ball of velocities, not the box round it.
    let ball = || 2.0 * scene.groups.iter().map(Group::speed).fold(0.0, f64::max);
    let span = fastest.distance(slowest).min(if scene.has_fragments() { ball() } else { f64::MAX });
    ((span + rim).powi(2) + 2.0 * fall).sqrt().max(scene.world.top_speed)
}

/// A group and its body type; the ground has no group.
#[derive(Clone, Copy)]
struct BodyGroup<'a> {
    group: Option<&'a Group>,
    body_type: &'a BodyType,
    /// How many bodies it stands for.
    bodies: u32,
    /// The speed at which it could reach the ground.
    descent: f64,
    /// The height of its highest point.
    top: f64,
}

/// What a light body could be squeezed against.
struct Supports {
    /// The masses of the two heaviest loose bodies, the greater first.
    heaviest: [f64; 2],
    /// The lowest and the highest top of a fixed body or the ground.
    tops: [f64; 2],
}

impl Supports {
    fn of(body_groups: &[BodyGroup]) -> Self {
        let (mut heaviest, mut tops) = ([0.0_f64; 2], [f64::INFINITY, f64::NEG_INFINITY]);
        for body_group in body_groups {
            match body_group.group {
                Some(group) if !group.fixed => (0..body_group.bodies.min(2)).for_each(|_| {
                    heaviest = [heaviest[0].max(group.mass), heaviest[1].max(heaviest[0].min(group.mass))];
                }),
                Some(_) => tops = [tops[0].min(body_group.top), tops[1].max(body_group.top)],
                None => tops[0] = f64::NEG_INFINITY,
            }
        }
        Self { heaviest, tops }
    }
}

struct Judge<'a> {
    scene: &'a Scene,
    pair_table: &'a [PairCoefficients],
    world: &'a World,
    body_groups: Vec<BodyGroup<'a>>,
    supports: Supports,
    speed: f64,
    gravity: f64,
}

/// `body_types` has one for each group, and then the ground's.
pub(super) fn limits(
    scene: &Scene,
    body_types: &[BodyType],
    pair_table: &[PairCoefficients],
    world: &World,
    speed: f64,
) -> Limits {
    let judge = Judge::new(scene, body_types, pair_table, world, speed);
    let spin = scene
        .groups
        .iter()
        .filter(|group| !group.shape.is_round())
        .map(|group| group.spin.length())
        .fold(0.0, f64::max);
    let pairs = if judge.body_groups.len() <= MOST_PAIRED { judge.all_pairs() } else { judge.extreme_pairs() };
    Limits::accurate(LONGEST).and(pairs).and(Limits::accurate(TURN / spin).because(Reason::Spin))
}

/// One body group for all the groups that are alike to within about 10%, so that many bodies make few pairs.
fn body_groups<'a>(scene: &'a Scene, body_types: &'a [BodyType], gravity: f64) -> Vec<BodyGroup<'a>> {
    let fineness = if scene.groups.len() <= 1000 { 8.0 } else { 2.0 };
    let class = |value: f64| (value.log2() * fineness).floor() as i32;
    let lowest = scene.groups.iter().map(|group| group.extent().0.y).fold(f64::MAX, f64::min);
    let floor = if scene.ground.is_some() { 0.0 } else { lowest };
    let mut classes = BTreeMap::new();
    for (group, body_type) in scene.groups.iter().zip(body_types) {
        let fall = 2.0 * gravity * (group.extent().1.y - 2.0 * group.reach().y - floor).max(0.0);
        let descent = (group.velocities().0.y.abs().max(group.velocities().1.y.abs()).powi(2) + fall).sqrt();
        let measures = [group.size.min_element(), group.size.max_element(), group.mass].map(class);
        let key = (body_type.material, body_type.flags, measures, group.count.to_array());
        let body_group = classes.entry(key).or_insert(BodyGroup {
            group: Some(group),
            body_type,
            bodies: 0,
            descent,
            top: f64::MIN,
        });
        body_group.bodies += group.len();
        body_group.top = body_group.top.max(group.extent().1.y);
        body_group.descent = body_group.descent.max(descent);
    }
    let ground = body_types.get(scene.groups.len()).map(|body_type| BodyGroup {
        group: None,
        body_type,
        bodies: 1,
        descent: 0.0,
        top: 0.0,
    });
    classes.into_values().chain(ground).collect()
}

impl<'a> Judge<'a> {
    fn new(
        scene: &'a Scene,
        body_types: &'a [BodyType],
        pair_table: &'a [PairCoefficients],
        world: &'a World,
        speed: f64,
    ) -> Self {
        let gravity = if scene.world.planar { 0.0 } else { DVec3::from(scene.world.gravity).length() };
        let body_groups = body_groups(scene, body_types, gravity);
        Self { scene, pair_table, world, supports: Supports::of(&body_groups), body_groups, speed, gravity }
    }

    fn coefficients(&self, a: &BodyType, b: &BodyType) -> &PairCoefficients {
        &self.pair_table[a.material as usize * self.scene.materials.len() + b.material as usize]
    }

    #[inline(always)]
    fn terms(&self, a: &BodyType, b: &BodyType) -> Terms<Scalar> {
        Terms::of(a, b, self.coefficients(a, b), self.world)
    }

    /// Class a on class b.
    fn pair(&self, a: usize, b: usize) -> Limits {
        let (is_same, a, b) = (a == b, &self.body_groups[a], &self.body_groups[b]);
        if is_same && a.bodies == 1 || (a.body_type.flags & b.body_type.flags).has(FIXED) {
            return Limits::ANY;
        }
        let [first, second] = [a, b].map(|body_group| body_group.group.map_or(NONE, |group| group.first_id));
        let meeting = self.meeting(a, b).because(Reason::Meeting(first, second));
        meeting.and(self.squeeze(a, b).because(Reason::Squeeze(first, second)))
    }

    fn all_pairs(&self) -> Limits {
        let all = 0..self.body_groups.len();
        let row = |a: usize| all.clone().map(|b| self.pair(a, b)).fold(Limits::ANY, Limits::and);
        all.clone().into_par_iter().map(row).reduce(|| Limits::ANY, Limits::and)
    }

    /// Among the classes with each key, those that have the least and the most of each measure.
    fn extremes(&self, key: fn(&BodyType) -> u32, measures: &[fn(&BodyGroup) -> f64]) -> Vec<usize> {
        let mut best = BTreeMap::new();
        for (index, body_group) in self.body_groups.iter().enumerate() {
            let values = measures.iter().flat_map(|measure| [measure(body_group), -measure(body_group)]);
            for (which, value) in values.enumerate() {
                let entry = best.entry((key(body_group.body_type), which)).or_insert((value, index));
                *entry = if value < entry.0 { (value, index) } else { *entry };
            }
        }
        BTreeSet::from_iter(best.into_values().map(|entry| entry.1)).into_iter().collect()
    }

    /// Each class meets its own like and the extremes of the scene, and the extremes of each material meet each other. The
    /// classes that fare worst then meet all, until that finds nothing worse.
    fn extreme_pairs(&self) -> Limits {
        const LEADS: usize = 8;
        let measures: [fn(&BodyGroup) -> f64; 6] = [
            |body_group| body_group.body_type.mass.into(),
            |body_group| body_group.body_type.half.min_element().into(),
            |body_group| (body_group.body_type.mass / body_group.body_type.faces.max_element()).into(),
            |body_group| body_group.body_type.faces.max_element().into(),
            |body_group| {
                (body_group.body_type.mass * body_group.body_type.compliance.min_element()
                    / body_group.body_type.faces.max_element())
                .into()
            },
            |body_group| f64::from(body_group.body_type.mass) * body_group.descent.powi(2),
        ];
        let with = |a: usize, others: &[usize]| {
            others.iter().fold(Limits::ANY, |limits, &b| limits.and(self.pair(a, b)).and(self.pair(b, a)))
        };
        let mut found = Vec::from_iter((0..self.body_groups.len()).map(|a| self.pair(a, a)));
        let of_materials = self.extremes(|body_type| body_type.material, &measures[..3]);
        let among: Vec<Limits> = of_materials.par_iter().map(|&a| with(a, &of_materials)).collect();
        of_materials.iter().zip(among).for_each(|(&a, limits)| found[a] = found[a].and(limits));
        let (mut leads, mut met) = (
            self.extremes(|body_type| (body_type.flags & (SPHERE | FIXED | CRUSHABLE)).bits(), &measures),
            BTreeSet::new(),
        );
        for _ in 0..LEADS {
            found.par_iter_mut().enumerate().for_each(|(a, limits)| *limits = limits.and(with(a, &leads)));
            met.extend(leads);
            let mut order = Vec::from_iter(0..found.len());
            order.sort_by(|a, b| found[*a].accurate.total_cmp(&found[*b].accurate));
            leads = order.into_iter().take(LEADS).filter(|a| !met.contains(a)).collect();
        }
        found.into_iter().fold(Limits::ANY, Limits::and)
    }

    /// Group a strikes b, or stands on it.
    fn meeting(&self, a: &BodyGroup, b: &BodyGroup) -> Limits {
        let Some(group) = a.group else { return Limits::ANY };
        let (coefficients, terms) = (self.coefficients(a.body_type, b.body_type), self.terms(a.body_type, b.body_type));
        let column = if group.fixed { 0.0 } else { group.mass * f64::from(group.count.y) };
        let load = self.gravity * column / b.group.map_or(1.0, |below| bodies_under(group, below));
        if terms.is_hertz.all() {
            let hertz_stiffness = 4.0 / 3.0 * f64::from(coefficients.hertz_modulus * terms.reduced_radius[0].sqrt());
            let energy = 0.5 * self.speed.powi(2) / f64::from(a.body_type.inverse_mass + b.body_type.inverse_mass);
            let depth = (2.5 * energy / hertz_stiffness).powf(0.4).max((2.0 * load / hertz_stiffness).powf(2.0 / 3.0));
            return Limits::spring(1.5 * hertz_stiffness * depth.sqrt(), coefficients.hertz_damping_ratio, &terms);
        }
        if !terms.is_rigid.all() {
            let limits = Limits::spring(
                greatest_stiffness(a.body_type, b.body_type, coefficients),
                coefficients.damping_ratio,
                &terms,
            );
            return match a.body_type.is(CRUSHABLE) {
                true => limits.and(Limits::overlap(
                    self.speed / COMPACTED_RATE_SQUARED.sqrt(),
                    COMPACTED_IMPACT_OVERLAP,
                    compacted_thickness(a.body_type),
                )),
                false => limits,
            };
        }
        let rate = f64::from(terms.rigid_rate[0]);
        let stiffness = rate * rate / f64::from(terms.inverse_mass[0]);
        let thickness = b.group.map_or(group.size.min_element(), |other| thickness(group, other));
        // 1 / (1 + 1.7 z) is within 3% of a damped impact's overlap over an undamped one's.
        let impact = self.speed
            / (rate * f64::from(terms.share[0]).sqrt() * (1.0 + 1.7 * f64::from(coefficients.damping_ratio)));
        if (a.body_type.flags | b.body_type.flags).has(FRAGMENT) {
            return Limits::overlap(impact, FRAGMENT_OVERLAP, thickness);
        }
        let mut limits = Limits::overlap(impact, IMPACT_OVERLAP, thickness)
            .and(Limits::accurate((LOAD_OVERLAP * thickness * stiffness / load).sqrt()));
        if group.turns && !group.shape.is_round() && b.group.is_none() {
            // A column of n buckles when each contact sinks by 0.65 / n^3 of the base under one box's weight.
            let share = STANDING_OVERLAP.min(0.1 / f64::from(group.count.y).powi(3));
            let standing = stiffness * group.faces().y / group.faces().max_element();
            let sink = share * group.size.x.min(group.size.z);
            limits = limits.and(Limits::accurate((sink * standing / (self.gravity * group.mass)).sqrt()));
        }
        limits
    }

    /// A heavy body drives lighter ones against the ground, a fixed body or another heavy body. Their contacts are
    /// only as stiff as their own mass allows, and must take up all its energy. A fragment need not: it is pressed
    /// into the ground.
    fn squeeze(&self, impactor: &BodyGroup, cushion: &BodyGroup) -> Limits {
        let (Some(heavy), Some(light)) = (impactor.group, cushion.group) else { return Limits::ANY };
        if heavy.fixed || light.fixed || light.is_fragment() || heavy.mass <= 2.0 * light.mass {
            return Limits::ANY;
        }
        // A floor under the light bodies takes only a fall. Anything else may take the whole speed.
        let (Supports { heaviest, tops }, underside) = (&self.supports, light.extent().0.y + 0.05 * light.size.y);
        let other = heaviest[usize::from(heavy.mass == heaviest[0])];
        let speeds = [
            (other > 2.0 * light.mass || tops[1] > underside).then_some(self.speed),
            (tops[0] <= underside).then_some(impactor.descent.max(self.scene.world.top_speed)),
        ];
        let Some(speed) = speeds.into_iter().flatten().reduce(f64::max) else { return Limits::ANY };
        let energy = 0.5 * heavy.mass * speed * speed;
        let (columns, layers) = (bodies_under(heavy, light), f64::from(light.count.y));
        // Each of these contacts stores stiffness * overlap^2 / 2.
        let overlap = |energy: f64, rate_squared: f64| {
            (2.0 * energy / (columns * (layers + 1.0) * rate_squared * light.mass / 2.0)).sqrt()
        };
        let (body_type, coefficients) = (cushion.body_type, self.coefficients(impactor.body_type, cushion.body_type));
        let terms = self.terms(impactor.body_type, body_type);
        if body_type.is(CRUSHABLE) {
            let stroke = light.size.y * f64::from(1.0 - body_type.compacted_volume);
            let absorbed =
                columns * layers * f64::from(body_type.plateau * body_type.stress.y * body_type.faces.y) * stroke;
            // What the plateau leaves must fit on the loading line; and all of it on the stiff line, should it miss.
            let loading =
                overlap((energy - absorbed).max(0.0), COMPACTED_RATE_SQUARED * f64::from(coefficients.loading));
            let worst = loading.max(overlap(energy, COMPACTED_RATE_SQUARED));
            Limits::overlap(worst, COMPACTED_SQUEEZE_OVERLAP, compacted_thickness(body_type))
        } else if (terms.is_rigid & !terms.is_hertz).all() {
            let rate = f64::from(Terms::of(body_type, body_type, coefficients, self.world).rigid_rate[0]);
            Limits::overlap(overlap(energy, rate * rate), SQUEEZE_OVERLAP, light.size.min_element())
        } else {
            Limits::ANY
        }
    }
}

/// How many of a pile's columns share one body's weight.
fn bodies_under(above: &Group, below: &Group) -> f64 {
    let covered = (2.0 * above.reach() / below.pitch).clamp(DVec3::ONE, below.count.as_dvec3());
    covered.x * covered.z
}

/// The overlap at which one body would be lost in the other. A sphere is not lost in a thin plate.
fn thickness(a: &Group, b: &Group) -> f64 {
    let depth = |group: &Group, other: &Group| {
        if other.shape.is_round() { group.size.max_element() } else { group.size.min_element() }
    };
    depth(a, b).min(depth(b, a))
}

fn compacted_thickness(body_type: &BodyType) -> f64 {
    f64::from(2.0 * body_type.half.min_element() * body_type.compacted_volume)
}

/// The stiffest way in which two intact bodies can meet face on.
fn greatest_stiffness(a: &BodyType, b: &BodyType, coefficients: &PairCoefficients) -> f64 {
    let on_axis = |axis: usize| {
        let area = b.faces.min(Vec3::splat(a.faces[axis]));
        (area / (b.compliance + a.compliance[axis] + coefficients.compliance * area)).max_element()
    };
    f64::from(on_axis(0).max(on_axis(1)).max(on_axis(2)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::body_types;
    use crate::scenario::{Body, Draws, Material, Scenario};

    #[test]
    fn the_extremes_give_the_step_that_all_pairs_give() {
        for seed in 0..24 {
            let (mut draws, mut scenario) = (Draws::new(seed, 0), Scenario::new(1.0));
            let mut spread = |least: f64, ratio: f64| least * ratio.powf(draws.share());
            let bases = &["cardboard", "wood", "steel", "rubber"][..1 + seed as usize % 4];
            for (index, base) in bases.iter().cycle().take(12).enumerate() {
                let material = Material {
                    base: Some(base.to_string()),
                    restitution: Some(spread(0.05, 19.0)),
                    ..Material::default()
                };
                scenario.materials.insert(index.to_string(), material);
            }
            scenario.bodies.extend((0..500).map(|index| {
                let (position, size) = ([0.0, spread(1.0, 10.0), 0.0], [(); 3].map(|()| spread(0.05, 30.0)));
                let body = if seed % 3 == 0 && index % 5 == 0 {
                    Body::sphere(size[0], position)
                } else {
                    Body::cuboid(size, position)
                };
                Body {
                    mass: Some(spread(0.1, 1000.0)),
                    material: Some((index % 12).to_string()),
                    fixed: index % 97 == 1,
                    ..body
                }
            }));
            let scene = scenario.scene().unwrap();
            let body_types = Vec::from_iter(
                scene
                    .groups
                    .iter()
                    .map(|group| body_types::body_type(group, &scene))
                    .chain(scene.ground.map(body_types::ground)),
            );
            let (pair_table, world) = (body_types::pair_table(&scene), World { crowd: 499.0, ..World::default() });
            let judge = Judge::new(&scene, &body_types, &pair_table, &world, greatest_speed(&scene));
            let [all, extreme] = [judge.all_pairs(), judge.extreme_pairs()];
            assert_eq!(extreme.accurate, all.accurate, "{seed}");
            assert!(extreme.stable <= 1.1 * all.stable && extreme.solid <= 1.1 * all.solid, "{seed}");
        }
    }

    #[test]
    fn steps_round_down_to_round_numbers() {
        for (step, want) in [(1e-3, 1e-3), (9.9e-4, 5e-4), (2.8e-4, 2.5e-4), (2.4e-4, 2e-4), (1.9e-7, 1e-7)] {
            assert_eq!(round_down(step), want);
        }
    }
}
