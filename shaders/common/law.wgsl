// The contact law: from two bodies and their history to forces. docs/physics.md gives the equations.
//#include stiffness tables manifold

var<uniform> setup: Setup;
var<storage> worlds: array<World>;
var<storage> body_types: array<BodyType>;
var<storage> pair_table: array<PairCoefficients>;
var<storage> poses: array<Pose>;
var<storage> motions: array<Motion>;

struct Body {
    body_type: BodyType,
    pose: Pose,
    velocity: vec3f,
    spin: vec3f,
}

struct Spring {
    stiffness: f32,
    force: f32,
    energy: f32,
    modulus: f32,
    damping_ratio: f32,
    shear: f32,
    shear_damping: f32,
}

struct Slider {
    stored: vec3f,
    whole: vec3f,
}

// The contact's flags are zero if the pair does not touch.
struct Outcome {
    pair: Pair,
    contact: Contact,
    detail: Detail,
}

fn line_to(a: Pose, b: Pose) -> vec3f {
    return displacement(a.cell, a.offset, b.cell, b.offset, setup);
}

fn contact_of(pair: Pair, loss_a: vec3f, loss_b: vec3f) -> Outcome {
    var a = Body();
    var b = Body();
    a.pose = pose_of(pair.a);
    a.body_type = body_type_of(a.pose.body_type);
    let world = world_of(a.body_type);
    var apart = vec3(0.0);
    if pair.b == NONE {
        b.pose = Pose(vec3(0), world.ground, vec3(0.0), 0u, vec4(0.0, 0.0, 0.0, 1.0), vec3(0.0), NONE);
    } else {
        b.pose = pose_of(pair.b);
        apart = line_to(a.pose, b.pose);
    }
    b.body_type = body_type_of(b.pose.body_type);
    let manifold = manifold_of(a, b, apart, pair.face);
    if manifold.face == 0u {
        return Outcome();
    }
    a.velocity = motions[pair.a].velocity;
    a.spin = motions[pair.a].spin;
    if pair.b != NONE {
        b.velocity = motions[pair.b].velocity;
        b.spin = motions[pair.b].spin;
    }
    let row = select(0u, a.body_type.world * setup.materials, HAS_WORLDS) + a.body_type.material;
    let coefficients = pair_table[select(0u, row * setup.materials + b.body_type.material, HAS_MATERIALS)];
    return forces(a, b, apart, manifold, pair, loss_a, loss_b, coefficients, world);
}

fn manifold_of(a: Body, b: Body, apart: vec3f, old_face: u32) -> Manifold {
    let round_a = !HAS_BOXES || is_round(a.body_type);
    let round_b = !HAS_BOXES || is_round(b.body_type);
    if (b.body_type.flags & PLANE) != 0u {
        let height = f32(a.pose.cell.y) * setup.unit + a.pose.offset.y;
        if round_a || !HAS_LOOSE_BOXES {
            return sphere_on_ground(a.pose.half.x, height);
        }
        return box_on_ground(a.pose, height);
    }
    if round_a && round_b {
        return spheres(a.pose.half.x, b.pose.half.x, apart);
    }
    if round_b {
        return box_and_sphere(a.pose, b.pose.half.x, apart);
    }
    if round_a || !HAS_LOOSE_BOXES {
        return reversed(box_and_sphere(b.pose, a.pose.half.x, -apart), apart);
    }
    return boxes(a.pose, b.pose, apart, old_face, is_firmer(b, a));
}

// Depth is measured from a face of the rigid body, or else of the thicker. But never from a body that the other
// could swallow, since only the other's faces feel the pressure.
fn is_firmer(body: Body, other: Body) -> bool {
    let thicker = least(body.pose.half) > least(other.pose.half);
    let one_fits = greatest(body.pose.half) < least(other.pose.half) || greatest(other.pose.half) < least(body.pose.half);
    return select(is_crushable(other.body_type), thicker, one_fits || is_crushable(body.body_type) == is_crushable(other.body_type));
}

