//! Conway's Game of Life and its relatives, exact and fast, on the GPU or the CPU.
//!
//! Build a [`Simulation`] from a [`Pattern`] or a random soup, advance it, and ask about it or save it. Coordinates,
//! rules and files are Golly's.
//!
//! ```
//! use teralife::{Pattern, Rect, Simulation};
//!
//! let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
//! let mut simulation = Simulation::builder().pattern(r_pentomino).build()?;
//! simulation.advance(1103)?;
//! assert_eq!(simulation.population()?, 116);
//! assert_eq!(simulation.bounds()?, Some(Rect::new(-240, -258, 501, 525)));
//! # Ok::<(), teralife::Error>(())
//! ```
//!
//! Turn off the default `window` feature to build without the windowing crates.

#![warn(missing_docs)]
// The desktop's window and command line between them use all the shared code, so that build finds any that is dead.
#![cfg_attr(
    any(not(feature = "window"), target_family = "wasm"),
    expect(dead_code, unused_imports, reason = "this build lacks a front end")
)]

mod analysis;
#[cfg(feature = "window")]
mod app;
#[cfg(any(test, feature = "python"))]
mod batch;
mod board;
#[cfg(not(target_family = "wasm"))]
mod cli;
#[cfg(feature = "mpi")]
mod cluster;
mod count;
mod device;
mod engine;
mod error;
mod format;
mod memory;
#[cfg(not(target_family = "wasm"))]
mod pictures;
mod platform;
mod progress;
#[cfg(feature = "python")]
#[warn(dead_code)]
mod python;
#[cfg(not(target_family = "wasm"))]
mod remote;
mod render;
mod rule;
mod session;
#[cfg(not(target_family = "wasm"))]
mod simulation;
#[cfg(test)]
mod testing;
mod text;
#[cfg(feature = "window")]
mod workbench;
mod world;

pub use engine::EngineKind;
pub use error::{Error, ErrorKind};
pub use format::{Format, Pattern, ReadOptions};
pub use rule::Rule;
pub use world::{Edges, Point, Rect};

#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use remote::fuzzing::decode_link;

// `program` is the entry point. It is public only so that the binary can reach it.
cfg_select! {
    target_family = "wasm" => {
        #[doc(hidden)]
        pub use app::browser::start as program;
    }
    _ => {
        #[doc(hidden)]
        pub use cli::main as program;
        pub use simulation::{Simulation, SimulationBuilder};
    }
}
