//! Between the engine's nodes and the plain [`Tree`] of files. Each distinct node is visited once.

use rustc_hash::FxHashMap;

use super::{
    leaf::Leaf,
    store::{Id, LEAF_LEVEL, Square, Store},
};
use crate::world::{Census, Node, Tree};

/// The tree's cells about the same centre.
pub fn import(store: &mut Store, tree: &Tree) -> Square {
    let block = |number: u32| if let Some(Node::Leaf(block)) = tree.node(number) { block } else { 0 };
    let mut ids: Vec<Id> = vec![0];
    for &node in &tree.nodes {
        ids.push(match node {
            Node::Leaf(_) => 0,
            Node::Branch { level: LEAF_LEVEL, children } => store.leaf(Leaf::from_blocks(children.map(block))),
            Node::Branch { level, children } => store.branch(level, children.map(|child| ids[child as usize])),
        });
    }
    let level = tree.level();
    if level > LEAF_LEVEL {
        return Square { id: ids[tree.nodes.len()], level };
    }
    // A root smaller than a branch is spread over the middle of one.
    let (root, start) = (store.leaves[ids[tree.nodes.len()] as usize], 16 - (1 << (level - 1)));
    let small = if level == LEAF_LEVEL { root } else { Leaf::from_blocks([block(tree.root()), 0, 0, 0]) };
    let row = |y: usize| y.checked_sub(start).filter(|&y| y < 16).map_or(0, |y| u32::from(small.row(y)) << start);
    let children =
        std::array::from_fn(|i| store.leaf(Leaf::from_rows(|y| (row(i / 2 * 16 + y) >> (i % 2 * 16)) as u16)));
    Square { id: store.branch(LEAF_LEVEL + 1, children), level: LEAF_LEVEL + 1 }
}

pub fn export(store: &Store, root: Square) -> Tree {
    let mut exporter =
        Exporter { store, tree: Tree::default(), squares: FxHashMap::default(), blocks: FxHashMap::default() };
    exporter.number(root.id, root.level);
    exporter.tree
}

pub fn census(store: &Store, root: Square) -> Census {
    export(store, root).census().moved(root.root_corner())
}

struct Exporter<'a> {
    store: &'a Store,
    tree: Tree,
    squares: FxHashMap<(Id, u8), u32>,
    blocks: FxHashMap<u64, u32>,
}

impl Exporter<'_> {
    fn number(&mut self, id: Id, level: u8) -> u32 {
        if id == 0 {
            return 0;
        }
        if let Some(&number) = self.squares.get(&(id, level)) {
            return number;
        }
        let children = match level {
            LEAF_LEVEL => self.store.leaves[id as usize].blocks().map(|block| self.block_number(block)),
            _ => self.store.children(id).map(|child| self.number(child, level - 1)),
        };
        self.tree.nodes.push(Node::Branch { level, children });
        self.squares.insert((id, level), self.tree.root());
        self.tree.root()
    }

    fn block_number(&mut self, block: u64) -> u32 {
        if block == 0 {
            return 0;
        }
        *self.blocks.entry(block).or_insert_with(|| {
            self.tree.nodes.push(Node::Leaf(block));
            self.tree.root()
        })
    }
}
