//! Finds the fastest kernel shape for an adapter.
//!
//! A search times every shape that is offered to the adapter's vendor, on a board that fills the adapter. It can stop
//! after any shape and go on in a later process, so that no job waits long for it.

mod cache;
mod search;
#[cfg(test)]
mod tests;
pub mod trial;

pub use self::search::{Search, Tuning, filling_side, offered, wanted_side};
