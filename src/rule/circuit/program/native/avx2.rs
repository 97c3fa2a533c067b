//! Machine code for x86-64 with AVX2.

use dynasmrt::x64::{Rq, X64Relocation};
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};
use fearless_simd::Level;

use super::schedule::{Address, Instruction, Operation};
use crate::rule::circuit::program::sweep::STRIDE;

/// Takes the west, middle, east and output columns, the spare vectors, and an even number of rows that is not 0.
pub type Function = unsafe extern "sysv64" fn(*mut u64, *mut u64, *mut u64, *mut u64, *mut u64, usize);

pub const REGISTERS: usize = 16;
pub const VECTOR_WORDS: usize = 4;

/// Where the pointers arrive. The number of rows is in `r9`.
const ARGUMENTS: [Rq; 5] = [Rq::RDI, Rq::RSI, Rq::RDX, Rq::RCX, Rq::R8];

pub fn can_run(vectors: Level) -> bool {
    vectors.as_avx2().is_some()
}

/// A [`Function`] that repeats the instructions for each pair of rows.
pub fn assemble(instructions: &[Instruction]) -> Option<Vec<u8>> {
    let mut code = VecAssembler::<X64Relocation>::new(0);
    dynasm!(code; .arch x64; pair:);
    for &instruction in instructions {
        match instruction {
            Instruction::Load(to, Address { argument, bytes }) => {
                dynasm!(code; .arch x64; vmovups Ry(to), [Rq(ARGUMENTS[argument]) + bytes as i32]);
            }
            Instruction::Store(from, Address { argument, bytes }) => {
                dynasm!(code; .arch x64; vmovups [Rq(ARGUMENTS[argument]) + bytes as i32], Ry(from));
            }
            Instruction::Gate(Operation::And, to, a, b) => dynasm!(code; .arch x64; vpand Ry(to), Ry(a), Ry(b)),
            Instruction::Gate(Operation::AndNot, to, a, b) => dynasm!(code; .arch x64; vpandn Ry(to), Ry(b), Ry(a)),
            Instruction::Gate(Operation::Or, to, a, b) => dynasm!(code; .arch x64; vpor Ry(to), Ry(a), Ry(b)),
            Instruction::Gate(Operation::Xor, to, a, b) => dynasm!(code; .arch x64; vpxor Ry(to), Ry(a), Ry(b)),
        }
    }
    for &column in &ARGUMENTS[..4] {
        dynasm!(code; .arch x64; add Rq(column), 2 * 8 * STRIDE as i32);
    }
    dynasm!(code; .arch x64; sub r9, 2; jnz <pair; vzeroupper; ret);
    code.finalize().ok()
}
