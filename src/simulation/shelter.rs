//! Has shelter worked out when it is due, and reads from it the overpressure at a named body.

use super::Simulation;
use crate::error::Result;
use crate::model::constants::SOUND_SPEED;
use crate::model::kinney_graham::blast_overpressure;
use crate::model::layout::{Exposure, Source};

/// Fronts that reach a body within this many seconds, for each cube root of a kilogram, are taken to peak together.
const TOGETHER: f32 = 1e-3;

impl Simulation {
    /// Before a step.
    pub(super) fn shelter(&mut self) -> Result<()> {
        let step = self.engine.step();
        let has_new_bodies = self.breakages().any(|each| each.0 == step);
        self.shelter_from(&self.model.sources_due(step, has_new_bodies))
    }

    pub(super) fn shelter_from(&mut self, sources: &[Source]) -> Result<()> {
        for source in sources {
            self.latest = None;
            self.pool.run(|| self.engine.shelter(source))?;
        }
        Ok(())
    }

    /// The peak side-on overpressure at a body so far, in Pa: after shelter, and with none.
    pub(super) fn overpressures(&mut self, id: u32) -> Result<[f64; 2]> {
        let (model, step) = (self.model.clone(), self.engine.step());
        let blasts = model.shelters().filter(|each| each.source.size > 0.0 && each.steps.start < step);
        let sources = Vec::from_iter(blasts.map(|each| each.source_at(step, &model)));
        if sources.is_empty() {
            return Ok([0.0; 2]);
        }
        let exposures = self.engine.exposures(&Vec::from_iter(sources.iter().map(|each| each.first_exposure + id)))?;
        let peak = |distance: fn(&Exposure) -> f32| {
            let fronts = sources.iter().zip(exposures.iter().map(distance));
            let arrived = fronts.filter(|(source, distance)| *distance > 0.0 && *distance <= source.front);
            // How long ago each arrived, for how long it counts, and its peak.
            let peaks = Vec::from_iter(arrived.map(|(Source { front, size, .. }, distance)| {
                ((front - distance) / SOUND_SPEED, TOGETHER * size.max(1.0), blast_overpressure(distance / size))
            }));
            let sum_at = |ago: f32| {
                peaks.iter().filter(|each| (0.0..=each.1).contains(&(each.0 - ago))).map(|each| each.2).sum::<f32>()
            };
            f64::from(peaks.iter().map(|each| sum_at(each.0)).fold(0.0, f32::max))
        };
        Ok([peak(|each| each.nearest_seen), peak(|each| each.nearest)])
    }
}
