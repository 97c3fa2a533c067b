//! Everything that has happened to a board, in a form that can be replayed.
//!
//! The journal lists each change with the generation at which it was made; between changes the board just ran. Any
//! moment can be rebuilt from the last fresh start before it. Checkpoints shorten that replay. A small edit also keeps
//! the cells that it covered, so undoing it needs no replay at all.
//!
//! The *timeline* is the journal up to the first change that is undone. Its board at a generation has every change made
//! up to and at that generation, whichever way the user gets there. Undo takes a change off the timeline and Redo puts
//! it back. Only a new change removes anything from the journal.

use super::change::Change;
use super::checkpoints::Checkpoints;
use super::entry::{Entry, Worth};
use super::moment::{Moment, Revision};
use super::populations::Populations;
use super::protocol::Seek;
use crate::board::Start;
use crate::world::{Cells, Rect};

/// A step of history that Undo has taken off the timeline.
struct Undone {
    first_entry: usize,
    /// The timeline's last generation before that, which Redo brings back.
    end: u128,
}

pub struct History {
    entries: Vec<Entry>,
    /// The last of these is the earliest in the journal, and the next to be redone.
    undone: Vec<Undone>,
    pub populations: Populations,
    pub checkpoints: Checkpoints,
    /// The furthest generation reached after the last entry on the timeline.
    end: u128,
    journal_bytes: u64,
}

impl History {
    const MAX_ENTRIES: usize = 8192;

    pub fn new(start: Start) -> Self {
        let (entries, undone, populations, checkpoints) = Default::default();
        let mut history = Self { entries, undone, populations, checkpoints, end: 0, journal_bytes: 0 };
        history.push(Self::first_entry(start, 0, Worth::Opened));
        history
    }

