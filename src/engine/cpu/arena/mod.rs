//! A square of the plane on which one small pattern after another is run to its end.
//!
//! A soup is over in a tenth of a millisecond, so what an engine spends on maps, tiles and threads would outweigh the
//! stepping. An arena is two plain arrays in the layout of `kernel/folded.rs`, of which a pattern touches only the
//! middle. A group of 24×4 cells sleeps unless something within its reach differs from four generations ago, so still
//! lifes and blinkers cost nothing. Both arrays hold the same cells in a group that sleeps.

mod marks;
mod survey;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

use self::marks::Marks;
use super::kernel::folded::{FOLDS, Folded, Pass, WORD_CELLS};
use crate::rule::Table;
use crate::world::{Point, Rect, bits};

pub use self::survey::Survey;

/// The generations in a pass.
pub const PASS: u64 = FOLDS as u64;

/// The columns and the groups at each edge that stay empty, so that no window reads or wakes past the arrays.
const BORDER: [usize; 2] = [2, 32];

/// A pattern has got too near the edge of its arena.
#[derive(Debug)]
pub struct Outgrown;

pub struct Arena {
    kernel: Folded,
    /// The cells now, and four generations ago.
    cells: [Vec<u32>; 2],
    /// Words from a fold to the next. It is not a power of two, so that the folds use different sets of the cache.
    stride: usize,
    /// The numbers of columns and of groups.
    size: [usize; 2],
    /// The arena's top-left cell on the plane.
    corner: Point,
    awake: Marks,
    /// Every group that has live cells in either array is marked here or in `awake`.
    used: Marks,
    windows: Vec<[u32; 2]>,
}

impl Arena {
    /// An odd number of bands puts the origin in the middle of one, and most soups never leave it.
    fn size_for(radius: u32) -> [usize; 2] {
        let (columns, groups) = ((radius as usize).div_ceil(WORD_CELLS), (radius as usize).div_ceil(FOLDS));
        [2 * (columns + BORDER[0]) + 1, ((2 * (groups + BORDER[1])).div_ceil(64) | 1) * 64]
    }

    /// The memory that [`new`](Self::new) takes.
    pub fn bytes_for(radius: u32) -> u64 {
        let [columns, groups] = Self::size_for(radius);
        (columns * (groups + 16) * (2 * FOLDS * size_of::<u32>() + 2)) as u64
    }

    /// Has room for `radius` cells on each side of the origin. Passes apply the two tables in turn.
    pub fn new(tables: [Table; 2], radius: u32, vectors: Level) -> Self {
        let size @ [columns, groups] = Self::size_for(radius);
        let (stride, marks) = (groups + 16, || Marks::new(columns, groups / 64));
        Self {
            kernel: Folded::new(tables, vectors),
            cells: [(); 2].map(|()| vec![0; columns * FOLDS * stride]),
            stride,
            size,
            corner: Rect::centred((columns * WORD_CELLS) as u64, (groups * FOLDS) as u64).origin(),
            awake: marks(),
            used: marks(),
            windows: Vec::new(),
        }
    }

    fn is_inside(&self, [column, group]: [usize; 2]) -> bool {
        (BORDER[0]..self.size[0] - BORDER[0]).contains(&column)
            && (BORDER[1]..self.size[1] - BORDER[1]).contains(&group)
    }

    /// Brings a dead cell to life, or kills a live one.
    #[inline]
    pub fn flip(&mut self, cell: Point) -> Result<(), Outgrown> {
        let (x, y) = ((cell.x - self.corner.x) as usize, (cell.y - self.corner.y) as usize);
        let (column, group) = (x / WORD_CELLS, y / FOLDS);
        if !self.is_inside([column, group]) {
            return Err(Outgrown);
        }
        self.cells[0][(column * FOLDS + y % FOLDS) * self.stride + group] ^= 1 << (FOLDS + x % WORD_CELLS);
        let columns = (x - FOLDS) / WORD_CELLS..(x + FOLDS) / WORD_CELLS + 1;
        self.awake.add(columns.start, group - 1, 0b111);
        self.awake.add(columns.end - 1, group - 1, 0b111);
        self.awake.expect(columns, group - 1..group + 2);
        Ok(())
    }

    /// Kills every cell.
    pub fn clear(&mut self) {
        self.note_awake_as_used();
        let [columns, bands] = self.used.take_extent();
        for (column, band) in columns.flat_map(|column| bands.clone().map(move |band| (column, band))) {
            *self.awake.word(column, band) = 0;
            let used = std::mem::take(self.used.word(column, band));
            let Some(groups) = bits::extent(&[used]) else { continue };
            for (cells, fold) in [0, 1].into_iter().flat_map(|cells| (0..FOLDS).map(move |fold| (cells, fold))) {
                let band = &mut self.cells[cells][(column * FOLDS + fold) * self.stride + 64 * band..];
                band[groups.start as usize..groups.end as usize].fill(0);
            }
        }
        self.awake.take_extent();
    }

