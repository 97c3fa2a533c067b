//! What only an interactive session does to a board: change its rule, its engine or all of its cells.

use super::{Board, Start, race::Race};
use crate::engine::{EngineKind, Later};
use crate::error::Result;
use crate::format::states;
use crate::memory::Ledger;
use crate::progress::{Progress, UNWATCHED};
use crate::rule::Rule;
use crate::world::{Bitmap, Cells, Edit, Node, NodeSink, Rect, Topology, planes};

impl Board {
    /// What the user asked for, which may be `Auto`.
    pub fn choice(&self) -> EngineKind {
        self.choice
    }

    /// Goes up just before an edit changes cells. If it is the same after a failed edit, so are the cells.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The number of cells in the engine's grid or tiles, sleeping tiles included. `None` for a tree engine.
    pub fn dense_cells(&self) -> Option<u128> {
        self.state.engine.stored_cells()
    }

    /// About what a copy of those cells takes, at a bit for each of their planes.
    pub fn dense_bytes(&self) -> u128 {
        self.dense_cells().unwrap_or(0) / 8 * self.rule().family().planes() as u128
    }

    /// The memory that the engine has from the budget.
    pub fn bytes(&mut self) -> u64 {
        self.state.engine.lease().bytes()
    }

    /// Changes engine and keeps the cells. On failure nothing has changed.
    pub async fn switch_engine(&mut self, choice: EngineKind, progress: Progress<'_>) -> Result<()> {
        if choice != self.engine() {
            self.move_to(choice, progress).await?;
        }
        self.choice = choice;
        Ok(())
    }

    /// Asks for the cells of a small area as they are now. Await the answer after [`finish`](Self::finish).
    pub async fn read_later(&mut self, area: Rect) -> Result<Later<Bitmap>> {
        self.state.engine.read_later(area).await
    }

    /// Steps the cells once as an edit, so that the generation stays as it is.
    pub async fn step_in_place(&mut self, progress: Progress<'_>) -> Result<()> {
        let generation = std::mem::take(&mut self.state.generation);
        self.begin_edit();
        let result = self.run(1, progress).await;
        self.begin_edit();
        self.state.generation = generation;
        result
    }

    /// Whether a change of rule takes the markings off the cells, and keeps those that are live.
    pub fn drops_markings(old: Rule, new: Rule) -> bool {
        new.states() == 2 && old.without_markings() != old
    }

    /// Cells of the rule `old`, with only states that `new` has. As in Golly, higher ones become its highest.
    pub fn carried_over(cells: Cells, [old, new]: [Rule; 2], ledger: &Ledger, progress: Progress<'_>) -> Result<Cells> {
        let highest = (new.states() - 1) as u8;
        if Self::drops_markings(old, new) {
            return states::odd_cells(&cells, ledger);
        }
        if cells.top_state() <= highest {
            return Ok(cells);
        }
        if !cells.is_tree() {
            let lower = |_, states: &mut [u8]| states.iter_mut().for_each(|state| *state = highest.min(*state));
            return cells.rewritten(lower, ledger, progress);
        }
        Cells::from_tree(states::with_new_blocks(
            &*cells.tree(ledger, progress)?,
            ledger,
            |states, tree| match highest {
                1 => tree.add(Node::Leaf(planes::pack(&states, 0))),
                _ => tree.add_states(&states.map(|state| state.min(highest))),
            },
        )?)
    }

    /// If the engine cannot run the rule, the choice of engine becomes `Auto`. See [`carried_over`](Self::carried_over)
    /// for states that the rule lacks.
    pub async fn set_rule(&mut self, rule: Rule, progress: Progress<'_>) -> Result<()> {
        let (old, topology, generation) = (self.rule(), self.topology(), self.generation());
        rule.check(topology)?;
        if rule != old && !(rule.is_binary() && old.is_binary()) {
            // Only an engine that was made for a binary rule can take another.
            let cells = Self::carried_over(self.cells(None, progress).await?, [old, rule], self.memory(), progress)?;
            return self.restart(&Start { cells, generation, ..Start::empty(rule, topology) }, progress).await;
        }
        self.race.cancel_trial();
        if self.engine().check(rule, topology).is_err() {
            self.move_to(EngineKind::Cpu, UNWATCHED).await?;
            self.choice = EngineKind::Auto;
        }
        self.state.rule = rule;
        Ok(())
    }

    /// Replaces the board with `start`. If the chosen engine cannot run that, the choice of engine becomes `Auto`.
    ///
    /// The old cells are freed before the new ones are written, so only one board has to fit in memory.
    pub async fn restart(&mut self, start: &Start, progress: Progress<'_>) -> Result<()> {
        let is_same_gpu_grid = start.topology == self.topology() && self.engine() == EngineKind::Gpu;
        let takes_rule = start.rule == self.rule() || start.rule.is_binary() && self.rule().is_binary();
        if is_same_gpu_grid
            && takes_rule
            && let Some(area) = start.topology.area()
        {
            // A card allocates memory at once, and may have no room for a second pair of buffers, so reuse these.
            self.edit(&Edit::fill(area, false), progress).await?;
            (self.state.rule, self.state.generation) = (start.rule, start.generation);
        } else {
            let can_run = self.choice.check(start.rule, start.topology).is_ok();
            let choice = if can_run { self.choice } else { EngineKind::Auto };
            self.race.cancel_trial();
            let held = self.state.engine.lease().bytes();
            self.state.engine.lease().settle(0);
            let state = start.state(self.resources(), choice).await;
            let state = state.inspect_err(|_| self.state.engine.lease().settle(held))?;
            (self.state, self.race, self.choice) = (state, Race::default(), choice);
            self.begin_edit();
        }
        start.fill(self, progress).await
    }

    /// Empties the board after its GPU has failed, and chooses the engine for the next [`restart`](Self::restart).
    pub async fn discard(&mut self, choice: EngineKind) -> Result<()> {
        self.state.engine.lease().settle(0);
        let rule = Some(self.rule()).filter(|rule| rule.check(Topology::Plane).is_ok()).unwrap_or_default();
        let empty = Start { generation: self.generation(), ..Start::empty(rule, Topology::Plane) };
        (self.state, self.choice) = (empty.state(self.resources(), EngineKind::Cpu).await?, choice);
        self.begin_edit();
        Ok(())
    }
}