fn side_of(body: Body, normal: vec3f) -> Side {
    let along = abs(rotate(conjugate(body.pose.orientation), normal));
    return Side(body.body_type, body.pose.half, select(along, Y, !HAS_BOXES || is_round(body.body_type)));
}

// One over the mass that a push along `normal` at `lever` feels.
fn mobility_of(body: Body, lever: vec3f, normal: vec3f) -> f32 {
    var arm = cross(lever, normal);
    if HAS_BOXES && (body.body_type.flags & ISOTROPIC) == 0u {
        arm = rotate(conjugate(body.pose.orientation), arm);
    }
    return body.body_type.inverse_mass + dot(arm * arm, body.body_type.inverse_inertia);
}

fn contact_flags(body: Body) -> u32 {
    return select(0u, A_SHORTENED, HAS_CRUSH && (body.pose.flags & SHORTENED) != 0u);
}

// The direction in which a body rolls on `other` if its wheels bear on that, and else zero. `normal` is that of the
// force on the body.
fn rolling_on(body: Body, other: Body, normal: vec3f) -> vec3f {
    let turn = body.pose.orientation;
    if (body.body_type.flags & WHEELED) == 0u || is_crushable(other.body_type) || dot(normal, rotate(turn, Y)) <= FLOOR_COSINE {
        return vec3(0.0);
    }
    return normalize(across(rotate(turn, X), normal));
}

fn spring_of(a: Side, b: Side, manifold: Manifold, coefficients: PairCoefficients, sharing: Sharing, world: World) -> Spring {
    let depth = manifold.depth;
    if is_hertz(a.body_type, b.body_type, coefficients) {
        let stiffness = 2.0 * coefficients.hertz_modulus * sqrt(reduced_radius(a.body_type, b.body_type) * depth);
        let force = stiffness * depth * (2.0 / 3.0);
        let shear = 4.0 * coefficients.shear_modulus / coefficients.hertz_modulus;
        return Spring(stiffness, force, 0.4 * force * depth, 0.0, coefficients.hertz_damping_ratio, shear, sqrt(shear));
    }
    let foundation = foundation_of(a, b, coefficients, sharing, world);
    let is_patch = manifold.area > 0.0;
    let stiffness = foundation.modulus * select(foundation.area, manifold.area, is_patch);
    let energy = foundation.modulus * select(0.5 * foundation.area * depth * depth, manifold.energy, is_patch);
    let shear = select(SPHERE_SHEAR, BOX_SHEAR, is_patch);
    return Spring(stiffness, stiffness * depth, energy, foundation.modulus, coefficients.damping_ratio, shear, shear);
}

// Past its strength, a compacted box loads along a softer line than it unloads, and so keeps a set.
fn permanent_set_of(a: Body, b: Body, depth: f32, modulus: f32, coefficients: PairCoefficients, old: f32) -> f32 {
    let crushable = vec2(is_crushable(a.body_type), is_crushable(b.body_type));
    let is_flat = !any(crushable & ((vec2(a.pose.flags, b.pose.flags) & vec2(STATE)) != vec2(COMPACTED)));
    let yielded =
        select(0.0, (1.0 - coefficients.loading) * (depth - max(a.body_type.stress.y, b.body_type.stress.y) / modulus), is_flat);
    let halves = select(vec2(FAR), vec2(least(a.pose.half), least(b.pose.half)), crushable);
    return min(max(min(yielded, SET_LIMIT * 2.0 * min(halves.x, halves.y)), old), depth);
}

fn capped(vector: vec3f, limit: f32) -> vec3f {
    let squared = dot(vector, vector);
    return select(vector, vector * (limit / sqrt(squared)), squared > limit * limit);
}

fn across(vector: vec3f, normal: vec3f) -> vec3f {
    return vector - normal * dot(vector, normal);
}

// A spring and dashpot in series with a slider.
fn slider(old: vec3f, rate: vec3f, gain: f32, damping: f32, limit: f32) -> Slider {
    let stored = capped(old - rate * gain, limit);
    return Slider(stored, capped(stored - rate * damping, limit));
}

