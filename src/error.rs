//! The one error type: a cause, and where possible a way out.

use std::{fmt, io};

use crate::text::printable;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in broad terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A failure, displayed as its cause with advice on a second line.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    advice: Option<String>,
    closed_pipe: bool,
}

impl Error {
    /// Causes quote files and arguments, so they are made safe for a terminal here.
    fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, cause: printable(&cause.to_string()), advice: None, closed_pipe: false }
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

    /// Adds the way out.
    pub(crate) fn advise(mut self, advice: impl fmt::Display) -> Self {
        self.advice = Some(printable(&advice.to_string()));
        self
    }

    /// Says where the failure happened: a file, or a line in one.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        self.cause = format!("{}: {}", printable(&place.to_string()), self.cause);
        self
    }

    /// Without the advice.
    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.closed_pipe
    }

    /// The broad class of this failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// For passing between the ranks of a cluster.
#[cfg(feature = "mpi")]
impl Error {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [&[self.kind as u8, self.closed_pipe.into()], self.to_string().as_bytes()].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        use ErrorKind::{Device, Input, Interrupted, Io, Memory};
        let kind = [Input, Memory, Device, Io, Interrupted].into_iter().find(|&kind| kind as u8 == bytes[0]);
        let text = String::from_utf8_lossy(&bytes[2..]);
        let (cause, advice) = text.split_once("\n  ").map_or((&*text, None), |(cause, advice)| (cause, Some(advice)));
        Self { advice: advice.map(str::to_owned), closed_pipe: bytes[1] == 1, ..Self::new(kind.unwrap_or(Io), cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.advice.iter().try_for_each(|advice| write!(f, "\n  {advice}"))
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // Decoding readers have to wrap our errors in `io::Error`.
        error.downcast::<Self>().unwrap_or_else(|error| Self {
            closed_pipe: error.kind() == io::ErrorKind::BrokenPipe,
            ..Self::new(ErrorKind::Io, error)
        })
    }
}
