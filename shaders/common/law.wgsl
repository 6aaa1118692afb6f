// The contact law: from two bodies and their history to forces. docs/physics.md gives the equations.
//#include stiffness round friction foam

var<storage> pair_table: array<PairCoefficients>;

const UNTURNED = vec4(0.0, 0.0, 0.0, 1.0);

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
    intact_stiffness: f32,
    modulus: f32,
    damping_ratio: f32,
    shear: f32,
    shear_damping: f32,
}

// The contact's flags are zero if the pair does not touch.
struct Outcome {
    pair: Pair,
    contact: Contact,
    detail: Detail,
}

fn coefficients_of(a: BodyType, b: BodyType) -> PairCoefficients {
    let row = select(0u, a.world * setup.materials, HAS_WORLDS) + a.material;
    return pair_table[select(0u, row * setup.materials + b.material, HAS_MATERIALS)];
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
        return Spring(stiffness, force, 0.4 * force * depth, stiffness, 0.0, coefficients.hertz_damping_ratio, shear, sqrt(shear));
    }
    let foundation = foundation_of(a, b, coefficients, sharing, world);
    let is_patch = manifold.area > 0.0;
    let area = select(foundation.area, manifold.bearing, is_patch);
    let stiffness = foundation.modulus * area;
    let energy = foundation.modulus * select(0.5 * foundation.area * depth * depth, manifold.energy, is_patch);
    let shear = select(SPHERE_SHEAR, BOX_SHEAR, is_patch);
    let intact_stiffness = foundation.intact_modulus * area;
    return Spring(stiffness, stiffness * depth, energy, intact_stiffness, foundation.modulus, coefficients.damping_ratio, shear, shear);
}

// Past its strength, a compacted box loads along a softer line than it unloads, and so keeps a set.
fn permanent_set_of(a: Body, b: Body, depth: f32, modulus: f32, coefficients: PairCoefficients, old: f32) -> f32 {
    let crushable = vec2(is_crushable(a.body_type), is_crushable(b.body_type));
    let is_flat = any(crushable) && !any(crushable & ((vec2(a.pose.flags, b.pose.flags) & vec2(STATE)) != vec2(COMPACTED)));
    let yielded =
        select(0.0, (1.0 - coefficients.loading) * (depth - max(a.body_type.stress.y, b.body_type.stress.y) / modulus), is_flat);
    let halves = select(vec2(FAR), vec2(least(a.pose.half), least(b.pose.half)), crushable);
    return min(max(min(yielded, SET_LIMIT * 2.0 * min(halves.x, halves.y)), old), depth);
}

