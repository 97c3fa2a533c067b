//! Linux, macOS and Windows.

pub mod autosave;
#[cfg(feature = "window")]
pub mod chooser;
pub mod files;
pub mod film;
pub mod folders;
pub mod gpu;
pub mod memory;
pub mod signals;
pub mod stream;
pub mod task;
#[cfg(feature = "window")]
pub mod window;
