//! The window. This is the only layer that names winit or egui.

mod bindings;
#[cfg(target_family = "wasm")]
mod browser;
mod cadence;
mod canvas;
#[cfg_attr(target_family = "wasm", path = "chooser_browser.rs")]
mod chooser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod dialogs;
mod graphics;
mod icon;
mod interface;
mod overlay;
mod panels;
mod shell;
#[cfg(test)]
mod tests;

#[cfg(target_family = "wasm")]
pub use browser::start;
#[cfg(not(target_family = "wasm"))]
pub use desktop::run;
