//! The kinds of film that need another program, or many files.

mod frames;
mod video;

pub use self::{frames::Frames, video::Video};
