// What glam gives the twins. A quaternion is (x, y, z, w).

const FRAC_1_PI = 0.318309886;
const FAR = 1e9;
const X = vec3f(1.0, 0.0, 0.0);
const Y = vec3f(0.0, 1.0, 0.0);
const Z = vec3f(0.0, 0.0, 1.0);

fn least(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn greatest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn median(v: vec3f) -> f32 {
    return max(min(v.x, v.y), min(max(v.x, v.y), v.z));
}

// One on the axis of the greatest part, and zero on the others.
fn greatest_axis(v: vec3f) -> vec3f {
    return select(select(Z, Y, v.y >= v.z), X, v.x >= max(v.y, v.z));
}

fn total(v: vec3f) -> f32 {
    return v.x + v.y + v.z;
}

fn product(v: vec3f) -> f32 {
    return v.x * v.y * v.z;
}

// Zero has no direction.
fn direction_of(vector: vec3f) -> vec3f {
    return vector / max(length(vector), TINY);
}

fn conjugate(q: vec4f) -> vec4f {
    return vec4(-q.xyz, q.w);
}

// The turn b, and then the turn a.
fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v * (q.w * q.w - dot(q.xyz, q.xyz)) + q.xyz * (2.0 * dot(v, q.xyz)) + cross(q.xyz, v) * (2.0 * q.w);
}

fn axes_of(q: vec4f) -> mat3x3f {
    let twice = 2.0 * q.xyz;
    let x = q.x * twice;
    let y = q.y * twice;
    let z = q.z * twice;
    let w = q.w * twice;
    return mat3x3(
        vec3(1.0 - (y.y + z.z), x.y + w.z, x.z - w.y),
        vec3(x.y - w.z, 1.0 - (x.x + z.z), y.z + w.x),
        vec3(x.z + w.y, y.z - w.x, 1.0 - (x.x + y.y)),
    );
}

// How far a box with these axes reaches from its centre.
fn reach_of(axes: mat3x3f, half: vec3f) -> vec3f {
    return abs(axes[0]) * half.x + abs(axes[1]) * half.y + abs(axes[2]) * half.z;
}

// A compiler may assume that x != x is false, so this tests the exponent's bits.
fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u;
}
