//! The tuned path against the plain twins, with each set of instructions that this machine has.

use super::*;
use crate::cpu::Cpu;
use crate::scenario::Scenario;
use crate::simulation::Compiled;
use proptest::prelude::*;

fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    if let Arch::V4(widest) = Arch::new() {
        sets.push(Arch::V3(*widest));
    }
    sets
}

/// Gives the twins' last state, and whether the tuned path kept the scene in the sphere kernel.
fn compare(text: &str, steps: u32) -> (State, bool) {
    let scenario = Scenario::parse("test", &format!("[world]\nduration = 1\n{text}"), &[]).unwrap();
    let Compiled { scene, model, .. } = Compiled::new(&scenario).unwrap();
    let first = Cpu::new(model.clone(), State::first(&scene, &model)).survey(|_, _| None).state;
    let mut twin = Cpu::new(model.clone(), first.clone());
    let mut tuned: Vec<_> = instruction_sets().into_iter().map(|arch| Tuned::on(arch, model.clone(), &first)).collect();
    for end in [1, 7, steps / 2, steps] {
        let sources = model.sources_due(twin.step, true);
        sources.iter().for_each(|source| twin.shelter(source, SEAM));
        twin.advance_to(end);
        let want = twin.state();
        for tuned in &mut tuned {
            sources.iter().for_each(|source| tuned.shelter(source));
            tuned.advance_to(end);
            let (got, arch) = (tuned.state(), format!("{:?}", tuned.bodies.arch)[..2].to_owned());
            for (slot, (got, want)) in got.motions.iter().zip(&want.motions).enumerate() {
                assert!(got == want, "body {slot} at step {end}, {arch}: {got:?}, {want:?}");
            }
            assert!(
                got == want && got.hash(&model) == want.hash(&model) && tuned.trace == twin.trace,
                "step {end}, {arch}"
            );
        }
    }
    (twin.state(), matches!(tuned[0].contacts, Storage::SphereKernel(_)))
}

fn count(state: &State, mask: PoseFlags, flags: PoseFlags) -> usize {
    state.poses.iter().filter(|pose| pose.flags & mask == flags).count()
}

const BEAD: &str =
    "[materials.bead]\nstiffness = 2e4\nrestitution = 0.6\nstatic_friction = 0.6\nkinetic_friction = 0.4\n";
const BED: &str = "[[pile]]\nradius = 0.01\nmaterial = 'bead'\ncount = [5, 7, 3]\nvelocity_spread = 0.8\n";

#[test]
fn each_integrator_with_every_force_model_has_the_twins_bits() {
    let scene = "ground_drag = 0.5
        [air]\nwind = [0.2, 0, 0.1]
        [[pile]]\nsize = 0.3\ncount = [7, 2, 3]\ngap = [0.5, 0, 0.01]
        [[body]]\nname = 'ball'\nradius = 0.1\nmass = 1\nposition = [0, 2, 0]
        [[spring]]\nbody = 'ball'\nanchor = [0, 3, 1]\nstiffness = 50\ndamping = 1
        [[push]]\nbody = 'ball'\nstart = 0.01\nimpulse = [1, 0, 0]
        [[attractor]]\nposition = [0, -90, 0]\nmass = 1e12
        [[explosion]]\nposition = [-0.5, 0, 0.4]\nlaw = 'inverse-square'\nstrength = 2\nstart = 0.02";
    for integrator in ["semi-implicit", "euler", "verlet"] {
        let (end, uses_sphere_kernel) = compare(&format!("integrator = '{integrator}'\n{scene}"), 1500);
        assert!(!uses_sphere_kernel && end.spent[3..].iter().all(|total| *total != 0));
        assert!((1..42).contains(&count(&end, ASLEEP, ASLEEP)), "{integrator}");
    }
}

