//! HashLife, for huge regular patterns on the unbounded plane.
//!
//! The plane is a quadtree in which equal squares are one node. A node `2^n` cells wide decides the future of its
//! central half for `2^(n-2)` generations, and remembers that result, so whatever repeats in space or in time is worked
//! out once. The cost follows the number of different squares, not the area or the generations.
//!
//! Only the leaves depend on the rule: see `bits.rs` for two states, and `bytes.rs` for more. Nodes are 32-bit indices,
//! always after their children. The root is placed as in a macrocell file: its south-east child starts at (0, 1).

mod activity;
mod advance;
mod bits;
mod bytes;
mod census;
mod collect;
mod convert;
mod edit;
mod leaf;
mod maker;
mod pace;
mod sample;
mod step;
mod store;
mod table;

use std::any::Any;

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

use self::activity::Memo;
use self::bits::BitLeaf;
use self::edit::Editor;
use self::leaf::Leaf;
pub use self::maker::{BINARY_MAKER, general_maker};
use self::pace::Pace;
use self::store::{LEAST_ROOT_LEVEL, Square, Store};
use super::{Engine, StepRequest};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Lease, Ledger};
use crate::progress::Progress;
use crate::rule::{Family, Rule};
use crate::world::{
    Activity, Bitmap, Cells, Census, Detail, Edit, NodeSink, Paint, Raster, Rect, SpanSink, Spans, Tree, View,
};

pub const NAME: &str = "hashlife";

fn check_rule(rule: Rule) -> Result<()> {
    if let Family::Ranged(_) = rule.family() {
        return Err(Error::input(format!("HashLife cannot run {rule}, a Larger than Life rule")));
    }
    if rule.alternates() {
        return Err(Error::input(format!("HashLife cannot run {rule}, a rule with B0 and without S8")));
    }
    Ok(())
}

struct HashLife<L: Leaf> {
    store: Store<L>,
    root: Square,
    /// The rule of the kernel, and of the results in the store.
    rule: Rule,
    vectors: Level,
    kernel: L::Kernel,
    lease: Lease,
    /// Garbage is collected at this many nodes, or sooner if the budget is full. It rises if many nodes survive.
    node_limit: usize,
    collections_this_step: u32,
    pace: Pace,
    census: Option<Census>,
    activity: Memo,
}

impl<L: Leaf> HashLife<L> {
    fn new(rule: Rule, vectors: Level, ledger: &Ledger, may_leap: bool) -> Self {
        /// About 1 GiB: most runs never collect, and a long one does not swell for no gain.
        const FIRST_NODE_LIMIT: usize = 1 << 24;
        Self {
            store: Store::new(),
            root: Square::empty(LEAST_ROOT_LEVEL),
            rule,
            vectors,
            kernel: L::kernel(rule, vectors),
            lease: ledger.lease(),
            node_limit: FIRST_NODE_LIMIT,
            collections_this_step: 0,
            pace: Pace::new(may_leap),
            census: None,
            activity: Memo::new(ledger.lease()),
        }
    }

    /// The tree is placed as in a macrocell file.
    fn add_tree(&mut self, tree: &Tree, progress: Progress<'_>) -> Result<()> {
        let ledger = self.lease.ledger().clone();
        self.change(progress, |editor, root| {
            let added = convert::import(editor, tree, &ledger)?;
            let level = added.level.max(root.level);
            let [root, added] = [root, added].map(|square| editor.store.widened(square, level));
            editor.union(root, added)
        })
    }

    /// The live cells within `area`, or all of them, as a tree.
    fn tree(&mut self, area: Option<Rect>, progress: Progress<'_>) -> Result<Cells> {
        self.with_retry(|this| {
            let mut root = this.root;
            if let Some(area) = area {
                root = Editor::new(&mut this.store, &mut this.lease, progress).crop(root, root.root_corner(), area)?;
                root = this.store.trimmed(root);
                this.lease.settle(this.store.bytes());
            }
            let mut tree = Tree::new(this.lease.ledger());
            convert::export(&this.store, root, &mut tree, this.lease.ledger(), progress)?;
            Cells::from_tree(tree)
        })
    }

