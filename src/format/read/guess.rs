//! Works out the format of a file that has no header, from its first lines.

use super::{
    Reading,
    apgcode::is_apgcode,
    dblife,
    detect::{KNOWN, Kind, is_comment},
    draft::Draft,
    grid, json,
    lines::Line,
    pairs,
    picture::{self, Style},
    preamble, quoted_rows,
    reading::ambiguous,
    rle, size_lines, table,
};
use crate::error::{Error, Result};

/// The format, and the number of the first line that holds cells.
pub fn guess(head: &mut [Line], draft: &mut Draft) -> Result<(Kind, u64)> {
    if head.is_empty() {
        return Err(Error::input("the file is empty").advise(KNOWN));
    }
    preamble::comment_out_lexicon_entry(head);
    preamble::comment_out_border(head, draft);
    let (head, style, reading) = (&*head, Style::of(head), draft.reading());
    let is_content = |line: &&Line| !is_comment(line) || style.takes_hash_row(&line.text);
    let content: Vec<&Line> = head.iter().filter(is_content).collect();
    if json::starts(&content) {
        return Ok((Kind::Json, content[0].number));
    }
    let has_runs = head.iter().any(|line| line.text.contains('$'));
    let is_words = |line: &&Line| {
        let text = line.text.trim();
        let could_be_cells =
            is_apgcode(text) || grid::is_row(text) || rle::looks_like_body(text) || dblife::is_command(text);
        let is_rule_off = has_runs && text.chars().all(|c| c == '-');
        is_rule_off || picture::is_prose(text) && !could_be_cells && pairs::heading(text).is_none()
    };
    let body: Vec<&Line> = content.into_iter().filter(|line| !is_words(line)).collect();
    let Some(&first) = body.first() else {
        return Err(Error::input("the file holds no cells in any known pattern format").advise(KNOWN));
    };
    if quoted_rows::starts(&body) {
        return Ok((Kind::QuotedRows, first.number));
    }
    let has_tag = |tags: &[&str]| {
        head.iter().any(|line| line.text.split_whitespace().next().is_some_and(|tag| tags.contains(&tag)))
    };
    let is_xlife_list = head.iter().any(|line| super::life::list_offset(&line.text).is_some());
    let kind = match reading {
        Some(Reading::Rle) => Some(Kind::Rle),
        Some(Reading::Dblife) => Some(Kind::Dblife),
        Some(Reading::Life105 | Reading::Xlife) => Some(Kind::Life105),
        Some(Reading::Pairs { .. }) => Some(Kind::Pairs),
        Some(Reading::Picture | Reading::Grid { .. }) => None,
        _ if is_apgcode(first.text.trim()) => Some(Kind::Apgcode),
        _ if is_xlife_list && super::draft::point(&first.text).is_ok() => Some(Kind::Life105),
        _ if is_dblife(head, &body)? => Some(Kind::Dblife),
        _ if pairs::is_list(&body)? => Some(Kind::Pairs),
        _ => None,
    };
    if let Some(kind) = kind {
        return Ok((kind, first.number));
    }

    let (size_lines, size) = size_lines::find(&body, reading)?;
    draft.stated_size = size;
    body[..size_lines].iter().for_each(|line| draft.size_lines.push(line.number));
    let (first, text) = (body[size_lines], body[size_lines].text.trim());
    let kind = match reading {
        Some(Reading::Picture) => Kind::Picture(style),
        Some(Reading::Grid { .. }) => Kind::Grid,
        _ if picture::is_row(text) && grid::has_columns(head) => Kind::Grid,
        _ if picture::is_row(text) && has_tag(&["#P"]) => Kind::Life105,
        _ if picture::is_row(text) => Kind::Picture(style),
        _ if grid::is_bare(text) && has_runs && body.iter().any(|line| line.text.contains(['b', 'o'])) => Kind::Rle,
        _ if grid::is_row(text) => Kind::Grid,
        _ if rle::looks_like_body(text) && table::array(text).is_none() => Kind::Rle,
        _ => return Err(first.error("this is in no known pattern format").advise(KNOWN)),
    };
    if let Some(title) =
        head.iter().find(|line| line.number + 1 == first.number && size_lines == 0 && !is_comment(line))
    {
        preamble::check_title(title, first, draft)?;
    }
    Ok((kind, first.number))
}

/// Rows with counts and no `$` are dblife's, or else one row of an RLE that has been wrapped.
fn is_dblife(head: &[Line], body: &[&Line]) -> Result<bool> {
    if dblife::is_command(&body[0].text) {
        return Ok(true);
    }
    let has_count =
        |line: &&Line| line.text.contains(|c: char| c.is_ascii_digit()) && grid::width(&line.text).is_none();
    if body.len() < 2 || !body.iter().all(|line| dblife::is_row(&line.text)) || !body.iter().any(has_count) {
        return Ok(false);
    }
    if head[0].text.starts_with('!') {
        return Ok(true);
    }
    Err(ambiguous(
        format!("the lines from {} on", body[0].number),
        [("dblife's rows, with counts", "dblife"), ("one row of an RLE", "rle")],
    ))
}
