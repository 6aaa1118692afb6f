//! One tumbling pile on the ground, and on floors of more and more triangles.

use super::Subject;
use crate::error::Result;
use crate::scenario::{Draws, Mesh, Scenario};
use glam::DVec3;
use itertools::iproduct;

/// Each floor's name, the squares along each side, and the height of its bumps in m.
const FLOORS: [(&str, u32, f64); 4] =
    [("flat-100k", 224, 0.0), ("flat-1m", 708, 0.0), ("uneven-100k", 224, 0.04), ("uneven-1m", 708, 0.04)];
/// In m.
const WIDTH: f64 = 60.0;
/// Each corner is up to this share of a square out of line, so that no two triangles are alike and the outline is ragged.
const JITTER: f64 = 0.25;

const PILE: &str = "world = { duration = 1, time_step = 2.5e-4, sleep = false }
    pile = [{ size = 0.3, count = [16, 8, 16], gap = [0.12, 0.12, 0.12], origin = [-3.3, 0.2, -3.3], velocity_spread = 3 }]";

fn floor(squares: u32, bumps: f64) -> Mesh {
    let corner = |x: u32, z: u32| {
        let jitter = Draws::new(1, x * (squares + 1) + z).point(DVec3::splat(-JITTER), DVec3::splat(JITTER));
        let at = ((DVec3::new(x.into(), 0.0, z.into()) + jitter) / f64::from(squares) - 0.5) * WIDTH;
        [at.x, 0.5 * bumps * (at.x.sin() * (1.3 * at.z).sin() - 1.0), at.z]
    };
    let halves = |(x, z)| {
        [[corner(x, z), corner(x + 1, z), corner(x, z + 1)], [corner(x + 1, z), corner(x + 1, z + 1), corner(x, z + 1)]]
    };
    Mesh {
        material: Some("asphalt".to_owned()),
        ..Mesh::from_triangles(iproduct!(0..squares, 0..squares).flat_map(halves).collect())
    }
}

pub(crate) fn scenes(overrides: &[String]) -> Result<Vec<Subject>> {
    let on_ground = Scenario::parse("floors", PILE, overrides)?;
    let on_floor = |(name, squares, bumps): (&str, u32, f64)| {
        let mut scenario = on_ground.clone();
        (scenario.world.ground, scenario.meshes) = (None, vec![floor(squares, bumps)]);
        Subject { name: name.to_owned(), scenario, tile: None }
    };
    let floors = FLOORS.map(on_floor);
    Ok([Subject { name: "ground".to_owned(), scenario: on_ground, tile: None }].into_iter().chain(floors).collect())
}
