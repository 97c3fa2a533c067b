//! Pattern files. Everything here works on `Read` and `Write`, never on paths. docs/formats.md is the manual.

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
