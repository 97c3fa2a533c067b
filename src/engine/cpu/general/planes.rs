//! Steps Generations and History rules, and two-state rules on twisted grids, as circuits on planes of bits.
//!
//! Four tiles go through a pass side by side. With its halo each is 512 cells wide, and their rows are interleaved as in
//! `kernel/interleaved.rs`, so that a vector's west and east neighbours are the vectors beside it. As in
//! `kernel/block.rs`, a stripe of rows is loaded, taken through every generation and stored before the next starts, and the
//! stripes slant upwards.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::sheet::{Coding, Sheet};
use super::stepper::{Job, Stepper};
use super::symmetry::deadly_neighbours;
use super::tiles::{Layout, Tiles};
use crate::engine::cpu::kernel::{LEAD, Row, StateKernel, Stripe, fill_sides, interleave};
use crate::engine::sleep::PassKind;
use crate::rule::{Family, Rule};
use crate::world::{Point, Rect, bits};

const DEPTH: usize = 32;
const WIDTH: usize = 64 * WORDS - 2 * DEPTH;
const HEIGHT: usize = 512;
const STRIPE_ROWS: usize = 24;
/// The rows above a stripe that are still needed.
const KEPT_ROWS: usize = DEPTH + 2;
/// Rows in a plane of the scratch. The odd number to spare keeps the planes' rows in different cache sets.
const PLANE_ROWS: usize = KEPT_ROWS + STRIPE_ROWS + 3;
const TILES: usize = 4;
/// The words that a tile has in each row.
const WORDS: usize = 8;
/// Words in a vector, which is how far apart a cell and its west neighbour are.
const VECTOR: usize = 4;
const EMPTY: Row = [0; _];

pub fn layout(family: Family) -> Layout {
    const { assert!(WIDTH.is_multiple_of(64), "tiles of planes are edited and read in whole words") };
    let upper = family.upper_planes();
    let coding = Coding::Planes { upper, counts_odd: matches!(family, Family::History(_)) };
    Layout { coding, width: WIDTH as u64, height: HEIGHT as u64 }
}

pub struct PlaneStepper {
    coding: Coding,
    kernel: StateKernel,
    deadly_neighbours: usize,
    vectors: Level,
}

impl PlaneStepper {
    pub fn new(rule: Rule, vectors: Level) -> Self {
        let (coding, kernel) = (layout(rule.family()).coding, StateKernel::new(rule, vectors));
        Self { coding, kernel, deadly_neighbours: deadly_neighbours(rule.family()), vectors }
    }
}

impl Stepper for PlaneStepper {
    fn depth(&self) -> u32 {
        DEPTH as u32
    }

    fn batch(&self) -> usize {
        TILES
    }

    fn scratch_bytes(&self) -> usize {
        size_of::<Row>() * (self.coding.planes() + 3) * PLANE_ROWS
    }

    fn step(&self, tiles: &Tiles, pass: PassKind, jobs: &mut [Job], scratch: &mut [u8]) {
        let (room, rest) = bytemuck::cast_slice_mut(&mut scratch[..self.scratch_bytes()]).split_at_mut(PLANE_ROWS);
        let ((danger, cells), generations) = (rest.split_at_mut(PLANE_ROWS), pass.generations as usize);
        let rows =
            jobs.iter().map(|job| job.area.height as usize).max().unwrap_or(0).next_multiple_of(2) + 2 * generations;
        let is_crossed = |board: Rect| jobs.iter().any(|job| !board.encloses(job.area.grown(generations as u64)));
        let has_edge = tiles.dead_edges().is_some_and(is_crossed);
        let beside = std::array::from_fn(|lane| tiles.row_of_three(jobs.get(lane)?.place, DEPTH as u64));
        let mut run = Run {
            stepper: self,
            tiles,
            jobs,
            beside,
            generations,
            top: 0,
            cells,
            room,
            danger,
            has_edge,
            has_danger: false,
        };
        let mut stored = generations;
        for loaded in (0..rows).step_by(STRIPE_ROWS).map(|top| top..rows.min(top + STRIPE_ROWS)) {
            run.load(loaded.clone());
            // The last rows that are finished may still be looked at for danger.
            let end = loaded.end.saturating_sub(generations + if loaded.end == rows { 0 } else { 2 });
            let finished = stored..end.max(stored);
            for done in 0..generations {
                run.prefetch(done, loaded.end, finished.start);
                let stripe = loaded.start.saturating_sub(done + 1).max(done + 1)..loaded.end.saturating_sub(done + 1);
                if !stripe.is_empty() {
                    self.kernel.step(run.stripe(done, stripe), pass.odd ^ (done % 2 == 1));
                }
            }
            stored = finished.end;
            if !finished.is_empty() {
                run.store(finished);
            }
        }
    }
}

