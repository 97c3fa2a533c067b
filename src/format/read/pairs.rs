//! Lists of coordinates that have no header to say what they are.

use super::Reading;
use super::builder::{Builder, point};
use super::life::Points;
use super::line::Line;
use super::lines::Lines;
use super::options::ambiguous;
use super::table::{self, Splitter, Token};
use crate::error::{Error, Result};
use crate::world::Point;

/// A whole number, perhaps written as NumPy or pandas does. `1.000` is refused, since it may mean a thousand.
fn integer(field: &str) -> Option<i64> {
    let text = table::unquoted(field).replace('−', "-");
    let is_grouped = text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3);
    let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15 && !is_grouped;
    text.parse().ok().or_else(|| text.parse().ok().filter(is_exact).map(|number| number as i64))
}

/// A spreadsheet pads its rows with empty fields.
fn is_padding(field: &str) -> bool {
    table::unquoted(field).is_empty()
}

/// Whether the row comes first, if the line is a heading such as `x,y` or `row col`.
pub fn heading(text: &str) -> Option<bool> {
    let is_row = |label: &str| match table::unquoted(label).to_lowercase().as_str() {
        "x" | "col" | "column" | "c" | "j" => Some(false),
        "y" | "row" | "r" | "i" => Some(true),
        _ => None,
    };
    let labels = table::fields(text.trim_start_matches('#').trim_end_matches(table::DELIMITERS));
    let labels: Vec<bool> = labels.take(3).map(is_row).collect::<Option<_>>()?;
    (labels.len() == 2 && labels[0] != labels[1]).then(|| labels[0])
}

/// The first rows of `lines`, if each row is one or two integers.
fn short_rows<'a>(lines: impl Iterator<Item = &'a Line>) -> Option<Vec<Vec<i64>>> {
    let (mut splitter, mut rows) = (Splitter::default(), vec![Vec::new()]);
    for line in lines {
        let mut take = |token: Token<'_>| {
            match (token, rows.last_mut()) {
                (Token::Field(field), Some(row)) if is_padding(field) && row.len() == 2 => {}
                (Token::Field(field), Some(row)) => match integer(field).filter(|_| row.len() < 2) {
                    Some(number) => row.push(number),
                    None => return Err(Error::input("not a pair")),
                },
                (_, Some(row)) if row.is_empty() => {}
                _ => rows.push(Vec::new()),
            }
            Ok(())
        };
        if splitter.split(line, &mut take).is_err() {
            // A mistake further down is left for `read` to report.
            return (rows.len() > 4).then(|| rows[..rows.len() - 1].to_vec());
        }
    }
    rows.pop();
    Some(rows)
}

/// Whether the lines that may hold cells are a list, as opposed to a grid.
pub fn is_list(body: &[&Line]) -> Result<bool> {
    let mut filled = body.iter().copied().filter(|line| !table::fields(&line.text).all(is_padding)).peekable();
    if filled.peek().is_some_and(|line| heading(&line.text).is_some()) {
        return Ok(true);
    }
    let is_padded =
        body.iter().any(|line| !line.text.contains(['[', '(', '{']) && table::fields(&line.text).any(is_padding));
    let Some(rows) = short_rows(filled) else { return Ok(false) };
    let pairs = &rows[rows.iter().rposition(|row| row.len() == 1).map_or(0, |count| count + 1)..];
    let is_binary = |pairs: &[Vec<i64>]| pairs.iter().flatten().all(|number| matches!(number, 0 | 1));
    let repeats = |pairs: &[Vec<i64>]| (1..pairs.len()).any(|index| pairs[..index].contains(&pairs[index]));
    match pairs {
        [] => Ok(false),
        _ if rows.len() - pairs.len() > 3 => Ok(false),
        // In a grid, empty fields are dead cells.
        [_, rest @ ..] if is_padded && is_binary(rest) => Ok(false),
        _ if is_binary(pairs) && !repeats(pairs) => {
            Err(ambiguous("two columns of 0 and 1", [("a grid of cells", "grid"), ("a list of x y pairs", "pairs")]))
        }
        // The first pair may be a size.
        [_, rest @ ..] => Ok(!is_binary(rest) || !is_binary(pairs) && !repeats(rest)),
    }
}

