//! Steps a batch of boards that are held as NumPy holds them: a number for each cell, row by row, board after board.
//!
//! | The boards | Are stepped |
//! |---|---|
//! | Many and small, under a rule that is a circuit | 256 at a time, a bit of each vector for each: `engine/cpu/stack/` |
//! | Few and small, or under a rule that is no circuit but has a small tree | End to end, a byte a cell: `engine/cpu/walker.rs` |
//! | Small, under any other rule or on the GPU | Side by side on one large board: `mosaic.rs` |
//! | Large | Each on an engine, as a mosaic of one |
//!
//! A batch has no generation, so B0 cannot follow Golly in complementing the odd ones. Here it means what it says.

mod mosaic;
mod numbers;
pub mod rows;
mod share;
mod task;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use self::mosaic::{Mosaic, Plan};
use self::numbers::Converter;
pub use self::numbers::{Flag, Number};
pub use self::task::Task;
use crate::engine::cpu::stack::Stack;
use crate::engine::cpu::walker::{SmallTree, Walker};
use crate::engine::{EngineKind, Resources};
use crate::error::{Advice, Error, Result};
use crate::progress::Progress;
use crate::rule::{Family, Rule};
use crate::world::Grid;

/// The nanoseconds of work that are worth starting threads for.
const WORTH_SHARING: f64 = 400e3;

/// A task with its cells. `progress` is called on the calling thread alone.
pub struct Batch<'a, T> {
    pub task: Task,
    pub resources: &'a Resources,
    pub old: &'a [T],
    pub new: &'a mut [T],
    pub progress: Progress<'a>,
}

