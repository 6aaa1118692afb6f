//! A group of like bodies: a pile, one body, or the fragments of one size.

use super::mesh::Surface;
use super::{Drive, Region, Shape};
use crate::error::InputError;
use glam::{DQuat, DVec3, UVec3};
use std::ops::Range;
use std::sync::Arc;

/// How one body starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launched {
    pub centre: DVec3,
    pub orientation: DQuat,
    pub velocity: DVec3,
}

/// Where fragments come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A cloud with this centre.
    Cloud(DVec3),
    /// The body with this id. Until it shatters they are absent, and their starts are as if it did so at once.
    Body(u32),
}

/// What fragments have in place of a lattice.
#[derive(Debug)]
pub(crate) struct Scatter {
    origin: Origin,
    starts: Vec<Launched>,
    /// The least and the greatest along each axis.
    centres: (DVec3, DVec3),
    velocities: (DVec3, DVec3),
}

/// What a body is a part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    /// Nothing.
    Whole,
    /// A sheet. One in a pile has that pile's first id, and the layer that it lies on.
    Tile { rests_on: Option<(u32, u32)> },
    /// The mat with this index. Its sides toward +x, -x, +z and -z are `inner` if another tile is there.
    Foam { mat: u32, inner: [bool; 4] },
    /// A person. It gives by this depth per pressure, in m/Pa.
    Segment { compliance: f64 },
    /// What a person rides.
    Machine,
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// The table that made it, such as `pile.0`.
    pub table: String,
    pub name: Option<String>,
    pub first_id: u32,
    pub shape: Shape,
    /// Full size; a sphere's diameter on each axis.
    pub size: DVec3,
    pub material: usize,
    pub mass: f64,
    /// The part of the mass that lies in thin walls.
    pub wall_mass: f64,
    pub first_centre: DVec3,
    pub count: UVec3,
    pub pitch: DVec3,
    /// The shift of every other layer along x.
    pub stagger: f64,
    pub is_pile: bool,
    /// The thickness of the sheets between its layers, which is part of its pitch.
    pub lining: f64,
    pub part: Part,
    pub orientation: DQuat,
    /// Of a fixed body, it is that of a conveyor's surface.
    pub velocity: DVec3,
    pub velocity_spread: f64,
    /// Of a driven body, it is as long as the greatest spin.
    pub spin: DVec3,
    pub fixed: bool,
    pub turns: bool,
    pub scatter: Option<Arc<Scatter>>,
    pub imported: Option<Imported>,
    pub drive: Option<Arc<Drive>>,
    /// Of a mesh.
    pub surface: Option<Arc<Surface>>,
    /// Where their centres appear, if it stands for bodies that a source will pour.
    pub region: Option<Arc<Region>>,
}

/// What a row says besides what a `[[body]]` could.
#[derive(Clone, Debug)]
pub(crate) struct Imported {
    pub line: u64,
    /// It has a `state`, so it is taken to be from a run, in which bodies sink into each other.
    pub is_from_a_run: bool,
    /// If it has been crushed: its present size, and whether it is compacted.
    pub crushed: Option<(DVec3, bool)>,
}

impl Group {
    /// Fragments like this body, with these starts.
    pub(super) fn scattered(self, origin: Origin, starts: Vec<Launched>) -> Self {
        let span = |part: fn(&Launched) -> DVec3| {
            starts.iter().map(part).fold((DVec3::MAX, DVec3::MIN), |(low, high), each| (low.min(each), high.max(each)))
        };
        let (centres, velocities) = (span(|start| start.centre), span(|start| start.velocity));
        Self {
            first_centre: starts[0].centre,
            count: UVec3::new(starts.len() as u32, 1, 1),
            pitch: self.size,
            is_pile: true,
            velocity: starts[0].velocity,
            scatter: Some(Arc::new(Scatter { origin, starts, centres, velocities })),
            ..self
        }
    }

    /// The error for a key that names none of these.
    pub(super) fn unnamed(groups: &[Self], key: String, name: &str) -> InputError {
        let error = InputError::at(key, format!("no body is named `{name}`"));
        let mut names = groups.iter().filter_map(|group| group.name.as_deref()).take(50).peekable();
        if names.peek().is_none() { error.help("give a [[body]] that `name`") } else { error.suggest(name, names) }
    }

    /// The one of these that has this body.
    pub(super) fn holding(groups: &[Self], id: u32) -> &Self {
        &groups[Self::index_of(groups, id)]
    }

    pub(crate) fn index_of(groups: &[Self], id: u32) -> usize {
        groups.partition_point(|group| group.first_id <= id) - 1
    }

    pub(crate) fn is_fragment(&self) -> bool {
        self.scatter.is_some()
    }

    /// `None` unless they are fragments.
    pub(crate) fn origin(&self) -> Option<Origin> {
        self.scatter.as_ref().map(|scatter| scatter.origin)
    }

    /// Whether it is a fragment of a body that shatters.
    pub(crate) fn is_shard(&self) -> bool {
        matches!(self.origin(), Some(Origin::Body(_)))
    }

