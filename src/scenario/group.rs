//! A group of like bodies: a pile, or one body.

use glam::{DMat3, DQuat, DVec3, UVec3};
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// The table that made it, such as `pile.0`.
    pub table: String,
    pub name: Option<String>,
    pub first_id: u32,
    pub round: bool,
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
    pub orientation: DQuat,
    pub velocity: DVec3,
    pub velocity_spread: f64,
    pub spin: DVec3,
    pub fixed: bool,
    pub turns: bool,
}

impl Group {
    pub(crate) fn len(&self) -> u32 {
        self.count.element_product()
    }

    /// Whether it is a pile whose columns stand on the plane y = 0, with no motion up or down.
    pub(crate) fn is_standing(&self) -> bool {
        self.is_pile
            && self.extent().0.y.abs() < 1e-9
            && (self.pitch.y == self.size.y || self.count.y == 1)
            && self.velocity.y == 0.0
            && self.velocity_spread == 0.0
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
        if self.round { self.size / 2.0 } else { DMat3::from_quat(self.orientation).abs() * self.size / 2.0 }
    }

    /// The lowest and highest corners of the whole group.
    pub(crate) fn extent(&self) -> (DVec3, DVec3) {
        let stagger = if self.count.y > 1 { self.stagger } else { 0.0 };
        let last = self.first_centre + (self.count - 1).as_dvec3() * self.pitch + DVec3::X * stagger;
        (self.first_centre - self.reach(), last + self.reach())
    }

    /// The area that faces each of a body's own axes.
    pub(crate) fn faces(&self) -> DVec3 {
        let square = self.size.element_product() / self.size;
        if self.round { square * std::f64::consts::FRAC_PI_4 } else { square }
    }

    /// Principal moments of inertia: thin walls, and a solid for the rest of the mass.
    pub(crate) fn inertia(&self) -> DVec3 {
        let (squares, solid_mass) = (self.size * self.size, self.mass - self.wall_mass);
        if self.round {
            return squares * (solid_mass / 10.0 + self.wall_mass / 6.0);
        }
        // The two walls across an axis lie at s/2 along it; the other four spread evenly, as a solid does.
        let end_share = self.faces() / self.faces().element_sum();
        let second_moment = squares * (self.mass / 12.0 + self.wall_mass * end_share / 6.0);
        DVec3::splat(second_moment.element_sum()) - second_moment
    }
}
