//! A session on another machine, reached through a pair of pipes. docs/remote.md describes the link.
//!
//! The near end is with the window, and the far end with the board. Neither trusts what the other sends.

mod channel;
mod checks;
pub mod far;
mod flow;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod greeting;
mod locking;
mod messages;
pub mod near;
mod request;
mod screen;
#[cfg(test)]
pub mod tests;

pub use greeting::write as greet;
pub use request::{FirstPattern, Request};
