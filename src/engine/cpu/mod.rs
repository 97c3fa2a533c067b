//! The CPU engine: a bit a cell, stepped with vector instructions on all cores.
//!
//! `grid/` holds a bounded board, and `plane/` the unbounded one. Both hand their cells to `kernel/` to be stepped.
//! `general/` holds a board under any other rule, or with twisted edges.
//!
//! Three steppers here are not engines: `arena/` runs one small pattern after another for a search, and `stack/` and
//! `walker.rs` step batches of small boards.

pub mod arena;
mod count;
mod general;
mod grid;
mod kernel;
mod maker;
mod plane;
#[cfg(any(test, feature = "python"))]
pub mod stack;
#[cfg(any(test, feature = "python"))]
pub mod walker;

pub use self::general::general_maker;
pub use self::maker::CpuMaker;

pub const NAME: &str = "cpu";
