//! Rules: the table, its notations, and the logic circuit made from it.

pub mod circuit;
mod family;
mod file;
mod grid;
mod hensel;
mod larger;
mod lookup;
mod marked;
pub mod names;
mod neighbourhood;
mod palette;
mod parse;
mod ranged;
mod shape;
mod spell;
mod table;
#[cfg(test)]
pub mod tests;
mod tree;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use self::marked::{HISTORY_STATES, Marked};
use crate::error::{Advice, Error, Result};
use crate::text::excerpt;
use crate::world::Topology;

pub use family::Family;
pub use file::Named;
pub use grid::parse_grid;
pub use lookup::{FoundRuleFile, Lookup};
pub use ranged::{Ranged, Run};
pub use table::{CENTRE, Counts, Table};
pub use tree::RuleTree;

/// A rule: how many states a cell has, and how its neighbours decide its next one.
///
/// It parses from every notation that Golly uses, and displays in the canonical one.
///
/// ```
/// let rule: teralife::Rule = "23/36".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23");
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule(
    Family,
    /// The number that a one-dimensional rule was given by. The same table, given as a MAP string, is spelled as one.
    Option<u8>,
);

impl Rule {
    /// Conway's Game of Life, B3/S23.
    pub const LIFE: Self = Self::from_counts(Counts::LIFE);

    const fn new(family: Family) -> Self {
        Self(family, None)
    }

    pub(crate) const fn from_counts(counts: Counts) -> Self {
        Self::new(Family::Binary(counts.table()))
    }

    /// How many states a cell can be in, from 2 to 256. State 0 is the empty background.
    pub fn states(self) -> u16 {
        self.0.states()
    }

    pub(crate) fn family(self) -> Family {
        self.0
    }

    /// Whether the rule has two states and a table of the 3×3 neighbourhood.
    pub(crate) fn is_binary(self) -> bool {
        matches!(self.0, Family::Binary(_))
    }

    /// The speed of light: how many cells a change can travel in a generation.
    pub(crate) fn range(self) -> u32 {
        if let Family::Ranged(ranged) = self.0 { ranged.range } else { 1 }
    }

    /// Whether empty space may fail to stay empty. A two-state rule's B0 is hidden by `phases`, so it does not count.
    pub(crate) fn fills_space(self) -> bool {
        match self.0 {
            Family::Ranged(ranged) => ranged.next(0, 0) != 0 || ranged.state_weights[0] != 0,
            Family::Named(named) => named.next([0; 9]) != 0,
            _ => false,
        }
    }

    /// Whether cells whose x + y is odd have other neighbours than the rest, as on a grid of triangles.
    pub(crate) fn is_triangular(self) -> bool {
        matches!(self.0, Family::Ranged(ranged) if ranged.runs[0] != ranged.runs[1])
    }

    /// The rule as an engine must be given it for a board.
    ///
    /// Engines tell a triangle's way up from its x + y. On a bounded board, Golly counts those from the top-left cell.
    pub(crate) fn for_engine(self, topology: Topology) -> Self {
        let is_odd = topology.area().is_some_and(|area| (area.x ^ area.y) & 1 == 1);
        match self.0 {
            Family::Ranged(ranged) if is_odd && self.is_triangular() => {
                Self::new(Family::Ranged(larger::upturned(ranged)))
            }
            _ => self,
        }
    }

    /// Refuses a grid that the rule cannot run on, on any engine.
    pub(crate) fn check(self, topology: Topology) -> Result<()> {
        if matches!(self.0, Family::Ranged(_)) && !topology.is_plain() {
            return Err(Error::input(format!("a Larger than Life rule cannot run on a {topology}"))
                .advise("use a torus, dead edges or the unbounded plane"));
        }
        if self.fills_space() && topology.area().is_none() {
            let is_weighed = matches!(self.0, Family::Ranged(ranged) if ranged.state_weights[0] != 0);
            let effect = if is_weighed { "has a weight" } else { "comes alive" };
            let rule = excerpt(&self.to_string());
            return Err(Error::input(format!(
                "under the rule {rule}, empty space {effect}, so it needs a bounded board"
            ))
            .advise(Advice::GiveSize));
        }
        Ok(())
    }

