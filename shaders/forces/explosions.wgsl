// The inverse-square push, and Kinney and Graham's blast. src/forces/explosions.rs explains them.
//#include kinney_graham

struct Explosion {
    place: Place,
    first_step: u32, steps: u32, strength: f32, min_distance: f32,
    size: f32, pulse: f32, first_exposure: u32, spare: u32,
}

var<storage> explosions: array<Explosion>;

fn explosions_load(own: LoadedBody) -> Load {
    let world = world_of(own.body_type);
    var force = vec3(0.0);
    var torque = vec3(0.0);
    var pressing = vec3(0.0);
    for (var at = 0u; at < arrayLength(&explosions); at++) {
        let item = explosions[at];
        if world.step < item.first_step || world.step - item.first_step >= item.steps {
            continue;
        }
        let away = offset_from(item.place, own.pose);
        let outward = direction_of(away);
        if item.size == 0.0 {
            let exposure = exposures[item.first_exposure + own.pose.id];
            let reach = max(length(away), item.min_distance);
            force += outward * (exposure.push.x * item.strength / (reach * reach));
            torque += exposure.twist * (item.strength / (reach * reach));
            continue;
        }
        let since = (f32(world.step - item.first_step) * world.time_step - length(away) / SOUND_SPEED) / item.pulse;
        let advance = max(1.0 - dot(own.velocity, outward) / SOUND_SPEED, 0.0) * world.time_step / item.pulse;
        let share = saturate(since + advance) - saturate(since);
        if share > 0.0 {
            let exposure = exposures[item.first_exposure + own.pose.id];
            let area = item.strength * presented_area(own, outward);
            let whole = area * item.size * blast_impulse(length(away) / item.size) * share / world.time_step;
            force += exposure.push * whole;
            torque += exposure.twist * whole;
            if (own.body_type.flags & CRUSHABLE) != 0u {
                let on_faces = abs(rotate(conjugate(own.pose.orientation), exposure.push));
                pressing += on_faces * (area * blast_overpressure(exposure.nearest_seen / item.size) * share / max(advance, share));
            }
        }
    }
    var load = supplied(force);
    load.torque = torque;
    load.input_torque = torque;
    press(&load, pressing);
    return load;
}
