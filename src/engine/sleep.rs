//! Sleeping tiles: which parts of a board a pass may skip.
//!
//! A pass advances the board by k generations from one buffer into the other. If a tile and its neighbours came out of
//! the last pass as they went in, an identical pass gives the same tile again, and the other buffer already holds it.
//! With an even k that covers empty areas, still lifes and period 2.
//!
//! Each tile records the time of its last change, on a clock that ticks for every pass and edit. A tile is awake if it
//! or a neighbour changed in the last pass or later. When k or the rule changes, every tile counts as changed except
//! those whose time is 0, which have never held a cell. Change times are never cleared, so a pass can be abandoned
//! halfway, and the count maps behind rasters can use them to see what changed.
//!
//! A pass also notes where in a tile it made changes, each engine in its own way. If the next pass is of the same kind,
//! only what lies within k cells of those changes has to wake.

use super::StepRequest;
use crate::{rule::Rule, world::Activity};

/// What a pass does. Tiles sleep only from one pass to another of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassKind {
    pub rule: Rule,
    pub generations: u32,
    /// Whether the pass starts with the rule's second table.
    pub odd: bool,
}

impl PassKind {
    /// Whether cells that came out of the `last` pass as they went in must do the same in this one.
    pub fn can_follow(self, last: Self) -> bool {
        let keeps_phase = !self.rule.alternates() || last.generations.is_multiple_of(2);
        (self.rule, self.odd) == (last.rule, last.odd)
            && self.generations.is_multiple_of(last.generations)
            && keeps_phase
    }
}

impl StepRequest {
    /// The request's first pass, of at most `depth` generations.
    pub(super) fn pass(self, depth: u32) -> PassKind {
        let generations = self.generations.min(depth.into()) as u32;
        PassKind { rule: self.rule, generations, odd: self.odd && self.rule.alternates() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub kind: PassKind,
    /// The change time of the tiles that the pass changes.
    pub time: u64,
    /// Tiles that changed at this time or later wake their surroundings.
    pub wake_since: u64,
    /// Whether `wake_since` is the time of the last pass, and that pass was of the same kind.
    pub is_repeat: bool,
}

pub struct Clock {
    now: u64,
    sleeping: bool,
    finished: Option<Pass>,
    pending: Option<Pass>,
}

impl Clock {
    pub fn new(sleeping: bool) -> Self {
        Self { now: 0, sleeping, finished: None, pending: None }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Skips times whose low 32 bits are 0: a GPU keeps only those bits, and 0 means "never changed".
    fn tick(&mut self) {
        self.now += 1 + u64::from(self.now as u32 == u32::MAX);
    }

    /// The pass to work on, of at most `depth` generations, and whether it is new rather than resumed.
    pub fn pass(&mut self, request: StepRequest, depth: u32) -> (Pass, bool) {
        let (kind, can_resume) = (request.pass(depth), |pass: &Pass| request.pass(pass.kind.generations) == pass.kind);
        if let Some(pass) = self.pending.filter(can_resume) {
            return (pass, false);
        }
        self.tick();
        self.finished = self.finished.filter(|last| last.kind == kind);
        let wake_since = if self.sleeping { self.finished.map_or(1, |last| last.time) } else { 0 };
        let is_repeat = self.sleeping && self.finished.is_some();
        (*self.pending.insert(Pass { kind, time: self.now, wake_since, is_repeat }), true)
    }

    pub fn finish_pass(&mut self) {
        self.finished = self.pending.take();
    }

    /// Abandons any pass under way, and returns the change time for the edited tiles.
    pub fn edit(&mut self) -> u64 {
        self.pending = None;
        self.tick();
        self.now
    }

    /// The earliest change time that a tile can get from now on. An unfinished pass already has its time.
    pub fn next_change(&self) -> u64 {
        self.pending.map_or(self.now + 1, |pass| pass.time)
    }
}

/// Knows how up to date the changing cells in a count map are.
#[derive(Default)]
pub struct Outlook {
    /// The pass that they were found with, and the earliest time that a change since then can carry.
    last: Option<(PassKind, u64)>,
}

impl Outlook {
    /// The pass that shows which cells are changing.
    pub fn pass(rule: Rule, odd: bool) -> PassKind {
        PassKind { rule, generations: Activity::LOOK_AHEAD, odd: odd && rule.alternates() }
    }

    /// Call this to refresh the map. Tiles that changed at the time returned or later are stale, and so are their
    /// neighbours.
    pub fn renew(&mut self, pass: PassKind, clock: &Clock) -> u64 {
        let last = self.last.replace((pass, clock.next_change()));
        last.filter(|(last, _)| *last == pass).map_or(1, |(_, since)| since)
    }
}
