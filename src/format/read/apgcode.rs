//! Catagolue's apgcodes, such as `xq4_153`.

use super::{builder::Builder, line::Line, lines::Lines};
use crate::error::{Error, Result};
use crate::text::excerpt;
use crate::world::{Point, Spans, bits};

/// Far longer than any in Catagolue.
const MAX_LENGTH: usize = 1 << 20;

/// Whether the text starts as an apgcode does, including the kinds that hold no cells.
pub fn is_apgcode(text: &str) -> bool {
    let Some((prefix, _)) = text.split_once('_') else { return false };
    prefix.split_at_checked(2).is_some_and(|(kind, number)| {
        ["xs", "xp", "xq", "yl"].contains(&kind.to_ascii_lowercase().as_str()) && number.parse::<u64>().is_ok()
    })
}

pub fn read(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let (mut line, mut found) = (Line::default(), false);
    while lines.next_line(&mut line)? {
        if builder.take_hash_line(&line)? {
            continue;
        }
        if found || !is_apgcode(line.text.trim()) {
            builder.count_text(&line)?;
            builder.warn_of_skipping(&line);
            continue;
        }
        let (code, remark) = split_remark(line.text.trim());
        let code = code.to_ascii_lowercase();
        if let Some(remark) = remark {
            builder.warn(&format!("\"{}\" was not read as part of the apgcode", excerpt(remark)));
        }
        let points = decode(&code).map_err(line.locate())?;
        builder.pattern.notes.add_name(&code);
        builder.finish_framed(Spans::from_points(points, builder.ledger())?, (0, 0))?;
        found = true;
    }
    Ok(())
}

/// Words may follow a code, as in `xp2_7 blinker`. Text that looks more like code stays in the code, and is refused.
fn split_remark(text: &str) -> (&str, Option<&str>) {
    let is_word =
        |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() > 3 && !word.contains(char::is_numeric);
    match text.split_once([' ', '\t']) {
        Some((code, rest)) if rest.split_whitespace().any(is_word) => (code, Some(rest.trim())),
        _ => (text, None),
    }
}

fn decode(code: &str) -> Result<Vec<Point>> {
    let (prefix, strips) = code.split_once('_').unwrap_or_default();
    if prefix.starts_with('y') {
        return Err(Error::input("an apgcode that starts with yl is a hash of a growing pattern, and holds no cells"));
    }
    if strips.is_empty() || strips.len() > MAX_LENGTH {
        return Err(Error::input("an apgcode must have from one character after its _ to the limit of 2^20"));
    }
    let (mut points, mut at, mut characters) = (Vec::new(), Point::default(), strips.chars());
    let digit = |c: Option<char>| {
        c.and_then(|c| c.to_digit(36)).ok_or_else(|| match c {
            Some('_') => Error::input("the apgcode has more than two states, which is not supported"),
            Some(c) => Error::input(format!("{c:?} is not part of an apgcode")),
            None => Error::input("the apgcode is cut short after a y"),
        })
    };
    while let Some(c) = characters.next() {
        match c {
            'w' => at.x += 2,
            'x' => at.x += 3,
            'y' => at.x += 4 + i64::from(digit(characters.next())?),
            'z' => at = Point::new(0, at.y + 5),
            _ => {
                points.extend(bits::ones(digit(Some(c))?.into()).map(|row| at + Point::new(0, row.into())));
                at.x += 1;
            }
        }
    }
    if prefix.strip_prefix("xs").is_some_and(|cells| cells.parse() != Ok(points.len())) {
        let count = points.len();
        return Err(Error::input(format!("the apgcode starts with {prefix} but has {count} cells, so it is mistyped")));
    }
    Ok(points)
}
