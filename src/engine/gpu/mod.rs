//! The GPU engine: a bit a cell in ping-pong storage buffers, advanced 16 generations a dispatch.
//!
//! Cells with more states are several planes of such bits under every rule, so only stepping differs between the
//! families: `step.rs` does the rules of the 3×3 neighbourhood, and `ranged/` the others.
//!
//! `grid.rs` holds the cells, and `engine.rs` hands each request to the file that drives the shader of the same name.
//! `shaders/layout.wgsl` describes the bit layout.

mod activity;
mod census;
mod edit;
mod engine;
pub mod general;
mod grid;
mod layout;
mod maker;
mod prepare;
pub mod ranged;
mod read;
mod ring;
mod sample;
pub mod shape;
pub mod source;
mod step;
#[cfg(test)]
mod tests;
pub mod tuning;

pub use self::engine::{GpuEngine, NAME};
pub use self::general::general_maker;
pub use self::grid::Options;
pub use self::layout::{band_bytes, planes_of};
pub use self::maker::{GpuMaker, is_worth_using, tuned_filling_side};
pub use self::shape::Shape;
