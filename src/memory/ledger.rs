//! One account of the memory in use, so that the sum of everything keeps to the budget.
//!
//! Systems and drivers hand out memory lazily and fail much later. So whatever grows with the user's input first takes
//! a [`Lease`] from the [`Ledger`], and keeps it beside the memory that it stands for. Dropping the lease gives the
//! bytes back. Buffers of a fixed size, such as a chunk of cells on its way to a file, are left out.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Advice, Error, Result};
use crate::text;

/// Clones share one budget. The default ledger has a budget of 0.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    budget: u64,
    used: Arc<AtomicU64>,
}

impl Ledger {
    pub fn new(budget: u64) -> Self {
        Self { budget: budget.min(isize::MAX as u64), used: Arc::default() }
    }

    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// The bytes that are not leased.
    pub fn free(&self) -> u64 {
        self.budget.saturating_sub(self.used.load(Relaxed))
    }

    /// An empty lease, which can grow.
    pub fn lease(&self) -> Lease {
        Lease { ledger: self.clone(), bytes: 0 }
    }

    /// Takes `bytes`, or fails with an error that names `what`.
    pub fn reserve(&self, bytes: u128, what: impl Display) -> Result<Lease> {
        let mut lease = self.lease();
        if lease.try_resize(bytes) { Ok(lease) } else { Err(lease.refusal(bytes, what)) }
    }
}

/// Bytes that are taken from a ledger until this is dropped.
#[derive(Debug, Default)]
pub struct Lease {
    ledger: Ledger,
    bytes: u64,
}

impl Lease {
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The largest size that the lease could have now.
    pub fn most(&self) -> u64 {
        self.ledger.budget().saturating_sub(self.ledger.used.load(Relaxed) - self.bytes)
    }

    /// Grows the lease to at least `bytes`, or fails, naming `what`. Cheap enough to call for each item added.
    #[inline]
    pub fn cover(&mut self, bytes: u128, what: impl Display) -> Result<()> {
        if self.try_cover(bytes) { Ok(()) } else { Err(self.refusal(bytes, what)) }
    }

    /// Like `cover`, for a cache that can do without the memory.
    #[inline]
    pub fn try_cover(&mut self, bytes: u128) -> bool {
        // Taking a little extra lets most calls skip the shared counter.
        bytes <= self.bytes.into() || self.try_resize(bytes.saturating_add(bytes / 64)) || self.try_resize(bytes)
    }

    fn try_resize(&mut self, bytes: u128) -> bool {
        let (Ledger { budget, used }, Ok(bytes)) = (&self.ledger, u64::try_from(bytes)) else { return false };
        let resized = |used: u64| (used - self.bytes).checked_add(bytes).filter(|sum| sum <= budget || bytes == 0);
        used.fetch_update(Relaxed, Relaxed, resized).inspect(|_| self.bytes = bytes).is_ok()
    }

    /// Sets the size without checking the budget: to give bytes back, or to take bytes that are known to be free.
    pub fn settle(&mut self, bytes: u64) {
        self.ledger.used.fetch_add(bytes.wrapping_sub(self.bytes), Relaxed);
        self.bytes = bytes;
    }

    #[cold]
    pub fn refusal(&self, bytes: u128, what: impl Display) -> Error {
        let (budget, most) = (self.ledger.budget(), self.most());
        let has_outgrown = self.bytes > 0 && bytes < 2 * u128::from(most);
        let needs = if has_outgrown { format!("over {}", text::bytes(most)) } else { text::bytes(bytes) };
        let taken = Some(budget - most).filter(|&taken| taken > budget / 100);
        let taken = taken.map(|taken| format!(", of which {} is in use", text::bytes(taken))).unwrap_or_default();
        Error::memory(format!("{what} needs {needs} of memory, and the budget is {}{taken}", text::bytes(budget)))
            .advise(Advice::RaiseBudget)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.settle(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_share_one_budget_and_give_back_when_dropped() {
        let ledger = Ledger::new(1000);
        let first = ledger.reserve(600, "the first").unwrap();
        let refusal = ledger.clone().reserve(401, "the second").unwrap_err().to_string();
        assert!(refusal.contains("the second needs 401 bytes") && refusal.contains("600 bytes is in use"), "{refusal}");

        let mut growing = ledger.lease();
        assert!((1..=400).all(|bytes| growing.try_cover(bytes)) && !growing.try_cover(401));
        assert!(!growing.try_cover(u128::MAX));
        drop(first);
        growing.settle(100);
        assert_eq!((ledger.free(), growing.most()), (900, 1000));
    }
}
