// Sums the energy of the bodies and the pairs, a block of each to a workgroup, so that the host can watch over a run without
// reading its state. Its twin is src/simulation/audit.rs.

var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;
var<storage> pairs: array<Pair>;
var<storage, read_write> status: Status;
var<storage, read_write> audits: array<BlockAudit>;

var<workgroup> of_lanes: array<BlockAudit, GROUP_SIZE>;

fn joined(a: BlockAudit, b: BlockAudit) -> BlockAudit {
    return BlockAudit(a.held + b.held, a.potential + b.potential, a.sleepers + b.sleepers, max(a.last_moved, b.last_moved));
}

fn of_body(pose: Pose, motion: Motion) -> BlockAudit {
    let body_type = body_types[pose.body_type];
    let moves = (body_type.flags & FIXED) == 0u && (pose.flags & ABSENT) == 0u;
    let kinetic = 0.5 * (body_type.mass * dot(motion.velocity, motion.velocity) + dot(motion.momentum, motion.spin));
    let potential = -body_type.mass * dot(worlds[0].gravity, vec3f(pose.cell) * setup.unit + pose.offset);
    let held = select(0.0, kinetic, moves) + total(motion.spent);
    return BlockAudit(held, select(0.0, potential, moves), u32((pose.flags & (ASLEEP | STATIC)) == ASLEEP), motion.last_moved);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let block = workgroup.x + workgroup.y * ROW_GROUPS;
    var sum = BlockAudit();
    for (var index = block * SCAN_BLOCK + lane; index < (block + 1u) * SCAN_BLOCK; index += GROUP_SIZE) {
        if index < setup.bodies {
            sum = joined(sum, of_body(poses[index], motions[index]));
        }
        if index < status.pairs {
            sum.held += pairs[index].energy;
        }
    }
    of_lanes[lane] = sum;
    workgroupBarrier();
    if lane == 0u && block < arrayLength(&audits) {
        for (var other = 1u; other < GROUP_SIZE; other++) {
            sum = joined(sum, of_lanes[other]);
        }
        audits[block] = sum;
    }
}