    /// Before any spread of its velocity, or sinking under its load.
    pub(crate) fn start(&self, id: u32) -> Launched {
        match &self.scatter {
            Some(scatter) => scatter.starts[(id - self.first_id) as usize],
            None => {
                Launched { centre: self.centre(self.place(id)), orientation: self.orientation, velocity: self.velocity }
            }
        }
    }

    /// The least and the greatest along each axis, at the start.
    pub(crate) fn velocities(&self) -> (DVec3, DVec3) {
        if let Some(drive) = &self.drive {
            // What it strikes leaves at up to twice its speed.
            return (DVec3::ZERO, 2.0 * drive.top_velocity());
        }
        let spread = (self.velocity - self.velocity_spread, self.velocity + self.velocity_spread);
        self.scatter.as_ref().map_or(spread, |scatter| scatter.velocities)
    }

    /// The greatest at the start.
    pub(crate) fn speed(&self) -> f64 {
        match &self.scatter {
            Some(scatter) => scatter.starts.iter().map(|start| start.velocity.length()).fold(0.0, f64::max),
            None if self.drive.is_some() => self.velocities().1.length(),
            None => (self.velocity.abs() + self.velocity_spread).length(),
        }
    }

    /// In its lattice, as if no layer were shifted.
    pub(super) fn nearest_place(&self, point: DVec3) -> UVec3 {
        ((point - self.first_centre) / self.pitch).round().clamp(DVec3::ZERO, (self.count - 1).as_dvec3()).as_uvec3()
    }

    /// From a point to the nearest centre, at the start.
    pub(crate) fn nearest(&self, point: DVec3) -> f64 {
        match &self.scatter {
            Some(scatter) => scatter.starts.iter().map(|start| start.centre.distance(point)).fold(f64::MAX, f64::min),
            None => self.centre(self.nearest_place(point)).distance(point),
        }
    }

    pub(crate) fn len(&self) -> u32 {
        self.count.element_product()
    }

    /// Whether it is a pile whose layers lie on each other, with no motion up or down.
    pub(super) fn is_stacked(&self) -> bool {
        self.is_pile
            && !self.is_fragment()
            && (self.pitch.y == self.size.y + self.lining || self.count.y == 1)
            && self.velocity.y == 0.0
            && self.velocity_spread == 0.0
    }

    /// Whether it is one tile of a sheet or a mat.
    pub(crate) fn is_tile(&self) -> bool {
        matches!(self.part, Part::Tile { .. } | Part::Foam { .. })
    }

    /// Whether it is fixed, and neither driven nor a conveyor.
    pub(crate) fn is_still(&self) -> bool {
        self.fixed && self.drive.is_none() && self.velocity == DVec3::ZERO
    }

    /// How a message names it.
    pub(crate) fn describe(&self) -> String {
        format!("`{}`", self.name.as_ref().unwrap_or(&self.table))
    }

    pub(crate) fn ids(&self) -> Range<u32> {
        self.first_id..self.first_id + self.len()
    }

    /// A body's row, layer and file. Ids run up a column, then across z, then along x.
    pub(crate) fn place(&self, id: u32) -> UVec3 {
        let index = id - self.first_id;
        let column = index / self.count.y;
        UVec3::new(column / self.count.z, index % self.count.y, column % self.count.z)
    }

    pub(crate) fn centre(&self, place: UVec3) -> DVec3 {
        self.first_centre + place.as_dvec3() * self.pitch + DVec3::X * self.stagger * f64::from(place.y % 2)
    }

    /// How far one body reaches from its centre along each world axis.
    pub(crate) fn reach(&self) -> DVec3 {
        self.shape.reach(self.size, self.orientation)
    }

    /// The lowest and highest corners of the whole group.
    pub(crate) fn extent(&self) -> (DVec3, DVec3) {
        if let Some(Scatter { centres, .. }) = self.scatter.as_deref() {
            return (centres.0 - self.reach(), centres.1 + self.reach());
        }
        if let Some([low, high]) = self.region.as_deref() {
            return (low - self.reach(), high + self.reach());
        }
        let stagger = if self.count.y > 1 { self.stagger } else { 0.0 };
        let last = self.first_centre + (self.count - 1).as_dvec3() * self.pitch + DVec3::X * stagger;
        (self.first_centre - self.reach(), last + self.reach())
    }

    /// The area that faces each of a body's own axes.
    pub(crate) fn faces(&self) -> DVec3 {
        let square = self.size.element_product() / self.size;
        square * self.shape.outline_share()
    }

    /// The greatest area that one body shows from any side.
    pub(crate) fn largest_outline(&self) -> f64 {
        if self.shape.is_round() { self.faces().x } else { self.faces().length() }
    }

    /// Principal moments of inertia: thin walls, and a solid for the rest of the mass.
    pub(crate) fn inertia(&self) -> DVec3 {
        let (squares, solid_mass) = (self.size * self.size, self.mass - self.wall_mass);
        if self.shape.is_round() {
            return squares * (solid_mass / 10.0 + self.wall_mass / 6.0);
        }
        // The two walls across an axis lie at s/2 along it; the other four spread evenly, as a solid does.
        let end_share = self.faces() / self.faces().element_sum();
        let second_moment = squares * (self.mass / 12.0 + self.wall_mass * end_share / 6.0);
        DVec3::splat(second_moment.element_sum()) - second_moment
    }
}
