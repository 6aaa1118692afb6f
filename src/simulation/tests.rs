//! Contracts that need the engine's insides: the list of pairs, and the slots that hold the bodies.

use super::*;
use crate::cpu::{Cpu, may_touch};
use crate::gpu::buffers;
use crate::gpu::{Gpu, Shaders};
use crate::model::constants::{FIXED, NONE};
use crate::model::layout::{Bounds, Pair};
use crate::scenario::Body;
use glam::{DQuat, DVec3};
use proptest::prelude::*;

/// Boxes and spheres from 2 cm to 2 m, some of them fixed, on both sides of the origin. They may overlap.
fn scattered_body() -> impl Strategy<Value = Body> {
    let vector = |reach: f64| prop::array::uniform3(-reach..reach);
    (vector(1.0), -1.7..0.3_f64, vector(1.5), vector(3.0), vector(40.0), 0..8).prop_map(
        |(shape, scale, at, turn, velocity, sort)| {
            let side = 10.0_f64.powf(scale);
            let mut body = if sort < 4 {
                Body::sphere(side / 2.0, at)
            } else {
                Body::cuboid(shape.map(|part| side * part.exp2()), at)
            };
            body.orientation = Some(DQuat::from_scaled_axis(DVec3::from(turn)).to_array());
            body.fixed = sort % 4 == 0;
            body.velocity = if body.fixed { [0.0; 3] } else { velocity };
            body
        },
    )
}

fn sorted(pairs: &[Pair]) -> Vec<(u32, u32)> {
    let mut slots: Vec<_> = pairs.iter().map(|pair| (pair.a, pair.b)).collect();
    slots.sort_unstable();
    slots
}

fn brute_force(bounds: &[Bounds]) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    for (index, a) in bounds.iter().enumerate() {
        pairs.extend(bounds[index + 1..].iter().filter(|b| may_touch(a, b)).map(|b| (a.id, b.id)));
        pairs.extend((a.low.y <= 0 && !a.flags.has(FIXED)).then_some((a.id, NONE)));
    }
    pairs
}

proptest! {
    #![proptest_config(crate::seeded(6))]
    #[test]
    fn the_grid_finds_exactly_the_pairs_that_brute_force_finds(bodies in prop::collection::vec(scattered_body(), 200..1200)) {
        let mut scenario = Scenario::new(1e-3);
        scenario.bodies = bodies;
        let Compiled { scene, model, .. } = Compiled::new(&scenario).unwrap();
        let state = State::first(&scene, &model);
        let mut cpu = Cpu::new(model.clone(), state.clone());
        cpu.rebuild();
        let want = brute_force(&cpu.bounds);
        prop_assert!(want.len() > state.poses.len());
        prop_assert_eq!(&sorted(&cpu.pairs), &want);

        let mut gpu = Gpu::new(Device::open().unwrap(), &Shaders::default(), model.clone(), &state, 1).unwrap();
        gpu.search().unwrap();
        prop_assert_eq!(&sorted(&gpu.read(buffers::PAIRS, gpu.pair_count()).unwrap()), &want);

        // The bounds are no excuse either: each two bodies that the contact law finds touching are listed.
        let count = model.setup.bodies;
        for (a, b) in (0..count).flat_map(|a| (a + 1..count).chain([NONE]).map(move |b| (a, b))) {
            let fixed = |slot: u32| cpu.bounds.get(slot as usize).is_none_or(|bounds| bounds.flags.has(FIXED));
            if !(fixed(a) && fixed(b)) && cpu.nudged_contact(0, &Pair::apart(a, b), glam::Vec3::ZERO, false).0.face != 0 {
                prop_assert!(want.binary_search(&(a, b)).is_ok(), "{a} touches {b}");
            }
        }
    }
}

