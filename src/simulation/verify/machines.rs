//! Compares the passes for meshes and drives, and the gauges.

use super::judge::{FORCE_TOLERANCE, Judge, Reading, STATE_TOLERANCE};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::gpu::{Gpu, buffers};
use crate::model::constants::{ASLEEP, MESH_CONTACTS, NORMAL_SHIFT, ON_EDGES, ON_PLANE};
use crate::model::layout::MeshManifold;
use glam::Vec3;
use itertools::Itertools;

/// How far rounding may move a body against a mesh, as a share of its size and of its distance from the mesh's middle.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// Two normals that are this near are the same to rounding.
const TIE: f32 = 1e-3;

fn force(own: MeshManifold) -> Vec3 {
    own.normal * own.depth * if own.area > 0.0 { own.bearing } else { 1.0 }
}

/// Whether two contacts have one normal, so that rounding decides which pair each goes to, and the sums of the forces agree.
fn is_tie(both: [&[MeshManifold]; 2], slack: f32) -> bool {
    let on_edges = both.map(|all| all[..MESH_CONTACTS as usize].iter().copied().filter(|own| own.face & ON_EDGES != 0));
    let [own, other] = on_edges.clone().map(|all| all.map(force).sum::<Vec3>());
    let overlap = on_edges[0].clone().map(|own| own.overlap).fold(slack, f32::max);
    let has_tie =
        |all: &[MeshManifold]| all.iter().array_combinations().any(|[a, b]| a.normal.distance(b.normal) < TIE);
    on_edges.into_iter().any(|all| has_tie(&Vec::from_iter(all)))
        && own.distance(other) <= 3.0 * (FORCE_TOLERANCE + slack / overlap) * own.length()
}

fn readings(both: [MeshManifold; 2], size: f32, slack: f32) -> Vec<Reading> {
    let face = Reading::scalar("the face", both.map(|own| own.face % (1 << NORMAL_SHIFT)), 0.0);
    if both[0].face & ON_PLANE != 0 {
        let height = Reading::scalar("the height over the plane", both.map(|own| own.depth), 2.0 * slack);
        return vec![face, height, Reading::vector("the plane's normal", both.map(|own| own.normal), STATE_TOLERANCE)];
    }
    let most = |value: fn(&MeshManifold) -> f32| value(&both[0]).max(value(&both[1]));
    let share = FORCE_TOLERANCE + slack / most(|own| own.overlap).max(slack);
    let scale = force(both[0]).length().max(force(both[1]).length());
    vec![
        face,
        Reading::scalar("the overlap", both.map(|own| own.overlap), 2.0 * share * most(|own| own.overlap)),
        Reading::vector("the force", both.map(force), 3.0 * share * scale),
        Reading::vector(
            "the torque",
            both.map(|own| (own.point - both[0].point).cross(force(own)) + own.couple),
            3.0 * share * scale * size,
        ),
        Reading::scalar("the energy", both.map(|own| own.energy), 4.0 * share * most(|own| own.energy)),
        Reading::scalar("the area", both.map(|own| own.area), 4.0 * share * most(|own| own.area) + slack * size),
    ]
}

pub(super) fn meshes(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    if !gpu.run_pass("meshes")? {
        return Ok(());
    }
    cpu.meshes();
    judge.begin("meshes", "0.3% of the force, plus what 4 roundings of the body's place in the mesh would change");
    let found = gpu.read(buffers::MANIFOLDS, cpu.pairs.len())?;
    for (first, pair) in cpu.pairs.iter().enumerate().filter(|(_, pair)| pair.child == 1) {
        let [a, b] = [pair.a, pair.b].map(|slot| &cpu.poses[slot as usize]);
        let (size, unit) = (a.half.length().min(b.half.length()), judge.model.setup.unit);
        let slack =
            ROUNDING * (size + judge.model.period.shortest(a.position(unit) - b.position(unit)).length() as f32);
        let all = |own: &[MeshManifold]| {
            Vec::from_iter(
                (0..MESH_CONTACTS as usize).flat_map(|at| readings([own[at], found[first + at]], size, slack)),
            )
        };
        let agrees = |own: &[MeshManifold]| all(own).iter().all(|reading| reading.share() <= 1.0);
        let (own, children) = (&cpu.manifolds[first..], 0..MESH_CONTACTS as usize);
        let grazes = children
            .flat_map(|at| [own[at], found[first + at]])
            .any(|each| each.face & ON_EDGES != 0 && each.overlap < 4.0 * slack);
        let mut nudges = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        if !agrees(own)
            && (grazes
                || is_tie([own, &found[first..]], slack)
                || nudges.any(|nudge| agrees(&cpu.nudged_manifolds(first, nudge * slack))))
        {
            judge.excuse();
        } else if !(a.flags & b.flags).has(ASLEEP) || own[0].face != 0 {
            judge.weigh(a.id, Some(b.id), &all(own));
        }
    }
    gpu.write(buffers::MANIFOLDS, 0, &cpu.manifolds)
}

/// After `integrate`.
pub(super) fn drive(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    if !gpu.run_pass("drive")? {
        return Ok(());
    }
    cpu.drive();
    judge.begin("drive", "exact");
    let slots = Vec::from_iter(judge.model.drives.iter().map(|drive| cpu.slots[drive.0 as usize]));
    for (slot, (pose, motion)) in slots.iter().zip(gpu.bodies(&slots)?) {
        let (own, moving) = (cpu.poses[*slot as usize], cpu.motions[*slot as usize]);
        judge.weigh(own.id, None, &[]);
        if (own.cell, own.offset, own.orientation, moving.velocity, moving.spin)
            != (pose.cell, pose.offset, pose.orientation, motion.velocity, motion.spin)
        {
            judge.fail(own.id, None, "it has been driven to another place");
        }
    }
    Ok(())
}
