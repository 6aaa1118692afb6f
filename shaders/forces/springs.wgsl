// Springs and dampers. src/forces/springs.rs explains them.

struct SpringEnd {
    other: Place,
    body: u32, stiffness: f32, rest_length: f32, damping: f32,
    is_rope: u32,
}

// In the order of their bodies' ids.
var<storage> springs: array<SpringEnd>;

fn springs_load(own: LoadedBody) -> Load {
    var first = 0u;
    for (var past = arrayLength(&springs); first < past;) {
        let middle = (first + past) / 2u;
        if springs[middle].body < own.pose.id {
            first = middle + 1u;
        } else {
            past = middle;
        }
    }
    var load = Load();
    for (var at = first; at < arrayLength(&springs) && springs[at].body == own.pose.id; at++) {
        let end = springs[at];
        let span = offset_from(end.other, own.pose);
        var parting = own.velocity;
        if end.other.body != NONE {
            parting -= motions[slots[end.other.body]].velocity;
        }
        let along = direction_of(span);
        var elastic = end.stiffness * (length(span) - end.rest_length);
        var viscous = end.damping * dot(parting, along);
        if end.is_rope == 1u {
            viscous = select(0.0, max(viscous, -elastic), length(span) > end.rest_length);
            elastic = max(elastic, 0.0);
        }
        let damping = -along * viscous;
        load.force += damping - along * elastic;
        load.damping_force += damping;
    }
    return load;
}
