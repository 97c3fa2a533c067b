//! The nodes, each stored once.

use super::leaf::{Block, Leaf};
pub use super::table::Id;
use super::table::{HashTable, mix};
use crate::world::{Point, Rect, Tree};

/// The level of a square of four [`Block`]s, at which cells are counted and exchanged with a [`Tree`].
pub const TILE_LEVEL: u8 = 4;
/// The root is a branch, whatever the leaves.
pub const LEAST_ROOT_LEVEL: u8 = TILE_LEVEL + 1;

/// A node with its level: `2^level` cells on a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    pub id: Id,
    pub level: u8,
}

impl Square {
    pub fn empty(level: u8) -> Self {
        Self { id: 0, level }
    }

    /// The square's top-left cell, if it is the root.
    pub fn root_corner(self) -> Point {
        Tree::macrocell_corner(self.level)
    }

    pub fn area(self, corner: Point) -> Rect {
        Rect::new(corner.x, corner.y, 1 << self.level, 1 << self.level)
    }
}

#[derive(Clone, Copy)]
pub struct Branch {
    /// North-west, north-east, south-west, south-east.
    pub children: [Id; 4],
    /// The central half after `2^step` generations. It means nothing if `step` is `NO_STEP`.
    pub result: Id,
    pub step: u8,
    pub level: u8,
}

impl Branch {
    pub const NO_STEP: u8 = u8::MAX;

    #[inline(always)]
    fn is(&self, level: u8, children: [Id; 4]) -> bool {
        (bytemuck::cast::<_, u128>(self.children) == bytemuck::cast::<_, u128>(children)) & (self.level == level)
    }
}

pub struct Store<L> {
    pub leaves: Vec<L>,
    pub branches: Vec<Branch>,
    leaf_table: HashTable,
    branch_table: HashTable,
    /// The live fraction of each branch, worked out when first drawn. Until then it is negative, or missing.
    pub densities: Vec<f32>,
    /// Likewise the lowest state of its live cells, which until then is 0, or missing.
    pub lowest_states: Vec<u8>,
    /// The squares that an unfinished step was working on, which a collection must keep.
    pub pinned: Vec<Square>,
}

#[inline(always)]
fn branch_hash(children: &[Id; 4]) -> u64 {
    let [north, south] = bytemuck::cast(*children);
    mix(north, south).wrapping_mul(0x2545_f491_4f6c_dd1d)
}

#[inline(always)]
fn push<T>(nodes: &mut Vec<T>, node: T) {
    if nodes.len() == nodes.capacity() {
        nodes.reserve(1);
        crate::platform::hints::prefer_large_pages(nodes);
    }
    nodes.push(node);
}

impl<L: Leaf> Store<L> {
    /// The larger kind of node, its share of a table that has just doubled, and what a collection or an export needs for it.
    pub const NODE_BYTES: usize = {
        let (leaf, branch) = (size_of::<L>(), size_of::<Branch>() + size_of::<f32>() + size_of::<u8>());
        (if leaf > branch { leaf } else { branch }) + HashTable::MOST_BYTES_EACH + 6
    };

    pub fn nodes_within(bytes: u64) -> usize {
        (bytes / Self::NODE_BYTES as u64).min(1 << 30) as usize
    }

    pub fn bytes(&self) -> u64 {
        self.len() as u64 * Self::NODE_BYTES as u64
    }

