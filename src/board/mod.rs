//! A board: an engine with its rule, topology and generation.
//!
//! This layer picks and makes engines, grows a dense one ahead of a pattern on the plane, and moves cells between
//! engines and files. Everything above it deals only with [`Board`].

#[cfg(not(target_family = "wasm"))]
pub mod check;
pub mod compare;
mod holder;
pub mod identify;
mod kind;
mod machine;
mod pilot;
mod start;
#[cfg(test)]
mod tests;
pub mod tuning;

use std::{io::Write, time::Duration};

use web_time::Instant;

use self::{holder::Holder, pilot::Pilot};
pub use self::{
    kind::EngineKind,
    machine::{Machine, MachineOptions},
    start::{BoardOptions, Size, Start},
};
use crate::{
    engine::hashlife::HashLife,
    error::{Error, ErrorKind, Result},
    format::{
        Format,
        write::{self, Description},
    },
    memory::Ledger,
    progress::{Progress, UNWATCHED},
    rule::{Rule, RuleAndGrid},
    task,
    world::{Bitmap, Cells, Census, Detail, Edit, Notes, Raster, Rect, Topology, View},
};

pub struct Board {
    choice: EngineKind,
    holder: Holder,
    pilot: Pilot,
    revision: u64,
}

impl Board {
    /// What the user asked for, which may be `Auto`.
    pub fn choice(&self) -> EngineKind {
        self.choice
    }

