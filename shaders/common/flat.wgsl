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
    if deepest > min(half.z, -facing.low.z) {
        return false;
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
    let along_edge = (abs(x1 - x0) + abs(y1 - y0)) * (d0 * d0 + d0 * d1 + d1 * d1) / 6.0;
    let off = select(vec4(0.0), along_edge, overhang);
    let centroid = vec3(middle + hub, 0.0) + moment / (12.0 * volume);
    *found =
        Patch(vec3(off.y - off.w, off.z - off.x, volume), vec3(0.0), centroid, volume, dot(areas, vec4(1.0)), deepest);
    return true;
}
