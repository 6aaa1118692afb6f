//! What a scenario is made from: a text, overrides, and arrays of bodies.

use crate::guard::{detached, interruptible};
use crumple::cli::script;
use crumple::scenario::{BodyArrays, Import};
use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "crumple._native")]
pub(crate) struct Arrays(Import);

fn rows<const N: usize>(array: &PyReadonlyArray2<f64>) -> PyResult<Vec<[f64; N]>> {
    Ok(array.as_slice()?.as_chunks().0.to_vec())
}

#[pymethods]
impl Arrays {
    /// `vectors` are the positions, sizes, velocities, angular velocities and orientations; `numbers` the radii and masses.
    #[new]
    fn new(
        vectors: [PyReadonlyArray2<f64>; 5],
        numbers: [PyReadonlyArray1<f64>; 2],
        fixed: PyReadonlyArray1<bool>,
        material: Option<String>,
    ) -> PyResult<Self> {
        let ([positions, sizes, velocities, spins, orientations], [radii, masses]) = (&vectors, &numbers);
        let mut arrays = BodyArrays::default();
        (arrays.positions, arrays.sizes, arrays.velocities) = (rows(positions)?, rows(sizes)?, rows(velocities)?);
        (arrays.angular_velocities, arrays.orientations) = (rows(spins)?, rows(orientations)?);
        (arrays.radii, arrays.masses) = (radii.to_vec()?, masses.to_vec()?);
        (arrays.fixed, arrays.material) = (fixed.to_vec()?, material);
        Ok(Self(arrays.into()))
    }
}

#[pyclass(frozen, module = "crumple._native")]
pub(crate) struct Input(pub script::Input);

#[pymethods]
impl Input {
    #[new]
    fn new(name: String, text: String, overrides: Vec<String>, arrays: Vec<PyRef<Arrays>>) -> Self {
        Self(script::Input { name, text, overrides, arrays: arrays.iter().map(|each| each.0.clone()).collect() })
    }

    fn check(&self, py: Python) -> PyResult<()> {
        detached(py, || self.0.scenario().map(drop))
    }

    fn tables(&self, py: Python) -> PyResult<String> {
        detached(py, || self.0.tables()).map(|tables| serde_json::json!(tables).to_string())
    }

    fn sweep(
        &self,
        py: Python,
        axes: Vec<(String, Vec<String>)>,
        folder: Option<PathBuf>,
        backend: &str,
        threads: Option<usize>,
    ) -> PyResult<String> {
        let table = interruptible(py, |is_interrupted| {
            self.0.sweep(axes, folder.as_deref(), &script::options(backend, threads)?, is_interrupted)
        })?;
        Ok(table.to_string())
    }
}

#[pyfunction]
pub(crate) fn text_of(py: Python, path_or_name: PathBuf) -> PyResult<String> {
    detached(py, || script::Input::text_of(&path_or_name))
}

#[pyfunction]
pub(crate) fn materials(py: Python, path: PathBuf) -> PyResult<Vec<String>> {
    detached(py, || script::Input::materials(&path))
}
