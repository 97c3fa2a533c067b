//! What the workbench tells the user, and asks.

use web_time::Instant;

use super::{Source, Workbench};
use crate::{error::Error, world::Topology};

/// Something to tell the user.
#[derive(Clone, Debug)]
pub struct Message {
    pub text: String,
    pub is_error: bool,
    pub at: Instant,
}

/// Something to ask before work is lost.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    CutOff {
        topology: Topology,
        cells: u128,
    },
    #[cfg(not(target_family = "wasm"))]
    Restore(std::path::PathBuf),
    /// The board is too large for a link.
    #[cfg(target_family = "wasm")]
    Download,
    /// Whether to open this in place of unsaved work.
    Replace(Source),
    Quit,
}

impl Workbench {
    pub fn tell(&mut self, text: impl ToString) {
        self.post(text.to_string(), false);
    }

    pub fn complain(&mut self, error: &Error) {
        // Advice about options is for the command line.
        let text = error.to_string();
        let lines = text
            .split("\n  ")
            .enumerate()
            .filter(|(index, line)| *index == 0 || !line.contains("--") && !line.contains('`'));
        self.post(lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n"), true);
    }

    fn post(&mut self, text: String, is_error: bool) {
        self.messages.retain(|message| message.text != text);
        self.messages.drain(..self.messages.len().saturating_sub(3));
        self.messages.push(Message { text, is_error, at: Instant::now() });
    }
}
