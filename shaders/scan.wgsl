// Replaces each count with the sum of it and those before. A workgroup takes a block of SCAN_BLOCK counts:
// `reduce` sums each block, `spine` turns those sums into each block's start, and `apply` scans within the blocks.
// A single block needs only `apply`.

var<storage, read_write> counts: array<u32>;
var<storage, read_write> block_sums: array<u32>;

const RUN = SCAN_BLOCK / GROUP_SIZE;

var<workgroup> lane_sums: array<u32, GROUP_SIZE>;

// The sum of the values of the lanes before this one.
fn before_lane(lane: u32, value: u32) -> u32 {
    var sum = value;
    for (var stride = 1u; stride < GROUP_SIZE; stride *= 2u) {
        lane_sums[lane] = sum;
        workgroupBarrier();
        if lane >= stride {
            sum += lane_sums[lane - stride];
        }
        workgroupBarrier();
    }
    return sum - value;
}

fn run_sum(first: u32) -> u32 {
    var sum = 0u;
    for (var index = first; index < min(first + RUN, arrayLength(&counts)); index++) {
        sum += counts[index];
    }
    return sum;
}

@compute @workgroup_size(GROUP_SIZE)
fn reduce(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = run_sum(block.x * SCAN_BLOCK + lane * RUN);
    let before = before_lane(lane, own);
    if lane == GROUP_SIZE - 1u {
        block_sums[block.x] = before + own;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn spine(@builtin(local_invocation_index) lane: u32) {
    let run = (arrayLength(&block_sums) + GROUP_SIZE - 1u) / GROUP_SIZE;
    let end = min((lane + 1u) * run, arrayLength(&block_sums));
    var own = 0u;
    for (var block = lane * run; block < end; block++) {
        own += block_sums[block];
    }
    var sum = before_lane(lane, own);
    for (var block = lane * run; block < end; block++) {
        let count = block_sums[block];
        block_sums[block] = sum;
        sum += count;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn apply(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = block.x * SCAN_BLOCK + lane * RUN;
    var sum = block_sums[block.x] + before_lane(lane, run_sum(first));
    for (var index = first; index < min(first + RUN, arrayLength(&counts)); index++) {
        sum += counts[index];
        counts[index] = sum;
    }
}
