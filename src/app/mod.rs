//! The window. This is the only layer that names winit or egui.

mod bindings;
mod canvas;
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

pub use desktop::run;
