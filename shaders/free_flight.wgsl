// For each fragment: whether it flies freely through the next macro step, or takes long steps. The grid holds the wide bounds. src/cpu/free_flight.rs
// explains it.
//#include cells

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> bounds: array<Bounds>;
var<storage> bucket_starts: array<u32>;
var<storage> bucket_slots: array<u32>;
var<storage, read_write> status: Status;
var<storage, read_write> poses: array<Pose>;
var<storage> body_types: array<BodyType>;
var<storage> motions: array<Motion>;

var<private> least_gap: i32;
var<private> most_travel: i32;

// At least a vector's length, and at most.
fn length_of(vector: vec3i) -> vec2i {
    let sizes = abs(vector);
    let most = max(sizes.x, max(sizes.y, sizes.z));
    let sum = sizes.x + sizes.y + sizes.z;
    return vec2(max(most, (sum >> 4u) * 9), ((most + sum) >> 1u) + 1);
}

fn is_near(gap: i32, travel: i32) -> bool {
    least_gap = min(least_gap, gap);
    most_travel = max(most_travel, travel);
    return least_gap <= 2 * (most_travel + setup.macro_step_slack);
}

fn travel_of(velocity: vec3f, per_speed: f32) -> vec3i {
    return vec3i(clamp(velocity * per_speed, vec3(-1e7), vec3(1e7)));
}

// No level is finer than a fragment's. One that meets more bodies than it may walk does not fly freely.
fn is_clear(slot: u32, own: Bounds, gap: i32, travel: i32) -> bool {
    let centre = poses[slot].cell;
    let radius = body_types[poses[slot].body_type].radius;
    let per_speed = worlds[own.world].time_step * (f32(MACRO_STEP) * per_unit(setup));
    let own_travel = travel_of(motions[slot].velocity, per_speed);
    least_gap = 0x7fffffff;
    most_travel = 0;
    if own.level != setup.macro_step_level || is_near(gap, travel) {
        return false;
    }
    var visits = 0u;
    for (var levels = atomicLoad(&status.levels); levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let first = cell_of(own.low, level, setup) - 1;
        let last = cell_of(own.high, level, setup);
        let filed = bucket_starts[setup.buckets];
        for (var cell = first; cell.x <= last.x;) {
            // A column's buckets follow each other, round the end of the table if need be.
            let bucket = bucket_of(cell, level, own.world, setup);
            let past = bucket + min(u32(last.y - first.y + 1), setup.buckets);
            let end = bucket_starts[past & (setup.buckets - 1u)] + select(0u, filed, past >= setup.buckets);
            for (var entry = bucket_starts[bucket]; entry < end; entry++) {
                let other = bucket_slots[select(entry, entry - filed, entry >= filed)];
                visits++;
                if visits == MAX_WALK {
                    return false;
                }
                if other == slot || !may_touch(own, bounds[other]) {
                    continue;
                }
                let size = body_types[poses[other].body_type].radius;
                let rim = travel_of(motions[other].spin * (f32(size) * setup.unit), per_speed);
                let closing = length_of(travel_of(motions[other].velocity, per_speed) - own_travel).y + length_of(rim).y;
                if (bounds[other].flags & FRAGMENT) == 0u || 2 * size > setup.macro_step_reach
                    || is_near(length_of(poses[other].cell - centre).x - size - radius, closing) {
                    return false;
                }
            }
            cell = select(vec3(cell.xy, cell.z + 1), vec3(cell.x + 1, first.yz), cell.z == last.z);
        }
    }
    return true;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[SEARCH_BODIES].w {
        return;
    }
    let own = bounds[slot];
    let flags = poses[slot].flags;
    if (flags & (ASLEEP | ABSENT)) != 0u || (body_types[poses[slot].body_type].flags & FRAGMENT) == 0u {
        return;
    }
    let radius = body_types[poses[slot].body_type].radius;
    let per_speed = worlds[0].time_step * (f32(MACRO_STEP) * per_unit(setup));
    let travel = length_of(travel_of(motions[slot].velocity, per_speed)).y;
    let with_rim = travel + length_of(travel_of(motions[slot].spin * (f32(radius) * setup.unit), per_speed)).y;
    let sees_ground = worlds[0].ground != NONE && own.low.y <= setup.macro_step_reach;
    let gap = select(0x7fffffff, poses[slot].cell.y - radius, sees_ground);
    let is_aloft = gap > 2 * (travel + setup.macro_step_slack);
    let is_slow = with_rim < setup.slow_travel && ((flags & SLOW) != 0u || (own.flags & AIRBORNE) != 0u);
    let may_be = select(select(0u, SLOW, is_slow), FREE_FLIGHT, is_aloft);
    let most = select(with_rim, select(0, travel, sees_ground), is_aloft);
    let is_chosen = status.is_steady != 0u && may_be != 0u && is_clear(slot, own, select(0x7fffffff, gap, is_aloft), most);
    poses[slot].flags = select(flags & ~SLOW, (flags & CONDITION) | may_be, is_chosen);
}
