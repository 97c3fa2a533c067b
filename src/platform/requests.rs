//! What the window and the system ask of each other.

use std::path::PathBuf;

/// What a file is being chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileJob {
    Open,
    Save,
    /// The same for a board with more than two states, which fewer formats can hold.
    SaveStates,
    Picture,
    Film,
    /// A folder of patterns.
    Folder,
}

impl FileJob {
    /// The dialog's title, and the extensions that it writes, with the default first.
    pub(super) fn describe(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Open => ("Open a pattern, a zip or a .rule file", &[]),
            Self::Save => ("Save as .rle, .mc, .pbm or .cells", &["rle", "mc", "pbm", "cells", "gz"]),
            Self::SaveStates => ("Save as .rle, .mc or .planes", &["rle", "mc", "planes", "gz"]),
            Self::Picture => ("Save the view as a PNG", &["png"]),
            Self::Film => ("Record as .mp4, .webm, .gif or frame-%04d.png", &["mp4", "webm", "gif", "png"]),
            Self::Folder => ("Open a folder of patterns", &[]),
        }
    }

    /// With `machine`, it says which one the file is on.
    pub fn title(self, machine: Option<&str>) -> String {
        let title = self.describe().0;
        machine
            .map_or(title.to_owned(), |machine| format!("On {machine}: {}{}", title[..1].to_lowercase(), &title[1..]))
    }

    /// The path with the default extension added, unless it has one that this job writes.
    pub fn completed(self, path: PathBuf) -> PathBuf {
        // A name that asks for a format without states is kept, so that it is refused in so many words.
        let known = match self {
            Self::Save | Self::SaveStates => [Self::Save, Self::SaveStates].map(|job| job.describe().1).concat(),
            _ => self.describe().1.to_vec(),
        };
        let is_known = path.extension().is_some_and(|own| known.iter().any(|known| own.eq_ignore_ascii_case(known)));
        known.first().filter(|_| !is_known).map_or(path.clone(), |default| path.with_added_extension(default))
    }
}

/// How a file dialog stands after a frame.
pub enum Choice<Dialog> {
    StillOpen(Dialog),
    Chosen(PathBuf),
    Closed,
}

/// How a board went into an autosave.
#[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "only a page keeps a query"))]
pub enum Written {
    /// As a pattern file.
    File,
    /// Not at all, since this query of a link gives it.
    Query(String),
    TooLarge,
}

/// What a window that did not end properly has left.
#[derive(Clone)]
pub struct Orphan {
    /// The autosave, unless that window never managed one.
    pub board: Option<PathBuf>,
    pub note: String,
}

/// What a page is told after each frame.
#[cfg_attr(not(target_family = "wasm"), expect(dead_code, reason = "only a page reads it"))]
pub struct Summary {
    pub title: String,
    /// For a screen reader.
    pub description: String,
    /// The camera as text, to be kept for after a reload.
    pub view: String,
    /// Whether there is unsaved work that a reload would not bring back.
    pub would_lose_work: bool,
}

/// What reaches the program without passing through winit.
#[expect(dead_code, reason = "a desktop sends only the first, and a page only the others")]
pub enum Outside {
    Stop,
    Paste(String),
    /// A file's name and content.
    File(String, Vec<u8>),
}