/// Whether the first pair lies beyond all the others, as a board's size would.
fn could_be_size(first: Point, others: &[Point]) -> bool {
    let holds = |size: Point, slack: i64| {
        others.iter().all(|cell| (0..size.x + slack).contains(&cell.x) && (0..size.y + slack).contains(&cell.y))
    };
    // Coordinates that count from 1 may reach the size itself.
    let is_alone = others.iter().all(|cell| cell.x.abs_diff(first.x).max(cell.y.abs_diff(first.y)) > 1);
    !others.is_empty() && [first, Point::new(first.y, first.x)].into_iter().any(|size| holds(size, is_alone.into()))
}

pub fn read(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let (mut is_sized, mut is_row_first) = match builder.options.format {
        Some(Reading::Pairs { is_sized, is_row_first }) => (Some(is_sized), Some(is_row_first)),
        _ => (None, None),
    };
    let (mut points, mut splitter, mut line) = (Points::new(builder.ledger()), Splitter::default(), Line::default());
    let (mut row, mut count) = (Vec::new(), None);
    while builder.next_row(lines, &mut line, |text| {
        splitter.is_open() || heading(text).is_some() || table::array(text).is_some()
    })? {
        if let Some(heading) = heading(&line.text).filter(|_| points.list.is_empty()) {
            (is_sized, is_row_first) = (is_sized.or(Some(false)), is_row_first.or(Some(heading)));
            continue;
        }
        let mut take = |token: Token<'_>| {
            match (token, &row[..]) {
                (Token::Field(field), [] | [_]) => {
                    row.push(integer(field).map_or_else(|| table::unquoted(field).to_owned(), |n| n.to_string()));
                }
                (Token::Field(field), _) if is_padding(field) => {}
                (Token::Field(_), _) => return Err(Error::input("a pair has more than two numbers")),
                (Token::RowEnd, fields) if fields.iter().all(String::is_empty) => row.clear(),
                // A number alone, above the pairs, is their count or a size. So is a pair above that.
                (Token::RowEnd, [number]) if points.list.len() <= 1 && integer(number).is_some() => {
                    if !points.list.is_empty() {
                        (points, is_sized) = (Points::new(builder.ledger()), Some(false));
                    }
                    count = integer(&row.remove(0));
                }
                (Token::RowEnd, _) => points.add(point(&std::mem::take(&mut row).join(" "))?)?,
            }
            Ok(())
        };
        splitter.split(&line, &mut |token| take(token).map_err(line.locate()))?;
    }
    splitter.check_closed()?;
    let is_counted = count == Some(points.list.len() as i64);
    if let (None, [first, others @ ..]) = (is_sized, &points.list[..])
        && !is_counted
        && !splitter.is_array
        && could_be_size(*first, others)
    {
        let subject = format!("the first pair, {} {},", first.x, first.y);
        return Err(ambiguous(subject, [("a live cell", "pairs"), ("the board's size", "sized-pairs")]));
    }
    if let Some(count) = count.filter(|_| !is_counted) {
        builder.warn(&format!("the {count} above the pairs is not how many there are, and was skipped"));
    }
    if is_row_first.is_none() {
        builder.warn_of_guess("the pairs were read as x and then y, not as the row and then the column", "row-column");
    }
    if is_sized == Some(true) && !points.list.is_empty() {
        points.list.remove(0);
    }
    if is_row_first == Some(true) {
        points.list.iter_mut().for_each(|at| *at = Point::new(at.y, at.x));
    }
    points.finish(builder)
}
