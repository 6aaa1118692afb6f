//! Nothing passes through a plate or a lid, however thin or soft; but a hard enough blow pierces cardboard.

use crate::{near, on_both, scenario, summary};
use crumple::Backend;
use glam::{DQuat, DVec3};
use proptest::prelude::*;

fn thrown_at_a_sheet(body: &str, speed: f64) -> String {
    format!(
        "[world]\nduration = {}\ngravity = 0\nground = false\n[materials.soft]\nyoungs_modulus = 1e5
        [[body]]\nname = 'b'\nposition = [-0.4, 0, 0]\nvelocity = [{speed}, 0, 0]\n{body}
        [[body]]\nsize = [0.001, 8, 8]\nmaterial = 'steel'\nposition = [0, 0, 0]\nfixed = true",
        1.5 / speed
    )
}

proptest! {
    #![proptest_config(crate::seeded(16))]
    #[test]
    fn a_carton_thrown_at_a_sheet_stays_on_its_side(
        turn in prop::array::uniform3(-2.0..2.0_f64),
        (size, fill, speed) in (0.15..0.45_f64, 0.0..8.0_f64, 5.0..40.0_f64),
    ) {
        let body = format!("size = {size}\nfill = {fill}\norientation = {:?}", DQuat::from_scaled_axis(DVec3::from(turn)).to_array());
        let run = summary(&scenario(&thrown_at_a_sheet(&body, speed)), Backend::Cpu);
        prop_assert!(run.tracked["b"].position[0] < 0.0 && run.energy.residual.abs() < 0.05 * run.energy.initial);
    }
}

#[test]
fn a_body_that_is_squashed_wholly_beyond_a_sheet_still_comes_back() {
    let soft_box = "size = 0.04\nmaterial = 'gel'\nmass = 0.1\n[materials.gel]\nstiffness = 1e3";
    for body in ["radius = 0.02\nmaterial = 'soft'", soft_box] {
        for run in on_both(&thrown_at_a_sheet(body, 60.0).replace("duration = 0.025", "duration = 0.06")) {
            assert!(
                run.max_overlap > 0.06 && run.warnings.iter().any(|warning| warning.contains("too soft")),
                "{}",
                run.max_overlap
            );
            near(run.tracked["b"].velocity[0], -0.3 * 60.0, 2.0);
        }
    }
}

#[test]
fn a_landing_is_the_same_on_a_deck_of_any_thickness() {
    let peaks = [0.0005, 0.006, 0.5].map(|thickness| {
        let text = format!(
            "[world]\nduration = 0.2\nground = false
            [rider]\nmass = 80\nsize = [1.8, 0.3, 0.6]\nposition = [0, 1.16, 0]\nvelocity = [0, -14, 0]
            [[pile]]\nsize = 0.5\ncount = [4, 2, 2]\norigin = [-1, 0, -0.5]
            [[body]]\nsize = [4, {thickness}, 4]\nmaterial = 'steel'\nposition = [0, {}, 0]\nfixed = true",
            -thickness / 2.0
        );
        summary(&scenario(&text), Backend::Cpu).landing.unwrap().peak_g
    });
    peaks.iter().for_each(|peak| near(*peak, peaks[2], 0.02 * peaks[2]));
}

/// It is a spring of 6000 N/m, and with no damping would stop the rider in 0.73 m at 5.6 g.
#[test]
fn a_soft_mat_stops_a_rider_who_sinks_in_deeper_than_his_own_thickness() {
    let text = "[world]\nduration = 0.5\n[materials.foam]\ndensity = 30\nstiffness = 3000\nrestitution = 1
        [[body]]\nmaterial = 'foam'\nsize = [4, 1.5, 3]\nfixed = true
        [rider]\nmass = 80\nsize = [1.8, 0.3, 0.6]\nposition = [0, 1.7, 0]\nvelocity = [0, -5, 0]
        [[contact]]\nbetween = ['foam', 'rigid']\nrestitution = 1";
    let (weight, energy) = (80.0 * 9.81, 80.0 * (12.5 + 9.81 * 0.05));
    let depth = (weight + f64::sqrt(weight * weight + 2.0 * 6000.0 * energy)) / 6000.0;
    for run in on_both(text) {
        near(run.max_overlap, depth, 0.01);
        assert!(run.warnings.is_empty() && !run.landing.unwrap().bottomed_out);
    }
}

#[test]
fn a_nut_and_a_marble_stay_on_a_lid() {
    for body in ["size = 0.02", "radius = 0.005"] {
        let text = format!(
            "[world]\nduration = 0.6\n[[body]]\nsize = 0.9\n[[body]]\nname = 'b'\nmaterial = 'steel'\n{body}\nposition = [0, 0.92, 0]\nvelocity = [0, -3, 0]"
        );
        for run in on_both(&text) {
            assert!(run.max_overlap < 0.02 && run.tracked["b"].position[1] > 0.9);
        }
    }
}

#[test]
fn a_blow_bounces_from_a_box_lodges_in_it_or_leaves_it_less_the_energy_of_two_walls() {
    for body in ["size = 0.02", "radius = 0.01"] {
        for energy in [5.0_f64, 9.0, 300.0] {
            let speed = (2.0 * energy / 0.05).sqrt();
            let text = format!(
                "[world]\nduration = {}\ngravity = 0\nground = false\n[materials.cardboard]\npuncture_energy = '6 J'
                [[body]]\nsize = 0.6\nposition = [0, 0, 0]\nfixed = true
                [[body]]\nname = 'b'\nmaterial = 'steel'\nmass = 0.05\n{body}\nposition = [-0.32, 0, 0]\nvelocity = [{speed}, 0, 0]",
                1.5 / speed
            );
            for run in on_both(&text) {
                let (x, left) = (run.tracked["b"].position[0], run.tracked["b"].velocity[0]);
                match energy as u32 {
                    5 => near(left, -0.3 * speed, 0.03 * speed),
                    9 => near(x, -0.31 + 0.62 * 9.0 / 12.0, 0.02),
                    _ => near(energy - 0.025 * left * left, 12.0, 0.5),
                }
                near(run.energy.residual, 0.0, 0.03 * energy);
            }
        }
    }
}

#[test]
fn chips_bear_a_slab_that_starts_on_them() {
    let chip = |[x, z]: [f64; 2]| {
        format!(
            "[[cloud]]\ncount = 1\nmaterial = 'steel'\nsize_range = [0.01, 0.01]\nregion = [[{x}, 0.0052, {z}], [{x}, 0.0052, {z}]]\n"
        )
    };
    let chips = [[-0.4, -0.4], [-0.4, 0.4], [0.4, -0.4], [0.4, 0.4]].map(chip).concat();
    let text = format!(
        "[world]\nduration = 0.2\n[[body]]\nname = 'slab'\nmaterial = 'concrete'\nsize = [1, 0.2, 1]\nmass = 480\nposition = [0, 0.111, 0]\n{chips}"
    );
    near(summary(&scenario(&text), Backend::Cpu).tracked["slab"].position[1], 0.11, 0.001);
}
