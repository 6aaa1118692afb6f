//! How stiff a joint may be at a step, and the step that it needs.
//!
//! Joints of stiffness k on a body give it a squared angular frequency of at most `k * mobility`. The mobility counts all
//! its joints: n / m, plus the greatest sum of r^2 / I about one of its axes. For their turns it is n / I.

use super::records;
use crate::error::InputError;
use crate::model::{Demand, greatest_speed};
use crate::scenario::rig::{Bushing, Freedom, Purpose};
use crate::scenario::{Group, Part, Scene, round_groups};
use glam::{DQuat, DVec3};
use petgraph::unionfind::UnionFind;
use std::collections::BTreeMap;

/// The squares of the greatest angular frequencies of moves and of turns, times the step. Contacts have the rest of the 4 at
/// which a step is unstable.
const RATES: [f64; 2] = [0.8, 0.4];
/// Of a stop, in its stiffest mode.
const DAMPING_RATIO: f64 = 0.2;
/// A joint's own damper takes at most the first share of a speed in a step, and the step is chosen for the second.
const DAMPING_SHARES: [f64; 2] = [0.2, 0.05];
/// How far a `[[joint]]` may give under the weight of all that is joined to it, and as it stops all that at the greatest
/// speed: as a share of the smaller body, and in radians.
const STRETCH: [f64; 2] = [1e-3, 0.025];
const BENDING: [f64; 2] = [2e-3, 0.05];
/// A sheet keeps at least this share of its stiffness in tension; and its contacts have at least this modulus, in Pa/m.
const SEAM_SHARE: f64 = 0.02;
const TILE_MODULUS: f64 = 1e6;
/// A mat's angular frequency on its foam, times the step: where its curve is softest, and where it is steepest. The first
/// makes its underside at least 25 times as stiff as its foam.
const FOAM_RATES: [f64; 2] = [0.05, 0.35];
/// In s: the longest step for a person, and the shortest that a `[[joint]]`, and a sheet or a mat, may ask for.
const PERSON_STEP: f64 = 2.5e-4;
const SHORTEST_STEPS: [f64; 2] = [1e-6, 1e-5];
/// With a `time_step` over this many times the accurate one, they would be too soft to mean anything.
const LONGEST_RATIO: f64 = 5.0;

/// How far a slider goes at its full stiffness. It is zero for any other joint.
pub(super) fn travel(scene: &Scene, joint: &Bushing) -> f64 {
    let slides = matches!(joint.purpose, Purpose::Joint(_)) && joint.moving.low.x < joint.moving.high.x;
    joint
        .first
        .map(|id| scene.group_of(id))
        .filter(|group| slides && group.turns)
        .map_or(0.0, |group| group.size.length())
}

/// For each joint, the sum of its two bodies' mobilities: for moves, and for turns.
pub(super) fn mobilities(scene: &Scene) -> Vec<[f64; 2]> {
    let mut sums = BTreeMap::<u32, (f64, DVec3)>::new();
    for joint in &scene.joints {
        for (id, anchor) in joint.ends() {
            let (sum, slide) =
                (sums.entry(id).or_default(), if id == joint.second { 0.0 } else { travel(scene, joint) });
            *sum = (sum.0 + 1.0, sum.1 + anchor.length_squared() - anchor * anchor + 2.0 * slide * slide);
        }
    }
    let of_body = |(id, _): (u32, DVec3)| {
        let (group, (count, levers)) = (scene.group_of(id), sums[&id]);
        let turning = if group.turns { group.inertia().recip() } else { DVec3::ZERO };
        let moving = if group.fixed { 0.0 } else { count / group.mass };
        [moving + (levers * turning).max_element(), count * turning.max_element()]
    };
    let of_joint = |joint: &Bushing| joint.ends().map(of_body).fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    scene.joints.iter().map(of_joint).collect()
}

/// Its moves and its turns, at this step.
pub(super) fn freedoms(scene: &Scene, joint: &Bushing, mobilities: [f64; 2], step: f64) -> [records::Freedom; 2] {
    let turned = |id: Option<u32>| id.map_or(DQuat::IDENTITY, |id| scene.group_of(id).orientation);
    let turn = (turned(joint.first) * joint.frames[0]).inverse() * turned(Some(joint.second)) * joint.frames[1];
    let both = [(joint.moving, DVec3::ZERO), (joint.turning, 2.0 * turn.w.signum() * turn.xyz())];
    [0, 1].map(|which| {
        let ((Freedom { low, high, slack, stop, stiffness, damping }, rest), mobility) =
            (both[which], mobilities[which]);
        // Nothing turns bodies that have no rotation.
        let per_mobility = if mobility > 0.0 { mobility.recip() } else { 0.0 };
        let most = RATES[which] * per_mobility / (step * step);
        let (stop, [low, high]) =
            (stop.min(most), [low, high].map(|end| end.as_vec3().map(|end| end.clamp(-1e9, 1e9))));
        records::Freedom {
            low,
            slack: slack as f32,
            high,
            stop: stop as f32,
            rest: if stiffness > 0.0 { rest.as_vec3() } else { glam::Vec3::ZERO },
            stop_damping: (2.0 * DAMPING_RATIO * (stop * per_mobility).sqrt()) as f32,
            stiffness: stiffness.min(0.25 * most) as f32,
            damping: damping.min(DAMPING_SHARES[0] * per_mobility / step) as f32,
            ..records::Freedom::default()
        }
    })
}

