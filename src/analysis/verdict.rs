//! The verdict on a landing, and its words.

use super::injury::{CLIP_LIMIT, DRI_LIMIT, HEAD_CLIP_LIMIT, HIC_LIMIT, PELVIS_LIMIT};
use super::{Landing, Region};
use crate::scenario::Scene;
use crate::scenario::units::Units;
use itertools::Itertools;

/// Over the first share of the rider's energy, the ground did the stopping. Over the second, the verdict gives it.
pub(crate) const GROUND_STOPS: f64 = 0.5;
const GROUND_HELPS: f64 = 0.1;

impl Landing {
    /// Whether the rig did its job: the pile brought the rider to rest within every injury limit, without bottoming out,
    /// with nothing still to strike it, and in a run that no warning casts doubt on.
    pub fn stopped(&self) -> bool {
        self.is_over() && self.failures(&Units::SI).is_empty() && self.exceeded.is_empty() && !self.doubtful
    }

    pub(crate) fn is_over(&self) -> bool {
        self.complete && self.settled && self.incoming.is_none() && !self.pending
    }

    /// Each injury measure's name, its value and its limit.
    pub(crate) fn injury_measures(&self) -> Vec<(&'static str, f64, f64)> {
        let own = [
            ("3 ms clip", self.clip_3ms_g, CLIP_LIMIT),
            ("HIC15", self.hic15, HIC_LIMIT),
            ("DRI", self.dri, DRI_LIMIT),
        ];
        let of_head = self.head.map(|head| ("head 3 ms clip", head.clip_3ms_g, HEAD_CLIP_LIMIT));
        own.into_iter()
            .chain(of_head)
            .chain(self.pelvis.map(|pelvis| ("pelvis peak", pelvis.peak_g, PELVIS_LIMIT)))
            .collect()
    }

    pub(crate) fn is_stopped_by_ground(&self) -> bool {
        self.complete && self.ground_share > GROUND_STOPS
    }

    /// What has gone wrong so far, to follow "the rider". It is empty if nothing has.
    pub(crate) fn failures(&self, units: &Units) -> String {
        let failures = [
            (self.missed_pile && self.complete).then(|| "missed the pile".to_owned()),
            self.exit_speed.map(|speed| format!("left the pile at {}", units.speed.show(speed, 1))),
            self.bottoming_speed.map(|speed| format!("bottomed out at {}", units.speed.show(speed, 1))),
            self.crushed.then(|| format!("was crushed between bodies with {:.0} times its weight", self.compression_g)),
            self.is_stopped_by_ground().then(|| format!("lost {} to the ground's friction", self.share_of_energy())),
        ];
        failures.into_iter().flatten().join(" and ")
    }

    fn share_of_energy(&self) -> String {
        format!("{:.0}% of its energy", 100.0 * self.ground_share)
    }

    pub(super) fn warning(&self, scene: &Scene) -> Option<String> {
        let advice = if scene.has_wheels { "" } else { "; if it has wheels, set `rider.wheels = true`" };
        let percent = 100.0 * self.ground_share;
        (self.ground_share > GROUND_STOPS && (self.complete || !scene.has_wheels)).then(|| {
            format!(
                "friction on the ground, and not the pile, took {percent:.0}% of the energy that the rider lost{advice}"
            )
        })
    }

    /// Of a run that ended at `time`. Only a landing that is `stopped` begins with that word.
    pub(crate) fn verdict(&self, time: f64, units: &Units) -> String {
        let (failures, path) = (self.failures(units), units.length.show(self.stopping_distance, 1));
        let harm = format!("OVER THE INJURY LIMIT for {}", self.exceeded.join(", "));
        let peak = format!("Peak {:.1} g.", self.peak_g);
        let outcome = match () {
            () if !self.is_over() => self.unfinished(time, &failures, units),
            () if !failures.is_empty() => format!("NOT STOPPED by the pile: the rider {failures}."),
            () if !self.exceeded.is_empty() => {
                return format!("{harm}: the rider came to rest in {path}, but too harshly. {peak}");
            }
            () if self.doubtful => {
                format!(
                    "NOT TO BE TRUSTED: the rider came to rest in {path}, but the run is doubtful; see its warnings."
                )
            }
            () if self.ground_share > GROUND_HELPS => format!(
                "STOPPED in {path}, without bottoming out or leaving the pile, but the ground's friction took {}.",
                self.share_of_energy()
            ),
            () => format!("STOPPED in {path}, without bottoming out or leaving the pile."),
        };
        if self.exceeded.is_empty() { format!("{outcome} {peak}") } else { format!("{outcome} {peak} {harm}.") }
    }

    fn unfinished(&self, time: f64, failures: &str, units: &Units) -> String {
        let cause = match &self.incoming {
            Some(body) => format!("{} still moves, and could strike the rider", body.replace(char::is_control, " ")),
            None if self.settled && self.pending => "a push, an explosion or a shattering is not yet over".to_owned(),
            None if self.complete => "the rider is slow, but has not settled".to_owned(),
            None => format!("the rider has not come to rest, and moves at {}", units.speed.show(self.final_speed, 1)),
        };
        let more = match () {
            () if !failures.is_empty() => format!("It {failures}."),
            () if self.missed_pile => "It has touched no box. Lengthen world.duration to see how it ends.".to_owned(),
            () => "Lengthen world.duration to see how it ends.".to_owned(),
        };
        format!("NOT STOPPED: the landing is not complete: after {time:.2} s {cause}. {more}")
    }

    /// The measures, each with a label.
    pub(crate) fn rows(&self, units: &Units) -> Vec<(&'static str, String)> {
        let answer = |speed: Option<f64>| {
            speed.map_or("no".to_owned(), |speed| format!("yes, at {}", units.speed.show(speed, 1)))
        };
        let peak = match self.bottomed_out {
            false => format!("{:.1} g", self.peak_g),
            true => format!(
                "{:.1} g before bottoming out; {:.1} g in all, which is only a rough figure for so hard a blow",
                self.cushioned_peak_g, self.peak_g
            ),
        };
        let path = format!(
            "{} from first contact and {} deep, ending at {}",
            units.length.show(self.stopping_distance, 1),
            units.length.show(self.depth, 2),
            units.speed.show(self.final_speed, 1)
        );
        let measure = |(name, value, limit): (&str, f64, f64)| {
            format!("{name} {value:.1} ({}limit {limit})", if value > limit { "OVER the " } else { "" })
        };
        let regions = [("Head", self.head), ("Chest", self.chest), ("Pelvis", self.pelvis)].into_iter().filter_map(
            |(name, region)| {
                let Region { peak_g, clip_3ms_g, hic15 } = region?;
                Some((name, format!("peak {peak_g:.1} g, 3 ms clip {clip_3ms_g:.1} g, HIC15 {hic15:.0}")))
            },
        );
        let rows = [
            ("Peak", peak),
            ("Bottomed out", answer(self.bottoming_speed)),
            ("Left the pile", answer(self.exit_speed)),
            ("Path", path),
            ("Ground friction", format!("took {:.0}% of the energy that the rider lost", 100.0 * self.ground_share)),
            ("Injury measures", self.injury_measures().into_iter().map(measure).join(", ")),
        ];
        rows.into_iter().chain(regions).collect()
    }
}
