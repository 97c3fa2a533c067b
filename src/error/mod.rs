//! The one error type: a cause, and where possible a way out.

mod advice;

use std::{fmt, io, panic, sync::Arc};

use serde::{Deserialize, Serialize};

pub use self::advice::Advice;
use crate::text::{printable, tamed};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in broad terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A pattern, rule or option is malformed, unsupported or past a limit.
    Input,
    /// The work needs more memory than the budget allows.
    Memory,
    /// There is no usable GPU, or it failed.
    Device,
    /// Reading or writing failed.
    Io,
    /// The work was cancelled.
    Interrupted,
}

/// All of an [`Error`] but its source: the part that can be sent to another process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    kind: ErrorKind,
    cause: String,
    /// Alternatives: each is enough by itself.
    advice: Vec<Advice>,
    /// Whether the only failure is that the reader of our output has gone.
    pub is_closed_pipe: bool,
}

impl Report {
    /// Makes one that came from another machine fit to show.
    pub fn tame(&mut self) {
        let is_short = |advice: &Advice| matches!(advice, Advice::ChooseInZip(_)) || format!("{advice:?}").len() < 4096;
        self.advice.truncate(8);
        self.advice.retain(is_short);
        (self.cause, self.is_closed_pipe) = (tamed(&self.cause), false);
    }
}

/// A failure, displayed as its cause with advice on a second line.
///
/// If it began in the system or a driver, [`source`](std::error::Error::source) gives that error.
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) report: Box<Report>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

// An error never changes its source, so a panic cannot leave it half changed.
impl panic::UnwindSafe for Error {}
impl panic::RefUnwindSafe for Error {}

impl Error {
    /// Causes quote files and arguments, so they are made safe for a terminal here.
    fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        let cause = printable(&cause.to_string());
        Self::from_report(Report { kind, cause, advice: Vec::new(), is_closed_pipe: false })
    }

    pub(crate) fn from_report(report: Report) -> Self {
        Self { report: Box::new(report), source: None }
    }

    pub(crate) fn input(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub(crate) fn memory(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Memory, cause)
    }

    pub(crate) fn device(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Device, cause)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// Keeps the error that led to this one.
    pub(crate) fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// Gives the way out, in place of any earlier advice.
    pub(crate) fn advise(mut self, advice: impl Into<Advice>) -> Self {
        self.report.advice.clear();
        self.or_advise(advice)
    }

    /// Adds another way out.
    pub(crate) fn or_advise(mut self, advice: impl Into<Advice>) -> Self {
        self.report.advice.push(advice.into());
        self
    }

    /// Says where the failure happened: a file, or a line in one.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        self.report.cause = format!("{}: {}", printable(&place.to_string()), self.cause());
        self
    }

    /// What went wrong, without the advice.
    pub(crate) fn cause(&self) -> &str {
        &self.report.cause
    }

    /// If a zip was refused for having several patterns, their paths.
    pub(crate) fn patterns_in_zip(&self) -> Option<&[String]> {
        self.report.advice.iter().find_map(|advice| match advice {
            Advice::ChooseInZip(paths) => Some(&paths[..]),
            _ => None,
        })
    }

    /// The cause, and on an indented second line the advice that `wording` has words for.
    pub(crate) fn worded(&self, wording: fn(&Advice) -> Option<String>) -> String {
        let ways: Vec<String> = self.report.advice.iter().filter_map(wording).collect();
        let start = if ways.is_empty() { "" } else { "\n  " };
        format!("{}{start}{}", self.cause(), printable(&ways.join("; or ")))
    }

    /// The broad class of this failure.
    pub fn kind(&self) -> ErrorKind {
        self.report.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Advice::in_plain_words))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // Decoding readers have to wrap our errors in `io::Error`.
        error.downcast::<Self>().unwrap_or_else(|error| {
            let mut ours = Self::new(ErrorKind::Io, &error);
            ours.report.is_closed_pipe = error.kind() == io::ErrorKind::BrokenPipe;
            ours.caused_by(error)
        })
    }
}
