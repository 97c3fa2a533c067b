//! A board: an engine with its rule, topology and generation.
//!
//! This layer makes the engine, times one against another for `auto`, and moves cells between engines and files.
//! Everything above it deals only with [`Board`]. A grid engine stores every cell of a rectangle, the CPU's plane
//! stores tiles where there are live cells, and a tree engine stores a quadtree.

mod changes;
mod race;
mod showing;
pub mod start;
mod state;
mod stored;
#[cfg(test)]
mod tests;

use std::{io::Write, path::Path, time::Duration};

use web_time::Instant;

use self::{race::Race, state::State};
use crate::count;
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, ErrorKind, Result};
use crate::format::write::{self, Description};
use crate::format::{Format, Notes};
use crate::memory::Ledger;
use crate::platform::files::{self, AtomicFile};
use crate::platform::task;
use crate::progress::{Progress, UNWATCHED};
use crate::rule::Rule;
use crate::world::{Bitmap, Cells, Census, Detail, Edit, Raster, Rect, Topology, View};

pub use self::start::{BoardOptions, Size, Start};

pub struct Board {
    choice: EngineKind,
    state: State,
    race: Race,
    revision: u64,
}

impl Board {
    fn begin_edit(&mut self) {
        self.race.cancel_trial();
        self.revision += 1;
    }

    pub fn resources(&self) -> &Resources {
        &self.state.resources
    }

    pub fn rule(&self) -> Rule {
        self.state.rule
    }

    pub fn topology(&self) -> Topology {
        self.state.topology
    }

    pub fn generation(&self) -> u128 {
        self.state.generation
    }

    /// The engine that holds the cells now. It is never `Auto`.
    pub fn engine(&self) -> EngineKind {
        self.state.kind()
    }

    /// Whether the engine stores every cell of a rectangle, so that reading an empty area takes as long as a full one.
    pub fn is_grid(&self) -> bool {
        self.state.is_grid()
    }

    /// The adapter or the processor that the engine runs on.
    pub fn device(&self) -> String {
        self.engine().maker().device(self.resources())
    }

    pub fn memory(&self) -> &Ledger {
        &self.resources().memory
    }

    /// Gives back the memory that only makes stepping faster.
    pub fn free_caches(&mut self) {
        self.race.cancel_trial();
        self.state.engine.free_caches();
    }

    /// On `auto`, moves to an engine that needs less memory if `error` says that this one is out of it: from a grid to the
    /// CPU's tiles, and from those to a tree. Otherwise returns `error`.
    async fn fall_back(&mut self, error: Error) -> Result<()> {
        if !self.can_change_engine() || self.state.is_tree() || error.kind() != ErrorKind::Memory {
            return Err(error);
        }
        self.free_caches();
        let tiles = self.state.is_grid().then_some(EngineKind::Cpu);
        for choice in tiles.into_iter().chain(EngineKind::tree_for(self.rule(), self.topology())) {
            match self.move_to(choice, UNWATCHED).await {
                Err(next) if next.kind() == ErrorKind::Memory => {}
                moved => return moved,
            }
        }
        Err(error)
    }

    /// The same after `begin_edit`. Tiles and trees make room before they change any cell, so if they could not, there
    /// has been no edit after all.
    async fn fall_back_from_edit(&mut self, error: Error) -> Result<()> {
        let is_unchanged = !self.state.is_grid() && matches!(error.kind(), ErrorKind::Memory | ErrorKind::Input);
        self.fall_back(error).await.inspect_err(|_| self.revision -= u64::from(is_unchanged))
    }

    /// Whether the board may move from one engine to another by itself.
    fn can_change_engine(&self) -> bool {
        self.choice == EngineKind::Auto && self.topology() == Topology::Plane
    }

    /// Advances by up to `generations`, for about `time`. Returns the generations finished, which may be 0.
    pub async fn advance(&mut self, generations: u128, time: Duration) -> Result<u128> {
        let before = self.generation();
        count::later(before, generations)?;
        task::take_turns().await;
        let deadline = Instant::now() + time;
        let result = if self.can_change_engine() {
            self.race.advance(&mut self.state, generations, deadline).await
        } else {
            self.state.advance(generations, deadline).await
        };
        if let Err(error) = result {
            self.fall_back(error).await?;
        }
        Ok(self.generation() - before)
    }

