//! Replaces each flat part of a mesh with a few large triangles, so that a contact costs no more on a finely divided floor.
//!
//! A flat part is found by growing it from one triangle. If it is convex it becomes its convex hull. If not, it is cut in two, and
//! each half is treated alike. A hole, however small, therefore stays.

use super::Corners;
use fnv::FnvHashMap;
use glam::{DVec2, DVec3, DVec4};
use itertools::Itertools;
use rayon::prelude::*;

/// So few polygons are not cut in two again.
const FEW: usize = 8;
/// More polygons than this are tried only against the rectangle round them, since a hull needs a sort.
const MOST_HULLED: usize = 2048;
/// Two shapes are the same if their moments agree to this share, which is the rounding of a long sum.
const SAME_MOMENTS: f64 = 1e-11;

/// Convex, and anticlockwise.
type Polygon = Vec<DVec2>;

/// The distinct corners, and the distinct triangles with three of them.
fn welded(triangles: &[Corners]) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let (mut places, mut corners) = (FnvHashMap::<[u64; 3], u32>::default(), Vec::new());
    let mut index = |corner: DVec3| {
        *places.entry((corner + 0.0).to_array().map(f64::to_bits)).or_insert_with(|| {
            corners.push(corner);
            corners.len() as u32 - 1
        })
    };
    let mut faces = Vec::from_iter(triangles.iter().map(|triangle| triangle.map(&mut index)));
    faces.par_iter_mut().for_each(|face| face.sort_unstable());
    faces.par_sort_unstable();
    faces.dedup();
    faces.retain(|[a, b, c]| a != b && b != c);
    (corners, faces)
}

/// Twice the area, along the normal.
fn area([a, b, c]: &Corners) -> DVec3 {
    (b - a).cross(c - a)
}

/// `tolerance` is how far a corner may be from the plane of its flat part.
pub(super) fn merged(triangles: &[Corners], tolerance: f64) -> Vec<Corners> {
    let (corners, faces) = welded(triangles);
    let triangle = |face: u32| faces[face as usize].map(|corner| corners[corner as usize]);
    let mut uses = Vec::from_iter((0..).zip(&faces).flat_map(|(face, own)| own.map(|corner| (corner, face))));
    uses.par_sort_unstable();
    let starts = Vec::from_iter((0..=corners.len() as u32).scan(0, |at: &mut usize, corner| {
        *at += uses[*at..].iter().take_while(|each| each.0 < corner).count();
        Some(*at)
    }));
    // The last part that has looked round each corner.
    let (mut is_taken, mut seen_by, mut result) = (vec![false; faces.len()], vec![u32::MAX; corners.len()], Vec::new());
    for seed in 0..faces.len() as u32 {
        let mut sum = area(&triangle(seed));
        if sum == DVec3::ZERO || std::mem::replace(&mut is_taken[seed as usize], true) {
            continue;
        }
        let (origin, mut part, mut done) = (triangle(seed)[0], vec![seed], 0);
        while let Some(&face) = part.get(done) {
            // The normal of all that has joined is truer than that of one small triangle.
            let normal = sum.normalize();
            let fresh = faces[face as usize]
                .into_iter()
                .filter(|at| std::mem::replace(&mut seen_by[*at as usize], seed) != seed);
            for &(_, other) in fresh.flat_map(|corner| &uses[starts[corner as usize]..starts[corner as usize + 1]]) {
                let is_flat = || triangle(other).iter().all(|corner| (corner - origin).dot(normal).abs() <= tolerance);
                if !is_taken[other as usize] && is_flat() {
                    let own = area(&triangle(other));
                    (is_taken[other as usize], sum) = (true, sum + own * own.dot(normal).signum());
                    part.push(other);
                }
            }
            done += 1;
        }
        let own = Vec::from_iter(part.into_iter().map(triangle));
        let fewer = (own.len() > 2).then(|| flattened(&own, origin, sum.normalize(), tolerance)).flatten();
        result.extend(fewer.filter(|fewer| fewer.len() < own.len()).unwrap_or(own));
    }
    result
}

/// `None` if the part has curved away from its plane as it grew.
fn flattened(triangles: &[Corners], origin: DVec3, normal: DVec3, tolerance: f64) -> Option<Vec<Corners>> {
    if triangles.as_flattened().iter().any(|corner| (corner - origin).dot(normal).abs() > 2.0 * tolerance) {
        return None;
    }
    // Most outlines follow the world's axes.
    let first = DVec3::AXES[normal.abs().min_position()].reject_from(normal).normalize();
    let second = normal.cross(first);
    let flat = |triangle: &Corners| {
        let [a, b, c] = triangle.map(|corner| DVec2::new((corner - origin).dot(first), (corner - origin).dot(second)));
        if (b - a).perp_dot(c - a) < 0.0 { vec![a, c, b] } else { vec![a, b, c] }
    };
    let mut result = Vec::new();
    for polygon in cover(triangles.par_iter().map(flat).collect()) {
        triangulate(&Vec::from_iter(polygon.iter().map(|at| origin + first * at.x + second * at.y)), &mut result);
    }
    Some(result)
}

