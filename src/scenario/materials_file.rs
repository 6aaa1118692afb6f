//! A file of materials alone, as `crumple calibrate` writes one.

use super::tables::{CrushCurve, Material};
use super::written::Written;
use super::{FORMAT, Substance, limits, materials, size, text};
use crate::error::InputError;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MaterialsFile {
    pub format: Option<u64>,
    pub materials: BTreeMap<String, Material>,
    /// For a material, the least and the greatest value that each fitted key may have, in SI units.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub intervals: BTreeMap<String, BTreeMap<String, [f64; 2]>>,
}

impl Material {
    /// Each key that is given, in SI units.
    pub(crate) fn table(&self) -> toml::Table {
        toml::Table::try_from(self).unwrap_or_default()
    }

    /// What these keys make of the material with this name.
    pub(crate) fn substance(&self, name: &str) -> Result<Substance, InputError> {
        materials::resolve(name, &self.with_test_read(&format!("materials.{name}"))?, true)
    }
}

impl MaterialsFile {
    /// Any press test is read too.
    pub(crate) fn read(path: &Path) -> Result<Self, InputError> {
        let name = path.display().to_string();
        let written = Written::new(&name, &text::read(path, limits::MAX_FILE_BYTES, size::SMALLER)?, &[]);
        size::check(&name, &written.text)?;
        written.read::<Self>()?.checked(path).map_err(|error| written.locate(error))
    }

    fn checked(mut self, path: &Path) -> Result<Self, InputError> {
        if self.format.is_some_and(|format| format > FORMAT) {
            return Err(InputError::about("format", "is that of a newer Crumple").help("upgrade Crumple"));
        }
        for (name, keys) in &mut self.materials {
            let table = format!("materials.{name}");
            if name.contains(['.', '=']) {
                return Err(
                    InputError::at("materials", format!("the name `{name}` has a `.` or a `=`")).help("rename it")
                );
            }
            if let Some(CrushCurve::File(file)) = &mut keys.crush_curve {
                *file = super::beside(path, file);
            }
            *keys = keys.with_test_read(&table)?;
            keys.substance(name)?;
        }
        for (name, intervals) in &self.intervals {
            let keys = self.materials.iter().find(|own| own.0.to_lowercase() == *name).map(|own| own.1.table());
            for (key, [low, high]) in intervals {
                let value = keys.as_ref().and_then(|keys| keys.get(key)?.as_float());
                if !value.is_some_and(|value| (*low..=*high).contains(&value)) {
                    let cause = format!("does not hold the value of `materials.{name}.{key}`");
                    return Err(
                        InputError::about(&format!("intervals.{name}.{key}"), cause).help("correct it, or remove it")
                    );
                }
            }
        }
        Ok(self)
    }

    /// Each of its keys as `KEY=VALUE`, to put in a scenario.
    pub(crate) fn overrides(&self) -> Vec<String> {
        let of_material = |(name, keys): (&String, &Material)| {
            Vec::from_iter(keys.table().into_iter().map(|(key, value)| format!("materials.{name}.{key}={value}")))
        };
        self.materials.iter().flat_map(of_material).collect()
    }
}
