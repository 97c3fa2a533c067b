//! Linux, macOS and Windows.

pub mod files;
pub mod gpu;
pub mod memory;
pub mod signals;
mod stream;
pub mod task;
