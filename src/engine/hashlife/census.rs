//! Counts the cells of a tree, remembering as many squares as the memory budget allows.

use rustc_hash::FxHashMap;

use super::store::{Id, LEAF_LEVEL, Square, Store};
use crate::memory::{self, Lease, Ledger};
use crate::world::{Census, QuadrantShifts};

/// A board is counted before it is saved, so this must work when the budget is full. Then only squares that took this
/// many visits to count are remembered, which costs about a byte a node.
const COSTLY_VISITS: u64 = 256;

pub fn of(store: &Store, root: Square, ledger: &Ledger) -> Census {
    let (shifts, known) = (QuadrantShifts::up_to(root.level), FxHashMap::default());
    Counter { store, shifts, known, lease: ledger.lease(), visits: 0 }.count(root).moved(root.root_corner())
}

struct Counter<'a> {
    store: &'a Store,
    shifts: QuadrantShifts,
    known: FxHashMap<Id, Census>,
    lease: Lease,
    /// The squares visited so far, less the visits that went into squares now in `known`.
    visits: u64,
}

impl Counter<'_> {
    fn count(&mut self, Square { id, level }: Square) -> Census {
        if id == 0 {
            return Census::default();
        }
        self.visits += 1;
        if level == LEAF_LEVEL {
            return self.shifts.join(level, self.store.leaves[id as usize].blocks().map(Census::of_block));
        }
        if let Some(&census) = self.known.get(&id) {
            return census;
        }
        let before = self.visits;
        let children = self.store.children(id).map(|id| self.count(Square { id, level: level - 1 }));
        let census = self.shifts.join(level, children);
        let has_room = self.lease.try_cover(memory::map_bytes::<(Id, Census)>(self.known.len()));
        if has_room || self.visits - before >= COSTLY_VISITS {
            self.known.insert(id, census);
            self.visits = before;
        }
        census
    }
}
