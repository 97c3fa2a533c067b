//! Which soups a search runs, and how far.

use crate::analysis::objects::{Cell, cells};
use crate::analysis::settle::Limits;
use crate::format::catagolue::{self, Symmetry};
use crate::rule::Rule;

/// A soup that passes one of these is cut off. The longest-lived soups known in Life settle in half as many generations.
pub const LIMITS: Limits = Limits { radius: 1000, generations: 120_000, changing_cells: 250_000 };

/// Catagolue's word for the soups of one root.
#[derive(Clone)]
pub struct Haul {
    pub root: String,
    pub rule: Rule,
    pub symmetry: Symmetry,
}

impl Haul {
    pub fn soup(&self, number: u64) -> Vec<Cell> {
        cells::sorted(self.symmetry.soup(&format!("{}{number}", self.root)).into_iter().map(Cell::from))
    }

    /// The name by which the soup opens as a pattern.
    pub fn name_of_soup(&self, number: u64) -> String {
        format!("{}{}:{}{number}", catagolue::PREFIX, self.symmetry, self.root)
    }
}
