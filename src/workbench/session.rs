//! A board together with its history, kept in step.

use web_time::Instant;

use super::{
    Seek,
    history::{Entry, History, Moment},
    op::Op,
};
use crate::{
    board::{Board, Start},
    engine::{EngineKind, Resources},
    error::{ErrorKind, Result},
    format::Notes,
    memory::Lease,
    progress::{Progress, UNWATCHED},
    world::Edit,
};

/// Edits up to this many cells keep a before-image.
const SMALL_EDIT: u128 = 1 << 22;

pub struct Session {
    pub board: Board,
    history: History,
    /// For the journal's entries. The cells in history hold their own leases.
    journal: Lease,
    now: Moment,
    /// Set while a failure would leave the board different from `now`.
    is_torn: bool,
    /// Seconds spent stepping and editing: in all, and when the board could last be restored directly.
    work: f64,
    checkpointed_work: f64,
    checkpoint_cost: f64,
}

impl Session {
    pub async fn new(resources: &Resources, engine: EngineKind, start: Start, progress: Progress<'_>) -> Result<Self> {
        let (board, now) =
            (start.build(resources, engine, progress).await?, Moment { entries: 1, generation: start.generation });
        Ok(Self {
            journal: board.memory().lease(),
            board,
            history: History::new(start),
            now,
            is_torn: false,
            work: 0.0,
            checkpointed_work: 0.0,
            checkpoint_cost: 0.0,
        })
    }

    /// What the board was last started from.
    pub fn start(&self) -> &Start {
        self.history.start_of(self.now).1
    }

    pub fn notes(&self) -> Notes {
        self.start().notes.clone()
    }

    pub fn timeline(&self) -> (u128, u128) {
        self.history.timeline(self.now)
    }

    pub fn can(&self, seek: Seek) -> bool {
        self.history.target(self.now, seek).is_some()
    }

    /// Whether nothing but running has happened since the last start.
    #[cfg(target_family = "wasm")]
    pub fn has_only_run(&self) -> bool {
        self.history.start_of(self.now).0 + 1 == self.now.entries
    }

    pub fn has_edits(&self) -> bool {
        self.history.entries().iter().any(|entry| !matches!(entry.op, Op::Start(_)))
    }

    pub fn history_bytes(&self) -> u64 {
        self.history.bytes()
    }

    pub fn work(&self) -> f64 {
        self.work
    }

    /// History gets half of what the board leaves, up to 1 GiB.
    fn history_budget(&self) -> u64 {
        ((self.board.memory().free() + self.history.bytes()) / 2).min(1 << 30)
    }

    /// Gives back the memory that only saves time, and says whether there was any.
    pub fn free_caches(&mut self) -> bool {
        let free = self.board.memory().free();
        self.shed_history();
        self.board.free_caches();
        self.board.memory().free() > free
    }

    fn shed_history(&mut self) -> bool {
        let bytes = self.history.bytes();
        self.history.drop_checkpoints();
        self.history.bytes() < bytes
    }

    /// Works for one request, and returns the generations finished.
    pub async fn advance(&mut self, generations: u128) -> Result<u128> {
        let began = Instant::now();
        let result = self.board.advance(generations, self.board.resources().step_time()).await;
        self.work += began.elapsed().as_secs_f64();
        let done = self.board.generation() - self.now.generation;
        self.now.generation += done;
        self.history.ran_to(self.now);
        match result {
            Err(error) if error.kind() == ErrorKind::Memory && self.shed_history() => return Ok(done),
            result => result?,
        };
        if done > 0 {
            self.tidy().await?;
        }
        Ok(done)
    }

    /// Makes one step of history, or with `continues` adds to the last. On failure, call [`repair`](Self::repair).
    pub async fn apply(&mut self, ops: Vec<Op>, continues: bool, progress: Progress<'_>) -> Result<()> {
        let (began, mut entries) = (Instant::now(), Vec::new());
        for op in ops {
            let before = match op.area().filter(|area| area.cells() <= SMALL_EDIT) {
                // Without a before-image, undo replays.
                Some(area) => match self.board.cells(Some(area), UNWATCHED).await {
                    Err(error) if error.kind() == ErrorKind::Memory => None,
                    cells => Some((area, cells?)),
                },
                None => None,
            };
            let (generation, revision) = (self.board.generation(), self.board.revision());
            let result = op.apply(&mut self.board, progress).await;
            self.is_torn |= self.board.revision() != revision;
            result?;
            entries.push(Entry { generation, op, continues: continues || !entries.is_empty(), before });
        }
        self.history.branch(self.now);
        entries.into_iter().for_each(|entry| self.now = self.history.push(entry));
        (self.is_torn, self.work) = (false, self.work + began.elapsed().as_secs_f64());
        self.tidy().await
    }

