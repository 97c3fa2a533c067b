//! Garbage collection: marks the reachable nodes, compacts them, and rebuilds the hash tables.

use super::store::{Id, LEAF_LEVEL, NodeMap, Square, Store, UNKNOWN, branch_hash};
use super::table::HashTable;

struct Marker<'a> {
    store: &'a Store,
    /// Whether the results that a kept node remembers are kept too.
    with_results: bool,
    /// 0 for a node that is kept, and `UNKNOWN` for the rest.
    marks: NodeMap,
    kept: usize,
}

impl<'a> Marker<'a> {
    fn run(store: &'a Store, root: Square, with_results: bool) -> Self {
        let mut marker = Self { store, with_results, marks: NodeMap::filled(store, UNKNOWN), kept: 0 };
        (marker.marks.leaves[0], marker.marks.branches[0]) = (0, 0);
        marker.mark(root.id, root.level);
        // The results of pinned nodes are an unfinished step's progress. Without them the step might never end.
        for &Square { id, level } in &store.pinned {
            marker.mark(id, level);
            marker.mark_results(id, level);
        }
        marker
    }

    fn mark(&mut self, id: Id, level: u8) {
        if id == UNKNOWN || std::mem::replace(self.marks.slot(id, level), 0) != UNKNOWN {
            return;
        }
        self.kept += 1;
        if level > LEAF_LEVEL {
            self.store.children(id).into_iter().for_each(|child| self.mark(child, level - 1));
            if self.with_results {
                self.mark_results(id, level);
            }
        }
    }

    fn mark_results(&mut self, id: Id, level: u8) {
        let branch = &self.store.branches[id as usize];
        self.mark(branch.full_result, level - 1);
        self.mark(branch.partial_result, level - 1);
    }
}

/// Drops the unmarked items, and turns the marks of the rest into their new indices.
fn compact<T>(items: &mut Vec<T>, marks: &mut [Id]) {
    let mut marks_in_order = marks.iter();
    items.retain(|_| marks_in_order.next() != Some(&UNKNOWN));
    items.shrink_to_fit();
    marks.iter_mut().filter(|mark| **mark != UNKNOWN).zip(0..).for_each(|(mark, index)| *mark = index);
}

/// Keeps the root and the pinned nodes, and also their results if all of that comes to at most `max_kept` nodes.
pub fn collect(store: &mut Store, root: &mut Square, max_kept: usize) {
    (store.leaf_table, store.branch_table) = (HashTable::with_room_for(0), HashTable::with_room_for(0));
    let marker = Some(Marker::run(store, *root, true)).filter(|marker| marker.kept <= max_kept);
    let mut marks = marker.unwrap_or_else(|| Marker::run(store, *root, false)).marks;
    compact(&mut store.leaves, &mut marks.leaves);
    compact(&mut store.branches, &mut marks.branches);
    let mut new_id = |id: Id, level: u8| if id == UNKNOWN { UNKNOWN } else { *marks.slot(id, level) };
    store.pinned.iter_mut().chain([root]).for_each(|square| square.id = new_id(square.id, square.level));

    store.leaf_table = HashTable::with_room_for(store.leaves.len());
    for (leaf, id) in store.leaves.iter().zip(0..).skip(1) {
        store.leaf_table.find_or_insert(leaf.hash(), id, |_| false);
    }
    store.branch_table = HashTable::with_room_for(store.branches.len());
    for (branch, id) in store.branches.iter_mut().zip(0..).skip(1) {
        for link in branch.children.iter_mut().chain([&mut branch.full_result, &mut branch.partial_result]) {
            *link = new_id(*link, branch.level - 1);
        }
        store.branch_table.find_or_insert(branch_hash(branch.children), id, |_| false);
    }
}
