//! Making a GPU engine for a rule that is not binary, or for a grid that is not plain.
//!
//! Their kernels are not tuned. A shape follows from the kind of adapter, and from the registers that a cell needs.

use std::sync::Arc;

use async_trait::async_trait;

use super::layout::{Layout, band_bytes, planes_of};
use super::maker::{LARGE_BOARD, engine_options, failed_self_test};
use super::ranged::plan::Plan;
use super::ring::Ring;
use super::shape::{Logic, Shape, shape};
use super::tuning::{Search, Tuning, trial};
use super::{GpuEngine, GpuMaker};
use crate::device::{self, Gpu, Vendor};
use crate::engine::{Engine, Maker, Resources};
use crate::error::Result;
use crate::rule::{Family, Rule};
use crate::world::{Grid, Rect};

struct GeneralMaker(Rule);

pub fn general_maker(rule: Rule) -> Box<dyn Maker> {
    Box::new(GeneralMaker(rule))
}

/// The shapes that suit a rule on an adapter, from the tallest tile to the shortest.
pub fn shapes_for(gpu: &Gpu, rule: Rule) -> Vec<Shape> {
    let planes = match rule.family() {
        // A tile of bytes has to fit in workgroup memory.
        Family::Super(_) | Family::Named(_) => return vec![Shape::SMALL],
        _ => planes_of(rule),
    };
    let logic = match device::vendor(&gpu.info) {
        // A software adapter takes too long to compile so many rows of more planes.
        Vendor::Software if planes <= 3 => return vec![shape(16, 32, Logic::TwoInput), Shape::SMALL],
        Vendor::Software => return vec![shape(4, 64, Logic::TwoInput), Shape::SMALL],
        Vendor::Nvidia | Vendor::Intel => Logic::ThreeInput,
        _ => Logic::TwoInput,
    };
    // A thread keeps eight registers for each plane of each of its rows.
    let tallest = (planes <= 3).then_some(shape(4, 128, logic));
    tallest.into_iter().chain([shape(2, 128, logic), shape(2, 64, logic), Shape::SMALL]).collect()
}

impl GeneralMaker {
    /// The shape for a board, with Life's rate on the adapter, from which the other rules' costs are reckoned.
    fn kernel_for(&self, resources: &Resources, gpu: &Gpu, area: Rect) -> Tuning {
        let known = resources.gpu_state().search.clone();
        let search = known.unwrap_or_else(|| Search::recall(gpu));
        let generations = resources.options.generations.unwrap_or(0);
        let is_small = area.cells() < LARGE_BOARD && search.favours_small(gpu, area, generations);
        let mut shapes = shapes_for(gpu, self.0);
        let chosen = resources.options.shape.filter(|_| shapes != [Shape::SMALL]);
        shapes.retain(|shape| !is_small && u64::from(shape.kept_rows()) <= 2 * area.height);
        let plane_bytes = gpu.largest_binding() / u64::from(planes_of(self.0));
        let fits = |shape: &Shape| band_bytes(area.width, *shape, 1) <= plane_bytes;
        let shape = chosen.into_iter().chain(shapes).find(fits).unwrap_or(Shape::SMALL);
        Tuning { shape, ..search.best().unwrap_or(Tuning::untimed(gpu, shape)) }
    }

    /// No kernel is used before it has been compared with the reference, under the board's own rule and edges.
    async fn test(&self, resources: &Resources, gpu: &Arc<Gpu>, shape: Shape, grid: Grid) -> Result<()> {
        let subject = (self.0, shape, grid.edges, grid.is_plain());
        if !resources.gpu_state().tested_rules.contains(&subject) {
            if let Some(fault) = trial::test_rule(gpu, shape, grid, self.0).await? {
                return Err(failed_self_test(gpu, format_args!("the rule {} and kernel {shape}", self.0), &fault));
            }
            resources.gpu_state().tested_rules.push(subject);
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Maker for GeneralMaker {
    /// The edges are not known here, so there is always room for a ring.
    fn bytes_for(&self, area: Rect) -> u128 {
        let ring = 2 * Ring::list_bytes(area);
        let for_stepping = match self.0.family() {
            Family::Ranged(ranged) => Plan::new(ranged, area).bytes(),
            family @ (Family::Super(_) | Family::Named(_)) => {
                ring + family.tree().map_or(0, |tree| size_of_val(&tree.entries[..]) as u64)
            }
            _ => ring,
        };
        Layout::bytes_with_planes(area, planes_of(self.0)) + u128::from(for_stepping)
    }

    fn device(&self, resources: &Resources) -> String {
        GpuMaker.device(resources)
    }

    async fn bounded(&self, resources: &Resources, grid: Grid) -> Result<Box<dyn Engine>> {
        let gpu = resources.computing_gpu().await?;
        let lease = self.reserve(grid.area, &resources.gpu_memory(&gpu))?;
        let tuning = self.kernel_for(resources, &gpu, grid.area);
        self.test(resources, &gpu, tuning.shape, grid).await?;
        let mut engine = GpuEngine::for_rule(gpu, grid, self.0, engine_options(resources, tuning)).await?;
        *engine.lease() = lease;
        Ok(Box::new(engine))
    }
}
