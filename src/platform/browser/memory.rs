//! How much memory the page may take.

pub const MOST_FIRST_SIDE: u64 = 1024;

/// A quarter of what WebAssembly can address, which phones can also spare.
pub fn default_budget() -> u64 {
    1 << 30
}

pub fn address_limit() -> Option<u64> {
    None
}
