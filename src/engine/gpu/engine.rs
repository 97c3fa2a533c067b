//! The engine: a grid on the device, and the state that stepping and sampling keep.

use std::sync::Arc;

use async_trait::async_trait;

use super::{
    Options, activity::Preview, grid::GpuGrid, planes_of, ranged::RangedStepper, sample::CountMap, source::keeps_empty,
    step::Stepper,
};
use crate::device::Gpu;
use crate::engine::{Engine, StepRequest, sleep::Outlook};
use crate::error::Result;
use crate::memory::Lease;
use crate::progress::Progress;
use crate::rule::{Family, Rule};
use crate::world::{Activity, Bitmap, Census, Detail, Edit, Grid, Raster, Rect, View};

pub const NAME: &str = "gpu";

enum Stepping {
    Tiles(Stepper),
    Ranged(RangedStepper),
}

pub struct GpuEngine {
    pub(super) grid: GpuGrid,
    stepping: Stepping,
    count_map: CountMap,
    preview: Preview,
    lease: Lease,
}

impl GpuEngine {
    /// An engine for any binary rule.
    pub async fn new(gpu: Arc<Gpu>, grid: Grid, options: Options) -> Result<Self> {
        Self::for_rule(gpu, grid, Rule::LIFE, options).await
    }

    /// The shape must be one that suits the rule.
    pub async fn for_rule(gpu: Arc<Gpu>, board: Grid, rule: Rule, options: Options) -> Result<Self> {
        // Tiles sleep from the start because they are empty, which is wrong if empty space comes alive.
        let options = Options { sleeping: options.sleeping && keeps_empty(rule), ..options };
        let grid = GpuGrid::new(gpu, board, planes_of(rule), options).await?;
        let stepping = match rule.family() {
            Family::Ranged(ranged) => Stepping::Ranged(RangedStepper::new(&grid, rule, ranged)?),
            Family::Binary(_) => Stepping::Tiles(Stepper::new(&grid, board)?),
            _ => {
                let mut stepper = Stepper::new(&grid, board)?;
                stepper.bind(&grid, rule)?;
                Stepping::Tiles(stepper)
            }
        };
        let (count_map, preview, lease) = Default::default();
        grid.gpu.check().map(|()| Self { grid, stepping, count_map, preview, lease })
    }

    /// The dispatches so far, not counting the one that confirms each slice, and the bands that the board is in.
    #[cfg(not(target_family = "wasm"))]
    pub fn dispatches_and_bands(&self) -> (u64, usize) {
        (self.grid.batch.dispatches, self.grid.cells.len())
    }
}

#[async_trait(?Send)]
impl Engine for GpuEngine {
    fn name(&self) -> &'static str {
        NAME
    }

    fn area(&self) -> Option<Rect> {
        Some(self.grid.area)
    }

    fn has_states(&self) -> bool {
        self.grid.layout.planes > 1
    }

    fn lease(&mut self) -> &mut Lease {
        &mut self.lease
    }

    async fn advance(&mut self, request: StepRequest) -> Result<u128> {
        match &mut self.stepping {
            Stepping::Tiles(stepper) => stepper.step(&mut self.grid, request).await,
            Stepping::Ranged(stepper) => stepper.step(&mut self.grid, request).await,
        }
    }

    async fn start_edit(&mut self, edit: &Edit, _: Progress<'_>) -> Result<()> {
        self.grid.start_edit(edit).await
    }

    async fn finish(&mut self) -> Result<()> {
        self.grid.batch.finish().await
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(area);
        for rows in area.intersection(self.grid.area).into_iter().flat_map(Rect::chunks) {
            let later = self.grid.start_read(rows, bitmap).await?;
            self.finish().await?;
            bitmap = later.await?;
        }
        Ok(bitmap)
    }

    async fn read_later(&mut self, area: Rect) -> Result<crate::engine::Later<Bitmap>> {
        self.grid.start_read(area, Bitmap::new(area)).await
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        self.grid.census(detail).await
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        self.grid.raster(view, &mut self.count_map).await
    }

    async fn activity(&mut self, view: View, rule: Rule, odd: bool) -> Result<Option<Activity>> {
        let blocks = view.blocks_on(self.grid.area).filter(|_| rule.is_binary() && !self.grid.has_ring);
        let (Some(blocks), Stepping::Tiles(stepper)) = (blocks, &mut self.stepping) else { return Ok(None) };
        let pass = Outlook::pass(rule, odd);
        stepper.refresh_ghosts(&mut self.grid, pass).await?;
        self.preview.activity(&mut self.grid, (blocks, view.level), pass, &mut self.count_map).await.map(Some)
    }
}
