// The geometry of a contact, and how it is found for a sphere on a sphere or on the ground. A face of zero means that the two
// do not touch.

struct Manifold {
    normal: vec3f,
    point: vec3f,
    couple: vec3f,
    depth: f32,
    bearing: f32,
    area: f32,
    radius: f32,
    energy: f32,
    overlap: f32,
    face: u32,
}

fn at_point(normal: vec3f, point: vec3f, depth: f32) -> Manifold {
    return Manifold(normal, point, vec3(0.0), depth, 0.0, 0.0, 0.0, 0.0, depth, 1u);
}

fn spheres(radius_a: f32, radius_b: f32, apart: vec3f) -> Manifold {
    let reach = radius_a + radius_b;
    let squared = dot(apart, apart);
    if squared >= reach * reach {
        return Manifold();
    }
    let distance = sqrt(squared);
    let normal = select(Y, apart * (1.0 / distance), distance > 0.0);
    let depth = max(reach - distance, 0.0);
    return at_point(normal, normal * (radius_a - 0.5 * depth), depth);
}

fn sphere_on_ground(radius: f32, height: f32) -> Manifold {
    let depth = radius - height;
    if depth <= 0.0 {
        return Manifold();
    }
    return at_point(-Y, -Y * (radius - 0.5 * depth), depth);
}
