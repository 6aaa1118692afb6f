//! The meshes that need no file. Each is 1 wide, high and deep, and stands on y = 0 round the y axis; `scale` sizes it.

use super::Corners;
use glam::DVec3;
use itertools::Itertools;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::path::Path;

/// Of a round mesh.
const SIDES: u32 = 48;

/// Each name, its sides, and the outline that is turned about y: pairs of a radius and a height.
const TURNED: [(&str, u32, &[[f64; 2]]); 5] = [
    ("square", 4, &[[0.0, 0.0], [FRAC_1_SQRT_2, 0.0]]),
    ("bin", 4, &[[0.0, 0.0], [FRAC_1_SQRT_2, 0.0], [FRAC_1_SQRT_2, 1.0]]),
    ("cylinder", SIDES, &[[0.0, 0.0], [0.5, 0.0], [0.5, 1.0], [0.0, 1.0]]),
    ("silo", SIDES, &[[0.1, 0.0], [0.5, 0.0], [0.5, 1.0]]),
    ("funnel", SIDES, &[[0.125, 0.0], [0.5, 0.4], [0.5, 1.0]]),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    TURNED.iter().map(|each| each.0).chain(["ramp"])
}

pub(in crate::scenario) fn is_built_in(path: &Path) -> bool {
    names().any(|name| path == Path::new(name))
}

pub(super) fn triangles(path: &Path) -> Option<Vec<Corners>> {
    if path == Path::new("ramp") {
        return Some(ramp());
    }
    TURNED.iter().find(|each| path == Path::new(each.0)).map(|(_, sides, outline)| turned(outline, *sides))
}

/// The surface that an outline sweeps out about y.
pub(crate) fn turned(outline: &[[f64; 2]], sides: u32) -> Vec<Corners> {
    let at = |side: u32, [radius, height]: [f64; 2]| {
        let (sine, cosine) = (TAU * (f64::from(side % sides) + 0.5) / f64::from(sides)).sin_cos();
        // Rounding leaves the same corners on every machine.
        DVec3::new(radius * cosine, height, radius * sine).as_vec3().as_dvec3()
    };
    let faces = (0..sides).cartesian_product(outline.iter().copied().tuple_windows());
    faces.flat_map(|(side, (a, b))| quad([at(side, a), at(side + 1, a), at(side + 1, b), at(side, b)])).collect()
}

fn quad([a, b, c, d]: [DVec3; 4]) -> [Corners; 2] {
    [[a, b, c], [a, c, d]]
}

/// A wedge that rises toward +x.
fn ramp() -> Vec<Corners> {
    let [near, far] = [-0.5, 0.5].map(|z| [[-0.5, 0.0], [0.5, 1.0], [0.5, 0.0]].map(|[x, y]| DVec3::new(x, y, z)));
    let slope_and_back = [0, 1].map(|at| quad([near[at], near[at + 1], far[at + 1], far[at]]));
    [slope_and_back.as_flattened(), &[near, far]].concat()
}
