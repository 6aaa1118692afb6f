// Inverse-square gravity. src/forces/attractors.rs explains it.

struct Attractor {
    place: Place,
    pull: f32, spare: array<u32, 3>,
}

var<storage> attractors: array<Attractor>;

// The acceleration toward a mass whose G M is `pull`, from this far off.
fn attraction(away: vec3f, pull: f32, core: f32) -> vec3f {
    let reach = max(length(away), core);
    return -away / reach * (pull / (reach * reach));
}

fn attractors_load(own: LoadedBody) -> Load {
    var of_points = vec3(0.0);
    var of_bodies = vec3(0.0);
    var attracts = false;
    for (var at = 0u; at < arrayLength(&attractors); at++) {
        let item = attractors[at];
        let away = offset_from(item.place, own.pose);
        if item.place.body == NONE {
            of_points += attraction(away, item.pull, least(own.body_type.half));
        } else if item.place.body == own.pose.id {
            attracts = true;
        } else {
            of_bodies += attraction(away, item.pull, setup.unit);
        }
    }
    if attracts {
        of_bodies = vec3(0.0);
        for (var id = 0u; id < setup.bodies; id++) {
            let is_other = id != own.pose.id && (poses[slots[id]].flags & ABSENT) == 0u;
            let pull = select(0.0, GRAVITATION * body_type_of(poses[slots[id]].body_type).mass, is_other);
            of_bodies += attraction(offset_from(Place(vec3(0), id, vec3(0.0), 0u), own.pose), pull, setup.unit);
        }
    }
    var load = Load();
    load.force = (of_points + of_bodies) * own.body_type.mass;
    load.gravitation_x = load.force.x;
    load.gravitation_y = load.force.y;
    load.gravitation_z = load.force.z;
    return load;
}
