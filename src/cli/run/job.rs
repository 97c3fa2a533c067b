//! The loop of a run: step, report, save a checkpoint, and at the end save the result.

use std::time::Duration;

use super::{
    Arguments,
    saver::{Savable, Saver},
};
use crate::{
    cli::{
        interrupt,
        report::State,
        terminal::{self, Bar},
    },
    error::{Error, Result},
};

/// What the loop needs of a board, beyond saving it. On a cluster every rank makes the same calls.
pub trait Runnable: Savable {
    /// Makes some progress towards `generations` more, and returns the time that stepping took.
    async fn advance(&mut self, generations: u128) -> Result<Duration>;

    /// `stepping` is the time that the report gives.
    async fn state(&mut self, stepping: Duration) -> Result<State>;

    /// Gives back the memory that only makes stepping faster, since saving may need it.
    fn free_caches(&mut self) {}

    /// Fails on every rank if `result` is a failure on any.
    fn agree(&self, result: Result<()>) -> Result<()> {
        result
    }
}

pub struct Job<'a> {
    arguments: &'a Arguments,
    pub saver: Saver,
    stepping: Duration,
}

impl<'a> Job<'a> {
    /// From now on a signal lets the run save before it ends.
    pub fn new(arguments: &'a Arguments, saver: Saver) -> Self {
        interrupt::be_patient();
        Self { arguments, saver, stepping: Duration::ZERO }
    }

    /// If the board's device is lost, that error is returned with nothing said. Another board may then carry on.
    pub async fn complete(&mut self, board: &mut impl Runnable) -> Result<()> {
        let state = self.run_to_end(board).await;
        board.free_caches();
        self.saver.end(board, state.as_ref().map(drop).map_err(Error::clone)).await?;
        let updates = board.topology().area().map(|area| area.cells() as f64 * self.arguments.generations as f64);
        self.print(board, &state?, |state| state.summary(updates))
    }

    async fn run_to_end(&mut self, board: &mut impl Runnable) -> Result<State> {
        let bar = Bar::new("running");
        while board.generation() < self.saver.schedule.last {
            let (before, fraction) = (board.generation(), self.saver.schedule.fraction(board.generation()));
            board.agree(if self.saver.prints { bar.show_or_stop(fraction) } else { interrupt::check() })?;
            self.stepping += board.advance(self.saver.schedule.next_stop() - before).await?;
            if self.saver.schedule.is_report_due(board.generation()) {
                let state = board.state(self.stepping).await?;
                self.saver.schedule.note_report();
                bar.hidden(|| self.print(board, &state, State::brief))?;
            }
            if board.generation() > before {
                self.saver.checkpoint_if_due(board).await?;
            }
        }
        board.state(self.stepping).await
    }

    fn print(&self, board: &impl Runnable, state: &State, in_words: impl Fn(&State) -> String) -> Result<()> {
        let text = if self.arguments.json { terminal::json(state)? } else { in_words(state) };
        board.agree(if self.saver.prints { terminal::report(text, self.arguments.output.as_deref()) } else { Ok(()) })
    }
}
