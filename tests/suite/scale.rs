//! Large scenes: what fits, what is refused, and where the time goes.

use crate::{BACKENDS, built_in, near, small_landing, summary, total_steps};
use crumple::{Backend, Error, Simulation, Summary, wgpu};

/// With bindings of 128 MiB, and neither subgroups nor timestamps.
fn plain_device() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let best = Summary::of(&mut Simulation::new(&small_landing(), &Backend::Gpu.into()).unwrap()).unwrap().adapter;
    let adapter = adapters.iter().find(|adapter| adapter.get_info().name == best).unwrap();
    let required_limits =
        wgpu::Limits { max_storage_buffer_binding_size: 128 << 20, ..crumple::required_limits(adapter) };
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
        .unwrap()
}

#[test]
fn two_million_boxes_run_in_bindings_of_128_mib_and_the_ground_bears_them() {
    let (scenario, (device, queue)) = (built_in("million-boxes", &["pile.0.count.0=800"]), plain_device());
    let mut simulation = Simulation::on_device(&scenario, &Backend::Gpu.into(), &device, &queue).unwrap();
    simulation.advance(20).unwrap();
    let result = Summary::of(&mut simulation).unwrap();
    assert!((1_990_000..2_000_000).contains(&result.asleep), "{}", result.asleep);
    near(result.ground_force[1] / (2e6 * 6.0 * 0.09 * 0.68 * 9.81), 1.0, 2e-3);
}

#[test]
fn a_pile_that_is_too_large_to_be_awake_is_refused_with_its_need() {
    let (scenario, (device, queue)) = (built_in("million-boxes", &["world.sleep=false"]), plain_device());
    let Err(Error::Input(error)) = Simulation::on_device(&scenario, &Backend::Gpu.into(), &device, &queue) else {
        panic!("it was not refused")
    };
    // 400 rows of 10 by 250 boxes, each next to those beside, above and diagonal to it; and 100,000 on the ground.
    let pairs = 400 * (9 * 250 + 10 * 249 + 2 * 9 * 249) + 100_000;
    let need = format!("{} MiB in one binding", (64 * pairs as u64).div_ceil(1 << 20));
    assert!(error.cause.contains(&need) && error.cause.contains("holds 128 MiB"), "{error}");
    assert_eq!(error.key.as_deref(), Some("pile.0.count"));
}

#[test]
fn subgroups_change_no_bit_and_a_device_with_no_timestamps_still_runs() {
    let (scenario, (device, queue)) = (small_landing(), plain_device());
    let mut simulation = Simulation::on_device(&scenario, &Backend::Gpu.into(), &device, &queue).unwrap();
    assert!(simulation.profile(total_steps(&scenario, &simulation)).unwrap().passes.is_empty());
    let (got, want) = (Summary::of(&mut simulation).unwrap(), summary(&scenario, Backend::Gpu));
    assert_eq!((got.state_hash, got.energy), (want.state_hash, want.energy));
}

#[test]
fn a_profile_names_each_pass_and_changes_no_bit() {
    for backend in BACKENDS {
        let mut simulation = Simulation::new(&small_landing(), &backend.into()).unwrap();
        let profile = simulation.profile(total_steps(&small_landing(), &simulation)).unwrap();
        let names: Vec<&str> = profile.passes.iter().map(|time| time.pass.as_str()).collect();
        assert_eq!(names[..6], ["search", "contact", "crush", "give_way", "gather", "integrate"]);
        assert_eq!(profile.dispatches_per_step, (backend == Backend::Gpu).then_some(6));
        assert_eq!(Summary::of(&mut simulation).unwrap().state_hash, summary(&small_landing(), backend).state_hash);
    }
}

#[test]
fn the_largest_step_has_seven_dispatches() {
    let scenario = built_in("stunt", &["pile.0.size=0.1", "pile.0.count=[15,10,10]"]);
    let profile = Simulation::new(&scenario, &Backend::Gpu.into()).unwrap().profile(1).unwrap();
    assert_eq!(profile.dispatches_per_step, Some(7));
}
