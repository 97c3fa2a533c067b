//! An array in a program's source whose strings are whole rows: `rows = [".O.", "..O", "OOO"]`.

use super::{
    draft::Draft,
    grid,
    lines::{Line, Lines},
    picture,
    table::{self, Table, Token},
};
use crate::{
    error::{Error, Result},
    memory::Lease,
    text::excerpt,
};

/// Whether the lines that may hold cells start such an array.
pub fn starts(body: &[&Line]) -> bool {
    let (mut table, mut first) = (Table::default(), None);
    for line in body {
        let split = table.split(line, &mut |token| {
            if let Token::Field(field) = token {
                first.get_or_insert(field);
            }
            Ok(())
        });
        if first.is_some() || split.is_err() || !table.is_open() {
            break;
        }
    }
    let is_row = |row: &str| row.trim().is_empty() || picture::is_row(row) || grid::is_bare(row);
    table.is_flat_array() && first.and_then(table::in_quotes).is_some_and(|row| row.chars().count() > 1 && is_row(row))
}

/// The rows as lines of text, and the lease for that.
pub fn rows(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<(String, Lease)> {
    let (mut text, mut lease) = (String::new(), draft.ledger().lease());
    let (mut table, mut line) = (Table::default(), Line::default());
    while picture::next_row(lines, &mut line, draft, false, |text| table.is_open() || table::array(text).is_some())? {
        table.split(&line, &mut |token| {
            let Token::Field(field) = token else { return Ok(()) };
            let row = table::in_quotes(field)
                .ok_or_else(|| line.error(format_args!("{} is not a row in quotes", excerpt(field))))?;
            lease.cover(2 * (text.len() + field.len()) as u128, "the rows")?;
            text.extend([row, "\n"]);
            Ok(())
        })?;
    }
    if table.is_open() {
        return Err(Error::input(table::NEVER_CLOSED));
    }
    Ok((text, lease))
}