    /// Takes a checkpoint once replaying would cost much more than that does, and keeps history to its budget.
    async fn tidy(&mut self) -> Result<()> {
        /// A low guess, until one has been timed.
        const BYTES_A_SECOND: f64 = 500e6;
        let (budget, bytes) = (self.history_budget(), self.board.dense_cells().unwrap_or(0) / 8);
        let cost = self.checkpoint_cost.max(bytes as f64 / BYTES_A_SECOND);
        let is_due = self.work - self.checkpointed_work > (20.0 * cost).max(0.2);
        if (is_due || self.history.is_overgrown(budget)) && bytes <= (budget / 2).into() {
            let began = Instant::now();
            self.now = self.history.trim(self.now, budget - bytes as u64);
            match self.board.cells(None, UNWATCHED).await {
                Ok(cells) => {
                    let (rule, topology, generation) = (self.board.rule(), self.board.topology(), self.now.generation);
                    let start = Start { cells, generation, notes: self.notes(), ..Start::empty(rule, topology) };
                    self.history.add_checkpoint(self.now, start, self.work);
                }
                Err(error) if error.kind() == ErrorKind::Device => return Err(error),
                Err(_) => {}
            }
            (self.checkpointed_work, self.checkpoint_cost) = (self.work, began.elapsed().as_secs_f64());
        }
        self.now = self.history.trim(self.now, budget);
        self.journal.settle(self.history.entries().len() as u64 * Entry::BYTES);
        Ok(())
    }

    /// If `progress` cancels it, the board stays at the moment that the replay had reached.
    pub async fn seek(&mut self, seek: Seek, progress: Progress<'_>) -> Result<()> {
        let Some(target) = self.history.target(self.now, seek) else { return Ok(()) };
        while self.now.entries > target.entries && self.revert_last_edit(target).await? {}
        if target < self.now || self.history.base(target).0 > self.now {
            self.restore(target, progress).await?;
        }
        self.replay(target, progress).await
    }

    /// Puts back a before-image, if that is a step towards `target`.
    async fn revert_last_edit(&mut self, target: Moment) -> Result<bool> {
        let entry = &self.history.entries()[self.now.entries - 1];
        let is_at_hand = entry.generation == self.now.generation && entry.generation == target.generation;
        let Some((area, cells)) = entry.before.as_ref().filter(|_| is_at_hand) else { return Ok(false) };
        self.is_torn = true;
        self.board.edit(&Edit::fill(*area, false), UNWATCHED).await?;
        self.board.add(cells, UNWATCHED).await?;
        (self.now.entries, self.is_torn) = (self.now.entries - 1, false);
        Ok(true)
    }

    /// Goes to the nearest base before `target`. Stopping halfway would only mean starting again, so it does not.
    async fn restore(&mut self, target: Moment, progress: Progress<'_>) -> Result<()> {
        let ((base, start), revision) = (self.history.base(target), self.board.revision());
        let result = self.board.restart(start, &|_| progress(0.0).or(Ok(()))).await;
        self.is_torn |= self.board.revision() != revision;
        result?;
        (self.now, self.is_torn, self.checkpointed_work) = (base, false, self.work);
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
                progress(
                    self.now.generation.saturating_sub(first) as f64 / target.generation.abs_diff(first).max(1) as f64,
                )?;
                self.advance(stop - self.now.generation).await?;
            } else if let Some(entry) = next {
                self.is_torn = true;
                entry.op.apply(&mut self.board, UNWATCHED).await?;
                self.now = Moment { entries: self.now.entries + 1, generation: entry.generation_after() };
                (self.is_torn, entries_left) = (false, entries_left - 1);
            } else {
                return Ok(());
            }
        }
    }

    /// Rebuilds the present moment if a failure has damaged the board.
    pub async fn repair(&mut self, progress: Progress<'_>) -> Result<()> {
        if self.is_torn { self.rebuild(progress).await } else { Ok(()) }
    }

    /// Rebuilds the present moment on a new engine, for when the old one's device has gone.
    pub async fn move_to_new_engine(&mut self, engine: EngineKind, progress: Progress<'_>) -> Result<()> {
        self.board.discard(engine).await?;
        self.is_torn = true;
        self.rebuild(progress).await
    }

    async fn rebuild(&mut self, progress: Progress<'_>) -> Result<()> {
        let (target, from_end) = (self.now, self.history.entries().len() - self.now.entries);
        let mut result = self.restore(target, progress).await;
        if result.is_ok() {
            result = self.replay(target, progress).await;
        }
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Device) {
            // The next attempt still has the same moment to reach.
            (self.now, self.is_torn) = (Moment { entries: self.history.entries().len() - from_end, ..target }, true);
        }
        result
    }

    /// Whether the board is known to be the present moment. One that is not must never be shown or saved.
    pub fn is_whole(&self) -> bool {
        !self.is_torn
    }
}
