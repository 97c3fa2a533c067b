//! The engines, by name.

use std::{fmt, str::FromStr};

use crate::error::{Error, Result};

/// Which engine holds the cells. All of them give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// Whichever should be fastest. On the unbounded plane it keeps measuring, and may change.
    #[default]
    Auto,
    /// A compute shader, for large busy boards.
    Gpu,
    /// Vector instructions on all cores.
    Cpu,
    /// Memoised quadtrees, for huge regular patterns on the unbounded plane.
    HashLife,
    /// A byte a cell: slow, and plainly right.
    Reference,
}

impl EngineKind {
    pub(crate) const ALL: [Self; 5] = [Self::Auto, Self::Gpu, Self::Cpu, Self::HashLife, Self::Reference];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::HashLife => "hashlife",
            Self::Reference => "reference",
        }
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for EngineKind {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| {
            Error::input("there is no such engine").advise("choose auto, gpu, cpu, hashlife or reference")
        })
    }
}
