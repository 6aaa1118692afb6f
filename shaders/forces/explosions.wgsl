// The inverse-square push, and Kinney and Graham's blast. src/forces/explosions.rs explains them.

struct Explosion {
    place: Place,
    first_step: u32, steps: u32, strength: f32, min_distance: f32,
    size: f32, pulse: f32, sound_speed: f32, spare: u32,
}

var<storage> explosions: array<Explosion>;

fn blast_impulse(scaled: f32) -> f32 {
    let near = 1.0 / (scaled * scaled);
    let far = scaled / 1.55;
    return 6.7 * sqrt(near * near + 1.0 / (0.23 * 0.23 * 0.23 * 0.23)) / pow(1.0 + far * far * far, 1.0 / 3.0);
}

fn explosions_load(own: LoadedBody) -> Load {
    let world = world_of(own.body_type);
    var force = vec3(0.0);
    for (var at = 0u; at < arrayLength(&explosions); at++) {
        let item = explosions[at];
        if world.step < item.first_step || world.step - item.first_step >= item.steps {
            continue;
        }
        let away = offset_from(item.place, own.pose);
        let outward = direction_of(away);
        let reach = max(length(away), item.min_distance);
        if item.size == 0.0 {
            force += outward * (item.strength / (reach * reach));
            continue;
        }
        let since = (f32(world.step - item.first_step) * world.time_step - length(away) / item.sound_speed) / item.pulse;
        let advance = max(1.0 - dot(own.velocity, outward) / item.sound_speed, 0.0) * world.time_step / item.pulse;
        let share = saturate(since + advance) - saturate(since);
        let impulse = item.strength * blast_impulse(reach / item.size) * presented_area(own, outward);
        force += outward * (impulse * share / world.time_step);
    }
    return supplied(force);
}
