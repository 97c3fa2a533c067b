//! Still lifes, oscillators and spaceships: finding them among cells, separating them and naming them.
//!
//! `sort.rs` finds the groups of cells that repeat, and `split.rs` takes such a group apart. The same few shapes turn
//! up again and again, so `catalogue.rs` remembers the answers. All of them step lists of cells with `small_rule.rs`.

pub mod apgcode;
mod catalogue;
pub mod cells;
mod groups;
mod names;
mod probe;
mod small_rule;
mod sort;
mod split;
#[cfg(test)]
pub mod tests;

pub use self::catalogue::{Catalogue, Known, Object};
pub use self::cells::Cell;
pub use self::names::name_of;
pub use self::small_rule::{Cycle, SmallRule};
pub use self::sort::{Sorted, Sorter, sort_out};
