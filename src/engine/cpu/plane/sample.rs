//! Measures the live cells and the changing cells in each block of a view. Blocks are counted from the origin.

use fearless_simd::{Level, dispatch};

use super::marks::Marks;
use super::place::Place;
use super::read::{self, quarters, runs};
use super::scattered::{self, Due};
use super::tiles::{Index, MISSING, TileCells, Tiles};
use crate::engine::Workers;
use crate::engine::cpu::count::count_blocks;
use crate::engine::cpu::kernel::Kernel;
use crate::engine::sleep::PassKind;
use crate::world::{Activity, Point, Rect, Share, View};

/// From this level on, blocks are added up from the tiles' summaries.
const FAR_LEVEL: u32 = 5;

/// The empty blocks that are kept round the live ones, for births, and for a theme's glow and trails.
const MARGIN: u64 = 64;

pub struct Sampler<'a> {
    tiles: &'a mut Tiles,
    workers: &'a Workers,
    vectors: Level,
    /// The blocks in view that live cells are in or near.
    pub blocks: Rect,
    level: u32,
    /// The tiles in and next to those blocks.
    near: Vec<Index>,
}

impl<'a> Sampler<'a> {
    /// `None` if nothing is in view.
    pub fn new(tiles: &'a mut Tiles, view: View, workers: &'a Workers, vectors: Level) -> Option<Self> {
        // Blocks at the edge of the view are counted whole.
        let everything = Rect::new(-(1 << 61), -(1 << 61), 1 << 62, 1 << 62);
        let (seen, level) = (blocks_over(view.area.intersection(everything)?, view.level), view.level);
        let cells =
            |block: i64| (i128::from(block) << level).clamp(everything.x.into(), everything.right().into()) as i64;
        let (x, y) = (cells(seen.x), cells(seen.y));
        let area = Rect::new(x, y, cells(seen.right()).abs_diff(x), cells(seen.bottom()).abs_diff(y));
        let near = tiles.within(Some(area.grown(Activity::LOOK_AHEAD.into())));
        let live = near.iter().filter(|&&index| tiles.cells[index as usize].live_rows != 0);
        let corners = live.map(|&index| tiles.tiles[index as usize].place.corner());
        let live = corners.map(|corner| Rect::new(corner.x, corner.y, 64, 64)).reduce(Rect::union)?;
        let blocks = blocks_over(live, level).grown(MARGIN).intersection(seen)?;
        Some(Self { tiles, workers, vectors, blocks, level, near })
    }

    /// What `measure` makes of each block's population.
    pub fn live<T: Clone + Default + Send>(&mut self, measure: impl Fn(u64) -> T + Sync) -> Vec<T> {
        if self.level >= FAR_LEVEL {
            read::recount(self.tiles, &self.near, self.workers, self.vectors);
            let tiles = self.near.iter().map(|&index| &self.tiles.tiles[index as usize]);
            return self.add_up(tiles.map(|tile| (tile.place, tile.summary.populations)), measure);
        }
        let tiles = self.near.iter().map(|&index| (self.tiles.tiles[index as usize].place, index));
        let rows_of =
            |run: &[(Place, Index)]| run.iter().map(|&(_, index)| self.tiles.cells[index as usize].rows).collect();
        self.count_afresh(tiles.collect(), rows_of, measure)
    }

    /// The share of each block that `pass` would change. `previewed` is the pass that the summaries were made with.
    pub fn changing(&mut self, kernel: &Kernel, pass: PassKind, previewed: &mut Option<PassKind>) -> Vec<Share> {
        let level = self.level;
        let share = |count: u64| Share::of(count as f32, level);
        let mut spots = self.missing_neighbours();
        let spot =
            |tiles: &Tiles, index: Index| (tiles.tiles[index as usize].place, tiles.tiles[index as usize].around);
        if level < FAR_LEVEL {
            spots.extend(self.near.iter().map(|&index| spot(self.tiles, index)));
            return self.count_afresh(spots, |run| preview(kernel, pass, &self.tiles.cells, run), share);
        }
        self.tiles.expire_previews(previewed.replace(pass) != Some(pass));
        let missing = spots.len();
        let stale = self.near.iter().filter(|&&index| !self.tiles.tiles[index as usize].summary.is_previewed);
        spots.extend(stale.map(|&index| spot(self.tiles, index)));
        let (mut counts, cells) = (vec![[0; 4]; spots.len()], &self.tiles.cells);
        self.workers.each(spots.chunks(128).zip(counts.chunks_mut(128)).collect(), |(spots, counts)| {
            let changes = preview(kernel, pass, cells, spots);
            dispatch!(self.vectors, _ => {
                for (count, rows) in counts.iter_mut().zip(&changes) {
                    *count = quarters(rows);
                }
            });
        });
        for ((_, around), &changing) in spots.iter().zip(&counts).skip(missing) {
            let summary = &mut self.tiles.tiles[around[4] as usize].summary;
            (summary.changing, summary.is_previewed) = (changing, true);
        }
        let tiles = self.near.iter().map(|&index| &self.tiles.tiles[index as usize]);
        let beyond = spots.iter().map(|&(place, _)| place).zip(counts).take(missing);
        self.add_up(tiles.map(|tile| (tile.place, tile.summary.changing)).chain(beyond), share)
    }

