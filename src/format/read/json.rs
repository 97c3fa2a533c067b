//! JSON that is more than an array of rows. The cells in it are found, and handed on as text of another format.

use std::{collections::BTreeMap, fmt::Write};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Reading,
    draft::Draft,
    grid,
    lines::{Line, Lines},
    picture,
    reading::ambiguous,
    rle,
};
use crate::{
    error::{Error, Result},
    memory::Lease,
    text::excerpt,
};

type Object<'a> = BTreeMap<String, &'a RawValue>;

/// The most that parsing and rewriting take for some text. Each key or string may get an entry of its own.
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

/// The cells as text, and the lease for that.
pub fn cells(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<(String, Lease)> {
    let (mut text, mut line, mut lease) = (String::new(), Line::default(), draft.ledger().lease());
    let mut bytes = 0;
    while lines.next_piece(&mut line)? {
        if line.skipped == 0 && draft.take_hash_line(&line)? {
            continue;
        }
        bytes += bytes_to_parse(&line.text) + 4;
        lease.cover(bytes, "the JSON")?;
        text.extend([line.text.as_str(), if line.continues { "" } else { "\n" }]);
    }
    let whole: &RawValue = parse(&text)?;
    let mut found = Vec::new();
    search("", whole, &Object::new(), 0, &mut found, draft)?;
    if let Some(Reading::Json(wanted)) = draft.reading() {
        found.retain(|(field, _)| field == wanted);
    }
    match &mut found[..] {
        [] => Err(Error::input("the JSON has no field that holds cells")
            .advise("they must be an array of rows, of x y pairs or of objects with x and y")),
        [(_, cells)] => Ok((std::mem::take(cells), lease)),
        [(one, _), (other, _), ..] => {
            let [one, other] =
                [one, other].map(|field| (format!("in \"{}\"", excerpt(field)), format!("json:{}", excerpt(field))));
            Err(ambiguous("the cells", [(&one.0, &one.1), (&other.0, &other.1)]))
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
    draft: &mut Draft,
) -> Result<()> {
    let text = value.get();
    let cells = match (text.as_bytes()[0], field.to_lowercase().as_str()) {
        (b'{', _) if depth < 4 => {
            let object: Object<'_> = parse(text)?;
            return object.iter().try_for_each(|(field, value)| search(field, value, &object, depth + 1, found, draft));
        }
        (b'"', "rule" | "rules" | "rulestring") => return draft.set_rule(&parse::<String>(text)?),
        (_, "rule" | "rules" | "birth" | "born" | "survive" | "survival") => {
            draft.warn(&format!("the field \"{field}\" was ignored; a rule is read only as text such as B3/S23"));
            None
        }
        (b'"', "name" | "title") => return parse::<String>(text).map(|name| draft.pattern.notes.add_name(&name)),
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
    text.lines().any(is_rle)
        || text.trim().contains('\n') && text.trim().lines().all(|row| picture::is_row(row) || grid::is_bare(row))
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
            let is_row = |row: &str| row.trim().is_empty() || picture::is_row(row) || grid::is_row(row);
            rows.filter(|rows| is_row(&rows[0])).map(|rows| rows.join("\n"))
        }
        b'{' => parse::<Vec<Cell>>(text).ok().map(|cells| {
            cells.iter().filter(|cell| cell.alive != Some(false)).fold("#Life 1.06\n".to_owned(), |mut list, cell| {
                writeln!(list, "{} {}", cell.x, cell.y).unwrap_or_default();
                list
            })
        }),
        // Values with no rows can be cut into them only if the object gives a width.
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
