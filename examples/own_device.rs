//! Builds a scene in Rust, steps it on a wgpu device of its own, kicks a ball, and reads the bodies from a shader.
//!
//! Run it with `cargo run --release --example own_device`.

use crumple::scenario::{Body, Pile};
use crumple::{Options, Scenario, Simulation, Summary, wgpu};
use std::error::Error;

/// Stands in for a renderer: it binds the instance buffer, and finds the highest body.
const SHADER: &str = "
struct Instance {
    position: vec3f, state: u32,
    orientation: vec4f,
    half: vec3f, shape: u32,
    velocity: vec3f, peak_force: f32,
}
@group(0) @binding(0) var<storage> instances: array<Instance>;
@group(0) @binding(1) var<storage, read_write> top_millimetres: atomic<u32>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicMax(&top_millimetres, u32(1000.0 * instances[id.x].position.y));
}";

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        // The default flags validate each indirect dispatch with another, which slows a small step threefold.
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let limits = crumple::required_limits(&adapter);
    let (device, queue) = pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() }),
    )?;

    // A wall of cardboard boxes, and a 10 kg ball that will be kicked at 8 m/s.
    let mut scenario = Scenario::new(1.0);
    scenario.world.top_speed = 10.0;
    let mut ball = Body::sphere(0.2, [-1.0, 0.2, 0.45]);
    ball.mass = Some(10.0);
    scenario.bodies.push(ball);
    scenario.piles.push(Pile::boxes([0.3; 3], [1, 4, 3]));

    let mut simulation = Simulation::on_device(&scenario, &Options::default(), &device, &queue)?;
    simulation.apply_impulse(0, [80.0, 0.0, 0.0], None)?;
    let frame = (0.25 / simulation.time_step()) as u64;
    while !simulation.is_finished() {
        simulation.run_for(frame)?;
        let top = highest(&device, &queue, &simulation.instances()?)?;
        println!("{:.2} s: the highest centre is at {top} mm", simulation.time());
    }
    let summary = Summary::of(&mut simulation)?;
    println!("The kick put in {:.0} J, on {}.", summary.energy.input, summary.adapter);
    Ok(())
}

fn highest(device: &wgpu::Device, queue: &wgpu::Queue, instances: &wgpu::Buffer) -> Result<u32, Box<dyn Error>> {
    let buffer = |usage| {
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false })
    };
    let top = buffer(wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
    let readable = buffer(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = [(0, instances), (1, &top)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let layout = pipeline.get_bind_group_layout(0);
    let bind_group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups((instances.size() / Simulation::INSTANCE_STRIDE) as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&top, 0, &readable, 0, 4);
    queue.submit([encoder.finish()]);
    readable.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(u32::from_le_bytes(readable.get_mapped_range(..)?[..].try_into()?))
}
