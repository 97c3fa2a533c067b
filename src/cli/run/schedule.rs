//! When a run reports, saves a checkpoint and ends.

use std::time::{Duration, Instant};

use super::Arguments;
use crate::error::{Error, Result};

pub struct Schedule {
    pub first: u128,
    pub last: u128,
    every: Option<u128>,
    /// The last generation that has been reported.
    reported: u128,
    checkpoint_every: Option<Duration>,
    checkpoint_wait: Duration,
    checkpointed: Instant,
}

impl Schedule {
    pub fn new(arguments: &Arguments, first: u128) -> Result<Self> {
        let last = first
            .checked_add(arguments.generations)
            .ok_or_else(|| Error::input("the generation would pass the limit of 2^128 − 1"))?;
        let Arguments { every, checkpoint_every, .. } = *arguments;
        let mut schedule = Self {
            first,
            last,
            every,
            reported: first,
            checkpoint_every,
            checkpoint_wait: Duration::ZERO,
            checkpointed: Instant::now(),
        };
        schedule.note_checkpoint(Duration::ZERO, false);
        Ok(schedule)
    }

    pub fn fraction(&self, generation: u128) -> f64 {
        (generation - self.first) as f64 / (self.last - self.first) as f64
    }

    pub fn next_stop(&self) -> u128 {
        self.every.map_or(self.last, |every| self.reported.saturating_add(every).min(self.last))
    }

    /// Whether `--every` wants a line now. The last generation gets its own.
    pub fn is_report_due(&self, generation: u128) -> bool {
        generation == self.next_stop() && generation < self.last
    }

    pub fn note_report(&mut self) {
        self.reported = self.next_stop();
    }

    pub fn is_checkpoint_due(&self, generation: u128) -> bool {
        self.checkpointed.elapsed() >= self.checkpoint_wait && generation < self.last
    }

    /// By default the next comes in a minute, or later if saving would take over a tenth of the time. One that has
    /// failed is tried again no later than that.
    pub fn note_checkpoint(&mut self, cost: Duration, has_failed: bool) {
        let usual = Duration::from_secs(60).max(9 * cost);
        let wait = self.checkpoint_every.filter(|&every| !has_failed || every < usual).unwrap_or(usual);
        (self.checkpointed, self.checkpoint_wait) = (Instant::now(), wait);
    }
}
