//! What every engine does.
//!
//! Every request is an `async fn`. An engine on the CPU does the work before it returns, and one on the GPU awaits the
//! device, so the same calling code serves a blocking command, a worker thread and a browser.

use std::pin::Pin;

use async_trait::async_trait;
use web_time::Instant;

use crate::error::Result;
use crate::memory::{Lease, Ledger};
use crate::progress::{Progress, UNWATCHED};
use crate::rule::Rule;
use crate::world::{
    Activity, Bitmap, Cells, Census, Detail, Edit, NodeSink, Raster, Rect, SpanSink, Spans, TreeBuilder, View, planes,
};

/// One call's worth of stepping.
#[derive(Clone, Copy, Debug)]
pub struct StepRequest {
    /// An engine that was made for a binary rule can take any other. Any other engine is only given its own.
    pub rule: Rule,
    /// Whether the board is at an odd generation, which matters to rules with B0.
    pub odd: bool,
    /// The most generations to advance.
    pub generations: u128,
    /// When to return, finished or not.
    pub deadline: Instant,
}

impl StepRequest {
    /// The rest of the request after `done` generations.
    pub(super) fn after(self, done: u128) -> Self {
        Self { odd: self.odd ^ (done % 2 == 1), generations: self.generations - done, ..self }
    }
}

/// A result that a GPU may not have sent back yet. Await it only after [`Engine::finish`].
pub type Later<T> = Pin<Box<dyn Future<Output = Result<T>>>>;

/// The default methods suit an engine that stores a grid. Any other overrides those that take or give many cells, so
/// that it need not scan their bounding box.
#[async_trait(?Send)]
pub trait Engine: wgpu::WasmNotSend {
    /// The name of the engine's `EngineKind`.
    fn name(&self) -> &'static str;

    /// The area of the grid. `None` for an engine that keeps tiles or a tree instead.
    fn area(&self) -> Option<Rect>;

    /// The cells that are stored one by one, live or dead. `None` for a tree engine.
    fn stored_cells(&self) -> Option<u128> {
        self.area().map(Rect::cells)
    }

    /// Whether the engine was made for a rule with more than two states. If so, its rasters have states and its trees
    /// are of quads.
    fn has_states(&self) -> bool {
        false
    }

    /// The engine's share of the memory budget.
    fn lease(&mut self) -> &mut Lease;

    /// Makes some progress, and returns the generations finished.
    ///
    /// That may be none: a pass over a huge board takes many calls. Until the pass ends, other requests see the board
    /// as it was. An edit, or a request for fewer generations than the pass covers, discards the unfinished pass.
    async fn advance(&mut self, request: StepRequest) -> Result<u128>;

    /// Later requests see the edit, but a GPU may not have run it yet when this returns.
    async fn start_edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()>;

    /// The cells of an area. Those off the board are dead. Read a large area in chunks.
    async fn read(&mut self, area: Rect) -> Result<Bitmap>;

    async fn census(&mut self, detail: Detail) -> Result<Census>;

    /// `None` if the view misses the board.
    async fn raster(&mut self, view: View) -> Result<Option<Raster>>;

    /// What is live and what is changing in the blocks of a raster. `odd` is as in [`StepRequest`].
    ///
    /// `None` if the view misses the board, or if the engine cannot look ahead.
    async fn activity(&mut self, _view: View, _rule: Rule, _odd: bool) -> Result<Option<Activity>> {
        Ok(None)
    }

