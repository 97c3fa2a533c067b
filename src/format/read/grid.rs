//! Grids of 0 and 1: bare, separated as a spreadsheet saves them, or as an array of rows.

use super::{
    draft::Draft,
    lines::{Line, Lines},
    marks::Marks,
    picture,
    table::{self, DELIMITERS, Table, Token},
};
use crate::{
    error::{Error, Result},
    text::excerpt,
    world::{Point, Spans},
};

/// The mark that a field stands for. An empty one is a space.
fn mark(field: &str) -> Option<char> {
    match table::unquoted(field) {
        "" => Some(' '),
        mark @ ("0" | "1" | "." | "X" | "x" | "O" | "o" | "*") => mark.chars().next(),
        // Without quotes, a row that starts with # would be lost as a comment.
        mark if mark.len() < field.trim().len() && mark.parse().is_ok_and(|mark| picture::cell(mark).is_some()) => {
            mark.chars().next()
        }
        word if word.eq_ignore_ascii_case("false") => Some('0'),
        word if word.eq_ignore_ascii_case("true") => Some('1'),
        // As in 1.0, 1E+00, or NumPy's 1.000e+00.
        number if number.contains(['.', ',', '+']) => match number.replace(',', ".").parse::<f64>() {
            Ok(0.0) => Some('0'),
            Ok(1.0) => Some('1'),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a line is digits with nothing between them. Some programs end each row with a `$`, as RLE does.
pub fn is_bare(text: &str) -> bool {
    let text = text.trim_matches(' ').trim_end_matches('!');
    text.starts_with(['0', '1']) && text.bytes().all(|byte| matches!(byte, b'0' | b'1' | b'$'))
}

/// A line with some right fields and some wrong ones counts, so that the wrong ones are reported.
pub fn is_row(text: &str) -> bool {
    if let Some(array) = table::array(text) {
        return table::first_fields(array)
            .all(|field| mark(field).is_some() || field.parse::<i64>().is_ok() || table::is_value_word(field));
    }
    let is_number = |field: &str| matches!(mark(field), Some('0' | '1' | '.'));
    is_bare(text)
        || table::fields(text).all(|field| mark(field).is_some())
        || text.contains(DELIMITERS) && table::fields(text).any(is_number)
}

/// How many cells a line has, if it is a row with no mistake.
pub fn width(text: &str) -> Option<u64> {
    if is_bare(text) {
        return Some(text.trim().split(['$', '!']).next().unwrap_or_default().len() as u64);
    }
    table::fields(text).try_fold(0, |width, field| mark(field).map(|_| width + 1))
}

/// Whether marks are spread over tab-separated columns, as a spreadsheet copies them.
pub fn has_columns(head: &[Line]) -> bool {
    let rows = || head.iter().map(|line| line.text.as_str()).filter(|text| picture::is_row(text));
    rows().any(|row| row.trim_start().contains('\t')) && rows().all(|row| row.contains('\t') && is_row(row))
}

struct Grid {
    spans: Spans,
    marks: Marks,
    at: Point,
    /// The shortest and longest rows.
    widths: Option<(i64, i64)>,
}

impl Grid {
    fn add(&mut self, mark: char) -> Result<()> {
        let live = self.marks.state(mark);
        if live.is_none() {
            self.marks.note_blank();
        }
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

    fn take_bare(&mut self, text: &str) -> Result<()> {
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
        self.add(mark(field).ok_or_else(|| {
            Error::input(format!("\"{}\" is neither 0 nor 1", excerpt(field.trim())))
                .within(format!("line {}, cell {}", line.number, self.at.x + 1))
                .advise("a grid holds only 0 and 1, with no row or column labels; a list has one x y pair a line")
        })?)
    }
}

pub fn read(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<()> {
    let mut grid =
        Grid { spans: Spans::new(draft.ledger()), marks: Marks::new(draft), at: Point::default(), widths: None };
    let (mut table, mut line) = (Table::default(), Line::default());
    while picture::next_row(lines, &mut line, draft, false, |text| table.is_open() || is_row(text))? {
        if !table.is_array() && is_bare(&line.text) {
            grid.take_bare(&line.text)?;
        } else {
            table.split(&line, &mut |token| grid.take(token, &line))?;
        }
    }
    if table.is_open() {
        return Err(Error::input(table::NEVER_CLOSED));
    }
    let (least, most) = grid.widths.unwrap_or_default();
    if least != most {
        draft.warn(&format!("the rows have from {least} to {most} cells; the short ones were filled with dead cells"));
    } else if table.is_array() && most.min(grid.at.y) == 1 && most.max(grid.at.y) > 3 {
        draft.warn("the array has no rows, and was read as one line of cells");
    }
    grid.marks.check(draft)?;
    draft.finish_rows(grid.spans, (most as u64, grid.at.y as u64))
}