/// For each id that a `[[joint]]` holds: the mass of all the loose bodies that joints connect it to, and how far they reach.
fn assemblies(scene: &Scene) -> impl Fn(u32) -> (f64, f64) + use<> {
    let (mut sets, mut members) = (UnionFind::new(scene.is_joined.len()), BTreeMap::<u32, Vec<u32>>::new());
    let is_loose = |id: &u32| !scene.group_of(*id).fixed;
    for joint in scene.joints.iter().filter(|joint| is_loose(&joint.second)) {
        joint.first.filter(is_loose).map(|first| sets.union(first, joint.second));
    }
    let loose = (0..scene.is_joined.len() as u32).filter(|id| scene.is_joined[*id as usize] && is_loose(id));
    loose.for_each(|id| members.entry(sets.find_mut(id)).or_default().push(id));
    let totals = BTreeMap::from_iter(members.into_iter().map(|(root, ids)| {
        let groups = || ids.iter().map(|id| scene.group_of(*id));
        let (low, high) = round_groups(groups());
        (root, (groups().map(|group| group.mass).sum(), low.distance(high)))
    }));
    move |id| totals.get(&sets.find(id)).copied().unwrap_or_default()
}

/// The step that a `[[joint]]` needs. `load` is the mass that it may have to hold, and how far that reaches.
fn joint_step(scene: &Scene, joint: &Bushing, mobilities: [f64; 2], (mass, reach): (f64, f64), speed: f64) -> f64 {
    let gravity = DVec3::from(scene.world.gravity).length();
    let loose = joint.ends().map(|end| scene.group_of(end.0)).filter(|group| !group.fixed);
    let size = loose.map(|group| group.size.max_element()).fold(f64::MAX, f64::min);
    // It may swing down through its whole reach. A spring k stops it in v sqrt(m / k).
    let (weight, energy) = (mass * gravity, mass * (speed * speed + 2.0 * gravity * reach));
    let needed = [
        (weight / (STRETCH[0] * size)).max(energy / (STRETCH[1] * size).powi(2)),
        if joint.turning.stop > 0.0 { (weight * reach / BENDING[0]).max(energy / BENDING[1].powi(2)) } else { 0.0 },
    ];
    let step = |which: usize| {
        let damping = [joint.moving.damping, joint.turning.damping][which];
        (RATES[which] / (needed[which] * mobilities[which]))
            .sqrt()
            .min(DAMPING_SHARES[1] / (damping * mobilities[which]))
    };
    step(0).min(step(1))
}

/// The step that one tile of a sheet or a mat needs for its contacts.
fn tile_step(scene: &Scene, tile: &Group) -> f64 {
    let areal_density = tile.mass / tile.faces().y;
    let step = |rate: f64, modulus: f64| rate * (areal_density / modulus).sqrt();
    match scene.materials[tile.material].foam.as_ref().filter(|_| matches!(tile.part, Part::Foam { .. })) {
        Some(foam) => step(FOAM_RATES[0], foam.least_modulus() / tile.size.y)
            .min(step(FOAM_RATES[1], foam.greatest_slope() / tile.size.y)),
        None => step(crate::model::constants::TILE_RATE.into(), TILE_MODULUS),
    }
}

/// Refuses what no sensible step would hold. `added_speed` is the most that the other forces give a body.
pub(in crate::forces) fn demand(scene: &Scene, added_speed: f64) -> Result<Demand, InputError> {
    let needing =
        |accurate: f64, reason| Demand { accurate, stable: LONGEST_RATIO * accurate, reason, ..Demand::default() };
    let checked = |table: &str, step: f64, shortest: f64, (reason, help): (&'static str, &str)| {
        let cause =
            || format!("cannot be stable at any sensible step: it needs {step:.1e} s, and the least is {shortest:e} s");
        if step >= shortest { Ok(needing(step, reason)) } else { Err(InputError::about(table, cause()).help(help)) }
    };
    let of_tile = |tile: &Group, step: f64| {
        let words = ("for the lightest sheet or mat", "make it heavier or softer, or give it larger tiles");
        checked(&tile.table, step, SHORTEST_STEPS[1], words)
    };
    let mut all =
        scene.person.as_ref().map_or_else(Demand::default, |_| needing(PERSON_STEP, "for the person's joints"));
    for tile in scene.groups.iter().filter(|group| group.is_tile()) {
        all = all.and(of_tile(tile, tile_step(scene, tile))?);
    }
    if scene.joints.is_empty() {
        return Ok(all);
    }
    let (assembly, speed) = (assemblies(scene), greatest_speed(scene) + added_speed);
    // The rider may land on it.
    let rider = scene.rider_group().map_or(0.0, |rider| rider.mass);
    for (joint, mobilities) in scene.joints.iter().zip(mobilities(scene)) {
        all = all.and(match joint.purpose {
            Purpose::Joint(index) => {
                let load = joint.ends().map(|end| assembly(end.0)).fold((rider, 0.0_f64), |a, b| (a.0.max(b.0), a.1.max(b.1)));
                let help = "its bodies are too light or thin for what it must hold, or its `damping` is too great; make them more alike";
                let step = joint_step(scene, joint, mobilities, load, speed);
                checked(&format!("joint.{index}"), step, SHORTEST_STEPS[0], ("for the stiffest joint", help))?
            }
            Purpose::Seam => {
                of_tile(scene.group_of(joint.second), (RATES[0] / (SEAM_SHARE * joint.moving.stop * mobilities[0])).sqrt())?
            }
            Purpose::Wrap(_) | Purpose::Person => continue,
        });
    }
    Ok(all)
}
