//! Steps a batch of boards that are held at a byte a cell, as NumPy holds them.
//!
//! | The boards | Are stepped |
//! |---|---|
//! | Many and small, under a rule that is a circuit, on the CPU | 256 at a time, a bit of each vector for each: `engine/cpu/stack.rs` |
//! | Small, under any other rule or on the GPU | Side by side on one large board: `mosaic.rs` |
//! | Few or large | Each on an engine, as a mosaic of one |
//!
//! A batch has no generation, so B0 cannot follow Golly in complementing the odd ones. Here it means what it says.

mod mosaic;
pub mod rows;
mod share;
#[cfg(test)]
mod tests;

use self::mosaic::{Mosaic, Plan};
use crate::engine::{EngineKind, Resources, cpu::stack::Stack};
use crate::error::{Error, Result};
use crate::progress::Progress;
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

impl Task {
    fn cells(self) -> usize {
        self.grid.area.cells() as usize
    }

    fn topology(self) -> Result<Topology> {
        Topology::new(self.grid.area.width, self.grid.area.height, self.grid.edges, self.grid.shift)
    }

    /// Fills `new` with what the boards in `old` become. They lie one after another, row by row, and have only states
    /// of the rule. `progress` is called on this thread alone.
    pub fn run(self, resources: &Resources, old: &[u8], new: &mut [u8], progress: Progress<'_>) -> Result<()> {
        self.engine.check(self.rule, self.topology()?)?;
        if old.len() != new.len() || !old.len().is_multiple_of(self.cells()) {
            return Err(Error::input("the cells are not a whole number of boards"));
        }
        if self.generations == 0 || old.is_empty() {
            new.copy_from_slice(old);
            return Ok(());
        }
        let boards = old.len() / self.cells();
        let threads = if self.nanoseconds_alone() * boards as f64 > 500e3 { resources.threads() } else { 1 };
        let is_on_cpu = matches!(self.engine, EngineKind::Auto | EngineKind::Cpu);
        let has_room = Stack::bytes_for(self.grid.area, self.rule) * threads as u128 <= resources.memory.free().into();
        if is_on_cpu && has_room && self.suits_stack(boards) && Stack::takes(self.rule, old) {
            self.in_stacks(resources, threads, old, new, progress)
        } else {
            self.in_mosaics(resources, threads, old, new, progress)
        }
    }

    /// Roughly how long one board takes on an engine of its own.
    fn nanoseconds_alone(self) -> f64 {
        let (width, height) = (self.grid.area.width as f64, self.grid.area.height as f64);
        let generation = match self.rule.family() {
            // An engine steps a halo too, and whole vectors of each row.
            Family::Binary(_) if self.grid.is_plain() => (width + 256.0) * (height + 32.0) * 0.012,
            _ => (width + 512.0) * (height + 32.0) * 0.02,
        };
        4000.0 + width * height * 0.25 + self.generations as f64 * generation
    }

    /// A stack takes as long for one board as for all that it can hold, and a large one does not stay in the cache.
    fn suits_stack(self, boards: usize) -> bool {
        const MOST_VECTORS: u64 = 1 << 16;
        let vectors = Stack::stepped_vectors(self.grid.area);
        let nanoseconds = vectors as f64 * (8.0 + self.generations as f64 * if vectors < 1 << 12 { 4.0 } else { 6.0 });
        vectors <= MOST_VECTORS && nanoseconds < self.nanoseconds_alone() * boards.min(Stack::BOARDS) as f64
    }

    fn in_stacks(
        self,
        resources: &Resources,
        threads: usize,
        old: &[u8],
        new: &mut [u8],
        progress: Progress<'_>,
    ) -> Result<()> {
        // Threads that would be idle take stacks that are not full, which at least shares the copying in and out.
        let each = (old.len() / self.cells()).div_ceil(threads).next_multiple_of(64).min(Stack::BOARDS) * self.cells();
        let begin = || Stack::new(resources, self.grid, self.rule);
        share::each(
            old.chunks(each).zip(new.chunks_mut(each)),
            threads,
            progress,
            begin,
            |stack, (old, new), progress| stack.step(old, new, self.generations, progress),
        )
    }

    fn in_mosaics(
        self,
        resources: &Resources,
        threads: usize,
        old: &[u8],
        new: &mut [u8],
        progress: Progress<'_>,
    ) -> Result<()> {
        /// An engine's own threads share a board of this many cells well, and a GPU may be worth opening for it.
        const LARGE: usize = 1 << 22;
        let boards = old.len() / self.cells();
        let is_shared = self.engine != EngineKind::Gpu && self.cells() < LARGE && boards > 1 && threads > 1;
        let threads = if is_shared { threads.min(boards) } else { 1 };
        let plan = Plan::new(self, boards.div_ceil(threads), resources.memory.free() / threads as u64);
        let mut resources =
            if is_shared { resources.with_threads((resources.threads() / threads).max(1)) } else { resources.clone() };
        resources.options.generations = Some(self.generations.saturating_mul(boards as u128));
        let (each, begin) = (plan.boards() * self.cells(), || Mosaic::new(&resources, plan));
        share::each(
            old.chunks(each).zip(new.chunks_mut(each)),
            threads,
            progress,
            begin,
            |mosaic, (old, new), progress| pollster::block_on(mosaic.step(old, new, progress)),
        )
    }
}
