//! Life 1.05, which places blocks of rows, and Life 1.06, which lists cells.

use super::{
    draft::{self, Draft},
    lines::{Line, Lines},
    picture,
};
use crate::{
    error::Result,
    memory::{Lease, Ledger},
    world::{Cells, Point, Spans},
};

/// Both formats give cells in any order, so they are collected and then sorted.
struct Points {
    points: Vec<Point>,
    lease: Lease,
}

impl Points {
    fn new(ledger: &Ledger) -> Self {
        Self { points: Vec::new(), lease: ledger.lease() }
    }

    fn add(&mut self, point: Point) -> Result<()> {
        self.lease.cover(((self.points.len() + 1) * size_of::<Point>()) as u128, "the pattern")?;
        self.points.push(point);
        Ok(())
    }

    fn finish(self, draft: &mut Draft) -> Result<()> {
        draft.pattern.cells = Cells::from(Spans::from_points(self.points, self.lease.ledger())?).moved(Point::default())?;
        Ok(())
    }
}

pub fn read_blocks(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<()> {
    let mut points = Points::new(draft.ledger());
    let (mut line, mut at) = (Line::default(), Point::default());
    while lines.next_line(&mut line)? {
        if let Some(position) =
            line.text.trim().strip_prefix("#P").filter(|rest| !rest.starts_with(char::is_alphabetic))
        {
            draft.idle(&line)?;
            at = match position {
                "" => Point::default(),
                _ => draft::point(position).map_err(|error| error.within(line.place()))?,
            };
        } else if draft.holds_cells(&line)? {
            picture::parse_row(&line, false, |x| points.add(at + Point::new(x, 0)))?;
            at.y += 1;
        }
    }
    points.finish(draft)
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
