//! Life 1.05 and Xlife, which place blocks of rows or list cells, and Life 1.06, which only lists them.

use super::{
    Reading,
    draft::{self, Draft},
    lines::{Line, Lines},
    marks::Marks,
    picture,
    reading::ambiguous,
};
use crate::{
    error::{Error, Result},
    memory::{Lease, Ledger},
    world::{Cells, Point, Spans},
};

/// Cells that come in any order, so that they must be collected and then sorted.
pub struct Points {
    points: Vec<Point>,
    lease: Lease,
}

impl Points {
    pub fn new(ledger: &Ledger) -> Self {
        Self { points: Vec::new(), lease: ledger.lease() }
    }

    pub fn add(&mut self, point: Point) -> Result<()> {
        self.lease.cover(((self.points.len() + 1) * size_of::<Point>()) as u128, "the pattern")?;
        self.points.push(point);
        Ok(())
    }

    pub fn all(&self) -> &[Point] {
        &self.points
    }

    pub fn rearrange(&mut self, drops_first: bool, swaps_axes: bool) {
        self.points.drain(..self.points.len().min(drops_first.into()));
        if swaps_axes {
            self.points.iter_mut().for_each(|point| *point = Point::new(point.y, point.x));
        }
    }

    pub fn finish(self, draft: &mut Draft) -> Result<()> {
        draft.pattern.cells =
            Cells::from(Spans::from_points(self.points, self.lease.ledger())?).moved(Point::default())?;
        Ok(())
    }
}

/// For Xlife's `#R` or `#A`, which starts a list, the offset that it gives.
pub fn list_offset(text: &str) -> Option<Point> {
    let rest = ["#R", "#A"].iter().find_map(|tag| text.trim().strip_prefix(tag))?;
    if rest.is_empty() { Some(Point::default()) } else { draft::point(rest).ok() }
}

pub fn read_blocks(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<()> {
    let (mut points, mut marks) = (Points::new(draft.ledger()), Marks::new(draft));
    let (mut line, mut corner, mut row) = (Line::default(), Point::default(), 0);
    // Here a dead cell may be left out altogether.
    marks.note_blank();
    while lines.next_line(&mut line)? {
        let (text, placed) = (line.text.trim(), |error: Error| error.within(line.place()));
        let block = text.strip_prefix("#P").filter(|rest| !rest.starts_with(char::is_alphabetic));
        let block = block.map(|rest| if rest.is_empty() { Ok(Point::default()) } else { draft::point(rest) });
        if let Some(position) = block.transpose().map_err(placed)?.or(list_offset(text)) {
            draft.idle(&line)?;
            (corner, row) = (position, 0);
        } else if text.starts_with("#I ") {
            return Err(line.error("Xlife's #I, which includes another pattern, is not supported"));
        } else if !draft.holds_cells(&line)? {
        } else if text.contains(|c: char| c.is_ascii_digit()) && text.contains([' ', '\t', ',']) {
            points.add(draft::point(text).map_err(placed)? + listed_from(corner, draft).map_err(placed)?)?;
        } else {
            picture::parse_row(&line, false, &mut marks, |x| points.add(corner + Point::new(x, row)))?;
            row += 1;
        }
    }
    marks.check(draft)?;
    points.finish(draft)
}

/// Xlife adds a section's offset to the pairs in it, and Golly does not.
fn listed_from(offset: Point, draft: &Draft) -> Result<Point> {
    match draft.reading() {
        Some(Reading::Xlife) => Ok(offset),
        reading if reading == Some(Reading::Life105) || offset == Point::default() => Ok(Point::default()),
        _ => Err(ambiguous("this pair", [("where it says", "life105"), ("moved by the offset above it", "xlife")])),
    }
}

pub fn read_points(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<()> {
    let mut points = Points::new(draft.ledger());
    let mut line = Line::default();
    while lines.next_line(&mut line)? {
        if draft.holds_cells(&line)? {
            points.add(draft::point(&line.text).map_err(|error| error.within(line.place()))?)?;
        }
    }
    points.finish(draft)
}
