//! A running scenario. Each array that it gives is new, and belongs to NumPy.

use crate::guard::{POLL, detached};
use crate::input::Input;
use crumple::Summary;
use crumple::cli::script::{self, Pictures};
use numpy::{Element, IntoPyArray, PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::time::Instant;

/// The most steps between two looks for Ctrl-C, since a step may suddenly cost far more than the last.
const LONGEST_STRIDE: u64 = 2048;

struct Running {
    simulation: crumple::Simulation,
    pictures: Pictures,
    /// The steps that should take about `POLL`.
    stride: u64,
    /// Whether a call has ended in a panic, and perhaps left it half changed.
    is_broken: bool,
}

#[pyclass(frozen, module = "crumple._native")]
pub(crate) struct Simulation(parking_lot::Mutex<Running>);

#[pyclass(frozen, module = "crumple._native")]
pub(crate) struct Snapshot(crumple::Snapshot);

type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;
type Series<'py> = Vec<(&'static str, Array<'py, f64>)>;

fn table<T: Element, const N: usize>(py: Python, rows: Vec<[T; N]>) -> PyResult<Array<T>> {
    let shape = [rows.len(), N];
    rows.into_flattened().into_pyarray(py).reshape(&shape[..])
}

fn json(value: impl serde::Serialize) -> String {
    serde_json::json!(value).to_string()
}

impl Simulation {
    fn with<T: Send>(&self, py: Python, work: impl FnOnce(&mut Running) -> crumple::Result<T> + Send) -> PyResult<T> {
        detached(py, || {
            let mut running = self.0.lock();
            assert!(!running.is_broken, "an earlier fault has ended this simulation");
            running.is_broken = true;
            let result = work(&mut running);
            running.is_broken = false;
            result
        })
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python, input: &Input, backend: &str, threads: Option<usize>) -> PyResult<Self> {
        let made = || crumple::Simulation::new(&input.0.scenario()?, &script::options(backend, threads)?);
        let simulation = detached(py, made)?;
        Ok(Self(Running { simulation, pictures: Pictures::default(), stride: 1, is_broken: false }.into()))
    }

    /// Takes so many steps, or fewer if it `stops` at the end. Gives whether it has just reached that end.
    fn advance(&self, py: Python, mut steps: u64, stops: bool) -> PyResult<bool> {
        let mut has_ended = false;
        while steps > 0 {
            self.with(py, |Running { simulation, stride, .. }| {
                let (started, taken, was_finished) = (Instant::now(), steps.min(*stride), simulation.is_finished());
                if stops { simulation.run_for(taken) } else { simulation.advance(taken) }?;
                let affordable = taken as f64 * POLL.div_duration_f64(started.elapsed());
                *stride = (affordable as u64).clamp(1, LONGEST_STRIDE.min(8 * *stride));
                has_ended |= simulation.is_finished() && !was_finished;
                steps = if stops && simulation.is_finished() { 0 } else { steps - taken };
                Ok(())
            })?;
            py.check_signals()?;
        }
        Ok(has_ended)
    }

    /// The steps taken, the time, the length of a step, and whether it is at its end.
    fn clock(&self, py: Python) -> PyResult<(u64, f64, f64, bool)> {
        self.with(py, |Running { simulation: own, .. }| {
            Ok((own.step(), own.time(), own.time_step(), own.is_finished()))
        })
    }

    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(self.with(py, |own| Ok(Vec::from_iter(own.simulation.ids().map(i64::from))))?.into_pyarray(py))
    }

    fn names(&self, py: Python) -> PyResult<Vec<(String, u32)>> {
        self.with(py, |own| Ok(own.simulation.tracked().map(|(name, id)| (name.to_owned(), id)).collect()))
    }

    fn id_of(&self, py: Python, name: &str) -> PyResult<u32> {
        self.with(py, |own| script::id_of(&own.simulation, name))
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Array<'py, f64>> {
        let read = match name {
            "positions" => crumple::Simulation::positions,
            "velocities" => crumple::Simulation::velocities,
            "angular_velocities" => crumple::Simulation::angular_velocities,
            "sizes" => crumple::Simulation::sizes,
            "orientations" => return table(py, self.with(py, |own| own.simulation.orientations())?),
            "masses" => return Ok(self.with(py, |own| Ok(own.simulation.masses()))?.into_pyarray(py).to_dyn().clone()),
            _ => return Err(PyKeyError::new_err(name.to_owned())),
        };
        table(py, self.with(py, |own| read(&mut own.simulation))?)
    }

    fn states<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let states = self.with(py, |own| own.simulation.states())?;
        Ok(Vec::from_iter(states.into_iter().map(|state| state as u8)).into_pyarray(py))
    }

    fn body(&self, py: Python, id: u32) -> PyResult<String> {
        self.with(py, |own| own.simulation.body(id).map(json))
    }

    fn apply_impulse(&self, py: Python, id: u32, impulse: [f64; 3], at: Option<[f64; 3]>) -> PyResult<()> {
        self.with(py, |own| own.simulation.apply_impulse(id, impulse, at))
    }

    fn energy(&self, py: Python) -> PyResult<String> {
        self.with(py, |own| own.simulation.energy().map(json))
    }

    fn summary(&self, py: Python) -> PyResult<String> {
        self.with(py, |own| Summary::of(&mut own.simulation).map(json))
    }

    fn warnings(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |own| Ok(own.simulation.warnings()))
    }

    fn trace<'py>(&self, py: Python<'py>) -> PyResult<(f64, Series<'py>)> {
        let (interval, series) = self.with(py, |own| script::trace(&own.simulation))?;
        let arrays = series.into_iter().map(|(name, rows)| Ok((name, table(py, rows)?)));
        Ok((interval, arrays.collect::<PyResult<_>>()?))
    }

    fn snapshot(&self, py: Python) -> PyResult<Snapshot> {
        self.with(py, |own| own.simulation.snapshot().map(Snapshot))
    }

    fn restore(&self, py: Python, snapshot: &Snapshot) -> PyResult<()> {
        self.with(py, |own| own.simulation.restore(&snapshot.0))
    }

    fn save_checkpoint(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |own| script::save_checkpoint(&mut own.simulation, &path))
    }

    fn resume(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |own| own.simulation.resume(path))
    }

    /// Rows of RGBA.
    fn picture<'py>(&self, py: Python<'py>, flags: Vec<String>) -> PyResult<Array<'py, u8>> {
        let ([width, height], pixels) = self.with(py, |own| own.pictures.take(&mut own.simulation, flags))?;
        pixels.into_pyarray(py).reshape(&[height as usize, width as usize, 4][..])
    }
}
