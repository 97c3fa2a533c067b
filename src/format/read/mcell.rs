//! Mirek's Cellebration files of the Life family.

use super::{builder::Builder, line::Line, lines::Lines, runs::Runs};
use crate::error::{Error, Result};
use crate::text::excerpt;

pub fn read(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let (mut runs, mut line) = (Runs::new(builder.ledger()), Line::default());
    let (mut game, mut rule, mut golly_rule, mut board, mut wraps) = (String::new(), String::new(), None, None, false);
    while lines.next_line(&mut line)? {
        let text = line.text.trim();
        if let Some(cells) = text.strip_prefix("#L") {
            builder.check_not_ended()?;
            cells.chars().try_for_each(|tag| add(tag, &mut runs)).map_err(line.locate())?;
            continue;
        }
        let (tag, value) = text.split_once([' ', '\t']).map_or((text, ""), |(tag, value)| (tag, value.trim()));
        match tag {
            "#GAME" => game = value.to_owned(),
            "#RULE" => rule = value.to_owned(),
            "#GOLLY" => golly_rule = Some(value.to_owned()),
            "#BOARD" => board = Some(value.replace(['x', 'X'], ",")),
            "#WRAP" => wraps = value != "0",
            "#D" => builder.pattern.notes.add_comment(value),
            "#DIV" if value.contains("#SYSTEM,act=1") => {
                builder.warn("MCell's diversities, which add cells, were ignored")
            }
            _ if text.is_empty() || text.starts_with('#') => {}
            _ if builder.holds_cells(&line)? => {
                return Err(line.error("an MCell file's cells are in lines that start with #L"));
            }
            _ => {}
        }
        builder.count_text(&line)?;
    }
    if runs.count.is_some() {
        return Err(Error::input("the file ends in the middle of a run, so it is cut short"));
    }
    if golly_rule.is_none() && !["", "life"].contains(&game.to_lowercase().as_str()) {
        return Err(Error::input(format!("MCell's game \"{}\" is not supported", excerpt(&game)))
            .advise("only its Life family can be opened"));
    }
    // Golly's own spelling of the rule wins.
    let rule = golly_rule.unwrap_or(rule);
    let grid = board.filter(|_| !rule.contains(':')).map(|size| format!(":{}{size}", if wraps { 'T' } else { 'P' }));
    builder.set_rule(&(rule + &grid.unwrap_or_default()))?;
    builder.finish_framed(runs.spans, (0, 0))
}

/// In the Life family, the states above 1 are only the ages of live cells.
fn add(tag: char, runs: &mut Runs) -> Result<()> {
    match tag {
        '0'..='9' => runs.add_digit(tag),
        '.' | 'A'..='X' => runs.add_run(tag != '.'),
        '$' => runs.end_row(),
        // A small letter adds to the state of the capital after it.
        'a'..='j' | ' ' | '\t' => Ok(()),
        _ => Err(Error::input(format!("{tag:?} is not a cell of an MCell file"))),
    }
}
