//! What a key or button asks for.

use crate::{platform::FileJob, workbench::Action};

/// An action, or something that only concerns the window.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Do(Action),
    Toggle(Tab),
    ChooseFile(FileJob),
    /// Asks the system for the clipboard's text.
    Paste,
    /// Copies a link to the board on this page.
    Share,
}

impl From<Action> for Intent {
    fn from(action: Action) -> Self {
        Self::Do(action)
    }
}

/// A side panel. The name of the variant is its title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Library,
    Board,
    Time,
    Compare,
    Learn,
    Keys,
}

impl Tab {
    pub const ALL: [Self; 6] = [Self::Library, Self::Board, Self::Time, Self::Compare, Self::Learn, Self::Keys];

    pub fn title(self) -> String {
        format!("{self:?}")
    }
}
