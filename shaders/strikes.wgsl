// For each pair that has just begun to touch: note a hit on a named body, or a landing on the ground.

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<uniform> setup: Setup;
@group(0) @binding(2) var<storage> worlds: array<World>;
@group(0) @binding(3) var<storage> kinds: array<Kind>;
@group(0) @binding(4) var<storage> poses: array<Pose>;
@group(0) @binding(5) var<storage> motions: array<Motion>;
@group(0) @binding(6) var<storage> pairs: array<Pair>;
@group(0) @binding(7) var<storage> contacts: array<Contact>;
@group(0) @binding(8) var<storage, read_write> hits: array<Hits>;
// A body has one pair with the ground, so nothing else writes its entry.
@group(0) @binding(9) var<storage, read_write> touchdowns: array<Touchdown>;

fn add_hit(kind: u32, energy: f32) {
    if (kinds[kind].flags & TRACKED) != 0u {
        atomicAdd(&hits[kind].count, 1u);
        atomicMax(&hits[kind].energy, bitcast<u32>(energy));
    }
}

fn note(index: u32) {
    let a = poses[pairs[index].a];
    let velocity = motions[pairs[index].a].velocity;
    let other = pairs[index].b;
    if other == NONE {
        if HAS_DEBRIS && -velocity.y > touchdowns[a.id].descent {
            let energy = 0.5 * kinds[a.kind].mass * dot(velocity, velocity);
            let step = worlds[kinds[a.kind].world].step;
            touchdowns[a.id] = Touchdown(vec3f(a.cell) * setup.unit + a.offset, -velocity.y, energy, step, array(0u, 0u));
        }
        return;
    }
    let closing = velocity - motions[other].velocity;
    if dot(closing, contacts[index].normal) > HIT_SPEED {
        let energy = 0.5 * dot(closing, closing) / (kinds[a.kind].inverse_mass + kinds[poses[other].kind].inverse_mass);
        add_hit(a.kind, energy);
        add_hit(poses[other].kind, energy);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    // Few pairs are fresh, and a software adapter pays for a branch that no lane takes, but not for such a loop.
    var fresh = 0u;
    let first = item_index(invocation);
    var bit = 1u;
    for (var index = first; index < schedule[PAIRS].w; index += invocations(schedule[PAIRS])) {
        fresh |= select(0u, bit, (contacts[index].flags & FRESH) != 0u);
        bit <<= 1u;
    }
    for (; fresh != 0u; fresh &= fresh - 1u) {
        note(first + firstTrailingBit(fresh) * invocations(schedule[PAIRS]));
    }
}
