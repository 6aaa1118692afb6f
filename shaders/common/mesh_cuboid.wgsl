// A box's contacts with a mesh, in the box's own axes. A plane is a normal, and in its fourth part the height of the centre.
//#include mesh_polygon

// A triangle that may enter the box. Its points p have `edge.xyz . p <= edge.w` for each edge.
struct Facet {
    plane: vec4f,
    edges: mat3x4f,
    // If it is no larger than the box, it has its corners in place of its edges.
    is_small: bool,
    may_enter: bool,
    is_under_all: bool,
}

struct Cluster {
    plane: vec4f,
    area: f32,
    is_curved: bool,
}

struct MeshIntegrals {
    pole: vec3f,
    area: f32,
    volume: f32,
    energy: f32,
    deepest: f32,
    first: vec3f,
    polar: f32,
    moment: vec3f,
    force: vec3f,
    torque: vec3f,
    even_force: vec3f,
    even_torque: vec3f,
}

var<private> clusters: array<Cluster, MESH_CONTACTS>;
var<private> cluster_count: u32;

// A face's outward normal, and its distance from the centre.
fn face_plane(face: u32, half: vec3f) -> vec4f {
    let outward = face_frame(face)[2];
    return vec4(outward, dot(abs(outward), half));
}

// The face that the box lacks once its centre is behind this plane, or NONE.
fn back_face(plane: vec4f) -> u32 {
    let axis = greatest_axis(abs(plane.xyz));
    return select(NONE, u32(dot(axis, vec3(0.0, 2.0, 4.0))) + u32(dot(axis, plane.xyz) < 0.0), plane.w < 0.0);
}

// Makes the outline the plane's part inside the box, within this many of the facet's edges.
fn section(facet: Facet, half: vec3f, edges: u32) {
    let plane = facet.plane;
    let radius = 2.0 * (length(half) - min(plane.w, 0.0));
    let first = normalize(cross(plane.xyz, greatest_axis(-abs(plane.xyz)))) * radius;
    let second = cross(plane.xyz, first);
    let centre = plane.xyz * -plane.w;
    outline[0] = select(centre - first - second, facet.edges[0].xyz, facet.is_small);
    outline[1] = select(centre + first - second, facet.edges[1].xyz, facet.is_small);
    outline[2] = select(centre + first + second, facet.edges[2].xyz, facet.is_small);
    outline[3] = centre - first + second;
    outline_count = select(4u, 3u, facet.is_small);
    for (var at = 0u; at < select(6u + edges, 6u, facet.is_small); at++) {
        if at != back_face(plane) {
            cut_outline(select(facet.edges[max(at, 6u) - 6u], face_plane(at, half), at < 6u));
        }
    }
}

fn edge_plane(tail: vec4f, head: vec4f, normal: vec3f, into_box: mat3x3f) -> vec4f {
    let direction = normalize(cross(head.xyz - tail.xyz, normal));
    return vec4(into_box * direction, -dot(from_corner(tail), direction));
}

fn facet_of(triangle: Triangle, into_box: mat3x3f, half: vec3f) -> Facet {
    let normal = normal_of(triangle);
    let reach = dot(abs(into_box * normal), half);
    var plane = side(normal, dot(from_corner(triangle[0]), normal), reach);
    let opposes = old_cosines(plane.xyz) < vec4(-SAME_CONTACT_COSINE);
    // The plane of a triangle on the flank of a bump may pass over the centre of a thin box.
    for (var is_due = plane.w > 0.0 && plane.w < reach && any(opposes); is_due; is_due = false) {
        let old = unpacked(probe.faces[firstTrailingBit(dot(vec4u(opposes), vec4(1u, 2u, 4u, 8u)))]);
        let height = dot(nearest_edge(triangle, normal).xyz + plane.xyz * plane.w, old);
        plane = select(plane, -plane, (1.0 - BEHIND_MARGIN) * dot(abs(into_box * old), half) - height <= probe.deepest);
    }
    let in_box = vec4(into_box * plane.xyz, plane.w);
    let away = mat3x3(from_corner(triangle[0]), from_corner(triangle[1]), from_corner(triangle[2]));
    if max(dot(away[0], away[0]), max(dot(away[1], away[1]), dot(away[2], away[2]))) < 4.0 * dot(half, half) {
        let at = into_box * away * -1.0;
        let gap = greatest(max(min(at[0], min(at[1], at[2])), -max(at[0], max(at[1], at[2]))) - half);
        let corners = mat3x4(vec4(at[0], 0.0), vec4(at[1], 0.0), vec4(at[2], 0.0));
        return Facet(in_box, corners, true, plane.w < reach && (gap < 0.0 || plane.w < 0.0), false);
    }
    let edges = mat3x4(
        edge_plane(triangle[0], triangle[1], normal, into_box),
        edge_plane(triangle[1], triangle[2], normal, into_box),
        edge_plane(triangle[2], triangle[0], normal, into_box),
    );
    let reaches = vec3(dot(abs(edges[0].xyz), half), dot(abs(edges[1].xyz), half), dot(abs(edges[2].xyz), half));
    let limits = transpose(edges)[3];
    return Facet(in_box, edges, false, plane.w < reach && greatest(-limits - reaches) < 0.0, all(reaches <= limits));
}

