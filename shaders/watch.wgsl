// Lists the pairs that may touch, for the contact pass. A pair that is apart costs one small record, until its bodies can
// have closed the gap. Its twin is in the tuned path, src/cpu/tuned/watch.rs.
//
// Each workgroup takes a run of pairs, and lists them by class, so that a subgroup of the contact pass takes one path. The
// runs follow the bodies' order, and so that pass goes through the bodies' memory once.
//#include displacement_bound list placing

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> pairs: array<Pair>;
var<storage, read_write> watches: array<Watch>;
var<storage, read_write> contacts: array<Contact>;

// The places in the run of the pairs that are due.
var<workgroup> due: array<u32, WATCH_RUN>;
var<workgroup> due_count: atomic<u32>;
// For each place: its rank in its class, times CLASSES, plus the class; or NONE.
var<workgroup> ranks: array<u32, WATCH_RUN>;
var<workgroup> counts: array<atomic<u32>, CLASSES>;
var<workgroup> firsts: array<u32, CLASSES>;

fn reading_of(a: u32, b: u32) -> u32 {
    return displacement_bounds[a] + select(displacement_bounds[min(b, setup.bodies - 1u)], 0u, b == NONE);
}

fn is_still(slot: u32) -> bool {
    return slot == NONE || (poses[slot].flags & ASLEEP) != 0u;
}

fn is_sphere(pose: Pose) -> bool {
    return HAS_SPHERES && (body_types[pose.body_type].flags & SPHERE) != 0u;
}

// As `clearance` gives it, for any two shapes.
fn gap_of(a: Pose, partner: u32) -> f32 {
    if partner == NONE {
        let height = f32(a.cell.y) * setup.unit + a.offset.y;
        let reach = select(reach_of(axes_of(a.orientation), a.half).y, a.half.x, is_sphere(a));
        return height - reach - (height + total(a.half)) * ROUNDING;
    }
    let b = poses[partner];
    let apart = displacement(a.cell, a.offset, b.cell, b.offset, setup);
    if !is_sphere(a) && !is_sphere(b) {
        return clearance(a, b, apart);
    }
    // A sphere is a point, with its radius taken off the gap.
    let half = select(select(vec3(0.0), b.half, !is_sphere(b)), a.half, !is_sphere(a));
    let centre = rotate(conjugate(select(a.orientation, b.orientation, is_sphere(a))), apart);
    let radii = select(0.0, a.half.x, is_sphere(a)) + select(0.0, b.half.x, is_sphere(b));
    return length(max(abs(centre) - half, vec3(0.0))) - radii - (length(apart) + radii) * ROUNDING;
}

// Sets a pair's watch afresh, and gives its class.
fn look_at(index: u32, is_new: bool) -> u32 {
    let a = pairs[index].a;
    let b = pairs[index].b;
    let has_history = pairs[index].face != 0u;
    if is_new {
        contacts[index].flags = 0u;
    }
    var watch = Watch(a, b, reading_of(a, b), FLAT);
    if HAS_SLEEP && is_still(a) && is_still(b) {
        // One tick holds two sleepers until one wakes.
        watch.due++;
        watch.kind = select(FLAT, APART, !has_history || (!is_new && (contacts[index].flags & FROZEN) != 0u));
    } else if !has_history {
        // The meshes pass says when a pair with a mesh is idle.
        let gap = select(gap_of(poses[a], b), -1.0, HAS_MESHES && pairs[index].child != 0u);
        watch.due += gap_ticks(gap);
        watch.kind = select(OVERHANGING, APART, gap >= 0.0);
    }
    watches[index] = watch;
    return watch.kind;
}

fn rank_in(kind: u32) -> u32 {
    if kind >= CLASSES {
        return NONE;
    }
    return atomicAdd(&counts[kind], 1u) * CLASSES + kind;
}

@compute @workgroup_size(WATCH_GROUP_SIZE)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = min((workgroup.x + workgroup.y * ROW_GROUPS) * WATCH_RUN, schedule[WATCHES].w);
    let count = min(schedule[WATCHES].w - first, WATCH_RUN);
    let is_new = schedule[FILL_PAIRS].w != 0u;
    if lane < CLASSES {
        atomicStore(&counts[lane], 0u);
        atomicStore(&due_count, 0u);
    }
    workgroupBarrier();
    for (var at = lane; at < count; at += WATCH_GROUP_SIZE) {
        let watch = watches[first + at];
        var kind = select(watch.kind, DUE, is_new);
        if kind == APART && bitcast<i32>(watch.due - reading_of(watch.a, watch.b)) <= 0 {
            kind = DUE;
        }
        ranks[at] = rank_in(kind);
        if kind == DUE {
            due[atomicAdd(&due_count, 1u)] = at;
        }
    }
    // A watch that one invocation has read, another now writes.
    storageBarrier();
    workgroupBarrier();
    for (var at = lane; at < atomicLoad(&due_count); at += WATCH_GROUP_SIZE) {
        ranks[due[at]] = rank_in(look_at(first + due[at], is_new));
    }
    workgroupBarrier();
    if lane == 0u {
        let sizes = vec4(atomicLoad(&counts[0]), atomicLoad(&counts[1]), atomicLoad(&counts[2]), atomicLoad(&counts[3]));
        let start = reserve(dot(sizes, vec4(1u)));
        firsts = array(start, start + sizes.x, start + sizes.x + sizes.y, start + sizes.x + sizes.y + sizes.z);
    }
    workgroupBarrier();
    for (var at = lane; at < count; at += WATCH_GROUP_SIZE) {
        let rank = ranks[at];
        if rank != NONE {
            list.items[firsts[rank % CLASSES] + rank / CLASSES] = first + at;
        }
    }
}
