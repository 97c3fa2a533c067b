//! One built-in pattern.

use crate::format::{Pattern, read};
use crate::memory::Ledger;
use crate::rule::Lookup;
use crate::text::grouped;

/// What a pattern does. The tests prove each claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Never changes.
    StillLife,
    /// Repeats in place.
    Oscillator { period: u64 },
    /// Repeats in another place.
    Spaceship { period: u64, speed: &'static str },
    /// Stays in place and gains the same number of cells every period.
    Gun { period: u64 },
    /// Travels, and in the end gains the same number of cells every period.
    Puffer { period: u64 },
    /// Settles at `population` cells after `lifespan` generations.
    Methuselah { lifespan: u64, population: u64 },
    /// Becomes two copies of itself after `generations`.
    Replicator { generations: u64 },
    /// Gains the same number of cells every period, and is neither a gun nor a puffer.
    Growth { period: u64 },
    /// Adds a row each generation, by the one-dimensional rule that its title names.
    Rows,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub title: &'static str,
    pub claim: Claim,
    pub description: &'static str,
    pub rule: &'static str,
    pub(super) cells: &'static str,
}

pub(super) fn slug(title: &str) -> String {
    title.to_lowercase().replace('\'', "").replace([' ', '_'], "-")
}

impl Entry {
    /// The title as it is typed on the command line.
    pub fn name(&self) -> String {
        slug(self.title)
    }

    pub fn pattern(&self) -> Pattern {
        let Self { title, description, rule, cells, .. } = self;
        // The user may have a file with a built-in rule's name. Such cells are read under a rule that has every state.
        let built_in = Lookup::built_in(rule);
        let rule = if built_in.is_some() { "//256" } else { rule };
        let text = format!("#N {title}\n#C {description}\nx = 0, y = 0, rule = {rule}\n{cells}");
        let mut options = read::Options::new(&Ledger::new(1 << 20));
        options.lookup.keeps_markings = true;
        let mut pattern = read::open(text.as_bytes(), &options).expect("the tests read every entry").pattern;
        pattern.rule = built_in.or(pattern.rule);
        pattern
    }

    pub fn summary(&self) -> String {
        match self.claim {
            Claim::StillLife => "still life".to_owned(),
            Claim::Oscillator { period } => format!("oscillator, period {period}"),
            Claim::Spaceship { speed, .. } => format!("spaceship, {speed}"),
            Claim::Gun { period } => format!("gun, period {period}"),
            Claim::Puffer { period } => format!("puffer, period {period}"),
            Claim::Methuselah { lifespan, .. } => format!("methuselah, {} generations", grouped(lifespan)),
            Claim::Replicator { generations } => format!("replicator, {generations} generations"),
            Claim::Growth { period } => format!("growth, period {period}"),
            Claim::Rows => "one-dimensional".to_owned(),
        }
    }

    /// Whether every word of the query is somewhere in the entry.
    pub fn matches(&self, query: &str) -> bool {
        let text = format!("{} {} {} {}", self.title, self.summary(), self.description, self.rule).to_lowercase();
        query.to_lowercase().split([' ', '-']).all(|word| text.contains(word))
    }
}
