//! Mirek's Cellebration files of the Life family.

use super::{
    draft::Draft,
    lines::{Line, Lines},
    runs::Rows,
};
use crate::{
    error::{Error, Result},
    text::excerpt,
};

#[derive(Default)]
struct Header {
    game: String,
    rule: String,
    /// Golly's own spelling of the rule, which wins.
    golly_rule: Option<String>,
    board: Option<String>,
    wraps: bool,
}

pub fn read(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<()> {
    let (mut rows, mut header, mut line) = (Rows::new(draft.ledger()), Header::default(), Line::default());
    while lines.next_line(&mut line)? {
        let text = line.text.trim();
        if let Some(cells) = text.strip_prefix("#L") {
            draft.check_not_ended()?;
            cells.chars().try_for_each(|tag| add(tag, &mut rows)).map_err(|error| error.within(line.place()))?;
            continue;
        }
        let (tag, value) = text.split_once([' ', '\t']).map_or((text, ""), |(tag, value)| (tag, value.trim()));
        match tag {
            "#GAME" => header.game = value.to_owned(),
            "#RULE" => header.rule = value.to_owned(),
            "#GOLLY" => header.golly_rule = Some(value.to_owned()),
            "#BOARD" => header.board = Some(value.replace(['x', 'X'], ",")),
            "#WRAP" => header.wraps = value != "0",
            "#D" => draft.pattern.notes.add_comment(value),
            "#DIV" if value.contains("#SYSTEM,act=1") => {
                draft.warn("MCell's diversities, which add cells, were ignored")
            }
            _ if text.is_empty() || text.starts_with('#') => {}
            _ if draft.holds_cells(&line)? => {
                return Err(line.error("an MCell file's cells are in lines that start with #L"));
            }
            _ => {}
        }
        draft.idle(&line)?;
    }
    if rows.has_count() {
        return Err(Error::input("the file ends in the middle of a run, so it is cut short"));
    }
    if header.golly_rule.is_none() && !["", "life"].contains(&header.game.to_lowercase().as_str()) {
        return Err(Error::input(format!("MCell's game \"{}\" is not supported", excerpt(&header.game)))
            .advise("only its Life family can be opened"));
    }
    let rule = header.golly_rule.unwrap_or(header.rule);
    match header.board.filter(|_| !rule.contains(':')) {
        Some(board) => draft.set_rule(&format!("{rule}:{}{board}", if header.wraps { 'T' } else { 'P' }))?,
        None => draft.set_rule(&rule)?,
    }
    draft.finish_framed(rows.spans, (0, 0))
}

/// In the Life family, the states above 1 are only the ages of live cells.
fn add(tag: char, rows: &mut Rows) -> Result<()> {
    match tag {
        '0'..='9' => rows.add_digit(tag),
        '.' | 'A'..='X' => rows.add_run(tag != '.'),
        '$' => rows.end_row(),
        // A small letter adds to the state of the capital after it.
        'a'..='j' | ' ' | '\t' => Ok(()),
        _ => Err(Error::input(format!("{tag:?} is not a cell of an MCell file"))),
    }
}