// The force that resists a small body inside a box, if its blow has pierced the box; and else zero.
fn resistance(a: Body, b: Body, normal: vec3f, wall: f32) -> f32 {
    let velocity = b.velocity - a.velocity;
    let a_is_box = is_crushable(a.body_type);
    let approach = -dot(velocity, normal);
    let blow = 0.5 * approach * abs(approach) / (a.body_type.inverse_mass + b.body_type.inverse_mass);
    let along = abs(rotate(conjugate(select(b.pose.orientation, a.pose.orientation, a_is_box)), velocity));
    let reach = length(velocity) / greatest(along / select(b.pose.half, a.pose.half, a_is_box));
    return select(0.0, wall / (reach + least(select(a.pose.half, b.pose.half, a_is_box))), blow > wall);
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
    let is_central = !HAS_BOXES || (is_round(a.body_type) && (b.body_type.flags & (SPHERE | PLANE)) != 0u);
    let is_patch = HAS_LOOSE_BOXES && manifold.area > 0.0;
    let is_fresh = old.face == 0u;
    let dt = world.time_step;
    let side_a = side_of(a, normal);
    let side_b = side_of(b, normal);
    let sharing = sharing_of(a.body_type, b.body_type, world);
    var spring = spring_of(side_a, side_b, manifold, coefficients, sharing, world);
    let stiffness = spring.stiffness;

    // On foam the spring is only the part that the ledger counts as elastic. The rest is booked as a dashpot's force is.
    var foam = Foam();
    if HAS_FOAM && ((a.body_type.flags | b.body_type.flags) & FOAM) != 0u {
        foam = foam_of(a, b, manifold, 2.0 * spring.energy / spring.force, old.face);
    }
    let is_on_foam = HAS_FOAM && foam.resilience > 0.0;
    let loading = spring.force * (foam.loading_modulus / spring.modulus);
    if is_on_foam {
        spring.force *= foam.elastic_modulus / spring.modulus;
        spring.energy *= foam.elastic_modulus / spring.modulus;
        spring.modulus = foam.elastic_modulus;
    }

    // A small body that has pierced a box meets no normal force, and friction acts at its centre, in every direction.
    var resists = 0.0;
    if is_on_lid(a.body_type, b.body_type) {
        resists = select(old.resistance, resistance(a, b, normal, coefficients.puncture_energy), is_fresh);
    }
    let is_pierced = resists > 0.0;
    var lever_a = manifold.point;
    var depth = manifold.depth;
    if is_pierced {
        lever_a = select(vec3(0.0), apart, is_crushable(a.body_type));
        spring.force = 0.0;
        spring.energy = 0.0;
        depth = 0.0;
    }
    let lever_b = select(lever_a - apart, normal * (0.5 * depth - b.body_type.half.x), is_central);

    // The dashpot acts half a step late, which raises the restitution by the share z w dt. As e is about exp(-pi z),
    // raising z by the share w dt / pi makes up for that.
    let turning_too = mobility_of(a, lever_a, normal) + mobility_of(b, lever_b, normal);
    let mobility = select(turning_too, a.body_type.inverse_mass + b.body_type.inverse_mass, is_central);
    let frequency = sqrt(spring.intact_stiffness * mobility);
    let damping_rate = 2.0 * spring.damping_ratio * frequency * (1.0 + frequency * dt * FRAC_1_PI);
    let damping_cap = damping_share(a.body_type, b.body_type) * sharing.share / world.reference_step;
    let linear_damping = min(damping_rate, damping_cap) / mobility;
    let impedance = frequency / mobility;
    var velocity = (b.velocity + cross(b.spin, lever_b)) - (a.velocity + cross(a.spin, lever_a));
    if HAS_CONVEYORS {
        // A conveyor's surface moves only along itself.
        let belt = b.velocity * f32((b.body_type.flags & CONVEYOR) != 0u) - a.velocity * f32((a.body_type.flags & CONVEYOR) != 0u);
        velocity -= normal * dot(belt, normal);
    }
    let approach = -dot(velocity, normal);

    // The history holds the set as a part of q = sqrt(energy / modulus), not of the depth. The force is then the
    // gradient of modulus * (q - set)^2, however the patch changes its shape.
    let is_board = is_crushable(a.body_type) || is_crushable(b.body_type);
    let is_on_tile = is_patch && has_tile(a.body_type, b.body_type);
    let starts_deep = is_on_tile && is_fresh && depth > sqrt(sharing.footprint) * DEEP_START;
    let takes_set = (is_board || (is_patch && old.permanent_set > 0.0) || starts_deep) && spring.energy > 0.0 && !is_on_foam;
    let per_depth = select(1.0, sqrt(spring.energy / spring.modulus) / depth, takes_set);
    let old_set = select(old.permanent_set / per_depth, depth, starts_deep);
    let permanent_set = select(0.0, permanent_set_of(a, b, depth, spring.modulus, coefficients, old_set), takes_set);
    let loaded = max(spring.force - stiffness * permanent_set, 0.0);
    // A sphere with a real stiffness keeps the standard law. A new contact has then lasted only for part of the step.
    let is_standard = is_central || (!is_patch && (coefficients.compliance > 0.0 || spring.modulus == 0.0));
    let closing = select(approach, min(approach, depth / dt), is_fresh && is_standard);
    var damping = select(linear_damping, 0.0, is_pierced);
    var impact_speed = 0.0;
    if !is_standard {
        // Hunt and Crossley's dashpot, held to the linear one unless the contact is in an impact. The twin gives the reasons.
        let speed = select(abs(old.impact_speed), max(old.impact_speed, approach), approach > 0.0);
        let x = min(speed * impedance / max(loaded, TINY), FAST_IMPACT);
        let most = select(max(impedance * coefficients.impact_damping * x * x * x, linear_damping), 0.0, is_pierced);
        damping = min(min(coefficients.dissipation * loaded / max(speed, TINY), most), IMPACT_CAP * damping_cap / mobility);
        impact_speed = select(speed, -speed, approach < 0.0);
    }
    var trial = loaded + damping * closing;
    if is_on_foam {
        impact_speed = clamp(select(old.impact_speed + stiffness * approach * dt / loading, 1.0, is_fresh), foam.resilience, 1.0);
        trial = loading * clamp(impact_speed + linear_damping * approach / loading, foam.resilience, 1.0);
        damping = linear_damping;
    }
    let relief = stiffness + damping / dt;
    let given = dot(side_a.along, loss_a) + dot(side_b.along, loss_b);
    let elastic = max(loaded - stiffness * given, 0.0);
    let normal_force = max(trial - relief * given, 0.0);
    let scale = select(0.0, elastic / spring.force, spring.force > 0.0);

    // A box stiffens as it shortens. The contact keeps the set that leaves its energy as it is.
    var next_set = permanent_set;
    if any(loss_a + loss_b != vec3(0.0)) && elastic > 0.0 && !is_on_foam {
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
    let gain = spring.shear * stiffness * dt;
    let shear_damping = spring.shear_damping * linear_damping;
    let spin = b.spin - a.spin;
    var elastic_speed = 0.0;
    // Sliding and twisting share one limit, an ellipsoid. The twist, scaled by the patch's radius, takes the place along
    // the normal that the slip leaves free.
    let has_fragment = HAS_FRAGMENTS && ((a.body_type.flags | b.body_type.flags) & FRAGMENT) != 0u;
    let half_a = select(a.pose.half, b.pose.half, HAS_MESHES && (a.body_type.flags & MESH) != 0u);
    let thinner = select(min(least(half_a), least(b.pose.half)), least(half_a), (b.body_type.flags & (PLANE | MESH)) != 0u);
    let patch_radius = select(manifold.radius, max(manifold.radius, FRAGMENT_BLUNTNESS * thinner), has_fragment);
    if is_patch {
        slip += normal * (dot(spin, normal) * patch_radius);
        stored += normal * dot(old.couple, normal);
        // A load within the static limit, applied at once, moves the contact at up to mu F / sqrt(k m). That is no slip.
        elastic_speed = min(coefficients.static_friction * normal_force * sqrt(mobility / (spring.shear * stiffness)), SLIP_SPEED);
    }
    var limit = coefficient(coefficients.static_friction, coefficients.kinetic_friction, slip, elastic_speed) * normal_force;
    if is_pierced {
        slip = velocity;
        stored = old.friction;
        limit = resists;
    }
    if HAS_HERTZ && spring.modulus == 0.0 && elastic < old.elastic {
        // A Hertz patch that shrinks lets go of the shear on its rim.
        stored *= pow(max(elastic / old.elastic, 1e-30), 1.0 / 3.0);
    }
    var friction = slider(stored, slip, gain, shear_damping, limit);
    var grip = max(limit - length(friction.whole), 0.0);
    // Wheels have that friction sideways. Along their path they have a slider of their own, with a far lower limit.
    if HAS_WHEELS {
        let held = forward * dot(old.friction, forward);
        let rolling = slider(held, forward * dot(velocity, forward), gain, shear_damping, ROLLING_RESISTANCE * normal_force);
        friction = Slider(friction.stored + rolling.stored, friction.whole + rolling.whole);
    }

    var couple = Slider();
    if is_patch && !is_pierced {
        let twisting = normal * dot(friction.whole, normal);
        couple = Slider(normal * dot(friction.stored, normal), twisting * patch_radius);
        friction = Slider(friction.stored - couple.stored, friction.whole - twisting);
    }

    let energy = spring.energy * scale * scale;
    let gave_way = relief * given > GIVING_SHARE * abs(trial);
    var flags = TOUCHING | contact_flags(a) | (contact_flags(b) << 1u) | select(0u, GAVE_WAY, gave_way);
    flags |= select(0u, CENTRAL, is_central) | select(0u, FRESH, is_fresh);
    flags |= select(0u, A_STATIC, (a.pose.flags & STATIC) != 0u);
    var detail = Detail();
    let twists = HAS_TWISTING && coefficients.twisting_friction > 0.0;
    if HAS_DETAILS && (is_patch || coefficients.rolling_friction > 0.0 || twists || is_board || has_fragment) {
        flags |= DETAILED;
        let rocking = across(spin, normal);
        if is_patch {
            let turning = greatest(a.body_type.inverse_inertia) + greatest(b.body_type.inverse_inertia);
            let most = damping_share(a.body_type, b.body_type) / max(world.reference_step * turning, 1e-30);
            let rocking_damping = min(0.5 * linear_damping * manifold.area / POLAR_DIVISOR, most);
            detail.damping_couple = capped(-rocking * rocking_damping, ROCKING_ARM * normal_force * sqrt(manifold.area));
            if is_on_foam {
                detail.damping_couple += manifold.couple * (foam.loading_modulus * impact_speed - foam.elastic_modulus);
            }
        } else if HAS_SPHERES {
            let radius = reduced_radius(a.body_type, b.body_type);
            let squared = radius * radius;
            let rolling_limit = select(FRAGMENT_ROLLING * f32(has_fragment), coefficients.rolling_friction, coefficients.rolling_friction > 0.0) * normal_force;
            let held = select(across(old.couple, normal), old.couple, has_fragment && !twists);
            couple = slider(held, select(rocking, spin, has_fragment && !twists), gain * squared, shear_damping * squared, rolling_limit * radius);
            grip = select(min(grip, max(rolling_limit - length(couple.whole) / radius, 0.0)), grip, is_pierced);
            if twists {
                let twisting_limit = coefficients.twisting_friction * normal_force * radius;
                let twist = slider(normal * dot(old.couple, normal), spin - rocking, gain * squared, shear_damping * squared, twisting_limit);
                couple = Slider(couple.stored + twist.stored, couple.whole + twist.whole);
            }
        }
        // The bodies feel the elastic force only after the box has given way, so its work follows the trapezium rule.
        let mean = 0.5 * (old.elastic + elastic);
        detail.elastic_couple = manifold.couple * (spring.modulus * scale);
        detail.trial = trial;
        detail.grip = grip;
        detail.relief = relief;
        detail.friction_couple = couple.whole;
        // No more of the dashpot's force enters the box than a stress wave would carry.
        detail.buckling = select(max(loaded + min(damping, impedance) * closing, 0.0), trial, is_on_foam);
        detail.crush_work = mean * min(given, depth - permanent_set);
        // U = modulus * (q - set)^2 gives dU = -2 sqrt(modulus * U) d(set). The force and the depth stay out of this,
        // since either may vanish while U does not.
        if permanent_set > old_set {
            let slope = sqrt(spring.modulus * old.energy) + sqrt(spring.modulus * energy);
            detail.set_work = slope * ((permanent_set - old_set) * per_depth);
        }
    }
    let face = manifold.face | select(0u, PIERCED, is_pierced) | select(0u, ON_FOAM, is_on_foam);
    var overlap = select(manifold.overlap, 0.0, is_pierced);
    if is_on_tile && is_board {
        // The edge of a tile may cut deep into a box that it hardly loads. That is no squashing.
        overlap = min(overlap, least(select(b.pose.half, a.pose.half, is_crushable(a.body_type))));
    }
    return Outcome(
        Pair(friction.stored, elastic, couple.stored, next_set * per_depth, old.a, old.b, face, energy, old.child, impact_speed, resists, 0u),
        Contact(normal, flags, lever_a, normal_force, lever_b, normal_force - elastic, friction.whole, overlap),
        detail,
    );
}
