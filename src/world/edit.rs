//! Changes to cells, as data that runs where the cells live.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Bitmap, Point, Rect, Soup, bits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Paint {
    Fill(bool),
    Invert,
    /// Replaces the area with a soup counted from the area's corner.
    Soup(Soup),
    /// Adds the live cells of a bitmap of the same area.
    Add(Arc<Bitmap>),
}

/// Engines ignore the part of an edit that is off their board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub area: Rect,
    pub paint: Paint,
}

impl Edit {
    pub fn fill(area: Rect, live: bool) -> Self {
        Self { area, paint: Paint::Fill(live) }
    }

    pub fn soup(area: Rect, soup: Soup) -> Self {
        Self { area, paint: Paint::Soup(soup) }
    }

    pub fn add(bitmap: Bitmap) -> Self {
        Self { area: bitmap.area(), paint: Paint::Add(Arc::new(bitmap)) }
    }

    pub fn can_add_cells(&self) -> bool {
        self.paint != Paint::Fill(false)
    }

    /// What one cell of the area becomes.
    pub fn cell(&self, at: Point, old: bool) -> bool {
        let Point { x, y } = at - self.area.origin();
        match &self.paint {
            Paint::Fill(live) => *live,
            Paint::Invert => !old,
            Paint::Soup(soup) => soup.word((x / 64) as u32, y as u32) >> (x % 64) & 1 == 1,
            Paint::Add(bitmap) => old || bitmap.get(at),
        }
    }

    /// Edits a row of `width` cells that begins at `start`.
    pub fn apply(&self, start: Point, width: u64, row: &mut [u64]) {
        if !(self.area.y..self.area.bottom()).contains(&start.y) {
            return;
        }
        let shift = self.area.x - start.x;
        let cells = shift..(self.area.right() - start.x).min(width as i64);
        match &self.paint {
            Paint::Fill(live) => bits::update(row, cells, |_, _| if *live { u64::MAX } else { 0 }),
            Paint::Invert => bits::update(row, cells, |_, old| !old),
            Paint::Soup(soup) => {
                let word = |index: i64| soup.word(index as u32, (start.y - self.area.y) as u32);
                let mut carried = None;
                bits::update(row, cells, |x, _| {
                    let index = (x - shift) >> 6;
                    let pair = [carried.unwrap_or_else(|| word(index)), word(index + 1)];
                    carried = Some(pair[1]);
                    bits::window(&pair, (x - shift) & 63)
                });
            }
            Paint::Add(bitmap) => {
                // Skipping the source's empty ends avoids touching, and so allocating, a sparse board's unused pages.
                let source = bitmap.row(start.y);
                let live =
                    if source.len() <= row.len() { bits::extent(source).unwrap_or(0..0) } else { 0..i64::MAX / 4 };
                let cells = shift + live.start..cells.end.min(shift + live.end);
                bits::update(row, cells, |x, old| old | bits::window(source, x - shift));
            }
        }
    }
}
