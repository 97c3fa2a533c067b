//! Edits, and adding cells. The tiles that are needed are added first, so one that runs out of memory changes no cell.

use fearless_simd::{Level, dispatch};

use super::marks::Marks;
use super::place::Place;
use super::tiles::{Tiles, pick_mut};
use crate::engine::Workers;
use crate::error::Result;
use crate::progress::{Progress, Ticker};
use crate::world::{Cells, Edit, Paint, Point, Span, bits};

pub fn apply(tiles: &mut Tiles, edit: &Edit, workers: &Workers, vectors: Level, progress: Progress<'_>) -> Result<()> {
    if edit.area.cells() == 0 {
        return Ok(());
    }
    if edit.can_add_cells() {
        let places = Place::all_in(edit.area.checked()?);
        if let Paint::Add(bitmap) = &edit.paint {
            bitmap.spans().try_for_each(|span| make_room(tiles, span))?;
            return bitmap.spans().try_for_each(|span| add_span(tiles, span));
        }
        tiles.check_room_for(places.cells())?;
        let mut ticker = Ticker::new(progress);
        for place in Place::each(places) {
            ticker.tick(|| (place.y - places.y) as f64 / places.height as f64)?;
            tiles.get_or_add(place)?;
        }
    }
    let indices = tiles.within(Some(edit.area));
    let mut changes = vec![Marks::default(); indices.len()];
    let mut cells = pick_mut(&mut tiles.cells, indices.iter().copied());
    let jobs = indices.chunks(64).zip(cells.chunks_mut(64).zip(changes.chunks_mut(64))).collect();
    workers.for_cells(indices.len() as u64 * 64 * 64).each(jobs, |(indices, (cells, changes))| {
        for ((&index, cells), changed) in indices.iter().zip(cells).zip(changes) {
            let (corner, old, mut rows) = (tiles.tiles[index as usize].place.corner(), cells.rows, cells.rows);
            rows.chunks_mut(1).zip(0..).for_each(|(row, y)| edit.apply(corner + Point::new(0, y), 64, row));
            *changed = dispatch!(vectors, _ => cells.set(&rows, &old));
        }
    });
    indices.into_iter().zip(changes).for_each(|(index, changed)| tiles.mark(index, changed));
    Ok(())
}

pub fn add(tiles: &mut Tiles, cells: &Cells, progress: Progress<'_>) -> Result<()> {
    tiles.check_room_for(least_tiles(cells)?)?;
    cells.send(&mut |span: Span<'_>| make_room(tiles, span), &|done| progress(done / 2.0))?;
    cells.send(&mut |span: Span<'_>| add_span(tiles, span), &|done| progress(0.5 + done / 2.0))
}

/// A bound that lets a huge tree be refused before it is expanded.
fn least_tiles(cells: &Cells) -> Result<u128> {
    // The tree's squares need not line up with the tiles, but at most four of them touch one tile.
    let by_squares = cells.live_squares(6)?.unwrap_or(0) / 4;
    Ok(by_squares.max(cells.census().population / (64 * 64)))
}

/// The words of tiles in which a span has live cells, each with its tile's place.
fn words_of(span: Span<'_>) -> impl Iterator<Item = (Place, u64)> {
    let (first, shift) = (Place::of(span.start), span.start.x & 63);
    let word = move |index: i64| (Place { x: first.x + index, ..first }, bits::window(span.words, 64 * index - shift));
    (0..=span.words.len() as i64).map(word).filter(|&(_, word)| word != 0)
}

fn make_room(tiles: &mut Tiles, span: Span<'_>) -> Result<()> {
    words_of(span).try_for_each(|(place, _)| tiles.get_or_add(place).map(drop))
}

pub fn add_span(tiles: &mut Tiles, span: Span<'_>) -> Result<()> {
    let y = span.start.y as usize % 64;
    for (place, word) in words_of(span) {
        let index = tiles.get_or_add(place)?;
        let cells = &mut tiles.cells[index as usize];
        cells.rows[y] |= word;
        cells.live_rows |= 1 << y;
        tiles.mark(index, Marks { rows: 1 << y, columns: word });
    }
    Ok(())
}
