//! The memory budget.

mod ledger;

pub use self::ledger::{Lease, Ledger};
use crate::error::{Advice, Error, Result};
use crate::text;

/// The memory of a hash map with `entries` of type `T`, at its worst: just as it moves to a table of twice the size.
pub fn map_bytes<T>(entries: usize) -> u128 {
    entries as u128 * (size_of::<T>() as u128 + 1) * 7 / 2
}

/// A zeroed vector whose pages are not touched until they are used.
pub fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(length).map_err(|()| refusal::<T>(length))
}

/// The error for a vector that the system would not give.
pub fn refusal<T>(length: usize) -> Error {
    let size = text::bytes(length as u128 * size_of::<T>() as u128);
    Error::memory(format!("the system refused {size} of memory"))
        .advise("use a smaller board")
        .or_advise(Advice::LowerBudget)
}
