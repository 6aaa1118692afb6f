//! The same five scenes at each size, and the size from which the GPU is the faster.

use super::{Budget, Subject, Timing};
use crate::error::Result;
use crate::output::{Mark, Plot};
use crate::scenario::Scenario;
use crate::simulation::{Backend, Evidence, Simulation};
use parking_lot::Mutex;
use serde::Serialize;
use std::sync::Arc;

/// The first step, which holds a GPU's first search for pairs, is not timed.
pub(crate) const BUDGET: Budget = Budget { run: 1.0, all: 5.0, lead: 1 };
/// The piles, all ten high: long, and wide.
const SIZES: [[u32; 2]; 4] = [[10, 10], [40, 25], [100, 100], [400, 250]];
pub(crate) const SMALLEST: u32 = 10 * SIZES[0][0] * SIZES[0][1];
const FAMILIES: [&str; 5] = ["spheres-awake", "boxes-awake", "boxes-tumbling", "spheres-asleep", "boxes-asleep"];

/// The tumbling boxes are copies of 1,000 boxes of `collapse`, this many seconds into their fall.
const TUMBLED: f64 = 1.5;

/// A ball that is thrown down on a bed at rest.
const BALL: &str =
    "[[body]]\nradius = 0.015\nmaterial = 'bead'\nposition = [0.105, 0.215, 0.105]\nvelocity = [0, -1, 0]";

/// Each is 401 steps long.
fn scene(family: &str, [long, wide]: [u32; 2], overrides: &[String]) -> Result<Scenario> {
    let mut settings =
        vec![format!("pile.0.count=[{long},10,{wide}]"), format!("world.sleep={}", family.ends_with("asleep"))];
    let text = if family.ends_with("tumbling") {
        settings = vec![
            format!("pile.0.count=[5,20,{}]", long * wide / 10),
            "world.sleep=false".to_owned(),
            "world.duration=0.10025".to_owned(),
        ];
        Scenario::built_in_text("collapse")?.to_owned()
    } else if family.starts_with("boxes") {
        settings
            .extend(["world.duration=0.10025".to_owned(), format!("pile.0.origin.2={}", -0.1505 * f64::from(wide))]);
        Scenario::built_in_text("million-boxes")?.to_owned()
    } else {
        settings.push("world.duration=0.02005".to_owned());
        let at_rest = family.ends_with("asleep");
        settings.extend(at_rest.then(|| "pile.0.velocity_spread=0".to_owned()));
        [Scenario::built_in_text("sphere-bed")?, if at_rest { BALL } else { "" }].join("\n")
    };
    Scenario::parse(family, &text, &[&settings, overrides].concat())
}

/// The rungs whose piles have at most `most_bodies`, each with its family's name. `with_sleep` keeps the families that sleep.
pub(crate) fn scenes(most_bodies: u32, with_sleep: bool, overrides: &[String]) -> Result<Vec<Subject>> {
    let mut tile = Simulation::new(&scene("boxes-tumbling", SIZES[0], overrides)?, &Backend::Cpu.into())?;
    tile.advance((TUMBLED / tile.time_step()) as u64)?;
    let tile = Arc::new(Mutex::new(tile));
    let sizes = || SIZES.into_iter().filter(|size| 10 * size[0] * size[1] <= most_bodies);
    let families = FAMILIES.into_iter().filter(|family| with_sleep || !family.ends_with("asleep"));
    let rung = |(family, size): (&str, [u32; 2])| {
        let tile = family.ends_with("tumbling").then(|| tile.clone());
        Ok(Subject { name: family.to_owned(), scenario: scene(family, size, overrides)?, tile })
    };
    families.flat_map(|family| sizes().map(move |size| (family, size))).map(rung).collect()
}

#[derive(Serialize)]
pub(crate) struct Crossover {
    pub scenario: &'static str,
    /// From this many bodies the GPU is the faster; `None` if it is not at the largest size that both ran.
    pub bodies: Option<u32>,
    /// That size.
    pub largest: u32,
}

fn rates<'a>(timings: &'a [Timing], family: &'a str, backend: Backend) -> impl Iterator<Item = (f64, f64)> + 'a {
    let own = timings.iter().filter(move |timing| timing.scenario == family && timing.backend == backend);
    own.map(|timing| (f64::from(timing.bodies), timing.body_steps_per_second))
}

/// Where the GPU's rate over the CPU's last rises through 1, between sizes on logarithmic scales.
fn crossing(ratios: &[(f64, f64)]) -> Option<u32> {
    let Some(last_loss) = ratios.iter().rposition(|point| point.1 < 1.0) else { return Some(ratios.first()?.0 as u32) };
    let ((small, losing), (large, winning)) = (ratios[last_loss], *ratios.get(last_loss + 1)?);
    Some((small * (large / small).powf(losing.ln() / (losing / winning).ln())).round() as u32)
}

/// For each family that both back ends ran.
pub(crate) fn crossovers(timings: &[Timing]) -> Vec<Crossover> {
    let of_family = |scenario: &'static str| {
        let ratio = |(bodies, rate): (f64, f64)| {
            Some((bodies, rate / rates(timings, scenario, Backend::Cpu).find(|cpu| cpu.0 == bodies)?.1))
        };
        let ratios: Vec<(f64, f64)> = rates(timings, scenario, Backend::Gpu).filter_map(ratio).collect();
        Some(Crossover { scenario, bodies: crossing(&ratios), largest: ratios.last()?.0 as u32 })
    };
    FAMILIES.into_iter().filter_map(of_family).collect()
}

/// What `Backend::Auto` should go by.
pub(crate) fn evidence(timings: &[Timing], crossovers: &[Crossover]) -> Option<Evidence> {
    let (adapter, threads) = timings.iter().find_map(|timing| Some((timing.device.clone()?, timing.threads)))?;
    let awake = |family: usize| crossovers.iter().find(|crossover| crossover.scenario == FAMILIES[family]);
    let crossovers = [awake(0)?.bodies, awake(1)?.bodies];
    Some(Evidence { adapter: adapter.name, driver: adapter.driver, threads, crossovers })
}

pub(crate) fn plot(timings: &[Timing]) -> Plot {
    let mut plot =
        Plot::new("bench", "Speed against size", ["Bodies", "Body-steps a second, sleepers included"]).logarithmic();
    let device = if timings.iter().any(|timing| timing.software) { "software" } else { "GPU" };
    for (backend, label, mark) in [(Backend::Cpu, "CPU", Mark::Joined), (Backend::Gpu, device, Mark::Dashed)] {
        for family in FAMILIES.into_iter().filter(|family| rates(timings, family, backend).next().is_some()) {
            plot.add(format!("{}, {label}", family.replace('-', " ")), mark, rates(timings, family, backend));
        }
        plot.restart_colours();
    }
    plot
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crossover_is_where_the_gpu_takes_the_lead_for_good() {
        assert_eq!(crossing(&[(1e3, 0.1), (1e5, 10.0)]), Some(10_000));
        assert_eq!(crossing(&[(1e2, 3.0), (1e3, 0.5), (1e6, 4.0)]), Some(10_000));
        assert_eq!(crossing(&[(1e3, 2.0), (1e4, 5.0)]), Some(1000));
        assert_eq!(crossing(&[(1e3, 2.0), (1e4, 0.9)]), None);
    }
}
