//! Makes the engine, chooses its stepper, and hands each request to the file that does it.

use async_trait::async_trait;
use fearless_simd::Level;
use web_time::Instant;

use super::edit::Editor;
use super::pass::Passes;
use super::stepper::Stepper;
use super::tiles::{Layout, Tiles};
use super::{planes, ranged, read, symmetry, tree};
use crate::engine::cpu::NAME;
use crate::engine::{Engine, Maker, Resources, StepRequest, Workers};
use crate::error::Result;
use crate::memory::{Lease, Ledger};
use crate::progress::Progress;
use crate::rule::{Family, Rule};
use crate::world::{
    Bitmap, Cells, Census, Detail, Edges, Edit, Grid, Point, Raster, Rect, Span, SpanSink, Spans, View,
};

struct GeneralMaker(Rule);

pub fn general_maker(rule: Rule) -> Box<dyn Maker> {
    Box::new(GeneralMaker(rule))
}

impl GeneralMaker {
    fn layout(&self) -> Layout {
        match self.0.family() {
            Family::Ranged(rule) => ranged::layout(rule),
            Family::Super(_) | Family::Named(_) => tree::LAYOUT,
            family => planes::layout(family),
        }
    }

    fn engine(&self, resources: &Resources, grid: Option<Grid>, lease: Lease) -> Box<dyn Engine> {
        Box::new(General {
            rule: self.0,
            tiles: Tiles::new(self.layout(), grid, lease),
            passes: Passes::new(!resources.options.no_sleep, &resources.memory),
            stepper: None,
            workers: resources.workers.clone(),
            vectors: resources.vectors(),
        })
    }
}

#[async_trait(?Send)]
impl Maker for GeneralMaker {
    fn bytes_for(&self, area: Rect) -> u128 {
        2 * self.layout().tiles_in(area) * self.layout().bytes_each()
    }

    fn device(&self, resources: &Resources) -> String {
        resources.describe_cpu(resources.threads())
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        Ok(self.engine(resources, Some(grid), self.reserve(grid.area, &resources.memory)?))
    }

    fn unbounded(&self, resources: &Resources) -> Option<Box<dyn Engine>> {
        Some(self.engine(resources, None, resources.memory.lease()))
    }
}

struct General {
    rule: Rule,
    tiles: Tiles,
    passes: Passes,
    /// Made at the first step, with the depth of its passes on this grid.
    stepper: Option<(Box<dyn Stepper>, u32)>,
    workers: Workers,
    vectors: Level,
}

fn stepper_for(rule: Rule, grid: Option<Grid>, vectors: Level) -> (Box<dyn Stepper>, u32) {
    let stepper: Box<dyn Stepper> = match rule.family() {
        Family::Ranged(rule) => ranged::stepper(rule, vectors),
        family @ (Family::Super(_) | Family::Named(_)) => {
            Box::new(tree::TreeStepper::new(&family.tree().expect("a 3×3 rule has a tree"), vectors))
        }
        _ => Box::new(planes::PlaneStepper::new(rule, vectors)),
    };
    // A mirrored or turned copy of some cells evolves as they do only if the rule has no favourite direction.
    let has_twist = grid.is_some_and(|grid| !matches!(grid.edges, Edges::Wrap | Edges::Dead));
    let depth = if has_twist && !symmetry::is_isotropic(rule) { 1 } else { stepper.depth() };
    (stepper, depth)
}

impl General {
    fn editor(&mut self) -> Editor<'_> {
        Editor { tiles: &mut self.tiles, passes: &mut self.passes }
    }

    fn send(&self, area: Option<Rect>, out: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        let send = |start: Point, states: &[u8]| {
            if self.has_states() {
                out.push_states(start, states)
            } else {
                (|span: Span<'_>| out.push(span)).push_states(start, states)
            }
        };
        read::rows(&self.tiles, area, send, progress)
    }
}

#[async_trait(?Send)]
impl Engine for General {
    fn name(&self) -> &'static str {
        NAME
    }

    fn area(&self) -> Option<Rect> {
        self.tiles.grid.map(|grid| grid.area)
    }

    fn stored_cells(&self) -> Option<u128> {
        let Layout { width, height, .. } = self.tiles.layout;
        Some(self.area().map_or(self.tiles.map.len() as u128 * u128::from(width * height), Rect::cells))
    }

    fn has_states(&self) -> bool {
        self.rule.states() > 2
    }

    fn lease(&mut self) -> &mut Lease {
        &mut self.tiles.lease
    }

    async fn advance(&mut self, request: StepRequest) -> Result<u128> {
        if self.rule != request.rule {
            (self.rule, self.stepper) = (request.rule, None);
        }
        let (stepper, depth) =
            self.stepper.get_or_insert_with(|| stepper_for(self.rule, self.tiles.grid, self.vectors));
        let mut done = 0;
        while done < request.generations && (done == 0 || Instant::now() < request.deadline) {
            match self.passes.advance(&mut self.tiles, (&**stepper, *depth), &self.workers, request.after(done)) {
                // What is finished is reported first. The next call meets the same error.
                Err(error) if done == 0 => return Err(error),
                Ok(0) | Err(_) => break,
                Ok(generations) => done += generations,
            }
            done += self.passes.generations_at_rest(request.generations - done);
        }
        Ok(done)
    }

    async fn start_edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        let workers = self.workers.clone();
        self.editor().apply(edit, &workers, progress).inspect_err(|_| self.free_caches())
    }

    fn free_caches(&mut self) {
        self.passes.free_caches(&mut self.tiles);
    }

    async fn add(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        match self.area().zip(cells.bounds()) {
            // Chunks can be cut to the board, and are quicker if the cells are dense.
            Some((board, bounds)) if !board.encloses(bounds) || bounds.cells() / 64 < cells.census().population => {
                self.add_by_chunks(cells, progress).await
            }
            _ => self.editor().add(cells, progress).inspect_err(|_| self.free_caches()),
        }
    }

    async fn add_from(&mut self, other: &mut dyn Engine, bounds: Option<Rect>, progress: Progress<'_>) -> Result<()> {
        if other.stored_cells().is_none() {
            let tree = other.cells(None, self.tiles.lease.ledger(), progress).await?;
            return self.add(&tree, progress).await;
        }
        other.send_spans(bounds, &mut self.editor(), progress).await
    }

    async fn cells(&mut self, area: Option<Rect>, ledger: &Ledger, progress: Progress<'_>) -> Result<Cells> {
        let mut spans = Spans::new(ledger);
        self.send(area, &mut spans, progress).map(|()| spans.into())
    }

    async fn census_within(&mut self, area: Rect, _: Progress<'_>) -> Result<Census> {
        Ok(read::census(&self.tiles, Some(area), Detail::Counts, &self.workers))
    }

    async fn send_spans(&mut self, _: Option<Rect>, out: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        self.send(None, out, progress)
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        Ok(read::bitmap(&self.tiles, area))
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        Ok(match detail {
            Detail::Counts => read::counts(&mut self.tiles, &self.workers, self.vectors),
            Detail::Full => read::census(&self.tiles, None, detail, &self.workers),
        })
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        let has_states = self.has_states();
        Ok(read::raster(&mut self.tiles, view, has_states, &self.workers, self.vectors))
    }
}