#[test]
fn boxes_with_a_crush_curve_and_trapped_air_have_the_twins_bits() {
    let pile = "[materials.cardboard]\ncrush_curve = [[0.03, 1], [0.2, 0.3], [0.9, 0.6]]\nvent_area = 0.03\nburst_pressure = 9000
        [[pile]]\nsize = 0.4\ncount = [6, 3, 2]\npattern = 'brick'\n[[body]]\nsize = 0.5\nmaterial = 'wood'\nposition = [0.6, 1.46, 0.4]\nvelocity = [0, -9, 0]";
    let (end, _) = compare(pile, 1500);
    assert!(end.poses.iter().any(|pose| pose.flags.has(VENTED) && !pose.flags.contains(VENTED)));
}

#[test]
fn a_rig_with_a_person_and_a_sleeper_on_a_crane_have_the_twins_bits() {
    let rig = "[[pile]]\nsize = 0.6\ncount = [6, 2, 2]\nsheets = 'cardboard'\nwrap = 'film'\ncover = 'tarpaulin'
        [[mat]]\nsize = [1.8, 0.15, 1.2]\nposition = [1, 1.281, 0.6]
        [[body]]\nradius = 0.1\nposition = [0.4, 1.47, 0.1]\nvelocity = [0, -3, 0]
        [rider]\nmodel = 'person'\nmass = 80\nposition = [1, 1.5, 0.7]\nvelocity = [0.5, -12, 0]";
    let (end, _) = compare(rig, 600);
    assert!(count(&end, STATE, CRUSHING) > 0 && end.pairs.iter().any(|pair| pair.face & ON_FOAM != 0));
    let crane =
        "[[body]]\nname = 'hook'\nsize = 0.1\nposition = [0, 2, 0]\nmotion = { velocity = [0, 1, 0], start = 0.15 }
        [[pile]]\nsize = 0.3\ncount = [2, 1, 2]\norigin = [0.16, 0, 0]\nwrap = 'rope'\n[[body]]\nname = 'a'\nsize = 0.3
        [[joint]]\nkind = 'slider'\nbetween = ['hook', 'a']\naxis = [0, 1, 0]\nlimits = [-0.01, 0.01]";
    let (end, _) = compare(crane, 4000);
    assert!(end.motions[1].velocity.y > 0.0 && end.spent[4] > 0);
}

#[test]
fn a_blast_that_crushes_loose_and_fixed_boxes_has_the_twins_bits() {
    let scene = "[[pile]]\nsize = 0.3\ncount = [3, 3, 5]
        [[body]]\nsize = 0.4\nposition = [-1, 0.2, 0.2]\nfixed = true
        [[explosion]]\nposition = [-3, 0, 0.4]\nlaw = 'kinney-graham'\ntnt = 0.3";
    let (end, _) = compare(scene, 400);
    assert!(end.poses[0].flags.has(STATE) && (10..45).contains(&count(&end, STATE, INTACT)));
}

#[test]
fn fragments_of_many_sizes_that_coast_strike_and_sleep_have_the_twins_bits() {
    let scene = "time_step = 1e-4
        [air]\nwind = [1, 0, 0]
        [[body]]\nname = 'post'\nsize = [0.1, 0.3, 0.5]\nmaterial = 'wood'\nposition = [0.3, 0.15, 0]\nfixed = true
        [[cloud]]\ncount = 60\nregion = [[-0.5, 0, -0.5], [0.5, 0.3, 0.5]]\nsize_range = [0.006, 0.15]
        material = 'wood'\nspeed_range = [0, 1.5]
        [[explosion]]\nposition = [-0.5, 0, 0.4]\nlaw = 'inverse-square'\nstrength = 1e-4\nstart = 0.1\nduration = 0.01";
    assert!(count(&compare(scene, 640).0, FREE_FLIGHT, FREE_FLIGHT) > 10);
    let (end, _) = compare(scene, 5000);
    assert!(count(&end, ASLEEP, ASLEEP) > 5 && end.strikes.hits[0].count > 0);
    assert!(end.strikes.touchdowns.iter().filter(|landing| landing.energy > 0.0).count() > 40);
}

