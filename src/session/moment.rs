//! Two ways to say which board of a history is meant.

/// A point in history. Later moments compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// How many entries have been applied. The first is always a start, so this is at least 1.
    pub entries: usize,
    pub generation: u128,
}

/// Names a board. Unlike a [`Moment`], it never comes to mean another one as history changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision {
    /// That of the last entry applied.
    pub serial: u64,
    pub generation: u128,
}

impl Revision {
    /// Whether running alone leads from this board to the other.
    pub fn runs_to(self, other: Self) -> bool {
        self.serial == other.serial && self.generation <= other.generation
    }
}
