//! Progress reports from slow work, and its cancellation.

use crate::error::Result;

/// Called with the fraction done, from 0 to 1, between slices of work. Returning an error cancels the work.
pub type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// Ignores the reports, and never cancels.
pub const UNWATCHED: Progress<'static> = &|_| Ok(());

/// Reports from a loop whose steps are too short for each to report.
pub struct Ticker<'a> {
    progress: Progress<'a>,
    steps: u32,
}

impl<'a> Ticker<'a> {
    pub fn new(progress: Progress<'a>) -> Self {
        Self { progress, steps: 0 }
    }

    /// Counts a step, and now and then reports the fraction that `done` gives.
    #[inline]
    pub fn tick(&mut self, done: impl FnOnce() -> f64) -> Result<()> {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1024) { (self.progress)(done()) } else { Ok(()) }
    }
}
