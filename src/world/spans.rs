//! Cells as pieces of rows in reading order: about a bit a cell where dense, and nothing where empty.

use std::ops::Range;

use super::{Point, Rect, bits};
use crate::error::Result;
use crate::memory::{Lease, Ledger};

/// A piece of a row, packed as in [`bits`].
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    pub start: Point,
    pub words: &'a [u64],
}

impl Span<'_> {
    pub fn bounds(self) -> Option<Rect> {
        let live = bits::extent(self.words)?;
        Some(Rect::new(self.start.x + live.start, self.start.y, live.end.abs_diff(live.start), 1))
    }

    pub fn live_cells(self) -> impl Iterator<Item = Point> {
        let words = self.words.iter().zip(0..);
        words.flat_map(move |(&w, i)| bits::ones(w).map(move |bit| self.start + Point::new(i * 64 + i64::from(bit), 0)))
    }
}

/// Takes spans in reading order: a pattern being built, or a file being written.
pub trait SpanSink {
    fn push(&mut self, span: Span<'_>) -> Result<()>;
}

impl<F: FnMut(Span<'_>) -> Result<()>> SpanSink for F {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        self(span)
    }
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    start: Point,
    first_word: usize,
}

#[derive(Debug, Default)]
pub struct Spans {
    pieces: Vec<Piece>,
    words: Vec<u64>,
    lease: Lease,
}

impl Spans {
    /// A gap of this many empty words costs as much as starting a new piece.
    const GAP_WORDS: i64 = 3;

    pub fn new(ledger: &Ledger) -> Self {
        Self { lease: ledger.lease(), ..Self::default() }
    }

    /// `points` are the live cells, in any order.
    pub fn from_points(mut points: Vec<Point>, ledger: &Ledger) -> Result<Self> {
        points.sort_unstable_by_key(|point| (point.y, point.x));
        let mut spans = Self::new(ledger);
        points.into_iter().try_for_each(|point| spans.push_word(point, 1))?;
        Ok(spans)
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.pieces[..]) + size_of_val(&self.words[..])) as u64
    }

    /// Adds 64 cells from `at`, which must not come before the last word added.
    #[inline]
    pub fn push_word(&mut self, at: Point, word: u64) -> Result<()> {
        if word == 0 {
            return Ok(());
        }
        let length = self.words.len();
        let near = |piece: &&Piece| {
            piece.start.y == at.y && (at.x - piece.start.x) >> 6 <= (length - piece.first_word) as i64 + Self::GAP_WORDS
        };
        let piece = self.pieces.last().filter(near).copied().unwrap_or_else(|| {
            let piece = Piece { start: at, first_word: length };
            self.pieces.push(piece);
            piece
        });
        let offset = at.x - piece.start.x;
        let (index, wide) = (piece.first_word + (offset >> 6) as usize, u128::from(word) << (offset & 63));
        let needed = index + 1 + usize::from(wide >> 64 != 0);
        self.make_room(needed.saturating_sub(length) as u64)?;
        self.words.resize(needed.max(length), 0);
        self.words[index] |= wide as u64;
        self.words[needed - 1] |= (wide >> 64) as u64;
        Ok(())
    }

    /// Adds the live cells `columns` of row `y`.
    pub fn push_run(&mut self, y: i64, columns: Range<i64>) -> Result<()> {
        self.make_room(columns.end.abs_diff(columns.start) / 64)?;
        columns.clone().step_by(64).try_for_each(|x| self.push_word(Point::new(x, y), bits::low(columns.end - x)))
    }

    /// Leases and reserves the memory for `words` more words.
    #[inline]
    fn make_room(&mut self, words: u64) -> Result<()> {
        self.lease.cover(u128::from(self.bytes()) + u128::from(words) * 8, "the pattern")?;
        if self.words.capacity() - self.words.len() < words as usize {
            self.words.reserve_exact((words as usize + 16).max(self.words.len() / 4));
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = Span<'_>> {
        self.rows(i64::MIN..i64::MAX)
    }

    pub fn rows(&self, rows: Range<i64>) -> impl Iterator<Item = Span<'_>> {
        let position = |y: i64| self.pieces.partition_point(|piece| piece.start.y < y);
        (position(rows.start)..position(rows.end)).map(|index| {
            let end = self.pieces.get(index + 1).map_or(self.words.len(), |next| next.first_word);
            Span { start: self.pieces[index].start, words: &self.words[self.pieces[index].first_word..end] }
        })
    }
}

impl SpanSink for Spans {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        (span.words.iter().zip(0..)).try_for_each(|(&word, i)| self.push_word(span.start + Point::new(i * 64, 0), word))
    }
}
