// The load of a named body's contacts, and its sum over the steps. src/model/gauge.rs is the twin, and gives the reasons.

var<storage, read_write> gauges: array<Gauge>;

fn added(high: vec3f, low: vec3f, more: vec3f) -> array<vec3f, 2> {
    let sum = low + more;
    let next = bitcast<vec3f>(bitcast<vec3u>(high + sum) & vec3(HIGH_BITS));
    return array(next, sum - (next - high));
}

fn note_load(body_type: u32, force: vec3f, torque: vec3f, done: u32) {
    let old = gauges[body_type];
    if any(force != old.force) || any(torque != old.torque) {
        let steps = f32(done - old.since);
        let forces = added(old.force_high, old.force_low, old.force * steps);
        let torques = added(old.torque_high, old.torque_low, old.torque * steps);
        gauges[body_type] = Gauge(force, done, torque, 0u, forces[0], 0u, forces[1], 0u, torques[0], 0u, torques[1], 0u);
    }
}
