// The fast path: a face of B lies almost flat on A's, with its edges almost parallel. Each lane of a vec4 is one edge
// of the rectangle that they share.

fn nearest_axis(direction: vec3f) -> vec3f {
    return select(vec3(0.0), sign(direction), abs(direction) > vec3(FLAT_COSINE));
}

// False if the contact is not flat.
fn flat_patch(facing: Facing, found: ptr<function, Patch>) -> bool {
    let rows = transpose(facing.axes);
    let pick_x = nearest_axis(rows[0]);
    let pick_z = nearest_axis(rows[2]);
    if all(pick_x == vec3(0.0)) || all(pick_z == vec3(0.0)) {
        return false;
    }
    let pick_y = 1.0 - abs(pick_x) - abs(pick_z);
    let half = vec3(dot(abs(pick_x), facing.half), dot(pick_y, facing.half), dot(abs(pick_z), facing.half));
    let up = facing.axes * pick_z;
    let face = Z * facing.height - up * half.z;
    let low = max(facing.low, face - half).xy;
    let high = min(facing.high, face + half).xy;
    let middle = (low + high) * 0.5;
    let reach = (high - low) * 0.5;
    let twist = abs(dot(pick_x, rows[1]));
    if twist * max(half.x, half.y) >= 2.0 * FLAT_TWIST * min(reach.x, reach.y) {
        return false;
    }

    let slope = up.xy / up.z;
    let middle_depth = dot(slope, middle - face.xy) - face.z;
    let spread = dot(abs(slope), reach);
    let deepest = middle_depth + spread;
    if deepest <= 0.0 {
        return true;
    }

    // The patch is a fan of triangles. With the hub on the line d = 0, the edge along that line adds nothing.
    let hub = select(0.0, -middle_depth / dot(slope, slope), middle_depth < spread) * slope;
    let hub_depth = select(middle_depth, 0.0, middle_depth < spread);
    let x = vec4(-1.0, 1.0, 1.0, -1.0) * reach.x - hub.x;
    let y = vec4(-1.0, -1.0, 1.0, 1.0) * reach.y - hub.y;
    let d = x * slope.x + y * slope.y + hub_depth;
    let start_in = d > vec4(0.0);
    let end_in = start_in.yzwx;
    let t = select(vec4(0.0), d / (d - d.yzwx), start_in != end_in);
    let cut_x = x + t * (x.yzwx - x);
    let cut_y = y + t * (y.yzwx - y);
    let x0 = select(cut_x, x, start_in);
    let y0 = select(cut_y, y, start_in);
    let d0 = max(d, vec4(0.0));
    let x1 = select(cut_x, x.yzwx, end_in);
    let y1 = select(cut_y, y.yzwx, end_in);
    let d1 = d0.yzwx;

    let areas = 0.5 * (x0 * y1 - x1 * y0);
    let sum = d0 + d1 + hub_depth;
    let volume = dot(areas, sum) / 3.0;
    if volume <= 0.0 {
        return true;
    }
    let moment = vec3(
        dot(areas, x0 * d0 + x1 * d1 + (x0 + x1) * sum),
        dot(areas, y0 * d0 + y1 * d1 + (y0 + y1) * sum),
        -0.5 * dot(areas, d0 * d0 + d1 * d1 + sum * sum + hub_depth * hub_depth),
    );
    let overhang = vec4(low.y, -high.x, -high.y, low.x)
        > vec4(face.y - half.y, -(face.x + half.x), -(face.y + half.y), face.x - half.x);
    let lengths = select(vec4(0.0), abs(x1 - x0) + abs(y1 - y0), overhang);
    let off = lengths * (d0 * d0 + d0 * d1 + d1 * d1) / 6.0;
    let even_off = lengths * (d0 + d1) * 0.5;
    let area = dot(areas, vec4(1.0));
    let from_hub = moment / (12.0 * volume);
    let centre = vec2(dot(areas, x0 + x1), dot(areas, y0 + y1)) / (3.0 * area);
    let even_force = vec3(even_off.y - even_off.w, even_off.z - even_off.x, area);
    *found = Patch(
        vec3(off.y - off.w, off.z - off.x, volume),
        vec3(0.0),
        vec3(middle + hub, 0.0) + from_hub,
        volume,
        area,
        deepest,
        even_force,
        cross(vec3(centre - from_hub.xy, 0.0), even_force),
        dot(areas, x0 * (x0 + x1) + x1 * x1 + y0 * (y0 + y1) + y1 * y1) / (6.0 * area) - dot(centre, centre),
        0u,
    );
    return true;
}