    fn note_awake_as_used(&mut self) {
        for column in self.awake.columns.clone() {
            for band in self.awake.bands.clone() {
                *self.used.word(column, band) |= self.awake.get(column, band);
            }
        }
        if !self.awake.bands.is_empty() {
            self.used.expect(self.awake.columns.clone(), 64 * self.awake.bands.start..64 * self.awake.bands.end);
        }
    }

    /// The cells that the next pass has to step.
    pub fn cells_awake(&self) -> u64 {
        u64::from(self.awake.count()) * (FOLDS * WORD_CELLS) as u64
    }

    /// Advances four generations. Returns false, with nothing to do, once the cells are the same as four generations ago.
    /// After an error the arena can only be cleared.
    pub fn pass(&mut self) -> Result<bool, Outgrown> {
        let Some([least, most]) = self.place_windows() else { return Ok(false) };
        let (columns, groups) = (least[0] - 1..most[0] + 2, least[1] - 1..most[1] + self.kernel.groups + 1);
        self.used.expect(columns.clone(), groups.clone());
        if !self.is_inside(least) || !self.is_inside(most) {
            return Err(Outgrown);
        }
        self.awake.expect(columns, groups);
        let ([old, new], awake) = (&mut self.cells, &mut self.awake);
        let pass = Pass { old, new, stride: self.stride, windows: &self.windows };
        self.kernel.step(
            pass,
            #[inline(always)]
            |[column, group], changed| {
                for (beside, bits) in changed.into_iter().enumerate() {
                    awake.add(column as usize + beside - 1, group as usize - 1, bits >> 1 | bits | bits << 1);
                }
            },
        );
        self.cells.swap(0, 1);
        Ok(true)
    }

    /// Covers the groups that are awake with windows, and puts them to sleep. Returns the least and the greatest
    /// column and group at which a window starts.
    fn place_windows(&mut self) -> Option<[[usize; 2]; 2]> {
        let ([columns, bands], window) = (self.awake.take_extent(), (1u128 << self.kernel.groups) - 1);
        let (mut top, mut bottom) = (usize::MAX, 0);
        self.windows.clear();
        for column in columns {
            // The groups of a band that a window from the band above has covered.
            let mut covered = 0;
            for band in bands.clone() {
                let mut awake = std::mem::take(self.awake.word(column, band));
                *self.used.word(column, band) |= awake;
                awake &= !std::mem::take(&mut covered);
                while awake != 0 {
                    let first = awake.trailing_zeros();
                    let (group, bits) = (64 * band + first as usize, window << first);
                    self.windows.push([column as u32, group as u32]);
                    (awake, covered) = (awake & !(bits as u64), (bits >> 64) as u64);
                    (top, bottom) = (top.min(group), bottom.max(group));
                }
            }
        }
        Some([[self.windows.first()?[0] as usize, top], [self.windows.last()?[0] as usize, bottom]])
    }

    /// Gives each live cell of `area`, or of the whole arena, in no particular order.
    pub fn each_cell(&mut self, area: Option<Rect>, mut visit: impl FnMut(Point)) {
        self.note_awake_as_used();
        let whole = Rect::new(0, 0, (self.size[0] * WORD_CELLS) as u64, (self.size[1] * FOLDS) as u64);
        let Some(area) = area.map_or(whole, |area| area.moved(Point::default() - self.corner)).intersection(whole)
        else {
            return;
        };
        let groups = area.y / FOLDS as i64..(area.bottom() as u64).div_ceil(FOLDS as u64) as i64;
        let columns = self.used.columns.start.max(area.x as usize / WORD_CELLS)
            ..self.used.columns.end.min((area.right() as usize).div_ceil(WORD_CELLS));
        for (column, band) in columns.flat_map(|column| self.used.bands.clone().map(move |band| (column, band))) {
            let first = 64 * band as i64;
            let wanted = bits::low(groups.end - first) & !bits::low(groups.start - first);
            for group in bits::ones(self.used.get(column, band) & wanted).map(|bit| 64 * band + bit as usize) {
                // Two words side by side take one loop, and the ends of such short loops are hard to predict.
                for fold in [0, 2] {
                    let word = |fold: usize| u64::from(self.cells[0][(column * FOLDS + fold) * self.stride + group]);
                    for bit in bits::ones(word(fold) | word(fold + 1) << 32).map(|bit| bit as usize) {
                        let (x, y) = (column * WORD_CELLS + bit % 32 - FOLDS, group * FOLDS + fold + bit / 32);
                        let cell = Point::new(x as i64, y as i64);
                        if area.contains(cell) {
                            visit(cell + self.corner);
                        }
                    }
                }
            }
        }
    }
}
