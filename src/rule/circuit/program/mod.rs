//! Runs any rule's circuit on vectors of cells: as machine code where that is possible, and else by an interpreter.
//!
//! A program works down a column of rows that are [`STRIDE`] words apart. It shifts nothing. The caller has already put
//! each cell's west and east neighbours in the same bit of two other columns, so one program serves every layout.

mod interpreter;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod native;
mod sweep;
#[cfg(test)]
mod tests;

use std::mem::discriminant;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fearless_simd::Level;

use self::interpreter::Interpreter;
use self::sweep::Sweep;
pub use self::sweep::{COLUMN_WORDS, Columns, STRIDE};
use super::{
    Circuit, INPUTS,
    shrink::{quick, smallest},
};
use crate::rule::Table;

/// A program starts with a circuit that is quick to make. If it is used for long, it searches for a smaller one.
pub struct Program {
    table: Table,
    vectors: Level,
    first_gates: usize,
    first: Box<dyn Sweep>,
    improved: OnceLock<Box<dyn Sweep>>,
    /// The gates that `first` has run.
    work: AtomicU64,
}

impl Program {
    /// A fifth of a second or so, which is a few times what the search costs.
    const WORK_BEFORE_SEARCH: u64 = 1 << 31;

    /// The last few programs are kept, since each new grid and each engine in a race asks for the same one again.
    pub fn of(table: Table, vectors: Level) -> Arc<Self> {
        static RECENT: Mutex<Vec<Arc<Program>>> = Mutex::new(Vec::new());
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |kept: &&Arc<Self>| kept.table == table && discriminant(&kept.vectors) == discriminant(&vectors);
        recent.iter().find(is_same).cloned().unwrap_or_else(|| {
            recent.truncate(7);
            recent.insert(0, Arc::new(Self::new(table, vectors)));
            recent[0].clone()
        })
    }

    fn new(table: Table, vectors: Level) -> Self {
        let circuit = quick(table);
        let (first, first_gates) = (checked_code(&circuit, table, vectors), circuit.gates().len());
        Self { table, vectors, first_gates, first, improved: OnceLock::new(), work: AtomicU64::new(0) }
    }

    /// Whether the program is machine code.
    pub fn is_compiled(&self) -> bool {
        self.first.is_compiled()
    }

    /// See [`Sweep::sweep`].
    #[inline]
    pub fn sweep(&self, words: &mut [u64], columns: Columns, rows: usize) {
        if self.improved.get().is_none() {
            self.count_work(rows);
        }
        self.improved.get().unwrap_or(&self.first).sweep(words, columns, rows);
    }

    /// The thread that takes the work past the mark does the search, and the others carry on meanwhile.
    fn count_work(&self, rows: usize) {
        let work = (rows * self.first_gates) as u64;
        let before = self.work.fetch_add(work, Relaxed);
        if (before..before + work).contains(&Self::WORK_BEFORE_SEARCH) {
            self.improved.get_or_init(|| checked_code(&smallest(self.table), self.table, self.vectors));
        }
    }
}

/// # Panics
/// If the interpreter gets the table wrong too, which would be a bug in the making of circuits.
fn checked_code(circuit: &Circuit, table: Table, vectors: Level) -> Box<dyn Sweep> {
    match compiled(circuit, vectors) {
        Some(code) if agrees(&*code, table) => return code,
        Some(_) => log::warn!("the machine code for this rule failed its check, so the rule is interpreted"),
        None => {}
    }
    let code = Box::new(Interpreter::new(circuit, vectors));
    assert!(agrees(&*code, table), "a circuit must match its table");
    code
}

fn compiled(circuit: &Circuit, vectors: Level) -> Option<Box<dyn Sweep>> {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let Some(code) = native::Code::new(circuit, vectors) {
        return Some(Box::new(code));
    }
    let _ = (circuit, vectors);
    None
}

/// Whether `code` gives the table on all 512 neighbourhoods, in each row of a pair and in more than one pair.
fn agrees(code: &dyn Sweep, table: Table) -> bool {
    const ROWS: usize = 4;
    let (cells, inputs) = (Circuit::inputs().values, [0, COLUMN_WORDS, 2 * COLUMN_WORDS]);
    let parts = [0..COLUMN_WORDS, COLUMN_WORDS..2 * COLUMN_WORDS];
    parts.iter().flat_map(|part| (0..ROWS).map(move |row| (part, row))).all(|(part, row)| {
        let mut words = [0; (ROWS + 2) * STRIDE];
        for cell in 0..INPUTS {
            let at = (row + cell / 3) * STRIDE + inputs[cell % 3];
            words[at..][..COLUMN_WORDS].copy_from_slice(&cells[cell].words()[part.clone()]);
        }
        code.sweep(&mut words, Columns { inputs, output: 0 }, ROWS);
        words[row * STRIDE..][..COLUMN_WORDS] == table.words()[part.clone()]
    })
}
