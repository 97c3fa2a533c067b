//! Pattern files. Everything here works on `Read` and `Write`, never on paths. docs/formats.md is the manual.

pub mod library;
mod limits;
mod pattern;
pub mod read;
mod seal;
pub mod source;
#[cfg(test)]
mod tests;
pub mod write;

use std::{io::Read, path::Path, str::FromStr, sync::LazyLock};

use crate::{
    error::{Error, Result},
    memory::Ledger,
    platform,
    world::Topology,
};

pub use self::pattern::{Notes, Pattern, Placement};

/// A format that boards can be saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, `.rle`, with Golly's position and generation.
    Rle,
    /// A picture in text, `.cells`. It keeps no rule, position or generation.
    Cells,
    /// Golly's quadtree, `.mc`, for huge regular patterns.
    Macrocell,
    /// The binary Netpbm bitmap, `.pbm`, for huge dense boards.
    Pbm,
}

impl Format {
    /// The quickest format that keeps everything about a board.
    pub(crate) fn lossless_for(topology: Topology) -> Self {
        if topology == Topology::Plane { Self::Macrocell } else { Self::Pbm }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Cells => "cells",
            Self::Macrocell => "mc",
            Self::Pbm => "pbm",
        }
    }

    /// The format that an ending such as `rle` or `.pbm.gz` stands for, and whether it is gzipped.
    pub(crate) fn of_ending(ending: &str) -> Option<(Self, bool)> {
        let ending = ending.to_lowercase();
        let stem = ending.strip_suffix(".gz");
        let extension = stem.unwrap_or(&ending).rsplit('.').next();
        let formats = [Self::Rle, Self::Cells, Self::Macrocell, Self::Pbm];
        formats.into_iter().find(|format| Some(format.extension()) == extension).map(|format| (format, stem.is_some()))
    }

    /// The format that a file's name asks for, and whether it is to be gzipped.
    pub(crate) fn of_name(path: &Path) -> Result<(Self, bool)> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.split_once('.').and_then(|(_, ending)| Self::of_ending(ending)).ok_or_else(|| {
            Error::input(format!("the name {} does not say which format to write", path.display()))
                .advise("end it in .rle, .cells, .mc or .pbm, with an optional .gz")
        })
    }
}

impl Pattern {
    /// Reads a pattern in any supported format, gzipped or not. The format is detected from the content.
    pub fn read(reader: impl Read) -> Result<Self> {
        // Asking the system takes far longer than reading a small pattern.
        static BUDGET: LazyLock<u64> = LazyLock::new(platform::default_budget);
        read::open(reader, &read::Options::new(&Ledger::new(*BUDGET)))?.into_pattern()
    }
}

impl FromStr for Pattern {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes())
    }
}
