//! The ways to read a file that `--format` can ask for. They matter only where the file does not say what it is.

use std::{fmt::Display, str::FromStr};

use super::marks;
use crate::error::{Advice, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Rle,
    Picture,
    /// A picture or grid in which only this mark is live.
    Live(char),
    /// `is_sized` says that the first line or lines give a size, and hold no cells.
    Grid {
        is_sized: bool,
    },
    Pairs {
        is_sized: bool,
        is_row_first: bool,
    },
    Dblife,
    Life105,
    Xlife,
    /// The field of a JSON object that holds the cells.
    Json(&'static str),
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
            Some(("live", mark)) => {
                mark.parse().ok().filter(|&mark| marks::usual_state(mark).is_some()).map(Self::Live)
            }
            // There is one for each run of the program, and it keeps the options `Copy`.
            Some(("json", key)) => Some(Self::Json(key.to_owned().leak())),
            _ => NAMED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, reading)| reading),
        };
        reading.ok_or_else(|| {
            Error::input(format!("expected {}, live:MARK or json:FIELD", NAMED.map(|(name, _)| name).join(", ")))
        })
    }
}

/// Refuses a file that could be read in two ways. Each is described, and then named as `--format` takes it.
pub fn ambiguous(subject: impl Display, [(one, first), (other, second)]: [(&str, &str); 2]) -> Error {
    Error::input(format!("{subject} could be {one} or {other}"))
        .advise(Advice::ReadAs(vec![first.into(), second.into()]))
}
