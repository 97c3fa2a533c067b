//! All that differs between a desktop and a browser. `desktop/` and `browser/` have files of the same names, with the
//! same functions, and the rest of the program uses whichever is compiled.

#[cfg(target_family = "wasm")]
#[warn(dead_code)]
mod browser;
mod container;
#[cfg(not(target_family = "wasm"))]
mod desktop;
pub mod gzip;
pub mod hints;
mod naming;
pub mod panics;
mod requests;

#[cfg(target_family = "wasm")]
pub use self::browser::{autosave, chooser, files, film, folders, gpu, memory, page, task, window};
pub use self::container::Container;
#[cfg(not(target_family = "wasm"))]
pub use self::desktop::{autosave, files, film, folders, gpu, memory, signals, stream, task};
#[cfg(all(feature = "window", not(target_family = "wasm")))]
pub use self::desktop::{chooser, window};
pub use self::{
    naming::path_of,
    requests::{Choice, FileJob, Orphan, Outside, Summary, Written},
};
