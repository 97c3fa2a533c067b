//! Which boards get an autosave, and how one that an earlier session left is restored.

use super::document::Document;
use super::entry::Worth;
use super::note::Note;
use super::protocol::{Event, FileName, Seek, Side};
use crate::error::{Error, Result};
use crate::platform::{Orphan, autosave::Autosave};
use crate::progress::{Progress, UNWATCHED};

impl Document {
    /// Offers what an earlier session has left, or says that it left no board.
    pub fn offer_orphan(&mut self) {
        match self.autosaver.store.orphan() {
            Some(Orphan { board: Some(_), .. }) => self.mailbox.report(Event::FoundAutosave),
            Some(Orphan { note, .. }) => {
                if Note::parse(&note).has_unsaved_work {
                    self.tell("Teralife ended suddenly last time, and its board could not be kept.");
                }
                self.autosaver.store.release_orphan(false);
            }
            None => {}
        }
    }

    /// Opens the autosave that an earlier session left, or else deletes it.
    pub async fn restore(&mut self, is_wanted: bool) -> Result<()> {
        let Some(Orphan { board: Some(path), note }) = self.autosaver.store.orphan().filter(|_| is_wanted) else {
            self.autosaver.store.release_orphan(false);
            return if is_wanted { Err(Error::input("another window has taken that board meanwhile")) } else { Ok(()) };
        };
        let (note, had_own_work) = (Note::parse(&note), self.has_unsaved_work());
        let name = FileName::on(Side::Far, path);
        self.open_file(&name, None, if note.has_unsaved_work { Worth::Work } else { Worth::Opened }).await?;
        if !had_own_work {
            // Otherwise an Undo meant for the last stroke would take back all that was restored.
            self.timeline.forget_the_past();
        }
        // A copy of the board that has just been replaced must not arrive on top of the restored one.
        self.autosaver.finish().ok();
        if self.autosaver.store.release_orphan(true) {
            self.autosaver.adopt(self.timeline.revision());
        }
        note.loss().into_iter().for_each(|loss| self.mailbox.report(Event::Failed(*loss.report)));
        self.seek(Seek::Generation(note.generation.unwrap_or(0))).await
    }

    /// The session's first board was read from the autosave.
    pub fn resume(&mut self, has_unsaved_work: bool) {
        self.autosaver.adopt(self.timeline.revision());
        if has_unsaved_work {
            self.timeline.count_start_as_work();
        }
    }

    /// Unsaved work always gets an autosave. A board without any gets one if the user chose it and it is quick to write.
    /// A link may drop at any time, so a remote session keeps every board.
    fn wants_autosave(&mut self) -> bool {
        const QUICK_BYTES: u64 = 64 << 20;
        let is_quick = self.timeline.board.bytes() <= QUICK_BYTES;
        let keeps_every_board = Autosave::KEEPS_EVERY_BOARD || self.shelf.is_remote();
        keeps_every_board || self.has_unsaved_work() || is_quick && self.timeline.was_ever_changed()
    }

    /// Call this whenever the board may have changed on screen.
    pub fn follow_with_autosave(&mut self) {
        match (self.wants_autosave(), self.has_unsaved_work()) {
            (true, has_unsaved_work) => self.autosaver.follow(&self.timeline, has_unsaved_work),
            (false, _) => self.autosaver.discard(),
        }
    }

    pub async fn autosave(&mut self, progress: Progress<'_>) -> Result<()> {
        let result = self.autosaver.work(&mut self.timeline, progress).await;
        self.follow_with_autosave();
        result.map_err(|error| error.within("autosave").advise("use Save to keep the board"))
    }

    /// For a program that ends without the user having chosen to leave.
    pub async fn autosave_at_end(&mut self) -> Result<()> {
        let earlier = self.autosaver.finish();
        if !self.timeline.is_whole() || self.autosaver.is_ahead_of(self.timeline.revision()) {
            return earlier;
        }
        self.follow_with_autosave();
        if self.wants_autosave() && !self.autosaver.is_copy_of(self.timeline.revision()) {
            self.autosave(UNWATCHED).await?;
            self.autosaver.finish()?;
            self.follow_with_autosave();
        }
        earlier
    }
}
