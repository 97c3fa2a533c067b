//! Finds the changing cells in a view of the tree, under a binary rule.
//!
//! What changes in a square depends on that square and the eight round it, so the answer is remembered for each such
//! group of nine. No node is made, and no result of stepping is disturbed.

use rustc_hash::FxHashMap;

use super::bits::{BitKernel, BitLeaf};
use super::leaf::Leaf;
use super::sample::{self, Blocks};
use super::store::{Id, Square, Store};
use crate::memory::{self, Lease};
use crate::world::{Activity, Point, Share, View};

/// A square in the middle of its eight neighbours, in reading order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Group {
    ids: [Id; 9],
    level: u8,
}

impl Group {
    /// The groups round the middle square's four children.
    fn quarters(self, store: &Store<BitLeaf>) -> [Self; 4] {
        let children = self.ids.map(|id| store.children(id));
        let child = |x: usize, y: usize| children[y / 2 * 3 + x / 2][y % 2 * 2 + x % 2];
        std::array::from_fn(|quarter| Self {
            ids: std::array::from_fn(|i| child(1 + quarter % 2 + i % 3, 1 + quarter / 2 + i / 3)),
            level: self.level - 1,
        })
    }
}

/// The changing fraction of the middle square of each group that has been met. It holds node numbers, so it must be
/// cleared when garbage is collected, and when the rule changes.
pub struct Memo {
    fractions: FxHashMap<Group, f32>,
    lease: Lease,
}

impl Memo {
    pub fn new(lease: Lease) -> Self {
        Self { fractions: FxHashMap::default(), lease }
    }

    /// Call this when the board changes. A large memo starts again, since a running pattern leaves most of it behind.
    pub fn trim(&mut self) {
        if self.fractions.len() > 1 << 19 {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.fractions = FxHashMap::default();
        self.lease.settle(0);
    }
}

struct Walk<'a> {
    store: &'a Store<BitLeaf>,
    kernel: &'a BitKernel,
    memo: &'a mut Memo,
    blocks: Blocks<Share>,
    /// How many more groups may be worked out that the budget has no room to remember.
    unremembered_left: u32,
}

impl Walk<'_> {
    fn changes(&self, group: Group) -> BitLeaf {
        let leaves = group.ids.map(|id| &self.store.leaves[id as usize]);
        let around = [0, 1, 3, 4].map(|i| BitLeaf::centre([leaves[i], leaves[i + 1], leaves[i + 3], leaves[i + 4]]));
        let later = BitLeaf::advance(self.kernel, around.each_ref(), Activity::LOOK_AHEAD as usize);
        BitLeaf::from_rows(|y| later.row(y) ^ leaves[4].row(y))
    }

    /// The fraction of the middle square's cells that are changing.
    ///
    /// Once the memo is full, a pattern that repeats could take for ever. So when `unremembered_left` runs out, the
    /// remaining squares count as settled.
    fn fraction(&mut self, group: Group) -> f32 {
        if group.ids == [0; 9] || self.unremembered_left == 0 {
            return 0.0;
        }
        if group.level == BitLeaf::LEVEL {
            return self.changes(group).density();
        }
        if let Some(&known) = self.memo.fractions.get(&group) {
            return known;
        }
        let fraction = group.quarters(self.store).map(|quarter| self.fraction(quarter)).iter().sum::<f32>() / 4.0;
        let bytes = memory::map_bytes::<(Group, f32)>(self.memo.fractions.len() + 1);
        // Stepping has a better use for most of the budget.
        if bytes < u128::from(self.memo.lease.most() / 4) && self.memo.lease.try_cover(bytes) {
            self.memo.fractions.insert(group, fraction);
        } else {
            self.unremembered_left = self.unremembered_left.saturating_sub(1);
        }
        fraction
    }

    /// The middle square's top-left cell is at `corner`.
    fn visit(&mut self, group: Group, corner: Point) {
        let middle = Square { id: group.ids[4], level: group.level };
        if group.ids == [0; 9] || middle.area(corner).intersection(self.blocks.area).is_none() {
            return;
        }
        if u32::from(group.level) == self.blocks.level {
            let share = Share::new(self.fraction(group));
            self.blocks.set(corner, share);
        } else if group.level == BitLeaf::LEVEL {
            let level = self.blocks.level;
            self.blocks.set_from_leaf(corner, &self.changes(group), |leaf, x, y, side| {
                Share::of(leaf.count(x, y, side) as f32, level)
            });
        } else {
            for (quarter, (_, corner)) in
                group.quarters(self.store).into_iter().zip(self.store.quarters(middle, corner))
            {
                self.visit(quarter, corner);
            }
        }
    }
}

/// The root must be larger than one of the view's blocks, and have an empty margin for new cells.
pub fn of(
    store: &mut Store<BitLeaf>,
    root: Square,
    kernel: &BitKernel,
    memo: &mut Memo,
    view: View,
) -> Option<Activity> {
    let live = sample::measure(store, root, view, Share::new, |count| Share::of(count as f32, view.level))?;
    let mut walk = Walk { store, kernel, memo, blocks: Blocks::new(root, view)?, unremembered_left: 1 << 20 };
    walk.visit(Group { ids: [0, 0, 0, 0, root.id, 0, 0, 0, 0], level: root.level }, root.root_corner());
    Some(Activity::new(root.root_corner(), live.blocks, view.level, [live.values, walk.blocks.values]))
}