#[test]
fn slow_fragments_that_take_long_steps_have_the_twins_bits() {
    let scene = "top_speed = 60
        [air]\n[[cloud]]\ncount = 30\nregion = [[-1, 0, -1], [1, 0.1, 1]]\nsize_range = [0.03, 0.06]
        material = 'concrete'\nspeed_range = [0, 2]";
    let (end, _) = compare(scene, 9000);
    assert!(count(&end, SLOW, SLOW) > 5 && end.pairs.iter().any(|pair| pair.face & SOFTENED != 0));
}

#[test]
fn a_landing_that_crushes_and_wakes_boxes_has_the_twins_bits() {
    let rider = "[rider]\nmass = 150\nposition = [0.5, 1.61, 0]\nvelocity = [5, -12, 0]\n";
    let (end, _) = compare(
        &format!("{rider}[[pile]]\nsize = 0.3\ncount = [16, 3, 4]\ngap = [0.1, 0, 0]\norigin = [0, 0, -0.6]"),
        1200,
    );
    assert!(count(&end, STATE, COMPACTED) > 0 && count(&end, ASLEEP, ASLEEP) > 0);
}

#[test]
fn wheels_on_a_deck_with_a_dithered_step_have_the_twins_bits() {
    let scene = "time_step = 1e-5
        [rider]\nmass = 150\nposition = [0, 0.7, 0]\nvelocity = [9, -1, 1]\nwheels = true\nrotation = true
        [[body]]\nsize = [3, 0.2, 3]\nmaterial = 'wood'\nposition = [2, -0.0999, 0]\nfixed = true
        [[pile]]\nsize = 0.3\ncount = [2, 2, 2]\norigin = [1.02, 0.001, 0]";
    assert!(compare(scene, 1500).0.spent[1] != 0);
}

#[test]
fn spheres_have_the_twins_bits() {
    let ball = "[[body]]\nname = 'ball'\nradius = 0.025\nmaterial = 'bead'\nposition = [0.05, 0.17, 0.03]\nvelocity = [0, -2, 0]\n";
    let post = "[[body]]\nradius = 0.02\nposition = [-0.025, 0.02, 0.03]\nfixed = true\n";
    for scene in [
        format!("sleep = false\n{BEAD}{BED}"),
        format!("{BEAD}{BED}{ball}{post}"),
        format!("planar = true\n{BEAD}{BED}"),
    ] {
        let (end, uses_sphere_kernel) = compare(&scene, 1500);
        assert!(uses_sphere_kernel && end.spent != [0; 5] && (end.strikes.hits[0].count > 0) == scene.contains("ball"));
    }
}

#[test]
fn spheres_fall_asleep_as_the_twins_do() {
    let columns = "[[pile]]\nradius = 0.05\ncount = [3, 2, 3]\ngap = [0.01, 0, 0.01]\norigin = [0, 0.001, 0]\n";
    let (end, uses_sphere_kernel) = compare(columns, 3000);
    assert!(uses_sphere_kernel && count(&end, ASLEEP, ASLEEP) > 0);
}

#[test]
fn boxes_and_spheres_on_fixed_and_driven_meshes_have_the_twins_bits() {
    let text = "ground = false\ntime_step = 2e-4
        [materials.bead]\nstiffness = 1e5\nrolling_friction = 0.2\ntwisting_friction = 0.1
        [[mesh]]\nname = 'funnel'\nfile = 'funnel'\nscale = [2.4, 1, 2.4]\nposition = [0, 0.1, 0]
        [[mesh]]\nfile = 'bin'\nscale = [9, 1, 9]
        [[mesh]]\nfile = 'ramp'\nscale = [0.5, 0.3, 2]\nposition = [2, 0, 0]\nmotion = { velocity = [1, 0, 0], angular_velocity = [0, 1, 0], end = 0.4 }
        [[body]]\nsize = [1, 0.1, 1]\nposition = [-3, 0.05, 0]\nfixed = true\nmaterial = 'rubber'\nsurface_velocity = [0, 0, 2]
        [[pile]]\nsize = 0.2\ncount = [3, 2, 3]\ngap = [0.1, 0.1, 0.1]\norigin = [-0.4, 0.45, -0.4]\nvelocity_spread = 2
        [[pile]]\nsize = 0.2\ncount = [3, 2, 12]\ngap = [0.1, 0, 0.1]\norigin = [2.4, 0, -2]
        [[pile]]\nradius = 0.05\nmaterial = 'bead'\ncount = [12, 1, 12]\ngap = [0.02, 0, 0.02]\norigin = [-0.7, 1, -0.7]\nvelocity_spread = 1
        [[pile]]\nsize = 0.2\ncount = [2, 1, 2]\ngap = [0.1, 0, 0.1]\norigin = [-3.3, 0.1, -0.2]";
    let (end, _) = compare(text, 5000);
    let has = |face: u32| end.pairs.iter().any(|pair| pair.child != 0 && pair.face & face != 0);
    assert!(has(ON_PLANE) && has(ON_EDGES) && count(&end, ASLEEP | STATIC, ASLEEP) > 0);
}

