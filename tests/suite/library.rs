//! What a host program does with a simulation.

use crate::{BACKENDS, built_in, near, small_landing};
use crumple::scenario::Body;
use crumple::{Backend, Error, Scenario, Simulation, wgpu};

fn floating_cube() -> Scenario {
    let mut scenario = Scenario::new(0.1);
    (scenario.world.gravity, scenario.world.ground) = ([0.0; 3], None);
    let mut cube = Body::cuboid([0.6; 3], [1.0, 2.0, 3.0]);
    (cube.material, cube.mass) = (Some("wood".to_owned()), Some(5.0));
    scenario.bodies.push(cube);
    scenario
}

#[test]
fn an_impulse_off_centre_moves_and_turns_a_body_and_is_booked() {
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&floating_cube(), &backend.into()).unwrap();
        simulation.apply_impulse(0, [10.0, 0.0, 0.0], Some([1.0, 2.3, 3.0])).unwrap();
        simulation.run().unwrap();
        let (cube, energy) = (simulation.body(0).unwrap(), simulation.energy().unwrap());
        near(cube.position[0], 1.2, 1e-6);
        near(cube.angular_velocity[2], -3.0 / 0.3, 1e-4);
        near(cube.orientation[2], -0.5_f64.sin(), 1e-5);
        near(energy.input, 10.0 + 15.0, 1e-4);
        near(energy.residual, 0.0, 1e-4);
    }
}

#[test]
fn an_unstable_run_names_the_step_and_the_body_and_gives_no_result() {
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&built_in("box-drop", &[]), &backend.into()).unwrap();
        simulation.advance(10).unwrap();
        simulation.apply_impulse(1, [0.0, 1e25, 0.0], None).unwrap();
        let Err(Error::Unstable { step, body, .. }) = simulation.run() else { panic!("it ran on") };
        assert_eq!((step, body.as_str()), (11, "`weight`"));
        assert!(crumple::Summary::of(&mut simulation).is_err());
    }
}

#[test]
fn wrong_arguments_are_errors() {
    let mut simulation = Simulation::new(&floating_cube(), &Backend::Cpu.into()).unwrap();
    let other = Simulation::new(&small_landing(), &Backend::Cpu.into()).unwrap().snapshot().unwrap();
    assert!(simulation.body(1).is_err() && simulation.instances().is_err() && simulation.restore(&other).is_err());
    assert!(simulation.apply_impulse(0, [f64::NAN; 3], None).is_err() && simulation.advance(u64::MAX).is_err());
    simulation.run().unwrap();
}

fn device(enough: bool) -> (wgpu::Device, wgpu::Queue) {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let required_limits = if enough { crumple::required_limits(&adapter) } else { wgpu::Limits::default() };
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
        .unwrap()
}

fn read<T: bytemuck::Pod>(device: &wgpu::Device, queue: &wgpu::Queue, buffer: &wgpu::Buffer) -> Vec<T> {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let copy = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: buffer.size(),
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
    queue.submit([encoder.finish()]);
    copy.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap())
}

#[test]
fn a_box_in_a_column_reads_the_weight_at_its_middle_wherever_it_is_kept() {
    // Enough sleepers to be left out, but for those round the rider that passes overhead.
    let scenario =
        built_in("stunt", &["pile.0.count=[30,5,20]", "pile.0.gap.2=0.01", "rider.velocity=[20,3,0]", "pile.0.mass=2"]);
    let (device, queue) = device(true);
    for backend in BACKENDS {
        let mut simulation = Simulation::on_device(&scenario, &backend.into(), &device, &queue).unwrap();
        for steps in [0, 200] {
            simulation.advance(steps).unwrap();
            let readings: Vec<[u32; 2]> = read(&device, &queue, &simulation.readings().unwrap());
            for (id, [load, flags]) in readings[..3000].iter().enumerate() {
                near(f32::from_bits(*load).into(), (4.5 - (id % 5) as f64) * 2.0 * 9.81, 0.2);
                assert_eq!(*flags, 2 | 16);
            }
            assert_eq!(readings[3000], [0, 0]);
        }
    }
}

#[test]
fn the_instance_buffer_has_the_documented_layout() {
    let (device, queue) = device(true);
    for backend in BACKENDS {
        let mut simulation = Simulation::on_device(&small_landing(), &backend.into(), &device, &queue).unwrap();
        let first = simulation.instances().unwrap();
        simulation.advance(100).unwrap();
        assert_eq!(simulation.instances().unwrap(), first);

        let instances: Vec<[f32; 16]> = read(&device, &queue, &first);
        assert_eq!(instances.len(), 55);
        for (body, words) in simulation.bodies(0..55).unwrap().iter().zip(instances) {
            let half = body.size.map(|side| side / 2.0);
            let want = [&body.position[..], &[0.0], &body.orientation, &half, &[0.0], &body.velocity].concat();
            want.iter().zip(words).for_each(|(want, got)| near(got.into(), *want, 1e-5));
            assert_eq!(
                (words[3].to_bits(), words[11].to_bits(), f64::from(words[15])),
                (body.state as u32, 0, body.peak_force)
            );
        }
    }
}

#[test]
fn a_device_that_is_too_small_or_lost_gives_an_error() {
    let (small, queue) = device(false);
    let error = Simulation::on_device(&floating_cube(), &Backend::Gpu.into(), &small, &queue).err().unwrap();
    assert!(error.to_string().contains("required_limits"), "{error}");

    let (device, queue) = device(true);
    let mut simulation = Simulation::on_device(&floating_cube(), &Backend::Gpu.into(), &device, &queue).unwrap();
    simulation.advance(5).unwrap();
    device.destroy();
    let error = simulation.run().unwrap_err();
    assert!(matches!(error, Error::Device(_)) && error.to_string().contains("after step 5"), "{error}");
}

#[test]
fn after_a_fault_every_body_is_as_that_step_left_it() {
    for backend in BACKENDS {
        let mut scenario = Scenario::new(1.0);
        scenario.bodies = (0..40).map(|at| Body::sphere(0.1, [f64::from(at), 10.0, 0.0])).collect();
        let mut simulation = Simulation::new(&scenario, &backend.into()).unwrap();
        simulation.apply_impulse(0, [0.0, 1e25, 0.0], None).unwrap();
        assert!(matches!(simulation.advance(10), Err(Error::Unstable { step: 1, .. })));
        near(simulation.body(39).unwrap().velocity[1] / simulation.time_step(), -9.81, 1e-4);
    }
}