    /// Goes up when an edit begins to change cells. If a failed edit has left it alone, the board is as it was.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    fn begin_edit(&mut self) {
        self.pilot.cancel_trial();
        self.revision += 1;
    }

    pub fn machine(&self) -> &Machine {
        &self.holder.machine
    }

    pub fn rule(&self) -> Rule {
        self.holder.rule
    }

    pub fn topology(&self) -> Topology {
        self.holder.topology
    }

    pub fn rule_and_grid(&self) -> RuleAndGrid {
        RuleAndGrid { rule: self.rule(), grid: Some(self.topology()) }
    }

    pub fn generation(&self) -> u128 {
        self.holder.generation
    }

    /// The engine that holds the cells now. It is never `Auto`.
    pub fn engine(&self) -> EngineKind {
        self.holder.kind
    }

    /// The adapter or the processor that the engine runs on.
    pub fn device(&self) -> String {
        self.machine().describe(self.engine())
    }

    /// The cells that a dense engine updates each generation, asleep or not.
    pub fn dense_cells(&self) -> Option<u128> {
        self.holder.dense_area().map(Rect::cells)
    }

    pub fn memory(&self) -> &Ledger {
        &self.machine().memory
    }

    /// Gives back the memory that only makes stepping faster.
    pub fn shed(&mut self) {
        self.pilot.cancel_trial();
        self.holder.tree().into_iter().for_each(HashLife::shed);
    }

    /// On `auto`, moves to HashLife if `error` says that a dense engine is out of memory. Otherwise the error stands.
    async fn fall_back(&mut self, error: Error) -> Result<()> {
        if !self.is_piloted() || self.engine() == EngineKind::HashLife || error.kind() != ErrorKind::Memory {
            return Err(error);
        }
        let moved = self.move_to(EngineKind::HashLife, UNWATCHED).await;
        moved.map_err(|next| if next.kind() == ErrorKind::Memory { error } else { next })
    }

    fn is_piloted(&self) -> bool {
        self.choice == EngineKind::Auto
            && self.topology() == Topology::Plane
            && HashLife::check_rule(self.rule()).is_ok()
    }

    /// Works for about `time` towards `generations` more, and returns how many it finished, which may be none.
    pub async fn advance(&mut self, generations: u128, time: Duration) -> Result<u128> {
        let before = self.generation();
        if before.checked_add(generations).is_none() {
            return Err(Error::input("the generation would pass the limit of 2^128 − 1"));
        }
        task::take_turns().await;
        let deadline = Instant::now() + time;
        let result = if self.is_piloted() {
            self.pilot.advance(&mut self.holder, generations, deadline).await
        } else {
            self.holder.advance(generations, deadline).await
        };
        if let Err(error) = result {
            self.fall_back(error).await?;
        }
        Ok(self.generation() - before)
    }

    /// Advances all the way.
    pub async fn run(&mut self, generations: u128, progress: Progress<'_>) -> Result<()> {
        let mut left = generations;
        while left > 0 {
            progress(1.0 - left as f64 / generations as f64)?;
            left -= self.advance(left, self.machine().stint()).await?;
        }
        Ok(())
    }

    pub async fn edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        if edit.can_add_cells() {
            self.make_room(edit.area).await?;
        }
        self.begin_edit();
        match self.holder.tree() {
            Some(tree) => tree.paint(edit, progress),
            None => self.holder.engine().edit(edit).await,
        }
    }

    /// On the plane, gets ready for live cells in `area`.
    async fn make_room(&mut self, area: Rect) -> Result<()> {
        let Err(error) = self.holder.make_room(Some(area)).await else { return Ok(()) };
        self.fall_back(error).await
    }

    /// Adds live cells. Those that miss a bounded board are dropped, so check first.
    pub async fn stamp(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        let Some(bounds) = cells.bounds() else { return Ok(()) };
        self.make_room(bounds).await?;
        self.begin_edit();
        self.holder.stamp(cells, progress).await
    }

    /// A rule that HashLife cannot run changes the choice of engine to `Auto`.
    pub async fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.pilot.cancel_trial();
        if self.engine() == EngineKind::HashLife && HashLife::check_rule(rule).is_err() {
            self.move_to(EngineKind::Cpu, UNWATCHED).await?;
            self.choice = EngineKind::Auto;
        }
        self.holder.rule = rule;
        Ok(())
    }

    /// Changes engine and keeps the cells. On failure nothing has changed.
    pub async fn switch_engine(&mut self, choice: EngineKind, progress: Progress<'_>) -> Result<()> {
        if choice != self.engine() {
            self.move_to(choice, progress).await?;
        }
        self.choice = choice;
        Ok(())
    }

    async fn move_to(&mut self, choice: EngineKind, progress: Progress<'_>) -> Result<()> {
        self.pilot.cancel_trial();
        self.holder = self.holder.copy(choice, progress).await?;
        Ok(())
    }

    pub async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        self.holder.engine().read(area).await
    }

    pub async fn census(&mut self, detail: Detail) -> Result<Census> {
        self.holder.engine().census(detail).await
    }

    pub async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        self.holder.engine().raster(view).await
    }

    /// A copy of the live cells within `area`, or of all of them.
    pub async fn cells(&mut self, area: Option<Rect>, progress: Progress<'_>) -> Result<Cells> {
        self.holder.cells(area, progress).await
    }

    /// Writes the board a strip at a time, and returns a warning if the format cannot keep everything.
    pub async fn write(
        &mut self,
        format: Format,
        notes: &Notes,
        out: &mut dyn Write,
        progress: Progress<'_>,
    ) -> Result<Option<String>> {
        let (census, memory) = (self.census(Detail::Full).await?, self.memory().clone());
        let about = Description {
            rule: self.rule(),
            topology: self.topology(),
            generation: self.generation(),
            census,
            notes: notes.clone(),
        };
        let is_sparse = census.bounds.is_some_and(|bounds| bounds.cells() >> 10 > census.population);
        match self.holder.tree() {
            Some(tree) if format == Format::Macrocell => {
                write::tree(&about, out, |nodes| tree.export(nodes, progress))?
            }
            Some(tree) if is_sparse => {
                about.check_size(format)?;
                write::whole(format, &about, &tree.cells(None, progress)?, &memory, out, progress)?;
            }
            _ => {
                let mut writer = write::begin(format, &about, &memory, out)?;
                self.holder.send(census.bounds, &mut *writer, progress).await?;
                writer.finish()?;
            }
        }
        Ok(about.loss(format))
    }
}
