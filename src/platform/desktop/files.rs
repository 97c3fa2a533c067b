//! Files on disk, written so that a failure or a kill leaves the old file whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use flate2::write::GzEncoder;
use tempfile::{Builder, NamedTempFile};

use super::stream;
pub use super::stream::{is_standard_output, is_stream};
pub use crate::platform::naming::{failure, name};
use crate::{error::Result, platform::gzip::GZIP_LEVEL, progress::Progress};

enum Sink {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Written under a temporary name beside its target, which it replaces on [`commit`](Self::commit).
/// Dropped before that, it leaves nothing behind.
pub struct AtomicFile {
    target: PathBuf,
    writer: BufWriter<Sink>,
    /// A stream has none.
    temporary: Option<NamedTempFile>,
}

impl AtomicFile {
    pub fn create(path: &Path, gzip: bool) -> Result<Self> {
        Self::try_create(path, gzip, Builder::new().prefix(".teralife-").suffix(".tmp"))
            .map_err(|error| failure("write", path, error))
    }

    /// Its temporary name is its own with the extension `part`, so that what a kill has left can be traced. Only one
    /// process may write `path`.
    pub(super) fn create_as_part(path: &Path) -> Result<Self> {
        let stem = path.file_stem().unwrap_or_default();
        Self::try_create(path, false, Builder::new().prefix(stem).rand_bytes(0).suffix(".part"))
            .map_err(|error| failure("write", path, error))
    }

    /// Also takes `-`, pipes and devices, which cannot be replaced and so are written directly.
    pub fn create_or_stream(path: &Path, gzip: bool, waiting: Progress<'_>) -> Result<Self> {
        if !stream::is_stream(path) {
            return Self::create(path, gzip);
        }
        let file = stream::open(path, waiting).map_err(|error| failure("write", path, error))?;
        Ok(Self::new(path.to_owned(), file, gzip, None))
    }

    fn new(target: PathBuf, file: File, gzip: bool, temporary: Option<NamedTempFile>) -> Self {
        let sink = if gzip { Sink::Gzip(Box::new(GzEncoder::new(file, GZIP_LEVEL))) } else { Sink::Plain(file) };
        Self { target, writer: BufWriter::with_capacity(1 << 16, sink), temporary }
    }

    fn try_create(path: &Path, gzip: bool, naming: &Builder<'_, '_>) -> io::Result<Self> {
        // A link stays a link, and the file behind it is replaced.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&target).ok();
        match &existing {
            Some(metadata) if !metadata.is_file() => return Err(io::Error::other("it is not a regular file")),
            Some(metadata) if metadata.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            _ => {}
        }
        let folder = target.parent().unwrap_or(Path::new("."));
        // Opened by hand so that the umask sets its mode, and the error does not name the temporary file.
        let open = |path: &Path| File::options().write(true).create_new(true).open(path);
        let temporary = naming.make_in(folder, open)?;
        let file = temporary.as_file().try_clone()?;
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self::new(target, file, gzip, Some(temporary)))
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        &mut self.writer
    }

    /// For other processes to write into.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.temporary.as_ref().map(NamedTempFile::path)
    }

    /// For another process to write a stream.
    pub(super) fn duplicate(&self) -> io::Result<File> {
        match self.writer.get_ref() {
            Sink::Plain(file) => file.try_clone(),
            Sink::Gzip(encoder) => encoder.get_ref().try_clone(),
        }
    }

    /// Only a page limits the size of a file.
    pub fn is_nearly_full(&self) -> bool {
        false
    }

    pub fn commit(self) -> Result<()> {
        let target = self.target.clone();
        self.try_commit().map_err(|error| failure("write", &target, error))
    }

    fn try_commit(self) -> io::Result<()> {
        let file = match self.writer.into_inner()? {
            Sink::Plain(file) => file,
            Sink::Gzip(encoder) => encoder.finish()?,
        };
        let Some(temporary) = self.temporary else { return Ok(()) };
        file.sync_all()?;
        temporary.persist(&self.target)?;
        // The rename lasts through a power cut only once the folder is flushed. Not every system can do that.
        if let Some(Ok(folder)) = self.target.parent().map(File::open) {
            folder.sync_all().ok();
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes one of the program's own small files, making its folder if need be.
pub fn keep(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| failure("write", path, error))?;
    let mut file = AtomicFile::create(path, false)?;
    file.writer().write_all(bytes).map_err(|error| failure("write", path, error))?;
    file.commit()
}

/// What [`keep`] wrote, if it can be read.
pub fn recall(path: &Path) -> Option<Vec<u8>> {
    fs::read(path).ok()
}

/// `TERALIFE_HOME` overrides the system's choice.
fn folder(usual: fn(&ProjectDirs) -> &Path) -> Option<PathBuf> {
    let system = || ProjectDirs::from("", "", "teralife").map(|folders| usual(&folders).to_owned());
    std::env::var_os("TERALIFE_HOME").map(PathBuf::from).or_else(system)
}

/// For what can be worked out again.
pub fn cache_folder() -> Option<PathBuf> {
    folder(ProjectDirs::cache_dir)
}

/// For settings and autosaves.
pub fn data_folder() -> Option<PathBuf> {
    folder(ProjectDirs::data_local_dir)
}