impl<T: Number> Batch<'_, T> {
    /// Fills `new` with what the boards in `old` become. Fails if a number is not one of the rule's states.
    pub fn run(self) -> Result<()> {
        let (task, boards) = (self.task, self.boards());
        if self.old.len() != self.new.len() || self.old.len() != boards * task.cells() {
            return Err(Error::input("the cells are not a whole number of boards"));
        }
        if task.engine.maker().keeps_tree() {
            return Err(Error::input(format!(
                "the {} engine runs only on the unbounded plane, and an array has edges",
                task.engine
            ))
            .advise("use a Simulation")
            .or_advise(Advice::UseEngine("auto".into())));
        }
        task.engine.check(task.rule, task.topology()?)?;
        // Each job checks its own cells, but a fault in the last should not wait for a long run of the others.
        if !(1..100).contains(&task.generations) {
            numbers::check(self.old, task.rule.states())?;
        }
        if task.generations == 0 || boards == 0 {
            self.new.copy_from_slice(self.old);
            return Ok(());
        }
        let (threads, free) = (self.resources.threads(), u128::from(self.resources.memory.free()));
        let fits = |bytes: u128| bytes * threads.min(boards) as u128 <= free;
        let can_stack = |_: &f64| fits(Stack::bytes_for(task.grid.area, task.rule)) && !self.has_walls();
        let in_stacks = task.time_in_stacks(boards).filter(can_stack).unwrap_or(f64::MAX);
        let on_engine = task.time_on_engine(boards, threads);
        let walking = |shuffles: usize| {
            let time = task.time_walking(boards, shuffles);
            time.filter(|&time| time < in_stacks.min(on_engine) && fits(Walker::bytes_for(task.grid.area)))
        };
        let threads_for = |time: f64| if time > WORTH_SHARING { threads } else { 1 };
        // The tree is made only if the smallest would do, which has a shuffle for each of five cells.
        if let Some(tree) = walking(5).and_then(|_| SmallTree::of(task.rule))
            && let Some(time) = walking(tree.shuffles())
        {
            self.walking(tree, threads_for(time))
        } else if in_stacks < on_engine {
            self.in_stacks(threads_for(in_stacks))
        } else {
            self.in_mosaics(threads_for(on_engine))
        }
    }

    fn boards(&self) -> usize {
        self.old.len() / self.task.cells()
    }

    /// A stack has no plane for the walls of a History rule, which are in state 6.
    fn has_walls(&self) -> bool {
        let has_wall = |cells: &[T]| cells.iter().fold(false, |is_found, cell| is_found | (cell.state().0 == 6));
        matches!(self.task.rule.family(), Family::History(_)) && self.old.chunks(4096).any(has_wall)
    }

    /// Shares out jobs of so many boards. Each thread makes its tools with `begin`.
    fn in_jobs<Tools>(
        self,
        boards: usize,
        threads: usize,
        begin: impl Fn() -> Result<Tools> + Sync,
        step: impl Fn(&mut Tools, &[u8], &mut [u8], Progress<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        let (cells, states) = (boards * self.task.cells(), self.task.rule.states());
        let helpers = if threads == 1 || self.boards() <= boards { self.resources.threads() } else { 1 };
        let begin = || Ok((begin()?, Converter::new(states, helpers)));
        let jobs = self.old.chunks(cells).zip(self.new.chunks_mut(cells));
        share::each(jobs, threads, self.progress, begin, |(tools, converter), job, progress| {
            converter.with_states(job, progress, |old, new| step(tools, old, new, progress))
        })
    }

    fn in_stacks(self, threads: usize) -> Result<()> {
        let (Task { rule, grid, generations, .. }, resources) = (self.task, self.resources);
        // Threads that would be idle take stacks that are not full, which at least shares the copying in and out.
        let each = self.boards().div_ceil(threads).next_multiple_of(64).min(Stack::BOARDS);
        let step = |stack: &mut Stack, old: &[u8], new: &mut [u8], progress: Progress<'_>| {
            stack.step(old, new, generations, progress)
        };
        self.in_jobs(each, threads, || Stack::new(resources, grid, rule), step)
    }

    fn walking(self, tree: SmallTree, threads: usize) -> Result<()> {
        // A loop of calls on one small board would otherwise spend most of its time making the walker again.
        thread_local!(static LAST: RefCell<Option<(Rule, Grid, Walker)>> = const { RefCell::new(None) });
        let (Task { rule, grid, generations, .. }, resources) = (self.task, self.resources);
        let at_once = Walker::boards_at_once(grid.area);
        let each = at_once * (self.boards() / at_once / (8 * threads)).clamp(1, 16);
        let bytes = Walker::bytes_for(grid.area);
        let begin = || resources.memory.reserve(bytes, "a copy of the board");
        self.in_jobs(each, threads, begin, |_, old, new, progress| {
            let mut walker = match LAST.take().filter(|last| (last.0, last.1) == (rule, grid)) {
                Some((.., walker)) => walker,
                None => Walker::new(tree.clone(), grid, resources.vectors())?,
            };
            walker.step(old, new, generations, progress)?;
            LAST.set((bytes <= 4 << 20).then_some((rule, grid, walker)));
            Ok(())
        })
    }

    fn in_mosaics(self, threads: usize) -> Result<()> {
        /// An engine's own threads share a board of this many cells well, and a GPU may be worth opening for it.
        const LARGE: usize = 1 << 22;
        let (task, boards, mut resources) = (self.task, self.boards(), self.resources.clone());
        let threads = if task.engine != EngineKind::Gpu && task.cells() < LARGE { threads.min(boards) } else { 1 };
        if threads > 1 {
            resources = resources.with_threads(resources.threads() / threads);
        }
        resources.options.generations = Some(task.generations.saturating_mul(boards as u128));
        let plan = Plan::new(task, boards.div_ceil(threads), resources.memory.free() / threads as u64);
        let step = |mosaic: &mut Mosaic, old: &[u8], new: &mut [u8], progress: Progress<'_>| {
            pollster::block_on(mosaic.step(old, new, progress))
        };
        self.in_jobs(plan.boards(), threads, || Mosaic::new(&resources, plan), step)
    }
}
