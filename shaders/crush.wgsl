// For each box: intact, crushing or compacted, and how much it shortens.
//
// Yield belongs to the body, not to a contact: the load along an axis is the mean of the loads on its two faces.
//#include bearing contact_load list strength

var<uniform> schedule: Schedule;
var<uniform> setup: Setup;
var<storage> body_types: array<BodyType>;
var<storage> worlds: array<World>;
var<storage> loads: array<Load>;
var<storage> poses: array<Pose>;
var<storage, read_write> status: Status;
var<storage, read_write> crushes: array<Crush>;
// Whether a contact of each box bears much. The contact pass sets it.
var<storage, read_write> judged: array<u32>;

fn along_axes(pose: Pose, index: u32) -> vec3f {
    return abs(rotate(conjugate(pose.orientation), contacts[index].normal));
}

fn judge(slot: u32, body_type: BodyType, pressing: vec3f, start: u32, end: u32) -> Crush {
    let pose = poses[slot];
    let half = pose.half;
    let strength = strength_of(body_type, half);
    // What holds a fixed box bears on its other face.
    let share = select(0.5, 1.0, (body_type.flags & FIXED) != 0u);

    if (pose.flags & STATE) == INTACT {
        var buckling = pressing;
        var most = 0.0;
        for (var link = start; link < end; link++) {
            let index = links[link].pair >> 1u;
            if flags_of(links[link].pair) != 0u {
                buckling += along_axes(pose, index) * details[index].buckling;
                most = max(most, details[index].buckling);
            }
        }
        judged[slot] = u32(most * f32(FEW_LINKS) > safe_load(body_type, half));
        if !any(buckling * share > strength) {
            return Crush(vec3(0.0), INTACT);
        }
    }

    var plateau = strength * body_type.plateau;
    plateau.y *= body_type.offset_weakening;
    if HAS_MEASURED && (body_type.flags & MEASURED) != 0u {
        plateau = bearing_of(body_type, half, pose.flags) * 4.0 * (half.yzx * half.zxy);
    }

    // What a blast has over the plateau shortens it at the speed of a plastic shock. The twin gives the equation.
    var loss = vec3(0.0);
    if HAS_FORCE_MODELS {
        let excess = max(pressing * share - plateau, vec3(0.0));
        loss = sqrt(excess * half * ((1.0 - body_type.compacted_volume) * 2.0 / body_type.mass)) * (0.5 * worlds[0].time_step);
    }
    // Newton's method on the loss that brings each load down to the plateau. One iteration leaves the work 7% high.
    for (var iteration = 0; iteration < 2; iteration++) {
        var load = vec3(0.0);
        var square_on = vec3(0.0);
        var stiffness = vec3(0.0);
        for (var link = start; link < end; link++) {
            let index = links[link].pair >> 1u;
            let flags = flags_of(links[link].pair);
            if flags == 0u {
                continue;
            }
            // The first iteration has shown that it shortens, so give_way.wgsl is to repeat its pairs.
            if iteration == 1 && any(loss != vec3(0.0)) {
                list.items[reserve(1u)] = index;
            }
            let along = along_axes(pose, index);
            // A partner that is shortening too is taken to give as much again.
            let relief =
                details[index].relief * select(1.0, 2.0, (flags & (A_SHORTENED << (~links[link].pair & 1u))) != 0u);
            let force = details[index].trial - relief * dot(along, loss);
            if force > 0.0 {
                load += along * force;
                square_on += along * along * force;
                stiffness += along * (relief * total(along));
            }
        }
        let excess = load * share - plateau;
        // With no plateau, an axis that the load only grazes would shorten as much as the one that it presses.
        let directness = min(2.0 * square_on / load, vec3(1.0));
        loss += select(vec3(0.0), directness * excess / (stiffness * share), excess > vec3(0.0));
    }

    // The loss stops where the volume is that of a compacted box.
    let least_volume = body_type.compacted_volume * product(body_type.half);
    loss = min(loss, half * 0.5);
    if product(half - loss) > least_volume {
        if HAS_MEASURED && (body_type.flags & HOLDS_AIR) != 0u {
            return Crush(loss, CRUSHING | vented(body_type, half - loss, pose.flags, worlds[body_type.world].time_step));
        }
        return Crush(loss, CRUSHING);
    }
    var part = 0.0;
    for (var iteration = 0; iteration < 3; iteration++) {
        let left = half - loss * part;
        part += (1.0 - least_volume / product(left)) / max(total(loss / left), 1e-20);
    }
    return Crush(loss * saturate(part), COMPACTED);
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[BODIES].w {
        return;
    }
    let body_type = body_types[poses[slot].body_type];
    var crush = Crush(vec3(0.0), poses[slot].flags & CONDITION);
    if (body_type.flags & CRUSHABLE) != 0u && crush.state != COMPACTED {
        let rows = rows_of(body_type, slot, setup);
        let start = row_starts[rows.x];
        let end = row_starts[rows.x + rows.y];
        var pressing = vec3(0.0);
        if HAS_FORCE_MODELS {
            pressing = pressing_of(loads[slot]);
        }
        if end - start >= MAX_WALK {
            atomicMin(&status.fault, (poses[slot].id << 2u) | CROWDED);
        } else if (crush.state & CRUSHING) != 0u || end - start > FEW_LINKS || judged[slot] != 0u || total(pressing) > 0.0 {
            crush = judge(slot, body_type, pressing, start, end);
        }
    }
    crushes[slot] = crush;
}
