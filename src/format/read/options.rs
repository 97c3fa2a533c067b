//! The caller's choices about how a file is read.

use std::{fmt::Display, str::FromStr};

use super::classify::usual_state;
use crate::error::{Advice, Error, Result};
use crate::memory::Ledger;
use crate::rule::Lookup;
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub ledger: Ledger,
    /// How the user says to read the file. If `None`, the content decides.
    pub format: Option<Reading>,
    /// Where to look for rule files, and whether to keep the markings of History and Super rules.
    pub lookup: Lookup,
    /// A rule to use in place of the file's. It is looked up as the file's would be, and goes with `replaces_rule`.
    pub rule_name: Option<&'static str>,
    /// The caller has a rule of its own, so the file's need not be one that we support.
    pub replaces_rule: bool,
    /// The caller has a grid of its own, so the file's need not be one that we support.
    pub replaces_grid: bool,
}

impl Options {
    pub fn new(ledger: &Ledger) -> Self {
        Self { ledger: ledger.clone(), ..Self::default() }
    }
}

/// A way to read a file. The choice matters only where the file does not say what it is.
///
/// `Live` is a picture or grid in which only the given mark is live. `Json` names the field that holds the cells,
/// and `Zip` the file.
/// `is_sized` says that the first line or lines give a size, and hold no cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Rle,
    Picture,
    Live(char),
    Grid { is_sized: bool },
    Pairs { is_sized: bool, is_row_first: bool },
    Dblife,
    Life105,
    Xlife,
    Json(&'static str),
    Zip(&'static str),
}

const NAMED: [(&str, Reading); 11] = [
    ("rle", Reading::Rle),
    ("picture", Reading::Picture),
    ("grid", Reading::Grid { is_sized: false }),
    ("sized-grid", Reading::Grid { is_sized: true }),
    ("pairs", Reading::Pairs { is_sized: false, is_row_first: false }),
    ("sized-pairs", Reading::Pairs { is_sized: true, is_row_first: false }),
    ("row-column", Reading::Pairs { is_sized: false, is_row_first: true }),
    ("sized-row-column", Reading::Pairs { is_sized: true, is_row_first: true }),
    ("dblife", Reading::Dblife),
    ("life105", Reading::Life105),
    ("xlife", Reading::Xlife),
];

impl FromStr for Reading {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let reading = match name.split_once(':') {
            Some(("live", mark)) => mark.parse().ok().filter(|&mark| usual_state(mark).is_some()).map(Self::Live),
            Some(("json", key)) => Some(Self::Json(text::kept(key))),
            Some(("zip", path)) => Some(Self::Zip(text::kept(path))),
            _ => NAMED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, reading)| reading),
        };
        reading.ok_or_else(|| {
            Error::input(format!(
                "expected {}, live:MARK, json:FIELD or zip:FILE",
                NAMED.map(|(name, _)| name).join(", ")
            ))
        })
    }
}

impl Reading {
    /// As `from_str` reads it.
    pub fn name(self) -> String {
        match self {
            Self::Live(mark) => format!("live:{mark}"),
            Self::Json(key) => format!("json:{key}"),
            Self::Zip(path) => format!("zip:{path}"),
            _ => NAMED.into_iter().filter(|(_, reading)| *reading == self).map(|(name, _)| name).collect(),
        }
    }
}

/// Refuses a file that could be read in two ways. Each way is a description and the name of its [`Reading`].
pub fn ambiguous(subject: impl Display, ways: [(impl Display, impl Into<String>); 2]) -> Error {
    let [(one, first), (other, second)] = ways;
    Error::input(format!("{subject} could be {one} or {other}"))
        .advise(Advice::ReadAs(vec![first.into(), second.into()]))
}
