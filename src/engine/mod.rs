//! The engines that hold cells and advance them.
//!
//! Every request is an `async fn`. An engine on the CPU does the work before it returns, and one on the GPU awaits the
//! device, so the same calling code serves a blocking command, a worker thread and a browser.

pub mod bands;
#[cfg(test)]
mod conformance;
pub mod cpu;
pub mod gpu;
pub mod hashlife;
pub mod pair;
pub mod reference;
mod sleep;

use async_trait::async_trait;
use web_time::Instant;

use crate::{
    error::Result,
    rule::Rule,
    world::{Bitmap, Census, Detail, Edges, Edit, Raster, Rect, View},
};

/// The board that a dense engine holds. Each side is from 1 to `Topology::MAX_SIDE`.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub area: Rect,
    pub edges: Edges,
}

/// One call's worth of stepping.
#[derive(Clone, Copy, Debug)]
pub struct Stint {
    pub rule: Rule,
    /// Whether the board is at an odd generation, which matters to rules with B0.
    pub odd: bool,
    /// The most generations to advance.
    pub generations: u128,
    /// When to return, finished or not.
    pub deadline: Instant,
}

impl Stint {
    /// What is left after `done` generations.
    fn after(self, done: u128) -> Self {
        Self { odd: self.odd ^ (done % 2 == 1), generations: self.generations - done, ..self }
    }
}

#[async_trait(?Send)]
pub trait Engine: wgpu::WasmNotSend {
    /// Makes some progress, and returns the generations finished.
    ///
    /// That may be none: a pass over a huge board takes many calls. Until it ends, the other requests see the board as
    /// it was before the pass. An edit, or a stint that has no room for the pass, discards its work.
    async fn advance(&mut self, stint: Stint) -> Result<u128>;

    async fn edit(&mut self, edit: &Edit) -> Result<()>;

    /// The cells of an area, which is dead where it is off the board. Ask for a large one in strips.
    async fn read(&mut self, area: Rect) -> Result<Bitmap>;

    async fn census(&mut self, detail: Detail) -> Result<Census>;

    /// `None` if the view misses the board.
    async fn raster(&mut self, view: View) -> Result<Option<Raster>>;
}
