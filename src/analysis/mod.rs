//! Questions that are answered by running boards of their own: what a pattern is, what soups leave, and how fast and right
//! engines are.

pub mod census;
#[cfg(not(target_family = "wasm"))]
pub mod check;
pub mod compare;
pub mod describe;
pub mod flight;
pub mod identify;
pub mod objects;
#[cfg(not(target_family = "wasm"))]
pub mod search;
pub mod settle;
pub mod torus;
