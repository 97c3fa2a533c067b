//! Tells formats apart by their content.

use super::{
    apgcode::is_apgcode,
    draft::Draft,
    grid,
    lines::{Line, Lines},
    picture::{self, Style},
    rle, rle_header,
};
use crate::error::{Error, Result};

/// How much text that is not a comment may come before a header.
const LOOKAHEAD_BYTES: usize = 1 << 16;

const KNOWN: &str = "Teralife reads RLE, .cells, grids of 0 and 1, Life 1.05 and 1.06, macrocell, apgcodes and PBM";

pub enum Kind {
    Rle,
    Picture(Style),
    Grid,
    Life105,
    Life106,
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
        bytes if bytes.contains(&0) => Err(foreign("binary data")),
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
    while bytes < LOOKAHEAD_BYTES && lines.next_piece(&mut line)? {
        if is_comment(&line) {
            lines.complete(&mut line)?;
        }
        if let Some(kind) = announced(&line, head.iter().all(is_comment))? {
            // Whatever else comes before a header is somebody's covering note.
            head.retain(|line: &Line| line.text.trim_start().starts_with('#'));
            head.extend(matches!(kind, Kind::Rle).then_some(line));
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
    if let Some(unfolded) = head.iter().all(is_comment).then(|| head.iter().find_map(unfolded)).flatten() {
        head.retain(|line| line.number < unfolded[0].number);
        lines.unread([head, unfolded].concat());
        return Ok(Kind::Rle);
    }
    let (first, kind) = guess(&head)?;
    let (prose, kept): (Vec<Line>, Vec<Line>) = {
        let start = head[first].number;
        head.into_iter().partition(|line| line.number < start && !is_comment(line))
    };
    prose.iter().for_each(|line| draft.warn_of_skipping(line));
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

fn is_comment(line: &Line) -> bool {
    line.text.trim_start().chars().next().is_none_or(|first| matches!(first, '#' | '!'))
        && !picture::is_spreadsheet_error(&line.text)
}

/// The format that a line declares.
fn announced(line: &Line, is_first: bool) -> Result<Option<Kind>> {
    let start: String = line.text.chars().filter(|c| !c.is_whitespace()).take(14).collect::<String>().to_lowercase();
    let starts = |prefix: &str| start.starts_with(prefix);
    Ok(Some(match () {
        () if starts("[m2]") => Kind::Macrocell(line.text.clone()),
        () if starts("#life1.05") => Kind::Life105,
        () if starts("#life1.06") => Kind::Life106,
        () if starts("#mcell") => return Err(foreign("an MCell file")),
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

/// The first line that holds cells, and its format, in a file with no header.
fn guess(head: &[Line]) -> Result<(usize, Kind)> {
    if head.is_empty() {
        return Err(Error::input("the file is empty").advise(KNOWN));
    }
    let style = Style::of(head);
    for (index, line) in head.iter().enumerate() {
        let text = line.text.trim();
        if is_comment(line) && !(style.hash_is_live && picture::is_hash_row(text)) {
            continue;
        }
        let blocks = || head.iter().any(|line| line.text.split_whitespace().next() == Some("#P"));
        let is_rule_off = text.chars().all(|c| c == '-') && head.iter().any(|line| line.text.contains('$'));
        let kind = match () {
            () if is_apgcode(text) => Kind::Apgcode,
            () if is_rule_off => continue,
            () if picture::is_row(text) && grid::has_columns(head) => Kind::Grid,
            () if picture::is_row(text) && blocks() => Kind::Life105,
            () if picture::is_row(text) => Kind::Picture(style),
            () if grid::is_row(text) => Kind::Grid,
            () if rle::looks_like_body(text) => Kind::Rle,
            () if picture::is_prose(text) => continue,
            () => return Err(line.error("this is in no known pattern format").advise(KNOWN)),
        };
        return Ok((index, kind));
    }
    Err(Error::input("the file holds no cells in any known pattern format").advise(KNOWN))
}
