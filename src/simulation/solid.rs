//! How far two bodies overlap. The contact law sees no overlap where one body swallows another, so this measures it afresh.

use crate::model::Model;
use crate::model::constants::{FIXED, MESH, SPHERE};
use crate::model::layout::Pose;
use crate::scenario::mesh::Triangle;
use glam::{DMat3, DVec3};

pub(super) struct Solid {
    pub centre: DVec3,
    axes: DMat3,
    pub half: DVec3,
    round: bool,
    pub is_fixed: bool,
    /// Its id, if it is a mesh.
    mesh: Option<u32>,
}

impl Solid {
    pub(super) fn new(model: &Model, pose: &Pose) -> Self {
        Self {
            centre: pose.position(model.setup.unit),
            axes: DMat3::from_quat(pose.orientation.as_dquat().normalize()),
            half: pose.half.as_dvec3(),
            round: model.body_types[pose.body_type as usize].is(SPHERE),
            is_fixed: model.body_types[pose.body_type as usize].is(FIXED),
            mesh: model.body_types[pose.body_type as usize].is(MESH).then_some(pose.id),
        }
    }

    pub(super) fn reach(&self, direction: DVec3) -> f64 {
        if self.round { self.half.x } else { (self.axes.transpose() * direction).abs().dot(self.half) }
    }

    /// The least distance that would part them.
    pub(super) fn overlap(&self, other: &Self, model: &Model) -> f64 {
        let apart = model.period.shortest(other.centre - self.centre);
        match (self.mesh, other.mesh) {
            (Some(id), None) => return self.overlap_of_mesh(id, other, apart, model),
            (None, Some(id)) => return other.overlap_of_mesh(id, self, -apart, model),
            _ => {}
        }
        match (self.round, other.round) {
            (true, true) => self.half.x + other.half.x - apart.length(),
            (true, false) => other.overlap(self, model),
            (false, true) => {
                let outside = (self.axes.transpose() * apart).abs() - self.half;
                other.half.x - outside.max(DVec3::ZERO).length() - outside.max_element().min(0.0)
            }
            (false, false) => {
                let faces = (0..3).flat_map(|axis| [self.axes.col(axis), other.axes.col(axis)]);
                let edges = (0..9).map(|n| self.axes.col(n / 3).cross(other.axes.col(n % 3)));
                let axes = faces.chain(edges.filter(|axis| axis.length_squared() > 1e-9).map(DVec3::normalize));
                let mut overlaps = axes.map(|axis| self.reach(axis) + other.reach(axis) - apart.dot(axis).abs());
                // Most pairs are apart along one of the first axes.
                overlaps
                    .try_fold(f64::MAX, |least, overlap| (overlap > 1e-6).then_some(least.min(overlap)))
                    .unwrap_or(0.0)
            }
        }
    }

    /// The greatest with any one triangle.
    fn overlap_of_mesh(&self, id: u32, body: &Self, apart: DVec3, model: &Model) -> f64 {
        let (centre, radius) = ((self.axes.transpose() * apart).as_vec3a(), body.half.length() as f32);
        let of_triangle = |triangle: &Triangle| {
            if body.round {
                return body.half.x
                    - f64::from(triangle.away(triangle.corners().map(|corner| centre - corner)).0.length());
            }
            let corners = triangle.corners().map(|corner| self.axes * corner.as_dvec3() - apart);
            let crossed = (0..9).map(|n| body.axes.col(n / 3).cross(corners[n % 3] - corners[(n + 1) % 3]));
            let faces = (0..3).map(|axis| body.axes.col(axis)).chain([self.axes * triangle.normal().as_dvec3()]);
            let along = |axis: DVec3| {
                let heights = DVec3::from(corners.map(|corner| corner.dot(axis)));
                body.reach(axis) + heights.max_element().min(-heights.min_element())
            };
            faces.chain(crossed.filter_map(DVec3::try_normalize)).map(along).fold(f64::MAX, f64::min)
        };
        model.meshes.near(model.nodes_of(id), centre - radius, centre + radius).map(of_triangle).fold(0.0, f64::max)
    }
}
