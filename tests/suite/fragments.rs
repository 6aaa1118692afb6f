//! Clouds, shattering, coasting and the debris that they leave.

use crate::{BACKENDS, built_in, finished, near, scenario, seeded, summary, total_steps};
use crumple::scenario::{Body, Cloud, Stage, Target, Term, Wrench};
use crumple::{Backend, CrushState, Options, Simulation, Summary};
use glam::DVec3;
use proptest::prelude::*;
use std::sync::Arc;

const SPRAY: &str = "[air]\n[[cloud]]\ncount = 20\nregion = [[0, 0.1, 0], [0.5, 0.5, 0.5]]\nsize_range = [0.04, 0.08]
    material = 'wood'\nspeed_range = [2, 4]\ndirection = [1, 1, 0]\ncone = '30 deg'";

#[test]
fn coasting_changes_no_path_in_flight() {
    let [coasting, stepping] = [true, false].map(|coast| {
        let mut run = finished(&scenario(&format!("[world]\nduration = 0.1\ncoast = {coast}\n{SPRAY}")), Backend::Cpu);
        (run.bodies(0..20).unwrap(), Summary::of(&mut run).unwrap())
    });
    assert_ne!(coasting.1.state_hash, stepping.1.state_hash);
    near(coasting.1.energy.drag, stepping.1.energy.drag, 0.005 * stepping.1.energy.drag);
    for (a, b) in coasting.0.iter().zip(&stepping.0) {
        near(DVec3::from(a.position).distance(b.position.into()), 0.0, 5e-4);
    }
}

#[test]
fn a_run_resumed_in_mid_stride_or_across_a_shattering_has_the_same_bits() {
    let overrides = ["shatter.0.count=12", "shatter.0.start=0.02", "world.duration=0.15", "pile.0.count=[1,1,1]"];
    for backend in BACKENDS {
        let scenario = built_in("shatter", &overrides);
        let mut run = Simulation::new(&scenario, &backend.into()).unwrap();
        assert_eq!(run.body(2).unwrap().state, CrushState::Unborn);
        let moments = [7, total_steps(&scenario, &run) - 70]
            .map(|steps| run.advance(steps).and_then(|()| run.snapshot()).unwrap());
        run.run().unwrap();
        let whole = Summary::of(&mut run).unwrap();
        assert_eq!(whole.tracked["block"].state, CrushState::Shattered);
        near(whole.energy.residual, 0.0, 1e-3 * whole.energy.initial);
        for moment in moments {
            run.restore(&moment).and_then(|()| run.run()).unwrap();
            assert_eq!(Summary::of(&mut run).unwrap().state_hash, whole.state_hash);
        }
        assert!(run.apply_impulse(0, [1.0; 3], None).is_err());
        let before = run.body(5).unwrap();
        run.apply_impulse(5, [before.mass, 0.0, 0.0], None).unwrap();
        near(run.body(5).unwrap().velocity[0], before.velocity[0] + 1.0, 1e-5);
    }
}

#[test]
fn debris_is_complete_only_once_it_has_landed_and_then_it_sleeps() {
    let after = |seconds: f64| summary(&scenario(&format!("[world]\nduration = {seconds}\n{SPRAY}")), Backend::Cpu);
    assert!(!after(0.2).debris.unwrap().complete);
    let (run, debris) = (after(2.5), after(2.5).debris.unwrap());
    assert!(debris.complete && debris.at_rest && debris.landed == 20 && run.asleep == 20);
    assert!(debris.hazard_range == 0.0 && (1.0..4.0).contains(&debris.max_range));
    near(run.energy.residual, 0.0, 0.01 * run.energy.initial);
}