    /// Does `work`. If that runs out of memory, collects the garbage and tries once more.
    fn with_retry<T>(&mut self, work: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        let mut result = work(self);
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Memory) {
            self.free_caches();
            result = work(self);
        }
        self.lease.settle(self.store.bytes());
        result
    }

    /// Replaces the root with what `edit` makes of it.
    fn change(
        &mut self,
        progress: Progress<'_>,
        edit: impl Fn(&mut Editor<'_, L>, Square) -> Result<Square>,
    ) -> Result<()> {
        let root =
            self.with_retry(|this| edit(&mut Editor::new(&mut this.store, &mut this.lease, progress), this.root))?;
        self.set_root(root);
        Ok(())
    }

    fn set_root(&mut self, root: Square) {
        (self.root, self.census) = (self.store.trimmed(root), None);
        self.activity.trim();
    }

    fn collect(&mut self, max_kept: usize) {
        self.activity.clear();
        collect::collect(&mut self.store, &mut self.root, max_kept);
    }

    fn use_rule(&mut self, rule: Rule) -> Result<()> {
        check_rule(rule)?;
        if self.rule != rule {
            (self.rule, self.kernel) = (rule, L::kernel(rule, self.vectors));
            self.store.forget_results();
            self.activity.clear();
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl<L: Leaf> Engine for HashLife<L> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn area(&self) -> Option<Rect> {
        None
    }

    fn has_states(&self) -> bool {
        L::HAS_STATES
    }

    fn lease(&mut self) -> &mut Lease {
        &mut self.lease
    }

    async fn advance(&mut self, request: StepRequest) -> Result<u128> {
        self.use_rule(request.rule)?;
        let mut done = 0;
        while done < request.generations && (done == 0 || Instant::now() < request.deadline) {
            match self.try_step(request.generations - done, request.deadline) {
                Ok(Some(generations)) => done += generations,
                // What is finished is reported first. The next call meets the same error.
                Err(error) if done == 0 => return Err(error),
                Ok(None) | Err(_) => break,
            }
        }
        Ok(done)
    }

    /// An edit that fails or is cancelled changes nothing.
    async fn start_edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        if edit.can_add_cells() {
            edit.area.checked()?;
        }
        if matches!(edit.paint, Paint::Soup(_)) {
            // No two squares of a soup are alike, so one that is too large can be refused at once.
            let leaves = u128::from(edit.area.width / 16) * u128::from(edit.area.height / 16);
            let bytes = leaves / 3 * 4 * Store::<L>::NODE_BYTES as u128;
            self.with_retry(|this| this.lease.ledger().reserve(bytes, Tree::NAME).map(drop))?;
        }
        self.change(progress, |editor, mut root| {
            while edit.can_add_cells() && !root.area(root.root_corner()).encloses(edit.area) {
                root = editor.store.widened(root, root.level + 1);
            }
            editor.apply(root, root.root_corner(), edit)
        })
    }

    /// Keeps only the board itself, and gives the rest of the memory back.
    fn free_caches(&mut self) {
        self.store.pinned.clear();
        self.collect(0);
        self.lease.settle(self.store.bytes());
    }

    /// Cells that are already a tree are added without being expanded.
    async fn add(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        let tree = self.with_retry(|this| cells.tree(this.lease.ledger(), progress))?;
        self.add_tree(&tree, progress)
    }

    async fn add_from(&mut self, other: &mut dyn Engine, bounds: Option<Rect>, progress: Progress<'_>) -> Result<()> {
        // A copy may be for a race, which needs steps that it can time.
        self.pace = Pace::new(false);
        let mut tree = Tree::new(self.lease.ledger());
        other.send_nodes(bounds, &mut tree, self.lease.ledger(), progress).await?;
        self.add_tree(&tree, progress)
    }

    async fn cells(&mut self, area: Option<Rect>, ledger: &Ledger, progress: Progress<'_>) -> Result<Cells> {
        /// An area of up to this many cells is quicker to read than to cut out of the tree.
        const SMALL: u128 = 1 << 16;
        if area.is_none_or(|area| area.cells() > SMALL) {
            return self.tree(area, progress);
        }
        let mut spans = Spans::new(ledger);
        self.scan(area, &mut spans, progress).await.map(|()| spans.into())
    }

    async fn census_within(&mut self, area: Rect, progress: Progress<'_>) -> Result<Census> {
        let ledger = self.lease.ledger().clone();
        Ok(self.cells(Some(area), &ledger, progress).await?.census())
    }

    async fn send_spans(&mut self, bounds: Option<Rect>, out: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        let population = self.census(Detail::Counts).await?.population;
        // A sparse board is quicker to walk as a tree than to scan.
        if bounds.is_some_and(|bounds| bounds.cells() >> 10 > population) {
            return self.tree(None, progress)?.send(out, progress);
        }
        self.scan(bounds, out, progress).await
    }

    async fn send_nodes(
        &mut self,
        _: Option<Rect>,
        out: &mut dyn NodeSink,
        ledger: &Ledger,
        progress: Progress<'_>,
    ) -> Result<()> {
        convert::export(&self.store, self.root, out, ledger, progress)
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        Ok(sample::bitmap(&self.store, self.root, area))
    }

    async fn census(&mut self, _: Detail) -> Result<Census> {
        Ok(*self.census.get_or_insert_with(|| census::of(&self.store, self.root, self.lease.ledger())))
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        let root = self.store.widened(self.root, self.root.level.max(view.level as u8 + 1));
        Ok(sample::raster(&mut self.store, root, view))
    }

    async fn activity(&mut self, view: View, rule: Rule, _: bool) -> Result<Option<Activity>> {
        let binary = (self as &mut dyn Any).downcast_mut::<HashLife<BitLeaf>>().filter(|_| rule.is_binary());
        let Some(this) = binary else { return Ok(None) };
        this.use_rule(rule)?;
        let level = (this.root.level + 1).min(Tree::MAX_LEVEL).max(this.root.level).max(view.level as u8 + 1);
        let root = this.store.widened(this.root, level);
        Ok(activity::of(&mut this.store, root, &this.kernel, &mut this.activity, view))
    }
}
