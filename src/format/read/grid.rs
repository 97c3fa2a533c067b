//! Grids of 0 and 1: bare, separated as a spreadsheet saves them, or as an array of rows.

use super::builder::Builder;
use super::classify::{grid_mark, is_digit_row, is_grid_row, is_picture_row};
use super::line::Line;
use super::lines::Lines;
use super::marks::Marks;
use super::table::{Splitter, Token};
use crate::error::{Error, Result};
use crate::text::excerpt;
use crate::world::{Point, Spans};

/// Whether marks are spread over tab-separated columns, as a spreadsheet copies them.
pub fn has_columns(head: &[Line]) -> bool {
    let rows = || head.iter().map(|line| line.text.as_str()).filter(|text| is_picture_row(text));
    rows().any(|row| row.trim_start().contains('\t')) && rows().all(|row| row.contains('\t') && is_grid_row(row))
}

#[derive(Default)]
struct Grid {
    spans: Spans,
    marks: Marks,
    at: Point,
    /// The widths of the shortest and longest rows.
    widths: Option<(i64, i64)>,
}

impl Grid {
    fn add(&mut self, mark: char) -> Result<()> {
        let live = self.marks.state(mark);
        self.marks.has_blanks |= live.is_none();
        self.spans.push_word(self.at, (live == Some(true)).into())?;
        self.at.x += 1;
        Ok(())
    }

    fn end_row(&mut self) {
        let Point { x, y } = self.at;
        if x > 0 {
            self.widths = Some(self.widths.map_or((x, x), |(least, most)| (least.min(x), most.max(x))));
            self.at = Point::new(0, y + 1);
        }
    }

    fn take_digits(&mut self, text: &str) -> Result<()> {
        for row in text.trim().split(['$', '!']) {
            row.chars().try_for_each(|digit| self.add(digit))?;
            self.end_row();
        }
        Ok(())
    }

    fn take(&mut self, token: Token<'_>, line: &Line) -> Result<()> {
        let Token::Field(field) = token else {
            self.end_row();
            return Ok(());
        };
        self.add(grid_mark(field).ok_or_else(|| {
            Error::input(format!("\"{}\" is neither 0 nor 1", excerpt(field.trim())))
                .within(format!("line {}, cell {}", line.number, self.at.x + 1))
                .advise("a grid holds only 0 and 1, with no row or column labels; a list has one x y pair a line")
        })?)
    }
}

pub fn read(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let mut grid = Grid { spans: Spans::new(builder.ledger()), marks: Marks::new(builder), ..Grid::default() };
    let (mut splitter, mut line) = (Splitter::default(), Line::default());
    while builder.next_row(lines, &mut line, |text| splitter.is_open() || is_grid_row(text))? {
        if !splitter.is_array && is_digit_row(&line.text) {
            grid.take_digits(&line.text)?;
        } else {
            splitter.split(&line, &mut |token| grid.take(token, &line))?;
        }
    }
    splitter.check_closed()?;
    let (least, most) = grid.widths.unwrap_or_default();
    if least != most {
        builder
            .warn(&format!("the rows have from {least} to {most} cells; the short ones were filled with dead cells"));
    } else if splitter.is_array && most.min(grid.at.y) == 1 && most.max(grid.at.y) > 3 {
        builder.warn("the array has no rows, and was read as one line of cells");
    }
    grid.marks.check(builder)?;
    builder.finish_rows(grid.spans, (most as u64, grid.at.y as u64))
}
