//! The rigs to try next: what might mend one that failed, and what might cheapen one that passed. The likeliest is first.

use super::brief::Brief;
use super::dressing::Extra;
use super::estimate::{first_rig, g_per_fill, hardness, stronger_twin};
use super::rig::{Base, MOST_FILL, MOST_GAP, Rig};
use super::trial::{Cause, Trial};

/// The share of the limit that fill brings the worst peak so far to. Further trials will find a worse.
const AIMED: f64 = 0.85;

/// What some trials of one rig have shown.
pub(super) struct Lessons<'a> {
    brief: &'a Brief,
    rig: Rig,
    /// The greatest g before any bottoming out; or the g that stands for an injury measure that is nearer its limit.
    peak: f64,
    /// The rows that would just hold the furthest of them.
    rows: u32,
    /// Whether the hardest of them sank to the stronger base.
    met_base: bool,
}

impl<'a> Lessons<'a> {
    pub(super) fn new(brief: &'a Brief, rig: Rig, trials: &[Trial]) -> Self {
        let peak = brief.bearable_g() * trials.iter().map(|trial| trial.binding(brief).share()).fold(0.0, f64::max);
        let far = trials.iter().map(|trial| trial.strains(brief, rig.extent(brief))[2].1).fold(0.0, f64::max);
        let hardest = trials.iter().max_by(|a, b| a.peak_g().total_cmp(&b.peak_g()));
        let met_base = hardest.zip(rig.base).is_some_and(|(trial, base)| {
            trial.lowest < (f64::from(base.layers) + 0.15) * brief.stock[base.boxes].size.y
        });
        Self { brief, rig, peak, met_base, rows: (1.02 * far * f64::from(rig.rows)).ceil() as u32 }
    }

    /// With the fill that should bring the peak to what is aimed at; and with at least this change in it.
    fn refilled(&self, least: i32) -> Option<Rig> {
        let room = ((AIMED * self.brief.bearable_g() - self.peak) / g_per_fill(self.brief, self.rig.kind(self.brief)))
            .floor() as i32;
        let fill = (self.rig.fill as i32 + room.clamp(-12, 12).min(if least < 0 { least } else { i32::MAX }))
            .clamp(0, MOST_FILL as i32);
        (self.brief.is_a_jump() && (fill - self.rig.fill as i32) * least > 0)
            .then_some(Rig { fill: fill as u32, ..self.rig })
    }

    /// The next harder or softer box.
    fn next_box(&self, is_harder: bool) -> Option<usize> {
        let ratio = |sort: usize| {
            (hardness(self.brief, &self.brief.stock[sort]) / hardness(self.brief, self.rig.kind(self.brief))).ln()
        };
        let step = |sort: &usize| if is_harder { ratio(*sort) } else { -ratio(*sort) };
        (0..self.brief.stock.len()).filter(|sort| step(sort) > 0.03).min_by(|a, b| step(a).total_cmp(&step(b)))
    }

    /// With the first of these that may be added, or else taken away.
    fn changed(&self, extras: &[Extra], adds: bool) -> Option<Rig> {
        let extra =
            extras.iter().find(|extra| self.brief.may_change(**extra) && self.rig.dressing.has(**extra) != adds);
        extra.map(|extra| self.rig.toggled(*extra))
    }

