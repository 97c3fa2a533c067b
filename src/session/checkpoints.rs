//! Copies of the board that shorten a replay. They thin out with age, to keep to a budget.

use super::moment::Moment;
use crate::board::Start;

struct Checkpoint {
    at: Moment,
    start: Start,
    /// The seconds of stepping that had been spent in all when it was taken.
    work: f64,
}

/// From the earliest moment to the latest.
#[derive(Default)]
pub struct Checkpoints(Vec<Checkpoint>);

impl Checkpoints {
    const MOST: usize = 64;

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|checkpoint| checkpoint.start.cells.bytes()).sum()
    }

    pub fn latest_first(&self) -> impl Iterator<Item = (Moment, &Start)> {
        self.0.iter().rev().map(|checkpoint| (checkpoint.at, &checkpoint.start))
    }

    pub fn add(&mut self, at: Moment, start: Start, work: f64) {
        self.0.retain(|checkpoint| checkpoint.at != at);
        let index = self.0.partition_point(|other| other.at < at);
        self.0.insert(index, Checkpoint { at, start, work });
    }

    /// Says whether that freed any memory. Every moment can still be reached, by replaying more.
    pub fn drop_all(&mut self) -> bool {
        std::mem::take(self).bytes() > 0
    }

    pub fn forget_after(&mut self, now: Moment) {
        self.0.retain(|checkpoint| checkpoint.at <= now);
    }

    /// Follows a history whose entries up to `at` have become one.
    pub fn begin_at(&mut self, at: Moment) {
        self.0.retain(|checkpoint| checkpoint.at > at);
        self.0.iter_mut().for_each(|checkpoint| checkpoint.at.entries -= at.entries - 1);
    }

    pub fn thin_to(&mut self, budget: u64) {
        while self.0.len() > Self::MOST || self.bytes() > budget {
            self.0.remove(self.least_useful());
        }
    }

    /// The checkpoint whose loss leaves the smallest gap for its age.
    fn least_useful(&self) -> usize {
        let work = |index: usize| self.0[index].work;
        let latest = self.0.iter().map(|checkpoint| checkpoint.work).fold(0.0, f64::max);
        let worth = |index: usize| {
            (work(index + 1) - index.checked_sub(1).map_or(0.0, work)).abs() / (latest - work(index) + 1e-3)
        };
        (0..self.0.len() - 1).min_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(0)
    }
}
