//! How a program is given its cells.

/// Words from a row to the next: an odd number of cache lines, so that a column's rows spread over all cache sets.
pub const STRIDE: usize = 40;
/// Words in a row of a column.
pub const COLUMN_WORDS: usize = 4;

/// Where the first row of each column starts, in words.
#[derive(Clone, Copy)]
pub struct Columns {
    /// The west neighbours, the cells themselves and the east neighbours.
    pub inputs: [usize; 3],
    /// Its row `y` gets the next state of the inputs' row `y + 1`. It may be one of the inputs.
    pub output: usize,
}

pub trait Sweep: Send + Sync {
    /// Writes an even number of `rows` of the output, from two more rows of the inputs.
    fn sweep(&self, words: &mut [u64], columns: Columns, rows: usize);

    fn is_compiled(&self) -> bool;
}
