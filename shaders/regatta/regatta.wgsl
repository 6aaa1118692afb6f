// The race's arrays, its four controllers, and its force. src/regatta explains all these files, and declares the structs.

const MOORING_SAG = 8.0;
const MOORING_STIFFNESS = 4000.0;
const MOORING_DRAG = 400.0;
const WITHIN_REACH = 1.0;

var<storage> course: Course;
var<storage, read_write> boats: array<Boat>;
var<storage, read_write> standings: array<Standing>;
var<storage, read_write> logs: array<Log>;
var<storage, read_write> helms: array<Helm>;

// This invocation's boat, and her records.
var<private> me: u32;
var<private> boat: Boat;
var<private> standing: Standing;
var<private> race: Log;
var<private> hands: Helm;
// From the gun.
var<private> clock: f32;

fn on_water(vector: vec3f) -> vec2f {
    return vec2(vector.x, -vector.z);
}

fn in_world(vector: vec2f) -> vec3f {
    return vec3(vector.x, 0.0, -vector.y);
}

fn place_of(id: u32) -> vec2f {
    let cells = poses[slots[id]].cell - vec3(course.origin_x, 0, course.origin_z);
    return on_water(vec3f(cells) * setup.unit + poses[slots[id]].offset) - course.origin_offset;
}

// Whether this invocation has a boat, in a controller that runs at every so many steps.
fn goes_aboard(invocation: vec3u, steps: u32) -> bool {
    me = item_index(invocation);
    clock = f32(worlds[0].step) * course.time_step - course.countdown;
    if me >= min(course.boats, schedule[BODIES].w) || worlds[0].step % steps != 0u {
        return false;
    }
    boat = boats[me];
    race = logs[me];
    return true;
}

@compute @workgroup_size(GROUP_SIZE)
fn sailing(@builtin(global_invocation_id) invocation: vec3u) {
    if goes_aboard(invocation, 1u) {
        hands = helms[me];
        boat.position = place_of(me);
        boat.heading = on_water(rotate(poses[slots[me]].orientation, X));
        boat.velocity = on_water(motions[slots[me]].velocity);
        boat.spin = motions[slots[me]].spin.y;
        boat.wind = wind_at(boat.position);
        sail(clock - race.touched_at < WITHIN_REACH);
        boats[me] = boat;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn rules(@builtin(global_invocation_id) invocation: vec3u) {
    if goes_aboard(invocation, course.judging_steps) {
        standing = standings[me];
        observe();
        standings[me] = standing;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn judge(@builtin(global_invocation_id) invocation: vec3u) {
    if goes_aboard(invocation, course.judging_steps) {
        judge_boat();
        logs[me] = race;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn helm(@builtin(global_invocation_id) invocation: vec3u) {
    if goes_aboard(invocation, 1u) {
        hands = helms[me];
        if worlds[0].step % course.planning_steps == 0u {
            make_plan();
        }
        work();
        helms[me] = hands;
    }
}

fn course_load(own: LoadedBody) -> Load {
    var load = Load();
    let id = own.pose.id;
    if id < course.boats {
        load.force = in_world(boats[id].force);
        load.input_force = in_world(boats[id].air_force);
        load.drag_force = load.force - load.input_force;
        load.torque = Y * boats[id].torque;
        load.drag_torque = load.torque;
        return load;
    }
    let buoy = course.buoys[id - course.boats];
    let offset = place_of(id) - buoy.anchor;
    let stretch = max(length(offset) - buoy.slack, 0.0);
    let pull = offset * (MOORING_SAG + MOORING_STIFFNESS * stretch / max(length(offset), 1e-6));
    load.drag_force = -own.velocity * (buoy.drag + MOORING_DRAG * min(10.0 * stretch, 1.0));
    load.force = load.drag_force - in_world(pull);
    return load;
}
