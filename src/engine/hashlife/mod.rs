//! HashLife, for huge regular patterns on the unbounded plane.
//!
//! The plane is a quadtree in which equal squares are one node. A node `2^n` cells wide decides the future of its
//! central half for `2^(n-2)` generations, and remembers that result, so whatever repeats in space or in time is worked
//! out once. The cost follows the number of different squares, not the area or the generations.
//!
//! Leaves are 16×16 cells, and four of them are stepped with vector instructions. Nodes are 32-bit indices, always
//! after their children. The root is placed as in a macrocell file: its south-east child starts at (0, 1).

mod collect;
mod convert;
mod edit;
mod leaf;
mod sample;
mod step;
mod store;
mod table;

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

use self::{
    leaf::LeafKernel,
    step::{Halt, Stepper},
    store::{Square, Store},
};
use super::{Engine, Stint};
use crate::{
    error::{Error, Result},
    memory::Budget,
    rule::Rule,
    world::{Bitmap, Cells, Census, Detail, Edit, Raster, Rect, View},
};

/// The level of a root that just holds every coordinate.
const MAX_LEVEL: u8 = 61;

pub struct HashLife {
    store: Store,
    root: Square,
    kernel: LeafKernel,
    budget: Budget,
    /// Garbage is collected at this many nodes. It rises, within the budget, when that proves too tight.
    node_limit: usize,
    /// What an unfinished step was working on, which a collection must keep.
    pinned: Vec<Square>,
    collections_this_step: u32,
    /// Steps double from one generation up, so that there is progress to show and to save.
    step_limit: u8,
    census: Option<Census>,
}

impl HashLife {
    /// Fails, by name, for a rule that it cannot run.
    pub fn check_rule(rule: Rule) -> Result<()> {
        if rule.alternates() {
            return Err(Error::input(format!("HashLife cannot run {rule}, a rule with B0 and without S8"))
                .advise("use --engine auto, cpu or gpu"));
        }
        Ok(())
    }

    pub fn new(level: Level, budget: Budget) -> Self {
        /// About 1 GiB: most runs never collect, and a long one does not swell for no gain.
        const FIRST_NODE_LIMIT: usize = 1 << 24;
        Self {
            store: Store::new(),
            root: Square::empty(5),
            kernel: LeafKernel::new(Rule::LIFE, level),
            budget,
            node_limit: Store::nodes_within(budget).min(FIRST_NODE_LIMIT),
            pinned: Vec::new(),
            collections_this_step: 0,
            step_limit: 0,
            census: None,
        }
    }

    /// Adds live cells. A tree is never expanded.
    pub fn stamp(&mut self, cells: &Cells) -> Result<()> {
        let tree = cells.tree(self.budget)?;
        self.reserve(tree.nodes.len() as u128)?;
        let added = convert::import(&mut self.store, &tree);
        let level = added.level.max(self.root.level);
        let (root, added) = (self.store.widened(self.root, level), self.store.widened(added, level));
        let root = edit::union(&mut self.store, root, added);
        self.set_root(root);
        Ok(())
    }

    /// The live cells within `area`, or all of them, as a tree.
    pub fn cells(&mut self, area: Option<Rect>) -> Result<Cells> {
        let root = area.map_or(self.root, |area| edit::cropped(&mut self.store, self.root, area));
        Cells::from_tree(convert::export(&self.store, root))
    }

    fn set_root(&mut self, root: Square) {
        (self.root, self.census) = (self.store.trimmed(root), None);
    }

    /// Makes sure that this many more nodes fit the budget.
    fn reserve(&mut self, nodes: u128) -> Result<()> {
        if self.store.len() as u128 + nodes > Store::nodes_within(self.budget) as u128 {
            self.pinned.clear();
            collect::collect(&mut self.store, &mut self.root, &mut self.pinned, 0);
        }
        self.budget.check((self.store.len() as u128 + nodes) * Store::NODE_BYTES as u128, "the pattern's tree")
    }

    fn make_room(&mut self) -> Result<()> {
        let most = Store::nodes_within(self.budget);
        self.collections_this_step += 1;
        if self.collections_this_step == 1 || self.node_limit == most {
            collect::collect(&mut self.store, &mut self.root, &mut self.pinned, self.node_limit / 2);
        }
        if self.store.len() > self.node_limit / 4 {
            self.node_limit = most.min(2 * self.node_limit.max(self.store.len()));
        }
        // With less than an eighth free, it would do little but collect.
        self.budget.check((self.store.len() * 8 / 7 + 64) as u128 * Store::NODE_BYTES as u128, "HashLife")
    }

    /// Tries to advance `2^step` generations, and says whether it did before the deadline.
    fn leap(&mut self, step: u8, deadline: Instant) -> Result<bool> {
        loop {
            self.pinned.clear();
            // The pattern must stay within the result, which is the central half, however fast it grows.
            let padded = self.store.widened(self.root, (self.root.level + 2).max(step + 3));
            let mut stepper =
                Stepper::new(&mut self.store, &self.kernel, &mut self.pinned, step, self.node_limit, deadline);
            match stepper.advance(padded) {
                Ok(result) if self.store.trimmed(result).level > MAX_LEVEL => {
                    return Err(Error::input("the pattern would grow past the limit of 2^60 cells from the origin")
                        .advise("ask for fewer generations"));
                }
                Ok(result) => {
                    self.set_root(result);
                    self.collections_this_step = 0;
                    return Ok(true);
                }
                Err(Halt::Deadline) => return Ok(false),
                Err(Halt::Full) => self.make_room()?,
            }
        }
    }
}

#[async_trait(?Send)]
impl Engine for HashLife {
    async fn advance(&mut self, stint: Stint) -> Result<u128> {
        Self::check_rule(stint.rule)?;
        if self.kernel.rule() != stint.rule {
            self.kernel = LeafKernel::new(stint.rule, self.kernel.level());
            self.store.forget_results();
        }
        let mut done = 0;
        while done < stint.generations && (done == 0 || Instant::now() < stint.deadline) {
            let step = ((stint.generations - done).ilog2() as u8).min(self.step_limit.saturating_sub(1));
            match self.leap(step, stint.deadline) {
                Ok(true) => done += 1 << step,
                // What is finished is reported first. The next call meets the same error.
                Err(error) if done == 0 => return Err(error),
                Ok(false) | Err(_) => break,
            }
            self.step_limit = (self.step_limit + 1).min(step + 2).max(self.step_limit);
        }
        Ok(done)
    }

    async fn edit(&mut self, edit: &Edit) -> Result<()> {
        let mut root = self.root;
        if edit.can_add_cells() {
            edit.area.checked()?;
            let leaves = u128::from(edit.area.width / 16 + 2) * u128::from(edit.area.height / 16 + 2);
            self.reserve(leaves / 3 * 4 + 256)?;
            root = self.root;
            while !root.area(root.root_corner()).encloses(edit.area) {
                root = self.store.widened(root, root.level + 1);
            }
        }
        let root = edit::apply(&mut self.store, root, root.root_corner(), edit);
        self.set_root(root);
        Ok(())
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        Ok(sample::bitmap(&self.store, self.root, area))
    }

    async fn census(&mut self, _: Detail) -> Result<Census> {
        let census = self.census.unwrap_or_else(|| convert::census(&self.store, self.root));
        Ok(*self.census.insert(census))
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        let root = self.store.widened(self.root, self.root.level.max(view.level as u8 + 1));
        Ok(sample::raster(&mut self.store, root, view))
    }

    fn bytes(&self) -> u64 {
        (self.store.len() * Store::NODE_BYTES) as u64
    }
}
