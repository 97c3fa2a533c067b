//! What is asked for, and which way of doing it should be quickest.

use crate::engine::EngineKind;
use crate::engine::cpu::stack::Stack;
use crate::error::Result;
use crate::rule::{Family, Rule};
use crate::world::{Grid, Topology};

/// What is to be done to each board.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub rule: Rule,
    pub grid: Grid,
    pub generations: u128,
    pub engine: EngineKind,
}

/// The estimates are of one thread's nanoseconds for all the boards. They were fitted on a core with AVX2, and only
/// choose among ways that give the same cells. `None` means that the way cannot do the task.
impl Task {
    pub(super) fn cells(self) -> usize {
        self.grid.area.cells() as usize
    }

    pub(super) fn topology(self) -> Result<Topology> {
        Topology::new(self.grid.area.width, self.grid.area.height, self.grid.edges, self.grid.shift)
    }

    fn sides_and_generations(self) -> [f64; 3] {
        [self.grid.area.width as f64, self.grid.area.height as f64, self.generations as f64]
    }

    fn is_for_cpu(self) -> bool {
        matches!(self.engine, EngineKind::Auto | EngineKind::Cpu)
    }

    /// Each board on an engine of its own, which steps a halo too, and whole vectors of each row.
    pub(super) fn time_on_engine(self, boards: usize, threads: usize) -> f64 {
        let [width, height, generations] = self.sides_and_generations();
        let (copying, generation) = match self.rule.family() {
            Family::Binary(_) if self.grid.is_plain() => (0.35, (width + 256.0) * (height + 32.0) * 0.012),
            Family::Binary(_) | Family::Generations { .. } | Family::History(_) => {
                (2.5, (width + 1024.0) * (height + 32.0) * 0.02)
            }
            _ => (3.0, (width + 8.0) * (height + 8.0) * 2.0),
        };
        // An engine shares a large board among the threads that have no board of their own.
        let sharers = (threads / boards).min(self.cells() >> 20).max(1) as f64;
        boards as f64 * (12e3 + height * (100.0 + width * copying) + generations * generation / sharers)
    }

    /// A stack takes as long for one board as for all that it can hold, and a large one does not stay in the cache.
    pub(super) fn time_in_stacks(self, boards: usize) -> Option<f64> {
        let ([width, height, generations], vectors) =
            (self.sides_and_generations(), Stack::stepped_vectors(self.grid.area));
        let each = vectors as f64 * (12.0 + generations * if vectors < 1 << 12 { 4.0 } else { 6.0 });
        let copying = boards as f64 * width * height * 0.15;
        let is_possible = self.is_for_cpu() && vectors <= 1 << 16 && Stack::takes(self.rule);
        is_possible.then_some(10e3 + boards.div_ceil(Stack::BOARDS) as f64 * each + copying)
    }

    /// A byte a cell, through a rule's tree that takes `shuffles` shuffles for each vector of cells.
    pub(super) fn time_walking(self, boards: usize, shuffles: usize) -> Option<f64> {
        let [width, height, generations] = self.sides_and_generations();
        let generation = (width + 2.0) * (height + 2.0) * shuffles as f64 * 0.03 + 2.0 * (width + height);
        let is_possible = self.is_for_cpu() && self.cells() <= 1 << 26;
        // A large walker is not kept, so its pages are new each time.
        let copying = if self.cells() < 1 << 21 { 0.1 } else { 0.6 };
        is_possible.then_some(boards as f64 * (12.0 * height + copying * width * height + generations * generation))
    }
}
