//! Every way in which the board goes to another moment: running, seeking, and being rebuilt after a failure.

use web_time::Instant;

use super::Timeline;
use crate::engine::EngineKind;
use crate::error::{ErrorKind, Result};
use crate::platform::task;
use crate::progress::{Progress, UNWATCHED};
use crate::session::{moment::Moment, protocol::Seek};
use crate::world::Edit;

impl Timeline {
    /// Goes forward along the timeline for a short while, and returns the generations finished.
    pub async fn advance(&mut self, generations: u128) -> Result<u128> {
        self.collect_covered().await?;
        self.catch_up().await?;
        let until_change = self.history.ahead(self.now).first().map(|next| next.generation - self.now.generation);
        let done = self.step(until_change.unwrap_or(generations).min(generations)).await?;
        self.catch_up().await.map(|()| done)
    }

    /// Makes the changes that the timeline has at the present generation, and the board has not.
    async fn catch_up(&mut self) -> Result<()> {
        while self.history.ahead(self.now).first().is_some_and(|next| next.generation == self.now.generation) {
            self.replay_entry().await?;
        }
        Ok(())
    }

    async fn replay_entry(&mut self) -> Result<()> {
        let (entry, revision) = (&self.history.entries()[self.now.entries], self.board.revision());
        let (change, generation) = (entry.change.clone(), entry.generation_after());
        let mut result = change.apply(&mut self.board, UNWATCHED).await;
        // The change had room when it was first made, but checkpoints may have taken that since.
        let is_short_of_memory = result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Memory);
        if is_short_of_memory && self.board.revision() == revision && self.free_caches() {
            result = change.apply(&mut self.board, UNWATCHED).await;
        }
        result.inspect_err(|_| self.is_damaged |= self.board.revision() != revision)?;
        self.now = Moment { entries: self.now.entries + 1, generation };
        self.history.reach(self.now);
        Ok(())
    }

    /// Steps for a short while, with no regard to the journal's changes, and returns the generations finished.
    async fn step(&mut self, generations: u128) -> Result<u128> {
        let age = (self.now.generation - self.span().0).saturating_add(generations);
        let interval = self.history.populations.interval(age, self.board.dense_cells().unwrap_or(0));
        if self.history.populations.is_count_due(self.now, interval) {
            self.census().await?;
        }
        // In a browser the page has its turn now, so that its time is not taken for slow stepping.
        task::take_turns().await;
        let (began, stretch) = (Instant::now(), self.history.populations.stretch(self.now, generations, interval));
        let result = self.board.advance(stretch, self.board.resources().step_time()).await;
        self.work += began.elapsed().as_secs_f64();
        let done = self.board.generation() - self.now.generation;
        self.now.generation += done;
        self.history.reach(self.now);
        self.history.populations.note_stepping(began.elapsed(), done == stretch);
        match result {
            Err(error) if error.kind() == ErrorKind::Memory && self.history.checkpoints.drop_all() => return Ok(done),
            result => result?,
        };
        if done > 0 {
            self.keep_history(false).await?;
        }
        Ok(done)
    }

    /// If `progress` cancels it, the board stays at the moment that the replay had reached.
    pub async fn seek(&mut self, seek: Seek, progress: Progress<'_>) -> Result<()> {
        self.collect_covered().await?;
        let Some(target) = self.history.target(self.now, seek) else { return Ok(()) };
        if seek == Seek::Undo {
            self.history.undo_change_after(target);
        }
        let result = self.go_to(target, progress).await;
        // An Undo that failed has left its change on the board, and so on the timeline.
        self.history.reach(self.now);
        result
    }

    async fn go_to(&mut self, target: Moment, progress: Progress<'_>) -> Result<()> {
        while self.now.entries > target.entries && self.revert_last_edit(target).await? {}
        if !self.history.leads(self.now, target) || self.history.base(target).0 > self.now {
            self.restore(target, progress).await?;
        }
        self.replay(target, progress).await
    }

    /// Puts back the cells that the last change covered, if that is a step towards `target`.
    async fn revert_last_edit(&mut self, target: Moment) -> Result<bool> {
        let entry = &self.history.entries()[self.now.entries - 1];
        let is_at_hand = entry.generation == self.now.generation && entry.generation == target.generation;
        let Some((area, cells)) = entry.before.as_ref().filter(|_| is_at_hand) else { return Ok(false) };
        self.is_damaged = true;
        self.board.edit(&Edit::fill(*area, false), UNWATCHED).await?;
        self.board.add(cells, UNWATCHED).await?;
        (self.now.entries, self.is_damaged) = (self.now.entries - 1, false);
        Ok(true)
    }

    /// Goes to the last start or checkpoint before `target`. It cannot be cancelled, since half a board is of no use.
    async fn restore(&mut self, target: Moment, progress: Progress<'_>) -> Result<()> {
        let ((base, start), revision) = (self.history.base(target), self.board.revision());
        let result = self.board.restart(start, &|_| progress(0.0).or(Ok(()))).await;
        self.is_damaged |= self.board.revision() != revision;
        result?;
        (self.now, self.is_damaged, self.checkpointed_work) = (base, false, self.work);
        self.history.reach(self.now);
        Ok(())
    }

    async fn replay(&mut self, target: Moment, progress: Progress<'_>) -> Result<()> {
        let first = self.now.generation;
        // Checkpoints taken on the way may drop old entries, so the target is held as a distance.
        let mut entries_left = target.entries - self.now.entries;
        loop {
            let next = self.history.entries().get(self.now.entries).filter(|_| entries_left > 0);
            let stop = next.map_or(target.generation, |entry| entry.generation);
            if self.now.generation < stop {
                let all = target.generation.abs_diff(first).max(1);
                progress(self.now.generation.saturating_sub(first) as f64 / all as f64)?;
                self.step(stop - self.now.generation).await?;
            } else if next.is_some() {
                self.replay_entry().await?;
                entries_left -= 1;
            } else {
                return Ok(());
            }
        }
    }

    /// Rebuilds the present moment if a failure has damaged the board.
    pub async fn repair(&mut self, progress: Progress<'_>) -> Result<()> {
        if self.is_damaged { self.rebuild(progress).await } else { Ok(()) }
    }

    /// Rebuilds the present moment on a new engine, for when the old one's device has gone.
    pub async fn move_to_new_engine(&mut self, engine: EngineKind, progress: Progress<'_>) -> Result<()> {
        self.board.discard(engine).await?;
        (self.covered, self.is_damaged) = (None, true);
        self.rebuild(progress).await?;
        self.catch_up().await
    }

    async fn rebuild(&mut self, progress: Progress<'_>) -> Result<()> {
        let (target, from_end) = (self.now, self.history.entries().len() - self.now.entries);
        let mut result = self.restore(target, progress).await;
        if result.is_ok() {
            result = self.replay(target, progress).await;
        }
        if result.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::Device | ErrorKind::Interrupted)) {
            // The next attempt still has the same moment to reach.
            (self.now, self.is_damaged) = (Moment { entries: self.history.entries().len() - from_end, ..target }, true);
        }
        result
    }
}
