//! A web page.

pub mod autosave;
pub mod chooser;
pub mod files;
pub mod film;
pub mod folders;
pub mod gpu;
pub mod memory;
pub mod page;
pub mod task;
pub mod window;
