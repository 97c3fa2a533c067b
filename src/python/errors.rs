//! Errors as Python's exceptions, with advice in terms of the package's arguments.

use std::{error::Error as _, io};

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::error::{Advice, Error, ErrorKind};

pub fn exception(error: Error) -> PyErr {
    let message = error.worded(in_arguments).replace("\n  ", "; ");
    let system = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    match (error.kind(), system) {
        (ErrorKind::Input, _) => PyValueError::new_err(message),
        (ErrorKind::Memory, _) => PyMemoryError::new_err(message),
        (ErrorKind::Interrupted, _) => PyKeyboardInterrupt::new_err(message),
        (ErrorKind::Io, Some(system)) => match system.raw_os_error().filter(|_| cfg!(unix)) {
            // Python picks the subclass, such as `FileNotFoundError`, by the number.
            Some(number) => PyOSError::new_err((number, message.replace(&format!(" (os error {number})"), ""))),
            None => io::Error::new(system.kind(), message).into(),
        },
        (ErrorKind::Io | ErrorKind::Device, _) => PyOSError::new_err(message),
    }
}

/// An argument that is given by name, such as an engine.
pub fn parsed<T: std::str::FromStr<Err = Error>>(argument: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|error: Error| exception(error.within(format!("{argument}={:?}", crate::text::excerpt(text)))))
}

fn in_arguments(advice: &Advice) -> Option<String> {
    let formats =
        |names: &[String]| names.iter().map(|name| format!("format={name:?}")).collect::<Vec<_>>().join(" or ");
    Some(match advice {
        Advice::Text(text) => text.clone(),
        Advice::RaiseBudget => "raise the budget with memory=".to_owned(),
        Advice::LowerBudget => "lower the budget with memory=".to_owned(),
        Advice::UseEngine(names) => format!("set engine= to {names}"),
        Advice::UseAnotherAdapter => "try another adapter=".to_owned(),
        Advice::RunHeadless => "set engine= to cpu".to_owned(),
        Advice::NameFarProgram => return None,
        Advice::UsePlane => "use size=\"unbounded\"".to_owned(),
        Advice::GiveSize => "give the board a size=".to_owned(),
        Advice::EnlargeTo(width, height) => format!("it needs at least size=({width}, {height})"),
        Advice::OverrideRule(purpose) => format!("{purpose} with rule="),
        Advice::ReadAs(readings) => format!("choose with {}", formats(readings)),
        Advice::ChooseInZip(paths) => format!("choose with {}", formats(&[format!("zip:{}", paths.first()?)])),
        Advice::SeeLibrary(name) => {
            let guess = name.as_ref().map(|name| format!("did you mean {name}? ")).unwrap_or_default();
            format!("{guess}teralife.pattern_names() lists the library")
        }
    })
}
