//! Python's values as TOML, so that a dictionary is read and checked as a file is.

use crate::guard::raise;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyMapping, PySequence, PyString};
use std::path::PathBuf;
use toml::{Table, Value};

/// Deeper than any scenario. It stops a list that holds itself.
const MOST_DEPTH: usize = 16;

fn refusal(py: Python, key: &str, complaint: &str) -> PyErr {
    let cause = format!("`{key}` {complaint}");
    let help = "give numbers, text, True or False, or lists and dictionaries of those";
    raise(py, "InputError", (format!("{cause}\n  --> {key}\n  help: {help}"), cause, key, None::<&str>, help))
}

/// A key whose value is `None` is left out.
fn table(mapping: &Bound<PyMapping>, key: &str, depth: usize) -> PyResult<Table> {
    let mut table = Table::new();
    for entry in mapping.items()? {
        let (name, item): (Bound<PyAny>, Bound<PyAny>) = entry.extract()?;
        let own = if key.is_empty() { name.to_string() } else { format!("{key}.{name}") };
        if !item.is_none() {
            table.insert(name.to_string(), value(&item, &own, depth + 1)?);
        }
    }
    Ok(table)
}

fn value(object: &Bound<PyAny>, key: &str, depth: usize) -> PyResult<Value> {
    let py = object.py();
    if depth > MOST_DEPTH {
        Err(refusal(py, key, "is nested too deeply"))
    } else if object.is_instance_of::<PyBool>() {
        object.extract().map(Value::Boolean)
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Value::Integer).map_err(|_| refusal(py, key, "is too large a whole number"))
    } else if object.is_instance_of::<PyFloat>() {
        object.extract().map(Value::Float)
    } else if object.is_instance_of::<PyString>() {
        object.extract().map(Value::String)
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        table(mapping, key, depth).map(Value::Table)
    } else if object.hasattr("tolist")? {
        // NumPy's arrays and numbers.
        value(&object.call_method0("tolist")?, key, depth + 1)
    } else if object.cast::<PySequence>().is_ok() && !object.is_instance_of::<PyBytes>() {
        let item = |(at, item): (usize, PyResult<Bound<PyAny>>)| value(&item?, &format!("{key}.{at}"), depth + 1);
        object.try_iter()?.enumerate().map(item).collect::<PyResult<_>>().map(Value::Array)
    } else if let Ok(path) = object.extract::<PathBuf>() {
        Ok(Value::String(path.to_string_lossy().into()))
    } else {
        Err(refusal(py, key, &format!("cannot be of the type {}", object.get_type().name()?)))
    }
}

/// The text of a file with these tables.
#[pyfunction]
pub(crate) fn document(tables: &Bound<PyMapping>) -> PyResult<String> {
    table(tables, "", 0).map(|table| table.to_string())
}

/// The value as it would follow `--set KEY=`.
#[pyfunction]
pub(crate) fn inline(key: &str, item: &Bound<PyAny>) -> PyResult<String> {
    Ok(match value(item, key, 0)? {
        Value::String(text) => text,
        other => other.to_string(),
    })
}
