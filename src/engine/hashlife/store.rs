//! The nodes, each stored once.

use super::leaf::Leaf;
use super::table::{HashTable, mix};
use crate::world::{Point, Rect, Tree};

/// An index into the leaves at [`LEAF_LEVEL`], and into the branches above it. 0 is the empty square of any level.
pub type Id = u32;

pub const LEAF_LEVEL: u8 = 4;
/// Stands for a result that has not been computed.
pub const UNKNOWN: Id = Id::MAX;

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

/// A branch fills half a cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Branch {
    /// North-west, north-east, south-west, south-east.
    pub children: [Id; 4],
    /// The central half after `2^(level-2)` generations.
    pub full_result: Id,
    /// The central half after `2^partial_step` generations, which is fewer.
    pub partial_result: Id,
    pub partial_step: u8,
    pub level: u8,
    /// The live fraction, worked out when first drawn. Negative until then.
    pub density: f32,
}

pub struct Store {
    pub leaves: Vec<Leaf>,
    pub branches: Vec<Branch>,
    pub leaf_table: HashTable,
    pub branch_table: HashTable,
    /// The squares that an unfinished step was working on, which a collection must keep.
    pub pinned: Vec<Square>,
}

#[inline(always)]
pub fn branch_hash([a, b, c, d]: [Id; 4]) -> u32 {
    (mix(u64::from(a) << 32 | u64::from(b), u64::from(c) << 32 | u64::from(d)).wrapping_mul(0x2545_f491_4f6c_dd1d)
        >> 32) as u32
}

#[inline(always)]
fn push<T>(nodes: &mut Vec<T>, node: T) {
    if nodes.len() == nodes.capacity() {
        nodes.reserve(1);
        crate::platform::hints::prefer_large_pages(nodes);
    }
    nodes.push(node);
}

impl Store {
    /// A node, its share of a table that has just doubled, and what a collection or an export needs for it.
    pub const NODE_BYTES: usize = 32 + 26 + 6;

    pub fn nodes_within(bytes: u64) -> usize {
        (bytes / Self::NODE_BYTES as u64).min(1 << 30) as usize
    }

    pub fn bytes(&self) -> u64 {
        self.len() as u64 * Self::NODE_BYTES as u64
    }

    pub fn new() -> Self {
        let empty =
            Branch { children: [0; 4], full_result: 0, partial_result: 0, partial_step: 0, level: 0, density: 0.0 };
        let (leaf_table, branch_table) = (HashTable::with_room_for(0), HashTable::with_room_for(0));
        Self { leaves: vec![Leaf::EMPTY], branches: vec![empty], leaf_table, branch_table, pinned: Vec::new() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.leaves.len() + self.branches.len()
    }

    #[inline(always)]
    pub fn leaf(&mut self, leaf: Leaf) -> Id {
        if leaf == Leaf::EMPTY {
            return 0;
        }
        let next = self.leaves.len() as Id;
        let id = self.leaf_table.find_or_insert(leaf.hash(), next, |id| self.leaves[id as usize] == leaf);
        if id == next {
            push(&mut self.leaves, leaf);
        }
        id
    }

    #[inline(always)]
    pub fn branch(&mut self, level: u8, children: [Id; 4]) -> Id {
        if children == [0; 4] {
            return 0;
        }
        let next = self.branches.len() as Id;
        let is_match =
            |id: Id| self.branches[id as usize].children == children && self.branches[id as usize].level == level;
        let id = self.branch_table.find_or_insert(branch_hash(children), next, is_match);
        if id == next {
            let (full_result, partial_result) = (UNKNOWN, UNKNOWN);
            let branch = Branch { children, full_result, partial_result, partial_step: 0, level, density: -1.0 };
            push(&mut self.branches, branch);
        }
        id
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

    /// The central half of a square of `level` with these children.
    #[inline(always)]
    pub fn centre(&mut self, level: u8, children: [Id; 4]) -> Id {
        if level == LEAF_LEVEL + 1 {
            return self.leaf(Leaf::centre(children.map(|id| &self.leaves[id as usize])));
        }
        self.branch(level - 1, std::array::from_fn(|i| self.children(children[i])[3 - i]))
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
        while square.level > LEAF_LEVEL + 1 {
            let children = self.children(square.id);
            if (0..4).any(|i| (0..4).any(|j| j != 3 - i && self.children(children[i])[j] != 0)) {
                break;
            }
            square = Square { id: self.centre(square.level, children), level: square.level - 1 };
        }
        square
    }

    /// Results hold for one rule only.
    pub fn forget_results(&mut self) {
        for branch in &mut self.branches[1..] {
            (branch.full_result, branch.partial_result) = (UNKNOWN, UNKNOWN);
        }
    }
}

/// A number for each node of a store.
pub struct NodeMap {
    pub leaves: Vec<u32>,
    pub branches: Vec<u32>,
}

impl NodeMap {
    pub fn filled(store: &Store, value: u32) -> Self {
        Self { leaves: vec![value; store.leaves.len()], branches: vec![value; store.branches.len()] }
    }

    pub fn slot(&mut self, id: Id, level: u8) -> &mut u32 {
        &mut (if level == LEAF_LEVEL { &mut self.leaves } else { &mut self.branches })[id as usize]
    }
}
