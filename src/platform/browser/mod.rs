//! A web page.

pub mod files;
pub mod gpu;
pub mod memory;
pub mod page;
pub mod task;
