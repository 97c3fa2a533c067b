//! Turning a raster into pixels: on the GPU for the window, and on the CPU for picture files.

mod camera;
#[cfg(feature = "window")]
mod draw;
mod encode;
mod picture;
mod theme;

pub use camera::Camera;
#[cfg(feature = "window")]
pub use draw::Renderer;
pub use encode::{Animation, write_png};
pub use picture::{Picture, Scene};
pub use theme::Theme;
