//! Describes a kind of engine (what it can run, and in how much memory), and makes engines of that kind.

use async_trait::async_trait;

use super::{Engine, Resources, largest_square};
use crate::error::{Advice, Result};
use crate::memory::{Lease, Ledger};
use crate::rule::Rule;
use crate::world::{Grid, Rect, Topology};

#[async_trait(?Send)]
pub trait Maker {
    /// Refuses a rule or topology that the engine cannot run, and says why.
    fn check(&self, _rule: Rule, _topology: Topology) -> Result<()> {
        Ok(())
    }

    /// Whether this is a tree engine: one whose cost follows the number of different squares, not the area.
    fn keeps_tree(&self) -> bool {
        false
    }

    /// The memory that the engine takes for a grid.
    fn bytes_for(&self, area: Rect) -> u128;

    /// The adapter or processor that the engine runs on, in words.
    fn device(&self, resources: &Resources) -> String;

    /// An empty engine for a bounded board.
    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>>;

    /// An empty engine for the plane. If there is none, `growing.rs` makes the plane from bounded engines.
    fn unbounded(&self, _: &Resources) -> Option<Box<dyn Engine>> {
        None
    }

    /// The side of the largest square board that fits in `budget` bytes.
    fn largest_square(&self, budget: u64) -> u64 {
        largest_square(budget, |area| self.bytes_for(area))
    }

    /// Takes the memory for a grid from the budget.
    fn reserve(&self, area: Rect, ledger: &Ledger) -> Result<Lease> {
        ledger.reserve(self.bytes_for(area), format_args!("a {}×{} board", area.width, area.height)).map_err(|error| {
            let side = self.largest_square(ledger.free());
            error.advise(format!("the largest square that fits is {side}×{side}")).or_advise(Advice::RaiseBudget)
        })
    }
}