    /// The places that have no tile, but where cells could be born. Each comes with the tiles round it.
    fn missing_neighbours(&mut self) -> Vec<(Place, [Index; 9])> {
        read::recount(self.tiles, &self.near, self.workers, self.vectors);
        let tiles = self.near.iter().map(|&index| &self.tiles.tiles[index as usize]);
        let at_edge = tiles.filter(|tile| !tile.summary.live.is_empty() && tile.around.contains(&MISSING));
        let mut places = Vec::new();
        for tile in at_edge {
            let sides =
                tile.summary.live.spread(Activity::LOOK_AHEAD).filter(|&(side, _)| tile.around[side] == MISSING);
            places.extend(sides.map(|(side, _)| tile.place.beside(side)));
        }
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|place| (place, self.tiles.around(place))).collect()
    }

    /// Adds up the counts of tiles' quarters.
    fn add_up<T>(&self, tiles: impl Iterator<Item = (Place, [u16; 4])>, measure: impl Fn(u64) -> T) -> Vec<T> {
        let (blocks, mut sums) = (self.blocks, vec![0; self.blocks.cells() as usize]);
        for (place, counts) in tiles {
            for (count, quarter) in counts.into_iter().zip(0..) {
                let cell = place.corner() + Point::new(quarter % 2 * 32, quarter / 2 * 32);
                let block = Point::new(cell.x >> self.level, cell.y >> self.level);
                if blocks.contains(block) {
                    sums[((block.y - blocks.y) * blocks.width as i64 + block.x - blocks.x) as usize] +=
                        u64::from(count);
                }
            }
        }
        sums.into_iter().map(measure).collect()
    }

    /// Counts the set bits of the rows that `rows_of` gives for each run of tiles.
    fn count_afresh<S: Sync, T: Clone + Default + Send>(
        &self,
        mut tiles: Vec<(Place, S)>,
        rows_of: impl Fn(&[(Place, S)]) -> Vec<[u64; 64]> + Sync,
        measure: impl Fn(u64) -> T + Sync,
    ) -> Vec<T> {
        let (blocks, level, side, vectors) = (self.blocks, self.level, 64 >> self.level, self.vectors);
        let blocks_of = |run: &[(Place, S)]| {
            Rect::new(run[0].0.x * side, run[0].0.y * side, run.len() as u64 * side as u64, side as u64)
        };
        tiles.retain(|tile| blocks_of(std::slice::from_ref(tile)).intersection(blocks).is_some());
        tiles.sort_unstable_by_key(|&(place, _)| place);
        let (width, mut all) = (blocks.width as usize, vec![T::default(); blocks.cells() as usize]);
        let (mut rest, mut rest_y) = (&mut all[..], blocks.y);
        let jobs = tiles.chunk_by(|(a, _), (b, _)| a.y == b.y).filter_map(|band| {
            let part = blocks_of(&band[..1]).intersection(blocks)?;
            rest.split_off_mut(..(part.y - std::mem::replace(&mut rest_y, part.bottom())) as usize * width)?;
            Some((band, rest.split_off_mut(..part.height as usize * width)?))
        });
        self.workers.for_cells(tiles.len() as u64 * 64 * 64).each(jobs.collect(), |(band, out)| {
            for (run, part) in runs(band).filter_map(|run| Some((run, blocks_of(run).intersection(blocks)?))) {
                let (tiles, first) = (rows_of(run), part.origin() - blocks_of(run).origin());
                let (mut words, mut counts) = (Vec::new(), vec![0; part.width as usize]);
                for (out, row) in out.chunks_mut(width).zip(first.y as usize..) {
                    words.clear();
                    (row << level..(row + 1) << level).for_each(|y| words.extend(tiles.iter().map(|rows| rows[y])));
                    if words.iter().all(|&word| word == 0) {
                        continue;
                    }
                    dispatch!(vectors, _ => count_blocks(words.chunks(run.len()), level, first.x as usize, &mut counts));
                    let out = out[(part.x - blocks.x) as usize..].iter_mut();
                    out.zip(&counts).for_each(|(out, &count)| *out = measure(count.into()));
                }
            }
        });
        all
    }
}

/// The blocks of side `2^level` that an area touches.
fn blocks_over(area: Rect, level: u32) -> Rect {
    let (x, y) = (area.x >> level, area.y >> level);
    Rect::new(x, y, ((area.right() - 1) >> level).abs_diff(x) + 1, ((area.bottom() - 1) >> level).abs_diff(y) + 1)
}

/// For each place, the cells that a pass would change.
fn preview(kernel: &Kernel, pass: PassKind, cells: &[TileCells], spots: &[(Place, [Index; 9])]) -> Vec<[u64; 64]> {
    // All of `later` is out of date, so every row counts as changed.
    let mut due: Vec<_> =
        spots.iter().map(|&(_, around)| Due { around, awake: Marks::ALL, changed: Marks::ALL }).collect();
    let mut later = vec![TileCells::EMPTY; spots.len()];
    scattered::step(kernel, pass, cells, &mut due, &mut later.iter_mut().collect::<Vec<_>>());
    let now = due.iter().map(|due| &cells[due.index() as usize]);
    now.zip(later).map(|(now, later)| std::array::from_fn(|y| now.rows[y] ^ later.rows[y])).collect()
}