#[test]
fn results_do_not_depend_on_which_slot_holds_a_body() {
    let scenario =
        Scenario::load("stunt", &["pile.0.count=[4,3,3]".to_owned(), "rider.position.1=1.61".to_owned()]).unwrap();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = Simulation::new(&scenario, &backend.into()).unwrap();
        let mut state = (*simulation.state().unwrap()).clone();
        simulation.advance(100).unwrap();
        let want = simulation.state().unwrap();

        state.poses.reverse();
        state.motions.reverse();
        let mirrored = |slot: u32| if slot == NONE { NONE } else { simulation.body_count() - 1 - slot };
        state.pairs.iter_mut().for_each(|pair| (pair.a, pair.b) = (mirrored(pair.a), mirrored(pair.b)));
        simulation.engine.restore(&Arc::new(state)).unwrap();
        simulation.advance(100).unwrap();
        let (got, slots) = (simulation.state().unwrap(), Vec::from_iter((0..simulation.body_count()).rev()));
        assert!(crate::model::Order { given: slots.clone(), sorted: slots }.sort(&got) == *want, "{backend:?}");
    }
}

#[test]
fn a_run_that_makes_energy_is_stopped() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = Simulation::new(&Scenario::load("box-drop", &[]).unwrap(), &backend.into()).unwrap();
        let (pose, motion) = simulation.engine.bodies(&[1]).unwrap()[0];
        simulation
            .engine
            .set_motion(pose, crate::model::layout::Motion { velocity: glam::Vec3::X * 50.0, ..motion })
            .unwrap();
        let message = simulation.advance(5000).unwrap_err().to_string();
        assert!(
            message.contains("step 4096") && message.contains("`weight`") && message.contains("from nowhere"),
            "{message}"
        );
    }
}

#[test]
fn an_audit_gives_the_ledgers_residual_whichever_sleepers_are_left_out() {
    let scenario =
        Scenario::load("million-boxes", &["pile.0.count=[30,10,20]", "pile.0.origin.2=-3"].map(str::to_owned)).unwrap();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut run = Simulation::new(&scenario, &backend.into()).unwrap();
        let first = run.engine.live_bodies;
        run.advance(150).unwrap();
        assert!(first < run.engine.live_bodies && run.engine.live_bodies < 6000, "{first}, {}", run.engine.live_bodies);
        let audit = run.engine.audit().unwrap();
        let (got, want) = (Energy::of_audit(&run.model, &audit, run.opening.initial, 0.0), run.energy().unwrap());
        assert!((got.residual - want.residual).abs() < 1e-5 * want.initial, "{got:?}, {want:?}");
    }
}

#[test]
fn incremental_searches_and_sorts_on_the_device_change_no_bit() {
    let boxes = "[[pile]]\nsize = 0.3\ncount = [6, 5, 6]\ngap = [0.05, 0.05, 0.05]\nvelocity_spread = 5
        [rider]\nmass = 40\nposition = [1, 2.6, 1]\nvelocity = [2, -9, 0]\n[air]\nwind = [1, 0, 0]";
    let spheres = "[[pile]]\nradius = 0.1\ncount = [5, 5, 5]\nvelocity_spread = 3";
    for bodies in [boxes, spheres] {
        let scenario = Scenario::parse("test", &format!("[world]\nduration = 1\n{bodies}"), &[]).unwrap();
        let [plain, large] = [u32::MAX, 0].map(|large| {
            let mut run = Simulation::new(&scenario, &Backend::Gpu.into()).unwrap();
            let first = run.state().unwrap();
            if let Stepper::Gpu(gpu, _) = &mut run.engine.stepper {
                gpu.large = large;
            }
            run.engine.restore(&first).unwrap();
            for id in [7, 90, 33] {
                run.advance(130).and_then(|()| run.engine.rearrange(0)).unwrap();
                run.apply_impulse(id, [0.0, 0.5, 0.0], None).unwrap();
            }
            run.advance(50).unwrap();
            let Stepper::Gpu(gpu, _) = &run.engine.stepper else { panic!() };
            (gpu.searches(), run.state().unwrap(), run.trace.samples)
        });
        assert!((&plain.1, &plain.2) == (&large.1, &large.2));
        assert!(bodies == spheres || large.0[0] < plain.0[0] && large.0[1] > 10, "{:?}, {:?}", plain.0, large.0);
    }
}

