//! JSON that is more than an array of rows. The cells are found, and handed on as text of another format.

use std::{collections::BTreeMap, fmt::Write};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Reading, builder::Builder, classify, line::Line, lines::Lines, options::ambiguous, rle};
use crate::error::{Error, Result};
use crate::memory::Lease;
use crate::text::excerpt;

type Object<'a> = BTreeMap<String, &'a RawValue>;

/// The most memory that parsing and rewriting `text` can take. Each key or string may get an entry of its own.
fn bytes_to_parse(text: &str) -> u128 {
    (4 * text.len() + 40 * text.matches('"').count()).min(16 * text.len()) as u128
}

/// Whether text starts an object, or an array of objects or of whole rows in quotes.
pub fn starts(body: &[&Line]) -> bool {
    let start: Vec<char> =
        body.iter().flat_map(|line| line.text.chars()).filter(|c| !c.is_whitespace()).take(4).collect();
    matches!(start[..], ['{', '"', ..] | ['[', '{', '"', ..])
        || matches!(start[..], ['[', '"', one, next] if next != '"' && !"tTfF".contains(one))
}

/// The cells as text, and the lease on that text's memory.
pub fn cells(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<(String, Lease)> {
    let (mut text, mut line, mut lease) = (String::new(), Line::default(), builder.ledger().lease());
    let mut bytes = 0;
    while lines.next_piece(&mut line)? {
        if line.offset == 0 && builder.take_hash_line(&line)? {
            continue;
        }
        bytes += bytes_to_parse(&line.text) + 4;
        lease.cover(bytes, "the JSON")?;
        text.extend([line.text.as_str(), if line.continues { "" } else { "\n" }]);
    }
    let whole: &RawValue = parse(&text)?;
    let mut found = Vec::new();
    search("", whole, &Object::new(), 0, &mut found, builder)?;
    if let Some(Reading::Json(wanted)) = builder.options.format {
        found.retain(|(field, _)| field == wanted);
    }
    match &mut found[..] {
        [] => Err(Error::input("the JSON has no field that holds cells")
            .advise("they must be an array of rows, of x y pairs or of objects with x and y")),
        [(_, cells)] => Ok((std::mem::take(cells), lease)),
        [(one, _), (other, _), ..] => {
            let way = |field: &mut String| (format!("in \"{}\"", excerpt(field)), format!("json:{}", excerpt(field)));
            Err(ambiguous("the cells", [one, other].map(way)))
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| Error::input(format!("the JSON cannot be read: {}", excerpt(&error.to_string()))))
}

/// Adds each value under `value` that could be the cells, with its field's name.
fn search(
    field: &str,
    value: &RawValue,
    siblings: &Object<'_>,
    depth: u32,
    found: &mut Vec<(String, String)>,
    builder: &mut Builder,
) -> Result<()> {
    let text = value.get();
    let cells = match (text.as_bytes()[0], field.to_lowercase().as_str()) {
        (b'{', _) if depth < 4 => {
            let object: Object<'_> = parse(text)?;
            return object
                .iter()
                .try_for_each(|(field, value)| search(field, value, &object, depth + 1, found, builder));
        }
        (b'"', "rule" | "rules" | "rulestring") => return builder.set_rule(&parse::<String>(text)?),
        (_, "rule" | "rules" | "birth" | "born" | "survive" | "survival") => {
            builder.warn(&format!("the field \"{field}\" was ignored; a rule is read only as text such as B3/S23"));
            None
        }
        (b'"', "name" | "title") => return parse::<String>(text).map(|name| builder.pattern.notes.add_name(&name)),
        (b'"', "rle") => Some(parse(text)?),
        (b'"', _) => Some(parse::<String>(text)?).filter(|text| holds_cells(text)),
        (b'[', _) => array(text, siblings)?,
        _ => None,
    };
    found.extend(cells.map(|cells| (field.to_owned(), cells)));
    Ok(())
}

/// Whether a string is an RLE, or a picture of several rows.
fn holds_cells(text: &str) -> bool {
    let is_rle = |line: &str| rle::looks_like_body(line) && line.contains('$') && line.contains(['o', 'A']);
    let is_row = |row: &str| classify::is_picture_row(row) || classify::is_digit_row(row);
    text.lines().any(is_rle) || text.trim().contains('\n') && text.trim().lines().all(is_row)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cell {
    #[serde(alias = "X", alias = "col", alias = "column")]
    x: i64,
    #[serde(alias = "Y", alias = "row")]
    y: i64,
    #[serde(alias = "live", alias = "isAlive")]
    alive: Option<bool>,
}

fn array(text: &str, siblings: &Object<'_>) -> Result<Option<String>> {
    Ok(match text[1..].trim_start().as_bytes()[0] {
        b'[' => Some(text.to_owned()),
        b'"' => {
            let rows = parse::<Vec<std::borrow::Cow<'_, str>>>(text).ok();
            let is_row =
                |row: &str| row.trim().is_empty() || classify::is_picture_row(row) || classify::is_grid_row(row);
            rows.filter(|rows| is_row(&rows[0])).map(|rows| rows.join("\n"))
        }
        b'{' => parse::<Vec<Cell>>(text).ok().map(|cells| {
            cells.iter().filter(|cell| cell.alive != Some(false)).fold("#Life 1.06\n".to_owned(), |mut list, cell| {
                writeln!(list, "{} {}", cell.x, cell.y).unwrap_or_default();
                list
            })
        }),
        // A flat array can be cut into rows only if the object gives a width.
        _ => {
            let width =
                ["width", "cols", "columns"].iter().find_map(|key| siblings.get(*key)?.get().parse::<usize>().ok());
            let values = || text[1..text.len() - 1].split(',').map(str::trim);
            let are_cells = values().all(|value| ["0", "1", "true", "false"].contains(&value));
            width.filter(|&width| width > 0 && are_cells && values().count().is_multiple_of(width)).map(|width| {
                let end = |count: usize| if count.is_multiple_of(width) { "\n" } else { "," };
                values().zip(1..).flat_map(|(value, count)| [value, end(count)]).collect()
            })
        }
    })
}
