//! A triangle in a box's own axes, and its part inside the box.

use super::Probe;
use super::polygon::Polygon;
use crate::model::constants::{BEHIND_MARGIN, SAME_CONTACT_COSINE};
use crate::scenario::mesh::Triangle;
use glam::{Mat3A, Vec3A};

/// The outward normal of each face of the box.
pub(super) const OUTWARD: [Vec3A; 6] = [Vec3A::X, Vec3A::NEG_X, Vec3A::Y, Vec3A::NEG_Y, Vec3A::Z, Vec3A::NEG_Z];

/// A plane, with the box's centre at `height` along its `normal`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Plane {
    pub normal: Vec3A,
    pub height: f32,
}

/// A triangle that may enter the box.
pub(super) struct Facet {
    pub plane: Plane,
    pub outline: Outline,
}

pub(super) enum Outline {
    /// The whole box lies over it.
    UnderAll,
    /// A triangle that is no larger than the box is cut from its own corners.
    Corners([Vec3A; 3]),
    /// The corners of a larger one are too far away to be precise. Its points p have `direction . p <= limit` for each edge.
    Edges([(Vec3A, f32); 3]),
}

impl Plane {
    /// The face that the box lacks once its centre is behind the plane, so that the force never stops growing.
    #[inline(always)]
    pub(super) fn back_face(&self) -> Option<usize> {
        (self.height < 0.0).then(|| {
            let axis = self.normal.abs().max_position();
            2 * axis + usize::from(self.normal[axis] < 0.0)
        })
    }

    /// The part of a polygon of this plane that is inside a box of this half-size.
    #[inline(always)]
    fn inside(&self, mut polygon: Polygon, half: Vec3A) -> Polygon {
        let back = self.back_face();
        (0..6).filter(|face| Some(*face) != back).for_each(|face| polygon.cut(OUTWARD[face], half[face / 2]));
        polygon
    }

    /// All its own part inside the box.
    pub(super) fn section(&self, half: Vec3A) -> Polygon {
        let radius = 2.0 * (half.length() - self.height.min(0.0));
        let first = self.normal.cross(Vec3A::AXES[self.normal.abs().min_position()]).normalize() * radius;
        let (second, centre) = (self.normal.cross(first), self.normal * -self.height);
        let corners =
            [centre - first - second, centre + first - second, centre + first + second, centre - first + second];
        self.inside(Polygon::new(&corners), half)
    }
}

/// The section of the last plane that was asked for. Neighbouring triangles mostly share it.
#[derive(Default)]
pub(super) struct Sections(Option<(Plane, Polygon)>);

impl Sections {
    #[inline(always)]
    pub(super) fn of_plane(&mut self, plane: Plane, half: Vec3A) -> &Polygon {
        self.0.take_if(|last| last.0 != plane);
        &self.0.get_or_insert_with(|| (plane, plane.section(half))).1
    }

    #[inline(always)]
    pub(super) fn of(&mut self, Facet { plane, outline }: &Facet, half: Vec3A) -> Polygon {
        let edges = match outline {
            Outline::Corners(corners) => return plane.inside(Polygon::new(corners), half),
            Outline::Edges(edges) => &edges[..],
            Outline::UnderAll => &[],
        };
        let mut polygon = *self.of_plane(*plane, half);
        edges.iter().for_each(|&(direction, limit)| polygon.cut(direction, limit));
        polygon
    }
}

impl Probe<'_> {
    /// Whether a triangle is on the flank of a bump that the box is pressed on. The plane of such a triangle may pass over the
    /// centre of a thin box, so that its `side` is against the contact, though the triangle itself is no deeper than the contact.
    #[inline(always)]
    fn is_flank(&self, triangle: &Triangle, side: Vec3A, into_box: &Mat3A, half: Vec3A) -> bool {
        self.normals.iter().find(|old| old.dot(side) < -SAME_CONTACT_COSINE).is_some_and(|old| {
            let height = triangle.away(self.relative_corners(triangle)).0.dot(*old);
            (1.0 - BEHIND_MARGIN) * (into_box * *old).abs().dot(half) - height <= self.deepest
        })
    }

    /// `Err` has a lower bound on the gap, if the triangle is clear of the box.
    #[inline(always)]
    pub(super) fn facet(&self, triangle: &Triangle, into_box: &Mat3A, half: Vec3A) -> Result<Facet, f32> {
        let (relative_corners, normal) = (self.relative_corners(triangle), triangle.normal());
        let reach = (into_box * normal).abs().dot(half);
        let (side, height) = self.side(normal, relative_corners[0].dot(normal), reach);
        if height >= reach {
            return Err(height - reach);
        }
        let is_flank = height > 0.0 && self.is_flank(triangle, side, into_box, half);
        let (side, height) = if is_flank { (-side, -height) } else { (side, height) };
        let (plane, [a, b, c]) = (Plane { normal: into_box * side, height }, relative_corners);
        if a.length_squared().max(b.length_squared()).max(c.length_squared()) < 4.0 * half.length_squared() {
            let [a, b, c] = [into_box * -a, into_box * -b, into_box * -c];
            let gap = (a.min(b).min(c).max(-a.max(b).max(c)) - half).max_element();
            return if gap >= 0.0 && height >= 0.0 {
                Err(gap)
            } else {
                Ok(Facet { plane, outline: Outline::Corners([a, b, c]) })
            };
        }
        let (corners, mut edges, mut is_under_all) = (triangle.corners(), [(Vec3A::ZERO, 0.0); 3], true);
        for (at, edge) in edges.iter_mut().enumerate() {
            let direction = (corners[(at + 1) % 3] - corners[at]).cross(normal).normalize();
            *edge = (into_box * direction, -relative_corners[at].dot(direction));
            let reach = edge.0.abs().dot(half);
            if edge.1 <= -reach {
                return Err(-edge.1 - reach);
            }
            is_under_all &= reach <= edge.1;
        }
        Ok(Facet { plane, outline: if is_under_all { Outline::UnderAll } else { Outline::Edges(edges) } })
    }
}
