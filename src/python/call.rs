//! Doing work for Python: without the GIL, open to Ctrl-C, and with no panic getting out.

use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyRuntimeError, PyUserWarning};
use pyo3::prelude::*;

use super::errors::exception;
use crate::error::{Error, Result};
use crate::platform::panics::quietly;
use crate::progress::Progress;

/// Taking the GIL can mean a wait of 5 ms for another thread, so signals are looked for no more often than this.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// What work is given, to keep in touch with Python.
pub struct Caller<'a> {
    /// Runs Python's signal handlers, and cancels the work if one raises an exception.
    pub progress: Progress<'a>,
    /// Keeps a warning, to be issued when the work is done.
    pub warn: &'a dyn Fn(String),
}

pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce(Caller<'_>) -> Result<T> + Send) -> PyResult<T> {
    let (outcome, raised, warnings) = py.detach(|| {
        let (looked, raised, warnings) = (Cell::new(Instant::now()), RefCell::new(None), RefCell::new(Vec::new()));
        let progress = |_| {
            if raised.borrow().is_none() && looked.get().elapsed() >= SIGNAL_INTERVAL {
                raised.replace(Python::try_attach(|py| py.check_signals().err()).flatten());
                looked.set(Instant::now());
            }
            raised.borrow().as_ref().map_or(Ok(()), |_| Err(Error::interrupted()))
        };
        let outcome = quietly(|| work(Caller { progress: &progress, warn: &|text| warnings.borrow_mut().push(text) }));
        (outcome, raised.into_inner(), warnings.into_inner())
    });
    raised.map_or(Ok(()), Err)?;
    let bug = |cause: String| PyRuntimeError::new_err(format!("a bug in Teralife, which is worth reporting: {cause}"));
    let value = outcome.map_err(bug)?.map_err(exception)?;
    for warning in warnings {
        // The package's method is level 1, and its caller level 2.
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(warning)?, 2)?;
    }
    Ok(value)
}
