// Who must keep clear of whom, by Part 2 of the racing rules; and, for each boat, what that depends on.

const ZONE = 7.0 * HALF_LENGTH;
const GRACE = 2.0;

fn is_astern(span: vec2f, heading: vec2f, other: vec2f) -> bool {
    return dot(span, other) + hull_reach(heading, other) < -HALF_LENGTH;
}

// The last two are headings.
fn astern(span: vec2f, own: vec2f, other: vec2f) -> i32 {
    return i32(is_astern(span, own, other)) - i32(is_astern(-span, other, own));
}

fn leads_into_zone(own: Standing, other: Standing, has_lower_id: bool) -> bool {
    let is_earlier = own.entered_at < other.entered_at || (own.entered_at == other.entered_at && has_lower_id);
    return own.zone != NONE && select(other.zone == NONE && other.buoy == own.zone, is_earlier, other.zone == own.zone);
}

fn was_inside(own: Standing, id: u32) -> bool {
    return any(vec4(own.inside[0], own.inside[1], own.inside[2], own.inside[3]) == vec4(id));
}

fn charged(is_mine: bool, rule: i32) -> i32 {
    return select(-rule, rule, is_mine);
}

// Of this invocation's boat, toward another.
fn burden(id: u32) -> i32 {
    let mine = standings[me];
    let theirs = standings[id];
    let other = boats[id];
    if mine.state != theirs.state {
        let rule = select(21, 23, max(mine.state, theirs.state) == FINISHED);
        return charged(mine.state > theirs.state, select(rule, 22, min(mine.state, theirs.state) == HELPLESS));
    }
    let is_opposed = mine.tack != theirs.tack;
    if mine.is_tacking != theirs.is_tacking {
        return charged(mine.is_tacking != 0u, 13);
    }
    if !(is_opposed && max(abs(off_wind(boat)), abs(off_wind(other))) < course.beat + 0.3) {
        if leads_into_zone(mine, theirs, me < id) {
            return charged(was_inside(mine, id), 18);
        }
        if leads_into_zone(theirs, mine, id < me) {
            return charged(!was_inside(theirs, me), 18);
        }
    }
    let span = boat.position - other.position;
    let behind = astern(span, boat.heading, other.heading);
    var rule = charged(mine.tack * perp_dot(boat.heading + other.heading, span) > 0.0, 11);
    rule = select(select(rule, 12 * behind, behind != 0), charged(mine.tack > 0.0, 10), is_opposed);
    let was_behind = astern(span - (boat.velocity - other.velocity) * GRACE, boat.heading, other.heading);
    let tacked_at = select(mine.tacked_at, theirs.tacked_at, rule > 0);
    let is_new = clock - tacked_at < GRACE && tacked_at == max(mine.tacked_at, theirs.tacked_at);
    return select(rule, charged(rule < 0, 15), is_new || rule * was_behind == -11);
}

fn note_inside(hand: f32) {
    // DX12's FXC compiler cannot write by a dynamic index into an array within a struct.
    var inside = array(NONE, NONE, NONE, NONE);
    var count = 0u;
    for (var id = 0u; id < course.boats && count < 4u; id++) {
        let span = boats[id].position - boat.position;
        let is_inside = hand * perp_dot(boat.heading, span) > 0.0 && length(span) < ZONE;
        if id != me && is_inside && astern(span, boats[id].heading, boat.heading) == 0 {
            inside[count] = id;
            count++;
        }
    }
    standing.inside = inside;
}

fn observe() {
    let is_done = race.leg > course.last_leg;
    let off = abs(off_wind(boat));
    let is_stopped = length(boat.velocity) < 0.05 * course.wind_speed;
    let is_returning = race.leg == 0u && clock > 0.0 && dot(boat.position, course.route[0].axis) > HALF_LENGTH;
    standing.state = select(select(RACING, ATONING, is_returning || abs(race.turned) > 0.75 * HALF_TURN), FINISHED, is_done);
    if boat.capsized > 0.0 || (is_stopped && (is_done || boat.clearance < SHOAL + 0.2)) {
        standing.state = HELPLESS;
    }
    if boat.tack != standing.tack && off < RIGHT_ANGLE {
        standing.is_tacking = 1u;
    }
    if standing.is_tacking != 0u && off > course.beat - 0.15 {
        standing.is_tacking = 0u;
        standing.tacked_at = clock;
    }
    standing.tack = boat.tack;
    standing.swerve += (boat.spin - standing.swerve / GRACE) * (f32(course.judging_steps) * course.time_step);

    let next = course.route[min(race.leg, course.last_leg)];
    let is_left = next.kind != GATE || perp_dot(next.axis, boat.position - next.centre) > 0.0;
    let has_buoy = race.leg > 0u && !is_done && next.kind != HEADLAND;
    standing.buoy = select(NONE, select(next.right, next.left, is_left), has_buoy);
    if standing.zone != NONE && distance(boat.position, course.buoys[standing.zone].anchor) > ZONE {
        standing.zone = NONE;
    }
    if standing.zone == NONE && has_buoy && distance(boat.position, course.buoys[standing.buoy].anchor) < ZONE {
        standing.zone = standing.buoy;
        standing.entered_at = clock;
        note_inside(select(-1.0, next.hand, is_left));
    }
}
