//! Where a copy of the board outlasts a reload: in the tab's own storage, under the page's address.
//!
//! `desktop/autosave.rs` says what each method is for.

use std::{io::Write, path::PathBuf, time::Duration};

use super::page;
use crate::error::{Error, Result};
use crate::platform::{Orphan, Written, gzip};

/// Version 1 kept one board for the tab: its address, a line break, and the board as in a link.
const VERSION_1_KEY: &str = "teralife/autosave-1";
/// Browsers give a tab about five million characters.
const MAX_CHARACTERS: usize = 2 << 20;

/// What is kept for each address.
#[derive(Clone, Copy)]
pub enum Part {
    /// As in a link: a query that begins with `?`, or else what follows `#cells=`.
    Board,
    Note,
    View,
}

impl Part {
    /// The 2 is the version of what is kept. `web/storage.js` makes the same keys.
    fn key(self) -> String {
        let name = match self {
            Self::Board => "board",
            Self::Note => "note",
            Self::View => "view",
        };
        format!("teralife/autosave-2/{name}/{}", page::address())
    }

    pub fn recall(self) -> Option<String> {
        page::recall(&self.key(), true)
    }

    /// False if the browser refused.
    pub fn keep(self, text: &str) -> bool {
        page::keep(&self.key(), text, true)
    }
}

/// The board that was kept for this very address. One of version 1 is moved to its new place.
pub fn kept_board() -> Option<String> {
    Part::Board.recall().or_else(|| {
        let text = page::recall(VERSION_1_KEY, true)?;
        let (_, board) = text.split_once('\n').filter(|(address, _)| *address == page::address())?;
        Part::Board.keep(board).then(|| page::forget(VERSION_1_KEY));
        Some(board.to_owned())
    })
}

pub struct Autosave;

impl Autosave {
    /// The autosave is what a reload shows.
    pub const KEEPS_EVERY_BOARD: bool = true;

    pub fn new(_: Option<PathBuf>) -> Self {
        Self
    }

    /// A reload gives no warning, so a change is saved at once if that is quick. Saving holds up the page, and takes at
    /// most a fifth of the time while the user edits, and a fiftieth while the board runs.
    pub fn delay(has_only_run: bool, _: u128, cost: Duration, rest: Duration) -> Duration {
        if has_only_run {
            (50 * cost).max(Duration::from_secs(2))
        } else if cost < Duration::from_millis(50) {
            (4 * cost).saturating_sub(rest)
        } else {
            4 * cost
        }
    }

    /// `write` is given the most characters that the packed board may take.
    pub async fn save(
        &mut self,
        write: impl AsyncFnOnce(&mut dyn Write, Option<usize>) -> Result<Written>,
    ) -> Result<()> {
        let mut file = Vec::new();
        let board = match write(&mut file, Some(MAX_CHARACTERS)).await? {
            Written::File => Some(gzip::packed(&file)?).filter(|board| board.len() <= MAX_CHARACTERS),
            Written::Query(query) => Some(query),
            Written::TooLarge => None,
        };
        let cause = match board {
            Some(board) if Part::Board.keep(&board) => return Ok(()),
            Some(_) => "the browser will not keep this board across a reload",
            None => "this board is too large to keep across a reload",
        };
        // An older board must not come back in this one's place.
        page::forget(&Part::Board.key());
        Err(Error::from(std::io::Error::other(cause)))
    }

    pub fn is_flushing(&self) -> bool {
        false
    }

    pub fn finish(&mut self) -> Result<Duration> {
        Ok(Duration::ZERO)
    }

    pub fn has_copy(&self) -> bool {
        Part::Board.recall().is_some()
    }

    pub fn note(&mut self, line: &str) {
        Part::Note.keep(line);
    }

    /// There is never one to offer, since a reload opens the autosave by itself.
    pub fn orphan(&self) -> Option<Orphan> {
        None
    }

    pub fn release_orphan(&mut self, _: bool) -> bool {
        false
    }

    pub fn discard(&mut self) {
        [Part::Board, Part::Note].into_iter().for_each(|part| page::forget(&part.key()));
    }
}