    pub fn new() -> Self {
        let empty = Branch { children: [0; 4], result: 0, step: Branch::NO_STEP, level: 0 };
        let (leaf_table, branch_table, densities) = (HashTable::empty(), HashTable::empty(), Vec::new());
        Self {
            leaves: vec![L::EMPTY],
            branches: vec![empty],
            leaf_table,
            branch_table,
            densities,
            lowest_states: Vec::new(),
            pinned: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.leaves.len() + self.branches.len()
    }

    /// Lets `change` move and drop nodes. The tables are freed first, and made again afterwards.
    pub fn rearrange(&mut self, change: impl FnOnce(&mut Self)) {
        (self.leaf_table, self.branch_table) = (HashTable::empty(), HashTable::empty());
        (self.densities, self.lowest_states) = (Vec::new(), Vec::new());
        change(self);
        self.index_leaves();
        self.index_branches();
    }

    #[cold]
    fn index_leaves(&mut self) {
        self.leaf_table = HashTable::empty();
        self.leaf_table = HashTable::of(&self.leaves, L::hash);
    }

    #[cold]
    fn index_branches(&mut self) {
        self.branch_table = HashTable::empty();
        self.branch_table = HashTable::of(&self.branches, |branch| branch_hash(&branch.children));
    }

    #[inline(always)]
    pub fn leaf(&mut self, leaf: L) -> Id {
        if leaf == L::EMPTY {
            return 0;
        }
        let next = self.leaves.len() as Id;
        let id = self.leaf_table.find_or_insert(leaf.hash(), next, |id| self.leaves[id as usize] == leaf);
        if id == next {
            push(&mut self.leaves, leaf);
            if self.leaf_table.is_full(self.leaves.len()) {
                self.index_leaves();
            }
        }
        id
    }

    #[inline(always)]
    pub fn branch(&mut self, level: u8, children: [Id; 4]) -> Id {
        if children == [0; 4] {
            return 0;
        }
        let (next, is_match) = (self.branches.len() as Id, |id: Id| self.branches[id as usize].is(level, children));
        let id = self.branch_table.find_or_insert(branch_hash(&children), next, is_match);
        if id == next {
            push(&mut self.branches, Branch { children, result: 0, step: Branch::NO_STEP, level });
            if self.branch_table.is_full(self.branches.len()) {
                self.index_branches();
            }
        }
        id
    }

    /// Replaces `ids` with those of many leaves.
    pub fn leaves(&mut self, leaves: &[L], ids: &mut Vec<Id>) {
        self.leaf_table.guess_all(leaves, L::hash, ids, &self.leaves);
        for (id, leaf) in ids.iter_mut().zip(leaves) {
            if self.leaves[*id as usize] != *leaf {
                *id = self.leaf(*leaf);
            }
        }
    }

    /// Replaces `ids` with those of many branches.
    pub fn branches(&mut self, level: u8, children: &[[Id; 4]], ids: &mut Vec<Id>) {
        self.branch_table.guess_all(children, branch_hash, ids, &self.branches);
        // The empty node stands for every level.
        self.branches[0].level = level;
        for (id, children) in ids.iter_mut().zip(children) {
            if !self.branches[*id as usize].is(level, *children) {
                *id = self.branch(level, *children);
            }
        }
    }

    #[inline(always)]
    pub fn children(&self, id: Id) -> [Id; 4] {
        self.branches[id as usize].children
    }

    /// The children of a square whose top-left cell is `corner`, each with its own top-left cell.
    pub fn quarters(&self, square: Square, corner: Point) -> [(Square, Point); 4] {
        let (children, level) = (self.children(square.id), square.level - 1);
        std::array::from_fn(|i| (Square { id: children[i], level }, corner + Tree::quadrant(square.level, i)))
    }

    /// The children of the central half of a square whose own children are these branches.
    #[inline(always)]
    pub fn centre(&self, [nw, ne, sw, se]: [Id; 4]) -> [Id; 4] {
        [self.children(nw)[3], self.children(ne)[2], self.children(sw)[1], self.children(se)[0]]
    }

    /// The cells of a square of `TILE_LEVEL`.
    #[inline]
    pub fn blocks(&self, id: Id) -> [L::Block; 4] {
        let mut blocks = [L::Block::EMPTY; 4];
        if L::LEVEL == TILE_LEVEL {
            self.leaves[id as usize].put_in(&mut blocks, 0, 0);
        } else {
            self.put_in(&mut blocks, Square { id, level: TILE_LEVEL }, Point::default());
        }
        blocks
    }

    fn put_in(&self, blocks: &mut [L::Block; 4], square: Square, at: Point) {
        if square.level == L::LEVEL {
            self.leaves[square.id as usize].put_in(blocks, at.x as usize, at.y as usize);
        } else if square.id != 0 {
            self.quarters(square, at).into_iter().for_each(|(quarter, at)| self.put_in(blocks, quarter, at));
        }
    }

    /// The square of `level` that starts at `at` in four blocks.
    pub fn cut_from(&mut self, blocks: &[L::Block; 4], level: u8, at: Point) -> Id {
        if level == L::LEVEL {
            return self.leaf(L::cut_from(blocks, at.x as usize, at.y as usize));
        }
        let children = std::array::from_fn(|i| self.cut_from(blocks, level - 1, at + Tree::quadrant(level, i)));
        self.branch(level, children)
    }

    /// The same cells at the centre of a square of `level`.
    pub fn widened(&mut self, mut square: Square, level: u8) -> Square {
        while square.level < level {
            let inner = self.children(square.id);
            let children = std::array::from_fn(|i| {
                self.branch(square.level, std::array::from_fn(|j| if j == 3 - i { inner[i] } else { 0 }))
            });
            square = Square { id: self.branch(square.level + 1, children), level: square.level + 1 };
        }
        square
    }

    /// The smallest branch that holds the same cells about the same centre.
    pub fn trimmed(&mut self, mut square: Square) -> Square {
        while square.level > LEAST_ROOT_LEVEL {
            let children = self.children(square.id);
            if (0..4).any(|i| (0..4).any(|j| j != 3 - i && self.children(children[i])[j] != 0)) {
                break;
            }
            square = Square { id: self.branch(square.level - 1, self.centre(children)), level: square.level - 1 };
        }
        square
    }

    /// Results hold for one rule only.
    pub fn forget_results(&mut self) {
        self.branches.iter_mut().for_each(|branch| (branch.result, branch.step) = (0, Branch::NO_STEP));
    }
}

/// A number for each node of a store.
pub struct NodeMap {
    leaf_level: u8,
    pub leaves: Vec<u32>,
    pub branches: Vec<u32>,
}

impl NodeMap {
    pub fn filled<L: Leaf>(store: &Store<L>, value: u32) -> Self {
        Self {
            leaf_level: L::LEVEL,
            leaves: vec![value; store.leaves.len()],
            branches: vec![value; store.branches.len()],
        }
    }

    pub fn slot(&mut self, id: Id, level: u8) -> &mut u32 {
        &mut (if level == self.leaf_level { &mut self.leaves } else { &mut self.branches })[id as usize]
    }
}
