//! A copy of the user's drawing that outlasts a reload. It is kept in the tab's own storage, with the page's address.

use std::{io::Write, path::PathBuf, time::Duration};

use web_time::Instant;

use super::page;
use crate::error::{Error, Result};
use crate::platform::gzip;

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
    /// The autosave is what a reload shows, so it must change when the board is replaced.
    pub const FOLLOWS_THE_BOARD: bool = true;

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

    /// `write` is given the most characters that the packed board may take, and returns false if it has too many.
    pub async fn save(&mut self, write: impl AsyncFnOnce(&mut dyn Write, Option<usize>) -> Result<bool>) -> Result<()> {
        let (began, mut file) = (Instant::now(), Vec::new());
        self.due = None;
        let is_written = write(&mut file, Some(MAX_CHARACTERS)).await?;
        let board = Some(gzip::packed(&file)?).filter(|board| is_written && board.len() <= MAX_CHARACTERS);
        let is_kept = board.is_some_and(|board| page::keep(KEY, &format!("{}\n{board}", page::address()), true));
        self.cost = began.elapsed();
        if is_kept || std::mem::replace(&mut self.has_warned, true) {
            return Ok(());
        }
        Err(Error::from(std::io::Error::other("this board is too large to keep across a reload"))
            .advise("use Save to keep it"))
    }

    /// There is never one to offer, since a reload opens the autosave by itself.
    pub fn orphan(&self) -> Option<PathBuf> {
        None
    }

    pub fn release_orphan(&mut self, _: bool) {}

    /// A reload should bring the drawing back even after it has been downloaded.
    pub fn discard(&mut self) {}
}
