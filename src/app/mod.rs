//! The window: winit and egui round a workbench.

mod bindings;
#[cfg(target_family = "wasm")]
pub mod browser;
mod cadence;
mod canvas;
#[cfg(not(target_family = "wasm"))]
pub mod desktop;
mod dialogs;
mod graphics;
mod intent;
mod interface;
pub mod opening;
mod overlay;
mod panels;
mod shell;
#[cfg(test)]
mod tests;
