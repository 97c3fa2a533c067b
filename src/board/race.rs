//! `auto` on the plane: moves a run from one engine to another, by timing them.
//!
//! No rule of thumb tells which will be faster, and the answer changes as a pattern evolves. So from time to time
//! another engine, the rival, steps a copy of the board for a short trial. If it is clearly faster, its copy becomes the
//! board. Trials come at doubling intervals, which keeps their cost to a fraction of the run.

use std::time::Duration;

use web_time::Instant;

use super::state::{State, suits_gpu};
use crate::engine::EngineKind;
use crate::error::{ErrorKind, Result};
use crate::progress::UNWATCHED;
use crate::world::{Detail, Rect};

/// The generations that an engine has finished, and the time that they took.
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
    time_limit: Duration,
    copy_time: Duration,
}

pub struct Race {
    /// The present engine's progress since the last trial.
    pace: Pace,
    /// How long the present engine runs before the next trial.
    interval: Duration,
    trial: Option<Trial>,
    /// If the last rival lost: its time limit, and the time spent on copying and stepping, both in seconds.
    last_loss: Option<(f64, f64)>,
    /// Where there are two rivals, they take turns.
    is_trees_turn: bool,
}

impl Default for Race {
    fn default() -> Self {
        Self {
            pace: Pace::default(),
            interval: Duration::from_millis(4),
            trial: None,
            last_loss: None,
            is_trees_turn: true,
        }
    }
}

impl Race {
    /// Call this when the cells or the rule change, which puts the rival's copy out of date.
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
        if self.pace.time >= self.interval && self.pace.generations == 0 {
            // An engine that is in the middle of one long step has no pace yet.
            self.interval += self.interval / 4;
        } else if self.pace.time >= self.interval {
            self.trial = self.begin_trial(state, generations - (state.generation - before)).await?;
            if self.trial.is_none() {
                self.double_interval();
            }
        }
        Ok(())
    }

    fn double_interval(&mut self) {
        (self.pace, self.interval) = (Pace::default(), (2 * self.interval).min(Duration::from_secs(600)));
    }

    /// Begins a trial, if the run has long enough to go and the board is quick enough to copy.
    async fn begin_trial(&mut self, state: &mut State, generations: u128) -> Result<Option<Trial>> {
        /// Low guesses, which only decide whether a trial is worth its copy.
        const COPIED_CELLS_A_SECOND: f64 = 4e9;
        const HASHED_CELLS_A_SECOND: f64 = 1e7;
        let (seconds_left, interval) = (generations as f64 / self.pace.rate(), self.interval.as_secs_f64());
        let tree = EngineKind::tree_for(state.rule, state.topology).filter(|_| !state.is_tree());
        // The CPU's tiles suit a pattern that has thinned out, and the GPU one that has grown.
        let is_large =
            state.engine.stored_cells().is_some_and(|cells| cells >= 1 << 22) && state.resources.may_use_gpu();
        let has_other = state.is_grid() || state.is_tree() || is_large;
        let tree = tree.filter(|_| self.is_trees_turn || !has_other);
        let to_tree = tree.is_some();
        // A tree engine starts slowly and then speeds up without bound, so a long run gives it a longer trial.
        let time_limit =
            if to_tree { (seconds_left / 64.0).clamp(interval / 16.0, 4.0 * interval) } else { interval / 16.0 };
        let time_limit = if state.resources.options.is_interactive { time_limit.min(0.2) } else { time_limit };
        if seconds_left < (4.0 * time_limit).max(interval) || !to_tree && (interval < 0.1 || !has_other) {
            return Ok(None);
        }
        // A rival that lost would lose again, unless it gets about twice as long or the pattern has had time to change.
        if self.last_loss.is_some_and(|(limit, cost)| time_limit < 1.9 * limit && interval < 16.0 * cost) {
            return Ok(None);
        }
        let began = Instant::now();
        let census = state.engine.census(Detail::Counts).await?;
        // A tree is copied to a tile for each few live cells, at worst.
        let area = census.bounds.map_or(0, Rect::cells).min(census.population.saturating_mul(1 << 10));
        let copied = state.engine.stored_cells().unwrap_or(area) as f64;
        let hashed = (census.population as f64).min(copied / 50.0);
        // Early in a run the time left is only a guess, so a copy also has to be short beside the time run so far.
        if copied / COPIED_CELLS_A_SECOND + hashed / HASHED_CELLS_A_SECOND > time_limit.min(interval / 2.0) {
            return Ok(None);
        }
        self.is_trees_turn = !to_tree;
        let choice = match tree {
            Some(tree) => tree,
            None if state.is_grid() => EngineKind::Cpu,
            None if state.is_tree() || suits_gpu(&state.resources, (census.bounds, census.population)).await => {
                EngineKind::Auto
            }
            None => return Ok(None),
        };
        let time_limit = Duration::from_secs_f64(time_limit);
        match state.copy(choice, UNWATCHED).await {
            Ok(rival) => Ok(Some(Trial { rival, pace: Pace::default(), time_limit, copy_time: began.elapsed() })),
            Err(error) if error.kind() == ErrorKind::Device => Err(error),
            Err(_) => Ok(None),
        }
    }

    async fn continue_trial(&mut self, mut trial: Trial, state: &mut State, generations: u128, deadline: Instant) {
        let deadline = deadline.min(Instant::now() + trial.time_limit.saturating_sub(trial.pace.time));
        let failure = trial.pace.measure(&mut trial.rival, generations - trial.pace.generations, deadline).await.err();
        // A tree engine that reaches the coordinate limit takes over and reports it. Another would take far longer.
        let is_at_limit =
            failure.as_ref().is_some_and(|error| error.kind() == ErrorKind::Input) && trial.rival.is_tree();
        let failed = failure.is_some();
        // A tree engine's pace is uneven, and leaving it discards its cached results, so its rival needs a wider lead.
        let lead = if state.is_tree() { 4.0 } else { 1.5 };
        let is_ahead = trial.pace.generations > 0 && trial.pace.rate() > lead * self.pace.rate();
        let is_over = failed || trial.pace.time >= trial.time_limit;
        if is_at_limit || !failed && (trial.pace.generations == generations || is_ahead && is_over) {
            log::info!("moving from {} to {} at generation {}", state.kind(), trial.rival.kind(), state.generation);
            (*state, self.last_loss) = (trial.rival, None);
        } else if !is_over {
            self.trial = Some(trial);
            return;
        } else {
            self.last_loss = Some((trial.time_limit.as_secs_f64(), (trial.copy_time + trial.pace.time).as_secs_f64()));
        }
        self.double_interval();
    }
}
