//! Steps cells, with the best code for the rule and the machine.
//!
//! There are two ways in. `block.rs` takes a rectangle through up to 32 generations, which suits a busy area.
//! `strips.rs` takes many small pieces through up to 8, side by side, which suits scattered activity. Both copy the
//! cells to `scratch.rs`, so the board crosses the memory bus once for all those generations. A pattern too small for
//! that to pay goes through `folded.rs`, which keeps its cells in registers.

mod ageing;
mod block;
pub mod folded;
mod interleaved;
mod lanes;
mod logic;
mod plain;
mod scratch;
mod states;
mod strips;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

pub use self::block::{MOST_ROWS, Outside, STRIPE_ROWS, Sink, Source, rows_in_a_job};

pub use self::interleaved::interleave;
use self::logic::{Fixed, Life};
pub use self::scratch::{DEPTH, LEAD, MOST_WORDS, ROW_WORDS, Row};
pub use self::states::{StateKernel, Stripe, fill_sides};
pub use self::strips::{STRIP_DEPTH, STRIP_WIDTH, Strip, StripSink};
use crate::engine::sleep::PassKind;
use crate::rule::circuit::program::{COLUMN_WORDS, Program};
use crate::rule::{Counts, Rule, Table};

type HighLife = Fixed<0b0_0100_1000, 0b0_0000_1100>;
type DayAndNight = Fixed<0b1_1100_1000, 0b1_1101_1000>;

/// Compiles `$work` for each rule that has code of its own, and once for all other B/S rules.
macro_rules! with_logic {
    ($counts:expr, $logic:ident => $work:expr) => {
        match $counts {
            Counts::LIFE => with_logic!($logic = Life, $work),
            HighLife::COUNTS => with_logic!($logic = HighLife {}, $work),
            DayAndNight::COUNTS => with_logic!($logic = DayAndNight {}, $work),
            $logic => $work,
        }
    };
    ($logic:ident = $value:expr, $work:expr) => {{
        let $logic = $value;
        $work
    }};
}
use with_logic;

/// How one of a rule's tables is applied.
enum Method {
    Counts(Counts),
    Program(Arc<Program>),
}

impl Method {
    fn new(table: Table, vectors: Level, lanes: usize) -> Self {
        match table.counts() {
            Some(counts @ (Counts::LIFE | HighLife::COUNTS | DayAndNight::COUNTS)) => Self::Counts(counts),
            // The code for any B/S rule is slower than a rule's own machine code, unless its vectors are wider.
            Some(counts) if lanes > COLUMN_WORDS || !Program::of(table, vectors).is_compiled() => Self::Counts(counts),
            _ => Self::Program(Program::of(table, vectors)),
        }
    }
}

pub struct Kernel {
    rule: Rule,
    pub vectors: Level,
    /// Words in a vector.
    lanes: usize,
    /// One for even generations, and a second for odd ones if the rule alternates.
    methods: Vec<Method>,
}

impl Kernel {
    /// Replaces the kernel that is kept if it is for another rule.
    pub fn for_rule(kept: &mut Option<Self>, rule: Rule, vectors: Level) -> &Self {
        kept.take_if(|kernel| kernel.rule != rule);
        kept.get_or_insert_with(|| {
            let lanes = dispatch!(vectors, simd => lanes::count(simd));
            let tables = rule.phases().into_iter().take(1 + usize::from(rule.alternates()));
            Self { rule, vectors, lanes, methods: tables.map(|table| Method::new(table, vectors, lanes)).collect() }
        })
    }

    /// The method for a pass that has `done` so many generations.
    fn method(&self, pass: PassKind, done: usize) -> &Method {
        &self.methods[(usize::from(pass.odd) + done) & (self.methods.len() - 1)]
    }

    /// One generation of the first `words` of plain rows. There is an even number of rows, and the last two are only
    /// read. Unless `JOINED`, each word stands alone, with a stale halo of its own.
    fn sweep_plain<const JOINED: bool>(&self, method: &Method, rows: &mut [Row], words: usize) {
        match method {
            Method::Counts(counts) => with_logic!(*counts, logic => {
                dispatch!(self.vectors, simd => plain::sweep::<_, JOINED>(simd, logic, rows, words));
            }),
            Method::Program(program) => dispatch!(self.vectors, simd => plain::run(simd, program, rows, words)),
        }
    }

    /// The same for interleaved rows, each of which moves into its lead.
    fn sweep_interleaved(&self, method: &Method, rows: &mut [Row]) {
        match method {
            Method::Counts(counts) => with_logic!(*counts, logic => {
                dispatch!(self.vectors, simd => interleaved::sweep(simd, logic, rows));
            }),
            Method::Program(program) => dispatch!(self.vectors, simd => interleaved::run(simd, program, rows)),
        }
    }
}
