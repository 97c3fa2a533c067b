//! The built-in patterns.

mod entries;
mod entry;
#[cfg(test)]
mod tests;

pub use self::{entries::ENTRIES, entry::Entry};

pub fn find(name: &str) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| entry.name() == entry::slug(name))
}
