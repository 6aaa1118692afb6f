//! Lines that are drawn over the picture: the contact forces, and a body's trail.

use super::palette::{Colour, FORCE, TRAIL};
use crate::analysis::TrackPoint;
use crate::error::Result;
use crate::model::constants::{MESH, NONE, SPHERE};
use crate::model::layout::{Pair, Pose};
use crate::simulation::Simulation;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The most contacts that are shown, and the least force as a share of the strongest.
const MOST_CONTACTS: usize = 3000;
const LEAST_SHARE: f32 = 0.01;
/// In points.
const WIDEST_FORCE: f32 = 6.0;
const TRAIL_WIDTH: f32 = 2.5;
/// A line goes to the surface of a box that is this many times as large as the other body, and else to its centre.
const LARGE: f32 = 2.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable, Serialize, Deserialize)]
pub(crate) struct Line {
    start: Vec3,
    /// In points.
    width: f32,
    end: Vec3,
    colour: [u8; 4],
}

impl Line {
    fn new([start, end]: [Vec3; 2], width: f32, [red, green, blue]: Colour) -> Self {
        Self { start, width, end, colour: [red, green, blue, 220] }
    }
}

/// The force network: a line for each strong contact, whose width goes as the root of its elastic force.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Forces {
    pub(super) lines: Vec<Line>,
    /// In N.
    pub(super) strongest: f32,
}

impl Forces {
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Self> {
        let (state, model) = (simulation.state()?, &simulation.model);
        let is = |pose: &Pose, flag| model.body_types[pose.body_type as usize].is(flag);
        let ends = |pair: &Pair| {
            let [a, b] = [pair.a, pair.b].map(|slot| state.poses.get(slot as usize));
            let (small, large) = match (a?, b) {
                (a, Some(b)) if a.half.length() > b.half.length() => (b, a),
                (a, b) => (a, b.unwrap_or(a)),
            };
            let [centre, other] = [small, large].map(|pose| pose.position(model.setup.unit));
            let (centre, apart) = (centre.as_vec3(), model.period.shortest(centre - other).as_vec3());
            let surface = || large.orientation * (large.orientation.conjugate() * apart).clamp(-large.half, large.half);
            match large.half.length() > LARGE * small.half.length() && !is(large, SPHERE) {
                _ if is(small, MESH) || is(large, MESH) => None,
                _ if pair.b == NONE => Some([centre, centre.with_y(0.0)]),
                true => Some([centre, centre - apart + surface()]),
                false => Some([centre, centre - apart]),
            }
        };
        let strong = state.pairs.iter().k_largest_by(MOST_CONTACTS, |a, b| a.elastic.total_cmp(&b.elastic));
        let shown = Vec::from_iter(strong.filter_map(|pair| Some((ends(pair)?, pair.elastic))));
        let strongest = shown.first().map_or(0.0, |first| first.1);
        let lines = shown.into_iter().filter(|each| each.1 > LEAST_SHARE * strongest);
        let lines = lines.map(|(ends, force)| Line::new(ends, WIDEST_FORCE * (force / strongest).sqrt(), FORCE));
        Ok(Self { lines: lines.collect(), strongest })
    }
}

/// The path of a body's centre up to this time.
pub(crate) fn trail(points: &[TrackPoint], until: f64) -> impl Iterator<Item = Line> {
    let passed = points.iter().take_while(move |point| point.time <= until).map(|point| point.position);
    passed.tuple_windows().map(|(start, end)| Line::new([start, end], TRAIL_WIDTH, TRAIL))
}
