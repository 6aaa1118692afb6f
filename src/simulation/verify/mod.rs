//! Compares the GPU with the CPU.
//!
//! A pile is chaotic, so end states say nothing. Instead the CPU runs the scenario, and at points along the way both
//! back ends start from its state. Each pass gets the same input on both, so a difference belongs to that pass alone.

mod compare;
mod controllers;
mod fragments;
mod judge;
mod machines;
mod shelter;
mod upkeep;

use super::engine::Stepper;
use super::options::Pool;
use super::rest::CONTROLLER_STEPS;
use super::{Backend, Options, Simulation};
use crate::error::Result;
use crate::gpu::{Adapter, Device, Gpu, Shaders};
use crate::scenario::Scenario;
use judge::Judge;
use serde::Serialize;

/// The points that are spread along the run. They crowd toward its start, where the impacts are.
const POINTS: u64 = 16;
/// A regatta's controllers make choices, of which a few points would see too few.
const CONTROLLER_POINTS: u64 = 128;
/// The share of the run after which the incremental search, the sort and the audit are checked.
const UPKEEP_SHARE: f64 = 0.2;

/// What [`verify`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether every pass agreed at every point.
    pub passed: bool,
    /// What ran the shaders.
    pub adapter: Adapter,
    /// The steps from which both back ends were started.
    pub points: Vec<u64>,
    /// Each pass that was compared, in the order of the step.
    pub passes: Vec<Comparison>,
    /// The first difference.
    pub difference: Option<Difference>,
}

/// How one pass compared, over all points.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The shader's stem, or `window` for several whole steps.
    pub pass: String,
    /// The tolerance, in words.
    pub tolerance: String,
    /// The bodies or pairs compared.
    pub compared: u64,
    /// The contacts that rounding can switch: they graze, or they match once a body is moved by its rounding error.
    pub borderline: u64,
    /// The greatest difference, as a share of its tolerance.
    pub worst: f64,
}

/// Where the back ends first disagree.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The step from which both were started.
    pub step: u64,
    /// The pass that differs.
    pub pass: String,
    /// The id of the body; of a pair, the lower.
    pub body: u32,
    /// The body or pair, the quantity and both values, in words.
    pub detail: String,
}

/// Compares the shaders with their twins along a run. `progress` hears the share of it that is done.
pub fn verify(scenario: &Scenario, options: &Options, progress: impl FnMut(f64)) -> Result<Verification> {
    verify_shaders(scenario, options, &Shaders::default(), progress)
}

fn verify_shaders(
    scenario: &Scenario,
    options: &Options,
    shaders: &Shaders,
    mut progress: impl FnMut(f64),
) -> Result<Verification> {
    let mut run = Simulation::new(scenario, &Options { backend: Backend::Cpu, ..options.clone() })?;
    let (model, pool, first) = (run.model.clone(), Pool::new(options.threads)?, run.state()?);
    let mut gpu = Gpu::new(Device::open()?, shaders, model.clone(), &first, options.pair_capacity.unwrap_or(1))?;
    let (mut judge, mut points) = (Judge::new(run.scene.clone(), model), Vec::new());
    let mut has_kept_up = false;
    let mut check = |run: &mut Simulation| -> Result<bool> {
        if points.last() != Some(&run.step()) && run.body_count() > 0 {
            points.push(run.step());
            let state = run.state()?;
            (judge.step, judge.model) = (run.step(), run.model.clone());
            let state = pool.run(|| shelter::shelter(&state, &mut gpu, &mut judge))?;
            pool.run(|| compare::from_state(&state, &mut gpu, &mut judge))?;
            // Once is enough, and the scene should by then be in motion.
            if judge.difference.is_none()
                && UPKEEP_SHARE * run.total_steps() as f64 <= run.step() as f64
                && !std::mem::replace(&mut has_kept_up, true)
            {
                pool.run(|| upkeep::from_state(&state, &mut gpu, &mut judge))?;
            }
        }
        progress(run.step() as f64 / run.total_steps() as f64);
        Ok(judge.difference.is_none())
    };

    let (count, multiple) =
        if run.regatta.is_some() { (CONTROLLER_POINTS, CONTROLLER_STEPS.into()) } else { (POINTS, 1) };
    'run: for point in 1..=count + 1 {
        if !check(&mut run)? || run.is_finished() {
            break;
        }
        // An impact may fall between two points, so the first touch, crushing and push after each are points too. So is the
        // step at which a charge goes off.
        let (next, mut seen) =
            ((run.total_steps() * point * point / (count * count)).next_multiple_of(multiple), activity(&run));
        while run.step() < next && !run.is_finished() {
            run.run_for(1)?;
            if activity(&run) & !seen != 0 || run.model.shelters().any(|each| run.step() == u64::from(each.steps.start))
            {
                seen |= activity(&run);
                if !check(&mut run)? {
                    break 'run;
                }
            }
        }
    }
    let Judge { passes, difference, .. } = judge;
    Ok(Verification { passed: difference.is_none(), adapter: gpu.device.adapter.clone(), points, passes, difference })
}

