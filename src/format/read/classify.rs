//! What a character or a line of text could be: a cell, a row of a picture or of a grid, or prose.

use super::table::{self, DELIMITERS};

/// What a byte that is not UTF-8 becomes. In a picture it is most likely Latin-1's middle dot.
pub const UNREADABLE: char = char::REPLACEMENT_CHARACTER;

/// Whether a mark usually stands for a live cell. `None` if it is not a mark.
pub fn usual_state(mark: char) -> Option<bool> {
    match mark {
        '.' | '_' | '-' | '·' | '□' | '○' | '░' | '⬜' | '0' | UNREADABLE => Some(false),
        'O' | 'o' | '*' | 'X' | 'x' | '@' | '#' | '■' | '●' | '█' | '⬛' | '1' => Some(true),
        _ => None,
    }
}

/// Whether a picture's mark is live. Digits are not such marks, since they belong to grids.
pub fn picture_cell(c: char) -> Option<bool> {
    usual_state(c).filter(|_| !c.is_ascii_digit())
}

/// Whether a picture's row may have this character. Word processors turn three dots into an ellipsis.
pub fn is_drawn(c: char) -> bool {
    picture_cell(c).is_some() || matches!(c, ' ' | '\t' | '…')
}

pub fn is_picture_row(text: &str) -> bool {
    !text.trim().is_empty() && text.chars().all(is_drawn)
}

/// Whether a line that starts like a comment could be a row drawn with `#`.
pub fn is_hash_row(text: &str) -> bool {
    text.contains('#') && text.chars().all(|c| c == '#' || picture_cell(c) != Some(true) && is_drawn(c))
}

/// Like [`is_hash_row`], but a remark may follow the row.
pub fn starts_as_hash_row(text: &str) -> bool {
    is_hash_row(text) || text.split_whitespace().next().is_some_and(|word| is_hash_row(word) && word.contains('.'))
}

/// Whether a line is words, as opposed to a row with a typo in it.
pub fn is_prose(text: &str) -> bool {
    let letters = text.chars().filter(|&c| c.is_alphabetic() && picture_cell(c).is_none() && c != 'b').count();
    letters >= 2 && letters * 4 >= text.trim().chars().count() && !text.contains('$')
}

/// Whether a line starts with a cell such as `#REF!`, which must not pass for a comment.
pub fn is_spreadsheet_error(text: &str) -> bool {
    ["#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"].iter().any(|error| text.trim_start().starts_with(error))
}

/// The mark that a grid's field stands for. An empty field gives a space.
pub fn grid_mark(field: &str) -> Option<char> {
    match table::unquoted(field) {
        "" => Some(' '),
        mark @ ("0" | "1" | "." | "X" | "x" | "O" | "o" | "*") => mark.chars().next(),
        // Without quotes, a row that starts with # would be lost as a comment.
        mark if mark.len() < field.trim().len() && mark.parse().is_ok_and(|mark| picture_cell(mark).is_some()) => {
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
pub fn is_digit_row(text: &str) -> bool {
    let text = text.trim_matches(' ').trim_end_matches('!');
    text.starts_with(['0', '1']) && text.bytes().all(|byte| matches!(byte, b'0' | b'1' | b'$'))
}

/// A line with some invalid fields still counts as a row, so that the reader reports those fields.
pub fn is_grid_row(text: &str) -> bool {
    if let Some(array) = table::array(text) {
        let is_value = |field: &str| field.parse::<i64>().is_ok() || table::is_value_word(field);
        return table::first_fields(array).all(|field| grid_mark(field).is_some() || is_value(field));
    }
    let is_number = |field: &str| matches!(grid_mark(field), Some('0' | '1' | '.'));
    is_digit_row(text)
        || table::fields(text).all(|field| grid_mark(field).is_some())
        || text.contains(DELIMITERS) && table::fields(text).any(is_number)
}

/// How many cells a line has, if it is a row with no mistake.
pub fn grid_width(text: &str) -> Option<u64> {
    if is_digit_row(text) {
        return Some(text.trim().split(['$', '!']).next().unwrap_or_default().len() as u64);
    }
    table::fields(text).try_fold(0, |width, field| grid_mark(field).map(|_| width + 1))
}
