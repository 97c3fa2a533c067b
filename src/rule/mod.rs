//! Rules: the table, its notations, and the logic circuit made from it.

pub mod circuit;
mod grid;
mod hensel;
pub mod names;
mod neighbourhood;
mod parse;
mod spell;
mod table;
#[cfg(test)]
pub mod tests;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::world::{Edges, Topology};

pub use grid::parse_grid;
pub use table::{CENTRE, Counts, Table};

/// A two-state rule on the 3×3 neighbourhood.
///
/// It parses from every notation that Golly uses for such rules, and displays in the canonical one.
///
/// ```
/// let rule: teralife::Rule = "23/36".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23");
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule(Table);

impl Rule {
    /// Conway's Game of Life, B3/S23.
    pub const LIFE: Self = Self::from_counts(Counts::LIFE);

    pub(crate) const fn from_counts(counts: Counts) -> Self {
        Self(counts.table())
    }

    /// The rule with a grid, as a file spells them.
    pub(crate) fn on(self, topology: Topology) -> RuleAndGrid {
        RuleAndGrid { rule: self, grid: Some(topology) }
    }

    /// The birth and survival counts, if nothing else about the neighbours matters.
    #[cfg(feature = "window")]
    pub(crate) fn counts(self) -> Option<Counts> {
        self.0.counts()
    }

    /// The tables that engines apply to even generations and to odd ones.
    ///
    /// With B0 the empty background comes alive. As in Golly, a generation whose background is live is stored
    /// complemented, so neither table has B0: with S8 that is every generation, and without S8 every odd one.
    pub(crate) fn phases(self) -> [Table; 2] {
        let table = self.0;
        match (table.get(0), table.get(511)) {
            (false, _) => [table; 2],
            (true, true) => [Table::from_fn(|cells| !table.get(cells ^ 511)); 2],
            (true, false) => [!table, Table::from_fn(|cells| table.get(cells ^ 511))],
        }
    }

    /// Whether odd and even generations follow different tables.
    pub(crate) fn alternates(self) -> bool {
        self.0.get(0) && !self.0.get(511)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl FromStr for Rule {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        parse::table(text).map(Self)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&spell::canonical(self.0))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}

impl Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// A whole rule string: the rule, and the grid if the string names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleAndGrid {
    pub rule: Rule,
    pub grid: Option<Topology>,
}

impl FromStr for RuleAndGrid {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
        Ok(Self { rule: rule.parse()?, grid: parse_grid(suffix)? })
    }
}

impl fmt::Display for RuleAndGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.grid {
            Some(Topology::Bounded { width, height, edges }) => {
                write!(f, "{}:{}{width},{height}", self.rule, if edges == Edges::Wrap { 'T' } else { 'P' })
            }
            _ => write!(f, "{}", self.rule),
        }
    }
}