#[test]
fn a_landing_on_a_slab_counts_and_a_light_push_wakes_a_fragment() {
    let ball = "cloud = [{ count = 1, region = [[0, 0.35, 0], [0, 0.35, 0]], radius_range = [0.05, 0.05]";
    let slab = "body = [{ size = [9, 0.2, 9], material = 'concrete', fixed = true }]";
    let thrown = format!("world.duration = 0.03\n{slab}\n{ball}, speed_range = [9, 9], direction = [0, -1, 0] }}]");
    for debris in crate::on_both(&thrown).map(|run| run.debris.unwrap()) {
        assert_eq!(debris.hazardous, 1);
        near(debris.max_energy, 4.11 * (0.5 * 81.0 + 9.81 * 0.1), 0.5);
    }
    let gust = "explosion = [{ position = [-10, 0.25, 0], law = 'inverse-square', strength = 800, start = 1 }]
        contact = [{ between = ['steel', 'concrete'], rolling_friction = 1e-9 }]";
    let run = summary(&scenario(&format!("world.duration = 2\n{slab}\n{gust}\n{ball} }}]")), Backend::Cpu);
    near(run.debris.unwrap().max_range, 0.5 * 5.0 / 7.0 * 8.0 / 4.11, 0.03);
}

#[test]
fn what_an_explosion_leaves_standing_is_no_debris() {
    let run = summary(&built_in("blast-wall", &["explosion.0.tnt=1e-6", "world.duration=0.3"]), Backend::Cpu);
    assert_eq!(run.debris.map(|debris| (debris.count, debris.max_range, debris.complete)), Some((0, 0.0, true)));
}

#[test]
fn a_cloud_or_a_shattering_that_cannot_be_is_refused_by_its_key() {
    for (name, change, key) in [
        ("debris-mortar", "cloud.0.count=1000000", "region"),
        ("debris-mortar", "cloud.0.region=[[0,-2,0],[9,-1,9]]", "region"),
        ("debris-mortar", "cloud.0.cone=20", "cone"),
        ("debris-mortar", "cloud.0.direction=[0,0,0]", "direction"),
        ("debris-mortar", "cloud.0.radius_range=[1,2]", "radius_range"),
        ("shatter", "shatter.0.body=blok", "block"),
        ("shatter", "shatter.0.count=1", "count"),
        ("shatter", "push=[{ body = 'block', start = 1, impulse = [1, 0, 0] }]", "shattered"),
    ] {
        let error = Simulation::new(&built_in(name, &[change]), &Backend::Cpu.into()).err().unwrap().to_string();
        assert!(error.contains(key), "{change}: {error}");
    }
}

/// A spring toward y = 0, with its stiffness in its table, and a constant torque.
#[derive(Debug)]
struct Own(Term);

impl Stage for Own {
    fn name(&self) -> &str {
        if self.0 == Term::Input { "motor" } else { "well" }
    }

    fn wgsl(&self) -> String {
        let wrench = match self.0 {
            Term::Input => "vec3(0.0), vec3(0.0, 0.0, motor_data(1u))",
            _ => "vec3(0.0, -well_data(0u) * body.position.y, 0.0), vec3(0.0)",
        };
        format!("fn {}(body: Target) -> Wrench {{ return Wrench({wrench}); }}", self.name())
    }

    fn push(&self, body: &Target) -> Wrench {
        match self.0 {
            Term::Input => Wrench { torque: [0.0, 0.0, 0.04], ..Wrench::default() },
            _ => Wrench { force: [0.0, -25.0 * body.position[1], 0.0], ..Wrench::default() },
        }
    }

    fn data(&self) -> &[f32] {
        &[25.0, 0.04]
    }

    fn term(&self) -> Term {
        self.0
    }

    fn potential(&self, body: &Target) -> f64 {
        12.5 * f64::from(body.position[1]).powi(2)
    }
}

