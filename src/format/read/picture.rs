//! Pictures in text, such as `.cells`.

use super::{
    draft::Draft,
    lines::{Line, Lines},
};
use crate::{
    error::{Error, Result},
    world::{Point, Spans},
};

fn cell(c: char) -> Option<bool> {
    match c {
        '.' | '_' | '-' | '·' | '□' | '○' | '░' | '⬜' => Some(false),
        'O' | 'o' | '*' | 'X' | 'x' | '@' | '#' | '■' | '●' | '█' | '⬛' => Some(true),
        _ => None,
    }
}

/// Word processors turn three dots into an ellipsis.
fn is_drawn(c: char) -> bool {
    cell(c).is_some() || matches!(c, ' ' | '\t' | '…')
}

pub fn is_row(text: &str) -> bool {
    !text.trim().is_empty() && text.chars().all(is_drawn)
}

/// Whether a line that starts like a comment could be a row drawn with `#`.
pub fn is_hash_row(text: &str) -> bool {
    text.contains('#') && text.chars().all(|c| c == '#' || cell(c) != Some(true) && is_drawn(c))
}

/// Whether a line is words, as opposed to a row with a slip in it.
pub fn is_prose(text: &str) -> bool {
    let letters = text.chars().filter(|&c| c.is_alphabetic() && cell(c).is_none() && c != 'b').count();
    letters >= 2 && letters * 4 >= text.trim().chars().count() && !text.contains('$')
}

/// Whether a line starts with a cell such as `#REF!`, which must not pass for a comment.
pub fn is_spreadsheet_error(text: &str) -> bool {
    ["#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"].iter().any(|error| text.trim_start().starts_with(error))
}

/// The conventions of one picture.
#[derive(Clone, Copy)]
pub struct Style {
    pub hash_is_live: bool,
    /// Otherwise spaces only indent and separate.
    space_is_dead: bool,
}

impl Style {
    pub fn of(head: &[Line]) -> Self {
        let rows = || head.iter().map(|line| line.text.as_str()).filter(|text| is_row(text));
        let hash_is_live = rows().any(|row| {
            is_hash_row(row)
                && (row.contains('.') || !head.iter().any(|line| !is_row(&line.text) && !line.text.trim().is_empty()))
        }) && rows().all(|row| is_hash_row(row) || !has(row, true));
        let space_is_dead = !rows().any(|row| has(row, false) && (hash_is_live || !row.contains('#')));
        Self { hash_is_live, space_is_dead }
    }
}

fn has(row: &str, state: bool) -> bool {
    row.chars().any(|c| cell(c) == Some(state))
}

/// Calls `live` with the column of each live cell of a row, and returns the row's length.
pub fn parse_row(line: &Line, space_is_dead: bool, mut live: impl FnMut(i64) -> Result<()>) -> Result<i64> {
    let mut x = 0;
    for (index, c) in line.text.trim_end().char_indices() {
        match cell(c) {
            Some(true) => live(x)?,
            Some(false) => {}
            None if c == '…' => x += 2,
            None if c == ' ' && space_is_dead => {}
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

/// Reads rows of either kind of text grid, with the comments among them and the prose after them.
///
/// `take_row` is given every other line, blank ones included.
pub fn read_rows(
    lines: &mut Lines<'_>,
    draft: &mut Draft,
    hash_is_live: bool,
    is_row: fn(&str) -> bool,
    mut take_row: impl FnMut(&Line) -> Result<()>,
) -> Result<()> {
    let mut line = Line::default();
    while lines.next_line(&mut line)? {
        let text = line.text.trim();
        if let Some(comment) = text.strip_prefix('!') {
            draft.idle(&line)?;
            // Ours have a space after the !, and stay comments.
            if !comment.starts_with(' ') && draft.take_stated_rule(comment) {
                continue;
            }
            let notes = &mut draft.pattern.notes;
            match comment.trim_start().split_once(':') {
                Some(("Name", name)) => notes.add_name(name),
                Some(("Author", author)) => notes.add_author(author),
                _ => notes.add_comment(comment.strip_prefix(' ').unwrap_or(comment)),
            }
        } else if text.is_empty() {
            draft.idle(&line)?;
            take_row(&line)?;
        } else if text.starts_with('#') && !is_spreadsheet_error(text) && !(hash_is_live && is_hash_row(text)) {
            if is_hash_row(text) {
                draft.warn_of_skipping(&line);
            }
            draft.take_hash_line(&line)?;
        } else if !is_row(text) && is_prose(text) {
            draft.take_prose(&line)?;
        } else {
            draft.check_not_ended()?;
            take_row(&line)?;
        }
    }
    Ok(())
}

pub fn read(lines: &mut Lines<'_>, draft: &mut Draft, style: Style) -> Result<()> {
    let (mut spans, mut y, mut frame) = (Spans::new(draft.ledger()), 0, (0, 0));
    read_rows(lines, draft, style.hash_is_live, is_row, |line| {
        let width = parse_row(line, style.space_is_dead, |x| spans.push_word(Point::new(x, y), 1))?;
        // A blank line is an empty row, but not before the first row or after the last.
        y += i64::from(width > 0 || y > 0);
        if width > 0 {
            frame = (frame.0.max(width as u64), y as u64);
        }
        Ok(())
    })?;
    draft.finish_framed(spans, frame)
}
