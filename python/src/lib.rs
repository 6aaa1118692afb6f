//! `crumple._native`, the compiled part of the Python package. The files in `python/crumple` give it the form that users see.

#![forbid(unsafe_code)]

mod guard;
mod input;
mod simulation;
mod values;

use crumple::cli::script;
use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the command line, and gives its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    // The command reports a panic as the binary does.
    drop(std::panic::take_hook());
    py.detach(|| std::panic::catch_unwind(|| crumple::cli::main(arguments)).unwrap_or(101))
}

#[pyfunction]
fn built_in_names() -> Vec<&'static str> {
    script::built_in_names()
}

#[pyfunction]
fn design(py: Python, flags: Vec<String>) -> PyResult<String> {
    guard::interruptible(py, |is_interrupted| script::design(&flags, is_interrupted)).map(|facts| facts.to_string())
}

#[pyfunction]
fn png(py: Python, size: [u32; 2], pixels: &[u8]) -> PyResult<Vec<u8>> {
    guard::detached(py, || script::Pictures::png(size, pixels.to_vec()))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    // A panic becomes an exception, which has its message.
    std::panic::set_hook(Box::new(|_| ()));
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<input::Arrays>()?;
    module.add_class::<input::Input>()?;
    module.add_class::<simulation::Simulation>()?;
    module.add_class::<simulation::Snapshot>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(built_in_names, module)?)?;
    module.add_function(wrap_pyfunction!(design, module)?)?;
    module.add_function(wrap_pyfunction!(png, module)?)?;
    module.add_function(wrap_pyfunction!(input::text_of, module)?)?;
    module.add_function(wrap_pyfunction!(input::materials, module)?)?;
    module.add_function(wrap_pyfunction!(values::document, module)?)?;
    module.add_function(wrap_pyfunction!(values::inline, module)?)
}
