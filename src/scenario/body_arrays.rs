//! Many bodies from a program, with an array for each key.

use super::builder::Builder;
use super::group::Imported;
use super::{Body, Import, import, limits};
use crate::error::InputError;

/// Bodies with one entry each in `positions`. Every other array is as long as that, or else empty for the default of a
/// [`Body`]. Give `sizes` for boxes, or `radii` for spheres.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyArrays {
    /// Their centres.
    pub positions: Vec<[f64; 3]>,
    /// The boxes' full sizes.
    pub sizes: Vec<[f64; 3]>,
    /// The spheres' radii.
    pub radii: Vec<f64>,
    /// At the start.
    pub velocities: Vec<[f64; 3]>,
    /// Quaternions, `[x, y, z, w]`.
    pub orientations: Vec<[f64; 4]>,
    /// At the start, in world axes.
    pub angular_velocities: Vec<[f64; 3]>,
    /// In place of the material's.
    pub masses: Vec<f64>,
    /// True holds one in place.
    pub fixed: Vec<bool>,
    /// For them all.
    pub material: Option<String>,
}

impl From<BodyArrays> for Import {
    fn from(arrays: BodyArrays) -> Self {
        Self { arrays: Some(arrays.into()), ..Self::default() }
    }
}

impl BodyArrays {
    /// What messages call them, before the number of their import.
    pub(crate) const TABLE: &str = "arrays";

    fn check_lengths(&self, table: &str) -> Result<(), InputError> {
        let lengths = [
            ("sizes", self.sizes.len()),
            ("radii", self.radii.len()),
            ("velocities", self.velocities.len()),
            ("orientations", self.orientations.len()),
            ("angular_velocities", self.angular_velocities.len()),
            ("masses", self.masses.len()),
            ("fixed", self.fixed.len()),
        ];
        let count = self.positions.len();
        match lengths.into_iter().find(|(_, length)| ![0, count].contains(length)) {
            Some((name, length)) => Err(InputError::about(table, format!("has {length} `{name}` for {count} bodies"))),
            None if count > limits::MAX_ROWS => {
                Err(InputError::about(table, format!("has {count} bodies, over the limit of {}", limits::MAX_ROWS)))
            }
            None => Ok(()),
        }
    }

    fn body(&self, row: usize) -> Body {
        Body {
            position: Some(self.positions[row]),
            size: self.sizes.get(row).copied(),
            radius: self.radii.get(row).copied(),
            velocity: self.velocities.get(row).copied().unwrap_or_default(),
            orientation: self.orientations.get(row).copied(),
            angular_velocity: self.angular_velocities.get(row).copied().unwrap_or_default(),
            mass: self.masses.get(row).copied(),
            fixed: self.fixed.get(row) == Some(&true),
            material: self.material.clone(),
            ..Body::default()
        }
    }

    pub(super) fn add(&self, builder: &mut Builder, import_table: &str) -> Result<(), InputError> {
        let table = import_table.replace("import", Self::TABLE);
        self.check_lengths(&table)?;
        for row in 0..self.positions.len() {
            let imported = Imported { line: row as u64, is_from_a_run: false, crushed: None };
            let group = builder.body(table.clone(), &self.body(row));
            group.and_then(|group| import::add_row(builder, group, imported)).map_err(|error| InputError {
                place: Some(format!("row {row} of `{table}`")),
                cause: error.cause.replace(&format!("{table}."), ""),
                key: None,
                ..error
            })?;
        }
        Ok(())
    }
}
