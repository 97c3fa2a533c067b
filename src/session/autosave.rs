//! Keeps a copy of the board on screen, for after a crash or a reload.
//!
//! A copy is due whenever the board's revision differs from the copy's, so no command has to ask for one. Copying takes
//! time, and may fail. So beside the copy is a [`Note`], which is quick to write and is kept up with every frame: it
//! says how far the board has run since the copy, or that the copy is out of date.

use std::{io::Write, time::Duration};

use web_time::Instant;

use super::moment::Revision;
use super::note::Note;
use super::share;
use super::timeline::Timeline;
use crate::error::{ErrorKind, Result};
use crate::format::Format;
use crate::platform::{Written, autosave::Autosave};
use crate::progress::Progress;

pub struct Autosaver {
    pub store: Autosave,
    /// The board in the copy.
    kept: Option<Revision>,
    /// The board in a newer copy that is on its way to the disk, and may replace that one at any moment.
    arriving: Option<Revision>,
    /// The board at the last attempt, and whether that failed.
    tried: Option<Revision>,
    has_failed: bool,
    /// When that attempt ended, and how long it took.
    finished: Instant,
    cost: Duration,
    due: Option<Instant>,
    /// The board that the note speaks of, and the note.
    noted: Option<(Revision, Note)>,
}

impl Autosaver {
    /// How often to ask whether a copy has arrived.
    const POLL: Duration = Duration::from_millis(10);

    pub fn new(store: Autosave) -> Self {
        let (kept, arriving, tried, has_failed, cost, due, noted) = Default::default();
        Self { store, kept, arriving, tried, has_failed, finished: Instant::now(), cost, due, noted }
    }

    /// Whether a restart would give this board.
    pub fn has(&self, revision: Revision) -> bool {
        self.kept.is_some_and(|kept| kept.runs_to(revision)) && self.arriving.is_none_or(|next| next.runs_to(revision))
    }

    /// The board has just been restored from the copy that is now in the store.
    pub fn adopt(&mut self, revision: Revision) {
        (self.kept, self.tried, self.due, self.noted) = (Some(revision), Some(revision), None, None);
    }

    pub fn discard(&mut self) {
        self.store.discard();
        (self.kept, self.arriving, self.tried, self.due, self.noted) = Default::default();
    }

    /// Brings the note up to date, and sets the time for the next copy.
    pub fn follow(&mut self, timeline: &Timeline, has_unsaved_work: bool) {
        let revision = timeline.revision();
        let generation = self.has(revision).then_some(revision.generation);
        let note = Note { generation, has_unsaved_work, has_later_edits: timeline.later_edits() > 0 };
        if self.noted.replace((revision, note)).is_none_or(|(_, old)| old != note) {
            self.store.note(&note.to_string());
        }
        let (has_only_run, cells) =
            (self.tried.is_some_and(|tried| tried.runs_to(revision)), 8 * timeline.board.dense_bytes());
        let due = Instant::now() + Autosave::delay(has_only_run, cells, self.cost, self.finished.elapsed());
        self.due = (self.tried != Some(revision)).then(|| self.due.map_or(due, |earlier| earlier.min(due)));
    }

    /// How long until [`work`](Self::work) has something to do, if it will have.
    pub fn wait(&self) -> Option<Duration> {
        match self.arriving {
            Some(_) if self.store.is_flushing() => Some(Self::POLL),
            Some(_) => Some(Duration::ZERO),
            None => self.due.map(|due| due.saturating_duration_since(Instant::now())),
        }
    }

    pub fn is_copy_of(&self, revision: Revision) -> bool {
        self.kept == Some(revision) && self.store.has_copy()
    }

    /// Whether a later board than this was the last on screen, as when a replay is cut short.
    pub fn is_ahead_of(&self, revision: Revision) -> bool {
        self.noted.is_some_and(|(shown, _)| shown > revision)
    }

    /// Finishes the copy that is on its way, or else writes one. The board is free again before the disk has taken it.
    pub async fn work(&mut self, timeline: &mut Timeline, progress: Progress<'_>) -> Result<()> {
        if self.arriving.is_some() {
            return self.finish();
        }
        let (began, mut kept) = (Instant::now(), timeline.revision());
        let tried = Some(kept);
        let write = async |out: &mut dyn Write, most_characters: Option<usize>| {
            let format = match most_characters {
                Some(limit) if let Some(query) = seed_query(timeline, limit) => {
                    kept.generation = 0;
                    return Ok(Written::Query(query));
                }
                Some(limit) => share::compact_format(&mut timeline.board, limit).await?,
                None => Some(Format::lossless_for(timeline.board.rule(), timeline.board.topology())),
            };
            let (Some(format), notes) = (format, timeline.notes()) else { return Ok(Written::TooLarge) };
            timeline.board.write(format, &notes, out, progress).await.map(|_| Written::File)
        };
        let result = self.store.save(write).await;
        if result.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::Device | ErrorKind::Interrupted)) {
            return result;
        }
        (self.tried, self.cost) = (tried, began.elapsed());
        if let Err(error) = result {
            return self.conclude(Err(error));
        }
        self.arriving = Some(kept);
        if self.store.is_flushing() { Ok(()) } else { self.finish() }
    }

    /// Waits for the copy that is on its way, if one is.
    pub fn finish(&mut self) -> Result<()> {
        let Some(revision) = self.arriving.take() else { return Ok(()) };
        let result = self.store.finish().map(|time| self.cost += time);
        self.conclude(result.map(|()| revision))
    }

    /// Of several failures in a row, only the first is returned.
    fn conclude(&mut self, result: Result<Revision>) -> Result<()> {
        (self.due, self.finished) = (None, Instant::now());
        let result = result.map(|revision| self.kept = Some(revision));
        self.kept = self.kept.filter(|_| result.is_ok() || self.store.has_copy());
        if std::mem::replace(&mut self.has_failed, result.is_err()) { Ok(()) } else { result }
    }
}

/// A soup's seed stands in for its cells where that costs no replay, or where the cells would not fit in `limit`.
fn seed_query(timeline: &Timeline, limit: usize) -> Option<String> {
    let is_large = timeline.board.topology().area().is_some_and(|area| area.cells() > 5 * limit as u128);
    share::soup_query(timeline).filter(|_| is_large || timeline.board.generation() == 0)
}
