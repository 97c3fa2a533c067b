//! Films, written a frame at a time. Until one is finished, any older file of its name is untouched.

use std::path::Path;

use super::encode::{Animation, write_png};
use super::{Picture, colours::Palette};
use crate::error::{Error, Result};
use crate::platform::files::{self, AtomicFile};
use crate::platform::{Container, film::Frames, film::Video};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilmKind {
    Gif,
    Video(Container),
    /// A PNG for each frame.
    Frames,
}

impl FilmKind {
    /// The kind that a file's name asks for, if any.
    pub fn of_name(path: &Path) -> Option<Self> {
        match &*path.file_name()?.to_string_lossy().rsplit_once('.')?.1.to_lowercase() {
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Video(Container::Mp4)),
            "webm" => Some(Self::Video(Container::WebM)),
            "png" if Frames::is_numbered(path) => Some(Self::Frames),
            _ => None,
        }
    }
}

/// Where a film's frames go, before their size is known.
pub enum Target {
    Gif(AtomicFile),
    Video(AtomicFile, Container),
    Frames(Frames),
}

impl Target {
    /// Fails at once if the film could not be made. `create` opens a film that is one file.
    pub fn new(path: &Path, kind: FilmKind, create: impl FnOnce() -> Result<AtomicFile>) -> Result<Self> {
        Ok(match kind {
            FilmKind::Gif => Self::Gif(create()?),
            FilmKind::Video(container) => Video::check().and_then(|()| Ok(Self::Video(create()?, container)))?,
            FilmKind::Frames => Self::Frames(Frames::new(path)?),
        })
    }
}

enum Sink {
    Gif(Animation<AtomicFile>),
    Video(Video),
    Frames(Frames),
}

/// Dropped before it is finished, it leaves nothing behind.
pub struct Film {
    sink: Sink,
    path: Box<Path>,
    pub frames: u64,
}

impl Film {
    /// Every frame must be of this size, and most should have this palette.
    pub fn begin(target: Target, path: &Path, size: [u32; 2], palette: &Palette, frames_a_second: u32) -> Result<Self> {
        let sink = match target {
            Target::Gif(file) => Animation::new(file, size, palette, frames_a_second).map(Sink::Gif),
            Target::Video(file, container) => Video::begin(file, container, size, frames_a_second).map(Sink::Video),
            Target::Frames(frames) => Ok(Sink::Frames(frames)),
        };
        Ok(Self { sink: sink.map_err(failure(path))?, path: path.into(), frames: 0 })
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        self.frames += 1;
        let added = match &mut self.sink {
            Sink::Gif(animation) => animation.add(picture),
            Sink::Video(video) => video.add(&picture.rgb()),
            Sink::Frames(frames) => frames.add(|out| write_png(picture, out)),
        };
        added.map_err(failure(&self.path))
    }

    /// Whether another frame might be more than the file can take.
    pub fn is_full(&self) -> bool {
        matches!(&self.sink, Sink::Gif(animation) if animation.out().is_nearly_full())
    }

    /// May return a warning.
    pub fn finish(self) -> Result<Option<String>> {
        match self.sink {
            Sink::Gif(animation) => animation.finish().map_err(failure(&self.path))?.commit().map(|()| None),
            Sink::Video(video) => video.finish().map_err(failure(&self.path))?.commit().map(|()| None),
            Sink::Frames(frames) => frames.finish().map_err(failure(&self.path)),
        }
    }
}

fn failure(path: &Path) -> impl Fn(Error) -> Error {
    move |error| files::failure("write", path, error)
}
