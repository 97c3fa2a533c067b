//! Tests of the real binary.

mod architecture;
mod cases;
mod census;
#[cfg(feature = "mpi")]
mod cluster;
mod collection;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod compatibility;
mod films;
mod gpu;
mod grids;
mod oracle;
mod reliability;
#[cfg(feature = "window")]
mod remote;
mod search;
mod states;
mod stopping;
mod tables;
#[cfg(feature = "window")]
mod window;
