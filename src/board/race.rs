//! `auto` on the plane: moves a run between an engine with a grid and one with a tree, by measuring both.
//!
//! No rule of thumb tells which will be faster, and the answer changes as a pattern evolves. So from time to time the
//! other kind is given a copy of the board and a short trial. If it proves clearly faster it takes over, with the
//! generations that it made. Trials come at doubling intervals, which keeps their cost to a fraction of the run.

use std::time::Duration;

use web_time::Instant;

use super::state::State;
use crate::{
    engine::EngineKind,
    error::{ErrorKind, Result},
    progress::UNWATCHED,
    world::Detail,
};

/// Progress over some time.
#[derive(Clone, Copy, Default)]
struct Pace {
    generations: u128,
    time: Duration,
}

impl Pace {
    fn rate(self) -> f64 {
        self.generations.max(1) as f64 / self.time.as_secs_f64().max(1e-9)
    }

    async fn measure(&mut self, state: &mut State, generations: u128, deadline: Instant) -> Result<()> {
        let (start, before) = (Instant::now(), state.generation);
        let result = state.advance(generations, deadline).await;
        (self.generations, self.time) = (self.generations + (state.generation - before), self.time + start.elapsed());
        result
    }
}

struct Trial {
    rival: State,
    pace: Pace,
    allowance: Duration,
    copying: Duration,
}

pub struct Race {
    /// The present engine's progress since the last trial.
    pace: Pace,
    /// How long the present engine runs before the next trial.
    interval: Duration,
    trial: Option<Trial>,
    /// The seconds allowed to the last trial, if it lost, and what it cost in all.
    lost: Option<(f64, f64)>,
}

impl Default for Race {
    fn default() -> Self {
        Self { pace: Pace::default(), interval: Duration::from_millis(4), trial: None, lost: None }
    }
}

impl Race {
    /// For when the board changes under a trial.
    pub fn cancel_trial(&mut self) {
        self.trial = None;
    }

    pub async fn advance(&mut self, state: &mut State, generations: u128, deadline: Instant) -> Result<()> {
        if let Some(trial) = self.trial.take().filter(|trial| trial.pace.generations <= generations) {
            self.continue_trial(trial, state, generations, deadline).await;
            return Ok(());
        }
        let (before, due) = (state.generation, Instant::now() + self.interval.saturating_sub(self.pace.time));
        self.pace.measure(state, generations, deadline.min(due)).await?;
        if self.pace.time >= self.interval {
            self.trial = self.propose(state, generations - (state.generation - before)).await?;
            if self.trial.is_none() {
                self.next_round();
            }
        }
        Ok(())
    }

    fn next_round(&mut self) {
        (self.pace, self.interval) = (Pace::default(), (2 * self.interval).min(Duration::from_secs(600)));
    }

    /// A trial, if there is enough left to do and the copy is cheap enough.
    async fn propose(&self, state: &mut State, generations: u128) -> Result<Option<Trial>> {
        /// Low guesses, which only decide whether a trial is worth its copy.
        const COPIED_CELLS_A_SECOND: f64 = 4e9;
        const HASHED_CELLS_A_SECOND: f64 = 1e8;
        let (seconds_left, interval) = (generations as f64 / self.pace.rate(), self.interval.as_secs_f64());
        let to_tree = !state.is_tree();
        // A tree starts slowly and then gains without bound, so it gets longer when the run looks endless.
        let allowance =
            if to_tree { (seconds_left / 64.0).clamp(interval / 16.0, 4.0 * interval) } else { interval / 16.0 };
        let allowance = if state.resources.options.is_interactive { allowance.min(0.2) } else { allowance };
        if seconds_left < (4.0 * allowance).max(interval) || !to_tree && interval < 0.1 {
            return Ok(None);
        }
        // A trial that is no longer than the last tells little, until the pattern has had time to change.
        if self.lost.is_some_and(|(allowed, cost)| allowance < 1.9 * allowed && interval < 16.0 * cost) {
            return Ok(None);
        }
        let began = Instant::now();
        let census = state.engine.census(Detail::Counts).await?;
        let area = census.bounds.map_or(0.0, |bounds| bounds.cells() as f64);
        if area / COPIED_CELLS_A_SECOND + census.population as f64 / HASHED_CELLS_A_SECOND > allowance {
            return Ok(None);
        }
        let tree = EngineKind::tree_for(state.rule, state.topology).filter(|_| to_tree);
        let allowance = Duration::from_secs_f64(allowance);
        match state.copy(tree.unwrap_or(EngineKind::Auto), UNWATCHED).await {
            Ok(rival) => Ok(Some(Trial { rival, pace: Pace::default(), allowance, copying: began.elapsed() })),
            Err(error) if error.kind() == ErrorKind::Device => Err(error),
            Err(_) => Ok(None),
        }
    }

    async fn continue_trial(&mut self, mut trial: Trial, state: &mut State, generations: u128, deadline: Instant) {
        let deadline = deadline.min(Instant::now() + trial.allowance.saturating_sub(trial.pace.time));
        let failure = trial.pace.measure(&mut trial.rival, generations - trial.pace.generations, deadline).await.err();
        // A rival that has reached the edge of the plane takes over, so that the limit is reported and not crawled to.
        let is_at_limit =
            failure.as_ref().is_some_and(|error| error.kind() == ErrorKind::Input) && trial.rival.is_tree();
        let failed = failure.is_some();
        // Leaving a tree throws away all that it has learnt, and its pace is uneven, so that takes a wider lead.
        let lead = if state.is_tree() { 4.0 } else { 1.5 };
        let is_ahead = trial.pace.generations > 0 && trial.pace.rate() > lead * self.pace.rate();
        let is_over = failed || trial.pace.time >= trial.allowance;
        if is_at_limit || !failed && (trial.pace.generations == generations || is_ahead && is_over) {
            log::info!("moving from {} to {} at generation {}", state.kind(), trial.rival.kind(), state.generation);
            (*state, self.lost) = (trial.rival, None);
        } else if !is_over {
            self.trial = Some(trial);
            return;
        } else {
            self.lost = Some((trial.allowance.as_secs_f64(), (trial.copying + trial.pace.time).as_secs_f64()));
        }
        self.next_round();
    }
}
