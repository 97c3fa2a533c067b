//! Everything that has happened to a board, in a form that can be replayed.
//!
//! The journal lists each change with the generation at which it was made; between changes the board just ran. Any
//! moment can be rebuilt from the last fresh start before it. Checkpoints shorten that replay, and thin out with age to
//! keep to a budget. A small edit also keeps the cells that it covered, so undoing it needs no replay at all.

use super::{change::Change, protocol::Seek};
use crate::board::Start;
use crate::world::{Cells, Rect};

/// A point in history. Later moments compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// How many entries have been applied. The first is always a start, so this is at least 1.
    pub entries: usize,
    pub generation: u128,
}

pub struct Entry {
    pub generation: u128,
    pub change: Change,
    /// Whether it is undone together with the entry before it.
    pub continues: bool,
    /// The area that a small change covered, and the live cells that were in it.
    pub before: Option<(Rect, Cells)>,
}

impl Entry {
    /// About what an entry takes in memory, apart from its cells.
    pub const BYTES: u64 = 512;

    pub fn start(&self) -> Option<&Start> {
        if let Change::Start(start) = &self.change { Some(start) } else { None }
    }

    pub fn generation_after(&self) -> u128 {
        self.start().map_or(self.generation, |start| start.generation)
    }

    fn bytes(&self) -> u64 {
        Self::BYTES + self.change.bytes() + self.before.as_ref().map_or(0, |(_, cells)| cells.bytes())
    }
}

struct Checkpoint {
    at: Moment,
    start: Start,
    /// The seconds of stepping that had been spent in all when it was taken.
    work: f64,
}

pub struct History {
    entries: Vec<Entry>,
    /// From the earliest moment to the latest.
    checkpoints: Vec<Checkpoint>,
    /// The furthest generation reached after the last entry.
    end: u128,
    journal_bytes: u64,
}

impl History {
    const MAX_CHECKPOINTS: usize = 64;
    const MAX_ENTRIES: usize = 8192;

    pub fn new(start: Start) -> Self {
        let mut history = Self { entries: Vec::new(), checkpoints: Vec::new(), end: 0, journal_bytes: 0 };
        history.push(Self::first_entry(start));
        history
    }

