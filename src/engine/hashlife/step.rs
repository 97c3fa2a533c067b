//! The recursion that finds a node's future.
//!
//! The recursion can stop anywhere, for time or for memory. Its results stay in the nodes, so starting again from the
//! root soon gets back to the same place.

use web_time::Instant;

use super::leaf::LeafKernel;
use super::store::{Id, LEAF_LEVEL, Square, Store, UNKNOWN, branch_hash};
use crate::platform::hints::prefetch;

pub enum StopReason {
    Deadline,
    NodeLimit,
}

pub struct Stepper<'a> {
    store: &'a mut Store,
    kernel: &'a LeafKernel,
    /// The advance is `2^step` generations.
    step: u8,
    node_limit: usize,
    deadline: Instant,
    until_clock_check: u32,
}

/// The four squares that overlap in a 3×3 grid.
#[inline(always)]
fn overlapping(grid: [Id; 9]) -> [[Id; 4]; 4] {
    [0, 1, 3, 4].map(|i| [grid[i], grid[i + 1], grid[i + 3], grid[i + 4]])
}

impl<'a> Stepper<'a> {
    /// Far more than the depth of any tree, so that each attempt gets further than the last.
    const RESULTS_PER_CLOCK_CHECK: u32 = 1024;

    pub fn new(store: &'a mut Store, kernel: &'a LeafKernel, step: u8, node_limit: usize, deadline: Instant) -> Self {
        Self { store, kernel, step, node_limit, deadline, until_clock_check: Self::RESULTS_PER_CLOCK_CHECK }
    }

    /// The central half of a square, `2^step` generations later.
    pub fn advance(&mut self, square: Square) -> Result<Square, StopReason> {
        let [id] = self.results([square.id], square.level)?;
        Ok(Square { id, level: square.level - 1 })
    }

    /// Whether a square of `level` advances by all the `2^(level-2)` generations that it can.
    #[inline(always)]
    fn is_full_speed(&self, level: u8) -> bool {
        level - 2 <= self.step
    }

    #[inline(always)]
    fn results<const N: usize>(&mut self, ids: [Id; N], level: u8) -> Result<[Id; N], StopReason> {
        let mut results = [0; N];
        for (result, &id) in results.iter_mut().zip(&ids) {
            let branch = &self.store.branches[id as usize];
            *result = match branch.partial_step {
                _ if self.is_full_speed(level) || id == 0 => branch.full_result,
                step if step == self.step => branch.partial_result,
                _ => UNKNOWN,
            };
            if *result == UNKNOWN {
                *result = self.compute(id, level).inspect_err(|_| self.pin(&ids, level))?;
            }
        }
        Ok(results)
    }

    /// Saves the nodes that one level of a stopped recursion was working on from the next collection.
    #[cold]
    fn pin(&mut self, ids: &[Id], level: u8) {
        self.store.pinned.extend(ids.iter().map(|&id| Square { id, level }));
    }

    #[inline(always)]
    fn branches<const N: usize>(&mut self, level: u8, children: [[Id; 4]; N]) -> [Id; N] {
        children.iter().for_each(|&children| self.store.branch_table.prefetch(branch_hash(children)));
        children.map(|children| self.store.branch(level, children))
    }

    fn compute(&mut self, id: Id, level: u8) -> Result<Id, StopReason> {
        let children = self.store.children(id);
        let result = if level == LEAF_LEVEL + 1 {
            let leaf = self.kernel.advance(children.map(|id| &self.store.leaves[id as usize]), 1 << self.step.min(3));
            self.store.leaf(leaf)
        } else {
            self.check_limits()?;
            self.compute_branch(children, level)?
        };
        let (is_full_speed, branch) = (self.is_full_speed(level), &mut self.store.branches[id as usize]);
        if is_full_speed {
            branch.full_result = result;
        } else {
            (branch.partial_result, branch.partial_step) = (result, self.step);
        }
        Ok(result)
    }

    #[inline(always)]
    fn compute_branch(&mut self, children: [Id; 4], level: u8) -> Result<Id, StopReason> {
        children.iter().for_each(|&id| prefetch(&self.store.branches[id as usize]));
        let [nw, ne, sw, se] = children.map(|id| self.store.children(id));
        let between = [
            [nw[1], ne[0], nw[3], ne[2]],
            [nw[2], nw[3], sw[0], sw[1]],
            [nw[3], ne[2], sw[1], se[0]],
            [ne[2], ne[3], se[0], se[1]],
            [sw[1], se[0], sw[3], se[2]],
        ];
        let [north, west, middle, east, south] = self.branches(level - 1, between);
        let nine = [children[0], north, children[1], west, middle, east, children[2], south, children[3]];
        // A full-speed square advances in two stages. For the others, the second stage only takes the centres.
        let squares = overlapping(self.results(nine, level - 1)?);
        let quarters = if self.is_full_speed(level) {
            let four = self.branches(level - 1, squares);
            self.results(four, level - 1).inspect_err(|_| self.pin(&nine, level - 1))?
        } else {
            squares.map(|children| self.store.centre(level - 1, children))
        };
        Ok(self.store.branch(level - 1, quarters))
    }

    #[inline(always)]
    fn check_limits(&mut self) -> Result<(), StopReason> {
        if self.store.len() >= self.node_limit {
            return Err(StopReason::NodeLimit);
        }
        self.until_clock_check -= 1;
        if self.until_clock_check == 0 {
            self.until_clock_check = Self::RESULTS_PER_CLOCK_CHECK;
            if Instant::now() >= self.deadline {
                return Err(StopReason::Deadline);
            }
        }
        Ok(())
    }
}
