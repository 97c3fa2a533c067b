//! Tells formats apart by their content.

use super::{
    draft::Draft,
    guess::guess,
    json,
    lines::{Line, Lines},
    picture::{self, Style},
    rle_header,
};
use crate::error::{Error, Result};

/// How much text that is not a comment may come before a header.
const LOOKAHEAD_BYTES: usize = 1 << 16;

pub const KNOWN: &str = "Teralife reads RLE, pictures, grids of 0 and 1, x y pairs, JSON, Life 1.05, dblife, MCell, macrocell, apgcodes and PBM";

pub enum Kind {
    Rle,
    Picture(Style),
    Grid,
    Pairs,
    Json,
    QuotedRows,
    Life105,
    Life106,
    Dblife,
    MCell,
    /// With its first line.
    Macrocell(String),
    Apgcode,
}

fn foreign(what: &str) -> Error {
    Error::input(format!("this is {what}, which is not a supported pattern format")).advise(KNOWN)
}

/// Also refuses the binary formats that people open by mistake.
pub fn is_pbm(head: &[u8]) -> Result<bool> {
    match head.trim_ascii_start() {
        [b'P', b'1' | b'4', b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] if !is_prose_head(head) => Ok(true),
        [b'P', b'2' | b'3' | b'5' | b'6', b'\r' | b'\n', ..] => Err(foreign("a grey or colour Netpbm image")),
        [b'P', b'K', 3, 4, ..] => {
            Err(foreign("a zip archive or a spreadsheet").advise("unpack it, or export it as CSV"))
        }
        [0x89, b'P', b'N', b'G', ..] | [b'G', b'I', b'F', b'8', ..] | [0xff, 0xd8, 0xff, ..] => {
            Err(foreign("an image").advise("convert it to a PBM, in which black is live"))
        }
        [b'%', b'P', b'D', b'F', ..] => Err(foreign("a PDF")),
        bytes if bytes.contains(&0) => Err(foreign("binary data")
            .advise("if it is text in UTF-32, or in UTF-16 with no byte-order mark, save it as UTF-8")),
        _ => Ok(false),
    }
}

/// "P4 oscillator:" is a title, not a bitmap.
fn is_prose_head(head: &[u8]) -> bool {
    head.trim_ascii_start()[2..].trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic)
}

/// Leaves `lines` at the first line that the format's reader should see.
pub fn text_format(lines: &mut Lines<'_>, draft: &mut Draft) -> Result<Kind> {
    let (mut head, mut line, mut bytes) = (Vec::new(), Line::default(), 0);
    // Whether the first line that is not a comment opens JSON, which may have an RLE in one of its strings.
    let mut is_json = None;
    while bytes < LOOKAHEAD_BYTES && lines.next_piece(&mut line)? {
        if is_comment(&line) {
            lines.complete(&mut line)?;
        }
        let is_first = is_json.is_none();
        if is_first && !is_comment(&line) {
            is_json = Some(["{", "["].contains(&line.text.trim()) || json::starts(&[&line]));
        }
        if let Some(kind) = announced(&line, is_first)?.filter(|_| is_json != Some(true)) {
            // Whatever else comes before a header is somebody's covering note.
            head.retain(|line: &Line| line.text.trim_start().starts_with('#'));
            head.extend(matches!(kind, Kind::Rle).then_some(line));
            draft.forget_idle_text();
            lines.unread(head);
            return Ok(kind);
        }
        if is_comment(&line) && !picture::is_hash_row(&line.text) {
            draft.idle(&line)?;
        } else {
            bytes += line.text.len();
        }
        if !line.text.trim().is_empty() || !head.is_empty() {
            head.push(line.clone());
        }
    }
    draft.forget_idle_text();
    if let Some(unfolded) = head.iter().all(is_comment).then(|| head.iter().find_map(unfolded)).flatten() {
        head.retain(|line| line.number < unfolded[0].number);
        lines.unread([head, unfolded].concat());
        return Ok(Kind::Rle);
    }
    let (kind, start) = guess(&mut head, draft)?;
    let (skipped, kept): (Vec<Line>, Vec<Line>) =
        head.into_iter().partition(|line| line.number < start && !is_comment(line));
    for line in &skipped {
        if !draft.size_lines.contains(&line.number) {
            draft.warn_of_skipping(line);
        }
    }
    lines.unread(kept);
    Ok(kind)
}

/// The lines of an RLE that a chat has run into one, so that it all looks like a comment.
fn unfolded(line: &Line) -> Option<Vec<Line>> {
    let (comments, pattern) = line.text.split_at(rle_header::last_start(&line.text)?);
    let tags = comments
        .match_indices(" #")
        .map(|(at, _)| at)
        .filter(|&at| comments[at + 2..].starts_with(['C', 'c', 'D', 'N', 'O', 'R', 'r']));
    let cuts: Vec<usize> = [0].into_iter().chain(tags).chain([comments.len()]).collect();
    let texts = cuts.windows(2).map(|cut| &comments[cut[0]..cut[1]]).chain([pattern]);
    pattern.contains('!').then(|| texts.map(|text| Line { text: text.to_owned(), ..*line }).collect())
}

pub fn is_comment(line: &Line) -> bool {
    line.text.trim_start().chars().next().is_none_or(|first| matches!(first, '#' | '!'))
        && !picture::is_spreadsheet_error(&line.text)
}

/// The format that a line declares.
fn announced(line: &Line, is_first: bool) -> Result<Option<Kind>> {
    let start: String = line.text.chars().filter(|c| !c.is_whitespace()).take(14).collect::<String>().to_lowercase();
    let starts = |prefix: &str| start.starts_with(prefix);
    Ok(Some(match () {
        () if starts("[m2]") => Kind::Macrocell(line.text.clone()),
        () if ["#life1.02", "#life1.03", "#life1.04", "#life1.05"].into_iter().any(starts) => Kind::Life105,
        () if starts("#life1.06") => Kind::Life106,
        () if starts("#mcell") => Kind::MCell,
        () if starts("@rule") => return Err(foreign("a Golly rule table")),
        () if is_first && starts("{\\rtf") => return Err(foreign("rich text").advise("save it as plain text")),
        () if is_first && (starts("<!doctype") || starts("<html") || starts("<?xml")) => {
            return Err(
                foreign("an HTML or XML page").advise("download the pattern's own file, or paste just its text")
            );
        }
        () if !is_comment(line) && rle_header::is_header(&line.text) => Kind::Rle,
        () => return Ok(None),
    }))
}
