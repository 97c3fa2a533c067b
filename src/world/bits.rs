//! Rows of cells packed in words. Cell `x` is bit `x % 64` of word `x / 64`.

use std::ops::Range;

/// The 64 cells from `x` on. Cells outside the row are dead.
#[inline]
pub fn window(row: &[u64], x: i64) -> u64 {
    let word = |index: i64| usize::try_from(index).ok().and_then(|index| row.get(index)).copied().unwrap_or(0);
    ((u128::from(word((x >> 6) + 1)) << 64 | u128::from(word(x >> 6))) >> (x & 63)) as u64
}

/// A word with its lowest `count` bits set, for any `count`.
#[inline]
pub fn low(count: i64) -> u64 {
    ((1u128 << count.clamp(0, 64)) - 1) as u64
}

/// Replaces the `cells` of a row with `paint(x, old)`, where `old` is the word that starts at cell `x`.
#[inline]
pub fn update(row: &mut [u64], cells: Range<i64>, mut paint: impl FnMut(i64, u64) -> u64) {
    let (start, end) = (cells.start.max(0), cells.end.min(row.len() as i64 * 64));
    if start >= end {
        return;
    }
    for index in start >> 6..(end + 63) >> 6 {
        let (x, word) = (index * 64, &mut row[index as usize]);
        let mask = low(end - x) & !low(start - x);
        *word = *word & !mask | paint(x, *word) & mask;
    }
}

/// The columns from the first live cell to just past the last.
pub fn extent(row: &[u64]) -> Option<Range<i64>> {
    let (first, last) = (row.iter().position(|&w| w != 0)?, row.iter().rposition(|&w| w != 0)?);
    let start = first as i64 * 64 + i64::from(row[first].trailing_zeros());
    Some(start..last as i64 * 64 + 64 - i64::from(row[last].leading_zeros()))
}

pub fn population(row: &[u64]) -> u64 {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => row.iter().map(|w| u64::from(w.count_ones())).sum())
}

/// The positions of a word's set bits, from the lowest.
pub fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        bit
    })
}
