//! Cells and rasters of part of the tree. Only the nodes in view are visited.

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
        return (0..16).map(|y| store.leaves[index].row(y).count_ones()).sum::<u32>() as f32 / 256.0;
    }
    if store.branches[index].density < 0.0 {
        let quarters = store.children(square.id).map(|id| density(store, Square { id, level: square.level - 1 }));
        store.branches[index].density = quarters.iter().sum::<f32>() / 4.0;
    }
    store.branches[index].density
}

/// The root must be larger than one of the view's blocks.
pub fn raster(store: &mut Store, root: Square, view: View) -> Option<Raster> {
    let (corner, level) = (root.root_corner(), view.level);
    let blocks = view.blocks_on(root.area(corner))?;
    let area =
        Rect::new(blocks.x << level, blocks.y << level, blocks.width << level, blocks.height << level).moved(corner);
    let (mut squares, square_level) = (Vec::new(), LEAF_LEVEL.max(level as u8));
    each_square(store, (root, corner), area, square_level, &mut |square, corner| squares.push((square, corner)));

    let mut shades = vec![0; blocks.cells() as usize];
    let mut set = |at: Point, shade: u8| {
        if area.contains(at) {
            shades[(((at.y - area.y) >> level) * blocks.width as i64 + ((at.x - area.x) >> level)) as usize] = shade;
        }
    };
    for (square, corner) in squares {
        if level >= LEAF_LEVEL.into() {
            set(corner, ((density(store, square) * 255.0).ceil() as u8).max(1));
            continue;
        }
        let (leaf, side) = (&store.leaves[square.id as usize], 1 << level);
        for (x, y) in (0..16).step_by(side).flat_map(|y| (0..16).step_by(side).map(move |x| (x, y))) {
            let count: u32 = (y..y + side).map(|y| (leaf.row(y) >> x & ((1 << side) - 1)).count_ones()).sum();
            set(corner + Point::new(x as i64, y as i64), Raster::shade(count.into(), level));
        }
    }
    Some(Raster::new(corner, blocks, level, Coverage::Bytes(shades)))
}