    /// Advances by all of `generations`, however long that takes.
    pub async fn run(&mut self, generations: u128, progress: Progress<'_>) -> Result<()> {
        let mut left = generations;
        while left > 0 {
            progress(1.0 - left as f64 / generations as f64)?;
            left -= self.advance(left, self.resources().step_time()).await?;
        }
        Ok(())
    }

    pub async fn edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        self.start_edit(edit, progress).await?;
        self.finish().await
    }

    /// Like [`edit`](Self::edit), but does not wait for a GPU to run the edit. Later requests still see it.
    pub async fn start_edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        self.check_state(edit.top_state())?;
        if edit.can_add_cells() {
            self.make_room(edit.area).await?;
        }
        self.begin_edit();
        while let Err(error) = self.state.engine.start_edit(edit, progress).await {
            self.fall_back_from_edit(error).await?;
        }
        Ok(())
    }

    /// Refuses a state that the rule lacks.
    fn check_state(&self, state: u8) -> Result<()> {
        let (rule, last) = (self.rule(), self.rule().states() - 1);
        if u16::from(state) <= last {
            return Ok(());
        }
        Err(Error::input(format!("there are cells in state {state}, and the rule {rule} has only states 0 to {last}"))
            .advise("change to a rule that has that state"))
    }

    /// Waits for the edits and reads that have been started.
    pub async fn finish(&mut self) -> Result<()> {
        self.state.engine.finish().await
    }

    /// On the plane, grows the grid to hold `area`, or on `auto` moves to another engine if memory is short.
    async fn make_room(&mut self, area: Rect) -> Result<()> {
        let Err(error) = self.state.engine.make_room(area).await else { return Ok(()) };
        self.fall_back(error).await
    }

    /// Adds live cells, and silently drops any outside a bounded board. Like `start_edit`, it does not wait for a GPU.
    pub async fn add(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        let Some(bounds) = cells.bounds() else { return Ok(()) };
        self.check_state(cells.top_state())?;
        self.make_room(bounds).await?;
        self.begin_edit();
        while let Err(error) = self.state.engine.add(cells, progress).await {
            self.fall_back_from_edit(error).await?;
        }
        Ok(())
    }

    async fn move_to(&mut self, choice: EngineKind, progress: Progress<'_>) -> Result<()> {
        self.race.cancel_trial();
        self.state = self.state.copy(choice, progress).await?;
        Ok(())
    }

    pub async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        self.state.engine.read(area).await
    }

    pub async fn census(&mut self, detail: Detail) -> Result<Census> {
        self.state.engine.census(detail).await
    }

    /// The population and bounds of the live cells within `area`.
    pub async fn census_within(&mut self, area: Rect, progress: Progress<'_>) -> Result<Census> {
        self.state.engine.census_within(area, progress).await
    }

    pub async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        self.state.engine.raster(view).await
    }

    /// A copy of the live cells within `area`, or of all of them.
    pub async fn cells(&mut self, area: Option<Rect>, progress: Progress<'_>) -> Result<Cells> {
        self.state.engine.cells(area, &self.state.resources.memory, progress).await
    }

    /// Writes the board a chunk at a time, and returns a warning if the format cannot keep everything.
    pub async fn write(
        &mut self,
        format: Format,
        notes: &Notes,
        out: &mut dyn Write,
        progress: Progress<'_>,
    ) -> Result<Option<String>> {
        let census = self.census(Detail::Full).await?;
        let State { rule, topology, generation, ref resources, ref mut engine } = self.state;
        let about = Description { rule, topology, generation, census, notes: notes.clone() };
        if format == Format::Macrocell {
            engine.send_nodes(census.bounds, &mut write::begin_tree(&about, out)?, &resources.memory, progress).await?;
        } else {
            let mut writer = write::begin(format, &about, &resources.memory, out)?;
            engine.send_spans(census.bounds, &mut *writer, progress).await?;
            writer.finish()?;
        }
        Ok(about.loss(format))
    }

    /// The same, to a file whose name gives the format. A failure leaves any old file whole.
    pub async fn save(&mut self, notes: &Notes, path: &Path, progress: Progress<'_>) -> Result<Option<String>> {
        let (format, gzip) = Format::of_name(path)?;
        let mut file = AtomicFile::create(path, gzip)?;
        let written = self.write(format, notes, &mut file, progress).await;
        let warning = written.map_err(|error| files::failure("write", path, error))?;
        file.commit().map(|()| warning)
    }
}