#[test]
fn a_periodic_world_has_the_twins_bits() {
    for (body, in_kernel) in [("radius = 0.05", true), ("size = 0.1", false)] {
        let text = format!(
            "periodic = {{ x = [0, 0.777], z = [-0.3, 0.5] }}\n[materials.bead]\nstiffness = 1e5
             [[pile]]\n{body}\nmaterial = 'bead'\ncount = [6, 3, 6]\ngap = [0.02, 0.02, 0.02]\nvelocity = [1, 0, -1]\nvelocity_spread = 1"
        );
        assert_eq!(compare(&text, 2000).1, in_kernel);
    }
}

#[test]
fn hertz_spheres_that_resist_rolling_have_the_twins_bits() {
    let (end, uses_sphere_kernel) = compare(
        &format!("[materials.bead]\nyoungs_modulus = 1e7\npoisson_ratio = 0.3\nrolling_friction = 0.1\n{BED}"),
        1500,
    );
    assert!(!uses_sphere_kernel && end.pairs.iter().any(|pair| pair.couple != glam::Vec3::ZERO));
}

#[test]
fn a_gas_that_outgrows_its_list_has_the_twins_bits() {
    let gas = "count = [7, 7, 7]\ngap = [0.02, 0.02, 0.02]\norigin = [0, 0.1, 0]\nvelocity_spread = 12";
    for shape in ["radius = 0.05", "size = [0.1, 0.06, 0.14]\nmaterial = 'wood'"] {
        assert!(compare(&format!("[[pile]]\n{shape}\n{gas}"), 600).0.spent != [0; 5]);
    }
}

#[test]
fn a_deck_under_more_bodies_than_one_row_holds_has_the_twins_bits() {
    let deck = "[[body]]\nsize = [2, 0.1, 2]\nmaterial = 'wood'\nposition = [0.5, 0.05, 0.5]\n";
    let load =
        "[[pile]]\nradius = 0.01\nmaterial = 'wood'\ncount = [36, 1, 36]\norigin = [0, 0.1, 0]\nvelocity_spread = 0.1";
    assert!(compare(&format!("{deck}{load}"), 60).0.pairs.len() > 500);
}

proptest! {
    #![proptest_config(crate::seeded(8))]
    #[test]
    fn tumbling_boxes_and_spheres_have_the_twins_bits(
        size in prop::array::uniform3(0.15..0.4_f64),
        (radius, seed, speed) in (0.08..0.2_f64, 0..1000, 2.0..12.0_f64),
    ) {
        let boxes = format!("[[pile]]\nsize = {size:?}\ncount = [3, 3, 3]\ngap = [0.01, 0.02, 0.01]\nvelocity_spread = {speed}\n");
        let balls = format!("[[pile]]\nradius = {radius}\nmaterial = 'wood'\ncount = [2, 1, 2]\norigin = [0, 1.3, 0]\nvelocity = [0, -{speed}, 0]");
        let (end, _) = compare(&format!("seed = {seed}\n{boxes}{balls}"), 1500);
        prop_assert!(end.spent != [0; 5]);
    }
}
