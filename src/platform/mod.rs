//! All that differs between a desktop and a browser. `desktop/` and `browser/` each have files of the same names, with
//! the same functions, and the rest of the program uses whichever is compiled.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
pub mod gzip;
pub mod hints;
mod naming;

#[cfg(target_family = "wasm")]
pub use self::browser::{
    files, gpu,
    memory::{address_limit, default_budget},
    page, task,
};
#[cfg(not(target_family = "wasm"))]
pub use self::desktop::{
    files, gpu,
    memory::{address_limit, default_budget, release_promptly},
    signals, task,
};
