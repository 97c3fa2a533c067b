//! Standard output, pipes and devices: what can be read or written once, from start to end.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::{error::Result, progress::Progress};

pub fn is_stream(path: &Path) -> bool {
    is_descriptor(path) || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// Such a name counts as a stream even if a file is behind it, because whoever opened that has a place in it.
fn is_descriptor(path: &Path) -> bool {
    let names = ["/dev/fd", "/proc/self/fd", "/dev/stdin", "/dev/stderr"];
    is_standard_output(path) || names.iter().any(|name| path.starts_with(name))
}

pub fn is_standard_output(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// Takes standard output for the caller alone. Whatever else prints there, such as a driver, goes to standard error.
pub fn take_standard_output() -> Result<File> {
    let output = open(Path::new("-"), crate::progress::UNWATCHED)?;
    #[cfg(unix)]
    // SAFETY: it takes two integers. Descriptor 1 stays open throughout, so nothing that holds it is left dangling.
    unsafe {
        libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
    }
    Ok(output)
}

/// Waits for a named pipe to have a reader, until `progress` gives up.
#[cfg(unix)]
pub fn open(path: &Path, progress: Progress<'_>) -> Result<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};

    if is_standard_output(path) {
        return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
    }
    let mut probe = None;
    while probe.is_none() && fs::metadata(path)?.file_type().is_fifo() {
        match File::options().write(true).custom_flags(libc::O_NONBLOCK).open(path) {
            Err(error) if error.raw_os_error() == Some(libc::ENXIO) => {
                // A pipe with no name never gets another reader.
                if is_descriptor(path) {
                    return Err(io::Error::from(io::ErrorKind::BrokenPipe).into());
                }
                progress(0.0)?;
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            opened => probe = Some(opened?),
        }
    }
    // The probe stays open until this has, or the reader would see the pipe end.
    Ok(File::options().append(true).open(path)?)
}

#[cfg(windows)]
pub fn open(path: &Path, _: Progress<'_>) -> Result<File> {
    use std::os::windows::io::AsHandle;

    if is_standard_output(path) {
        return Ok(io::stdout().as_handle().try_clone_to_owned()?.into());
    }
    Ok(File::options().write(true).open(path)?)
}
