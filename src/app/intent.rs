//! What a key or button asks for.

use std::path::PathBuf;

use crate::platform::{FileJob, window::page_address};
use crate::workbench::Action;

/// An action, or something that only concerns the window.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Do(Action),
    Toggle(Tab),
    ChooseFile(FileJob),
    /// The same on the machine that the board is on, if that is another.
    ChooseFarFile(FileJob),
    /// Makes this the user's own folder in the library.
    ShowFolder(PathBuf),
    /// Asks the system for the clipboard's text.
    Paste,
    /// Chooses a file and starts a film, or else ends the one that is being recorded.
    Record,
    /// Opens the View panel, ready for a cell's coordinates to be typed.
    GoTo,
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
    View,
    Time,
    Census,
    Compare,
    Learn,
    Keys,
}

impl Tab {
    pub const ALL: [Self; 8] =
        [Self::Library, Self::Board, Self::View, Self::Time, Self::Census, Self::Compare, Self::Learn, Self::Keys];

    /// How many of [`ALL`](Self::ALL) a wide toolbar has room for. A page's also has Share.
    pub fn in_toolbar() -> usize {
        if page_address().is_some() { 6 } else { 7 }
    }

    pub fn title(self) -> String {
        format!("{self:?}")
    }
}
