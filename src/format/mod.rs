//! Pattern files. Readers and writers work on `Read` and `Write`, and `source.rs` opens what the user names.
//! docs/formats.md is the manual.

pub mod catagolue;
mod checksum;
pub mod library;
mod limits;
mod pattern;
pub mod read;
mod read_options;
mod rule_file;
pub mod source;
pub mod states;
#[cfg(test)]
mod tests;
pub mod write;

pub use self::pattern::{Notes, Pattern, Placement};
pub use self::read_options::ReadOptions;
pub use self::write::Format;