// The cluster that is most like this plane.
fn likest(plane: vec4f) -> u32 {
    var best = 0u;
    var most = -FAR;
    for (var at = 0u; at < cluster_count && most < CLUSTER_COSINE; at++) {
        let cosine = dot(clusters[at].plane.xyz, plane.xyz);
        best = select(best, at, cosine > most);
        most = max(most, cosine);
    }
    return best;
}

fn add_to_cluster(plane: vec4f, area: f32, level: f32) {
    let at = likest(plane);
    let own = clusters[at].plane;
    if cluster_count < MESH_CONTACTS && dot(own.xyz, plane.xyz) < CLUSTER_COSINE {
        clusters[cluster_count] = Cluster(plane, area, false);
        cluster_count++;
    } else if greatest(abs(plane.xyz - own.xyz)) > COPLANAR_SHARE {
        clusters[at].is_curved = true;
    } else if plane.w < own.w - level {
        clusters[at].plane = plane;
        clusters[at].area = area;
    } else if plane.w <= own.w + level {
        clusters[at].area += area;
    }
}

// A bit for each face that may be the nearest to some point of the outline. A box that has no back is pushed by its front alone.
fn faces_near_outline(half: vec3f, back: u32) -> u32 {
    var low = vec3(FAR);
    var high = vec3(-FAR);
    for (var at = 0u; at < outline_count; at++) {
        low = min(low, outline[at]);
        high = max(high, outline[at]);
    }
    let most = vec3(least(min(half - low, half + high)));
    let near = dot(vec3u(half - high <= most), vec3(1u, 4u, 16u)) + dot(vec3u(half + low <= most), vec3(2u, 8u, 32u));
    return select(1u << ((back ^ 1u) & 7u), near, back == NONE);
}

fn add_facet(sums: ptr<function, MeshIntegrals>, facet: Facet, half: vec3f) {
    section(facet, half, 3u);
    let near_faces = select(0u, faces_near_outline(half, back_face(facet.plane)), outline_count > 2u);
    for (var faces = near_faces; faces != 0u; faces &= faces - 1u) {
        let own = face_plane(firstTrailingBit(faces), half);
        // Cutting it out again spares a card the registers for a copy.
        for (var is_due = faces != near_faces; is_due; is_due = false) {
            section(facet, half, 3u);
        }
        for (var others = near_faces ^ (faces & (0u - faces)); others != 0u; others &= others - 1u) {
            cut_outline(face_plane(firstTrailingBit(others), half) - own);
        }
        for (var at = 2u; at < outline_count; at++) {
            if sums.area == 0.0 {
                sums.pole = outline[0];
            }
            let area = fan_area(at);
            let depths = max(own.w - own.xyz * mat3x3(outline[0], outline[at - 1u], outline[at]), vec3(0.0));
            let corners = mat3x3(outline[0] - sums.pole, outline[at - 1u] - sums.pole, outline[at] - sums.pole);
            let sum = corners[0] + corners[1] + corners[2];
            let depth = total(depths);
            let volume = area * depth / 3.0;
            let first = sum * (area / 3.0);
            let moment = (corners * depths + sum * depth) * (area / 12.0);
            sums.area += area;
            sums.volume += volume;
            sums.energy += (dot(depths, depths) + depth * depth) * (area / 24.0);
            sums.deepest = max(sums.deepest, greatest(depths));
            sums.first += first;
            sums.polar += (dot(corners[0], corners[0]) + dot(corners[1], corners[1]) + dot(corners[2], corners[2]) + dot(sum, sum)) * (area / 12.0);
            sums.moment += moment;
            sums.force -= own.xyz * volume;
            sums.torque -= cross(moment, own.xyz);
            sums.even_force -= own.xyz * area;
            sums.even_torque -= cross(first, own.xyz);
        }
    }
}

