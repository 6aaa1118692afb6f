//! The contact law against closed forms: bounces, friction on a patch, edges, and what a far body must not change.

use crate::{near, on_both, scenario, summary};
use crumple::{Backend, Options, Simulation, Summary};
use proptest::prelude::*;

const G: f64 = 9.81;
const WEIGHTLESS: &str = "gravity = 0\nground = false";

fn on_cpu(toml: &str) -> Summary {
    summary(&scenario(toml), Backend::Cpu)
}

/// The material `m`, and the start of the body `b` that is made of it.
fn body_of(sticking: f64, sliding: f64, restitution: f64) -> String {
    format!(
        "[materials.m]\nstatic_friction = {sticking}\nkinetic_friction = {sliding}\nrestitution = {restitution}
        [[body]]\nname = 'b'\nmaterial = 'm'"
    )
}

/// A floor of n by n fixed tiles, whose top is at y = 0.
fn tiles(n: u32, side: f64) -> String {
    let at = |index: u32| (f64::from(index) - f64::from(n - 1) / 2.0) * side;
    let tile = |index: u32| {
        let position = [at(index / n), -side / 2.0, at(index % n)];
        format!("[[body]]\nmaterial = 'm'\nfixed = true\nsize = {side}\nposition = {position:?}\n")
    };
    (0..n * n).map(tile).collect()
}

fn slope(tangent: f64) -> String {
    format!("gravity = [{}, {}, 0]", G * tangent.atan().sin(), -G * tangent.atan().cos())
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn a_box_bounces_from_any_number_of_tiles_with_its_restitution(e in 0.1..0.95_f64, n in 1..7_u32, speed in 0.5..6.0_f64) {
        let body = format!("{}\nsize = 0.5\nposition = [0, 0.252, 0]\nvelocity = [0, -{speed}, 0]", body_of(0.0, 0.0, e));
        let run = on_cpu(&format!("[world]\nduration = {}\n{WEIGHTLESS}\n{body}\n{}", 0.2 / speed, tiles(n, 0.6 / f64::from(n))));
        near(run.tracked["b"].velocity[1] / speed, e, 0.04 * e);
    }

    #[test]
    fn a_cube_bounces_from_a_corner_or_an_edge_with_its_restitution(e in 0.1..0.95_f64, on_corner: bool) {
        let (height, turn) = match on_corner {
            true => (0.174, [-0.325_057_583_7, 0.0, 0.325_057_583_7, 0.888_073_834]),
            false => (0.142, [0.382_683_432_4, 0.0, 0.0, 0.923_879_532_5]),
        };
        let body = format!("{}\nsize = 0.2\nposition = [0, {height}, 0]\norientation = {turn:?}", body_of(0.0, 0.0, e));
        let run = on_cpu(&format!("[world]\nduration = 0.1\ngravity = 0\nground = 'm'\n{body}\nvelocity = [0, -2, 0]"));
        near(run.tracked["b"].velocity[1] / 2.0, e, 0.04 * e);
        prop_assert!(run.max_overlap < 0.08 * 0.2);
    }

    #[test]
    fn a_block_tips_at_the_slope_that_its_shape_gives(tangent in 0.2..0.7_f64, height in 0.1..2.0_f64, stands: bool) {
        let size = [height * tangent * if stands { 1.03 } else { 0.97 }, height, height];
        let run = on_cpu(&format!("[world]\nduration = 3\nground = 'm'\n{}\n{}\nsize = {size:?}", slope(tangent), body_of(1.2, 1.2, 0.3)));
        prop_assert_eq!(run.tracked["b"].position[1] > 0.49 * height, stands);
    }

    #[test]
    fn static_friction_holds_up_to_its_limit(limit in 0.3..1.1_f64, side in 0.1..1.5_f64, holds: bool) {
        let (gravity, body) = (slope(limit * if holds { 0.96 } else { 1.04 }), body_of(limit, 0.4 * limit, 0.3));
        let run = on_cpu(&format!("[world]\nduration = 1\nground = 'm'\n{gravity}\n{body}\nsize = {:?}", [side, side / 5.0, side]));
        let slid = run.tracked["b"].position[0];
        prop_assert!(if holds { slid < 0.002 } else { slid > 0.3 }, "{slid}");
    }
}

