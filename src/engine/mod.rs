//! The engines that hold cells and advance them.
//!
//! `api.rs` is what every engine does, `maker.rs` is how one is described and made, and `kind.rs` lists them.

mod api;
pub mod bands;
#[cfg(test)]
mod conformance;
pub mod cpu;
pub mod gpu;
mod growing;
mod hashlife;
mod kind;
mod maker;
pub mod pair;
pub mod reference;
pub mod resources;
mod sleep;
mod workers;

pub use self::api::{Engine, Later, StepRequest, largest_square};
pub use self::growing::Growing;
pub use self::kind::EngineKind;
pub use self::maker::Maker;
pub use self::resources::{ResourceOptions, Resources};
pub use self::workers::Workers;
