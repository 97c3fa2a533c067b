//! Garbage collection: marks what is reachable, slides it down, and indexes it again.

use super::{
    store::{Id, LEAF_LEVEL, Square, Store, UNKNOWN, branch_hash},
    table::Table,
};

/// For each node, whether it is kept, and later its new index.
struct Marks {
    leaves: Vec<Id>,
    branches: Vec<Id>,
    kept: usize,
}

impl Marks {
    fn of(store: &Store, root: Square, pinned: &[Square], with_results: bool) -> Self {
        let (leaves, branches) = (vec![UNKNOWN; store.leaves.len()], vec![UNKNOWN; store.branches.len()]);
        let mut marks = Self { leaves, branches, kept: 0 };
        (marks.leaves[0], marks.branches[0]) = (0, 0);
        marks.mark(store, root.id, root.level, with_results);
        // The results of pinned nodes are an unfinished step's progress. Without them it might never end.
        for &Square { id, level } in pinned {
            marks.mark(store, id, level, with_results);
            marks.mark_results(store, id, level, with_results);
        }
        marks
    }

    fn slot(&mut self, id: Id, level: u8) -> &mut Id {
        &mut (if level == LEAF_LEVEL { &mut self.leaves } else { &mut self.branches })[id as usize]
    }

    fn mark(&mut self, store: &Store, id: Id, level: u8, with_results: bool) {
        if id == UNKNOWN || std::mem::replace(self.slot(id, level), 0) != UNKNOWN {
            return;
        }
        self.kept += 1;
        if level > LEAF_LEVEL {
            store.children(id).into_iter().for_each(|child| self.mark(store, child, level - 1, with_results));
            if with_results {
                self.mark_results(store, id, level, true);
            }
        }
    }

    fn mark_results(&mut self, store: &Store, id: Id, level: u8, with_results: bool) {
        let branch = &store.branches[id as usize];
        self.mark(store, branch.full_result, level - 1, with_results);
        self.mark(store, branch.partial_result, level - 1, with_results);
    }

    fn moved(&mut self, id: Id, level: u8) -> Id {
        if id == UNKNOWN { UNKNOWN } else { *self.slot(id, level) }
    }
}

/// Drops the unmarked items, and turns the marks of the rest into their new indices.
fn compact<T>(items: &mut Vec<T>, marks: &mut [Id]) {
    let mut marks_in_order = marks.iter();
    items.retain(|_| marks_in_order.next() != Some(&UNKNOWN));
    items.shrink_to_fit();
    marks.iter_mut().filter(|mark| **mark != UNKNOWN).zip(0..).for_each(|(mark, index)| *mark = index);
}

/// Keeps the root and the pinned nodes, and also what they remember if all of that comes to at most `generous` nodes.
pub fn collect(store: &mut Store, root: &mut Square, pinned: &mut [Square], generous: usize) {
    (store.leaf_table, store.branch_table) = (Table::with_room_for(0), Table::with_room_for(0));
    let marks = Some(Marks::of(store, *root, pinned, true)).filter(|marks| marks.kept <= generous);
    let mut marks = marks.unwrap_or_else(|| Marks::of(store, *root, pinned, false));
    compact(&mut store.leaves, &mut marks.leaves);
    compact(&mut store.branches, &mut marks.branches);
    pinned.iter_mut().chain([root]).for_each(|square| square.id = marks.moved(square.id, square.level));

    store.leaf_table = Table::with_room_for(store.leaves.len());
    for (leaf, id) in store.leaves.iter().zip(0..).skip(1) {
        store.leaf_table.find_or_insert(leaf.hash(), id, |_| false);
    }
    store.branch_table = Table::with_room_for(store.branches.len());
    for (branch, id) in store.branches.iter_mut().zip(0..).skip(1) {
        for link in branch.children.iter_mut().chain([&mut branch.full_result, &mut branch.partial_result]) {
            *link = marks.moved(*link, branch.level - 1);
        }
        store.branch_table.find_or_insert(branch_hash(branch.children), id, |_| false);
    }
}
