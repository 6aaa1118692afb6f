//! The jointed person, and the motorcycle.

use crate::{all_bodies, near, on_both, scenario, summary};
use crumple::{Backend, Simulation};

#[test]
fn in_any_posture_a_person_falls_as_a_stone_does_and_feels_nothing() {
    for posture in ["back", "front", "seated", "feet"] {
        let text = format!(
            "world = {{ duration = 0.1 }}
            rider = {{ model = 'person', posture = '{posture}', mass = 61, stature = 1.6, position = [1, 9, 2], velocity = [3, 0, 0] }}"
        );
        for result in on_both(&text) {
            let (rider, landing) = (&result.tracked["rider"], result.landing.unwrap());
            near(rider.mass, 61.0, 1e-9);
            near(
                glam::DVec3::from(rider.position).distance(glam::DVec3::new(1.3, 9.0 - 0.5 * 9.81 * 0.01, 2.0)),
                0.0,
                2e-4,
            );
            near(result.tracked["rider.head"].mass, 0.0694 * 61.0, 1e-9);
            assert!([landing.head, landing.chest, landing.pelvis].iter().all(|region| region.unwrap().peak_g < 0.05));
        }
    }
}

#[test]
fn a_person_is_as_tall_as_their_stature_and_the_same_on_both_sides() {
    let text = "world.duration = 1\nrider = { model = 'person', mass = 90, stature = 2, position = [0, 1, 0] }";
    let bodies = all_bodies(&mut Simulation::new(&scenario(text), &Backend::Cpu.into()).unwrap());
    let length = [0, 1, 2, 3, 6, 7].map(|id| bodies[id].size[1]).iter().sum::<f64>();
    near(length + 0.0323 * 2.0 / 1.741, 2.0, 1e-5);
    for (right, left) in bodies[4..9].iter().zip(&bodies[9..]) {
        near(
            glam::DVec3::from(right.position)
                .distance(glam::DVec3::from(left.position) * glam::DVec3::new(1.0, 1.0, -1.0)),
            0.0,
            1e-6,
        );
    }
    // The head is toward +x, and the toes point up.
    assert!(bodies[3].position[0] > 0.6 && bodies[8].position[1] > bodies[7].position[1]);
}

#[test]
fn a_blow_to_the_head_alone_decides_the_verdict() {
    let text = "world = { duration = 0.05, gravity = 0 }
        rider = { model = 'person', mass = 80, position = [0, 1, 0] }
        push = [{ body = 'rider.head', start = 0.01, duration = 0.006, force = [0, 9000, 0] }]";
    for result in on_both(text) {
        let landing = result.landing.unwrap();
        near(landing.peak_g, 9000.0 / 80.0 / 9.81, 1.5);
        assert!(landing.head.unwrap().clip_3ms_g > 2.0 * landing.chest.unwrap().clip_3ms_g);
        assert!(landing.exceeded.contains(&"head 3 ms clip") && landing.hic15 == landing.head.unwrap().hic15);
    }
}

#[test]
fn a_person_who_falls_on_the_ground_bottoms_out_and_then_lies_at_one_g() {
    let text = "world = { duration = 4, until = 'rest' }\nrider = { model = 'person', mass = 80, position = [0, 0.12, 0], velocity = [0, -3, 0] }";
    let result = summary(&scenario(text), Backend::Cpu);
    let landing = result.landing.as_ref().unwrap();
    assert!(landing.bottoming_speed.unwrap() >= 3.0 && landing.settled && !landing.stopped() && result.time < 4.0);
    near(result.tracked["rider"].force[1], 80.0 * 9.81, 40.0);
    near(result.energy.residual, 0.0, 0.03 * 360.0);
}

#[test]
fn a_person_rides_a_motorcycle_and_parts_from_it_at_a_wall() {
    let run = |wall: f64| {
        let text = format!(
            "world = {{ duration = 0.5 }}
            body = [{{ size = [0.5, 0.5, 3], position = [{wall}, 0.25, 0], fixed = true, material = 'concrete' }}]
            rider = {{ model = 'motorcycle', mass = 200, position = [0, 0.65, 0], velocity = [10, 0, 0] }}"
        );
        summary(&scenario(&text), Backend::Cpu)
    };
    let (riding, thrown) = (run(50.0), run(2.5));
    assert_eq!([riding.tracked["rider"].mass.round(), riding.tracked["motorcycle"].mass], [80.0, 120.0]);
    near(riding.tracked["motorcycle"].velocity[0], 10.0 - 0.015 * 9.81 * 0.5, 0.1);
    near(riding.tracked["rider"].position[0], riding.tracked["motorcycle"].position[0], 0.2);
    assert!(thrown.tracked["rider"].position[0] > thrown.tracked["motorcycle"].position[0] + 1.5);
    assert!(!thrown.landing.unwrap().stopped());
}

#[test]
fn a_key_that_the_model_would_ignore_is_refused() {
    for (keys, words) in [
        ("posture = 'feet'", "`rider.posture` has no effect on the model \"block\""),
        ("model = 'person', size = [1.8, 0.3, 0.5]", "`rider.size` has no effect"),
        ("model = 'person', stature = 178", "`rider.stature` is outside its limits"),
        ("model = 'motorcycle'", "leaves no machine"),
    ] {
        let text = format!("world.duration = 1\nrider = {{ mass = 80, position = [0, 2, 0], {keys} }}");
        let error = Simulation::new(&scenario(&text), &Backend::Cpu.into()).err().unwrap().to_string();
        assert!(error.contains(words), "{keys}: {error}");
    }
}
