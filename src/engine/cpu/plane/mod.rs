//! The CPU engine's unbounded plane: small tiles in a map, kept only where there are live cells or may soon be.
//!
//! So memory follows the live area, and time follows what is changing. `pass.rs` finds that, and has it stepped in one of
//! two ways: as small strips if it is scattered, and in large blocks if it is busy.

mod busy;
mod edit;
mod marks;
mod pass;
mod place;
mod read;
mod sample;
mod scattered;
mod tiles;

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

use self::pass::Passes;
use self::sample::Sampler;
use self::tiles::Tiles;
use super::NAME;
use super::kernel::Kernel;
use crate::engine::sleep::{Outlook, PassKind};
use crate::engine::{Engine, Resources, StepRequest, Workers};
use crate::error::Result;
use crate::memory::{Lease, Ledger};
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{
    Activity, Bitmap, Cells, Census, Coverage, Detail, Edit, Point, Raster, Rect, Share, Span, SpanSink, Spans, View,
};

pub struct CpuPlane {
    tiles: Tiles,
    passes: Passes,
    workers: Workers,
    vectors: Level,
    kernel: Option<Kernel>,
    /// The pass that the changing cells in the tiles' summaries were found with.
    previewed: Option<PassKind>,
}

impl CpuPlane {
    pub fn new(resources: &Resources) -> Self {
        let (tiles, passes) = (Tiles::new(resources.memory.lease()), Passes::new(!resources.options.no_sleep));
        let (workers, vectors) = (resources.workers.clone(), resources.vectors());
        Self { tiles, passes, workers, vectors, kernel: None, previewed: None }
    }

    /// Changes the cells. If that fails, the tiles that were added for it are given back.
    fn change(&mut self, change: impl FnOnce(&mut Tiles, &Workers, Level) -> Result<()>) -> Result<()> {
        self.passes.abandon(&mut self.tiles);
        change(&mut self.tiles, &self.workers, self.vectors).inspect_err(|_| self.free_caches())
    }
}

#[async_trait(?Send)]
impl Engine for CpuPlane {
    fn name(&self) -> &'static str {
        NAME
    }

    fn area(&self) -> Option<Rect> {
        None
    }

    fn stored_cells(&self) -> Option<u128> {
        Some(self.tiles.len() as u128 * 64 * 64)
    }

    fn lease(&mut self) -> &mut Lease {
        &mut self.tiles.lease
    }

    async fn advance(&mut self, request: StepRequest) -> Result<u128> {
        let (kernel, mut done) = (Kernel::for_rule(&mut self.kernel, request.rule, self.vectors), 0);
        while done < request.generations && (done == 0 || Instant::now() < request.deadline) {
            match self.passes.advance(&mut self.tiles, kernel, &self.workers, request.after(done)) {
                // What is finished is reported first. The next call meets the same error.
                Err(error) if done == 0 => return Err(error),
                Ok(0) | Err(_) => break,
                Ok(generations) => done += generations,
            }
        }
        Ok(done)
    }

    /// An edit that fails or is cancelled changes nothing.
    async fn start_edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        self.change(|tiles, workers, vectors| edit::apply(tiles, edit, workers, vectors, progress))
    }

    fn free_caches(&mut self) {
        self.passes.shrink(&mut self.tiles);
    }

    async fn add(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        self.change(|tiles, _, _| edit::add(tiles, cells, progress))
    }

    async fn add_from(&mut self, other: &mut dyn Engine, bounds: Option<Rect>, progress: Progress<'_>) -> Result<()> {
        if other.stored_cells().is_none() {
            let tree = other.cells(None, self.tiles.lease.ledger(), progress).await?;
            return self.add(&tree, progress).await;
        }
        self.passes.abandon(&mut self.tiles);
        other.send_spans(bounds, &mut |span: Span<'_>| edit::add_span(&mut self.tiles, span), progress).await
    }

    async fn cells(&mut self, area: Option<Rect>, ledger: &Ledger, progress: Progress<'_>) -> Result<Cells> {
        let mut spans = Spans::new(ledger);
        read::send(&self.tiles, area, &mut spans, progress).map(|()| spans.into())
    }

    async fn census_within(&mut self, area: Rect, _: Progress<'_>) -> Result<Census> {
        Ok(read::census(&self.tiles, Some(area), Detail::Counts, &self.workers))
    }

    async fn send_spans(&mut self, _: Option<Rect>, out: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        read::send(&self.tiles, None, out, progress)
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        read::bitmap(&self.tiles, area)
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        Ok(match detail {
            Detail::Counts => read::counts(&mut self.tiles, &self.workers, self.vectors),
            Detail::Full => read::census(&self.tiles, None, detail, &self.workers),
        })
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        Ok(Sampler::new(&mut self.tiles, view, &self.workers, self.vectors).map(|mut sampler| {
            let shades = sampler.live(|count| Raster::shade(count, view.level));
            Raster::new(Point::default(), sampler.blocks, view.level, Coverage::Bytes(shades))
        }))
    }

    async fn activity(&mut self, view: View, rule: Rule, odd: bool) -> Result<Option<Activity>> {
        let kernel = Kernel::for_rule(&mut self.kernel, rule, self.vectors);
        Ok(Sampler::new(&mut self.tiles, view, &self.workers, self.vectors).map(|mut sampler| {
            let live = sampler.live(|count| Share::of(count as f32, view.level));
            let changing = sampler.changing(kernel, Outlook::pass(rule, odd), &mut self.previewed);
            Activity::new(Point::default(), sampler.blocks, view.level, [live, changing])
        }))
    }
}
