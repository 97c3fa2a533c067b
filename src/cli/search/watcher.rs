//! Shows how a search is going, and keeps its checkpoint.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Arguments;
use super::results::command_for;
use crate::analysis::objects::name_of;
use crate::analysis::search::{Haul, Tally, checkpoint};
use crate::cli::interrupt;
use crate::cli::terminal::{self, Bar};
use crate::error::Result;
use crate::text::grouped;

/// Whether the first of a kind is worth announcing: anything that grows, a spaceship or an oscillator of period over 2
/// but for Life's usual few, or a large still life.
fn is_rare(apgcode: &str) -> bool {
    const USUAL: [&str; 2] = ["pulsar", "pentadecathlon"];
    let kind = apgcode.split('_').next().unwrap_or_default();
    match (kind.split_at_checked(2), name_of(apgcode)) {
        (Some(("xs", cells)), _) => cells.parse().is_ok_and(|cells: u64| cells >= 30),
        (Some(("xp", period)), name) => period != "2" && name.is_none_or(|name| !USUAL.contains(&name)),
        (Some(("xq", _)), name) => name.is_none(),
        _ => true,
    }
}

pub struct Watcher<'a> {
    arguments: &'a Arguments,
    haul: &'a Haul,
    pub bar: Bar,
    began: Instant,
    /// The soups that were done before this run.
    first: u64,
    next_checkpoint: Instant,
    /// Whether the last checkpoint could not be written.
    is_failing: bool,
    next_line: Instant,
}

impl<'a> Watcher<'a> {
    /// How often progress is a line of text, when standard error is not a terminal and has no bar.
    const LINE_INTERVAL: Duration = Duration::from_secs(10);

    pub fn new(arguments: &'a Arguments, haul: &'a Haul, first: u64, began: Instant) -> Self {
        let (bar, next_line) = (Bar::new("searching"), began + Self::LINE_INTERVAL);
        Self { arguments, haul, bar, began, first, next_checkpoint: began, is_failing: false, next_line }
    }

    /// Soups a second, in this run.
    pub fn rate(&self, tally: &Tally) -> f64 {
        (tally.soups - self.first) as f64 / self.began.elapsed().as_secs_f64()
    }

    pub fn watch(&mut self, tally: &Tally, new_kinds: &[(u64, Arc<str>)]) -> Result<()> {
        for (soup, apgcode) in new_kinds.iter().filter(|(_, apgcode)| is_rare(apgcode)) {
            let name = name_of(apgcode).map(|name| format!(" ({name})")).unwrap_or_default();
            let command = command_for(self.haul, *soup);
            self.bar.hidden(|| terminal::note(format_args!("found {apgcode}{name} in soup {soup}: {command}")));
        }
        let (done, all) = (tally.soups, self.arguments.soups);
        let state =
            format!("{} of {} soups, {} a second", grouped(done), grouped(all), grouped(self.rate(tally) as u64));
        self.bar.show((done - self.first) as f64 / (all - self.first).max(1) as f64)?;
        if !self.bar.relabel(&state) && Instant::now() >= self.next_line {
            terminal::note(state);
            self.next_line = Instant::now() + Self::LINE_INTERVAL;
        }
        if Instant::now() >= self.next_checkpoint {
            let written = self.write_checkpoint(tally);
            if let (false, Err(error)) = (std::mem::replace(&mut self.is_failing, written.is_err()), written) {
                self.bar.hidden(|| terminal::warn(format_args!("{}; carrying on, and trying again", error.cause())));
            }
        }
        interrupt::check()
    }

    /// The next checkpoint is a second later, or longer if writing would take more than a fiftieth of the time.
    pub fn write_checkpoint(&mut self, tally: &Tally) -> Result<()> {
        let began = Instant::now();
        let written = self.arguments.checkpoint.iter().try_for_each(|path| checkpoint::write(path, self.haul, tally));
        self.next_checkpoint = Instant::now() + (50 * began.elapsed()).max(Duration::from_secs(1));
        written
    }
}
