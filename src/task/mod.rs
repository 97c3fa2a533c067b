//! Work in the background: a thread natively, and a task that takes turns with the page in a browser.

#[cfg(not(target_family = "wasm"))]
mod thread;

#[cfg(not(target_family = "wasm"))]
pub use thread::{Signal, Task, on_this_thread, take_turns};