/// A bit for each sort of event in the last step.
fn activity(run: &Simulation) -> u8 {
    let Stepper::Cpu(cpu) = &run.engine.stepper else { return 0 };
    cpu.activity().into_iter().fold(0, |bits, event| bits << 1 | u8::from(event))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_landing() -> Scenario {
        let overrides = ["pile.0.count=[5,3,4]", "world.duration=0.1", "world.sleep=false"].map(str::to_owned);
        Scenario::load("stunt", &overrides).unwrap()
    }

    fn first_difference(stem: &str, right: &str, wrong: &str) -> Difference {
        let shaders = Shaders::spoiled(stem, right, wrong);
        let report = verify_shaders(&small_landing(), &Options::default(), &shaders, |_| ()).unwrap();
        assert!(!report.passed);
        report.difference.unwrap()
    }

    #[test]
    fn pairs_that_are_watched_or_too_many_to_hold_agree_with_the_twins() {
        // The stunt has enough bodies for the watch pass. Each sheet of the ream has up to fifty in its padded bounds.
        let ream =
            ["pile.1.size=[0.3,0.002,0.3]", "pile.1.count=[1,60,1]", "pile.1.origin=[0,0,3]", "pile.1.material=wood"];
        let overrides = [&ream[..], &["world.duration=0.02", "world.time_step=2.5e-4"]].concat();
        let scenario = Scenario::load("stunt", &Vec::from_iter(overrides.into_iter().map(str::to_owned))).unwrap();
        let report = verify(&scenario, &Options::default(), |_| ()).unwrap();
        assert!(report.passed, "{:?}", report.difference);
        assert!(report.passes.iter().all(|pass| pass.compared > 0));
    }

    #[test]
    fn every_force_model_agrees_with_its_twin_and_a_wrong_sum_is_caught() {
        let scenes = [("explosion", 0.02), ("blast-wall", 0.02), ("projectile", 0.1), ("springs", 1.1), ("orbit", 0.1)];
        for (name, duration) in scenes {
            let scenario = Scenario::load(name, &[format!("world.duration={duration}")]).unwrap();
            let report = verify(&scenario, &Options::default(), |_| ()).unwrap();
            assert!(
                report.passed && report.passes.iter().any(|pass| pass.pass == "forces"),
                "{name}: {:?}",
                report.difference
            );
        }
        let (scenario, shaders) = (
            Scenario::load("orbit", &[]).unwrap(),
            Shaders::spoiled("force_model", "+= load.force", "+= 1.01 * load.force"),
        );
        assert_eq!(
            verify_shaders(&scenario, &Options::default(), &shaders, |_| ()).unwrap().difference.unwrap().pass,
            "forces"
        );
    }

    #[test]
    fn fragments_agree_with_their_twins_and_a_wrong_ballistic_update_is_caught() {
        let overrides = ["cloud.0.count=40", "cloud.0.direction=[1,-2,0]", "world.duration=0.03"];
        let scenario = Scenario::load("debris-mortar", &overrides.map(str::to_owned)).unwrap();
        let report = verify(&scenario, &Options::default(), |_| ()).unwrap();
        assert!(report.passed, "{:?}", report.difference);
        for pass in ["strikes", "ballistic", "free_flight"] {
            assert!(report.passes.iter().any(|each| each.pass == pass && each.compared > 0), "{pass}");
        }
        let shaders = Shaders::spoiled("ballistic", "world.gravity) * span", "world.gravity) * 1.01 * span");
        let report = verify_shaders(&scenario, &Options::default(), &shaders, |_| ()).unwrap();
        assert!(matches!(&report.difference.unwrap().pass[..], "ballistic" | "window"));
    }

    #[test]
    fn the_sphere_kernel_agrees_with_the_twins_and_an_end_that_forgets_its_history_is_caught() {
        let overrides = ["pile.0.count=[5,4,5]", "world.duration=0.01", "world.sleep=true", "air.wind=[1,0,0]"];
        let scenario = Scenario::load("sphere-bed", &overrides.map(str::to_owned)).unwrap();
        let report = verify(&scenario, &Options::default(), |_| ()).unwrap();
        assert!(report.passed, "{:?}", report.difference);
        assert!(report.passes.iter().any(|each| each.pass == "spheres" && each.compared > 0));
        let shaders =
            Shaders::spoiled("spheres", "Neighbour(pair.friction,", "Neighbour(pair.friction * f32(records),");
        let report = verify_shaders(&scenario, &Options::default(), &shaders, |_| ()).unwrap();
        assert_eq!(report.difference.unwrap().pass, "integrate");
    }

    #[test]
    fn an_incremental_search_or_a_sort_that_loses_pairs_is_caught() {
        // Only the shot leaves its bounds, until it strikes the pile some time after the sort.
        let text = "world = { duration = 0.02, time_step = 2.5e-4 }
            pile = [{ size = 0.3, count = [4, 3, 4], velocity = [0, 0, 0.5] }]
            body = [{ size = 0.3, position = [1.2, 0.5, 2.75], velocity = [0, 0, -40] }]";
        let scenario = Scenario::parse("test", text, &[]).unwrap();
        for (stem, right, wrong, pass) in [
            ("incremental", "meet(slot, own, other);", "", "incremental"),
            ("pairs", "row = former_slots[row];", "_ = former_slots[row];", "incremental"),
            ("audit", "sum.held += pairs[index].energy", "sum.held -= pairs[index].energy", "audit"),
        ] {
            let report = verify_shaders(&scenario, &Options::default(), &Shaders::spoiled(stem, right, wrong), |_| ());
            assert_eq!(report.unwrap().difference.map(|found| found.pass).as_deref(), Some(pass), "{stem}");
        }
    }

    #[test]
    fn shelter_that_misses_cells_is_caught() {
        let scenario = Scenario::load("bunker", &["world.duration=0.011".to_owned()]).unwrap();
        let shaders = Shaders::spoiled("shelter", "let reach = radius +", "let reach = 0.0 *");
        let report = verify_shaders(&scenario, &Options::default(), &shaders, |_| ()).unwrap();
        assert_eq!(report.difference.unwrap().pass, "shelter");
    }

    #[test]
    fn a_wrong_contact_with_a_mesh_or_a_wrong_drive_is_caught() {
        let text = "world = { duration = 0.05, ground = false }
            mesh = [{ file = 'square', motion = { velocity = [0, 1, 0] } }]
            body = [{ size = 0.3, position = [0.45, 0.149, 0] }, { radius = 0.1, position = [-0.55, 0.09, 0], material = 'wood' }]";
        let scenario = Scenario::parse("test", text, &[]).unwrap();
        for (stem, right, wrong, pass) in [
            ("mesh_cuboid", "area * depth / 3.0", "area * depth / 2.9", "meshes"),
            ("mesh_sphere", "distance > 0.0 && edge.w < FAR", "false", "meshes"),
            ("drive", "= driven.velocity;", "= driven.velocity * 1.001;", "drive"),
        ] {
            let report = verify_shaders(&scenario, &Options::default(), &Shaders::spoiled(stem, right, wrong), |_| ());
            assert_eq!(report.unwrap().difference.map(|found| found.pass).as_deref(), Some(pass), "{stem}");
        }
    }

    #[test]
    fn a_search_that_misses_cells_is_caught() {
        assert_eq!(first_difference("pairs", "home - 1;", "home;").pass, "pairs");
    }

    #[test]
    fn friction_that_is_two_percent_high_is_caught() {
        assert_eq!(
            first_difference("law", "elastic_speed) * normal_force", "elastic_speed) * 1.02 * normal_force").pass,
            "contact"
        );
    }

    #[test]
    fn a_plateau_that_is_two_percent_high_is_caught() {
        assert_eq!(first_difference("crush", "body_type.plateau", "body_type.plateau * 1.02").pass, "crush");
    }

    #[test]
    fn a_fault_in_one_body_is_traced_to_it() {
        let difference =
            first_difference("integration", "world.gravity", "world.gravity * select(1.0, 1.01, pose.id == 17u)");
        assert_eq!((difference.step, difference.pass.as_str(), difference.body), (0, "integrate", 17));
    }
}