#[test]
fn a_ball_and_a_sliding_box_do_not_feel_a_seam() {
    for x in [0.0, 0.01] {
        let ball =
            format!("{}\nradius = 0.1\nposition = [{x}, 0.102, 0]\nvelocity = [0, -2, 0]", body_of(0.0, 0.0, 0.5));
        for run in on_both(&format!("[world]\nduration = 0.03\n{WEIGHTLESS}\n{ball}\n{}", tiles(2, 1.0))) {
            near(run.tracked["b"].velocity[0], 0.0, 0.005);
            near(run.tracked["b"].velocity[1], 1.0, 0.03);
        }
    }
    let block = format!("{}\nsize = 0.2\nposition = [-0.6, 0.1, 0.03]\nvelocity = [3, 0, 0]", body_of(0.2, 0.2, 0.3));
    for run in on_both(&format!("[world]\nduration = 0.3\nground = false\n{block}\n{}", tiles(5, 0.3))) {
        near(run.tracked["b"].velocity[0], 3.0 - 0.2 * G * 0.3, 0.02);
    }
}

#[test]
fn a_box_bounces_from_nine_fixed_balls_with_its_restitution() {
    let ball = |at: i32| {
        format!(
            "[[body]]\nmaterial = 'm'\nfixed = true\nradius = 0.07\nposition = [{}e-2, -0.07, {}e-2]\n",
            15 * (at / 3 - 1),
            15 * (at % 3 - 1)
        )
    };
    let body = format!("{}\nsize = 0.5\nposition = [0, 0.252, 0]\nvelocity = [0, -2, 0]", body_of(0.0, 0.0, 0.5));
    for run in
        on_both(&format!("[world]\nduration = 0.03\n{WEIGHTLESS}\n{body}\n{}", String::from_iter((0..9).map(ball))))
    {
        near(run.tracked["b"].velocity[1], 1.0, 0.03);
    }
}

#[test]
fn edges_that_cross_on_the_line_of_centres_do_not_turn_the_boxes() {
    let text = format!(
        "[world]\nduration = 0.05\n{WEIGHTLESS}\n{}\nsize = 0.1\nposition = [0, 0, 0]\norientation = [0.3826834324, 0, 0, 0.9238795325]
        [[body]]\nmaterial = 'm'\nsize = 0.1\nposition = [0, 0.1424, 0]\norientation = [0, 0, 0.3826834324, 0.9238795325]
        velocity = [0, -1, 0]",
        body_of(0.0, 0.0, 1.0)
    );
    for run in on_both(&text) {
        near(run.tracked["b"].velocity[1], -1.0, 0.01);
        assert!(run.tracked["b"].angular_velocity.iter().all(|spin| spin.abs() < 0.1));
    }
}

/// The couple is mu m g times the mean radius of the face, on the ground and on a slab that it lies twisted on.
#[test]
fn a_spinning_block_slows_by_kinetic_friction_at_its_mean_radius() {
    for (floor, slab) in
        [("'m'", ""), ("false", "[[body]]\nmaterial = 'm'\nfixed = true\nsize = [4, 0.1, 4]\nposition = [0, -0.05, 0]")]
    {
        for [a, b] in [[0.3_f64, 0.3], [0.6, 0.3], [2.0, 0.1]] {
            let diagonal = a.hypot(b);
            let mean_radius =
                (diagonal + a * a / (2.0 * b) * (b / a).asinh() + b * b / (2.0 * a) * (a / b).asinh()) / 6.0;
            let body = format!(
                "{}\nsize = [{a}, 0.05, {b}]\nposition = [0, 0.025, 0]\nangular_velocity = [0, 10, 0]",
                body_of(0.8, 0.2, 0.3)
            );
            let lost = 0.2 * G * mean_radius / (diagonal * diagonal / 12.0) * 0.1;
            for run in on_both(&format!("[world]\nduration = 0.1\nground = {floor}\n{body}\n{slab}")) {
                near(10.0 - run.tracked["b"].angular_velocity[1], lost, 0.03 * lost);
            }
        }
    }
}

