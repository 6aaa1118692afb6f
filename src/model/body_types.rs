//! The tables of body types and of pair coefficients.

use super::constants::*;
use super::layout::{BodyType, CurveLine, PairCoefficients};
use super::restitution::{dissipation, hertz_damping_ratio, impact_damping, linear_damping_ratio};
use crate::scenario::{Group, Part, Scene, Substance, Surface, lines_through};
use glam::{DVec3, Vec3};
use std::collections::HashMap;

/// A compacted box loads along a line at least this share as stiff as it unloads, which returns a third of the speed.
/// A softer line would need a shorter step.
const LEAST_LOADING: f64 = 1.0 / 9.0;
/// Larger than any body's face.
const GROUND_FACE: f32 = 1e12;

pub(super) fn body_type(group: &Group, scene: &Scene) -> BodyType {
    let mut inertia = group.inertia();
    if scene.world.planar {
        // Turning about y leaves the moment about y as it is.
        let up = group.orientation.inverse() * DVec3::Y;
        inertia = DVec3::splat(inertia.dot(up * up));
    }
    let inverse_inertia = if group.turns { inertia.recip().as_vec3() } else { Vec3::ZERO };
    let mut body_type = BodyType {
        half: (group.size / 2.0).as_vec3(),
        flags: TypeFlags::of_shape(group.shape)
            | FIXED.when(group.fixed)
            | DRIVEN.when(group.fixed && !group.is_still())
            | CONVEYOR.when(group.fixed && group.velocity != DVec3::ZERO)
            | TRACKED.when(group.name.is_some())
            | FRAGMENT.when(group.is_fragment())
            | WHEELED.when(
                scene.has_wheels && scene.is_rider(group.first_id) && matches!(group.part, Part::Whole | Part::Machine),
            )
            | CUSHION.when(scene.cushions(group))
            | PILED.when(scene.is_piled(group))
            | ISOTROPIC.when(inverse_inertia == Vec3::splat(inverse_inertia.x)),
        inverse_inertia,
        inverse_mass: if group.fixed { 0.0 } else { group.mass.recip() as f32 },
        faces: if group.surface.is_some() { Vec3::splat(GROUND_FACE) } else { group.faces().as_vec3() },
        mass: group.mass as f32,
        material: group.material as u32,
        ..BodyType::default()
    };
    let substance = &scene.materials[group.material];
    if let Some(board) = substance.board.as_ref().filter(|_| scene.crushes(group)) {
        let stress = board.strength(group.size) / group.faces();
        let kept = board.kept_when_offset(scene.offsets.get(&group.first_id).copied().unwrap_or_default());
        body_type.flags |=
            CRUSHABLE | CURVED.when(board.softening.is_some()) | HOLDS_AIR.when(board.vent_area.is_some());
        body_type.stress = stress.with_y(kept * stress.y).as_vec3();
        body_type.offset_weakening = kept.recip() as f32;
        body_type.vent_area = board.vent_area.unwrap_or_default() as f32;
        body_type.burst_pressure = board.burst_pressure.map_or(f32::MAX, |pressure| pressure as f32);
        body_type.plateau = board.plateau as f32;
        // Each face stands for half the box's length, at the modulus stress / peak_strain.
        body_type.compliance = (group.size / 2.0 * board.peak_strain / stress).as_vec3();
        body_type.compacted_volume = (1.0 - board.compact_strain) as f32;
        // It is no softer than it was when intact.
        let compacted = group.size.min_element() / 2.0 * (1.0 - board.compact_strain) / board.compacted_modulus;
        body_type.compacted_compliance = (compacted as f32).min(body_type.compliance.min_element());
    }
    if !substance.curve().is_empty() {
        body_type.curve =
            scene.materials[..group.material].iter().map(|other| lines_through(other.curve()).count() as u32).sum();
    }
    let assembly = |number: u32| TypeFlags::from_bits_retain(number << ASSEMBLY.bits().trailing_zeros());
    match (group.part, &substance.foam) {
        (Part::Tile { .. }, _) => {
            (body_type.flags, body_type.seams) = (body_type.flags | TILE | assembly(1), ALL_SIDES)
        }
        (Part::Segment { compliance }, _) => {
            (body_type.flags, body_type.compliance) =
                (body_type.flags | SEGMENT | assembly(2), Vec3::splat(compliance as f32));
        }
        (Part::Foam { mat, inner }, Some(foam)) => {
            body_type.flags |= FOAM | assembly(3 + mat);
            body_type.seams = super::seams::of_sides(inner);
            body_type.resilience = foam.resilience as f32;
            body_type.elastic_modulus = (foam.resilience * foam.least_modulus() / group.size.y) as f32;
        }
        _ => {}
    }
    body_type
}

