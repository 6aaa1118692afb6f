// Pads each body's bounding box.
//
// No float is added here, and a single product rounds alike everywhere, so the twin gives the same integers.

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
var<storage, read_write> bounds: array<Bounds>;
var<storage, read_write> status: Status;
var<storage, read_write> moved: array<u32>;
var<storage, read_write> moved_at: array<u32>;
// A byte for each block.
var<storage> stored_near: array<u32>;

// One, in the fixed point of the rotation matrix.
const ONE = 16384;

// Truncating the quaternion moves an entry by at most 6 parts in ONE, and the shift by one more.
fn along(column: vec3i, half: f32) -> vec3i {
    return vec3i(vec3f((abs(column) >> vec3(13u)) + 8) * (half * (1.0 / f32(ONE)))) + 1;
}

// Half the box's width along each world axis, in units, and never too little.
fn reach(pose: Pose, half: vec3f) -> vec3i {
    let q = vec4i(pose.orientation * f32(ONE));
    let x = q.x * q;
    let y = q.y * q;
    let z = q.z * q;
    let one = ONE * ONE / 2;
    return along(vec3(one - y.y - z.z, x.y + z.w, x.z - y.w), half.x)
        + along(vec3(x.y - z.w, one - x.x - z.z, y.z + x.w), half.y)
        + along(vec3(x.z + y.w, y.z - x.w, one - x.x - y.y), half.z);
}

fn level_of(extent: vec3i) -> u32 {
    return 32u - countLeadingZeros(u32(2 * max(extent.x, max(extent.y, extent.z)) / setup.cell_size));
}

fn is_near_stored(low: vec3i, high: vec3i) -> bool {
    // Division rounds toward zero, so `last` is counted from one block before the grid.
    let first = max((low - setup.block_origin) / setup.block_side, vec3(0));
    let last = min((high - setup.block_origin + setup.block_side) / setup.block_side, setup.blocks) - 1;
    var near = 0u;
    for (var x = first.x; x <= last.x; x++) {
        for (var z = first.z; z <= last.z; z++) {
            for (var y = first.y; y <= last.y; y++) {
                let block = u32((x * setup.blocks.z + z) * setup.blocks.y + y);
                near |= (stored_near[block / 4u] >> (8u * (block % 4u))) & 255u;
            }
        }
    }
    return near != 0u;
}

fn pad(slot: u32) {
    let pose = poses[slot];
    let body_type = body_types[pose.body_type];
    let half = pose.half * per_unit(setup);
    let tight = select(reach(pose, half), vec3i(half) + 1, (body_type.flags & SPHERE) != 0u);
    let travel = greatest(abs(motions[slot].velocity)) * worlds[body_type.world].time_step * (PADDING_STEPS * per_unit(setup));
    let padding = max(body_type.skin, i32(min(travel, 2.0 * greatest(half))));
    // It may be wholly behind a thin plate that it still bears on. The cube that holds that margin may turn any way.
    let overlap = motions[slot].max_overlap;
    let margin = select(0, 2 * i32(min(overlap * per_unit(setup), 1e7)) + 2, overlap > least(pose.half) * DEEP_OVERLAP);
    // One more unit holds the offset from the cell.
    let extent = tight + margin + padding + 1;
    let rows = rows_of(body_type, slot, setup);
    var flags = body_type.flags;
    if HAS_SLEEP && setup.block_side > 0 && !never_moves(flags)
        && is_near_stored(pose.cell - extent, pose.cell + extent) {
        flags |= NEAR_STORED;
        if (pose.flags & ASLEEP) == 0u {
            atomicStore(&status.strayed, 1u);
        }
    }
    let world = select(NONE, body_type.world, (pose.flags & AWAY) == 0u);
    bounds[slot] = Bounds(pose.cell - extent, pose.id, pose.cell + extent, level_of(extent), rows.x, rows.y, world, flags);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot < schedule[SEARCH_BODIES].w {
        pad(slot);
        moved_at[slot] = NONE;
    }
}

// For an incremental search: only the bodies that have left their bounds, which it lists.
@compute @workgroup_size(GROUP_SIZE)
fn escaped(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot < schedule[INCREMENTAL_BODIES].w && (bounds[slot].flags & ESCAPED) != 0u {
        pad(slot);
        moved_at[slot] = atomicAdd(&status.moved, 1u);
        moved[moved_at[slot]] = slot;
    }
}

// All that a body could reach in a macro step. A fragment may turn any way, so its bounds are a ball.
@compute @workgroup_size(GROUP_SIZE)
fn wide(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[SEARCH_BODIES].w {
        return;
    }
    let pose = poses[slot];
    let body_type = body_types[pose.body_type];
    let is_ball = (body_type.flags & (SPHERE | FRAGMENT)) != 0u;
    let tight = select(reach(pose, pose.half * per_unit(setup)), vec3(body_type.radius), is_ball);
    let travel = greatest(abs(motions[slot].velocity)) * worlds[body_type.world].time_step * (f32(MACRO_STEP) * per_unit(setup));
    let extent = tight + select(0, max(setup.macro_step_reach, i32(min(travel, 1e7))), !never_moves(body_type.flags)) + 1;
    let level = max(level_of(extent), setup.macro_step_level);
    let world = select(NONE, body_type.world, (pose.flags & ABSENT) == 0u);
    let underside = pose.cell.y - 1 - select(reach(pose, pose.half * per_unit(setup)).y, body_type.radius, (body_type.flags & SPHERE) != 0u);
    let flags = body_type.flags | select(0u, SPHERE, is_ball) | select(0u, AIRBORNE, underside > 0);
    bounds[slot] = Bounds(pose.cell - extent, pose.id, pose.cell + extent, level, 0u, 0u, world, flags);
}
