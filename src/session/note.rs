//! The line of text that is kept beside an autosave.
//!
//! Its words are a generation or `behind`; then `saved` or `unsaved`; and then `ahead`, if there were later edits.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// How the board on screen stood to the copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// The copy gives that board when it is run to this generation. `None` if the copy lacks a change.
    pub generation: Option<u128>,
    pub has_unsaved_work: bool,
    /// Whether the user had stepped back past edits, which the copy does not have.
    pub has_later_edits: bool,
}

impl Note {
    /// A copy with no note is taken as it is, and as unsaved work. Those of version 1 have none.
    pub fn parse(text: &str) -> Self {
        let words: Vec<&str> = text.lines().next().unwrap_or("0").split(' ').collect();
        let (has_unsaved_work, has_later_edits) = (!words.contains(&"saved"), words.contains(&"ahead"));
        Self { generation: words[0].parse().ok(), has_unsaved_work, has_later_edits }
    }

    /// What to tell the user about work that restoring the copy does not bring back.
    pub fn loss(self) -> Option<Error> {
        let cause = match self {
            Self { generation: None, .. } => "the last changes could not be kept, so this is an earlier board",
            Self { has_later_edits: true, .. } => {
                "this is the board that was on screen, but the edits at later generations could not be kept"
            }
            _ => return None,
        };
        Some(Error::input(cause))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let generation = self.generation.map_or("behind".to_owned(), |generation| generation.to_string());
        let work = if self.has_unsaved_work { "unsaved" } else { "saved" };
        writeln!(f, "{generation} {work}{}", if self.has_later_edits { " ahead" } else { "" })
    }
}
