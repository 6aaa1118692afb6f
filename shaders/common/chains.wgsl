// What stands behind each of a rider's contacts. src/cpu/common/chains.rs is the twin, and gives the reasons. The
// including file binds `setup`, and has load.wgsl, which binds the links and the contacts.

var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
// The slot of each body of each world's rider, or NONE.
var<storage> riders: array<u32>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
var<storage> pairs: array<Pair>;
var<storage, read_write> status: Status;
var<storage, read_write> trace: array<Sample>;

var<workgroup> all_flags: atomic<u32>;
// The bits of the speed, which order as the number does.
var<workgroup> impact_speed: atomic<u32>;
var<workgroup> braking: atomic<i32>;
// Along each of the rider's axes, and then against each.
var<workgroup> pressing: array<atomic<u32>, 6>;
// The links that this invocation has gone through.
var<private> walked: u32;

struct Chain {
    flags: u32,
    speed: f32,
}

// Here a link is its `pair`: twice the pair's index, plus one for b. So `link ^ 1u` is the partner's.
fn normal_force_of(link: u32) -> f32 {
    return select(contacts[pair_of(link)].normal_force, 0.0, flags_of(link) == 0u);
}

fn sign_of(link: u32) -> f32 {
    return select(-1.0, 1.0, (link & 1u) == 1u);
}

fn normal_of(link: u32) -> vec3f {
    return contacts[pair_of(link)].normal * sign_of(link);
}

fn slot_of(link: u32) -> u32 {
    return select(pairs[link >> 1u].a, pairs[link >> 1u].b, (link & 1u) == 1u);
}

fn velocity_of(link: u32) -> vec3f {
    let lever = select(contacts[link >> 1u].lever_a, contacts[link >> 1u].lever_b, (link & 1u) == 1u);
    let slot = slot_of(link);
    return motions[slot].velocity + cross(motions[slot].spin, lever);
}

// Where a body's links start and end.
fn links_of(slot: u32) -> vec2u {
    let rows = rows_of(body_types[poses[slot].body_type], slot, setup);
    return vec2(row_starts[rows.x], row_starts[rows.x + rows.y]);
}

// Of a body's contacts that push it in about this direction, the one that does so hardest; or NONE.
fn strongest(slot: u32, direction: vec3f) -> u32 {
    let own = links_of(slot);
    walked += own.y - own.x;
    if walked > MAX_WALK {
        atomicMin(&status.fault, (poses[slot].id << 2u) | CROWDED);
        return NONE;
    }
    var found = NONE;
    var most = 0.0;
    for (var at = own.x; at < own.y; at++) {
        let link = links[at].pair;
        let normal_force = normal_force_of(link);
        let cosine = dot(normal_of(link), direction);
        if normal_force > 0.0 && cosine > CHAIN_COSINE && normal_force * cosine > most {
            found = link;
            most = normal_force * cosine;
        }
    }
    return found;
}

fn follow(first: u32, rider_mass: f32) -> Chain {
    let direction = normal_of(first);
    let velocity = velocity_of(first);
    var chain = Chain(IN_CONTACT, 0.0);
    var link = first;
    for (var count = 0u; count < LONGEST_CHAIN && link != NONE; count++) {
        let slot = slot_of(link ^ 1u);
        if slot == NONE {
            return Chain(chain.flags | GROUNDED, max(chain.speed, -dot(velocity, normal_of(link))));
        }
        let flags = poses[slot].flags;
        let body_type = body_types[poses[slot].body_type];
        chain.flags |= select(0u, ON_PILE, (body_type.flags & PILED) != 0u);
        chain.flags |= select(0u, ON_CUSHION, (body_type.flags & CUSHION) != 0u);
        let thickness = 2.0 * dot(abs(rotate(conjugate(poses[slot].orientation), normal_of(link))), poses[slot].half);
        let is_pierced = (body_type.flags & CRUSHABLE) == 0u && contacts[link >> 1u].overlap > MAT_STROKE * thickness;
        if (body_type.flags & CUSHION) != 0u && (flags & STATE) != COMPACTED && !is_pierced {
            break;
        }
        if (body_type.flags & FIXED) != 0u || body_type.mass >= rider_mass {
            chain.speed = max(chain.speed, dot(velocity_of(link ^ 1u) - velocity, normal_of(link)));
        }
        if (body_type.flags & FIXED) != 0u {
            return Chain(chain.flags | GROUNDED, chain.speed);
        }
        // No blow has reached a sleeper yet, and its neighbours may be left out of the step.
        if (flags & ASLEEP) != 0u {
            break;
        }
        link = strongest(slot, direction);
    }
    return chain;
}

fn follow_all(body: u32, lane: u32) {
    let rider = riders[body];
    let world = body / setup.rider_bodies;
    let body_type = body_types[poses[rider].body_type];
    let backward = -motions[rider].velocity / max(length(motions[rider].velocity), TINY);
    let gravity = worlds[world].gravity;
    let level = backward - gravity * (dot(backward, gravity) / max(dot(gravity, gravity), TINY));
    let own = links_of(rider);
    for (var at = own.x + lane; at < own.y; at += GROUP_SIZE) {
        let link = links[at].pair;
        if normal_force_of(link) <= 0.0 {
            continue;
        }
        let chain = follow(link, worlds[world].rider_mass);
        atomicOr(&all_flags, chain.flags);
        atomicMax(&impact_speed, bitcast<u32>(abs(chain.speed)));
        let normal_force = normal_of(link) * normal_force_of(link);
        let local = rotate(conjugate(poses[rider].orientation), normal_force) * (body_type.inverse_mass / BRAKING_UNIT);
        for (var axis = 0u; axis < 3u; axis++) {
            atomicAdd(&pressing[axis + select(0u, 3u, local[axis] < 0.0)], u32(abs(local[axis])));
        }
        if (chain.flags & ON_CUSHION) == 0u {
            let friction = contacts[link >> 1u].friction * sign_of(link);
            let applied_load = select(0.0, max(dot(normal_force, level), 0.0), chain.flags == IN_CONTACT);
            atomicAdd(&braking, i32(round((dot(friction, backward) + applied_load) * body_type.inverse_mass / BRAKING_UNIT)));
        }
    }
}

// A whole workgroup calls this, and shares out the links of one of the `riders`.
fn sample_chains(body: u32, lane: u32) {
    if lane == 0u {
        atomicStore(&all_flags, 0u);
        atomicStore(&impact_speed, 0u);
        atomicStore(&braking, 0);
    }
    if lane < 6u {
        atomicStore(&pressing[lane], 0u);
    }
    workgroupBarrier();
    if riders[body] != NONE {
        follow_all(body, lane);
    }
    workgroupBarrier();
    if lane == 0u {
        let at = body * TRACE_LENGTH + worlds[0].step % TRACE_LENGTH;
        trace[at].flags = atomicLoad(&all_flags);
        trace[at].impact_speed = bitcast<f32>(atomicLoad(&impact_speed));
        trace[at].braking = f32(atomicLoad(&braking)) * BRAKING_UNIT;
        var most = 0u;
        for (var axis = 0u; axis < 3u; axis++) {
            most = max(most, min(atomicLoad(&pressing[axis]), atomicLoad(&pressing[axis + 3u])));
        }
        trace[at].compression = f32(most) * BRAKING_UNIT;
    }
}
