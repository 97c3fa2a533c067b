//! Edits. Nodes never change, so each returns a new square.

use super::{
    leaf::Leaf,
    store::{LEAF_LEVEL, Square, Store},
};
use crate::world::{Edit, Point, Rect};

pub fn apply(store: &mut Store, square: Square, corner: Point, edit: &Edit) -> Square {
    let area = square.area(corner);
    if edit.area.intersection(area).is_none() {
        return square;
    }
    if !edit.can_add_cells() && (square.id == 0 || edit.area.encloses(area)) {
        return Square::empty(square.level);
    }
    let id = if square.level == LEAF_LEVEL {
        let old = store.leaves[square.id as usize];
        store.leaf(Leaf::from_rows(|y| {
            let mut row = [old.row(y).into()];
            edit.apply(corner + Point::new(0, y as i64), 16, &mut row);
            row[0] as u16
        }))
    } else {
        let children = store.quarters(square, corner).map(|(child, corner)| apply(store, child, corner, edit).id);
        store.branch(square.level, children)
    };
    Square { id, ..square }
}

/// The root with everything outside `area` cleared.
pub fn cropped(store: &mut Store, root: Square, area: Rect) -> Square {
    let all = root.area(root.root_corner());
    let Some(kept) = area.intersection(all) else { return Square::empty(root.level) };
    let outside = [
        Rect { height: kept.y.abs_diff(all.y), ..all },
        Rect { y: kept.bottom(), height: all.bottom().abs_diff(kept.bottom()), ..all },
        Rect { width: kept.x.abs_diff(all.x), ..all },
        Rect { x: kept.right(), width: all.right().abs_diff(kept.right()), ..all },
    ];
    outside.into_iter().fold(root, |root, area| apply(store, root, all.origin(), &Edit::fill(area, false)))
}

/// The live cells of two squares of one level.
pub fn union(store: &mut Store, a: Square, b: Square) -> Square {
    let id = if a.id == 0 || b.id == 0 || a.id == b.id {
        a.id.max(b.id)
    } else if a.level == LEAF_LEVEL {
        let (a, b) = (store.leaves[a.id as usize], store.leaves[b.id as usize]);
        store.leaf(Leaf::from_rows(|y| a.row(y) | b.row(y)))
    } else {
        let (first, second, level) = (store.children(a.id), store.children(b.id), a.level - 1);
        let children =
            std::array::from_fn(|i| union(store, Square { id: first[i], level }, Square { id: second[i], level }).id);
        store.branch(a.level, children)
    };
    Square { id, ..a }
}
