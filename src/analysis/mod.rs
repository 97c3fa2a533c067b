//! Questions that are answered by running boards of their own: what a pattern is, and how fast and right engines are.

#[cfg(not(target_family = "wasm"))]
pub mod check;
pub mod compare;
pub mod flight;
pub mod identify;
pub mod torus;
