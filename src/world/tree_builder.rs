//! Makes a [`Tree`] from spans, holding only one row of nodes for each level.

use rustc_hash::FxHashMap;

use super::{Node, Point, Rect, Span, SpanSink, Tree};
use crate::{error::Result, memory::Budget};

/// The unfinished nodes of one level, all in one row.
#[derive(Default)]
struct Row<T> {
    index: i64,
    nodes: FxHashMap<i64, T>,
}

impl<T> Row<T> {
    /// From left to right, so that the same cells always give the same file.
    fn take(&mut self) -> Vec<(i64, T)> {
        let mut nodes: Vec<(i64, T)> = self.nodes.drain().collect();
        nodes.sort_unstable_by_key(|&(column, _)| column);
        nodes
    }
}

pub struct TreeBuilder {
    corner: Point,
    tree: Tree,
    numbers: FxHashMap<Node, u32>,
    leaves: Row<u64>,
    /// For each level from 4 to the root's.
    branches: Vec<Row<[u32; 4]>>,
    budget: Budget,
}

impl TreeBuilder {
    /// The node itself and its entry in the table, with the slack of both.
    const NODE_BYTES: u128 = 96;

    /// For cells within `bounds`, under a root placed as in a macrocell file.
    pub fn new(bounds: Option<Rect>, budget: Budget) -> Self {
        let holds = |&level: &u8| {
            let corner = Tree::macrocell_corner(level);
            bounds.is_none_or(|bounds| Rect::new(corner.x, corner.y, 1 << level, 1 << level).encloses(bounds))
        };
        let level = (4..Tree::MAX_LEVEL).find(holds).unwrap_or(Tree::MAX_LEVEL);
        Self {
            corner: Tree::macrocell_corner(level),
            tree: Tree::default(),
            numbers: FxHashMap::default(),
            leaves: Row::default(),
            branches: (4..=level).map(|_| Row::default()).collect(),
            budget,
        }
    }

    pub fn finish(&mut self) -> Tree {
        self.close_leaves();
        (0..self.branches.len()).for_each(|depth| self.close_branches(depth));
        std::mem::take(&mut self.tree)
    }

    fn close_leaves(&mut self) {
        for (column, block) in self.leaves.take() {
            self.place(0, Point::new(column, self.leaves.index), Node::Leaf(block));
        }
    }

    fn close_branches(&mut self, depth: usize) {
        for (column, children) in self.branches[depth].take() {
            let node = Node::Branch { level: depth as u8 + 4, children };
            self.place(depth + 1, Point::new(column, self.branches[depth].index), node);
        }
    }

    /// Numbers a finished node and hands it to its parent, at `depth`.
    fn place(&mut self, depth: usize, at: Point, node: Node) {
        let number = *self.numbers.entry(node).or_insert_with(|| {
            self.tree.nodes.push(node);
            self.tree.root()
        });
        if depth == self.branches.len() {
            return;
        }
        if self.branches[depth].index != at.y >> 1 {
            self.close_branches(depth);
            self.branches[depth].index = at.y >> 1;
        }
        self.branches[depth].nodes.entry(at.x >> 1).or_default()[((at.y & 1) * 2 + (at.x & 1)) as usize] = number;
    }
}

impl SpanSink for TreeBuilder {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        let Point { x, y } = span.start - self.corner;
        if self.leaves.index != y >> 3 {
            self.close_leaves();
            self.leaves.index = y >> 3;
        }
        let nodes = (self.tree.nodes.len() + self.leaves.nodes.len()) as u128;
        self.budget.check(nodes * Self::NODE_BYTES, "the pattern's tree")?;
        for (&word, index) in span.words.iter().zip(0..).filter(|&(&word, _)| word != 0) {
            let bytes = (u128::from(word) << (x & 7)).to_le_bytes();
            for (byte, column) in bytes.into_iter().zip((x >> 3) + index * 8..).filter(|&(byte, _)| byte != 0) {
                *self.leaves.nodes.entry(column).or_default() |= u64::from(byte) << (8 * (y & 7));
            }
        }
        Ok(())
    }
}
