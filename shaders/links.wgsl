// Sorts each row of links by the partner's id and the child, and puts the new pairs and rows in place of the old.
// Each row ends with its spare links, for incremental.wgsl to fill.

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> poses: array<Pose>;
var<storage> next_starts: array<u32>;
var<storage> next_pairs: array<Pair>;
var<storage> loose_links: array<LooseLink>;
var<storage, read_write> status: Status;
var<storage, read_write> row_starts: array<u32>;
var<storage, read_write> links: array<Link>;
var<storage, read_write> pairs: array<Pair>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    let rows = setup.bodies + setup.chunks;
    let spare = status.spare_links;
    if index <= rows {
        row_starts[index] = next_starts[index] + index * spare;
    }
    for (var number = 0u; number < spare && index < rows; number++) {
        links[next_starts[index + 1u] + index * spare + number] = Link(NONE, NONE);
    }
    if index < schedule[PAIRS].w {
        pairs[index] = next_pairs[index];
    }
    if index >= next_starts[rows] {
        return;
    }
    // A link's place in its row is the number of links that sort before it.
    let loose = loose_links[index];
    let start = next_starts[loose.row];
    let end = min(next_starts[loose.row + 1u], start + MAX_WALK);
    var place = start + loose.row * spare;
    for (var other = start; other < end; other++) {
        let link = loose_links[other].link;
        place += u32(link.partner < loose.link.partner);
        if link.partner == loose.link.partner && other != index {
            place += u32(next_pairs[link.pair >> 1u].child < next_pairs[loose.link.pair >> 1u].child);
        }
    }
    links[place] = loose.link;
    if end - start == MAX_WALK {
        let pair = next_pairs[loose.link.pair >> 1u];
        atomicMin(&status.fault, (poses[select(pair.a, pair.b, (loose.link.pair & 1u) == 1u)].id << 2u) | CROWDED);
    }
}