#[test]
fn a_program_adds_its_own_force_and_torque_and_the_ledger_closes() {
    let mut scene = scenario(
        "world = { duration = 0.3, gravity = 0, ground = false }
         body = [{ name = 'ball', radius = 0.1, mass = 1, position = [0, 1, 0] }]",
    );
    scene.stages = vec![Arc::new(Own(Term::Potential)), Arc::new(Own(Term::Input))];
    for run in BACKENDS.map(|backend| summary(&scene, backend)) {
        near(run.tracked["ball"].position[1], 1.5_f64.cos(), 0.004);
        near(run.tracked["ball"].angular_velocity[2], 3.0, 1e-3);
        near(run.energy.input, 0.5 * 0.004 * 9.0, 1e-5);
        near(run.energy.residual, 0.0, 0.01);
    }
    scene.stages.push(Arc::new(Own(Term::Input)));
    assert!(Simulation::new(&scene, &Options::default()).is_err());
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_cloud_starts_within_its_ranges_and_clear_of_all_else(
        (seed, count, ratio, cone) in (0..1000_u64, 1..300_u64, 1.0..100.0_f64, 0.0..3.0_f64),
        round: bool,
    ) {
        let mut scene = built_in("stunt", &["pile.0.count=[2,2,2]", "pile.0.pattern=brick"]);
        let (sizes, region) = ([0.1 / ratio, 0.1], [[-1.0, 0.0, -1.5], [2.0, 1.5, 1.5]]);
        let mut cloud = Cloud::default();
        (cloud.size_range, cloud.radius_range) = if round { (None, Some(sizes.map(|size| size / 2.0))) } else { (Some(sizes), None) };
        (cloud.count, cloud.region) = (count, region);
        (cloud.speed_range, cloud.direction, cloud.cone) = ([3.0, 5.0], Some([0.0, 0.0, 2.0]), Some(cone));
        cloud.material = Some("wood".to_owned());
        (scene.world.seed, scene.clouds) = (seed, vec![cloud]);
        let mut run = Simulation::new(&scene, &Backend::Cpu.into()).unwrap();
        prop_assert!(run.warnings().is_empty());
        for body in run.bodies(8..8 + count as u32).unwrap() {
            let velocity = DVec3::from(body.velocity);
            prop_assert!((0.999 * sizes[0]..0.1001).contains(&body.size[0]) && (2.999..5.001).contains(&velocity.length()));
            prop_assert!(velocity.angle_between(DVec3::Z) <= cone + 1e-3);
            prop_assert!((0..3).all(|axis| (region[0][axis]..region[1][axis]).contains(&body.position[axis])));
        }
    }

    #[test]
    fn fragments_keep_the_mass_and_momentum_of_any_body(
        size in prop::array::uniform3(0.05..1.0_f64),
        (seed, count, ratio, round) in (0..1000_u64, 2..200_u64, 1.0..20.0_f64, any::<bool>()),
    ) {
        let mut scene = scenario(&format!("world.duration = 1\nshatter = [{{ body = 'whole', count = {count} }}]"));
        let mut body = if round { Body::sphere(size[0], [0.0; 3]) } else { Body::cuboid(size, [0.0; 3]) };
        (body.name, body.mass, body.velocity, body.angular_velocity) = (Some("whole".to_owned()), Some(3.0), [1.0, 2.0, 3.0], [3.0, 1.0, 2.0]);
        (scene.shatters[0].size_ratio, scene.shatters[0].speed) = (ratio, 5.0);
        (scene.world.seed, scene.world.gravity, scene.world.ground) = (seed, [0.0; 3], None);
        scene.bodies = vec![body];
        let mut run = Simulation::new(&scene, &Backend::Cpu.into()).unwrap();
        run.advance(100).unwrap();
        let fragments = run.bodies(1..=count as u32).unwrap();
        near(fragments.iter().map(|each| each.mass).sum(), 3.0, 1e-9);
        let momentum: DVec3 = fragments.iter().map(|each| each.mass * DVec3::from(each.velocity)).sum();
        near(momentum.distance(DVec3::new(3.0, 6.0, 9.0)), 0.0, 1e-4);
    }
}

