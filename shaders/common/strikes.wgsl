// What a pair that has just begun to touch leaves on record: a hit on a named body, a landing, or a piece's hit in flight.

var<storage, read_write> hits: array<Hits>;
// What is written here depends on the body alone, so two of its pairs may write at once.
var<storage, read_write> touchdowns: array<Touchdown>;

fn record(slot: u32, is_on_floor: bool, is_hit: bool) {
    let id = poses[slot].id;
    let velocity = motions[slot].velocity;
    let position = vec3f(poses[slot].cell) * setup.unit + poses[slot].offset;
    let energy = 0.5 * body_types[poses[slot].body_type].mass * dot(velocity, velocity);
    let lands = is_on_floor && velocity.y < 0.0;
    if lands && -velocity.y > touchdowns[id].descent {
        touchdowns[id].position = position;
        touchdowns[id].descent = -velocity.y;
        touchdowns[id].energy = energy;
        touchdowns[id].step = worlds[0].step;
    }
    if lands || is_hit {
        let old = touchdowns[id];
        let is_furthest = distance(position.xz, old.source) >= distance(old.last_hazard.xz, old.source);
        if energy >= HAZARDOUS_ENERGY && (old.most_energy < HAZARDOUS_ENERGY || is_furthest) {
            touchdowns[id].last_hazard = position;
        }
        touchdowns[id].most_energy = max(old.most_energy, energy);
    }
}

// `normal` is the direction of the force on this body.
fn strike(slot: u32, other: u32, normal: vec3f) {
    let own = poses[slot].body_type;
    let flags = body_types[own].flags;
    let partner = poses[other].body_type;
    let closing = motions[other].velocity - motions[slot].velocity;
    if (flags & TRACKED) != 0u && dot(closing, normal) > HIT_SPEED {
        let energy = 0.5 * dot(closing, closing) / (body_types[own].inverse_mass + body_types[partner].inverse_mass);
        atomicAdd(&hits[own].count, 1u);
        atomicMax(&hits[own].energy, bitcast<u32>(energy));
    }
    let is_floor = ((body_types[partner].flags & FIXED) | (poses[other].flags & ASLEEP) | (flags & ~body_types[partner].flags & FRAGMENT)) != 0u;
    let is_fast = length(closing) >= STRIKING_SHARE * length(motions[slot].velocity);
    let target_flags = body_types[partner].flags;
    let is_hit = dot(closing, normal) > HIT_SPEED && (target_flags & FRAGMENT) == 0u && (is_fast || (target_flags & TRACKED) != 0u);
    if HAS_DEBRIS {
        record(slot, is_floor && normal.y > FLOOR_COSINE, is_hit);
    }
}

fn note(pair: Pair, contact: Contact) {
    // Few pairs are fresh, and a software adapter pays for a branch that no lane takes, but less for such a loop.
    for (var ends = select(0u, 2u, (contact.flags & FRESH) != 0u); ends != 0u; ends--) {
        if pair.b != NONE {
            let slots = select(vec2(pair.a, pair.b), vec2(pair.b, pair.a), ends == 1u);
            strike(slots.x, slots.y, select(-contact.normal, contact.normal, ends == 1u));
        } else if HAS_DEBRIS {
            record(pair.a, true, false);
        }
    }
}
