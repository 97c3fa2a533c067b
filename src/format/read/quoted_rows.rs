//! An array in a program's source whose strings are whole rows: `rows = [".O.", "..O", "OOO"]`.

use super::builder::Builder;
use super::classify;
use super::line::Line;
use super::lines::Lines;
use super::table::{self, Splitter, Token};
use crate::{error::Result, memory::Lease, text::excerpt};

/// Whether the lines that may hold cells start such an array.
pub fn starts(body: &[&Line]) -> bool {
    let (mut splitter, mut first) = (Splitter::default(), None);
    for line in body {
        let split = splitter.split(line, &mut |token| {
            if let Token::Field(field) = token {
                first.get_or_insert(field);
            }
            Ok(())
        });
        if first.is_some() || split.is_err() || !splitter.is_open() {
            break;
        }
    }
    let is_row = |row: &str| row.trim().is_empty() || classify::is_picture_row(row) || classify::is_digit_row(row);
    let first = first.and_then(table::in_quotes).filter(|_| splitter.is_flat_array());
    first.is_some_and(|row| row.chars().count() > 1 && is_row(row))
}

/// The rows as lines of text, and the lease on that text's memory.
pub fn rows(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<(String, Lease)> {
    let (mut text, mut lease) = (String::new(), builder.ledger().lease());
    let (mut splitter, mut line) = (Splitter::default(), Line::default());
    while builder.next_row(lines, &mut line, |text| splitter.is_open() || table::array(text).is_some())? {
        splitter.split(&line, &mut |token| {
            let Token::Field(field) = token else { return Ok(()) };
            let row = table::in_quotes(field)
                .ok_or_else(|| line.error(format_args!("{} is not a row in quotes", excerpt(field))))?;
            lease.cover(2 * (text.len() + field.len()) as u128, "the rows")?;
            text.extend([row, "\n"]);
            Ok(())
        })?;
    }
    splitter.check_closed()?;
    Ok((text, lease))
}