/// A few polygons that cover what these do.
fn cover(polygons: Vec<Polygon>) -> Vec<Polygon> {
    let (low, high) =
        polygons.iter().flatten().fold((DVec2::MAX, DVec2::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
    let (middle, size, count) = (low.midpoint(high), high - low, polygons.len());
    let rectangle = vec![low, low.with_x(high.x), high, high.with_x(low.x)];
    let hull = if count > MOST_HULLED { rectangle } else { convex_hull(polygons.concat()) };
    // Areas alone could agree where some polygons overlap and there is a gap elsewhere.
    let moments = |polygon: &Polygon| moments(polygon, middle, size.length());
    let sum = polygons.chunks(1024).map(|run| run.iter().map(moments).sum::<DVec4>()).sum::<DVec4>();
    if (sum - moments(&hull)).abs().max_element() <= SAME_MOMENTS * sum.x {
        return vec![hull];
    }
    let across = DVec2::AXES[size.max_position()];
    let reaches = |polygon: &Polygon, side: DVec2| polygon.iter().any(|corner| (corner - middle).dot(side) > 0.0);
    if count <= FEW || 2 * polygons.iter().filter(|own| reaches(own, across) && reaches(own, -across)).count() > count {
        return polygons;
    }
    let (mut first, mut second) = (Vec::new(), Vec::new());
    for polygon in polygons {
        match (reaches(&polygon, across), reaches(&polygon, -across)) {
            (true, true) => {
                first.push(clipped(&polygon, middle, across));
                second.push(clipped(&polygon, middle, -across));
            }
            (true, false) => first.push(polygon),
            (false, _) => second.push(polygon),
        }
    }
    let halves = rayon::join(|| cover(first), || cover(second));
    [halves.0, halves.1].concat()
}

/// In proportion to the area, the two first moments and the polar moment, about `pole` and in units of `length`.
fn moments(polygon: &[DVec2], pole: DVec2, length: f64) -> DVec4 {
    let of_triangle = |(b, c): (&DVec2, &DVec2)| {
        let [a, b, c] = [polygon[0], *b, *c].map(|corner| (corner - pole) / length);
        let (sum, squares) = (a + b + c, a.length_squared() + b.length_squared() + c.length_squared());
        DVec4::new(1.0, sum.x, sum.y, squares + sum.length_squared()) * (b - a).perp_dot(c - a)
    };
    polygon.iter().skip(1).tuple_windows().map(of_triangle).sum()
}

/// The part that is on this side of a line through `point`.
fn clipped(polygon: &[DVec2], point: DVec2, side: DVec2) -> Polygon {
    let (height, mut kept) = (|corner: &DVec2| (corner - point).dot(side), Vec::new());
    for (tail, head) in polygon.iter().circular_tuple_windows() {
        kept.extend((height(tail) >= 0.0).then_some(tail));
        if height(tail) * height(head) < 0.0 {
            kept.push(tail.lerp(*head, height(tail) / (height(tail) - height(head))));
        }
    }
    kept
}

/// Andrew's monotone chain.
fn convex_hull(mut points: Vec<DVec2>) -> Polygon {
    points.sort_unstable_by(|a, b| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    let chain = |points: &mut dyn Iterator<Item = &DVec2>| {
        let mut chain = Vec::<DVec2>::new();
        for &point in points {
            while let [.., a, b] = chain[..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat()
}

/// The largest triangles come first, so that few long slivers cross the middle.
fn triangulate(polygon: &[DVec3], result: &mut Vec<Corners>) {
    if polygon.len() > 2 {
        let middle = polygon.len() / 2;
        result.push([polygon[0], polygon[middle], polygon[polygon.len() - 1]]);
        triangulate(&polygon[..=middle], result);
        triangulate(&polygon[middle..], result);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DQuat;
    use proptest::prelude::*;

    /// The squares of a grid that are kept, each as two triangles.
    fn grid(side: u32, keeps: impl Fn(u32, u32) -> bool) -> Vec<Corners> {
        let squares = (0..side).cartesian_product(0..side).filter(|&(x, z)| keeps(x, z));
        let at = |x: u32, z: u32| DVec3::new(x.into(), 0.0, z.into());
        squares
            .flat_map(|(x, z)| [[at(x, z), at(x + 1, z), at(x, z + 1)], [at(x + 1, z), at(x, z + 1), at(x + 1, z + 1)]])
            .collect()
    }

    #[test]
    fn a_flat_grid_becomes_two_triangles() {
        assert_eq!(merged(&grid(50, |_, _| true), 1e-6).len(), 2);
    }

    proptest! {
        #![proptest_config(crate::seeded(20))]

        #[test]
        fn holes_stay_open_and_the_rest_stays_covered(
            holes in prop::collection::vec((0..40_u32, 0..40_u32), 1..5),
            turn in prop::array::uniform3(-2.0..2.0_f64),
        ) {
            let turn = DQuat::from_scaled_axis(turn.into());
            let floor = Vec::from_iter(grid(40, |x, z| !holes.contains(&(x, z))).iter().map(|own| own.map(|at| turn * at)));
            let fewer = merged(&floor, 1e-6);
            prop_assert!(fewer.len() < floor.len() / 2, "{}", fewer.len());
            let hierarchy = super::super::Hierarchy::new(&fewer);
            for (x, z) in (0..40_u32).cartesian_product(0..40_u32) {
                let middle = turn * DVec3::new(f64::from(x) + 0.5, 0.0, f64::from(z) + 0.5);
                let reach = if holes.contains(&(x, z)) { 0.499 } else { 1e-4 };
                prop_assert_eq!(hierarchy.is_within(reach, middle.as_vec3()), !holes.contains(&(x, z)));
            }
        }
    }
}
