//! Driven bodies, conveyors, and the loads on named bodies.

use super::cli::{crumple_in, json};
use super::*;

const G: f64 = 9.81;

#[test]
fn a_driven_mesh_is_exactly_where_its_motion_says() {
    // The ramp's middle is not its position, about which it turns.
    let toml = "world = { duration = 1, time_step = 1e-4, ground = false }
        [[mesh]]\nname = 'a'\nfile = 'ramp'\nposition = [1, 2, 3]
        motion = { velocity = [1, 0, 0], angular_velocity = ['15 rpm', 0, 0], amplitude = [0, '1 cm', 0], frequency = '2.5 Hz', start = 0.2, end = 0.7 }";
    for run in on_both(toml) {
        let (mesh, half_turn) = (&run.tracked["a"], std::f64::consts::FRAC_PI_8);
        mesh.position.into_iter().zip([1.5, 2.01, 3.0]).for_each(|(got, want)| near(got, want, 1e-6));
        mesh.orientation
            .into_iter()
            .zip([half_turn.sin(), 0.0, 0.0, half_turn.cos()])
            .for_each(|(got, want)| near(got, want, 1e-6));
        assert_eq!(mesh.velocity, [0.0; 3]);
    }
}

#[test]
fn a_path_gives_positions_and_orientations_and_its_faults_their_rows() {
    let folder = tempfile::tempdir().unwrap();
    let run = |path: &str| {
        std::fs::write(folder.path().join("path.csv"), path).unwrap();
        let toml = "world.duration = 1.5\nbody = [{ name = 'a', size = 0.1, motion = { file = 'path.csv' } }]";
        let mut simulation = Simulation::new(
            &Scenario::parse(folder.path().join("a.toml").to_str().unwrap(), toml, &[])?,
            &Backend::Cpu.into(),
        )?;
        simulation.run().and_then(|()| simulation.body(0))
    };
    let body =
        run("Take 3\nTime (s);X (cm);Y (cm);Z (cm);qx;qy;qz;qw\n1;0;100;0;0;0;0;1\n\n2;200;100;0;0;-1;0;0\n").unwrap();
    near(body.position[0], 1.0, 1e-6);
    near(body.velocity[0], 2.0, 1e-5);
    near(body.angular_velocity[1].abs(), std::f64::consts::PI, 1e-4);
    for (path, cause) in [
        ("time,x,y,z\n0,0,1,0\n0,1,1,0", "row 3"),
        ("time,x,y\n0,0,1", "no column `z`"),
        ("time,x,y,z\n0,0,1,0\n1e-9,9,1,0", "faster"),
    ] {
        let error = run(path).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_ram_sends_a_block_off_at_one_plus_e_times_its_speed_and_its_work_is_input() {
    let toml = "world = { duration = 0.05, gravity = 0, ground = false }
        body = [
            { size = 0.4, position = [0, 0, 0], motion = { velocity = [1, 0, 0] } },
            { name = 'block', size = 0.2, mass = 2, position = [0.31, 0, 0] },
        ]";
    for run in on_both(toml) {
        let speed = run.tracked["block"].velocity[0];
        near(speed, 1.3, 0.02);
        near(run.energy.input, 2.0 * speed, 1e-3);
        near(run.energy.residual, 0.0, 0.02 * run.energy.input);
    }
}

#[test]
fn a_lift_does_the_work_of_raising_its_load() {
    let toml = "world = { duration = 1.2, ground = false }
        mesh = [{ name = 'lift', file = 'square', motion = { velocity = [0, 0.1, 0], start = 0.2 } }]
        body = [{ name = 'load', size = 0.3, mass = 5 }]";
    for run in on_both(toml) {
        near(run.tracked["load"].position[1], 0.25, 1e-3);
        near(run.tracked["lift"].force[1], -5.0 * G, 0.5);
        // Setting it moving takes m v^2, of which half is damped.
        near(run.energy.input, 5.0 * G * 0.1 + 5.0 * 0.01, 0.02);
        near(run.energy.residual, 0.0, 0.01);
    }
}

#[test]
fn a_conveyor_gives_half_its_work_to_friction_and_does_not_push_with_its_end() {
    let toml = "world = { duration = 0.8, ground = false }
        materials.test = { static_friction = 0.4, kinetic_friction = 0.4, restitution = 0.5 }
        mesh = [{ name = 'belt', file = 'square', scale = 6, material = 'test', surface_velocity = [1.5, 0, 0] }]
        body = [
            { name = 'parcel', size = [0.4, 0.1, 0.4], mass = 2, material = 'test' },
            { size = [1, 9, 1], position = [0, 0, 9], material = 'test', fixed = true, surface_velocity = [1.5, 0, 0] },
            { name = 'ball', radius = 0.1, mass = 0.01, position = [0.61, 0, 9], velocity = [-1, 0, 0], material = 'test' },
        ]";
    for run in on_both(toml) {
        near(run.tracked["parcel"].velocity[0], 1.5, 1e-3);
        near(run.energy.input, 2.0 * 1.5 * 1.5, 0.03);
        near(run.energy.friction, 1.5 * 1.5, 0.03);
        near(run.tracked["ball"].velocity[0], 0.5, 0.02);
        assert_eq!((run.tracked["belt"].position, run.tracked["belt"].velocity), ([0.0; 3], [0.0; 3]));
    }
}

#[test]
fn a_driven_body_wakes_sleepers_that_were_left_out_of_the_step() {
    let toml = |sleep: bool| {
        format!(
            "world = {{ duration = 0.5, sleep = {sleep} }}\npile = [{{ size = 0.3, count = [60, 1, 40], gap = [0.3, 0, 0.3] }}]
             body = [{{ name = 'plough', size = 0.25, material = 'steel', position = [-3, 0.15, 0.15], motion = {{ velocity = [8, 0, 0] }} }}]"
        )
    };
    let awake = summary(&scenario(&toml(false)), Backend::Cpu);
    for run in on_both(&toml(true)) {
        assert!(run.asleep > 2000 && run.tracked["plough"].hits > 0);
        near(run.energy.input, awake.energy.input, 0.1 * awake.energy.input);
    }
}

#[test]
fn the_tracks_have_mean_loads_whose_sum_is_the_impulse_and_the_contacts_bear_the_weight() {
    let folder = tempfile::tempdir().unwrap();
    let text = "world.duration = 2
        body = [{ name = '=deck', size = [2, 0.2, 2], fixed = true, material = 'steel' }, { size = 0.3, mass = 2, position = [0.5, 0.6, 0] }]";
    std::fs::write(folder.path().join("a.toml"), text).unwrap();
    for backend in ["cpu", "gpu"] {
        json(crumple_in(folder.path(), &[], &format!("run a.toml --json --backend {backend} --out . --contacts")));
        let column = |file: &str, name: &str| {
            let rows = csv::Reader::from_path(folder.path().join(file)).unwrap().into_deserialize();
            Vec::from_iter(
                rows.map(|row: Result<std::collections::HashMap<String, String>, _>| row.unwrap()[name].clone()),
            )
        };
        let sum = |file, name| column(file, name).iter().map(|cell| cell.parse::<f64>().unwrap()).sum::<f64>();
        // The box begins and ends at rest, so the deck has taken its weight for the whole time, though each blow is shorter than a row.
        near(0.01 * sum("tracks.csv", "fy"), -2.0 * G * 2.0, 0.01);
        near(0.01 * sum("tracks.csv", "tz"), -2.0 * G * 2.0 * 0.5, 0.01);
        near(sum("contacts.csv", "fy"), 2.0 * G, 0.4);
        assert_eq!(column("contacts.csv", "name_a"), ["'=deck"]);
    }
}

#[test]
fn a_motion_that_makes_no_sense_is_refused() {
    for (keys, cause) in [
        ("motion = { amplitude = [1, 0, 0] }", "both an `amplitude` and a `frequency`"),
        ("motion = { start = 2, end = 1 }", "no later than `start`"),
        ("motion = {}, velocity = [1, 0, 0]", "has a `motion`"),
        ("surface_velocity = [1, 0, 0]", "fixed = true"),
    ] {
        let scenario = scenario(&format!("world.duration = 1\nbody = [{{ size = 1, {keys} }}]"));
        let error = Simulation::new(&scenario, &Backend::Cpu.into()).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
