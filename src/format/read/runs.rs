//! Rows of counted runs, for the small old formats. RLE has a faster reader of its own.

use crate::error::{Error, Result};
use crate::memory::Ledger;
use crate::world::{Point, Spans};

/// Far wider than the programs that wrote these formats could go.
const MAX_SIDE: i64 = 1 << 24;

pub struct Runs {
    pub spans: Spans,
    at: Point,
    /// The count that is still waiting for its run.
    pub count: Option<i64>,
}

fn limited(number: i64) -> Result<i64> {
    let refuse = || Error::input("the pattern is larger than the limit of 2^24 cells a side");
    (number <= MAX_SIDE).then_some(number).ok_or_else(refuse)
}

impl Runs {
    pub fn new(ledger: &Ledger) -> Self {
        Self { spans: Spans::new(ledger), at: Point::default(), count: None }
    }

    pub fn add_digit(&mut self, digit: char) -> Result<()> {
        self.count = Some(limited(self.count.unwrap_or(0) * 10 + i64::from(digit.to_digit(10).unwrap_or(0)))?);
        Ok(())
    }

    fn take_count(&mut self) -> i64 {
        self.count.take().unwrap_or(1).max(1)
    }

    pub fn add_run(&mut self, live: bool) -> Result<()> {
        let columns = self.at.x..limited(self.at.x + self.take_count())?;
        self.at.x = columns.end;
        if live { self.spans.push_run(self.at.y, columns) } else { Ok(()) }
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.at = Point::new(0, limited(self.at.y + self.take_count())?);
        Ok(())
    }
}
