//! Cells and rasters of part of the tree. Only the nodes in view are visited.

use super::leaf::Leaf;
use super::store::{LEAF_LEVEL, Square, Store};
use crate::world::{Bitmap, Coverage, Point, Raster, Rect, Span, View};

/// Calls `visit` with each non-empty square of `level` that meets `area`, and its corner, starting from `top`.
fn each_square(store: &Store, top: (Square, Point), area: Rect, level: u8, visit: &mut impl FnMut(Square, Point)) {
    let (square, corner) = top;
    if square.id == 0 || square.area(corner).intersection(area).is_none() {
        return;
    }
    if square.level == level {
        return visit(square, corner);
    }
    for child in store.quarters(square, corner) {
        each_square(store, child, area, level, visit);
    }
}

pub fn bitmap(store: &Store, root: Square, area: Rect) -> Bitmap {
    let mut bitmap = Bitmap::new(area);
    each_square(store, (root, root.root_corner()), area, LEAF_LEVEL, &mut |square, corner| {
        let leaf = &store.leaves[square.id as usize];
        for y in 0..16 {
            bitmap.add(Span { start: corner + Point::new(0, y as i64), words: &[leaf.row(y).into()] });
        }
    });
    bitmap
}

fn density(store: &mut Store, square: Square) -> f32 {
    let index = square.id as usize;
    if square.level == LEAF_LEVEL {
        return store.leaves[index].density();
    }
    if store.densities[index] < 0.0 {
        let quarters = store.children(square.id).map(|id| density(store, Square { id, level: square.level - 1 }));
        store.densities[index] = quarters.iter().sum::<f32>() / 4.0;
    }
    store.densities[index]
}

/// A value for each block of a view, row by row.
pub struct Blocks<T> {
    /// Counted from the root's corner.
    pub blocks: Rect,
    pub level: u32,
    /// The cells that the blocks cover.
    pub area: Rect,
    pub values: Vec<T>,
}

impl<T: Clone + Default> Blocks<T> {
    /// `None` if the view misses the root.
    pub fn new(root: Square, view: View) -> Option<Self> {
        let (corner, level) = (root.root_corner(), view.level);
        let blocks = view.blocks_on(root.area(corner))?;
        let area = Rect::new(blocks.x << level, blocks.y << level, blocks.width << level, blocks.height << level);
        Some(Self { blocks, level, area: area.moved(corner), values: vec![T::default(); blocks.cells() as usize] })
    }

    /// Sets the block that holds a cell, if it is in view.
    pub fn set(&mut self, at: Point, value: T) {
        if self.area.contains(at) {
            let Point { x, y } = at - self.area.origin();
            self.values[((y >> self.level) * self.blocks.width as i64 + (x >> self.level)) as usize] = value;
        }
    }

    /// Sets the blocks within a leaf to what `measure` makes of their live cells.
    pub fn set_from_leaf(&mut self, corner: Point, leaf: &Leaf, measure: impl Fn(u32) -> T) {
        let side = 1 << self.level;
        for (x, y) in (0..16).step_by(side).flat_map(|y| (0..16).step_by(side).map(move |x| (x, y))) {
            let count = (y..y + side).map(|y| (leaf.row(y) >> x & ((1 << side) - 1)).count_ones()).sum();
            self.set(corner + Point::new(x as i64, y as i64), measure(count));
        }
    }
}

/// Measures the live cells of each block: by their density, or in a block smaller than a leaf by their number.
///
/// The root must be larger than one of the view's blocks.
pub fn measure<T: Clone + Default>(
    store: &mut Store,
    root: Square,
    view: View,
    of_density: impl Fn(f32) -> T,
    of_count: impl Fn(u32) -> T,
) -> Option<Blocks<T>> {
    let (mut blocks, mut squares) = (Blocks::new(root, view)?, Vec::new());
    let (top, level) = ((root, root.root_corner()), LEAF_LEVEL.max(view.level as u8));
    each_square(store, top, blocks.area, level, &mut |square, corner| squares.push((square, corner)));
    store.densities.resize(store.branches.len(), -1.0);
    store.densities[0] = 0.0;
    for (square, corner) in squares {
        if view.level >= LEAF_LEVEL.into() {
            blocks.set(corner, of_density(density(store, square)));
        } else {
            blocks.set_from_leaf(corner, &store.leaves[square.id as usize], &of_count);
        }
    }
    Some(blocks)
}

pub fn raster(store: &mut Store, root: Square, view: View) -> Option<Raster> {
    let of_density = |density: f32| ((density * 255.0).ceil() as u8).max(1);
    let shades = measure(store, root, view, of_density, |count| Raster::shade(count.into(), view.level))?;
    Some(Raster::new(root.root_corner(), shades.blocks, view.level, Coverage::Bytes(shades.values)))
}
