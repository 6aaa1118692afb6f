// The sphere kernel: the whole step of a scene of spheres with linear contacts, in one pass. Its twins are `contact` and
// `integrate`, and src/cpu/tuned/sphere_kernel is the same method on the CPU.
//
// Each sphere works out all its own contacts, with its own copy of their history, and moves at once. Both ends of a pair
// give the law the same numbers, and so get the same bits. They read each other in one half of `published`, and write the
// other half. The records of the pairs are brought up to date only for a search, and in the last step before a halt.
//#include contact_sum integration law

var<uniform> schedule: Schedule;
var<storage> row_starts: array<u32>;
var<storage> links: array<Link>;
var<storage, read_write> pairs: array<Pair>;
var<storage, read_write> contacts: array<Contact>;
var<storage, read_write> neighbours: array<Neighbour>;
var<storage, read_write> published: array<Sphere>;

// In `Neighbour::partner`, above the slot.
const IS_B = 1u << 31u;
const TOUCHES = 1u << 30u;
// This end writes the pair's records.
const RECORDS = 1u << 29u;
// All of these bits stand for the ground.
const SLOT = RECORDS - 1u;

// Where the spheres are once this many steps are done.
fn place_of(slot: u32, done: u32) -> u32 {
    return (done & 1u) * setup.bodies + slot;
}

fn sphere_of(own: Pose, velocity: vec3f, spin: vec3f) -> Sphere {
    return Sphere(own.cell, own.body_type, own.offset, own.flags, velocity, 0u, spin, 0u);
}

fn body_of(sphere: Sphere) -> Body {
    let body_type = body_type_of(sphere.body_type);
    let own = Pose(sphere.cell, sphere.body_type, sphere.offset, sphere.flags, UNTURNED, body_type.half, 0u);
    return Body(body_type, own, sphere.velocity, sphere.spin);
}

// The contact's flags are zero if they do not touch.
fn contact_between(a: Body, b: Body, on_ground: bool, old: Pair, world: World) -> Outcome {
    var apart = vec3(0.0);
    var manifold = sphere_on_ground(a.pose.half.x, f32(a.pose.cell.y) * setup.unit + a.pose.offset.y);
    if !on_ground {
        apart = displacement(a.pose.cell, a.pose.offset, b.pose.cell, b.pose.offset, setup);
        manifold = spheres(a.pose.half.x, b.pose.half.x, apart);
    }
    if manifold.face == 0u {
        return Outcome();
    }
    return forces(a, b, apart, manifold, old, vec3(0.0), vec3(0.0), coefficients_of(a.body_type, b.body_type), world);
}

fn record_history(index: u32, neighbour: Neighbour) {
    pairs[index].friction = neighbour.friction;
    pairs[index].face = u32((neighbour.partner & TOUCHES) != 0u);
}

// Adds the contact of one link to `load`.
fn press(link: u32, own: Sphere, world: World, load: ptr<function, ContactLoad>) {
    var neighbour = neighbours[link];
    let on_ground = (neighbour.partner & SLOT) == SLOT;
    var first = own;
    var second = published[place_of(min(neighbour.partner & SLOT, setup.bodies - 1u), world.step)];
    if HAS_ONE_BODY_TYPE {
        second.body_type = 0u;
    }
    if on_ground {
        second = Sphere(vec3(0), world.ground, vec3(0.0), ASLEEP, vec3(0.0), 0u, vec3(0.0), 0u);
    }
    if (neighbour.partner & IS_B) != 0u {
        first = second;
        second = own;
    }
    var old = Pair();
    old.friction = neighbour.friction;
    old.face = u32((neighbour.partner & TOUCHES) != 0u);
    // A pair of sleepers keeps its history.
    let frozen = HAS_SLEEP && (first.flags & second.flags & ASLEEP) != 0u;
    var next = Outcome();
    if !frozen || old.face != 0u {
        next = contact_between(body_of(first), body_of(second), on_ground, old, world);
    }
    let touches = next.contact.flags != 0u;
    if touches {
        add_contact(load, next.contact, Detail(), neighbour.partner >> 31u, pose.half.x);
    }
    if !frozen && (touches || old.face != 0u) {
        neighbour = Neighbour(next.pair.friction, (neighbour.partner & ~TOUCHES) | select(0u, TOUCHES, touches));
        neighbours[link] = neighbour;
    }
    // Neither has moved in the step in which the later fell asleep, so their spring still holds what it held then.
    let has_frozen = frozen && ((first.flags | second.flags) & DROWSY) != 0u;
    if (neighbour.partner & RECORDS) != 0u && (has_frozen || world.step + 1u == worlds[0].end_step) {
        let index = links[link].pair >> 1u;
        record_history(index, neighbour);
        if !frozen || has_frozen {
            pairs[index].elastic = next.pair.elastic;
            pairs[index].energy = next.pair.energy;
        }
        next.contact.flags |= select(0u, FROZEN, frozen && touches);
        contacts[index] = next.contact;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = item_index(invocation);
    if slot >= schedule[BODIES].w {
        return;
    }
    pose = pose_of(slot);
    if (pose.flags & (RIM | STATIC)) != 0u {
        return;
    }
    let body_type = body_type_of(pose.body_type);
    let world = world_of(body_type);
    let own = sphere_of(pose, motions[slot].velocity, motions[slot].spin);
    var load = ContactLoad();
    for (var link = row_starts[slot]; link < row_starts[slot + 1u]; link++) {
        press(link, own, world, &load);
    }
    take_up(slot, body_type);
    integrate(slot, body_type, load, Crush(), world);
    published[place_of(slot, world.step + 1u)] = sphere_of(pose, motion.velocity, motion.spin);
}

// Before a search, which carries the history over in the pairs.
@compute @workgroup_size(GROUP_SIZE)
fn save(@builtin(global_invocation_id) invocation: vec3u) {
    let link = item_index(invocation);
    if link < row_starts[setup.bodies] && (neighbours[link].partner & RECORDS) != 0u {
        let index = links[link].pair >> 1u;
        record_history(index, neighbours[link]);
        if (neighbours[link].partner & TOUCHES) == 0u {
            pairs[index].elastic = 0.0;
            pairs[index].energy = 0.0;
        }
    }
}

// After a search.
@compute @workgroup_size(GROUP_SIZE)
fn publish(@builtin(global_invocation_id) invocation: vec3u) {
    let index = item_index(invocation);
    if index < setup.bodies {
        let sphere = sphere_of(poses[index], motions[index].velocity, motions[index].spin);
        published[place_of(index, 0u)] = sphere;
        published[place_of(index, 1u)] = sphere;
    }
    if index < row_starts[setup.bodies] {
        let pair = pairs[links[index].pair >> 1u];
        let is_b = (links[index].pair & 1u) == 1u;
        let records = is_b == ((poses[pair.a].flags & (RIM | STATIC)) != 0u);
        let marks = select(0u, IS_B, is_b) | select(0u, TOUCHES, pair.face != 0u) | select(0u, RECORDS, records);
        neighbours[index] = Neighbour(pair.friction, (select(pair.b, pair.a, is_b) & SLOT) | marks);
    }
}