/// The curve of each material that has one, in their order.
pub(super) fn curves(scene: &Scene) -> Vec<CurveLine> {
    let mut lines: Vec<CurveLine> = Vec::new();
    for substance in &scene.materials {
        let mut falls = true;
        for [end, intercept, slope] in lines_through(substance.curve()).map(|line| line.map(|part| part as f32)) {
            falls &= slope < 0.0;
            lines.push(CurveLine { end, intercept, slope, is_first_fall: falls.into() });
        }
        lines.last_mut().into_iter().for_each(|last| last.end = f32::MAX);
    }
    lines
}

pub(super) fn ground(material: usize) -> BodyType {
    BodyType {
        flags: PLANE | FIXED | ISOTROPIC,
        faces: Vec3::splat(GROUND_FACE),
        material: material as u32,
        own_step: f32::MAX,
        ..BodyType::default()
    }
}

/// How material i meets material j, at `i * materials + j`.
pub(super) fn pair_table(scene: &Scene) -> Vec<PairCoefficients> {
    let mut solved = HashMap::new();
    let pairs = scene.materials.iter().flat_map(|a| scene.materials.iter().map(move |b| (a, b)));
    let coefficients = |((a, b), surface): ((&Substance, &Substance), &Surface)| {
        let moduli = reduced_moduli(a, b).filter(|_| surface.compliance == 0.0);
        let restitution = surface.restitution;
        let solve = || (linear_damping_ratio(restitution), dissipation(restitution));
        let (linear, dissipation) = *solved.entry(restitution.to_bits()).or_insert_with(solve);
        let (hertz_modulus, shear_modulus) = moduli.unwrap_or_default();
        PairCoefficients {
            static_friction: surface.static_friction as f32,
            kinetic_friction: surface.kinetic_friction as f32,
            rolling_friction: surface.rolling_friction as f32,
            twisting_friction: surface.twisting_friction as f32,
            damping_ratio: linear as f32,
            compliance: surface.compliance as f32,
            loading: restitution.powi(2).max(LEAST_LOADING) as f32,
            hertz_modulus: hertz_modulus as f32,
            shear_modulus: shear_modulus as f32,
            hertz_damping_ratio: moduli.map_or(0.0, |_| hertz_damping_ratio(linear) as f32),
            dissipation: dissipation as f32,
            impact_damping: impact_damping(dissipation) as f32,
            puncture_energy: [a, b]
                .iter()
                .filter_map(|each| each.board.as_ref())
                .fold(0.0, |most, board| board.puncture_energy.max(most)) as f32,
            ..PairCoefficients::default()
        }
    };
    pairs.zip(&scene.surfaces).map(coefficients).collect()
}

/// 1/E* = sum((1 - v^2) / E) and 1/G* = sum((2 - v) / G). A rigid partner adds nothing.
fn reduced_moduli(a: &Substance, b: &Substance) -> Option<(f64, f64)> {
    let terms = [a, b].into_iter().filter_map(|substance| substance.elasticity);
    terms
        .map(|(modulus, v)| ((1.0 - v * v) / modulus, 2.0 * (2.0 - v) * (1.0 + v) / modulus))
        .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
        .map(|(normal, shear)| (normal.recip(), shear.recip()))
}