/// With its own limit, twisting would take 3.4 rad/s. In truth w = w0 sqrt(v / v0), and the ellipsoid is 6% under that.
#[test]
fn a_fast_slide_leaves_little_friction_for_a_twist() {
    let body = format!(
        "{}\nsize = [0.4, 0.04, 0.4]\nvelocity = [4, 0, 0]\nangular_velocity = [0, 5, 0]",
        body_of(0.3, 0.3, 0.3)
    );
    for run in on_both(&format!("[world]\nduration = 0.2\nground = 'm'\n{body}")) {
        let speed = 4.0 - 0.3 * G * 0.2;
        near(run.tracked["b"].velocity[0], speed, 0.03);
        near(run.tracked["b"].angular_velocity[1], 5.0 * (speed / 4.0).sqrt(), 0.3);
    }
}

#[test]
fn a_force_that_nothing_holds_moves_a_body_however_small_it_is() {
    let push = "[[push]]\nbody = 'b'\nforce = [0.01, 0, 0]\nstart = 0.3\nduration = 0.3";
    for (friction, speed) in [(0.0, 0.003), (0.1, 0.0)] {
        for run in on_both(&format!(
            "[world]\nduration = 0.6\nground = 'm'\n{}\nsize = 0.2\nmass = 1\n{push}",
            body_of(friction, friction, 0.3)
        )) {
            near(run.tracked["b"].velocity[0], speed, 1e-4);
            assert_eq!(run.asleep > 0, friction > 0.0);
        }
    }
    for run in on_both(&format!(
        "[world]\nduration = 0.5\nground = 'm'\n{}\n{}\nradius = 0.05",
        slope(0.005),
        body_of(0.5, 0.5, 0.3)
    )) {
        near(run.tracked["b"].velocity[0], 5.0 / 7.0 * G * 0.005 * 0.5, 3e-4);
    }
}

const HARD_LANDING: &str = "[rider]\nmass = 80\nsize = [1.8, 0.3, 0.6]\nposition = [0, 0.76, 0]\nvelocity = [0, -12, 0]
    [[pile]]\nsize = 0.3\ncount = [8, 2, 4]\norigin = [-1.2, 0, -0.6]\n";

#[test]
fn neither_a_far_body_nor_a_shorter_step_moves_the_peak_of_a_hard_landing() {
    let bare = "[rider]\nmass = 80\nsize = [1.8, 0.3, 0.6]\nposition = [0, 0.16, 0]\nvelocity = [0, -5, 0]\n";
    for landing in [HARD_LANDING, bare] {
        let run = |world: &str, more: &str| on_cpu(&format!("[world]\nduration = 0.1\n{world}\n{landing}{more}"));
        let alone = run("", "");
        let far =
            ["size = 0.1\nmaterial = 'wood'", "size = 2\nmaterial = 'concrete'", "size = 0.05\nvelocity = [30, 0, 0]"];
        let others = far.map(|body| run("", &format!("[[body]]\nposition = [30, 1, 0]\n{body}")));
        let want = alone.landing.unwrap();
        for other in others.into_iter().chain([run(&format!("time_step = {}", alone.time_step / 2.0), "")]) {
            assert!(want.bottomed_out && other.time_step < alone.time_step);
            near(other.landing.unwrap().peak_g, want.peak_g, 0.05 * want.peak_g);
        }
    }
}

#[test]
fn one_marble_leaves_the_boxes_their_step() {
    let step = |more: &str| {
        let scenario = scenario(&format!("[world]\nduration = 0.1\n{HARD_LANDING}{more}"));
        Simulation::new(&scenario, &Options::from(Backend::Cpu)).unwrap().time_step()
    };
    assert_eq!(step("[[body]]\nradius = 0.008\nmaterial = 'glass'\nposition = [3, 0.008, 0]"), step(""));
}

#[test]
fn a_tall_pile_bears_its_own_weight_with_no_warning() {
    let run = on_cpu("[world]\nduration = 0.05\n[[pile]]\nsize = 0.3\ncount = [1, 60, 1]");
    assert!(run.warnings.is_empty() && run.energy.kinetic < 1e-4, "{:?}", run.warnings);
}
