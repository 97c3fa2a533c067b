//! Where `run` saves a board.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use super::terminal::{self, Bar};
use crate::{
    board::Board,
    error::{Error, Result},
    files::{self, AtomicFile},
    format::Format,
    world::{Notes, Topology},
};

pub enum Output {
    Stdout,
    /// With no format, the board's topology picks one.
    File {
        path: PathBuf,
        format: Option<Format>,
        gzip: bool,
    },
}

impl Output {
    /// Fails now, and not after the run, if the file cannot be written.
    pub fn new(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stdout);
        }
        let (format, gzip) = Format::of_name(path)?;
        Self::file(path, Some(format), gzip)
    }

    /// A checkpoint may have any name, but must be in a format that keeps everything.
    pub fn checkpoint(path: &Path) -> Result<Self> {
        match Format::of_name(path) {
            _ if path == Path::new("-") => Err(Error::input("a checkpoint must be a file")),
            Ok((Format::Cells, _)) => {
                Err(Error::input("a .cells file cannot be a checkpoint: it keeps no rule or generation")
                    .advise("use .pbm for a bounded board, or .mc for the plane"))
            }
            Ok((format, gzip)) => Self::file(path, Some(format), gzip),
            Err(_) => Self::file(path, None, path.extension().is_some_and(|extension| extension == "gz")),
        }
    }

    fn file(path: &Path, format: Option<Format>, gzip: bool) -> Result<Self> {
        AtomicFile::create(path, false).map(|_| Self::File { path: path.to_owned(), format, gzip })
    }

    /// A new file beside this one, in a format that holds any board.
    pub fn fallback(&self, topology: Topology) -> Option<Self> {
        let (format, mut name) = (Format::lossless_for(topology), self.path()?.as_os_str().to_owned());
        name.push(if format == Format::Pbm { ".pbm" } else { ".mc" });
        Some(PathBuf::from(name)).filter(|path| !path.exists()).map(|path| Self::File {
            path,
            format: Some(format),
            gzip: false,
        })
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Stdout => None,
            Self::File { path, .. } => Some(path),
        }
    }

    /// And whether it is gzipped.
    pub fn format(&self, topology: Topology) -> (Format, bool) {
        match *self {
            Self::Stdout => (Format::Rle, false),
            Self::File { format, gzip, .. } => (format.unwrap_or(Format::lossless_for(topology)), gzip),
        }
    }

    /// Ctrl-C does not stop a save.
    pub async fn save(&self, board: &mut Board, notes: &Notes) -> Result<()> {
        let bar = Bar::new("saving");
        let progress = |fraction: f64| bar.show(fraction);
        let (format, gzip) = self.format(board.topology());
        let warning = match self {
            Self::Stdout => {
                let mut out = BufWriter::new(io::stdout().lock());
                let warning = board.write(format, notes, &mut out, &progress).await?;
                out.flush().map(|()| warning)?
            }
            Self::File { path, .. } => {
                let mut file = AtomicFile::create(path, gzip)?;
                let written = board.write(format, notes, file.writer(), &progress).await;
                let warning = written.map_err(|error| files::failure("write", path, error))?;
                file.commit().map(|()| warning)?
            }
        };
        bar.hidden(|| warning.into_iter().for_each(terminal::warn));
        Ok(())
    }
}

/// Which of two endings a file's name has, in any case.
pub fn ending(path: &Path, endings: [&'static str; 2]) -> Result<&'static str> {
    let name = path.to_string_lossy();
    let found = endings.into_iter().find(|ending| name.to_lowercase().ends_with(&format!(".{ending}")));
    found.ok_or_else(|| {
        Error::input(format!("the name {name} does not say which format to write"))
            .advise(format!("end it in .{} or .{}", endings[0], endings[1]))
    })
}
