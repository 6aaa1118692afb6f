//! The files of the debris: a row for each body of it, and a map.

use super::plot::{Mark, Plot};
use super::table::Table;
use crate::analysis::{Debris, Piece, pieces};
use crate::error::Result;
use crate::simulation::Simulation;
use crate::whole_file::WholeFile;
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::path::Path;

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
    Ok([table.close()?, map(&pieces, debris, named).write(folder)?])
}

/// Seen from above, so that z runs down the page.
fn map(pieces: &[Piece], debris: &Debris, named: impl Iterator<Item = DVec3>) -> Plot {
    let spot = |point: DVec2| (point.x, -point.y);
    let mut plot = Plot::new("debris", "Where the debris fell: no safe distance for people", ["x, m", "-z, m"]).map();
    let landings = pieces.iter().filter_map(|piece| piece.landing);
    plot.add("where it is now", Mark::Dots, pieces.iter().map(|piece| spot(piece.position.xz())));
    plot.add("where it landed", Mark::Dots, landings.map(|at| spot(at.position.xz())));
    let hazards = pieces.iter().filter_map(|piece| piece.hazard).map(|place| spot(place.xz()));
    plot.add_if_any("landed with 79 J or more", Mark::Points, hazards);
    plot.add_if_any("named bodies", Mark::Points, named.map(|position| spot(position.xz())));
    // A circle would mislead where there are several sources.
    let source = pieces.first().map(|piece| piece.source).filter(|one| pieces.iter().all(|piece| piece.source == *one));
    for (label, radius) in [("greatest range", debris.max_range), ("hazard range", debris.hazard_range)] {
        let circle = |centre: DVec2| {
            (0..=180).map(move |n| spot(centre + radius * DVec2::from_angle(f64::from(2 * n).to_radians())))
        };
        let points = source.filter(|_| radius > 0.0).into_iter().flat_map(circle);
        plot.add_if_any(&format!("{label}, {radius:.1} m"), Mark::Dashed, points);
    }
    plot
}
