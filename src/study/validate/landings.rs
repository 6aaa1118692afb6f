//! Two real landings from which the person walked away. Nobody measured them, so there is nothing to check.

use super::{Findings, Table, Trial};
use crate::analysis::Summary;
use crate::error::Result;
use crate::output::{Mark, Plot, g_curve};

pub(super) const TRIALS: &[Trial] = &[predictions];

fn predictions(findings: &mut Findings) -> Result<()> {
    let header =
        ["Scenario", "Stopped", "Bottomed out", "Path, m", "Peak g", "3 ms clip, g", "HIC15", "DRI", "Boxes broken"];
    let mut table = Table::new("What Crumple predicts", &header);
    let mut plot =
        Plot::new("landings", "Two real landings, as Crumple predicts them", ["time, s", "acceleration, g (CFC 60)"]);
    for name in ["high-fall", "wingsuit"] {
        let mut simulation = findings.start_built_in(name, &[])?;
        simulation.run()?;
        let Summary { landing: Some(landing), boxes, .. } = Summary::of(&mut simulation)? else { continue };
        let answers = [landing.stopped(), landing.bottomed_out].map(|yes| if yes { "yes" } else { "no" }.to_owned());
        let figures = [landing.stopping_distance, landing.peak_g, landing.clip_3ms_g, landing.hic15, landing.dri]
            .map(|value| format!("{value:.1}"));
        let broken = (boxes.crushing + boxes.compacted).to_string();
        table.rows.push([name.to_owned()].into_iter().chain(answers).chain(figures).chain([broken]).collect());
        plot.add(name, Mark::Line, g_curve(&simulation.trace).take_while(|point| point.0 < 1.0));
    }
    findings.tables.push(table);
    findings.plots.push(plot);
    Ok(())
}
