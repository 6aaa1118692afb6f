//! The results of a regatta.

use crate::error::Result;
use crate::regatta::Fleet;
use crate::regatta::records::{HEADLAND, NEVER};
use crate::simulation::Simulation;
use serde::Serialize;

/// A regatta up to the present step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Race {
    /// The boats that have sailed the course rightly, and crossed the line with no turns owed.
    pub finishers: u32,
    /// How often two boats have touched.
    pub contacts: u32,
    /// Every boat: the finishers in their order, and then the rest by how far they have got.
    pub results: Vec<Placing>,
}

/// One boat's race. Times are in seconds from the gun.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Placing {
    /// Her place in the fleet, from 0.
    #[serde(skip)]
    pub(crate) number: usize,
    /// Her tracked name.
    pub boat: String,
    /// When she finished, if she has.
    pub time: Option<f64>,
    /// Her fouls, and the marks that she has touched.
    pub penalties: u32,
    /// The number of the rule that she last broke.
    pub last_rule: Option<u32>,
    /// The penalty turns that she has yet to take.
    pub turns_owed: u32,
    /// When she started, if she has.
    pub start: Option<f64>,
    /// The marks and gates that she has passed.
    pub marks: u32,
    /// How often she has touched another boat.
    pub contacts: u32,
    /// How often she has capsized.
    pub capsizes: u32,
}

impl Race {
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Option<Self>> {
        let Some(regatta) = simulation.regatta.clone() else { return Ok(None) };
        let state = simulation.state()?;
        let (fleet, course) = (Fleet::of(&state.controller_state), &regatta.course);
        let time = |time: f32| (time != NEVER).then(|| (f64::from(time) * 100.0).round() / 100.0);
        let placing = |number: usize| {
            let (log, boat) = (&fleet.logs[number], &fleet.boats[number]);
            let passed = course.route[..log.leg.min(course.last_leg) as usize].iter().skip(1);
            Placing {
                number,
                boat: format!("boat{}", number + 1),
                time: time(log.finished_at),
                penalties: log.penalties,
                last_rule: (log.rule > 0).then_some(log.rule),
                turns_owed: log.owed,
                start: time(log.started_at),
                marks: passed.filter(|waypoint| waypoint.kind != HEADLAND).count() as u32,
                contacts: log.contacts,
                capsizes: boat.capsizes,
            }
        };
        let results: Vec<Placing> = regatta.order(&fleet).into_iter().map(placing).collect();
        Ok(Some(Self {
            finishers: results.iter().filter(|placing| placing.time.is_some()).count() as u32,
            contacts: results.iter().map(|placing| placing.contacts).sum::<u32>().div_ceil(2),
            results,
        }))
    }
}

/// Minutes and seconds.
pub(crate) fn race_clock(seconds: f64) -> String {
    let tenths = (10.0 * seconds.abs()).round() as u64;
    format!("{}{}:{:02}.{}", if seconds < 0.0 { "-" } else { "" }, tenths / 600, tenths % 600 / 10, tenths % 10)
}
