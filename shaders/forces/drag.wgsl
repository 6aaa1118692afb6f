// The drag of the air, and of the ground. src/forces/drag.rs explains it.

struct Drag {
    wind: vec3f, air: f32,
    ground: f32, spare: array<u32, 3>,
}

// One for each kind.
var<storage> drag: array<Drag>;

fn steady_drag(coefficient: f32, own: Pushed) -> f32 {
    let most = own.kind.mass / world_of(own.kind).time_step;
    return min(coefficient / (1.0 + 0.5 * coefficient / most), 0.5 * most);
}

fn drag_push(own: Pushed) -> Push {
    let item = drag[own.pose.kind];
    let through = own.velocity - item.wind;
    let of_air = -through * steady_drag(item.air * presented_area(own, direction_of(through)) * length(through), own);
    let half = own.pose.half;
    let reach = select(reach_of(axes_of(own.pose.orientation), half).y, half.x, (own.kind.flags & SPHERE) != 0u);
    let touches = f32(own.pose.cell.y) * setup.unit + own.pose.offset.y < 1.001 * reach;
    var push = Push();
    push.force = of_air - own.velocity * select(0.0, steady_drag(item.ground, own), touches);
    push.drag_force = push.force;
    push.passed_power = dot(of_air, item.wind);
    return push;
}