    fn first_entry(start: Start) -> Entry {
        Entry { generation: start.generation, change: Change::Start(Box::new(start)), continues: false, before: None }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn bytes(&self) -> u64 {
        self.journal_bytes + self.checkpoints.iter().map(|checkpoint| checkpoint.start.cells.bytes()).sum::<u64>()
    }

    fn just_after(&self, entries: usize) -> Moment {
        Moment { entries, generation: self.entries[entries - 1].generation_after() }
    }

    /// The last moment with this many entries.
    fn just_before_next(&self, entries: usize) -> Moment {
        Moment { entries, generation: self.entries.get(entries).map_or(self.end, |next| next.generation) }
    }

    /// Forgets what came after `now`, so that something else can come after it.
    pub fn branch(&mut self, now: Moment) {
        self.journal_bytes -= self.entries.drain(now.entries..).map(|entry| entry.bytes()).sum::<u64>();
        self.checkpoints.retain(|checkpoint| checkpoint.at <= now);
        self.end = now.generation;
    }

    /// Adds an entry at the end, and returns the moment after it.
    pub fn push(&mut self, entry: Entry) -> Moment {
        (self.end, self.journal_bytes) = (entry.generation_after(), self.journal_bytes + entry.bytes());
        self.entries.push(entry);
        self.just_after(self.entries.len())
    }

    /// Gives the last entry the cells that its change covered, unless that entry has been trimmed away.
    pub fn set_last_before(&mut self, area: Rect, cells: Cells) {
        if let Some(last) = self.entries.last_mut().filter(|last| last.change.area() == Some(area)) {
            self.journal_bytes += cells.bytes();
            last.before = Some((area, cells));
        }
    }

    /// Notes that the board has run to `now`. Running past a change that was undone forgets that change.
    pub fn ran_to(&mut self, now: Moment) {
        if now > self.just_before_next(now.entries) {
            self.branch(now);
        }
    }

    /// The start that `now` descends from, and its index.
    pub fn start_of(&self, now: Moment) -> (usize, &Start) {
        let mut entries = self.entries[..now.entries].iter().enumerate().rev();
        entries.find_map(|(index, entry)| Some((index, entry.start()?))).expect("the first entry is a start")
    }

    /// The range of entry counts that share `now`'s start.
    fn entries_sharing_start(&self, now: Moment) -> (usize, usize) {
        let later = self.entries[now.entries..].iter().take_while(|entry| entry.start().is_none()).count();
        (self.start_of(now).0 + 1, now.entries + later)
    }

    /// The first and last generation on the way to and from `now`.
    pub fn timeline(&self, now: Moment) -> (u128, u128) {
        let (first, last) = self.entries_sharing_start(now);
        (self.just_after(first).generation, self.just_before_next(last).generation)
    }

    /// Where a seek leads, if anywhere. A run between two changes is a step of its own.
    pub fn target(&self, now: Moment, seek: Seek) -> Option<Moment> {
        let target = match seek {
            Seek::Undo if now > self.just_after(now.entries) => self.just_after(now.entries),
            Seek::Undo => {
                self.just_before_next(self.entries[1..now.entries].iter().rposition(|entry| !entry.continues)? + 1)
            }
            Seek::Redo if now < self.just_before_next(now.entries) => self.just_before_next(now.entries),
            Seek::Redo => {
                let more = self.entries.get(now.entries + 1..)?.iter().take_while(|entry| entry.continues).count();
                self.just_after(now.entries + 1 + more)
            }
            Seek::Back => {
                self.at_generation(now, now.generation.checked_sub(1).filter(|&before| before >= self.timeline(now).0)?)
            }
            Seek::Reset => self.at_generation(now, self.timeline(now).0).min(now),
            Seek::Generation(generation) if generation == now.generation => now,
            Seek::Generation(generation) => self.at_generation(now, generation.max(self.timeline(now).0)),
        };
        (target != now).then_some(target)
    }

    /// The moment at `generation` that has every change made up to then.
    fn at_generation(&self, now: Moment, generation: u128) -> Moment {
        let (first, last) = self.entries_sharing_start(now);
        Moment {
            entries: first + self.entries[first..last].partition_point(|entry| entry.generation <= generation),
            generation,
        }
    }

    /// The latest moment up to `target` that can be restored directly.
    pub fn base(&self, target: Moment) -> (Moment, &Start) {
        let (index, start) = self.start_of(target);
        let checkpoint =
            self.checkpoints.iter().rev().find(|checkpoint| checkpoint.at <= target && checkpoint.at.entries > index);
        checkpoint.map_or((self.just_after(index + 1), start), |checkpoint| (checkpoint.at, &checkpoint.start))
    }

    pub fn add_checkpoint(&mut self, at: Moment, start: Start, work: f64) {
        self.checkpoints.retain(|checkpoint| checkpoint.at != at);
        let index = self.checkpoints.partition_point(|other| other.at < at);
        self.checkpoints.insert(index, Checkpoint { at, start, work });
    }

    /// Says whether that freed any memory. Every moment can still be reached, by replaying more.
    pub fn drop_checkpoints(&mut self) -> bool {
        std::mem::take(&mut self.checkpoints).iter().any(|checkpoint| checkpoint.start.cells.bytes() > 0)
    }

    /// Whether a checkpoint is due however quick the edits were, so that trimming can keep the newer half of them.
    pub fn needs_checkpoint(&self) -> bool {
        self.entries.len() == self.checkpoints.last().map_or(0, |last| last.at.entries) + Self::MAX_ENTRIES / 4
    }

    /// Whether the journal has grown so that its oldest part should go, which takes a checkpoint to stand in for it.
    pub fn is_overgrown(&self, budget: u64) -> bool {
        self.entries.len() > Self::MAX_ENTRIES
            || self.entries.len() > 2 && self.journal_bytes - self.entries[0].bytes() > budget / 2
    }

    /// Keeps to the budget as far as it can while `now` can still be rebuilt, and returns `now` renumbered.
    pub fn trim(&mut self, mut now: Moment, budget: u64) -> Moment {
        while self.is_overgrown(budget) {
            let halfway = self.just_before_next((now.entries / 2).max(1));
            let mut bases = [halfway, now].into_iter().map(|moment| self.base(moment));
            let Some((at, start)) = bases.find(|(at, _)| at.entries > 1) else { break };
            let (first, dropped) = (Self::first_entry(start.clone()), at.entries - 1);
            self.entries.splice(..at.entries, [first]);
            self.entries.iter_mut().take(2).for_each(|entry| entry.continues = false);
            self.checkpoints.retain(|checkpoint| checkpoint.at > at);
            self.checkpoints.iter_mut().for_each(|checkpoint| checkpoint.at.entries -= dropped);
            (now.entries, self.journal_bytes) = (now.entries - dropped, self.entries.iter().map(Entry::bytes).sum());
        }
        while !self.checkpoints.is_empty() && (self.checkpoints.len() > Self::MAX_CHECKPOINTS || self.bytes() > budget)
        {
            self.checkpoints.remove(self.least_useful());
        }
        now
    }

    /// The checkpoint whose loss leaves the smallest gap for its age.
    fn least_useful(&self) -> usize {
        let work = |index: usize| self.checkpoints[index].work;
        let latest = self.checkpoints.iter().map(|checkpoint| checkpoint.work).fold(0.0, f64::max);
        let worth = |index: usize| {
            (work(index + 1) - index.checked_sub(1).map_or(0.0, work)).abs() / (latest - work(index) + 1e-3)
        };
        (0..self.checkpoints.len() - 1).min_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(0)
    }
}
