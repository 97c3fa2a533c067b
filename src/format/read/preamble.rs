//! What stands above the cells of a file with no header, and could be taken for cells or dropped in error.

use super::{builder::Builder, classify, line::Line, table};
use crate::error::Result;

/// The Life Lexicon describes a pattern above its picture, in lines that may be too short to pass for prose.
pub fn comment_out_lexicon_entry(head: &mut [Line]) {
    let is_entry = |line: &Line| line.text.strip_prefix(':').is_some_and(|rest| rest.contains(':'));
    let Some(start) = head.iter().position(is_entry) else { return };
    let has_tabs = head.iter().any(|line| line.text.starts_with('\t') && classify::is_picture_row(&line.text));
    let is_picture = |text: &str| {
        let marks = text.trim().chars().filter(|c| ".*O".contains(*c)).count();
        if has_tabs { text.starts_with('\t') } else { 2 * marks > text.trim().chars().count() }
    };
    if head[start..].iter().any(|line| classify::is_picture_row(&line.text)) {
        for line in head[start..].iter_mut().take_while(|line| !is_picture(&line.text)) {
            line.text = format!("! {}", line.text.trim());
        }
    }
}

/// Lines of `#` alone that box in the opening comments are not rows, even if the picture is drawn with `#`.
pub fn comment_out_border(head: &mut [Line], builder: &mut Builder) {
    let is_border = |line: &Line| line.text.trim().chars().all(|c| c == '#');
    let is_words = |line: &Line| line.text.trim_start().starts_with('#') && !classify::starts_as_hash_row(&line.text);
    let opening = head.iter().take_while(|line| is_border(line) || is_words(line)).count();
    let Some(last) = head[..opening].iter().rposition(|line| !is_border(line)) else { return };
    let closes = |line: &Line| head[..last].iter().any(|above| above.text.trim() == line.text.trim());
    let end = last + 1 + usize::from(head.get(last + 1).is_some_and(closes));
    for line in head[..end].iter_mut().filter(|line| is_border(line) && !line.text.trim().is_empty()) {
        if line.text.trim() != "#" {
            builder.warn_of_skipping(line);
        }
        line.text.clear();
    }
}

/// Checks a skipped title just above the first row: it may head other columns, or the row may only underline it.
pub fn check_title(title: &Line, first: &Line, builder: &mut Builder) -> Result<()> {
    let labels: Vec<String> =
        table::fields(&title.text).take(5).map(|label| table::unquoted(label).to_lowercase()).collect();
    let has = |names: &[&str]| labels.iter().any(|label| names.contains(&label.as_str()));
    let is_table = title.text.contains(table::DELIMITERS) || table::fields(&first.text).count() == labels.len();
    if is_table && (3..5).contains(&labels.len()) && has(&["x", "col", "column"]) && has(&["y", "row"]) {
        let advice = "keep only the two coordinates, and only the live cells";
        return Err(title.error("this heads a list of positions that has other columns too").advise(advice));
    }
    let underline = first.text.trim();
    let is_uniform = underline.chars().next().is_some_and(|mark| underline.chars().all(|c| c == mark));
    if is_uniform && underline.chars().count() == title.text.trim().chars().count() {
        builder.warn(&format!("line {} was read as cells; if it only underlines the title, remove it", first.number));
    }
    Ok(())
}
