//! A page can run no `ffmpeg` and write no folder, so it makes neither of the kinds of film in `desktop/film/`.

use std::{io::Write, path::Path};

use super::files::AtomicFile;
use crate::error::{Error, Result};
use crate::platform::Container;

fn refusal<T>() -> Result<T> {
    Err(Error::input("a browser can record only a GIF").advise("use the desktop program"))
}

pub enum Video {}

impl Video {
    pub fn check() -> Result<()> {
        refusal()
    }

    pub fn begin(_: AtomicFile, _: Container, _: [u32; 2], _: u32) -> Result<Self> {
        refusal()
    }

    pub fn add(&mut self, _: &[u8]) -> Result<()> {
        match *self {}
    }

    pub fn finish(self) -> Result<AtomicFile> {
        match self {}
    }
}

pub enum Frames {}

impl Frames {
    pub fn is_numbered(_: &Path) -> bool {
        false
    }

    pub fn new(_: &Path) -> Result<Self> {
        refusal()
    }

    pub fn add(&mut self, _: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match *self {}
    }

    pub fn finish(self) -> Result<Option<String>> {
        match self {}
    }
}
