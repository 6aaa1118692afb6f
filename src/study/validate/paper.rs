//! The stunt paper's Model I beside Crumple: under its assumptions, and with real cardboard. Nothing is tuned to it.
//!
//! A cell gives the forward and downward speeds on coming down, and the peak before then.

use super::ride::{Boxes, Ride};
use super::{Findings, Table, Trial};
use crate::error::Result;
use crate::output::{Mark, Plot};

pub(super) const TRIALS: &[Trial] = &[sizes, rows, layers, list_1, entries];

/// Rows in the pile, and the forward landing speed in the paper's table.
const ROWS: [(u32, f64); 5] = [(15, 12.55), (20, 10.56), (25, 9.25), (40, 7.70), (75, 4.73)];

/// The paper's List 1 from 0.9 s, every 0.1 s: the forward and downward speeds.
const LIST_1: [(f64, f64); 14] = [
    (19.75, 8.47),
    (17.87, 7.04),
    (16.06, 6.16),
    (14.81, 5.94),
    (13.97, 4.85),
    (12.88, 4.63),
    (12.27, 3.94),
    (11.45, 3.37),
    (11.01, 3.52),
    (10.91, 1.55),
    (10.31, 1.63),
    (10.28, 2.42),
    (10.27, 0.40),
    (10.25, 0.85),
];
/// In the paper's time, when the rider has fallen to 8.6 m/s, as it has at the start of a scenario.
const LIST_1_ENTRY: f64 = 8.6 / 9.8;

const IDEAL: &str = "Its assumptions";
const REAL: &str = "Real cardboard";

fn both(findings: &Findings, name: &str, overrides: &[String]) -> Result<[Ride; 2]> {
    Ok([Ride::new(findings, name, Boxes::Ideal, overrides)?, Ride::new(findings, name, Boxes::Real, overrides)?])
}

fn sizes(findings: &mut Findings) -> Result<()> {
    let mut table = Table::new(
        "Box size: forward / downward m/s on coming down, and peak g before; * if it did not",
        &["Box", "Paper", IDEAL, REAL],
    );
    for (size, paper) in [(15, "over 12 / under 4"), (30, "8 / 3"), (50, "9 / 6")] {
        let [ideal, real] = both(findings, &format!("paper-{size}cm"), &[])?;
        table.rows.push(vec![format!("{size} cm"), paper.to_owned(), ideal.cell(), real.cell()]);
    }
    findings.tables.push(table);
    Ok(())
}

fn rows(findings: &mut Findings) -> Result<()> {
    let mut table = Table::new("Pile length", &["Rows", "Paper, forward", "Frictionless sweep", IDEAL, REAL]);
    let mut speeds = Vec::new();
    for (count, paper) in ROWS {
        let overrides = [format!("pile.0.count.0={count}")];
        // The sweep is over once the rider has passed the pile's far end.
        let mut sweep =
            findings.start_built_in("paper-rows", &[overrides[0].clone(), "world.duration=10".to_owned()])?;
        let rider = sweep.body_count() - 1;
        while !sweep.is_finished() && sweep.body(rider)?.position[0] < 0.4 * f64::from(count) {
            sweep.run_for(100)?;
        }
        let (swept, [ideal, real]) = (sweep.body(rider)?.velocity[0], both(findings, "paper-30cm", &overrides)?);
        table.rows.push(vec![
            count.to_string(),
            format!("{paper:.2}"),
            format!("{swept:.2}"),
            ideal.cell(),
            real.cell(),
        ]);
        speeds.push((f64::from(count), [paper, swept, ideal.last_speeds().0, real.last_speeds().0]));
    }
    let mut plot = Plot::new("paper-rows", "Pile length", ["rows in the pile", "forward speed at the end, m/s"]);
    for (column, label) in ["the paper", "frictionless sweep", "landing, its assumptions", "landing, real cardboard"]
        .into_iter()
        .enumerate()
    {
        plot.add(label, Mark::Joined, speeds.iter().map(|(count, speeds)| (*count, speeds[column])));
    }
    findings.tables.push(table);
    findings.plots.push(plot);
    Ok(())
}

fn layers(findings: &mut Findings) -> Result<()> {
    let mut table =
        Table::new("Layers, for the same fall from 6 m; the paper finds 5 enough", &["Layers", IDEAL, REAL]);
    for count in [2, 3, 4, 5, 6, 8] {
        let height = 0.3 * f64::from(count) + 0.71;
        let overrides = [
            format!("pile.0.count.1={count}"),
            format!("rider.position.1={height}"),
            format!("rider.velocity.1={}", -(2.0 * 9.8 * (6.0 - height)).sqrt()),
        ];
        let [ideal, real] = both(findings, "paper-layers", &overrides)?;
        table.rows.push(vec![count.to_string(), ideal.cell(), real.cell()]);
    }
    findings.tables.push(table);
    Ok(())
}

fn list_1(findings: &mut Findings) -> Result<()> {
    let rides = both(findings, "paper-list-1", &[])?;
    let mut table =
        Table::new("List 1, in a deep, long pile: forward / downward m/s", &["Time, s", "Paper", IDEAL, REAL]);
    let paper = || LIST_1.iter().zip(9..).map(|(speeds, tenths)| (f64::from(tenths) / 10.0, *speeds));
    let cell = |speeds: Option<(f64, f64)>| {
        speeds.map_or("down".to_owned(), |(forward, down)| format!("{forward:.1} / {down:.1}"))
    };
    for (time, speeds) in paper() {
        let [ideal, real] = rides.each_ref().map(|ride| cell(ride.speeds_at(time - LIST_1_ENTRY)));
        table.rows.push(vec![format!("{time:.1}"), cell(Some(speeds)), ideal, real]);
    }
    let mut plot = Plot::new("paper-list-1", "List 1", ["time from the top of the jump, s", "speed, m/s"]);
    for (part, direction) in [(0, "forward"), (1, "down")] {
        let pick = |(time, (forward, down)): (f64, (f64, f64))| (time, [forward, down][part]);
        plot.add(format!("{direction}: the paper"), Mark::Points, paper().map(pick));
        for (ride, label) in rides.iter().zip(["its assumptions", "real cardboard"]) {
            let ours = (0..)
                .map(|index| 0.01 * f64::from(index))
                .map_while(|time| Some((time + LIST_1_ENTRY, ride.speeds_at(time)?)));
            plot.add(format!("{direction}: {label}"), Mark::Line, ours.map(pick));
        }
    }
    findings.tables.push(table);
    findings.plots.push(plot);
    Ok(())
}

fn entries(findings: &mut Findings) -> Result<()> {
    let mut table = Table::new("Entry points; the paper gives no figures", &["Along, across, m", IDEAL, REAL]);
    for (along, across) in [(0.0, 0.0), (0.2, 0.0), (1.0, 0.0), (3.0, 0.0), (0.0, 0.15), (0.0, 0.45)] {
        let [ideal, real] = both(
            findings,
            "paper-entry",
            &[format!("rider.position.0={along}"), format!("rider.position.2={across}")],
        )?;
        table.rows.push(vec![format!("{along}, {across}"), ideal.cell(), real.cell()]);
    }
    findings.tables.push(table);
    Ok(())
}
