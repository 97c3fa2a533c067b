//! The window: winit and egui, as the front end of a workbench.

mod bindings;
#[cfg(target_family = "wasm")]
#[warn(dead_code)]
pub mod browser;
mod canvas;
mod clicks;
#[cfg(not(target_family = "wasm"))]
pub mod desktop;
mod dialogs;
mod far_dialog;
mod fingers;
mod frame_limiter;
mod graphics;
mod intent;
mod interface;
pub mod opening;
mod overlay;
mod panels;
mod seams;
mod shell;
mod style;
#[cfg(test)]
mod tests;