    /// Waits for the edits and reads that have been started.
    async fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    async fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.start_edit(edit, UNWATCHED).await?;
        self.finish().await
    }

    /// Asks for the cells of a small area as they are now, without waiting for a GPU.
    async fn read_later(&mut self, area: Rect) -> Result<Later<Bitmap>> {
        Ok(Box::pin(std::future::ready(Ok(self.read(area).await?))))
    }

    /// On the plane, grows the grid to hold live cells in `area`. On failure the cells are as they were.
    async fn make_room(&mut self, _area: Rect) -> Result<()> {
        Ok(())
    }

    /// Gives back the memory that only makes stepping faster.
    fn free_caches(&mut self) {}

    /// Adds live cells, and drops any outside the grid. Call `make_room` first.
    async fn add(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        self.add_by_chunks(cells, progress).await
    }

    /// The way of `add` that looks only at the part of the cells' box that is on the grid.
    async fn add_by_chunks(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        for (chunk, done) in
            chunks_of(cells.bounds().and_then(|bounds| bounds.intersection(self.area()?)), self.has_states())
        {
            self.start_edit(&Edit::add(cells.bitmap(chunk)), UNWATCHED).await?;
            progress(done)?;
        }
        Ok(())
    }

    /// Adds the live cells of another engine, which lie within `bounds`.
    async fn add_from(&mut self, other: &mut dyn Engine, bounds: Option<Rect>, progress: Progress<'_>) -> Result<()> {
        for (chunk, done) in chunks_of(bounds, self.has_states()) {
            self.edit(&Edit::add(other.read(chunk).await?)).await?;
            progress(done)?;
        }
        Ok(())
    }

    /// A copy of the live cells within `area`, or of all of them.
    async fn cells(&mut self, area: Option<Rect>, ledger: &Ledger, progress: Progress<'_>) -> Result<Cells> {
        let area = match area.zip(self.area()) {
            Some((area, grid)) => area.intersection(grid),
            None => self.census(Detail::Counts).await?.bounds,
        };
        let mut spans = Spans::new(ledger);
        self.scan(area, &mut spans, progress).await.map(|()| spans.into())
    }

    /// The population and bounds of the live cells within `area`.
    async fn census_within(&mut self, area: Rect, progress: Progress<'_>) -> Result<Census> {
        let mut census = Census::default();
        for (chunk, done) in chunks_of(self.area().and_then(|grid| grid.intersection(area)), self.has_states()) {
            census = census + Census::of(self.read(chunk).await?.spans(), Detail::Counts);
            progress(done)?;
        }
        Ok(census)
    }

    /// Reads all of `area` into `out`, a chunk at a time.
    async fn scan(&mut self, area: Option<Rect>, out: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        for (chunk, done) in chunks_of(area, self.has_states()) {
            self.read(chunk).await?.send(out)?;
            progress(done)?;
        }
        Ok(())
    }

    /// Sends every live cell in reading order. `bounds` is the box round them.
    async fn send_spans(&mut self, bounds: Option<Rect>, out: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        self.scan(bounds, out, progress).await
    }

    /// Sends every live cell as the nodes of a tree that is placed as in a macrocell file.
    async fn send_nodes(
        &mut self,
        bounds: Option<Rect>,
        out: &mut dyn NodeSink,
        ledger: &Ledger,
        progress: Progress<'_>,
    ) -> Result<()> {
        let mut builder = TreeBuilder::new(bounds, out, ledger).with_states(self.has_states());
        self.send_spans(bounds, &mut builder, progress).await?;
        builder.finish()
    }
}

/// Each chunk of an area, with the fraction of the area that is done after it.
fn chunks_of(area: Option<Rect>, has_states: bool) -> impl Iterator<Item = (Rect, f64)> {
    let planes = if has_states { planes::MOST } else { 1 };
    area.into_iter()
        .flat_map(move |area| area.chunks_of_planes(planes).map(move |chunk| (chunk, area.fraction_through(chunk))))
}

/// The side of the largest square grid that takes at most `budget` bytes.
pub fn largest_square(budget: u64, bytes_for: impl Fn(Rect) -> u128) -> u64 {
    let fits = |side: u64| bytes_for(Rect::centred(side, side)) <= budget.into();
    (0..31).rev().fold(0, |side, bit| if fits(side | 1 << bit) { side | 1 << bit } else { side })
}
