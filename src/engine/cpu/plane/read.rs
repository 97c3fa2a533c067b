//! The plane's cells, as bitmaps, spans and counts.

use fearless_simd::{Level, dispatch};

use super::marks::span;
use super::place::Place;
use super::tiles::{Index, TileCells, Tiles, pick_mut};
use crate::engine::Workers;
use crate::error::Result;
use crate::progress::{Progress, Ticker, UNWATCHED};
use crate::world::{Bitmap, Census, Detail, Point, Rect, Span, SpanSink, bits};

/// The tiles in `area` that have live cells, in reading order.
fn live_tiles(tiles: &Tiles, area: Option<Rect>) -> Vec<(Place, &TileCells)> {
    let found =
        tiles.within(area).into_iter().map(|index| (tiles.tiles[index as usize].place, &tiles.cells[index as usize]));
    let mut live: Vec<_> = found.filter(|(_, cells)| cells.live_rows != 0).collect();
    live.sort_unstable_by_key(|&(place, _)| place);
    live
}

/// Splits tiles that are in reading order into runs that lie side by side.
pub fn runs<T>(tiles: &[(Place, T)]) -> impl Iterator<Item = &[(Place, T)]> {
    tiles.chunk_by(|(a, _), (b, _)| a.beside(5) == *b)
}

/// Row `y` of a run of tiles, with the cells outside `area` cleared. It is kept in `words`.
fn row_of<'a>(run: &[(Place, &TileCells)], y: u32, area: Option<Rect>, words: &'a mut Vec<u64>) -> Span<'a> {
    let start = run[0].0.corner() + Point::new(0, y.into());
    words.clear();
    if area.is_none_or(|area| (area.y..area.bottom()).contains(&start.y)) {
        words.extend(run.iter().map(|(_, cells)| cells.rows[y as usize]));
    }
    if let Some(area) = area {
        bits::update(words, 0..area.x - start.x, |_, _| 0);
        bits::update(words, area.right() - start.x..i64::MAX, |_, _| 0);
    }
    Span { start, words }
}

fn live_rows(run: &[(Place, &TileCells)]) -> u64 {
    run.iter().fold(0, |rows, (_, cells)| rows | cells.live_rows)
}

/// Sends the live cells in `area`, or all of them, in reading order.
pub fn send(tiles: &Tiles, area: Option<Rect>, out: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
    let (live, mut words, mut ticker, mut sent) = (live_tiles(tiles, area), Vec::new(), Ticker::new(progress), 0);
    for band in live.chunk_by(|(a, _), (b, _)| a.y == b.y) {
        let runs: Vec<_> = runs(band).map(|run| (run, live_rows(run))).collect();
        for y in bits::ones(live_rows(band)) {
            for (run, _) in runs.iter().filter(|&(_, rows)| rows >> y & 1 == 1) {
                ticker.tick(|| sent as f64 / live.len() as f64)?;
                out.push(row_of(run, y, area, &mut words))?;
            }
        }
        sent += band.len();
    }
    Ok(())
}

pub fn bitmap(tiles: &Tiles, area: Rect) -> Result<Bitmap> {
    let mut bitmap = Bitmap::new(area);
    let mut add = |span: Span<'_>| {
        bitmap.add(span);
        Ok(())
    };
    send(tiles, Some(area), &mut add, UNWATCHED).map(|()| bitmap)
}

/// Counts the cells afresh.
pub fn census(tiles: &Tiles, area: Option<Rect>, detail: Detail, workers: &Workers) -> Census {
    let live = live_tiles(tiles, area);
    let mut parts = vec![Census::default(); live.len().div_ceil(1024)];
    workers.each(live.chunks(1024).zip(&mut parts).collect(), |(tiles, part)| {
        let mut words = Vec::new();
        for run in runs(tiles) {
            let (rows, width) = (span(live_rows(run)), run.len());
            let mut all = Bitmap::new(
                Rect::new(0, rows.start.into(), 64 * width as u64, rows.len() as u64).moved(run[0].0.corner()),
            );
            for y in rows.map(|y| y as u32) {
                let Span { start, words } = row_of(run, y, area, &mut words);
                all.row_mut(start.y)[..words.len()].copy_from_slice(words);
            }
            *part = *part + Census::of(all.spans(), detail);
        }
    });
    parts.into_iter().fold(Census::default(), |sum, part| sum + part)
}

/// The population and bounds of the whole plane, from the tiles' summaries.
pub fn counts(tiles: &mut Tiles, workers: &Workers, vectors: Level) -> Census {
    recount(tiles, &tiles.within(None), workers, vectors);
    tiles.tiles.iter().filter(|tile| !tile.summary.live.is_empty()).fold(Census::default(), |sum, tile| {
        let (columns, rows) = (span(tile.summary.live.columns), span(tile.summary.live.rows));
        let bounds = Rect::new(columns.start.into(), rows.start.into(), columns.len() as u64, rows.len() as u64);
        let population = tile.summary.populations.iter().sum::<u16>().into();
        sum + Census { population, bounds: Some(bounds.moved(tile.place.corner())), ..Census::default() }
    })
}

/// Brings the populations in some tiles' summaries up to date.
pub fn recount(tiles: &mut Tiles, indices: &[Index], workers: &Workers, vectors: Level) {
    let stale: Vec<_> =
        indices.iter().copied().filter(|&index| !tiles.tiles[index as usize].summary.is_counted).collect();
    let (mut stale, cells) = (pick_mut(&mut tiles.tiles, stale.into_iter()), &tiles.cells);
    workers.each(stale.chunks_mut(1024).collect(), |tiles| {
        dispatch!(vectors, _ => {
            for tile in tiles {
                let (cells, summary) = (&cells[tile.around[4] as usize], &mut tile.summary);
                (summary.live, summary.populations, summary.is_counted) = (cells.live(), quarters(&cells.rows), true);
            }
        });
    });
}

/// The set bits in each 32×32 quarter of a tile, in reading order.
#[inline(always)]
pub fn quarters(rows: &[u64; 64]) -> [u16; 4] {
    let mut counts = [0; 4];
    for (half, counts) in rows.chunks_exact(32).zip(counts.chunks_exact_mut(2)) {
        counts[0] = half.iter().map(|&row| (row as u32).count_ones()).sum::<u32>() as u16;
        counts[1] = half.iter().map(|&row| (row >> 32).count_ones()).sum::<u32>() as u16;
    }
    counts
}
