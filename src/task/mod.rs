//! Work in the background: a thread natively, and a task that takes turns with the page in a browser.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "thread.rs")]
mod system;

pub use system::*;
