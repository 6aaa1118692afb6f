//! Keeps the score of a verification: the worst of each pass, and the first difference.

use super::{Comparison, Difference};
use crate::model::Model;
use crate::model::constants::NONE;
use crate::scenario::Scene;
use glam::{DVec3, Vec3};
use std::sync::Arc;

pub(super) const FORCE_TOLERANCE: f32 = 1e-3;
pub(super) const STATE_TOLERANCE: f32 = 1e-5;

/// One quantity on both back ends.
pub(super) struct Reading {
    name: &'static str,
    /// The CPU's, and the GPU's.
    values: [DVec3; 2],
    is_scalar: bool,
    tolerance: f64,
}

impl Reading {
    pub(super) fn precise(name: &'static str, values: [DVec3; 2], tolerance: f32) -> Self {
        Self { name, values, is_scalar: false, tolerance: tolerance.into() }
    }

    pub(super) fn vector(name: &'static str, values: [Vec3; 2], tolerance: f32) -> Self {
        Self::precise(name, values.map(Vec3::as_dvec3), tolerance)
    }

    pub(super) fn scalar(name: &'static str, values: [impl Into<f64>; 2], tolerance: f32) -> Self {
        Self { is_scalar: true, ..Self::precise(name, values.map(|value| DVec3::X * value.into()), tolerance) }
    }

    /// The difference over the tolerance.
    pub(super) fn share(&self) -> f64 {
        match self.values[0].distance(self.values[1]) {
            0.0 => 0.0,
            difference if difference.is_nan() => f64::INFINITY,
            difference => difference / self.tolerance,
        }
    }

    fn describe(&self) -> String {
        let [cpu, gpu] = self
            .values
            .map(|value| if self.is_scalar { (value.x as f32).to_string() } else { value.as_vec3().to_string() });
        format!("{} is {cpu} on the CPU and {gpu} on the GPU, and may differ by {:.1e}", self.name, self.tolerance)
    }
}

pub(super) struct Judge {
    pub scene: Arc<Scene>,
    pub model: Arc<Model>,
    pub step: u64,
    pub passes: Vec<Comparison>,
    pub difference: Option<Difference>,
    current: usize,
}

impl Judge {
    pub(super) fn new(scene: Arc<Scene>, model: Arc<Model>) -> Self {
        Self { scene, model, step: 0, passes: Vec::new(), difference: None, current: 0 }
    }

    /// What follows belongs to this pass.
    pub(super) fn begin(&mut self, pass: &str, tolerance: &str) {
        self.current = self.passes.iter().position(|known| known.pass == pass).unwrap_or(self.passes.len());
        if self.current == self.passes.len() {
            self.passes.push(Comparison {
                pass: pass.to_owned(),
                tolerance: tolerance.to_owned(),
                compared: 0,
                borderline: 0,
                worst: 0.0,
            });
        }
    }

    /// Weighs the readings of a body, or of a pair if there is a `partner`.
    pub(super) fn weigh(&mut self, id: u32, partner: Option<u32>, readings: &[Reading]) {
        let worst = readings.iter().map(Reading::share).fold(0.0, f64::max);
        let pass = &mut self.passes[self.current];
        pass.compared += 1;
        pass.worst = pass.worst.max(worst.min(1e9));
        if let Some(reading) = readings.iter().find(|reading| reading.share() > 1.0) {
            self.fail(id, partner, &reading.describe());
        }
    }

    pub(super) fn excuse(&mut self) {
        self.passes[self.current].borderline += 1;
    }

    /// Keeps the first pass's difference at the lowest id.
    pub(super) fn fail(&mut self, id: u32, partner: Option<u32>, what: &str) {
        let pass = &self.passes[self.current].pass;
        if self.difference.as_ref().is_some_and(|first| first.pass != *pass || first.body <= id) {
            return;
        }
        let name = |id: u32| match id {
            _ if id != NONE && id >= self.model.setup.bodies => format!("a body that does not exist ({id})"),
            _ => self.scene.describe(id),
        };
        let subject = partner.map_or_else(|| name(id), |partner| format!("{} and {}", name(id), name(partner)));
        self.difference =
            Some(Difference { step: self.step, pass: pass.clone(), body: id, detail: format!("{subject}: {what}") });
    }
}
