//! What the answer rests on, in words and as a table.

use crate::output::report::html::{list, table};
use crate::study::design::uncertainty::{Doubt, End, Uncertainty};
use itertools::Itertools;

impl Uncertainty {
    /// To follow the verdict. It is empty if the rig holds over every range.
    pub(super) fn caveat(&self) -> String {
        match self.failing().map(|doubt| &doubt.name).join("; ") {
            names if names.is_empty() => names,
            names => format!(
                " BUT IT FAILS within what is uncertain about the boxes: {names}. Test the boxes before you build it."
            ),
        }
    }

    pub(super) fn answer(&self) -> String {
        let Some(Doubt { name, change, test, .. }) = self.keys.first() else { return String::new() };
        let others = self.failing().filter(|doubt| doubt.test != *test).unique_by(|doubt| doubt.test);
        let others =
            others.map(|doubt| format!(" It also fails for {}: {}.", doubt.name, doubt.test.to_lowercase())).join("");
        format!("{name} moves the peak most, by {change:+.1} g. To settle it: {}.{others}", test.to_lowercase())
    }

    pub(super) fn html(&self) -> Option<String> {
        let row = |(doubt, end): (&Doubt, &End)| {
            vec![
                doubt.name.clone(),
                if doubt.is_fitted { "fitted" } else { "assumed" }.to_owned(),
                format!("{:.2e}", end.value).parse::<f64>().unwrap_or(end.value).to_string(),
                format!("{:+.1}", end.peak_g - self.peak_g),
                format!("{:.0}", end.hic15),
                end.failure.as_ref().map_or("held".to_owned(), |failure| format!("FAILED: {failure}")),
            ]
        };
        let rows = self.keys.iter().flat_map(|doubt| doubt.ends.iter().map(move |end| row((doubt, end))));
        let settled =
            |test: &str| self.keys.iter().filter(|doubt| doubt.test == test).map(|doubt| &doubt.name).join(", ");
        let tests = self
            .keys
            .iter()
            .map(|doubt| doubt.test)
            .unique()
            .map(|test| format!("For {}: {}.", settled(test), test.to_lowercase()));
        let entries =
            if self.entries == 1 { "the planned entry" } else { "the worse of the planned entry and a hard one" };
        self.keys.first().map(|_| format!(
            "<h2>What the answer rests on</h2><p>Each row puts one value of the board at an end of its range, and gives {entries}. With nothing \
             changed the peak is {:.1} g. The value that moves the peak most is first. A pile is chaotic, so a change of a g or two may be chance; \
             and several values may be out at once.</p>{}<p>These tests would settle them:</p>{}",
            self.peak_g,
            table(&["Value", "Range", "At", "Change in peak, g", "HIC15", "Outcome"], rows), list(tests)
        ))
    }
}
