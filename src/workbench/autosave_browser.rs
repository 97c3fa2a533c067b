//! A copy of the user's drawing that outlasts a reload. It is kept in the tab's own storage, with the page's address.

use std::{path::PathBuf, time::Duration};

use web_time::Instant;

use super::{session::Session, share};
use crate::{
    error::{Error, Result},
    progress::Progress,
};

/// The 1 is the version of what is kept: the address, a line break, and the board as in a link.
const KEY: &str = "teralife/autosave-1";
/// Browsers give a tab about five million characters.
const MAX_CHARACTERS: usize = 2 << 20;

pub struct Autosave {
    due: Option<Instant>,
    cost: Duration,
    has_warned: bool,
}

/// What was kept for this very address. A different link gets its own board.
pub fn kept() -> Option<String> {
    let text = page::recall(KEY, true)?;
    text.split_once('\n').filter(|(address, _)| *address == page::address()).map(|(_, board)| board.to_owned())
}

impl Autosave {
    pub fn new(_: Option<PathBuf>) -> Self {
        Self { due: None, cost: Duration::ZERO, has_warned: false }
    }

    pub fn note_change(&mut self, _: u128) {
        self.due = self.due.or(Some(Instant::now() + (20 * self.cost).max(Duration::from_millis(300))));
    }

    /// How long until a save is due, if one is.
    pub fn wait(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    pub async fn save(&mut self, session: &mut Session, progress: Progress<'_>) -> Result<()> {
        let began = Instant::now();
        self.due = None;
        let board = share::pack(session, MAX_CHARACTERS, progress).await?;
        let is_kept = board.is_some_and(|board| page::keep(KEY, &format!("{}\n{board}", page::address()), true));
        self.cost = began.elapsed();
        if is_kept || std::mem::replace(&mut self.has_warned, true) {
            return Ok(());
        }
        Err(Error::from(std::io::Error::other("this board is too large to keep across a reload"))
            .advise("use Save to keep it"))
    }

    /// A reload should bring the drawing back even after it has been downloaded.
    pub fn discard(&mut self) {}
}
