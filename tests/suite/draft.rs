//! `world.accuracy = "draft"`: a longer step, which never vouches for a landing.

use crate::{built_in, near, scenario, summary};
use crumple::{Backend, Simulation};

const TOWER: &str = "pile = [{ size = 0.3, material = 'wood', count = [3, 8, 3] }]
    body = [{ radius = 0.4, mass = 2000, material = 'steel', position = [-1, 0.6, 0.45], velocity = [10, 0, 0] }]";

#[test]
fn a_wooden_tower_falls_at_half_a_millisecond_with_a_closed_ledger() {
    let with = |accuracy: &str| scenario(&format!("world = {{ duration = 1.5, accuracy = '{accuracy}' }}\n{TOWER}"));
    let (full, draft) =
        (Simulation::new(&with("full"), &Backend::Cpu.into()).unwrap(), summary(&with("draft"), Backend::Cpu));
    assert!(full.time_step() <= 2e-4 && draft.time_step == 5e-4, "{}, {}", full.time_step(), draft.time_step);
    near(draft.energy.residual, 0.0, 0.01 * draft.energy.initial);
    assert!(draft.energy.friction > 0.01 * draft.energy.initial);
    assert!(draft.warnings.iter().any(|warning| warning.contains("this is a draft")), "{:?}", draft.warnings);
}

#[test]
fn a_draft_never_calls_a_rider_stopped() {
    let rig = "rider = { mass = 150, position = [0.9, 1.91, 0.6], velocity = [0, -2, 0] }
        pile = [{ size = 0.6, count = [3, 2, 2] }]";
    let stopped = ["full", "draft"].map(|accuracy| {
        let text = format!("world = {{ duration = 3, until = 'rest', accuracy = '{accuracy}' }}\n{rig}");
        summary(&scenario(&text), Backend::Cpu).landing.unwrap().stopped()
    });
    assert_eq!(stopped, [true, false]);
}

#[test]
fn a_draft_warns_of_a_pile_that_it_leaves_too_soft_to_stand() {
    let warns = |layers: u32| {
        let overrides = ["world.accuracy=draft", "pile.0.material=wood", &format!("pile.0.count=[1,{layers},1]")];
        let run = Simulation::new(&built_in("collapse", &overrides), &Backend::Cpu.into()).unwrap();
        run.warnings().iter().any(|warning| warning.contains("topple by itself"))
    };
    assert_eq!([warns(5), warns(100)], [false, true]);
}
