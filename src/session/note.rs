//! The line of text that is kept beside an autosave: a generation or `behind`, and then `saved` or `unsaved`.

use std::fmt;

/// How the board on screen stood to the copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    /// The copy gives that board when it is run to this generation. `None` if the copy lacks a change.
    pub generation: Option<u128>,
    pub has_unsaved_work: bool,
}

impl Note {
    /// What to say when a copy that lacks a change is restored.
    pub const OUT_OF_DATE: &str = "The last changes could not be kept, so this is an earlier board.";

    /// A copy with no note is taken as it is, and as unsaved work. Those of version 1 have none.
    pub fn parse(text: &str) -> Self {
        let (generation, work) = text.lines().next().and_then(|line| line.split_once(' ')).unwrap_or(("0", "unsaved"));
        Self { generation: generation.parse().ok(), has_unsaved_work: work != "saved" }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let generation = self.generation.map_or("behind".to_owned(), |generation| generation.to_string());
        writeln!(f, "{generation} {}", if self.has_unsaved_work { "unsaved" } else { "saved" })
    }
}
