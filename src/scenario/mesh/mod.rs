//! Turns each `[[mesh]]` into a fixed or driven group, with its triangles in a bounding volume hierarchy.

mod built_in;
mod gltf;
mod hierarchy;
mod merge;
mod read;

pub(crate) use hierarchy::{Hierarchy, Node, Triangle};

use super::builder::{Builder, unit_quaternion};
use super::drive::Drive;
use super::limits::{self, MAX_TRIANGLES, Range};
use super::periodic::Period;
use super::{Body, Group, Mesh, Shape, Up};
use crate::error::InputError;
use glam::{DMat3, DQuat, DVec3};
use itertools::iproduct;
use std::hash::Hasher;
use std::sync::Arc;

pub(super) use built_in::is_built_in;
pub(crate) use built_in::turned;

/// The corners of a triangle.
pub(crate) type Corners = [DVec3; 3];

/// Text files round a coordinate to this many of their units, and binary ones to this share of itself. Triangles that are
/// that near to one plane are taken to lie in it, but never if they are further from it than the third, in m.
const TEXT_ROUNDING: f64 = 1e-6;
const BINARY_ROUNDING: f64 = 2e-7;
const MOST_ROUNDING: f64 = 1e-5;
/// A mesh that is no longer than this share of a period is repeated along it.
const TILE_SHARE: f64 = 1.001;

/// A mesh is stepped as a body at the middle of its triangles, which has the world's axes at the start.
#[derive(Debug)]
pub(crate) struct Surface {
    pub hierarchy: Hierarchy,
    /// In a periodic world: with its images across each boundary that it comes near.
    tiled: Option<Hierarchy>,
    /// At the start: from the mesh's `position` to that middle; and the mesh's `orientation`.
    pub arm: DVec3,
    pub orientation: DQuat,
}

impl Up {
    /// From a file's axes to Crumple's.
    pub(super) fn axes(self) -> DMat3 {
        match self {
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }
}

impl Builder<'_> {
    pub(super) fn mesh(&mut self, table: String, mesh: &Mesh) -> Result<Group, InputError> {
        Range(1e-9, 1e4, " m").check(&table, "scale", mesh.scale.into_iter().flatten())?;
        limits::POSITION.check(&table, "position", mesh.position.into_iter().flatten())?;
        let orientation = unit_quaternion(&table, mesh.orientation)?;
        let place = (mesh.position, DVec3::ZERO);
        let drive = mesh.motion.as_ref().map(|motion| Drive::new(&table, motion, place, orientation)).transpose()?;
        let fixed = (mesh.position.map_or(DVec3::ZERO, DVec3::from), orientation);
        let (position, orientation) = drive.as_ref().map_or(fixed, |drive| drive.at(0.0));

        let (key, file) = (format!("{table}.file"), mesh.file.display());
        let mut triangles = read::triangles(mesh, MAX_TRIANGLES - self.triangles).map_err(|error| error.or_at(&key))?;
        self.triangles += triangles.len();
        let scale = mesh.scale.map_or(DVec3::ONE, DVec3::from);
        let transform = DMat3::from_quat(orientation) * mesh.up.axes() * DMat3::from_diagonal(scale);
        let (mut low, mut high) = (DVec3::MAX, DVec3::MIN);
        for corner in triangles.as_flattened_mut() {
            self.digest().write(bytemuck::bytes_of(&(corner.as_vec3() + 0.0)));
            *corner = transform * *corner;
            (low, high) = (low.min(*corner), high.max(*corner));
        }
        let (arm, size) = (low.midpoint(high), high - low);
        let limits::Range(least, most, _) = limits::SIZE;
        if !(least..=most).contains(&size.max_element()) || (position + arm).abs().max_element() > limits::POSITION.1 {
            let (width, distance) = (size.max_element() as f32, (position + arm).length() as f32);
            let cause =
                format!("{file} is {width} m wide and {distance} m from the origin, which is outside the limits");
            return Err(InputError::at(key, cause).help(format!(
                "a mesh may be {least} to {most} m wide; for a file in millimetres, write scale = \"1 mm\""
            )));
        }
        triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner -= arm);
        let rounding =
            (TEXT_ROUNDING * scale.max_element()).max(BINARY_ROUNDING * low.abs().max(high.abs()).max_element());
        let merged = |triangles: &[Corners]| merge::merged(triangles, rounding.min(MOST_ROUNDING));
        let triangles = merged(&triangles);
        let hierarchy = Hierarchy::new(&triangles);
        let tiled =
            with_images(triangles, size, Period::new(self.world.periodic)?).map(|all| Hierarchy::new(&merged(&all)));
        if hierarchy.triangles.is_empty() {
            return Err(InputError::at(key, format!("no triangle of {file} has any area"))
                .help("export surfaces, and not lines"));
        }

        let body = Body {
            name: mesh.name.clone(),
            material: Some(mesh.material.as_deref().unwrap_or("concrete").to_owned()),
            size: Some(size.max(DVec3::splat(least)).into()),
            position: Some((position + arm).into()),
            fixed: true,
            ..Body::default()
        };
        let surface = Some(Arc::new(Surface { hierarchy, tiled, arm, orientation }));
        let group = Group { shape: Shape::Mesh, mass: 0.0, wall_mass: 0.0, surface, ..self.body(table, &body)? };
        self.driven(group, drive.map(|drive| drive.about(position + arm)), mesh.surface_velocity)
    }
}

/// A body meets the nearest image of a mesh, and is under half a period wide. So it can reach a quarter of a period into the next.
fn with_images(mut triangles: Vec<Corners>, size: DVec3, Period { length, .. }: Period) -> Option<Vec<Corners>> {
    let count = triangles.len();
    for axis in (0..3).filter(|axis| size[*axis] > 0.5 * length[*axis] && size[*axis] <= TILE_SHARE * length[*axis]) {
        let images = iproduct!([-1.0, 1.0], &triangles).filter_map(|(side, corners)| {
            let image = corners.map(|corner| corner + DVec3::AXES[axis] * side * length);
            image.iter().any(|corner| side * corner[axis] < 0.75 * length[axis]).then_some(image)
        });
        triangles.extend(Vec::from_iter(images));
    }
    (triangles.len() > count).then_some(triangles)
}

impl Surface {
    /// The triangles that bodies meet.
    pub(crate) fn solid(&self) -> &Hierarchy {
        self.tiled.as_ref().unwrap_or(&self.hierarchy)
    }

    /// The triangles of the mesh, when it has this position and orientation.
    pub(crate) fn placed(&self, position: DVec3, orientation: DQuat) -> impl ExactSizeIterator<Item = Corners> {
        let turn = orientation * self.orientation.inverse();
        self.hierarchy
            .triangles
            .iter()
            .map(move |own| own.corners().map(|corner| position + turn * (self.arm + corner.as_dvec3())))
    }
}

impl Group {
    /// The triangles of a mesh, where they are at the start.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = Corners> {
        let triangles = self.surface.iter().flat_map(|surface| &surface.hierarchy.triangles);
        triangles.map(|triangle| triangle.corners().map(|corner| self.first_centre + corner.as_dvec3()))
    }
}