fn forces(
    a: Body,
    b: Body,
    apart: vec3f,
    manifold: Manifold,
    old: Pair,
    loss_a: vec3f,
    loss_b: vec3f,
    coefficients: PairCoefficients,
    world: World,
) -> Outcome {
    let normal = manifold.normal;
    let lever_a = manifold.point;
    let is_central = !HAS_BOXES || (is_round(a.body_type) && (b.body_type.flags & (SPHERE | PLANE)) != 0u);
    let lever_b = select(manifold.point - apart, normal * (0.5 * manifold.depth - b.body_type.half.x), is_central);
    let dt = world.time_step;
    let side_a = side_of(a, normal);
    let side_b = side_of(b, normal);
    let sharing = sharing_of(a.body_type, b.body_type, world);
    let spring = spring_of(side_a, side_b, manifold, coefficients, sharing, world);
    let stiffness = spring.stiffness;

    // The dashpot acts half a step late, which raises the restitution by the share z w dt. As e is about exp(-pi z),
    // raising z by the share w dt / pi makes up for that.
    let turning_too = mobility_of(a, lever_a, normal) + mobility_of(b, lever_b, normal);
    let mobility = select(turning_too, a.body_type.inverse_mass + b.body_type.inverse_mass, is_central);
    let frequency = sqrt(stiffness * mobility);
    let damping_rate = 2.0 * spring.damping_ratio * frequency * (1.0 + frequency * dt * FRAC_1_PI);
    let damping = min(damping_rate, DAMPING_CAP * sharing.share / world.reference_step) / mobility;
    let velocity = (b.velocity + cross(b.spin, lever_b)) - (a.velocity + cross(a.spin, lever_a));
    // A new contact has lasted only for part of the step.
    let closing = select(-dot(velocity, normal), min(-dot(velocity, normal), manifold.depth / dt), old.face == 0u);

    // The history holds the set as a part of q = sqrt(energy / modulus), not of the depth. The force is then the
    // gradient of modulus * (q - set)^2, however the patch changes its shape.
    let crushes = (is_crushable(a.body_type) || is_crushable(b.body_type)) && spring.energy > 0.0;
    let per_depth = select(1.0, sqrt(spring.energy / spring.modulus) / manifold.depth, crushes);
    let old_set = old.permanent_set / per_depth;
    let permanent_set = select(0.0, permanent_set_of(a, b, manifold.depth, spring.modulus, coefficients, old_set), crushes);
    let loaded = max(spring.force - stiffness * permanent_set, 0.0);
    let trial = loaded + damping * closing;
    let relief = stiffness + damping / dt;
    let given = dot(side_a.along, loss_a) + dot(side_b.along, loss_b);
    let elastic = max(loaded - stiffness * given, 0.0);
    let normal_force = max(trial - relief * given, 0.0);
    let scale = select(0.0, elastic / spring.force, spring.force > 0.0);

    // A box stiffens as it shortens. The contact keeps the set that leaves its energy as it is.
    var next_set = permanent_set;
    if any(loss_a + loss_b != vec3(0.0)) && elastic > 0.0 {
        let shorter_a = Side(a.body_type, side_a.half - loss_a, side_a.along);
        let shorter_b = Side(b.body_type, side_b.half - loss_b, side_b.along);
        let stiffer = foundation_of(shorter_a, shorter_b, coefficients, sharing, world).modulus;
        next_set += elastic / stiffness * (1.0 - sqrt(spring.modulus / stiffer));
    }

    var slip = across(velocity, normal);
    var stored = across(old.friction, normal);
    var forward = vec3(0.0);
    if HAS_WHEELS {
        forward = rolling_on(a, b, -normal) + rolling_on(b, a, normal);
        slip = across(slip, forward);
        stored = across(stored, forward);
    }
    let blend = min(length(slip) / SLIP_SPEED, 1.0);
    let kinetic_share = blend * blend * (3.0 - 2.0 * blend);
    let coefficient = mix(coefficients.static_friction, coefficients.kinetic_friction, kinetic_share);
    let gain = spring.shear * stiffness * dt;
    let shear_damping = spring.shear_damping * damping;
    if HAS_HERTZ && spring.modulus == 0.0 && elastic < old.elastic {
        // A Hertz patch that shrinks lets go of the shear on its rim.
        stored *= pow(max(elastic / old.elastic, 1e-30), 1.0 / 3.0);
    }
    var friction = slider(stored, slip, gain, shear_damping, coefficient * normal_force);
    // Wheels have that friction sideways. Along their path they have a slider of their own, with a far lower limit.
    if HAS_WHEELS {
        let held = forward * dot(old.friction, forward);
        let rolling = slider(held, forward * dot(velocity, forward), gain, shear_damping, ROLLING_RESISTANCE * normal_force);
        friction = Slider(friction.stored + rolling.stored, friction.whole + rolling.whole);
    }

    let energy = spring.energy * scale * scale;
    let gave_way = relief * given > GIVING_SHARE * abs(trial);
    var flags = TOUCHING | contact_flags(a) | (contact_flags(b) << 1u) | select(0u, GAVE_WAY, gave_way);
    flags |= select(0u, CENTRAL, is_central) | select(0u, FRESH, old.face == 0u);
    flags |= select(0u, A_STATIC, (a.pose.flags & STATIC) != 0u);
    var detail = Detail();
    var couple = Slider();
    let is_board = is_crushable(a.body_type) || is_crushable(b.body_type);
    if HAS_DETAILS && (manifold.area > 0.0 || coefficients.rolling_friction > 0.0 || is_board) {
        flags |= DETAILED;
        let spin = b.spin - a.spin;
        let rocking = across(spin, normal);
        if manifold.area > 0.0 {
            let turning = greatest(a.body_type.inverse_inertia) + greatest(b.body_type.inverse_inertia);
            let most = DAMPING_CAP / max(world.reference_step * turning, 1e-30);
            let polar = manifold.area / POLAR_DIVISOR;
            let reach = normal_force * sqrt(manifold.area);
            let held = normal * dot(old.couple, normal);
            let limit = TWISTING_ARM * coefficient * reach;
            couple = slider(held, spin - rocking, gain * polar, min(shear_damping * polar, most), limit);
            detail.damping_couple = capped(-rocking * min(0.5 * damping * polar, most), ROCKING_ARM * reach);
        } else if HAS_SPHERES {
            let radius = reduced_radius(a.body_type, b.body_type);
            let squared = radius * radius;
            let limit = coefficients.rolling_friction * radius * normal_force;
            couple = slider(across(old.couple, normal), rocking, gain * squared, shear_damping * squared, limit);
        }
        // The bodies feel the elastic force only after the box has given way, so its work follows the trapezium rule.
        let mean = 0.5 * (old.elastic + elastic);
        detail.elastic_couple = manifold.couple * (spring.modulus * scale);
        detail.trial = trial;
        detail.relief = relief;
        detail.friction_couple = couple.whole;
        // No more of the dashpot's force enters the box than a stress wave would carry.
        detail.buckling = max(loaded + min(damping, frequency / mobility) * closing, 0.0);
        detail.crush_work = mean * min(given, manifold.depth - permanent_set);
        // U = modulus * (q - set)^2 gives dU = -2 sqrt(modulus * U) d(set). The force and the depth stay out of this,
        // since either may vanish while U does not.
        if permanent_set > old_set {
            let slope = sqrt(spring.modulus * old.energy) + sqrt(spring.modulus * energy);
            detail.set_work = slope * ((permanent_set - old_set) * per_depth);
        }
    }
    return Outcome(
        Pair(friction.stored, elastic, couple.stored, next_set * per_depth, old.a, old.b, manifold.face, energy, old.child, 0u, 0u, 0u),
        Contact(normal, flags, lever_a, normal_force, lever_b, normal_force - elastic, friction.whole, manifold.overlap),
        detail,
    );
}