    pub(super) fn repairs(&self, cause: Cause) -> Vec<Rig> {
        let (rig, is_a_jump) = (self.rig, self.brief.is_a_jump());
        let (wider, taller) = (Some(Rig { files: rig.files + 1, ..rig }), Some(Rig { layers: rig.layers + 1, ..rig }));
        let relaid = (rig.layers > 1).then_some(Rig { brick: !rig.brick, ..rig });
        let sparser = (rig.gap < MOST_GAP).then_some(Rig { gap: rig.gap + 1, ..rig });
        let softer = self.next_box(false).map(|boxes| first_rig(self.brief, boxes));
        let barer = self.changed(&[Extra::Mat, Extra::Cover, Extra::Sheets], false);
        let moves = match cause {
            // A deeper pile takes longer to slow it.
            Cause::Hard if self.met_base && rig.layers > 1 => vec![taller, self.refilled(-1), sparser, relaid],
            Cause::Hard if self.peak > 1.3 * self.brief.bearable_g() => vec![barer, self.refilled(-1), softer],
            Cause::Hard => {
                let earlier = (is_a_jump && rig.lead > 0).then(|| Rig { lead: rig.lead - 1, ..rig });
                // One more file moves the seam under the rider.
                vec![barer, self.refilled(-1), earlier, sparser, wider, softer, relaid, taller]
            }
            Cause::Deep => {
                let harder = self.next_box(true).filter(|_| self.peak < 0.85 * self.brief.bearable_g());
                let twin = stronger_twin(self.brief, rig.kind(self.brief));
                let based = twin.or(self.next_box(true)).filter(|_| rig.base.is_none() && rig.layers > 1);
                let based =
                    based.map(|boxes| Rig { base: Some(Base { boxes, layers: 1 }), layers: rig.layers - 1, ..rig });
                let denser = (rig.gap > 0).then(|| Rig { gap: rig.gap - 1, ..rig });
                let longer = (!is_a_jump).then_some(Rig { rows: rig.rows + 1, files: rig.files + 1, ..rig });
                let (on_twin, harder) =
                    (based.filter(|_| twin.is_some()), harder.map(|boxes| first_rig(self.brief, boxes)));
                let deeper = rig
                    .base
                    .filter(|_| !is_a_jump)
                    .map(|base| Rig { base: Some(Base { layers: base.layers + 1, ..base }), ..rig });
                // Under sheets the rider does not slip between the boxes, so only depth helps.
                let (sheeted, first) =
                    (self.changed(&[Extra::Sheets], true), taller.filter(|_| rig.dressing.has(Extra::Sheets)));
                vec![
                    first,
                    sheeted,
                    on_twin,
                    self.refilled(1),
                    wider,
                    longer,
                    denser,
                    harder,
                    taller,
                    relaid,
                    based,
                    deeper,
                ]
            }
            Cause::Far => {
                let longer = Rig { rows: self.rows.max(rig.rows + 1), ..rig };
                let lower = (is_a_jump && rig.height() > 2).then(|| Rig { layers: rig.layers - 1, ..longer });
                let heavier = self.refilled(1);
                let both = heavier.map(|heavier| Rig { fill: heavier.fill, ..longer });
                vec![both, Some(longer), heavier, lower, sparser]
            }
            Cause::Wide => vec![wider, relaid],
        };
        moves.into_iter().flatten().collect()
    }

    /// With more room in two ways at once. A taller pile slows the rider later, so it is made longer too.
    pub(super) fn enlargements(&self) -> Vec<Rig> {
        let rig = Rig { rows: self.rows.max(self.rig.rows), ..self.rig };
        let longer = Rig { rows: rig.rows + rig.rows.div_ceil(10), ..rig };
        vec![Rig { layers: rig.layers + 1, ..longer }, Rig { files: rig.files + 1, ..longer }]
    }

    pub(super) fn savings(&self) -> Vec<Rig> {
        let (rig, is_a_jump) = (self.rig, self.brief.is_a_jump());
        let trimmed = Rig { rows: if is_a_jump { self.rows.min(rig.rows) } else { rig.rows }, ..rig };
        let shorter = rig.rows - rig.rows.div_ceil(10);
        let moves = [
            Some(trimmed),
            rig.base.map(|_| Rig { base: None, layers: rig.height(), ..trimmed }),
            Some(Rig { files: rig.files - 1, ..trimmed }),
            Some(Rig { layers: rig.layers - 1, ..trimmed }),
            rig.base
                .filter(|base| base.layers > 1)
                .map(|base| Rig { base: Some(Base { layers: base.layers - 1, ..base }), ..trimmed }),
            self.refilled(1).map(|heavier| Rig { rows: shorter, ..heavier }),
            (is_a_jump && rig.gap < MOST_GAP).then_some(Rig { gap: rig.gap + 1, rows: shorter, ..rig }),
            (!is_a_jump).then_some(Rig { rows: shorter, ..rig }),
            self.next_box(false).map(|boxes| first_rig(self.brief, boxes)),
        ];
        moves.into_iter().flatten().filter(|rig| rig.rows * rig.layers * rig.files > 0).collect()
    }
}