    fn first_entry(start: Start, serial: u64, worth: Worth) -> Entry {
        let (generation, change) = (start.generation, Change::Start(Box::new(start)));
        Entry { serial, generation, change, worth, continues: false, before: None }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn bytes(&self) -> u64 {
        self.journal_bytes + self.checkpoints.bytes() + self.populations.bytes()
    }

    pub fn revision(&self, now: Moment) -> Revision {
        Revision { serial: self.entries[now.entries - 1].serial, generation: now.generation }
    }

    /// How many entries are on the timeline that passes through `now`.
    fn timeline_entries(&self, now: Moment) -> usize {
        let mut undone = self.undone.iter().rev().map(|undone| undone.first_entry);
        undone.find(|&first| first >= now.entries).unwrap_or(self.entries.len())
    }

    /// The changes that the board will meet as it goes forward from `now`.
    pub fn ahead(&self, now: Moment) -> &[Entry] {
        &self.entries[now.entries..self.timeline_entries(now)]
    }

    /// Every entry on the timeline, the latest first, and those before its start too.
    pub fn latest_first(&self, now: Moment) -> impl Iterator<Item = &Entry> {
        self.entries[..self.timeline_entries(now)].iter().rev()
    }

    pub fn count_start_as_work(&mut self) {
        self.entries[0].worth = Worth::Work;
    }

    fn just_after(&self, entries: usize) -> Moment {
        Moment { entries, generation: self.entries[entries - 1].generation_after() }
    }

    /// The moment at which the next entry was made, or after the last entry the end of the timeline.
    fn just_before_next(&self, entries: usize) -> Moment {
        Moment { entries, generation: self.entries.get(entries).map_or(self.end, |next| next.generation) }
    }

    /// Forgets what came after `now`, so that something else can come after it.
    pub fn branch(&mut self, now: Moment) {
        self.journal_bytes -= self.entries.drain(now.entries..).map(|entry| entry.bytes()).sum::<u64>();
        self.checkpoints.forget_after(now);
        self.populations.forget_after(now);
        self.undone.clear();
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

    /// Notes that the board has got to `now`. The changes that it has are on the timeline, even if they were undone.
    pub fn reach(&mut self, now: Moment) {
        while let Some(redone) = self.undone.pop_if(|undone| undone.first_entry < now.entries) {
            self.end = redone.end;
        }
        if self.ahead(now).is_empty() {
            self.end = self.end.max(now.generation);
        }
    }

    /// If `now` is just before a change, takes that change off the timeline, and with it all that follow.
    pub fn undo_change_after(&mut self, now: Moment) {
        if self.ahead(now).first().is_some_and(|next| next.generation == now.generation) {
            self.undone.push(Undone { first_entry: now.entries, end: self.end });
            self.end = now.generation;
        }
    }

    /// Whether the board ran past an undone change to get to `at`. No moment with more entries follows from there.
    fn has_passed_undone(&self, at: Moment) -> bool {
        self.entries.get(at.entries).is_some_and(|next| next.generation < at.generation)
    }

    /// Whether replaying from one moment comes to the other.
    pub fn leads(&self, from: Moment, to: Moment) -> bool {
        from <= to && (from.entries == to.entries || !self.has_passed_undone(from))
    }

    /// The start that `now` descends from, and its index.
    pub fn start_of(&self, now: Moment) -> (usize, &Start) {
        let mut entries = self.entries[..now.entries].iter().enumerate().rev();
        entries.find_map(|(index, entry)| Some((index, entry.start()?))).expect("the first entry is a start")
    }

    /// The first and last moment of the timeline.
    fn ends(&self, now: Moment) -> (Moment, Moment) {
        (
            self.just_after(self.start_of(now).0 + 1),
            Moment { entries: self.timeline_entries(now), generation: self.end },
        )
    }

    /// The first and last generation of the timeline.
    pub fn timeline(&self, now: Moment) -> (u128, u128) {
        (self.start_of(now).1.generation, self.end)
    }

    /// Generations from one end of the timeline to the other, each with its population.
    pub fn population_graph(&self, now: Moment) -> Vec<(u128, u128)> {
        let (first, last) = self.ends(now);
        let is_on_timeline =
            |at: Moment| at.entries == last.entries || at.generation < self.entries[at.entries].generation;
        self.populations.graph(first, last, is_on_timeline)
    }

    /// Where a seek leads, if anywhere. To Undo and Redo, a run between two changes is a step of its own.
    pub fn target(&self, now: Moment, seek: Seek) -> Option<Moment> {
        let first = || self.timeline(now).0;
        let target = match seek {
            Seek::Undo if now > self.just_after(now.entries) => self.just_after(now.entries),
            Seek::Undo => {
                self.just_before_next(self.entries[1..now.entries].iter().rposition(|entry| !entry.continues)? + 1)
            }
            Seek::Redo if self.ahead(now).is_empty() && now.generation < self.end => self.at_generation(now, self.end),
            Seek::Redo => {
                let more = self.entries.get(now.entries + 1..)?.iter().take_while(|entry| entry.continues).count();
                let redone = self.just_after(now.entries + 1 + more);
                self.at_generation(redone, redone.generation)
            }
            Seek::Back => self.at_generation(now, now.generation.checked_sub(1).filter(|&before| before >= first())?),
            Seek::Reset => self.at_generation(now, first()),
            Seek::Generation(generation) => self.at_generation(now, generation.max(first())),
        };
        (target != now).then_some(target)
    }

    /// The moment at `generation` on the timeline that passes through `now`.
    fn at_generation(&self, now: Moment, generation: u128) -> Moment {
        let (first, last) = self.ends(now);
        let made = self.entries[first.entries..last.entries].partition_point(|entry| entry.generation <= generation);
        Moment { entries: first.entries + made, generation }
    }

    /// The latest moment on the way to `target` that can be restored directly.
    pub fn base(&self, target: Moment) -> (Moment, &Start) {
        let (index, start) = self.start_of(target);
        let checkpoint = self.checkpoints.latest_first().find(|&(at, _)| at.entries > index && self.leads(at, target));
        checkpoint.unwrap_or((self.just_after(index + 1), start))
    }

    /// Whether a checkpoint is due however quick the edits were, so that trimming can keep the newer half of them.
    pub fn needs_checkpoint(&self) -> bool {
        self.entries.len()
            == self.checkpoints.latest_first().next().map_or(0, |(at, _)| at.entries) + Self::MAX_ENTRIES / 4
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
            self.begin_at(at, start.clone());
            now.entries -= at.entries - 1;
        }
        self.checkpoints.thin_to(budget.saturating_sub(self.journal_bytes + self.populations.bytes()));
        now
    }

    /// Puts `start`, which is the board at `at`, in the place of all the history before that.
    pub fn begin_at(&mut self, at: Moment, start: Start) {
        if self.has_passed_undone(at) {
            // The undone change was made before the new first generation, so it can never be redone.
            let last = Moment { generation: self.end, ..at };
            self.branch(last);
        }
        let mut worths = self.entries[..at.entries].iter().map(|entry| entry.worth);
        let worth = worths.rfind(|&worth| worth != Worth::Nothing).unwrap_or(Worth::Opened);
        let (first, dropped) = (Self::first_entry(start, self.revision(at).serial, worth), at.entries - 1);
        self.entries.splice(..at.entries, [first]);
        self.entries.iter_mut().take(2).for_each(|entry| entry.continues = false);
        self.checkpoints.begin_at(at);
        self.undone.iter_mut().for_each(|undone| undone.first_entry -= dropped);
        self.populations.begin_at(at);
        self.journal_bytes = self.entries.iter().map(Entry::bytes).sum();
    }
}
