//! `report.html` of a run with a rider, and the parts that a design's report shares with it.

pub(crate) mod drawing;
mod frames;
pub(crate) mod html;
mod view;

pub(crate) use frames::Frames;

use super::{charts, escaped};
use crate::analysis::{Landing, Summary};
use crate::error::Result;
use crate::scenario::units::{STANDARD_GRAVITY, Units, quantity};
use crate::scenario::{Group, Part, Rider, RiderModel, Scenario, Scene, round_groups};
use crate::simulation::Simulation;
use glam::DVec3;
use html::{figure, labelled, list, table};
use itertools::Itertools;
use view::View;

/// The most groups of bodies that the table of the rig lists.
const MOST_ROWS: usize = 40;

fn numbers(vector: DVec3) -> String {
    format!("{:?}", vector.to_array().map(|part| (part * 1e3).round() as f32 / 1e3 + 0.0))
}

fn rider_rows(scene: &Scene, (rider, keys): (&Group, &Rider), units: &Units) -> [(&'static str, String); 7] {
    let tilt = (rider.orientation * DVec3::Y).angle_between(DVec3::Y).to_degrees();
    let turning = match rider.spin.length().to_degrees() {
        _ if !rider.turns => "held so, though a real rider may tumble".to_owned(),
        0.0 => "free to turn".to_owned(),
        rate => format!("turning at {rate:.0}° a second"),
    };
    [
        ("Mass", units.mass.short(rider.mass)),
        ("Length x height x width", units.length.list(&rider.size.to_array(), " x ")),
        ("Its centre starts at", units.length.list(&rider.first_centre.to_array(), ", ")),
        ("Velocity", units.speed.list(&rider.velocity.to_array(), ", ")),
        ("Attitude", format!("tilted by {tilt:.0}°, and {turning}")),
        match keys.model {
            RiderModel::Block => ("Spine", format!("along {} in its own axes", numbers(scene.spine))),
            RiderModel::Person => ("Model", format!("a jointed person, {}", keys.posture.unwrap_or_default().words())),
            RiderModel::Motorcycle => {
                ("Model", format!("a jointed person, on a machine of {}", units.mass.short(keys.mass - rider.mass)))
            }
        },
        ("On the ground", if scene.has_wheels { "it rolls on wheels" } else { "it skids" }.to_owned()),
    ]
}

fn corner(point: DVec3, units: &Units) -> String {
    units.length.list(&(point * 1e6).round().to_array().map(|part| part / 1e6), ", ")
}

fn group_row(scene: &Scene, group: &Group, units: &Units) -> Vec<String> {
    let board = scene.materials[group.material].board.as_ref().filter(|_| scene.cushions(group));
    let bears =
        board.map(|board| format!("bears {}", units.mass.show(board.strength(group.size).y / STANDARD_GRAVITY, 0)));
    let material =
        [Some(scene.material_names[group.material].clone()), board.and_then(|board| board.describe()), bears];
    let gap = group.pitch - group.size - DVec3::Y * group.lining;
    let stacked = [
        (group.len() > 1 && !group.is_fragment()).then(|| group.count.to_array().map(|n| n.to_string()).join(" x ")),
        (group.stagger > 0.0 && group.count.y > 1).then(|| "as bricks".to_owned()),
        (gap.max_element() > 1e-9).then(|| format!("gaps of {}", units.box_size.list(&gap.to_array(), ", "))),
        group.fixed.then(|| if group.drive.is_some() { "driven" } else { "fixed" }.to_owned()),
    ];
    let joined = |parts: &[Option<String>]| Vec::from_iter(parts.iter().flatten().cloned()).join("; ");
    let size = match group.shape.is_round() {
        true => format!("{} across", units.box_size.short(group.size.x)),
        false => units.box_size.list(&group.size.to_array(), " x "),
    };
    vec![
        group.name.clone().unwrap_or_else(|| group.table.clone()),
        group.len().to_string(),
        size,
        joined(&material),
        if group.surface.is_some() { String::new() } else { units.mass.short(group.mass) },
        joined(&stacked),
        corner(group.extent().0, units),
    ]
}

/// The tiles of one sheet or mat, or of all a pile's sheets.
fn tiles_row(scene: &Scene, tiles: &[Group], units: &Units) -> Vec<String> {
    let (first, count) = (
        &tiles[0],
        tiles
            .iter()
            .filter_map(|tile| if let Part::Tile { rests_on } = tile.part { rests_on } else { None })
            .dedup()
            .count()
            .max(1),
    );
    let own = &tiles[..tiles.len() / count];
    let size = (first.orientation.inverse() * (own[own.len() - 1].first_centre - first.first_centre)) + first.size;
    let mut row =
        group_row(scene, &Group { size, pitch: size, mass: first.mass * own.len() as f64, ..first.clone() }, units);
    (row[1], row[6]) = (count.to_string(), corner(round_groups(tiles).0, units));
    row
}

fn rig(scene: &Scene, scenario: &Scenario, units: &Units) -> String {
    let parts = scene.groups.chunk_by(|a, b| a.is_tile() && a.table == b.table);
    let parts = parts.filter(|part| !scene.is_rider(part[0].first_id) && !part[0].is_shard());
    let header = ["Part", "Count", "Size", "Material", "Mass of each", "Stacked", "Lowest corner"];
    let more = match parts.clone().skip(MOST_ROWS).flatten().map(Group::len).sum() {
        0_u32 => String::new(),
        more => format!(" There are {more} more bodies, which bodies.csv lists."),
    };
    let wrapped = (0..)
        .zip(&scenario.piles)
        .filter_map(|(at, pile)| Some(format!(" Each layer of pile.{at} has {} round it.", pile.wrap?.words())));
    let row = |part: &[Group]| {
        if part[0].is_tile() { tiles_row(scene, part, units) } else { group_row(scene, &part[0], units) }
    };
    format!(
        "<h2>The rig</h2>{}<p>Sizes, counts and places are along x, y and z.{}{more}</p>",
        table(&header, parts.take(MOST_ROWS).map(row)),
        String::from_iter(wrapped.take(MOST_ROWS)),
    )
}

/// In the units in which the scenario was written.
pub(super) fn of_run(simulation: &Simulation, summary: &Summary, landing: &Landing, frames: &Frames) -> Result<String> {
    let (scenario, scene, trace) = (&simulation.scenario, &*simulation.scene, &simulation.trace);
    let (units, side) = (&scenario.units(), View::side(scene));
    let measures = landing.rows(units).into_iter().chain([("Boxes", summary.boxes.words())]);
    let [load, speed] = charts::rider(trace, scene.down(), units.speed);
    let run = format!(
        "This is one run, of {} in steps of {}. A pile is chaotic: an entry a few centimetres away can give a very different peak, so try several.",
        quantity(summary.time, "s"),
        quantity(summary.time_step, "s")
    );
    let sections = [
        Some(&summary.warnings).filter(|all| !all.is_empty()).map(|all| format!("<h2>Warnings</h2>{}", list(all))),
        scenario.description.as_ref().map(|words| format!("<p>{}</p>", escaped(words))),
        Some(labelled("The measures", measures)),
        Some(frames.html(simulation, units)),
        Some(figure(load.svg()?, "What an accelerometer on the rider would read.") + &figure(speed.svg()?, "")),
        scene
            .rider_group()
            .zip(scenario.rider.as_ref())
            .map(|rider| labelled("The rider", rider_rows(scene, rider, units))),
        Some(rig(scene, scenario, units)),
        Some(figure(
            side.layout(scene, &trace.samples, units.length, "The side view"),
            "From the side, at the start. The line is the path of the rider's centre.",
        )),
        Some(figure(side.plan().layout(scene, &trace.samples, units.length, "The plan"), "From above.")),
        Some(html::assumptions([run], scene)),
    ];
    let (title, verdict) = (scenario.name.as_deref().unwrap_or("A landing"), landing.verdict(summary.time, units));
    Ok(html::page(title, (&verdict, landing.stopped()), &Vec::from_iter(sections.into_iter().flatten())))
}
