//! The families of rules, and what each does to a cell.

use std::sync::{Arc, Mutex, PoisonError};

use super::marked::{HISTORY_STATES, Marked};
use super::{Named, Ranged, RuleTree, Table};
use crate::world::planes;

/// Large definitions are kept for as long as the program runs, once each, so that a rule can be `Copy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Two states, on the 3×3 neighbourhood.
    Binary(Table),
    /// Only state 1 is a neighbour. One that does not survive goes up through the states to 0. There is no B0.
    Generations {
        table: Table,
        states: u16,
    },
    /// A History rule on all eight neighbours. See `marked.rs`. There is no B0.
    History(Table),
    /// A Super rule, or its first seven states for a History rule on fewer neighbours.
    Super(Marked),
    Ranged(&'static Ranged),
    Named(&'static Named),
}

impl Family {
    pub fn states(self) -> u16 {
        match self {
            Self::Binary(_) => 2,
            Self::Generations { states, .. } => states,
            Self::History(_) => HISTORY_STATES,
            Self::Super(marked) => marked.states,
            Self::Ranged(ranged) => ranged.states(),
            Self::Named(named) => named.tree.states as u16,
        }
    }

    /// The planes of bits that hold a cell in any of the states. See `world/planes.rs`.
    pub fn planes(self) -> usize {
        planes::needed_for(&[(self.states() - 1) as u8])
    }

    /// The planes after plane 0, which hold the state less one.
    pub fn upper_planes(self) -> usize {
        self.planes() - 1
    }

    /// The two-state rule that says which cells are born and survive, if there is one.
    pub fn table(self) -> Option<Table> {
        match self {
            Self::Binary(table) | Self::Generations { table, .. } | Self::History(table) => Some(table),
            Self::Super(marked) => Some(marked.table),
            Self::Ranged(_) | Self::Named(_) => None,
        }
    }

    /// The next state of the middle of nine cells in reading order, as the rule's definition has it. `None` for a ranged rule.
    pub fn next(self, cells: [u8; 9]) -> Option<u8> {
        let lives = |table: Table| table.get(cells.iter().fold(0, |live, &state| live << 1 | usize::from(state == 1)));
        Some(match self {
            Self::Binary(table) => lives(table).into(),
            Self::Generations { table, .. } if cells[4] <= 1 && lives(table) => 1,
            Self::Generations { .. } if cells[4] == 0 => 0,
            Self::Generations { states, .. } => ((u16::from(cells[4]) + 1) % states) as u8,
            Self::History(table) => Marked::history(table).next(cells),
            Self::Super(marked) => marked.next(cells),
            Self::Named(named) => named.next(cells),
            Self::Ranged(_) => return None,
        })
    }

    /// The rule as a tree, or `None` for a ranged rule. The last few trees are kept.
    pub fn tree(self) -> Option<Arc<RuleTree>> {
        static RECENT: Mutex<Vec<(Family, Arc<RuleTree>)>> = Mutex::new(Vec::new());
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, tree)) = recent.iter().find(|(family, _)| *family == self) {
            return Some(tree.clone());
        }
        let tree = Arc::new(self.make_tree()?);
        recent.truncate(3);
        recent.insert(0, (self, tree.clone()));
        Some(tree)
    }

    fn make_tree(self) -> Option<RuleTree> {
        const CELLS: [(i64, i64); 9] = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1), (0, 0)];
        match self {
            Self::Named(named) => return Some(named.tree.clone()),
            Self::Ranged(_) => return None,
            Self::History(table) => return Marked::history(table).tree(),
            Self::Super(marked) => return marked.tree(),
            Self::Binary(_) | Self::Generations { .. } => {}
        }
        let take = |&(mut cells): &[u8; 9], cell: usize, state: u8| {
            let (x, y) = CELLS[cell];
            cells[(3 * y + x + 4) as usize] = if cell == 8 { state } else { u8::from(state == 1) };
            cells
        };
        RuleTree::build(self.states().into(), &CELLS, [0; 9], take, |&cells| self.next(cells).unwrap_or(0)).ok()
    }
}