    /// The two-state rule under a History or Super rule's markings. Any other rule is itself.
    pub(crate) fn without_markings(self) -> Self {
        match self.0 {
            Family::History(table) | Family::Super(Marked { table, .. }) => Self::new(Family::Binary(table)),
            _ => self,
        }
    }

    /// The colour of a state. With more than two states, every state but 0 has one.
    pub(crate) fn colour(self, state: u8) -> Option<[u8; 3]> {
        let states = self.states();
        let own = if let Family::Named(named) = self.0 { named.colour(state) } else { None };
        let usual = || match self.0 {
            Family::History(_) | Family::Super(_) => palette::marked(state, states == HISTORY_STATES),
            Family::Named(_) => palette::distinct(state),
            _ => palette::decaying(state, states),
        };
        own.or_else(|| (states > 2 && (1..states).contains(&state.into())).then(usual))
    }

    /// What a state is called, if it has a name.
    pub(crate) fn state_name(self, state: u8) -> Option<&'static str> {
        match self.0 {
            Family::Named(named) => named.state_name(state),
            _ if u16::from(state) >= self.states() => None,
            Family::History(_) | Family::Super(_) => Some(palette::marked_name(state)),
            _ => Some(["dead", "live", "dying"][usize::from(state.min(2))]),
        }
    }

    /// The text of the rule's file, which has to go with a board for it to open anywhere.
    pub(crate) fn source(self) -> Option<&'static str> {
        if let Family::Named(named) = self.0 { named.source.as_deref() } else { None }
    }

    /// The rule with a grid, as a file spells them.
    pub(crate) fn on(self, topology: Topology) -> RuleAndGrid {
        RuleAndGrid { rule: self, grid: Some(topology) }
    }

    /// The birth and survival counts, if nothing else about the neighbours matters.
    pub(crate) fn counts(self) -> Option<Counts> {
        self.0.table().filter(|_| self.is_binary())?.counts()
    }

    /// The tables that engines apply to even generations and to odd ones.
    ///
    /// With B0 the empty background comes alive. As in Golly, a generation whose background is live is stored
    /// complemented, so neither table has B0: with S8 that is every generation, and without S8 every odd one.
    pub(crate) fn phases(self) -> [Table; 2] {
        let table = self.0.table().unwrap_or(Table::NEVER);
        match (table.get(0), table.get(511)) {
            (false, _) => [table; 2],
            (true, true) => [Table::from_fn(|cells| !table.get(cells ^ 511)); 2],
            (true, false) => [!table, Table::from_fn(|cells| table.get(cells ^ 511))],
        }
    }

    /// Whether engines store this generation complemented. See [`phases`](Self::phases).
    #[cfg(any(test, feature = "python"))]
    pub(crate) fn is_complemented_at(self, generation: u128) -> bool {
        self.0.table().is_some_and(|table| table.get(0) && (table.get(511) || generation % 2 == 1))
    }

    /// Whether odd and even generations follow different tables.
    pub(crate) fn alternates(self) -> bool {
        self.0.table().is_some_and(|table| table.get(0) && !table.get(511))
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
        Lookup::default().rule(text)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.1.map_or_else(|| spell::canonical(self.0), |number| format!("W{number}")))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}

impl Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.source() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A person may name a rule file. What a program wrote has the file's text, and may be from another machine.
        let lookup = Lookup { keeps_markings: true, is_sealed: !deserializer.is_human_readable(), ..Lookup::default() };
        let text = String::deserialize(deserializer)?;
        Lookup::built_in(&text).map_or_else(|| lookup.rule(&text), Ok).map_err(serde::de::Error::custom)
    }
}

/// A whole rule string: the rule, and the grid if the string names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleAndGrid {
    pub rule: Rule,
    pub grid: Option<Topology>,
}

impl RuleAndGrid {
    pub fn parse(text: &str, lookup: &Lookup) -> Result<Self> {
        let is_whole_file = file::is_rule_file(text);
        let (rule, suffix) = text.split_once(':').filter(|_| !is_whole_file).unwrap_or((text, ""));
        Ok(Self { rule: lookup.rule(rule)?, grid: parse_grid(suffix)? })
    }
}

impl FromStr for RuleAndGrid {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, &Lookup::default())
    }
}

impl fmt::Display for RuleAndGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rule, grid::suffix(self.grid.unwrap_or_default()))
    }
}
