//! A dense rectangle of cells: what engines exchange.

use serde::{Deserialize, Serialize};

use super::{Point, Rect, Span, SpanSink, bits, planes};
use crate::error::Result;

/// The cells of an area, row by row, packed as in [`bits`]. Bits past the width are zero.
///
/// Rows and spans are of the live cells, whatever their states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Bitmap {
    area: Rect,
    words: Vec<u64>,
    /// The upper [`planes`], as many as the states that have been set need.
    upper: Vec<Bitmap>,
}

/// A bitmap as it travels: its area, and each plane's words. Unlike a bitmap, this cannot nest without end.
#[derive(Serialize, Deserialize)]
struct Stored(Rect, Vec<Vec<u64>>);

impl From<Bitmap> for Stored {
    fn from(bitmap: Bitmap) -> Self {
        Self(bitmap.area, bitmap.planes().map(|plane| plane.words.clone()).collect())
    }
}

impl TryFrom<Stored> for Bitmap {
    type Error = &'static str;

    fn try_from(Stored(area, all): Stored) -> Result<Self, Self::Error> {
        let length = u128::from(area.width.div_ceil(64)) * u128::from(area.height);
        let fits = all.len() <= planes::MOST && all.iter().all(|words| words.len() as u128 == length);
        let mut all = all.into_iter().map(|words| Self { area, words, upper: Vec::new() });
        let first = all.next().filter(|_| fits).ok_or("a bitmap's words do not fit its area")?;
        Ok(Self { upper: all.collect(), ..first })
    }
}

impl Bitmap {
    /// Every cell is dead. The caller keeps the area small, by using [`Rect::chunks`] or by checking the budget.
    pub fn new(area: Rect) -> Self {
        Self { area, words: vec![0; (area.width.div_ceil(64) * area.height) as usize], upper: Vec::new() }
    }

    #[cfg(test)]
    pub fn from_fn(area: Rect, mut is_live: impl FnMut(Point) -> bool) -> Self {
        let mut bitmap = Self::new(area);
        for y in area.y..area.bottom() {
            let row = bitmap.row_mut(y);
            for x in 0..area.width as usize {
                row[x / 64] |= u64::from(is_live(Point::new(area.x + x as i64, y))) << (x % 64);
            }
        }
        bitmap
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Words in a row.
    pub fn stride(&self) -> usize {
        self.area.width.div_ceil(64) as usize
    }

    pub fn row(&self, y: i64) -> &[u64] {
        self.rows(y..y + 1)
    }

    pub fn rows(&self, rows: std::ops::Range<i64>) -> &[u64] {
        let start_of = |y: i64| (y - self.area.y) as usize * self.stride();
        &self.words[start_of(rows.start)..start_of(rows.end)]
    }

    pub fn row_mut(&mut self, y: i64) -> &mut [u64] {
        let stride = self.stride();
        &mut self.words[(y - self.area.y) as usize * stride..][..stride]
    }

    #[cfg(feature = "mpi")]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[cfg(feature = "mpi")]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    pub fn get(&self, at: Point) -> bool {
        self.area.contains(at) && bits::window(self.row(at.y), at.x - self.area.x) & 1 == 1
    }

    /// Whether a cell may be in a state above 1.
    pub fn has_states(&self) -> bool {
        !self.upper.is_empty()
    }

    /// Each of the [`planes`], of which only the live cells count.
    pub fn planes(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.upper)
    }

    /// One of the [`planes`], which is made if there are too few.
    pub fn plane_mut(&mut self, plane: usize) -> &mut Self {
        while self.upper.len() < plane {
            self.upper.push(Self::new(self.area));
        }
        if plane == 0 { self } else { &mut self.upper[plane - 1] }
    }

    /// The highest state of a cell, or 1 if that is more.
    pub fn top_state(&self) -> u8 {
        let in_word = |index: usize| planes::top_state(self.upper.iter().map(|plane| plane.words[index]));
        self.upper.first().and_then(|_| (0..self.words.len()).map(in_word).max()).unwrap_or(1)
    }

    pub fn state(&self, at: Point) -> u8 {
        let mut state = [0];
        self.read_states(at, &mut state);
        state[0]
    }

    /// Gives the states of the cells from `start` rightwards. Those outside the area are 0.
    pub fn read_states(&self, start: Point, states: &mut [u8]) {
        states.fill(0);
        if !(self.area.y..self.area.bottom()).contains(&start.y) {
            return;
        }
        for (plane, row) in self.planes().map(|plane| plane.row(start.y)).enumerate() {
            for (states, x) in states.chunks_mut(64).zip((start.x - self.area.x..).step_by(64)) {
                planes::unpack(bits::window(row, x), plane, states);
            }
        }
    }

    /// Adds cells from `start` rightwards, where all are dead so far. Those outside the area are dropped.
    pub fn add_states(&mut self, start: Point, states: &[u8]) {
        for (states, x) in states.chunks(64).zip((start.x..).step_by(64)) {
            for plane in 0..planes::needed_for(states) {
                self.add_to_plane(plane, Span { start: Point::new(x, start.y), words: &[planes::pack(states, plane)] });
            }
        }
    }

    /// Adds to one of the [`planes`], which an empty span does not make.
    pub fn add_to_plane(&mut self, plane: usize, span: Span<'_>) {
        if span.words.iter().any(|&word| word != 0) {
            self.plane_mut(plane).add(span);
        }
    }

    /// Sends every live cell, with its state.
    pub fn send(&self, sink: &mut dyn SpanSink) -> Result<()> {
        if !self.has_states() {
            return self.spans().try_for_each(|span| sink.push(span));
        }
        self.spans().try_for_each(|span| span.send_states(sink, |start, states| self.read_states(start, states)))
    }

    /// Adds the live cells of `span` that fall within the area.
    pub fn add(&mut self, span: Span<'_>) {
        if (self.area.y..self.area.bottom()).contains(&span.start.y) {
            let shift = span.start.x - self.area.x;
            let cells = shift..(shift + span.words.len() as i64 * 64).min(self.area.width as i64);
            bits::update(self.row_mut(span.start.y), cells, |x, old| old | bits::window(span.words, x - shift));
        }
    }

    /// Every row, from the top.
    pub fn spans(&self) -> impl Iterator<Item = Span<'_>> {
        (self.area.y..self.area.bottom()).map(|y| Span { start: Point::new(self.area.x, y), words: self.row(y) })
    }

    /// The first cell, in reading order, whose state differs in a bitmap of the same area.
    pub fn first_difference(&self, other: &Self) -> Option<Point> {
        let in_plane = |plane: usize| {
            let words = [self, other].map(|bitmap| bitmap.planes().nth(plane).map_or(&[][..], |plane| &plane.words));
            let differing = |index: usize| words[0].get(index).unwrap_or(&0) ^ words[1].get(index).unwrap_or(&0);
            let index = (0..words[0].len().max(words[1].len())).find(|&index| differing(index) != 0)?;
            Some((index, differing(index).trailing_zeros()))
        };
        let (index, bit) = (0..planes::MOST).filter_map(in_plane).min()?;
        let x = (index % self.stride()) as i64 * 64 + i64::from(bit);
        Some(self.area.origin() + Point::new(x, (index / self.stride()) as i64))
    }
}