fn on_edges(cluster: u32, reach: vec3f, half: vec3f, rigid_face: f32) -> Manifold {
    let axes = axes_of(probe.turn);
    var sums = MeshIntegrals();
    var walk = near(reach);
    for (var index = next_triangle(&walk); index != NONE; index = next_triangle(&walk)) {
        let facet = facet_of(triangles[index], transpose(axes), half);
        if facet.may_enter && likest(facet.plane) == cluster {
            add_facet(&sums, facet, half);
        }
    }
    if sums.volume <= 0.0 {
        return Manifold();
    }
    let centroid = sums.moment / sums.volume;
    let below = Z * (-sums.energy / sums.volume);
    let middle = sums.first / sums.area;
    let found = Patch(sums.force, sums.torque - cross(centroid, sums.force), below, sums.volume, sums.area, sums.deepest,
        sums.even_force, sums.even_torque - cross(centroid, sums.even_force), sums.polar / sums.area - dot(middle, middle), 0u);
    return over_patch(found, Facing(axes, half, 0.0, half, half), axes, axes * (sums.pole + centroid - below), ON_EDGES, rigid_face);
}

fn find_cuboid(rigid_face: f32) {
    let axes = axes_of(probe.turn);
    let half = probe.half * CLEARANCE;
    let reach = reach_of(axes, half) + select(0.0, probe.deepest, probe.deepest > least(half) && any(probe.faces != vec4(0u)));
    var walk = near(reach);
    for (var index = next_triangle(&walk); index != NONE; index = next_triangle(&walk)) {
        let facet = facet_of(triangles[index], transpose(axes), half);
        let like = clusters[likest(facet.plane)];
        let adds_nothing = like.is_curved && (cluster_count == MESH_CONTACTS || dot(like.plane.xyz, facet.plane.xyz) >= CLUSTER_COSINE);
        if !facet.may_enter || adds_nothing {
            continue;
        }
        var area = FAR_AREA;
        // A software adapter pays less for such a loop than for a branch that no lane takes.
        for (var is_due = !facet.is_under_all; is_due; is_due = false) {
            section(facet, half, 3u);
            area = outline_size();
        }
        if area > 0.0 {
            add_to_cluster(facet.plane, area, COPLANAR_SHARE * greatest(half));
        }
    }
    for (var at = 0u; at < cluster_count; at++) {
        let own = clusters[at];
        let is_same = ((probe.faces & vec4(ON_EDGES)) != vec4(0u)) & (old_cosines(axes * own.plane.xyz) > vec4(SAME_CONTACT_COSINE));
        var is_plane = !own.is_curved && !(greatest(abs(own.plane.xyz)) < FLAT_COSINE && any(is_same));
        for (var is_due = is_plane && own.area < FAR_AREA; is_due; is_due = false) {
            section(Facet(own.plane, mat3x4f(), false, true, true), half, 0u);
            let overlap = dot(abs(own.plane.xyz), half) - own.plane.w;
            is_plane = own.area >= (COVERED_SHARE - min(4.0 * ROUNDING * greatest(half) / overlap, 0.25)) * outline_size();
        }
        var manifold = Manifold();
        for (var is_due = !is_plane; is_due; is_due = false) {
            manifold = on_edges(at, reach, half, rigid_face);
        }
        if is_plane {
            manifold.normal = axes * own.plane.xyz;
            manifold.depth = own.plane.w;
            manifold.face = ON_PLANE;
        }
        if manifold.face != 0u {
            found_manifolds[found_count] = manifold;
            found_count++;
        }
    }
}
