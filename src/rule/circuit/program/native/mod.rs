//! Compiles a circuit to vector machine code while the program runs: AVX2 on x86-64, and NEON on 64-bit ARM.

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[allow(clippy::useless_conversion, reason = "the assembler's macro converts every register's number")]
mod machine;
mod schedule;

use std::mem::MaybeUninit;

use dynasmrt::{ExecutableBuffer, mmap::MutableBuffer};
use fearless_simd::Level;

use self::schedule::SPARE_VECTORS;
use super::sweep::{COLUMN_WORDS, Columns, STRIDE, Sweep};
use crate::rule::circuit::Circuit;

#[repr(align(32))]
struct Spare([MaybeUninit<[u64; COLUMN_WORDS]>; SPARE_VECTORS]);

/// A [`machine::Function`].
pub struct Code(ExecutableBuffer);

impl Code {
    /// `None` without the vector instructions, or on a system that refuses executable memory.
    pub fn new(circuit: &Circuit, vectors: Level) -> Option<Self> {
        let instructions = schedule::two_rows(circuit, machine::REGISTERS).filter(|_| machine::can_run(vectors))?;
        let bytes = machine::assemble(&instructions)?;
        let executable = MutableBuffer::new(bytes.len()).and_then(|mut buffer| {
            buffer.set_len(bytes.len());
            buffer.copy_from_slice(&bytes);
            buffer.make_exec()
        });
        let code = executable.inspect_err(|error| log::info!("the rule is interpreted: no executable memory: {error}"));
        code.inspect(|code| dynasmrt::cache_control::synchronize_icache(code)).ok().map(Self)
    }
}

impl Sweep for Code {
    fn is_compiled(&self) -> bool {
        true
    }

    fn sweep(&self, words: &mut [u64], Columns { inputs, output }: Columns, rows: usize) {
        let furthest = inputs.into_iter().fold(output, usize::max);
        let last_row = words.len().checked_sub(COLUMN_WORDS).and_then(|last| last.checked_sub(furthest));
        assert!(rows.is_multiple_of(2) && last_row.is_some_and(|last| rows < last / STRIDE), "the rows must fit");
        if rows == 0 {
            return;
        }
        let mut spare = Spare([MaybeUninit::uninit(); SPARE_VECTORS]);
        spare.0[schedule::ONES].write([u64::MAX; COLUMN_WORDS]);
        dynasmrt::cache_control::prepare_for_execution(&self.0);
        let start = words.as_mut_ptr();
        for part in (0..COLUMN_WORDS).step_by(machine::VECTOR_WORDS) {
            let [west, cells, east, output] =
                [inputs[0], inputs[1], inputs[2], output].map(|column| start.wrapping_add(column + part));
            // SAFETY: the buffer holds a whole function of this type, in instructions that `can_run` found the processor
            // to have. It touches one vector in rows 0 to `rows + 1` of each column, which the assertion keeps within
            // `words`, and vectors of `spare`, each of which it writes before it reads, except the one written above.
            unsafe {
                let function: machine::Function = std::mem::transmute(self.0.as_ptr());
                function(west, cells, east, output, spare.0.as_mut_ptr().cast(), rows);
            }
        }
    }
}
