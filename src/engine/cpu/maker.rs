//! Describes and makes the CPU engine.

use async_trait::async_trait;

use super::{grid::CpuGrid, plane::CpuPlane};
use crate::engine::{Engine, Maker, Resources};
use crate::error::Result;
use crate::world::{Grid, Rect};

pub struct CpuMaker;

#[async_trait(?Send)]
impl Maker for CpuMaker {
    fn bytes_for(&self, area: Rect) -> u128 {
        CpuGrid::bytes_for(area)
    }

    fn device(&self, resources: &Resources) -> String {
        resources.describe_cpu(resources.threads())
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        Ok(Box::new(CpuGrid::new(resources, grid, self.reserve(grid.area, &resources.memory)?)?))
    }

    fn unbounded(&self, resources: &Resources) -> Option<Box<dyn Engine>> {
        Some(Box::new(CpuPlane::new(resources)))
    }
}
