//! Gathers neighbouring tiles into blocks for the dense kernel, which suits a busy area.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::scattered::Due;
use super::tiles::{Place, Tile, TileCells, TileMap};
use crate::engine::cpu::kernel::{self, DEPTH, Kernel, LEAD, MOST_WORDS, Row, STRIPE_ROWS, Sink, Source};
use crate::engine::sleep::PassKind;
use crate::platform::hints::prefetch;
use crate::world::Rect;

const _: () = assert!(STRIPE_ROWS == 64, "a stripe is stored as a row of tiles");

fn place_of(tiles: &[Tile], due: &Due) -> Place {
    tiles[due.index() as usize].place
}

/// The box round some tiles, counted in tiles.
fn bounds(tiles: &[Tile], due: &[Due]) -> Rect {
    let places = due.iter().map(|due| place_of(tiles, due)).map(|place| Rect::new(place.x, place.y, 1, 1));
    places.reduce(Rect::union).unwrap_or_default()
}

/// Sorts the tiles into blocks, each in reading order. Returns the number in each, and what a generation of all of them
/// would cost, in the units of [`Kernel::row_cost`].
pub fn plan(kernel: &Kernel, tiles: &[Tile], due: &mut [Due], threads: usize) -> (Vec<usize>, u64) {
    let band_rows = kernel::rows_in_a_job((due.len() * 64 / MOST_WORDS) as u64, threads) as i64 / 64;
    let place = |due: &Due| place_of(tiles, due);
    let band = |due: &Due| place(due).y.div_euclid(band_rows);
    due.sort_by_cached_key(|due| (band(due), place(due).x));
    let (mut lengths, mut cost) = (Vec::new(), 0);
    // A narrow gap is cheaper to step than to put a rim round.
    for mut row in due.chunk_by_mut(|a, b| band(a) == band(b) && place(b).x - place(a).x <= 2) {
        while let Some(left) = row.first().map(|first| place(first).x) {
            let length = row.partition_point(|due| place(due).x - left < MOST_WORDS as i64);
            let columns = row.split_off_mut(..length).expect("the length is within the row");
            columns.sort_by_cached_key(place);
            for block in columns.chunk_by(|a, b| place(b).y - place(a).y <= 1) {
                let area = bounds(tiles, block);
                cost += (area.height * 64 + DEPTH as u64) * kernel.row_cost(area.width as usize) as u64;
                lengths.push(block.len());
            }
        }
    }
    (lengths, cost)
}

/// Writes each tile of one block to its place in `targets`.
pub fn step(kernel: &Kernel, pass: PassKind, plane: TileMap<'_>, due: &mut [Due], targets: &mut [&mut TileCells]) {
    let area = bounds(plane.tiles, due);
    let cells = Place::each(area.grown(1)).map(|place| &plane.cells[plane.at(place) as usize]).collect();
    let mut sink = Targets { plane, area, due, targets, next: 0, vectors: kernel.vectors };
    kernel.step_block(&Block { cells, area }, pass, &mut sink);
}

struct Block<'a> {
    /// The block's tiles with a ring of their neighbours, in reading order.
    cells: Vec<&'a TileCells>,
    area: Rect,
}

impl<'a> Block<'a> {
    /// The tiles that hold a row of the block, which may be in the ring.
    fn tiles_at(&self, y: i64) -> &[&'a TileCells] {
        let width = self.words() + 2;
        self.cells.chunks(width).nth(((y + 64) >> 6) as usize).unwrap_or_default()
    }
}

impl Source for Block<'_> {
    fn words(&self) -> usize {
        self.area.width as usize
    }

    fn rows(&self) -> usize {
        self.area.height as usize * 64
    }

    fn load(&self, mut first: i64, generations: usize, mut rows: &mut [Row]) {
        while !rows.is_empty() {
            let top = first.rem_euclid(64) as usize;
            let part = rows.split_off_mut(..rows.len().min(64 - top)).expect("the part is within the rows");
            for (pair, word) in self.tiles_at(first).windows(2).zip(LEAD..LEAD + MOST_WORDS + 1) {
                for ((row, left), right) in part.iter_mut().zip(&pair[0].rows[top..]).zip(&pair[1].rows[top..]) {
                    // A full pass's shift is a constant, which makes it much quicker.
                    row[word] = if generations == DEPTH {
                        left >> DEPTH | right << (64 - DEPTH)
                    } else {
                        left >> generations | right << (64 - generations)
                    };
                }
            }
            first += part.len() as i64;
        }
    }

    /// A tile's rows lie together, so for each of `rows` this fetches a share of the whole row of tiles.
    fn prefetch(&self, rows: Range<usize>) {
        for y in rows.filter(|y| y % 2 == 0) {
            self.tiles_at(y as i64).get(y % 64 / 2).into_iter().for_each(|cells| prefetch_tile(cells));
        }
    }
}

fn prefetch_tile(cells: &TileCells) {
    cells.rows.iter().step_by(8).for_each(prefetch);
}

struct Targets<'a, 'b> {
    plane: TileMap<'a>,
    area: Rect,
    due: &'a mut [Due],
    targets: &'a mut [&'b mut TileCells],
    /// The first of `due` that has not been stored.
    next: usize,
    vectors: Level,
}

impl Targets<'_, '_> {
    /// Stores the row of tiles at row `first` of the block. `word` takes a column of tiles and a row of cells.
    #[inline(always)]
    fn store_with(&mut self, first: usize, word: impl Fn(usize, usize) -> u64) {
        for (due, target) in self.due[self.next..].iter_mut().zip(&mut self.targets[self.next..]) {
            let place = place_of(self.plane.tiles, due);
            if place.y != self.area.y + first as i64 / 64 {
                break;
            }
            let mut rows = [0; 64];
            rows.iter_mut().enumerate().for_each(|(y, row)| *row = word((place.x - self.area.x) as usize, y));
            due.changed = target.set(&rows, &self.plane.cells[due.index() as usize].rows);
            self.next += 1;
        }
    }
}

impl Sink for Targets<'_, '_> {
    fn store(&mut self, first: usize, rows: &mut [Row]) {
        let rows = &rows[..64];
        dispatch!(self.vectors, _ => self.store_with(first, |x, y| rows[y][LEAD + 1 + x]));
    }

    fn store_empty(&mut self, rows: Range<usize>) {
        if !rows.is_empty() {
            dispatch!(self.vectors, _ => self.store_with(rows.start, |_, _| 0));
        }
    }

    fn prefetch(&self, rows: Range<usize>) {
        for y in rows.filter(|y| y % 2 == 0) {
            self.targets.get(self.next + y % 64 / 2).into_iter().for_each(|cells| prefetch_tile(cells));
        }
    }
}
