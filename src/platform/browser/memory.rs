//! How much memory the page may take.

/// A quarter of what WebAssembly can address, which phones can also spare.
pub fn default_budget() -> u64 {
    1 << 30
}

pub fn address_limit() -> Option<u64> {
    None
}
