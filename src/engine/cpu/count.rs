//! Counting the cells of square blocks, a word of blocks at a time.

use std::ops::Range;

/// For each level, the low half of every field of `2 << level` bits.
const HALVES: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// The words of a row that hold these blocks of side `2^level`.
pub fn words_of(blocks: Range<usize>, level: u32) -> Range<usize> {
    blocks.start >> (6 - level)..blocks.end.div_ceil(64 >> level)
}

/// Counts one row of blocks of side `2^level`, up to level 5, into `counts`, which starts at block `first`. `rows` are
/// its rows of cells, each from the word that holds that block.
///
/// All the blocks in a word are counted at once. Even and odd ones are kept apart, which gives each room for its sum.
#[inline(always)]
pub fn count_blocks<'a>(rows: impl Iterator<Item = &'a [u64]>, level: u32, first: usize, counts: &mut [u16]) {
    let (side, words) = (1 << level, words_of(first..first + counts.len(), level).len());
    let mut sums = vec![0u64; 2 * words];
    let (even, odd) = sums.split_at_mut(words);
    for row in rows {
        for ((&word, even), odd) in row.iter().zip(&mut *even).zip(&mut *odd) {
            let mut fields = word;
            for (step, half) in HALVES[..5].iter().enumerate() {
                fields = if (step as u32) < level { (fields & half) + (fields >> (1 << step) & half) } else { fields };
            }
            *even += fields & HALVES[level as usize];
            *odd += fields >> side & HALVES[level as usize];
        }
    }
    for (count, block) in counts.iter_mut().zip(first % (64 >> level)..) {
        let sums = if block % 2 == 0 { &even } else { &odd };
        *count = (sums[block >> (6 - level)] >> (((block & !1) << level) % 64) & u64::MAX >> (64 - 2 * side)) as u16;
    }
}
