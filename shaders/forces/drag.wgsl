// The drag of the air, and of the ground. src/forces/drag.rs explains it.

struct Drag {
    wind: vec3f, air: f32,
    ground: f32, spare: array<u32, 3>,
}

// One for each body type.
var<storage> drag: array<Drag>;

fn steady_drag(coefficient: f32, own: LoadedBody) -> f32 {
    let most = own.body_type.mass / world_of(own.body_type).time_step;
    return min(coefficient / (1.0 + 0.5 * coefficient / most), 0.5 * most);
}

fn drag_load(own: LoadedBody) -> Load {
    let item = drag[own.pose.body_type];
    let through = own.velocity - item.wind;
    let of_air = -through * steady_drag(item.air * presented_area(own, direction_of(through)) * length(through), own);
    let half = own.pose.half;
    let reach = select(reach_of(axes_of(own.pose.orientation), half).y, half.x, (own.body_type.flags & SPHERE) != 0u);
    let touches = f32(own.pose.cell.y) * setup.unit + own.pose.offset.y < 1.001 * reach;
    var load = Load();
    load.force = of_air - own.velocity * select(0.0, steady_drag(item.ground, own), touches);
    load.drag_force = load.force;
    load.passed_power = dot(of_air, item.wind);
    return load;
}
