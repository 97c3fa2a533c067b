//! Ways out of a failure, as data.
//!
//! The same remedy is a flag on the command line, a panel in the window and a method in a program. So each front end
//! puts advice in its own words, and leaves out what its user cannot do.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Advice {
    /// Words that hold for every front end.
    Text(String),
    RaiseBudget,
    LowerBudget,
    /// The names of the engines that would do, such as `auto or cpu`.
    UseEngine(String),
    UseAnotherAdapter,
    /// On the CPU engine, with no window.
    RunHeadless,
    UsePlane,
    GiveSize,
    /// The least width and height that would do.
    EnlargeTo(i64, i64),
    /// Override the file's rule. The words say what that would achieve.
    OverrideRule(String),
    /// The names of the ways in which the file could be read.
    ReadAs(Vec<String>),
    /// The paths of a zip's patterns, of which there is at least one.
    ChooseInZip(Vec<String>),
    /// With the name of a built-in pattern that is like the one asked for, if there is one.
    SeeLibrary(Option<String>),
    /// Say where the program is on another machine.
    NameFarProgram,
}

impl Advice {
    /// In words that name no flag or control. `None` if only the command line can follow it.
    pub fn in_plain_words(&self) -> Option<String> {
        Some(match self {
            Self::Text(text) => text.clone(),
            Self::RaiseBudget => "raise the memory budget".to_owned(),
            Self::LowerBudget => "lower the memory budget".to_owned(),
            Self::UseEngine(names) => format!("use the {names} engine"),
            Self::UseAnotherAdapter => "try another adapter".to_owned(),
            Self::RunHeadless => "use the cpu engine, with no window".to_owned(),
            Self::NameFarProgram => "install Teralife there".to_owned(),
            Self::UsePlane => "use the unbounded plane".to_owned(),
            Self::GiveSize => "give the board a size".to_owned(),
            Self::EnlargeTo(width, height) => format!("it needs a board of at least {width}×{height}"),
            Self::OverrideRule(_) | Self::ReadAs(_) | Self::ChooseInZip(_) | Self::SeeLibrary(_) => return None,
        })
    }
}

impl<T: Into<String>> From<T> for Advice {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}
