//! Where a pattern named by the user comes from.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::{catagolue, library};
use crate::error::{Advice, Error, Result};
use crate::format::read::{self, Opened};
use crate::platform::files;
use crate::progress::Progress;

/// Opens a file, `-` for standard input, a name from the library, an apgcode or a soup's name. A file wins over a name.
pub fn open<'a>(name: &Path, options: &read::Options, progress: Progress<'a>) -> Result<Opened<'a>> {
    let text = name.to_string_lossy();
    if text == "-" {
        if io::stdin().is_terminal() {
            eprintln!("Paste a pattern, then end the input with Ctrl-D.");
        }
        return read::open(io::stdin().lock(), options).map_err(|error| error.within("standard input"));
    }
    if !is_file(name) {
        return match built_in(&text, options) {
            Some(opened) => opened,
            None if name.is_dir() => Err(Error::input(format!("{text} is a folder, not a pattern file"))),
            None => {
                let mut names = library::ENTRIES.iter().map(library::Entry::name);
                Err(Error::input(format!("there is no file or built-in pattern called {text}"))
                    .advise(Advice::SeeLibrary(names.find(|name| name.contains(&text.to_lowercase())))))
            }
        };
    }
    file(name, options, progress)
}

/// Whether [`open`] would read bytes from a file or a stream.
pub fn is_file(name: &Path) -> bool {
    name == Path::new("-") || name.exists() && !name.is_dir()
}

/// Opens a file. Its rule's file is looked for beside it first.
pub fn file<'a>(name: &Path, options: &read::Options, progress: Progress<'a>) -> Result<Opened<'a>> {
    let mut file = File::open(name).map_err(|error| files::failure("read", name, error))?;
    let (length, mut done) = (file.metadata().map_or(0, |metadata| metadata.len()), 0);
    let reporting = read::FnReader(move |buffer: &mut [u8]| {
        progress(done as f64 / length.max(done + 1) as f64).map_err(io::Error::other)?;
        file.read(buffer).inspect(|&read| done += read as u64)
    });
    let mut options = options.clone();
    let folder = name.parent().map(|folder| if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
    options.lookup.folders.splice(..0, folder.map(Path::to_owned));
    read::open(reporting, &options).map_err(|error| error.within(name.display()))
}

/// A pattern from the library, an apgcode, or one of Catagolue's soups.
pub fn built_in(name: &str, options: &read::Options) -> Option<Result<Opened<'static>>> {
    let from_library = library::find(name).map(|entry| Ok(entry.pattern().into()));
    let soup = || catagolue::pattern(name, &options.ledger).map(|pattern| pattern.map(Opened::from));
    from_library
        .or_else(soup)
        .or_else(|| read::is_apgcode(name).then(|| read::open(io::Cursor::new(name.to_owned()), options)))
}
