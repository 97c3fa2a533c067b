//! Gates on a vector of words, as one instruction where the machine has it.

use fearless_simd::{Simd, prelude::*};

/// The machine's widest vector of words.
pub type Lanes<S> = <S as Simd>::u64s;

/// The words in that vector.
#[inline(always)]
pub fn count<S: Simd>(_: S) -> usize {
    Lanes::<S>::LEN
}

/// The first vector of `words`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, words: &[u64]) -> Lanes<S> {
    Lanes::<S>::from_slice(simd, &words[..Lanes::<S>::LEN])
}

/// Whether any gate of three inputs is a single instruction.
#[inline(always)]
pub fn has_ternary<S: Simd>() -> bool {
    Lanes::<S>::LEN == 8
}

/// The gate whose output is bit `4a + 2b + c` of `TABLE`. A machine with no such instruction returns `plain`.
///
/// The compiler finds some of these instructions by itself, but not those that use an input twice.
#[inline(always)]
pub fn ternary<S: Simd, const TABLE: i32>(simd: S, inputs: [Lanes<S>; 3], plain: Lanes<S>) -> Lanes<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512().filter(|_| has_ternary::<S>()) {
        use fearless_simd::u64x8;
        use std::arch::x86_64::{__m512i, _mm512_ternarylogic_epi64};

        fearless_simd::kernel!(
            #[inline(always)]
            fn gate<const TABLE: i32>(avx512: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
                _mm512_ternarylogic_epi64::<TABLE>(a, b, c)
            }
        );
        let [a, b, c] = inputs;
        let (a, b) = (u64x8::from_slice(avx512, a.as_slice()), u64x8::from_slice(avx512, b.as_slice()));
        let c = u64x8::from_slice(avx512, c.as_slice());
        let result: u64x8<_> = gate::<TABLE>(avx512, a.into(), b.into(), c.into()).simd_into(avx512);
        return Lanes::<S>::from_slice(simd, result.as_slice());
    }
    let _ = (simd, inputs);
    plain
}

/// The sum and the carry.
#[inline(always)]
pub fn full_adder<S: Simd>(simd: S, a: Lanes<S>, b: Lanes<S>, c: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    (ternary::<S, 0x96>(simd, [a, b, c], a ^ b ^ c), ternary::<S, 0xe8>(simd, [a, b, c], (a & b) | ((a ^ b) & c)))
}

/// `set` where `choice` is set, and `clear` elsewhere.
#[inline(always)]
pub fn select<S: Simd>(choice: Lanes<S>, set: Lanes<S>, clear: Lanes<S>) -> Lanes<S> {
    ((set ^ clear) & choice) ^ clear
}
