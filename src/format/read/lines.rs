//! Text as numbered lines, cleaned of what forums, chats and e-mails add to it.

use std::{collections::VecDeque, fmt::Display, io::BufRead, sync::LazyLock};

use regex_lite::Regex;

use crate::{
    error::{Error, Result},
    format::limits::LINE_BYTES,
    memory::{Lease, Ledger},
};

/// A longer line is handed out in pieces, so that an RLE on one line needs no more memory than any other.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub number: u64,
    /// How many bytes of the line came in earlier pieces.
    pub skipped: usize,
    pub text: String,
    /// Whether more of the line follows.
    pub continues: bool,
}

impl Line {
    pub fn place(&self) -> String {
        format!("line {}", self.number)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::input(cause).within(self.place())
    }

    /// The line and column of byte `index` of the text.
    pub fn place_of(&self, index: usize) -> String {
        let column = self.skipped + self.text.char_indices().take_while(|&(at, _)| at < index).count() + 1;
        format!("line {}, column {column}", self.number)
    }
}

pub struct Lines<'a> {
    reader: Box<dyn BufRead + 'a>,
    returned: VecDeque<Line>,
    raw: Vec<u8>,
    number: u64,
    /// How much of the present line has been handed out.
    offset: usize,
    after_carriage_return: bool,
    is_in_signature: bool,
    /// For the longest line that was needed whole.
    lease: Lease,
}

impl<'a> Lines<'a> {
    pub fn new(reader: Box<dyn BufRead + 'a>, ledger: &Ledger) -> Self {
        Self {
            reader,
            returned: VecDeque::new(),
            raw: Vec::new(),
            number: 0,
            offset: 0,
            after_carriage_return: false,
            is_in_signature: false,
            lease: ledger.lease(),
        }
    }

    /// Puts lines back, to be read again.
    pub fn unread(&mut self, lines: Vec<Line>) {
        lines.into_iter().rev().for_each(|line| self.returned.push_front(line));
    }

    /// Reads the next line, or piece of a long one, into `line`. False at the end.
    pub fn next_piece(&mut self, line: &mut Line) -> Result<bool> {
        if let Some(returned) = self.returned.pop_front() {
            *line = returned;
            return Ok(true);
        }
        let ended = self.read_raw()?;
        // An e-mail's signature starts with exactly this line. It is still read, so that a gzip checks its sum.
        self.is_in_signature |= self.raw == b"-- " && self.offset == 0;
        if self.raw.is_empty() && !ended {
            return Ok(false);
        }
        self.number += u64::from(self.offset == 0);
        (line.number, line.skipped) = (self.number, self.offset);
        line.continues = !ended && self.raw.len() >= PIECE_BYTES;
        self.offset = if line.continues { self.offset + self.raw.len() } else { 0 };
        line.text.clear();
        let unusual =
            |byte: u8| !(b' '..0x7f).contains(&byte) | matches!(byte, b'<' | b'>' | b'[' | b'`' | b'&' | b':' | b'\\');
        match std::str::from_utf8(&self.raw) {
            _ if self.is_in_signature => line.text.extend(std::iter::repeat_n(' ', self.raw.len())),
            Ok(text) if !self.raw.iter().fold(false, |any, &byte| any | unusual(byte)) => line.text.push_str(text),
            Ok(text) => line.text = cleaned(text),
            Err(_) => line.text = cleaned(&encoding_rs::WINDOWS_1252.decode_without_bom_handling(&self.raw).0),
        }
        Ok(true)
    }

    /// Reads the next whole line into `line`. False at the end.
    pub fn next_line(&mut self, line: &mut Line) -> Result<bool> {
        let found = self.next_piece(line)?;
        if found {
            self.complete(line)?;
        }
        Ok(found)
    }

    /// Appends the rest of a line of which `line` is a piece.
    pub fn complete(&mut self, line: &mut Line) -> Result<()> {
        let mut piece = Line::default();
        while line.continues && self.next_piece(&mut piece)? {
            if line.text.len() + piece.text.len() > LINE_BYTES {
                return Err(line.error("the line is longer than the limit of 64 MiB"));
            }
            self.lease.cover((line.text.len() + piece.text.len()) as u128, line.place())?;
            line.text += &piece.text;
            line.continues = piece.continues;
        }
        Ok(())
    }

    /// Fills `raw` up to a line end of any system, and says whether it met one.
    fn read_raw(&mut self) -> Result<bool> {
        self.raw.clear();
        while self.raw.len() < PIECE_BYTES {
            let buffer = self.reader.fill_buf()?;
            let Some(&first) = buffer.first() else { break };
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let (end, length) = (memchr::memchr2(b'\n', b'\r', buffer), buffer.len());
            self.raw.extend_from_slice(&buffer[..end.unwrap_or(length)]);
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.reader.consume(end.map_or(length, |end| end + 1));
            if end.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn cleaned(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        let fence = r"^\s*(```|~~~)([a-z]*[ac-np-z][a-z]*)?\s*$|`|^\s*code: ?select all|\\";
        let tags = r"\[/?(code|quote|pre|tt)(=[^\]]*)?\]|</?(pre|code|tt|br|p)( [^>]*)?/?>|&nbsp;";
        let viewer_script = r"\[\[ +[a-su-z][^\]]*\]\]|\[\[ +t[^r][^\]]*\]\]";
        Regex::new(&format!("(?i){fence}|{tags}|{viewer_script}")).expect("the expression is valid")
    });
    let invisible =
        |c: char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{fe0f}' | '\u{ad}' | '\x1a');
    let text: String =
        text.chars().filter(|&c| !invisible(c)).map(|c| if c.is_whitespace() && c != '\t' { ' ' } else { c }).collect();
    let mut text = text.as_str();
    while let Some(quoted) = [">", "&gt;"].iter().find_map(|mark| text.trim_start().strip_prefix(mark)) {
        text = quoted.strip_prefix(' ').unwrap_or(quoted);
    }
    // Comments keep their markup. So do rows of numbers, which have none and can be long.
    if text.trim_start().starts_with(['#', '!'])
        || !text.contains(|c: char| c.is_ascii_alphabetic() || "`~".contains(c))
    {
        return text.to_owned();
    }
    MARKUP.replace_all(text, "").into_owned()
}
