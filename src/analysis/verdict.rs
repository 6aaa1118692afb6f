//! A landing in words.

use super::Landing;

impl Landing {
    /// Each injury measure's name, its value and its limit.
    pub(crate) fn injury_measures(&self) -> [(&'static str, f64, f64); 3] {
        [("3 ms clip", self.clip_3ms_g, 60.0), ("HIC15", self.hic15, 700.0), ("DRI", self.dri, 17.7)]
    }

    /// What has gone wrong so far, to follow "the rider". It is empty if nothing has.
    pub(crate) fn failures(&self) -> String {
        let failures = [
            self.missed_pile.then(|| "missed the pile".to_owned()),
            self.exit_speed.map(|speed| format!("left the pile at {speed:.1} m/s")),
            self.bottoming_speed.map(|speed| format!("bottomed out at {speed:.1} m/s down")),
        ];
        failures.into_iter().flatten().collect::<Vec<_>>().join(" and ")
    }

    /// The names of the injury measures that are over their limits.
    pub(crate) fn exceeded(&self) -> Vec<&'static str> {
        self.injury_measures().iter().filter(|measure| measure.1 > measure.2).map(|measure| measure.0).collect()
    }

    /// Of a run that ended at `time`.
    pub(crate) fn verdict(&self, time: f64) -> String {
        let failures = self.failures();
        let unfinished = format!(
            "the landing is not complete: after {time:.2} s the rider has not come to rest, and moves at {:.1} m/s",
            self.final_speed
        );
        let outcome = match (self.complete && self.settled, failures.is_empty()) {
            (true, true) => {
                format!("STOPPED in {:.1} m, without bottoming out or leaving the pile.", self.stopping_distance)
            }
            (true, false) => format!("NOT STOPPED by the pile: the rider {failures}."),
            (false, true) => format!("NOT STOPPED: {unfinished}. Lengthen world.duration to see how it ends."),
            (false, false) => format!("NOT STOPPED: {unfinished}. It {failures}."),
        };
        let exceeded = self.exceeded();
        let harm = if exceeded.is_empty() {
            String::new()
        } else {
            format!(" OVER THE INJURY LIMIT for {}.", exceeded.join(", "))
        };
        format!("{outcome} Peak {:.1} g.{harm}", self.peak_g)
    }
}
