//! The points of the population graph, and when to stop the board to count one.
//!
//! A point belongs to a moment of history, so the graph keeps its future when the user steps back, and changes with
//! Undo as the board does. Points are spaced by a fraction of the generations run so far: a run of any length gets a
//! whole curve, and the counting soon costs next to nothing.

use std::time::Duration;

use super::moment::Moment;

/// The largest power of two that cuts `generations` into at least `parts`, or else 1.
fn spacing(generations: u128, parts: u128) -> u128 {
    1 << (generations / parts).max(1).ilog2()
}

#[derive(Default)]
pub struct Populations {
    /// From the earliest moment to the latest.
    points: Vec<(Moment, u128)>,
    /// Whether the last count, or the last stretch of stepping, took long enough that fewer points must do.
    is_counting_slow: bool,
    is_stepping_slow: bool,
}

impl Populations {
    const MAX_POINTS: usize = 1 << 15;
    /// More points than this would not show in a graph.
    const FINEST: u128 = 256;
    const SLOW: Duration = Duration::from_millis(4);

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.points[..]) as u64
    }

    fn count_up_to(&self, at: Moment) -> usize {
        self.points.partition_point(|(moment, _)| *moment <= at)
    }

    /// The last point, if it is at `now` or less than `distance` generations before it.
    fn point_within(&self, now: Moment, distance: u128) -> Option<Moment> {
        let (at, _) = *self.points[..self.count_up_to(now)].last()?;
        now.generation.checked_sub(at.generation).is_some_and(|gap| gap < distance).then_some(at)
    }

    /// Whether to count the board before it steps on. An edit calls for a count too, unless that would slow a stroke.
    pub fn is_count_due(&self, now: Moment, interval: u128) -> bool {
        self.point_within(now, interval).is_none_or(|at| at.entries != now.entries && !self.is_counting_slow)
    }

    /// Takes a count that took `cost`, and was made `age` generations into its timeline.
    pub fn add(&mut self, now: Moment, age: u128, population: u128, cost: Duration) {
        self.is_counting_slow = cost > Self::SLOW;
        if self.point_within(now, spacing(age, Self::FINEST)).is_none_or(|at| at.entries != now.entries) {
            self.points.insert(self.count_up_to(now), (now, population));
        }
        if self.points.len() > Self::MAX_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
        }
    }

    /// Notes a stretch of stepping: how long it took, and whether it got as far as was asked.
    pub fn note_stepping(&mut self, cost: Duration, is_finished: bool) {
        self.is_stepping_slow = cost > Self::SLOW || !is_finished;
    }

    /// The generations between two counts, on the way to a moment that is `age` generations into its timeline.
    pub fn interval(&self, age: u128, grid_cells: u128) -> u128 {
        /// On a grid larger than this, a stretch shorter than the dense engines' longest pass would waste real time.
        const LARGE_GRID: u128 = 1 << 22;
        const LONGEST_PASS: u128 = 32;
        let least = if grid_cells > LARGE_GRID { LONGEST_PASS } else { 1 };
        if self.is_counting_slow || self.is_stepping_slow { spacing(age, 16).max(least) } else { spacing(age, 64) }
    }

    /// How many of `generations` to step before the next count: all of them, where an earlier run has left its points.
    pub fn stretch(&self, now: Moment, generations: u128, interval: u128) -> u128 {
        let after = |generations: u128| Moment { generation: now.generation.saturating_add(generations), ..now };
        let points_ahead = &self.points[self.count_up_to(now)..self.count_up_to(after(generations))];
        let mut covered = 0;
        for (at, _) in points_ahead {
            if at.generation - now.generation - covered > interval {
                break;
            }
            covered = at.generation - now.generation;
        }
        if generations - covered <= interval { generations } else { covered.max(interval) }
    }

    pub fn forget_after(&mut self, now: Moment) {
        self.points.truncate(self.count_up_to(now));
    }

    /// Follows a history whose entries up to `at` have become one.
    pub fn begin_at(&mut self, at: Moment) {
        self.points.retain(|(moment, _)| *moment >= at);
        self.points.iter_mut().for_each(|(moment, _)| moment.entries -= at.entries - 1);
    }

    /// Generations and their populations between two moments, no closer together than a graph can show.
    pub fn graph(&self, first: Moment, last: Moment, is_wanted: impl Fn(Moment) -> bool) -> Vec<(u128, u128)> {
        let points = self.points.iter().filter(|(at, _)| (first..=last).contains(at) && is_wanted(*at));
        let mut graph: Vec<(u128, u128)> = points.map(|(at, population)| (at.generation, *population)).collect();
        let width = spacing(last.generation - first.generation, Self::FINEST);
        graph.dedup_by_key(|(generation, _)| (*generation - first.generation) / width);
        graph
    }
}
