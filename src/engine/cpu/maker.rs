//! Describes and makes the CPU engine.

use async_trait::async_trait;

use super::{
    Cpu, NAME,
    buffer::{CellBuffer, TILE_HEIGHT, TILE_WIDTH},
    sample::CountMap,
    wake::Tiles,
};
use crate::{
    engine::{Engine, Grid, Maker, Resources},
    error::Result,
    world::Rect,
};

pub struct CpuMaker;

#[async_trait(?Send)]
impl Maker for CpuMaker {
    fn name(&self) -> &'static str {
        NAME
    }

    fn bytes_for(&self, area: Rect) -> u128 {
        let (columns, rows) = (area.width.div_ceil(TILE_WIDTH as u64), area.height.div_ceil(TILE_HEIGHT as u64));
        let tiles = u128::from(columns) * u128::from(rows);
        2 * CellBuffer::bytes_for(area) + CountMap::bytes_for(area) + tiles * Tiles::BYTES_EACH
    }

    fn device(&self, resources: &Resources) -> String {
        resources.describe_cpu(resources.threads())
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        Ok(Box::new(Cpu::new(resources, grid, self.reserve(grid.area, &resources.memory)?)?))
    }
}
