//! A set of an arena's groups, as a bit for each.

use std::ops::Range;

/// A word of marks covers 64 groups of one column, and such a stretch of all the columns is a band.
pub struct Marks {
    words: Vec<u64>,
    bands_in_all: usize,
    /// No mark is outside these.
    pub columns: Range<usize>,
    pub bands: Range<usize>,
}

const NOTHING: Range<usize> = Range { start: usize::MAX, end: 0 };

impl Marks {
    pub fn new(columns: usize, bands: usize) -> Self {
        Self { words: vec![0; columns * bands + 1], bands_in_all: bands, columns: NOTHING, bands: NOTHING }
    }

    /// Says that there may be marks among these groups of these columns.
    #[inline(always)]
    pub fn expect(&mut self, columns: Range<usize>, groups: Range<usize>) {
        self.columns = self.columns.start.min(columns.start)..self.columns.end.max(columns.end);
        self.bands = self.bands.start.min(groups.start / 64)..self.bands.end.max(groups.end.div_ceil(64));
    }

    /// Marks groups that [`expect`](Self::expect) is told of. Bit 0 of `bits` is the group `first`.
    #[inline(always)]
    pub fn add(&mut self, column: usize, first: usize, bits: u64) {
        let (at, bits) = (column * self.bands_in_all + first / 64, u128::from(bits) << (first % 64));
        let pair = &mut self.words[at..at + 2];
        pair[0] |= bits as u64;
        pair[1] |= (bits >> 64) as u64;
    }

    #[inline(always)]
    pub fn get(&self, column: usize, band: usize) -> u64 {
        self.words[column * self.bands_in_all + band]
    }

    #[inline(always)]
    pub fn word(&mut self, column: usize, band: usize) -> &mut u64 {
        &mut self.words[column * self.bands_in_all + band]
    }

    /// Returns the columns and the bands that may have marks. The caller must clear them.
    pub fn take_extent(&mut self) -> [Range<usize>; 2] {
        [&mut self.columns, &mut self.bands].map(|range| std::mem::replace(range, NOTHING))
    }

    pub fn count(&self) -> u32 {
        let in_column = |column| self.bands.clone().map(move |band| self.get(column, band).count_ones());
        self.columns.clone().flat_map(in_column).sum()
    }
}