/// Puts rows of a tile, with a halo from those beside it, in a lane of the scratch.
fn join_rows([west, own, east]: [&[[u8; WIDTH / 8]]; 3], rows: &mut [Row], lane: usize) {
    const HALO: usize = DEPTH / 8;
    for (row, (own, (west, east))) in rows.iter_mut().zip(own.iter().zip(west.iter().zip(east))) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut row[LEAD + lane % TILES * WORDS..][..WORDS]);
        bytes[..HALO].copy_from_slice(&west[WIDTH / 8 - HALO..]);
        bytes[HALO..][..WIDTH / 8].copy_from_slice(own);
        bytes[HALO + WIDTH / 8..].copy_from_slice(&east[..HALO]);
    }
}

/// A pass over some tiles. Rows are counted from the top of their halos, unless they are the scratch's.
struct Run<'a> {
    stepper: &'a PlaneStepper,
    tiles: &'a Tiles,
    jobs: &'a mut [Job],
    /// For each job, its tile between those to its west and east, unless an edge cuts through them.
    beside: [Option<[&'a Sheet; 3]>; TILES],
    generations: usize,
    /// The first row of the present stripe. In the scratch it comes after the kept rows.
    top: usize,
    /// The live plane's buffer for odd generations, and then the planes as a tile has them.
    cells: &'a mut [Row],
    /// See [`Stripe`]. Each is used only if its flag is set.
    room: &'a mut [Row],
    danger: &'a mut [Row],
    has_edge: bool,
    has_danger: bool,
}

impl<'a> Run<'a> {
    fn in_scratch(&self, rows: Range<usize>) -> Range<usize> {
        rows.start + KEPT_ROWS - self.top..rows.end + KEPT_ROWS - self.top
    }

    /// A job's cells in the scratch, before they are interleaved or after that is undone.
    fn sheet(&self, job: &Job) -> Sheet<()> {
        let origin =
            job.area.origin() + Point::new(-(DEPTH as i64), self.top as i64 - (self.generations + KEPT_ROWS) as i64);
        let stride = size_of::<Row>();
        Sheet { coding: self.stepper.coding, origin, stride, plane_stride: PLANE_ROWS * stride, bytes: () }
    }

    fn bytes_of(cells: &mut [Row], lane: usize) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut cells[PLANE_ROWS..].as_flattened_mut()[LEAD + lane * WORDS..])
    }

    /// The part of `area` that is in some of the scratch's rows.
    fn part(sheet: &Sheet<()>, area: Rect, rows: &Range<usize>) -> Option<Rect> {
        Rect { y: sheet.origin.y + rows.start as i64, height: rows.len() as u64, ..area }.intersection(area)
    }

    fn interleave(&mut self, rows: &Range<usize>) {
        for plane in self.cells.chunks_mut(PLANE_ROWS).skip(1) {
            dispatch!(self.stepper.vectors, simd => interleave(simd, &mut plane[rows.clone()]));
        }
    }

    fn fill_sides(&mut self, plane: usize, rows: &Range<usize>) {
        let rows = &mut self.cells[(plane + 1) * PLANE_ROWS..][rows.start..=rows.end];
        dispatch!(self.stepper.vectors, simd => fill_sides(simd, rows));
    }

    /// Moves on to the next stripe.
    fn load(&mut self, rows: Range<usize>) {
        let masks = [(self.has_edge, &mut *self.room), (self.has_danger, &mut *self.danger)];
        let masks = masks.into_iter().filter_map(|(is_used, mask)| is_used.then_some(mask));
        for plane in self.cells.chunks_mut(PLANE_ROWS).chain(masks).filter(|_| rows.start > 0) {
            plane.copy_within(STRIPE_ROWS..=STRIPE_ROWS + KEPT_ROWS, 0);
        }
        self.top = rows.start;
        let rows = self.in_scratch(rows);
        for (lane, job) in self.jobs.iter().enumerate() {
            let sheet = self.sheet(job);
            let Some(part) = Self::part(&sheet, job.area.grown(self.generations as u64), &rows) else { continue };
            match self.beside[lane]
                .filter(|_| (job.area.y..job.area.bottom()).contains(&part.y) && part.bottom() <= job.area.bottom())
            {
                Some([west, own, east]) => {
                    let (first, count) = ((part.y - job.next.origin.y) as usize, part.height as usize);
                    for (index, plane) in self.cells.chunks_mut(PLANE_ROWS).skip(1).enumerate() {
                        let rows_of = |tile: &'a Sheet| &tile.bytes.as_chunks().0[index * HEIGHT + first..][..count];
                        join_rows(
                            [rows_of(west), rows_of(own), rows_of(east)],
                            &mut plane[rows.start..][..count],
                            lane,
                        );
                    }
                }
                None => self.tiles.gather(part, &mut sheet.with(Self::bytes_of(self.cells, lane))),
            }
        }
        self.interleave(&rows);
        self.fill_sides(0, &rows);
        self.mark_room(rows.clone());
        self.mark_danger(rows);
    }

    fn store(&mut self, rows: Range<usize>) {
        let rows = self.in_scratch(rows);
        if self.generations % 2 == 1 {
            self.cells.copy_within(rows.clone(), PLANE_ROWS + rows.start);
        }
        self.interleave(&rows);
        for lane in 0..self.jobs.len() {
            let (sheet, job) = (self.sheet(&self.jobs[lane]), &mut self.jobs[lane]);
            if let Some(part) = Self::part(&sheet, job.area, &rows) {
                job.next.copy(part.origin(), &sheet.with(Self::bytes_of(self.cells, lane)), part);
            }
        }
    }

    /// Each generation starts fetching a quarter of one tile's rows: first for the next store, and then for the next load.
    fn prefetch(&self, done: usize, next_load: usize, next_store: usize) {
        let (lane, skipped) = (done / 4 % TILES, done % 4 * STRIPE_ROWS / 4);
        let Some(job) = self.jobs.get(lane) else { return };
        let (tile, row) = match self.beside[lane] {
            _ if done < DEPTH / 2 => (&job.next, next_store),
            Some([_, own, _]) => (own, next_load),
            None => return,
        };
        tile.prefetch(job.area.y - self.generations as i64 + (row + skipped) as i64, STRIPE_ROWS / 4);
    }

    fn stripe(&mut self, done: usize, rows: Range<usize>) -> Stripe<'_> {
        let rows = self.in_scratch(rows);
        let (live, upper) = self.cells.split_at_mut(2 * PLANE_ROWS);
        let [old, new] = [done + 1, done].map(|buffer| buffer % 2 * PLANE_ROWS + rows.start);
        let (room, danger) =
            (self.has_edge.then(|| &self.room[rows.start..]), self.has_danger.then(|| &self.danger[rows.start..]));
        let upper = upper.get_mut(rows.start..).unwrap_or_default();
        Stripe { count: rows.len(), live, old, new, upper, plane_rows: PLANE_ROWS, room, danger }
    }

    /// Marks the cells that are within a board with dead edges, in the scratch's rows that were just `loaded`.
    fn mark_room(&mut self, loaded: Range<usize>) {
        let Some(board) = self.tiles.dead_edges().filter(|_| self.has_edge) else { return };
        for (lane, job) in self.jobs.iter().enumerate() {
            let (Point { x: left, y: top }, mut columns) = (self.sheet(job).origin, [0; WORDS]);
            bits::update(&mut columns, board.x - left..board.right() - left, |_, _| u64::MAX);
            for y in loaded.clone() {
                let words = if (board.y..board.bottom()).contains(&(top + y as i64)) { columns } else { [0; WORDS] };
                self.room[y][LEAD + lane * WORDS..][..WORDS].copy_from_slice(&words);
            }
        }
        dispatch!(self.stepper.vectors, simd => interleave(simd, &mut self.room[loaded]));
    }

    /// Under a History rule, marks the cells beside one in state 6, as far as the rows just `loaded` allow. That state has
    /// planes 1 and 3, and never changes.
    fn mark_danger(&mut self, loaded: Range<usize>) {
        let deadly = self.stepper.deadly_neighbours;
        if deadly == 0 {
            return;
        }
        let plane = |plane: usize| (plane + 1) * PLANE_ROWS;
        let both = |y: usize| {
            (LEAD..EMPTY.len()).fold(0, |any, at| any | self.cells[plane(1) + y][at] & self.cells[plane(3) + y][at])
        };
        if !self.has_danger {
            if dispatch!(self.stepper.vectors, _ => loaded.clone().all(|y| both(y) == 0)) {
                return;
            }
            self.danger.fill(EMPTY);
            self.has_danger = true;
        }
        let seen = loaded.start - 2..loaded.end;
        self.danger[seen.start + 1..].fill(EMPTY);
        [1, 3].into_iter().for_each(|plane| self.fill_sides(plane, &seen));
        for cell in (0..9).filter(|cell| deadly >> (8 - cell) & 1 == 1) {
            let [low, high] = [1, 3].map(|index| {
                &self.cells[plane(index) + seen.start + cell / 3..].as_flattened()[LEAD - VECTOR + cell % 3 * VECTOR..]
            });
            let danger = self.danger[seen.start + 1..seen.end - 1].as_flattened_mut().iter_mut().skip(LEAD);
            dispatch!(self.stepper.vectors, _ => danger.zip(low.iter().zip(high)).for_each(|(danger, (low, high))| *danger |= low & high));
        }
    }
}
