//! The files of the debris: a row for each body of it, and a map.

use super::plot::{Mark, Plot};
use super::table::Table;
use crate::analysis::{Debris, Piece, pieces};
use crate::error::Result;
use crate::model::kinney_graham::blast_overpressure;
use crate::scenario::{Burst, Group, Scene};
use crate::simulation::Simulation;
use crate::whole_file::WholeFile;
use glam::{DVec2, DVec3, Vec3Swizzles};
use itertools::Itertools;
use std::path::Path;

/// The map shows how far each blast has this overpressure, in Pa. It is 1 psi, which breaks most windows.
const MAPPED_PRESSURE: f32 = 6895.0;

pub(super) fn write(folder: &Path, simulation: &mut Simulation, debris: &Debris) -> Result<[WholeFile; 2]> {
    let state = simulation.present()?;
    let pieces = pieces(&simulation.scene, &simulation.model, &state);
    let header = "id,size,mass,landed,landing_time,landing_x,landing_z,landing_range,landing_energy,x,y,z,range";
    let mut table = Table::create(folder, "debris.csv", header)?;
    for piece in &pieces {
        let landing = piece.landing.map_or([None; 5], |at| {
            [at.time, at.position.x, at.position.z, piece.range(at.position), at.energy].map(|value| Some(value as f32))
        });
        let end = (piece.position.as_vec3().to_array(), piece.range(piece.position) as f32);
        table.row((piece.id, piece.size as f32, piece.mass as f32, piece.has_landed, landing, end))?;
    }
    let named = simulation.tracked().map(|(_, id)| state.poses[id as usize].position(simulation.model.setup.unit));
    Ok([table.close()?, map(&simulation.scene, &pieces, debris, named).write(folder)?])
}

/// Seen from above, so that z runs down the page.
fn spot(point: DVec2) -> (f64, f64) {
    (point.x, -point.y)
}

fn circle(centre: DVec2, radius: f64) -> Vec<(f64, f64)> {
    (0..=180).map(|n| spot(centre + radius * DVec2::from_angle(f64::from(2 * n).to_radians()))).collect()
}

/// A body's edges, or the rectangle round a pile.
fn outline(group: &Group) -> Vec<(f64, f64)> {
    let (low, high) = group.extent();
    if group.len() > 1 {
        let corners = [low.xz(), DVec2::new(low.x, high.z), high.xz(), DVec2::new(high.x, low.z), low.xz()];
        return corners.map(spot).into();
    }
    if group.shape.is_round() {
        return circle(group.first_centre.xz(), 0.5 * group.size.x);
    }
    // A walk along all twelve, by a bit for each of a corner's x, y and z.
    let corner = |bits: u32| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })) * group.size;
    let walk = [0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4];
    walk.map(|bits| spot((group.first_centre + group.orientation * corner(bits)).xz())).into()
}

fn map(scene: &Scene, pieces: &[Piece], debris: &Debris, named: impl Iterator<Item = DVec3>) -> Plot {
    let mut plot = Plot::new("debris", "Where the debris fell: no safe distance for people", ["x, m", "-z, m"]).map();
    let landings = pieces.iter().filter_map(|piece| piece.landing);
    plot.add("where it is now", Mark::Dots, pieces.iter().map(|piece| spot(piece.position.xz())));
    plot.add("where it landed", Mark::Dots, landings.map(|at| spot(at.position.xz())));
    let hazards = pieces.iter().filter_map(|piece| piece.hazard).map(|place| spot(place.xz()));
    plot.add_if_any("landed or hit with 79 J", Mark::Points, hazards);
    plot.add_if_any("named bodies", Mark::Points, named.map(|position| spot(position.xz())));
    // Each range is the greatest from any source, and is drawn round all.
    let sources =
        Vec::from_iter(pieces.iter().map(|piece| piece.source).unique_by(|at| at.to_array().map(f64::to_bits)));
    for (label, radius) in [("greatest range", debris.max_range), ("hazard range", debris.hazard_range)] {
        let circles = sources.iter().filter(|_| radius > 0.0).map(|source| circle(*source, radius));
        plot.add_lines(&format!("{label}, {radius:.1} m"), Mark::Dashed, circles);
    }
    plot.add_lines(
        "fixed bodies",
        Mark::Line,
        scene.groups.iter().filter(|group| group.fixed && group.surface.is_none()).map(outline),
    );
    let charges = &scene.forces.explosions;
    let scaled = (1..).map(|tenths| 0.1 * f64::from(tenths)).find(|z| blast_overpressure(*z as f32) <= MAPPED_PRESSURE);
    let fronts = charges.iter().filter_map(|blast| match blast.burst {
        Burst::KinneyGraham { size, .. } => Some(circle(blast.position.xz(), scaled? * size)),
        Burst::InverseSquare { .. } => None,
    });
    plot.add_lines("front at 7 kPa, unsheltered", Mark::Dashed, fronts);
    plot.add_if_any("charges", Mark::Points, charges.iter().map(|blast| spot(blast.position.xz())));
    plot
}
