//! Which classes are tried against each other. Each function gives the limits of each class.

use super::classes::Class;
use super::judge::Judge;
use super::limits::Limits;
use crate::model::constants::*;
use crate::model::layout::BodyType;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn all_pairs(judge: &Judge) -> Vec<Limits> {
    let all = 0..judge.classes.len();
    all.clone().into_par_iter().map(|a| all.clone().map(|b| judge.pair(a, b)).fold(Limits::ANY, Limits::and)).collect()
}

/// Among the classes with each key, those that have the least and the most of each measure.
fn extremes(judge: &Judge, key: fn(&BodyType) -> u32, measures: &[fn(&Class) -> f64]) -> Vec<usize> {
    let mut best = BTreeMap::new();
    for (index, class) in judge.classes.iter().enumerate() {
        let values = measures.iter().flat_map(|measure| [measure(class), -measure(class)]);
        for (which, value) in values.enumerate() {
            let entry = best.entry((key(class.body_type), which)).or_insert((value, index));
            *entry = if value < entry.0 { (value, index) } else { *entry };
        }
    }
    BTreeSet::from_iter(best.into_values().map(|entry| entry.1)).into_iter().collect()
}

/// Each class meets its own like and the extremes of the scene, and the extremes of each material meet each other. The
/// classes that fare worst then meet all, until that finds nothing worse.
pub(super) fn extreme_pairs(judge: &Judge) -> Vec<Limits> {
    const LEADS: usize = 8;
    let measures: [fn(&Class) -> f64; 6] = [
        |class| class.body_type.mass.into(),
        |class| class.body_type.half.min_element().into(),
        |class| (class.body_type.mass / class.body_type.faces.max_element()).into(),
        |class| class.body_type.faces.max_element().into(),
        |class| {
            (class.body_type.mass * class.body_type.compliance.min_element() / class.body_type.faces.max_element())
                .into()
        },
        |class| f64::from(class.body_type.mass) * class.descent.powi(2),
    ];
    let with = |a: usize, others: &[usize]| others.iter().fold(Limits::ANY, |limits, &b| limits.and(judge.pair(a, b)));
    let mut found = Vec::from_iter((0..judge.classes.len()).map(|a| judge.pair(a, a)));
    let of_materials = extremes(judge, |body_type| body_type.material, &measures[..3]);
    let among: Vec<Limits> = of_materials.par_iter().map(|&a| with(a, &of_materials)).collect();
    of_materials.iter().zip(among).for_each(|(&a, limits)| found[a] = found[a].and(limits));
    let (mut leads, mut met) = (
        extremes(judge, |body_type| (body_type.flags & (SPHERE | FIXED | CRUSHABLE)).bits(), &measures),
        BTreeSet::new(),
    );
    for _ in 0..LEADS {
        found.par_iter_mut().enumerate().for_each(|(a, limits)| *limits = limits.and(with(a, &leads)));
        met.extend(leads);
        let mut order = Vec::from_iter(0..found.len());
        order.sort_by(|a, b| found[*a].accurate.total_cmp(&found[*b].accurate));
        leads = order.into_iter().take(LEADS).filter(|a| !met.contains(a)).collect();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::layout::World;
    use crate::model::{body_types, greatest_speed};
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
            let classes = super::super::classes::classes(&scene, &body_types).0;
            let judge = Judge::new(&scene, &classes, &pair_table, &world, greatest_speed(&scene));
            let [all, extreme] = [all_pairs(&judge), extreme_pairs(&judge)]
                .map(|found| found.into_iter().fold(Limits::ANY, Limits::and));
            assert_eq!(extreme.accurate, all.accurate, "{seed}");
            assert!(extreme.stable <= 1.1 * all.stable && extreme.solid <= 1.1 * all.solid, "{seed}");
        }
    }
}