#[test]
fn slow_fragments_that_take_long_steps_slide_as_far_as_friction_lets_them() {
    let text = "world = { duration = 0.4, top_speed = 100, ground = 'rough' }
        materials.rough = { density = 2000, static_friction = 0.5, kinetic_friction = 0.5, rolling_friction = 1e-9 }
        cloud = [{ count = 1, material = 'rough', region = [[0, 0.05, 0], [0, 0.05, 0]], radius_range = [0.05, 0.05], speed_range = [2, 2], direction = [1, 0, 0] }]";
    // It slides until it rolls, at 5/7 of its speed.
    let (sliding, rolling) = (2.0 * 2.0 / (7.0 * 0.5 * 9.81), 2.0 * 5.0 / 7.0);
    for backend in BACKENDS {
        let mut run = finished(&scenario(text), backend);
        let (ball, energy) = (run.body(0).unwrap(), run.energy().unwrap());
        near(ball.velocity[0], rolling, 0.005);
        near(ball.position[0], 0.5 * (2.0 + rolling) * sliding + rolling * (0.4 - sliding), 0.005);
        near(energy.residual, 0.0, 0.002 * energy.initial);
    }
}

#[test]
fn a_hit_in_flight_is_a_hazard_and_a_nearer_landing_does_not_hide_it() {
    let toml = "world.duration = 0.4
        materials.lively = { density = 7850, restitution = 0.9 }
        cloud = [{ count = 1, material = 'lively', radius_range = [0.02, 0.02], region = [[0, 0.4, 0], [0, 0.4, 0]], speed_range = [40, 40], direction = [1, 0, 0] }]
        body = [{ size = [0.3, 2, 2], material = 'lively', position = [8.17, 1, 0], fixed = true }]
        contact = [{ between = ['lively', 'asphalt'], static_friction = 0 }]";
    for debris in crate::on_both(toml).map(|run| run.debris.unwrap()) {
        assert_eq!((debris.hazardous, debris.landed), (1, 1));
        near(debris.furthest_hazard, 8.0, 0.01);
        near(debris.max_energy, 0.2631 * (800.0 + 0.5 * (9.81_f64 * 0.2).powi(2)), 0.1);
    }
}

#[test]
fn a_round_fragment_rolls_to_rest_as_its_least_rolling_friction_says() {
    let toml = "world = { duration = 2, until = 'rest' }
        cloud = [{ count = 1, radius_range = [0.05, 0.05], region = [[0, 0.0501, 0], [0, 0.0501, 0]], speed_range = [1, 1], direction = [1, 0, 0] }]";
    // It rolls from 5/7 of its speed, and slows at 5/7 of a tenth of g. The slide before that adds a little.
    let debris = crate::summary(&crate::scenario(toml), crumple::Backend::Cpu).debris.unwrap();
    assert!(debris.at_rest);
    near(debris.max_range, 5.0 / 7.0 / (2.0 * 0.981), 0.04);
}

#[test]
fn the_fragments_of_a_ball_keep_its_density_and_spin_and_lie_clear_of_the_floor() {
    for (count, spin_error) in [(2, 0.5), (9, 0.5), (100, 0.4), (2000, 0.1)] {
        let toml = format!(
            "world = {{ duration = 2e-5, time_step = 1e-5, gravity = 0 }}
            body = [{{ name = 'ball', radius = 0.2, material = 'glass', orientation = [0.3, 0.5, 0.1, 0.8], position = [0, 0.2, 0], angular_velocity = [0, 10, 0] }}]
            shatter = [{{ body = 'ball', count = {count} }}]"
        );
        let mut simulation = crate::finished(&crate::scenario(&toml), crumple::Backend::Cpu);
        for shard in simulation.bodies(1..=count).unwrap() {
            near(shard.mass / shard.size.iter().product::<f64>() / 2500.0, 1.0, 0.05);
            near(shard.angular_velocity[1], 10.0, spin_error);
        }
        let energy = simulation.energy().unwrap();
        near(energy.kinetic / energy.initial, 1.0, 1e-4);
        assert_eq!(energy.elastic, 0.0);
    }
}
