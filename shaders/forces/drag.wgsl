// The drag of the air, and of the ground. src/forces/drag.rs gives the equations.

struct Drag {
    wind: vec3f, air: f32,
    ground: f32, density: f32, viscosity: f32, is_sheltered: u32,
}

// One for each body type.
var<storage> drag: array<Drag>;

fn spin_drag(item: Drag, own: LoadedBody, through: vec3f, dt: f32) -> vec3f {
    let half = own.pose.half;
    let spin = rotate(conjugate(own.pose.orientation), own.spin);
    var rate: vec3f;
    if (own.body_type.flags & SPHERE) != 0u {
        let of_layer = 6.45 * half.x * sqrt(item.density * item.viscosity * length(spin));
        rate = vec3(0.5 * half.x * half.x * half.x * (of_layer + 32.1 * item.viscosity));
    } else {
        let crossing = rotate(conjugate(own.pose.orientation), through) * (8.0 / 3.0);
        let first = spin.yzx * half.zxy;
        let second = spin.zxy * half.yzx;
        let speeds = sqrt(crossing * crossing + first * first + second * second);
        let cubes = half * half * half;
        rate = item.air * half * (speeds.yzx * cubes.zxy + speeds.zxy * cubes.yzx);
    }
    return rotate(own.pose.orientation, -spin * rate / (1.0 + rate * own.body_type.inverse_inertia * dt));
}

fn drag_load(own: LoadedBody) -> Load {
    let item = drag[own.pose.body_type];
    let world = world_of(own.body_type);
    let most = own.body_type.mass / world.time_step;
    var exposure = Exposure(X, 0.0, vec3(0.0), 0.0);
    if item.is_sheltered != 0u {
        exposure = exposures[own.pose.id];
    }
    let wind = item.wind * sqrt(exposure.push.x);
    let through = own.velocity - wind;
    let heading = direction_of(through);
    let per_speed = item.air * presented_area(own, heading);
    let fall = select(0.0, dot(heading, world.gravity) * world.time_step, world.planar == 0u);
    let of_air = -through * (per_speed * max(length(through) + fall, 0.0) / (1.0 + per_speed * length(through) / most));
    let half = own.pose.half;
    let reach = select(reach_of(axes_of(own.pose.orientation), half).y, half.x, (own.body_type.flags & SPHERE) != 0u);
    let touches = f32(own.pose.cell.y) * setup.unit + own.pose.offset.y < 1.001 * reach;
    let of_ground = min(item.ground / (1.0 + 0.5 * item.ground / most), 0.5 * most);
    var load = Load();
    load.force = of_air - own.velocity * select(0.0, of_ground, touches);
    load.drag_force = load.force;
    load.passed_power = dot(of_air, wind);
    load.drag_torque = spin_drag(item, own, through, world.time_step);
    load.input_torque = exposure.twist * (dot(of_air, direction_of(wind)) / max(exposure.push.x, TINY));
    load.torque = load.drag_torque + load.input_torque;
    return load;
}
