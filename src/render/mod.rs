//! Turning a raster into pixels: on the GPU for the window, and on the CPU for pictures and films.

mod camera;
mod colouring;
mod colours;
mod draw;
mod embers;
mod encode;
mod film;
mod follow;
mod picture;
mod theme;

pub use camera::Camera;
pub use colouring::Colouring;
pub use draw::Renderer;
pub use embers::Embers;
pub use embers::palette;
pub use encode::write_png;
pub use film::{Film, FilmKind, Target};
pub use follow::{Aim, Flight, Follow, Follower};
pub use picture::{Picture, Scene};
pub use theme::Theme;
