//! Every call into the engine passes here: it releases the GIL, and turns errors and panics into exceptions.

use crumple::Error;
use crumple::cli::script::Interruption;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// How often long work looks for Ctrl-C.
pub(crate) const POLL: Duration = Duration::from_millis(100);
/// What errors call the text that was made from a dictionary. Its lines mean nothing to the user.
const DICTIONARY: &str = "<dict>";

pub(crate) fn raise<'py>(py: Python<'py>, class: &str, arguments: impl pyo3::call::PyCallArgs<'py>) -> PyErr {
    let made = py.import("crumple._errors").and_then(|module| module.getattr(class)?.call1(arguments));
    made.map_or_else(|error| error, PyErr::from_value)
}

fn exception(py: Python, error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(mut error) => {
            if error.place.as_ref().is_some_and(|place| place.starts_with(DICTIONARY)) {
                (error.place, error.excerpt) = (None, None);
            }
            raise(py, "InputError", (error.to_string(), error.cause, error.key, error.place, error.help))
        }
        Error::Unstable { .. } => raise(py, "UnstableError", (message,)),
        Error::NoAdapter | Error::Device(_) => raise(py, "DeviceError", (message,)),
        Error::Write { path, source, .. } => match source.raw_os_error() {
            Some(number) => PyOSError::new_err((number, source.to_string(), path.into_os_string())),
            None => PyOSError::new_err(message),
        },
        _ => raise(py, "Error", (message,)),
    }
}

/// A forked child has none of the engine's threads, and would wait for them for ever.
fn check_process(py: Python) -> PyResult<()> {
    static FIRST: OnceLock<u32> = OnceLock::new();
    if *FIRST.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    let message = "Crumple cannot run in a process that was forked from one that had used it\n  help: use \
                   multiprocessing.get_context(\"spawn\"), threads, or crumple.sweep";
    Err(raise(py, "Error", (message,)))
}

fn outcome<T>(py: Python, caught: std::thread::Result<crumple::Result<T>>) -> PyResult<T> {
    let result = caught.map_err(|panic| {
        let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        raise(py, "Error", (format!("a fault in Crumple itself; please report it: {}", said.unwrap_or_default()),))
    })?;
    result.map_err(|error| exception(py, error))
}

pub(crate) fn detached<T: Send>(py: Python, work: impl FnOnce() -> crumple::Result<T> + Send) -> PyResult<T> {
    check_process(py)?;
    outcome(py, py.detach(|| catch_unwind(AssertUnwindSafe(work))))
}

/// Runs `work` on a thread of its own, and tells it to stop if a signal's handler raises an exception.
pub(crate) fn interruptible<T: Send>(
    py: Python,
    work: impl FnOnce(Interruption) -> crumple::Result<T> + Send,
) -> PyResult<T> {
    check_process(py)?;
    let (is_interrupted, caller, is_done) = (AtomicBool::new(false), std::thread::current(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().spawn_scoped(scope, || {
            let caught = catch_unwind(AssertUnwindSafe(|| work(&|| is_interrupted.load(Relaxed))));
            is_done.store(true, Relaxed);
            caller.unpark();
            caught
        })?;
        let mut signal = Ok(());
        while signal.is_ok() && !is_done.load(Relaxed) {
            py.detach(|| std::thread::park_timeout(POLL));
            signal = py.check_signals();
        }
        is_interrupted.store(true, Relaxed);
        let caught = py.detach(|| worker.join()).flatten();
        signal.and_then(|()| outcome(py, caught))
    })
}
