//! `teralife._native`, the module under the Python package.
//!
//! The package, in `python/teralife/`, checks the arguments and turns any array into contiguous bytes. This side does
//! the work without the GIL. `_native.pyi` has its signatures.

mod batch;
mod board;
mod call;
mod errors;
mod resources;

use std::{io::Write, path::PathBuf};

use pyo3::prelude::*;

use crate::format::library;
use crate::platform::files::{self, AtomicFile};

#[pyfunction]
fn pattern_names() -> Vec<String> {
    library::ENTRIES.iter().map(library::Entry::name).collect()
}

/// Writes a whole file, or leaves any older one as it was.
#[pyfunction]
fn write_file(py: Python<'_>, path: PathBuf, bytes: &[u8]) -> PyResult<()> {
    call::detached(py, |_| {
        let mut file = AtomicFile::create(&path, false)?;
        file.write_all(bytes).map_err(|error| files::failure("write", &path, error))?;
        file.commit()
    })
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // The module has its own copy of Rust's standard library, so this hook is no other module's.
    crate::platform::panics::silence_caught_panics();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<batch::ParsedRule>()?;
    module.add_class::<board::NativeBoard>()?;
    module.add_function(wrap_pyfunction!(batch::step, module)?)?;
    module.add_function(wrap_pyfunction!(pattern_names, module)?)?;
    module.add_function(wrap_pyfunction!(write_file, module)?)?;
    module.add_function(wrap_pyfunction!(resources::check_room, module)?)
}
