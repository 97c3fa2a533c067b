//! How long work reports itself, and is cancelled.

use crate::error::Result;

/// Told the fraction done, from 0 to 1, between slices of long work. An error from it cancels the work.
pub type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// For work that nobody watches.
pub const UNWATCHED: Progress<'static> = &|_| Ok(());
