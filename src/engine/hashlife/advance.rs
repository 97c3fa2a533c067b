//! One step of the whole tree, within the memory budget, the deadline and the coordinate limit.
//!
//! `pace.rs` chooses the step's length and `step.rs` works it out. If that reaches the node limit, the step is shortened,
//! or garbage is collected or the limit raised, and it is tried again.

use web_time::Instant;

use super::leaf::Leaf;
use super::step::{Stepper, StopReason};
use super::store::{Square, Store};
use super::{HashLife, census};
use crate::error::{Error, Result};
use crate::world::Tree;

impl<L: Leaf> HashLife<L> {
    /// Makes room for a step that has reached the node limit. The budget holds `max_nodes`.
    fn collect_or_grow(&mut self, max_nodes: usize) -> Result<()> {
        let limit = self.node_limit.min(max_nodes);
        self.collections_this_step = self.collections_this_step.saturating_add(1);
        if self.collections_this_step == 64 && limit == max_nodes {
            static ONCE: std::sync::Once = std::sync::Once::new();
            ONCE.call_once(|| log::warn!("HashLife is short of memory, and may be very slow; raise the budget"));
        }
        if self.collections_this_step == 1 || limit == max_nodes {
            self.collect(limit / 2);
        }
        if self.store.len() > self.node_limit / 4 {
            self.node_limit = max_nodes.min(2 * self.node_limit.max(self.store.len())).max(self.node_limit);
        }
        // With less than an eighth free, the engine would do little but collect.
        let needed = self.store.len() / 7 * 8 + 64;
        let bytes = (needed * Store::<L>::NODE_BYTES) as u128;
        if needed > max_nodes { Err(self.lease.refusal(bytes, "HashLife")) } else { Ok(()) }
    }

    /// Whether every live cell of a root is within the coordinate limit. No file could hold one beyond it.
    fn is_within_limit(&self, root: Square) -> bool {
        let bounds = || census::of(&self.store, root, self.lease.ledger()).bounds;
        root.level <= Tree::MAX_LEVEL
            && (root.area(root.root_corner()).checked().is_ok() || bounds().is_none_or(|live| live.checked().is_ok()))
    }

    /// Tries to take a step of at most `generations`, and returns its length if it ends before the deadline.
    pub(super) fn try_step(&mut self, generations: u128, deadline: Instant) -> Result<Option<u128>> {
        loop {
            let step = self.pace.step(generations, self.store.len());
            self.store.pinned.clear();
            // The pattern must stay within the result, which is the central half, however fast it grows.
            let padded = self.store.widened(self.root, (self.root.level + 2).max(step + 3));
            let max_nodes = Store::<L>::nodes_within(self.lease.most());
            let limit = self.node_limit.min(max_nodes).min(self.pace.node_limit().unwrap_or(usize::MAX));
            let result = Stepper::new(&mut self.store, &self.kernel, step, limit, deadline).advance(padded);
            self.lease.settle(self.store.bytes());
            match result.map(|result| self.store.trimmed(result)) {
                Ok(result) if !self.is_within_limit(result) => {
                    if self.pace.give_up_leap() {
                        continue;
                    }
                    return Err(Error::input("the pattern would grow past the limit of 2^60 cells from the origin")
                        .advise("ask for fewer generations"));
                }
                Ok(result) => {
                    self.set_root(result);
                    self.collections_this_step = 0;
                    self.pace.finish(step);
                    return Ok(Some(1 << step));
                }
                Err(StopReason::Deadline) => return Ok(None),
                Err(StopReason::NodeLimit) if self.pace.give_up_leap() => {}
                Err(StopReason::NodeLimit) => self.collect_or_grow(max_nodes)?,
            }
        }
    }
}
