//! Life 1.05 and Xlife, which place blocks of rows or list cells, and Life 1.06, which only lists them.

use super::builder::{Builder, point};
use super::line::Line;
use super::lines::Lines;
use super::marks::Marks;
use super::options::ambiguous;
use super::{Reading, picture};
use crate::error::Result;
use crate::memory::{Lease, Ledger};
use crate::world::{Cells, Point, Spans};

/// Cells that come in any order, so that they must be collected and then sorted.
pub struct Points {
    pub list: Vec<Point>,
    lease: Lease,
}

impl Points {
    pub fn new(ledger: &Ledger) -> Self {
        Self { list: Vec::new(), lease: ledger.lease() }
    }

    pub fn add(&mut self, at: Point) -> Result<()> {
        self.lease.cover(((self.list.len() + 1) * size_of::<Point>()) as u128, "the pattern")?;
        self.list.push(at);
        Ok(())
    }

    pub fn finish(self, builder: &mut Builder) -> Result<()> {
        let spans = Spans::from_points(self.list, self.lease.ledger())?;
        // Moving by nothing checks the coordinate limit.
        builder.pattern.cells = Cells::from(spans).moved(Point::default())?;
        Ok(())
    }
}

/// The offset in an Xlife `#R` or `#A` line, which starts a list of cells.
pub fn list_offset(text: &str) -> Option<Point> {
    let rest = ["#R", "#A"].iter().find_map(|tag| text.trim().strip_prefix(tag))?;
    if rest.is_empty() { Some(Point::default()) } else { point(rest).ok() }
}

pub fn read_blocks(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let (mut points, mut marks) = (Points::new(builder.ledger()), Marks::new(builder));
    let (mut line, mut corner, mut row) = (Line::default(), Point::default(), 0);
    // Here a dead cell may be left out altogether.
    marks.has_blanks = true;
    while lines.next_line(&mut line)? {
        let (text, locate) = (line.text.trim(), &line.locate());
        let block = text.strip_prefix("#P").filter(|rest| !rest.starts_with(char::is_alphabetic));
        let block = block.map(|rest| if rest.is_empty() { Ok(Point::default()) } else { point(rest) });
        if let Some(position) = block.transpose().map_err(locate)?.or(list_offset(text)) {
            builder.count_text(&line)?;
            (corner, row) = (position, 0);
        } else if text.starts_with("#I ") {
            return Err(line.error("Xlife's #I, which includes another pattern, is not supported"));
        } else if !builder.holds_cells(&line)? {
        } else if text.contains(|c: char| c.is_ascii_digit()) && text.contains([' ', '\t', ',']) {
            points.add(point(text).map_err(locate)? + listed_from(corner, builder).map_err(locate)?)?;
        } else {
            picture::parse_row(&line, false, &mut marks, |x| points.add(corner + Point::new(x, row)))?;
            row += 1;
        }
    }
    marks.check(builder)?;
    points.finish(builder)
}

/// Xlife adds a section's offset to the pairs in it, and Golly does not.
fn listed_from(offset: Point, builder: &Builder) -> Result<Point> {
    match builder.options.format {
        Some(Reading::Xlife) => Ok(offset),
        reading if reading == Some(Reading::Life105) || offset == Point::default() => Ok(Point::default()),
        _ => Err(ambiguous("this pair", [("where it says", "life105"), ("moved by the offset above it", "xlife")])),
    }
}

pub fn read_points(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let mut points = Points::new(builder.ledger());
    let mut line = Line::default();
    while lines.next_line(&mut line)? {
        if builder.holds_cells(&line)? {
            points.add(point(&line.text).map_err(line.locate())?)?;
        }
    }
    points.finish(builder)
}
