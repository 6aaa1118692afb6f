// A box's contacts with a mesh, in the box's own axes. A plane is a normal, and in its fourth part the height of the centre.
//#include mesh_polygon

// A triangle that may enter the box. Its points p have `edge.xyz . p <= edge.w` for each edge.
struct Facet {
    plane: vec4f,
    edges: mat3x4f,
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
    outline[0] = centre - first - second;
    outline[1] = centre + first - second;
    outline[2] = centre + first + second;
    outline[3] = centre - first + second;
    outline_count = 4u;
    for (var at = 0u; at < 6u + edges; at++) {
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
    let plane = side(normal, dot(from_corner(triangle[0]), normal), reach);
    let edges = mat3x4(
        edge_plane(triangle[0], triangle[1], normal, into_box),
        edge_plane(triangle[1], triangle[2], normal, into_box),
        edge_plane(triangle[2], triangle[0], normal, into_box),
    );
    let reaches = vec3(dot(abs(edges[0].xyz), half), dot(abs(edges[1].xyz), half), dot(abs(edges[2].xyz), half));
    let limits = transpose(edges)[3];
    return Facet(vec4(into_box * plane.xyz, plane.w), edges, plane.w < reach && greatest(-limits - reaches) < 0.0, all(reaches <= limits));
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

fn add_facet(sums: ptr<function, MeshIntegrals>, facet: Facet, half: vec3f) {
    section(facet, half, 3u);
    let whole = outline;
    let whole_count = outline_count;
    let back = back_face(facet.plane);
    for (var face = 0u; face < 6u && whole_count > 2u; face++) {
        let own = face_plane(face, half);
        outline = whole;
        outline_count = select(whole_count, 0u, face == back);
        for (var other = 0u; other < 6u && outline_count > 0u; other++) {
            if other != face && other != back {
                cut_outline(face_plane(other, half) - own);
            }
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

// A turn that takes this unit vector to y.
fn uprighting(normal: vec3f) -> vec4f {
    let upper = select(normal, normal * vec3(1.0, -1.0, -1.0), normal.y < 0.0);
    return compose(normalize(vec4(-upper.z, 0.0, upper.x, 1.0 + upper.y)), select(UNTURNED, vec4(X, 0.0), normal.y < 0.0));
}

fn on_plane(plane: vec4f, rigid_face: f32) -> Manifold {
    let upright = uprighting(axes_of(probe.turn) * plane.xyz);
    var pose = Pose();
    pose.orientation = compose(upright, probe.turn);
    pose.half = probe.half;
    let reference = start_on_ground(pose, plane.w).reference;
    if reference.face == NONE {
        return Manifold();
    }
    let frame = axes_of(conjugate(upright)) * ground_frame(reference.turn.xyz);
    return over_patch(patch_of(reference.facing), reference.facing, frame, frame * reference.origin, ON_PLANE, rigid_face);
}

fn find_cuboid(rigid_face: f32) {
    let axes = axes_of(probe.turn);
    let half = probe.half * CLEARANCE;
    let reach = reach_of(axes, half) + select(least(half), probe.deepest, any(probe.faces != vec4(0u)));
    var walk = near(reach);
    for (var index = next_triangle(&walk); index != NONE; index = next_triangle(&walk)) {
        let facet = facet_of(triangles[index], transpose(axes), half);
        var area = select(0.0, FAR_AREA, facet.may_enter);
        // A software adapter pays less for such a loop than for a branch that no lane takes.
        for (var is_due = facet.may_enter && !facet.is_under_all; is_due; is_due = false) {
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
            section(Facet(own.plane, mat3x4f(), true, true), half, 0u);
            is_plane = own.area >= COVERED_SHARE * outline_size();
        }
        var manifold = Manifold();
        for (var is_due = !is_plane; is_due; is_due = false) {
            manifold = on_edges(at, reach, half, rigid_face);
        }
        if is_plane {
            manifold = on_plane(own.plane, rigid_face);
        }
        if manifold.face != 0u {
            found_manifolds[found_count] = manifold;
            found_count++;
        }
    }
}