#[test]
fn leaving_the_far_sleepers_out_changes_no_bit() {
    let overrides = ["pile.0.count=[24,2,5]", "rider.position=[1, 1.32, 0]", "rider.mass=40"].map(str::to_owned);
    let scenario = Scenario::load("stunt", &overrides).unwrap();
    for (backend, steps) in [(Backend::Cpu, 4500), (Backend::Gpu, 500)] {
        let [whole, split] = [usize::MAX, 1].map(|least_sleepers| {
            let mut simulation = Simulation::new(&scenario, &backend.into()).unwrap();
            let first = simulation.state().unwrap();
            simulation.engine.least_sleepers = least_sleepers;
            simulation.engine.restore(&first).unwrap();
            let mut live = vec![simulation.engine.live_bodies];
            simulation.advance(steps / 2).unwrap();
            live.push(simulation.engine.live_bodies);
            simulation.apply_impulse(239, [0.0, 0.1, 0.5], None).unwrap();
            simulation.advance(steps / 2).unwrap();
            (simulation.state().unwrap(), live)
        });
        assert!(whole.0 == split.0, "{backend:?}");
        assert!(split.1[0] < split.1[1] && split.1[0] < 200 && whole.1 == [241; 2], "{:?}", split.1);
    }
}

#[test]
fn a_force_leaves_out_the_sleepers_that_it_does_not_reach_and_that_changes_no_bit() {
    let scene = "world = { duration = 1, time_step = 2.5e-4, integrator = 'verlet' }
        pile = [{ size = 0.3, count = [30, 2, 4], gap = [0.1, 0, 0.1] }]
        body = [
            { size = [30, 0.2, 9], position = [0, 2, 0], material = 'asphalt', fixed = true },
            { name = 'a', size = 0.3, position = [-0.2, 0.15, 0.15] },
        ]
        push = [{ body = 'a', start = 0.02, impulse = [0.3, 0, 0] }]
        spring = [{ body = 'a', anchor = [-2, 0.15, 0.15], stiffness = 2 }]";
    let blast = "explosion = [{ position = [6, 0.3, -0.4], law = 'inverse-square', strength = 0.05, start = 0.07, duration = 0.01 }]";
    for (more, stored) in [
        ("", [true; 3]),
        (blast, [true, false, true]),
        ("air.wind = [0.1, 0, 0]", [false; 3]),
        ("attractor = [{ position = [0, -9, 0], mass = 1e9 }]", [false, true, true]),
    ] {
        let scenario = Scenario::parse("test", &format!("{scene}\n{more}"), &[]).unwrap();
        for backend in [Backend::Cpu, Backend::Gpu] {
            let [whole, split] = [usize::MAX, 1].map(|least_sleepers| {
                let mut simulation = Simulation::new(&scenario, &backend.into()).unwrap();
                let first = simulation.state().unwrap();
                simulation.engine.least_sleepers = least_sleepers;
                simulation.engine.restore(&first).unwrap();
                let is_split = [200, 100, 300]
                    .map(|steps| simulation.advance(steps).is_ok() && simulation.engine.live_bodies < 200);
                (simulation.state().unwrap(), is_split)
            });
            assert!(whole.0 == split.0, "{backend:?} {more}");
            assert_eq!(split.1, stored, "{backend:?} {more}");
        }
    }
}

#[test]
fn the_sleepers_on_a_fixed_deck_are_left_out_and_that_changes_no_bit() {
    let scene = "world = { duration = 1, ground = false, time_step = 1e-3 }
        pile = [{ size = 0.3, count = [30, 1, 4], gap = [0.1, 0, 0.1] }]
        body = [{ size = [30, 0.2, 9], position = [0, -0.1, 0], material = 'asphalt', fixed = true }]";
    for backend in [Backend::Cpu, Backend::Gpu] {
        let [whole, split] = [usize::MAX, 1].map(|least_sleepers| {
            let mut simulation =
                Simulation::new(&Scenario::parse("test", scene, &[]).unwrap(), &backend.into()).unwrap();
            simulation.advance(300).unwrap();
            let settled = simulation.state().unwrap();
            simulation.engine.least_sleepers = least_sleepers;
            simulation.engine.restore(&settled).unwrap();
            simulation.apply_impulse(1, [0.5, 0.0, 0.0], None).unwrap();
            simulation.advance(200).unwrap();
            (simulation.state().unwrap(), simulation.engine.live_bodies)
        });
        assert!(whole.0 == split.0 && split.1 < 60, "{backend:?}: {}", split.1);
    }
}
