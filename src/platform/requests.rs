//! What the window and the system ask of each other.

/// What a file is being chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileJob {
    Open,
    Save,
    Picture,
    Gif,
}

/// How a file dialog stands after a frame.
pub enum Choice<Dialog> {
    StillOpen(Dialog),
    Chosen(std::path::PathBuf),
    Closed,
}

/// What reaches the program without passing through winit.
#[expect(dead_code, reason = "a desktop sends only the first, and a page only the others")]
pub enum Outside {
    Stop,
    Paste(String),
    /// A file's name and content.
    File(String, Vec<u8>),
}
