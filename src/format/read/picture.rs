//! Pictures in text, such as `.cells`.

use super::builder::Builder;
use super::classify::{is_drawn, is_hash_row, is_picture_row, is_prose, picture_cell, starts_as_hash_row};
use super::line::Line;
use super::lines::Lines;
use super::marks::Marks;
use crate::error::{Error, Result};
use crate::world::{Point, Spans};

/// How one picture uses `#` and spaces.
#[derive(Clone, Copy)]
pub struct Conventions {
    /// If false, `#` starts a comment.
    hash_is_mark: bool,
    /// If false, spaces only indent and separate.
    space_is_dead: bool,
}

impl Conventions {
    pub fn of(head: &[Line]) -> Self {
        let rows = || head.iter().map(|line| line.text.as_str()).filter(|text| is_picture_row(text));
        let is_title = |text: &str| {
            let text = text.trim();
            text.is_empty() || !text.starts_with('#') && (is_prose(text) || !text.contains(['b', 'o', '$']))
        };
        let has_only_titles = head.iter().all(|line| is_picture_row(&line.text) || is_title(&line.text));
        let is_drawn_in_hashes = rows().all(|row| is_hash_row(row) || !has(row, true))
            && rows().any(|row| is_hash_row(row) && (row.contains('.') || has_only_titles));
        // Beside another live mark, `#` is a mark if it appears where no comment would have it.
        let is_one_word = |row: &str| !is_hash_row(row) && !row.trim().contains(' ') && row.trim().len() > 2;
        let is_mixed_in =
            rows().any(|row| row.contains('#') && (!row.trim_start().starts_with('#') || is_one_word(row)));
        let hash_is_mark = is_drawn_in_hashes || is_mixed_in;
        let space_is_dead = !rows().any(|row| has(row, false) && (hash_is_mark || !row.contains('#')));
        Self { hash_is_mark, space_is_dead }
    }

    /// Whether a line that starts like a comment is a row of this picture.
    pub fn takes_hash_row(self, text: &str) -> bool {
        self.hash_is_mark && (is_picture_row(text) || starts_as_hash_row(text))
    }
}

fn has(row: &str, state: bool) -> bool {
    row.chars().any(|c| picture_cell(c) == Some(state))
}

/// Calls `live` with the column of each live cell of a row, and returns the row's length.
pub fn parse_row(
    line: &Line,
    space_is_dead: bool,
    marks: &mut Marks,
    mut live: impl FnMut(i64) -> Result<()>,
) -> Result<i64> {
    let (text, mut x) = (line.text.trim_end(), 0);
    for (index, c) in text.char_indices() {
        match picture_cell(c).and_then(|_| marks.state(c)) {
            Some(true) => live(x)?,
            Some(false) => {}
            None if c == '…' => {
                marks.state('.');
                x += 2;
            }
            None if c == ' ' && space_is_dead => marks.has_blanks = true,
            None if is_drawn(c) => continue,
            None => {
                let error = Error::input(format!("{c:?} is not a cell of a picture")).within(line.place_of(index));
                return Err(error.advise("draw dead cells as . and live ones as O"));
            }
        }
        x += 1;
    }
    Ok(x)
}

pub fn read(lines: &mut Lines<'_>, builder: &mut Builder, conventions: Conventions) -> Result<()> {
    let (mut spans, mut marks, mut line) = (Spans::new(builder.ledger()), Marks::new(builder), Line::default());
    let (mut y, mut frame) = (0, (0, 0));
    builder.hash_is_mark = conventions.hash_is_mark;
    while builder.next_row(lines, &mut line, is_picture_row)? {
        let width = parse_row(&line, conventions.space_is_dead, &mut marks, |x| spans.push_word(Point::new(x, y), 1))?;
        // A blank line is an empty row, but not before the first row or after the last.
        y += i64::from(width > 0 || y > 0);
        if width > 0 {
            frame = (frame.0.max(width as u64), y as u64);
        }
    }
    marks.check(builder)?;
    builder.finish_rows(spans, frame)
}
