//! Flat-coloured triangles and labels, made on the host, that stand in for the bodies of a regatta, or show a blast.

use super::palette::Colour;
use crate::error::Result;
use crate::scenario::rig::Cord;
use crate::simulation::Simulation;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable, Serialize, Deserialize)]
pub(super) struct Vertex {
    pivot: Vec3,
    /// From afar the part is enlarged about its pivot, so that a metre of it takes this many pixels.
    least_pixels: f32,
    offset: Vec3,
    colour: [u8; 4],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scenery {
    pub(super) vertices: Vec<Vertex>,
    pub labels: Vec<(Vec3, String)>,
    /// The centre of each body, any of which the camera may follow.
    pub centres: Vec<Vec3>,
    /// The lines of the leader board, each with its boat's colour.
    pub board: Vec<(Option<Colour>, String)>,
}

/// Adds shapes to a scenery, in axes of its own.
pub(super) struct Brush<'a> {
    pub scenery: &'a mut Scenery,
    pub pivot: Vec3,
    pub least_pixels: f32,
    pub axes: Affine3A,
}

impl Scenery {
    /// At this step. The cords are the scene's.
    pub(crate) fn of(simulation: &mut Simulation, cords: &[Cord]) -> Result<Self> {
        if simulation.scene.race.is_some() {
            let state = simulation.state()?;
            return Ok(super::regatta::scenery(simulation, &state).unwrap_or_default());
        }
        let mut scenery = match simulation.scene.forces.explosions.is_empty() {
            true => super::regions::scenery(&simulation.scene),
            false => super::blast::scenery(simulation),
        };
        if !cords.is_empty() {
            super::cords::add(&mut scenery, cords, simulation)?;
        }
        Ok(scenery)
    }

    pub(super) fn brush(&mut self, pivot: Vec3, least_pixels: f32, axes: Affine3A) -> Brush<'_> {
        Brush { scenery: self, pivot, least_pixels, axes }
    }
}

impl Brush<'_> {
    /// A fan from the first corner. It is seen from both sides.
    pub(super) fn face(&mut self, corners: &[Vec3], [red, green, blue]: Colour) {
        let (pivot, least_pixels, colour) = (self.pivot, self.least_pixels, [red, green, blue, u8::MAX]);
        let fan = corners[1..].windows(2).flat_map(|edge| [corners[0], edge[0], edge[1]]);
        let vertex = |corner: Vec3| Vertex { pivot, least_pixels, offset: self.axes.transform_point3(corner), colour };
        self.scenery.vertices.extend(fan.map(vertex));
    }

    /// The sides between two rings of as many corners.
    pub(super) fn wall(&mut self, [low, high]: [&[Vec3]; 2], colour: Colour) {
        for (at, next) in (0..low.len()).map(|at| (at, (at + 1) % low.len())) {
            self.face(&[low[at], low[next], high[next], high[at]], colour);
        }
    }

    /// A six-sided rod, with this radius at each end.
    pub(super) fn rod(&mut self, ends: [Vec3; 2], radii: [f32; 2], colour: Colour) {
        let (first, second) = (ends[1] - ends[0]).normalize_or(Vec3::Y).any_orthonormal_pair();
        let rings = [0, 1].map(|end| {
            let turns = [0.0_f32, 1.0, 2.0, 3.0, 4.0, 5.0].map(|sixth| (sixth * std::f32::consts::FRAC_PI_3).sin_cos());
            turns.map(|(sine, cosine)| ends[end] + (first * cosine + second * sine) * radii[end])
        });
        self.wall([&rings[0], &rings[1]], colour);
        self.face(&rings[1], colour);
    }
}
