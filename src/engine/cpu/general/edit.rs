//! Edits, and adding cells. Room is made first, so a change that runs out of memory changes no cell.

use rustc_hash::FxHashSet;

use super::pass::Passes;
use super::sheet::{Coding, Sheet};
use super::tiles::{Layout, Place, Tile, Tiles};
use crate::engine::Workers;
use crate::error::Result;
use crate::progress::Progress;
use crate::world::{Cells, Edit, Paint, Point, Rect, Span, SpanSink, planes};

/// Changes tiles, and tells the passes where.
pub struct Editor<'a> {
    pub tiles: &'a mut Tiles,
    pub passes: &'a mut Passes,
}

/// `part` is what the edit covers of this tile and of the board.
fn edit_part(cells: &mut Sheet, part: Rect, edit: &Edit) {
    let left = cells.origin.x;
    if cells.coding == Coding::Bytes {
        for start in (part.y..part.bottom()).map(|y| Point::new(part.x, y)) {
            let first = cells.place_of(start, 0).0;
            edit.apply_to_states(start, &mut cells.bytes[first..][..part.width as usize]);
        }
    } else {
        let mut rows = cells.row_of_planes();
        for y in part.y..part.bottom() {
            cells.read_planes(y, &mut rows);
            edit.apply_to_planes(Point::new(left, y), (part.right() - left) as u64, &mut rows);
            cells.write_planes(y, &mut rows);
        }
    }
}

impl Editor<'_> {
    pub fn apply(&mut self, edit: &Edit, workers: &Workers, progress: Progress<'_>) -> Result<()> {
        let Some(area) = self.tiles.on_board(edit.area) else { return Ok(()) };
        self.passes.free_caches(self.tiles);
        let places: Vec<Place> = match &edit.paint {
            Paint::Fill(0) => self.tiles.within(Some(area)),
            Paint::Add(bitmap) => {
                let mut places = FxHashSet::default();
                bitmap.spans().try_for_each(|span| self.note_places(span, &mut places))?;
                places.into_iter().collect()
            }
            _ => {
                self.tiles.make_room(self.tiles.places_of(area.checked()?).cells())?;
                self.tiles.parts_of(area).map(|(place, _)| place).collect()
            }
        };
        let mut edited: Vec<(Place, Rect, Option<Tile>)> = Vec::new();
        for place in places {
            let Some(part) = self.tiles.area_of(place).intersection(area) else { continue };
            self.passes.note_change(place, part);
            edited.push((place, part, self.tiles.map.remove(&place)));
        }
        let (tiles, cells) = (&*self.tiles, area.cells().min(1 << 40) as u64);
        let outcome = workers.in_waves(edited.iter_mut().collect(), 8 * cells, progress, |(place, part, tile)| {
            let whole = tiles.area_of(*place);
            let mut cells = tile.take().map_or_else(|| tiles.empty.clone(), |tile| tile.cells);
            cells.origin = whole.origin();
            edit_part(&mut cells, *part, edit);
            *tile = (!cells.is_empty(part.y)).then_some(Tile { cells, summary: None });
        });
        self.tiles.map.extend(edited.into_iter().filter_map(|(place, _, tile)| Some((place, tile?))));
        self.tiles.give_back(0);
        outcome
    }

    /// Adds cells on the plane.
    pub fn add(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        self.passes.free_caches(self.tiles);
        // These bounds let a huge tree be refused before it is expanded. No more than nine of its squares touch a tile.
        let Layout { width, height, .. } = self.tiles.layout;
        let by_squares = cells.live_squares(width.max(height).ilog2() as u8)?.unwrap_or(0) / 9;
        self.tiles.make_room(by_squares.max(cells.census().population / u128::from(width * height)))?;
        let mut places = FxHashSet::default();
        cells.send(&mut |span: Span<'_>| self.note_places(span, &mut places), &|done| progress(done / 2.0))?;
        cells.send(self, &|done| progress(0.5 + done / 2.0))
    }

    /// Makes room for the tiles in which a span has live cells, and lists them.
    fn note_places(&mut self, span: Span<'_>, places: &mut FxHashSet<Place>) -> Result<()> {
        for (word, x) in span.words.chunks(1).zip((span.start.x..).step_by(64)) {
            let live = Span { start: Point::new(x, span.start.y), words: word }.bounds();
            let live = live.and_then(|live| self.tiles.on_board(live));
            places.extend(live.into_iter().flat_map(|live| self.tiles.parts_of(live)).map(|(place, _)| place));
        }
        self.tiles.make_room(places.len() as u128)
    }
}

/// Adds cells that are on the board.
impl SpanSink for Editor<'_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        let read = |start: Point, states: &mut [u8]| {
            states.fill(0);
            planes::unpack(span.words[(start.x - span.start.x) as usize / 64], 0, states);
        };
        span.send_states(self, read)
    }

    fn push_states(&mut self, start: Point, states: &[u8]) -> Result<()> {
        // Tiles are rewritten 32 cells at a time.
        let skipped = (start.x - self.tiles.corner().x).rem_euclid(32) as usize;
        let (head, tail) = states.split_at(states.len().min(32 - skipped));
        let parts = std::iter::once((head, skipped)).chain(tail.chunks(32).map(|states| (states, 0)));
        for ((states, skipped), x) in parts.zip((start.x - skipped as i64..).step_by(32)) {
            if states.iter().all(|&state| state == 0) {
                continue;
            }
            let at = Point::new(x, start.y);
            let (place, mut row) = (self.tiles.places_of(Rect::cell(at)).origin(), [0; 32]);
            if !self.tiles.map.contains_key(&place) {
                self.tiles.make_room(1)?;
            }
            self.passes.note_change(place, Rect::new(x + skipped as i64, at.y, states.len() as u64, 1));
            let cells = self.tiles.cells_mut(place);
            cells.read_states(at, &mut row);
            row[skipped..].iter_mut().zip(states).for_each(|(old, &new)| *old = if new == 0 { *old } else { new });
            cells.write_states(at, &row);
        }
        Ok(())
    }
}
