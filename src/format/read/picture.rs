//! Pictures in text, such as `.cells`.

use super::{
    draft::Draft,
    lines::{Line, Lines},
    marks::{self, Marks},
};
use crate::{
    error::{Error, Result},
    world::{Point, Spans},
};

/// Digits belong to grids.
pub fn cell(c: char) -> Option<bool> {
    marks::usual_state(c).filter(|_| !c.is_ascii_digit())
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

/// The same, but there may be a remark after it.
pub fn starts_as_hash_row(text: &str) -> bool {
    is_hash_row(text) || text.split_whitespace().next().is_some_and(|word| is_hash_row(word) && word.contains('.'))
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
    /// Otherwise it starts a comment.
    hash_is_mark: bool,
    /// Otherwise spaces only indent and separate.
    space_is_dead: bool,
}

impl Style {
    pub fn of(head: &[Line]) -> Self {
        let rows = || head.iter().map(|line| line.text.as_str()).filter(|text| is_row(text));
        let (hash_first, plain) =
            (|row: &&str| row.trim_start().starts_with('#'), |row: &str| !row.trim().contains(' '));
        let is_title = |text: &str| {
            let text = text.trim();
            text.is_empty() || !text.starts_with('#') && (is_prose(text) || !text.contains(['b', 'o', '$']))
        };
        let has_only_titles = head.iter().all(|line| is_row(&line.text) || is_title(&line.text));
        let is_drawn_in_hashes = rows().all(|row| is_hash_row(row) || !has(row, true))
            && rows().any(|row| is_hash_row(row) && (row.contains('.') || has_only_titles));
        // Beside another live mark, it is a mark if it is anywhere that a comment would not have it.
        let is_mixed_in = rows().any(|row| {
            row.contains('#') && (!hash_first(&row) || !is_hash_row(row) && plain(row) && row.trim().len() > 2)
        });
        let hash_is_mark = is_drawn_in_hashes || is_mixed_in;
        let space_is_dead = !rows().any(|row| has(row, false) && (hash_is_mark || !row.contains('#')));
        Self { hash_is_mark, space_is_dead }
    }

    /// Whether a line that starts like a comment is a row of this picture.
    pub fn takes_hash_row(self, text: &str) -> bool {
        self.hash_is_mark && (is_row(text) || starts_as_hash_row(text))
    }
}

fn has(row: &str, state: bool) -> bool {
    row.chars().any(|c| cell(c) == Some(state))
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
        match cell(c).and_then(|_| marks.state(c)) {
            Some(true) => live(x)?,
            Some(false) => {}
            None if c == '…' => {
                marks.state('.');
                x += 2;
            }
            None if c == ' ' && space_is_dead => marks.note_blank(),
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

/// Reads on to the next line that may be a row, blank ones included. It takes comments, and the prose after the cells.
pub fn next_row(
    lines: &mut Lines<'_>,
    line: &mut Line,
    draft: &mut Draft,
    hash_is_mark: bool,
    is_row: impl Fn(&str) -> bool,
) -> Result<bool> {
    while lines.next_line(line)? {
        let text = line.text.trim();
        let is_drawn_row = hash_is_mark && (is_row(text) || starts_as_hash_row(text));
        if let Some(comment) = text.strip_prefix('!') {
            draft.idle(line)?;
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
            return draft.idle(line).map(|()| true);
        } else if text.starts_with('#') && !is_spreadsheet_error(text) && !is_drawn_row {
            if is_hash_row(text) || hash_is_mark && text.starts_with("##") {
                draft.warn_of_skipping(line);
            }
            draft.take_hash_line(line)?;
        } else if !is_row(text) && is_prose(text) {
            draft.take_prose(line)?;
        } else {
            return draft.check_not_ended().map(|()| true);
        }
    }
    Ok(false)
}

pub fn read(lines: &mut Lines<'_>, draft: &mut Draft, style: Style) -> Result<()> {
    let (mut spans, mut marks, mut line) = (Spans::new(draft.ledger()), Marks::new(draft), Line::default());
    let (mut y, mut frame) = (0, (0, 0));
    while next_row(lines, &mut line, draft, style.hash_is_mark, is_row)? {
        let width = parse_row(&line, style.space_is_dead, &mut marks, |x| spans.push_word(Point::new(x, y), 1))?;
        // A blank line is an empty row, but not before the first row or after the last.
        y += i64::from(width > 0 || y > 0);
        if width > 0 {
            frame = (frame.0.max(width as u64), y as u64);
        }
    }
    marks.check(draft)?;
    draft.finish_rows(spans, frame)
}
