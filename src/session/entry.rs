//! An entry in the journal of a history.

use super::change::Change;
use crate::board::Start;
use crate::world::{Cells, Rect};

/// What a change means for the user's unsaved work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    /// It is work, which would be missed.
    Work,
    /// It is easily done again, as Clear is. The work before it still counts, since Undo can bring that back.
    Nothing,
    /// It opened another board, and the user has been asked about the work before it.
    Opened,
}

pub struct Entry {
    /// No two entries ever have the same one.
    pub serial: u64,
    pub generation: u128,
    pub change: Change,
    pub worth: Worth,
    /// Whether it is undone together with the entry before it.
    pub continues: bool,
    /// The area that a small change covered, and the live cells that were in it.
    pub before: Option<(Rect, Cells)>,
}

impl Entry {
    /// About what an entry takes in memory, apart from its cells.
    pub const BYTES: u64 = 512;

    pub fn start(&self) -> Option<&Start> {
        if let Change::Start(start) = &self.change { Some(start) } else { None }
    }

    pub fn generation_after(&self) -> u128 {
        self.start().map_or(self.generation, |start| start.generation)
    }

    pub fn bytes(&self) -> u64 {
        Self::BYTES + self.change.bytes() + self.before.as_ref().map_or(0, |(_, cells)| cells.bytes())
    }
}
