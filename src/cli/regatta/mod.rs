//! A regatta's results in words, and `crumple polar`.

mod polar;

pub(super) use polar::Polar;

use super::terminal::headed;
use crate::analysis::regatta::{Placing, Race, race_clock};

pub(super) fn results(race: &Race) -> String {
    let row = |(place, boat): (u32, &Placing)| {
        let rule = boat.last_rule.map_or(String::new(), |rule| format!(" (rule {rule})"));
        let unfinished = match boat.start {
            None => "did not start".to_owned(),
            Some(_) => format!("did not finish; marks rounded: {}, turns owed: {}", boat.marks, boat.turns_owed),
        };
        let (place, time) = boat.time.map_or((String::new(), unfinished), |time| (place.to_string(), race_clock(time)));
        vec![place, boat.boat.clone(), time, format!("{}{rule}", boat.penalties), boat.capsizes.to_string()]
    };
    let Race { finishers, contacts, results } = race;
    let table = headed(&["Place", "Boat", "Time", "Penalties", "Capsizes"], (1..).zip(results).map(row));
    let limit = if *finishers as usize == results.len() { "" } else { " within the time limit, `world.duration`" };
    format!("{finishers} of {} boats finished{limit}. Contacts between boats: {contacts}.\n\n{table}\n", results.len())
}
