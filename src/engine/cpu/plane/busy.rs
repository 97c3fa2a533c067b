//! Gathers neighbouring tiles into blocks for the dense kernel, which suits a busy area.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::place::Place;
use super::scattered::Due;
use super::tiles::{Tile, TileCells, TileMap};
use crate::engine::cpu::kernel::{self, DEPTH, Kernel, LEAD, MOST_WORDS, ROW_WORDS, Row, STRIPE_ROWS, Sink, Source};
use crate::engine::sleep::PassKind;
use crate::platform::hints::prefetch;
use crate::world::Rect;

const _: () = assert!(STRIPE_ROWS == 64, "a stripe is stored as a row of tiles");

fn place_of(tiles: &[Tile], due: &Due) -> Place {
    tiles[due.index() as usize].place
}

/// The box round some places, counted in tiles.
fn bounds(places: impl Iterator<Item = Place>) -> Rect {
    places.map(|place| Rect::new(place.x, place.y, 1, 1)).reduce(Rect::union).unwrap_or_default()
}

/// Sorts the tiles into blocks, each in reading order. Returns the number in each, and what a generation of all of them
/// would cost, in the units of [`Kernel::row_cost`].
pub fn plan(kernel: &Kernel, tiles: &[Tile], due: &mut Vec<Due>, threads: usize) -> (Vec<usize>, u64) {
    let band_shift = (kernel::rows_in_a_job((due.len() * 64 / MOST_WORDS) as u64, threads) / 64).ilog2();
    let band = |place: &Place| place.y >> band_shift;
    let mut order: Vec<(Place, u32)> = due.iter().map(|due| place_of(tiles, due)).zip(0..).collect();
    // Tiles that were added together are in long sorted runs, which a stable sort makes use of.
    order.sort_by_key(|(place, _)| (band(place), place.x));
    let (mut lengths, mut cost) = (Vec::new(), 0);
    // A narrow gap is cheaper to step than a halo on each side of it would be.
    for mut row in order.chunk_by_mut(|(a, _), (b, _)| band(a) == band(b) && b.x - a.x <= 2) {
        while let Some(left) = row.first().map(|(first, _)| first.x) {
            let length = row.partition_point(|(place, _)| place.x - left < MOST_WORDS as i64);
            let columns = row.split_off_mut(..length).expect("the length is within the row");
            columns.sort_by_key(|(place, _)| place.y);
            for block in columns.chunk_by(|(a, _), (b, _)| b.y - a.y <= 1) {
                let area = bounds(block.iter().map(|&(place, _)| place));
                cost += (area.height * 64 + DEPTH as u64) * kernel.row_cost(area.width as usize) as u64;
                lengths.push(block.len());
            }
        }
    }
    *due = order.iter().map(|&(_, position)| due[position as usize]).collect();
    (lengths, cost)
}

/// Writes each tile of one block to its place in `targets`.
pub fn step(kernel: &Kernel, pass: PassKind, plane: TileMap<'_>, due: &mut [Due], targets: &mut [&mut TileCells]) {
    let area = bounds(due.iter().map(|due| place_of(plane.tiles, due)));
    let cells = Place::each(area.grown(1)).map(|place| &plane.cells[plane.at(place) as usize]).collect();
    let mut sink = Targets { plane, area, due, targets, next: 0, vectors: kernel.vectors };
    kernel.step_block(&Block { cells, area, vectors: kernel.vectors }, pass, &mut sink);
}

struct Block<'a> {
    /// The block's tiles with a ring of their neighbours, in reading order.
    cells: Vec<&'a TileCells>,
    area: Rect,
    vectors: Level,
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
            for (cells, word) in self.tiles_at(first).iter().zip(LEAD - 1..LEAD + ROW_WORDS) {
                part.iter_mut().zip(&cells.rows[top..]).for_each(|(row, &cells)| row[word] = cells);
            }
            dispatch!(self.vectors, _ => shift(part, self.words() + 1, generations));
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

/// Moves the cells that start a word before each row's own up by `64 - generations`, in the first `words` or more.
#[inline(always)]
fn shift(rows: &mut [Row], words: usize, generations: usize) {
    for start in (LEAD..LEAD + words.min(ROW_WORDS)).step_by(8).rev() {
        for row in &mut *rows {
            let (cells, mut shifted) = (&row[start - 1..][..9], [0; 8]);
            for i in 0..8 {
                shifted[i] = cells[i] >> generations | cells[i + 1] << (64 - generations);
            }
            row[start..][..8].copy_from_slice(&shifted);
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
