//! Machine code for 64-bit ARM.

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};
use fearless_simd::Level;

use super::schedule::{Address, Instruction, Operation};
use crate::rule::circuit::program::sweep::STRIDE;

/// Takes the west, middle, east and output columns, the spare vectors, and an even number of rows that is not 0.
/// They arrive in `x0` to `x5`.
pub type Function = unsafe extern "C" fn(*mut u64, *mut u64, *mut u64, *mut u64, *mut u64, usize);

pub const REGISTERS: usize = 24;
pub const VECTOR_WORDS: usize = 2;

pub fn can_run(vectors: Level) -> bool {
    vectors.as_neon().is_some()
}

/// Skips `v8` to `v15`, which belong to the caller.
fn v(register: u8) -> u8 {
    if register < 8 { register } else { register + 8 }
}

/// A [`Function`] that repeats the instructions for each pair of rows.
pub fn assemble(instructions: &[Instruction]) -> Option<Vec<u8>> {
    let mut code = VecAssembler::<Aarch64Relocation>::new(0);
    dynasm!(code; .arch aarch64; pair:);
    for &instruction in instructions {
        match instruction {
            Instruction::Load(to, Address { argument, bytes }) => {
                dynasm!(code; .arch aarch64; ldr Q(v(to)), [X(argument as u8), bytes as u32]);
            }
            Instruction::Store(from, Address { argument, bytes }) => {
                dynasm!(code; .arch aarch64; str Q(v(from)), [X(argument as u8), bytes as u32]);
            }
            Instruction::Gate(operation, to, a, b) => {
                let (to, a, b) = (v(to), v(a), v(b));
                match operation {
                    Operation::And => dynasm!(code; .arch aarch64; and V(to).B16, V(a).B16, V(b).B16),
                    Operation::AndNot => dynasm!(code; .arch aarch64; bic V(to).B16, V(a).B16, V(b).B16),
                    Operation::Or => dynasm!(code; .arch aarch64; orr V(to).B16, V(a).B16, V(b).B16),
                    Operation::Xor => dynasm!(code; .arch aarch64; eor V(to).B16, V(a).B16, V(b).B16),
                }
            }
        }
    }
    for column in 0..4u8 {
        dynasm!(code; .arch aarch64; add XSP(column), XSP(column), 2 * 8 * STRIDE as u32);
    }
    dynasm!(code; .arch aarch64; subs x5, x5, 2; b.ne <pair; ret);
    code.finalize().ok()
}
