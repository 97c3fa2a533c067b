//! Grids of 0 and 1: bare, separated as a spreadsheet saves them, or as a JSON array of rows.

use super::{
    draft::Draft,
    lines::{Line, Lines},
    picture,
};
use crate::{
    error::{Error, Result},
    text::excerpt,
    world::{Point, Spans},
};

const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

fn value(field: &str) -> Option<bool> {
    match field.trim_matches([' ', '"', '\'']) {
        "0" | "" | "." => Some(false),
        "1" | "X" | "x" | "O" | "o" | "*" => Some(true),
        word if word.eq_ignore_ascii_case("false") => Some(false),
        word if word.eq_ignore_ascii_case("true") => Some(true),
        // As in 1.0, 1E+00, or NumPy's 1.000e+00.
        number if number.contains(['.', ',', '+']) => match number.replace(',', ".").parse::<f64>() {
            Ok(0.0) => Some(false),
            Ok(1.0) => Some(true),
            _ => None,
        },
        _ => None,
    }
}

/// A row's fields. Between delimiters an empty one is a dead cell, as a spreadsheet leaves it.
fn fields(row: &str) -> Box<dyn Iterator<Item = &str> + '_> {
    let row = row.trim_matches(' ');
    // A semicolon wins over a comma, which may then be a decimal mark.
    if let Some(delimiter) = [';', '\t', '|', ','].into_iter().find(|&delimiter| row.contains(delimiter)) {
        Box::new(if delimiter == '|' { row.trim_matches('|') } else { row }.split(delimiter))
    } else if row.bytes().all(|byte| matches!(byte, b'0' | b'1')) {
        Box::new((0..row.len()).map(move |index| &row[index..=index]))
    } else {
        Box::new(row.split_whitespace())
    }
}

/// A line with some right fields and some wrong ones counts, so that the wrong ones are reported.
pub fn is_row(text: &str) -> bool {
    match text.split_once('[') {
        Some((_, rest)) => {
            rest.split(['[', ']', ',', ' ', '\t', ')', ';']).take(64).all(|field| value(field).is_some())
        }
        None => {
            let is_number = |field: &str| {
                value(field).is_some() && !field.trim().is_empty() && !field.contains(['x', 'X', 'o', 'O', '*'])
            };
            fields(text).all(|field| value(field).is_some()) || text.contains(DELIMITERS) && fields(text).any(is_number)
        }
    }
}

/// Whether marks are spread over tab-separated columns, as a spreadsheet copies them.
pub fn has_columns(head: &[Line]) -> bool {
    let rows = || head.iter().map(|line| line.text.as_str()).filter(|text| picture::is_row(text));
    rows().any(|row| row.trim_start().contains('\t')) && rows().all(|row| row.contains('\t') && is_row(row))
}

struct Grid {
    spans: Spans,
    at: Point,
    /// The shortest and longest rows.
    widths: Option<(i64, i64)>,
    /// How many brackets are open, once one has been seen.
    depth: Option<u32>,
}

impl Grid {
    fn add(&mut self, field: &str, line: &Line) -> Result<()> {
        let live = value(field).ok_or_else(|| {
            Error::input(format!("\"{}\" is neither 0 nor 1", excerpt(field.trim())))
                .within(format!("line {}, cell {}", line.number, self.at.x + 1))
                .advise("a grid holds only 0 and 1, with no row or column labels; a list of x y pairs needs a first line \"#Life 1.06\"")
        })?;
        self.spans.push_word(self.at, live.into())?;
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

    fn take(&mut self, line: &Line) -> Result<()> {
        if self.depth.is_none() && !line.text.contains('[') {
            if !line.text.trim().is_empty() || line.text.contains(DELIMITERS) {
                fields(&line.text).try_for_each(|field| self.add(field, line))?;
            }
            self.end_row();
            return Ok(());
        }
        const MARKS: [char; 5] = ['[', ']', ',', ' ', '\t'];
        // Whatever comes before the first bracket is code, such as `grid = np.array(`.
        let start = if self.depth.is_none() { line.text.find('[').unwrap_or(0) } else { 0 };
        for token in line.text[start..].split_inclusive(MARKS) {
            match token.trim_end_matches(MARKS) {
                "" | ";" | ")" | ");" => {}
                field => self.add(field, line)?,
            }
            let depth = self.depth.unwrap_or(0);
            if token.ends_with('[') {
                self.depth = Some(depth + 1);
            } else if token.ends_with(']') {
                self.depth = Some(depth.checked_sub(1).ok_or_else(|| line.error("a ] closes nothing"))?);
                self.end_row();
            }
        }
        Ok(())
    }
}

pub fn read(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<()> {
    let mut grid = Grid { spans: Spans::new(draft.ledger()), at: Point::default(), widths: None, depth: None };
    picture::read_rows(lines, draft, false, is_row, |line| grid.take(line))?;
    if grid.depth.is_some_and(|depth| depth > 0) {
        return Err(Error::input("the array is never closed, so the file is cut short"));
    }
    let (least, most) = grid.widths.unwrap_or_default();
    if least != most {
        draft.warn(&format!("the rows have from {least} to {most} cells; the short ones were filled with dead cells"));
    }
    draft.finish_framed(grid.spans, (most as u64, grid.at.y as u64))
}
