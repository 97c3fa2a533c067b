//! Choosing a GPU, compiling shaders for it, sending it work, and detecting its failure.

pub mod adapters;
mod batch;
mod capacity;
mod faults;
mod gpu;
mod kernel;
mod mapping;
#[cfg(test)]
pub mod testing;
mod vendor;
#[cfg(target_os = "linux")]
mod visible_devices;

pub use adapters::{can_compute, check_not_forked, choose, describe, driver, instance};
pub use batch::{Batch, Binding, Groups};
pub use capacity::dedicated_memory;
pub use gpu::Gpu;
pub use kernel::{Access, Kernel, Program};
pub use vendor::{Vendor, is_software, vendor};
