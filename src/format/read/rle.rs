//! Run-length encoding.

use super::{Reading, builder::Builder, classify, line::Line, lines::Lines, rle_header};
use crate::error::{Advice, Error, Result};
use crate::format::Placement;
use crate::format::limits::{RLE_BYTES_PER_BYTE, RLE_POPULATION, RLE_SIDE};
use crate::world::{Point, Spans, Topology, bits};

/// Whether a line with no header before it can only be RLE.
pub fn looks_like_body(text: &str) -> bool {
    let body = text.split('!').next().unwrap_or_default();
    body.chars().all(|c| c.is_ascii_digit() || "boBOA.$ \t".contains(c))
        && body.contains(['b', 'o', 'B', 'O', 'A', '$'])
        && (text.contains('$')
            || text.contains('!') && !body.starts_with("Bo")
            || body.contains(|c: char| c.is_ascii_digit())
            || body.len() > 8)
}

pub fn read(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let mut line = Line::default();
    while lines.next_piece(&mut line)? && (builder.take_hash_line(&line)? || line.text.trim_start().starts_with('!')) {
        line.text.clear();
    }
    // A mail program may have wrapped the header after its last comma.
    let mut next = Line::default();
    if rle_header::is_header(&line.text) && line.text.trim_end().ends_with([',', '=']) && lines.next_piece(&mut next)? {
        (line.text, line.continues) = (format!("{} {}", line.text, next.text), next.continues);
    }
    let (size, mut start) = rle_header::parse(&line, builder)?;
    // Long runs are limited, so that a tiny file cannot fill the memory unless its header declares that many cells.
    let declared = Some(u128::from(size.0) * u128::from(size.1));
    let declared = declared.filter(|cells| cells / 8 <= builder.ledger().budget().into()).unwrap_or(0);
    let (run_cells_left, has_markings) = (declared + RLE_POPULATION, builder.has_markings);
    let mut body = Body { spans: Spans::new(builder.ledger()), run_cells_left, has_markings, ..Body::default() };
    let (mut bytes, mut row_of_digits) = (0, None);
    // Counts the lines of the first row that are drawn with dots or with a mark for each cell, as a picture's would be.
    let mut drawn_lines = 0;
    let end = loop {
        if bytes == 0 && classify::is_digit_row(&line.text[start..]) {
            row_of_digits.get_or_insert(line.place());
        }
        if body.at.y == 0 && line.offset == 0 {
            let text = line.text[start..].trim_start_matches(|c: char| c.is_ascii_digit()).trim_end_matches('!');
            drawn_lines += usize::from(classify::is_picture_row(text));
        }
        if matches!(line.text.trim_start().as_bytes(), [] | [b'#', ..]) && line.offset == 0 {
            lines.complete(&mut line)?;
            builder.take_hash_line(&line)?;
        } else if let Some(end) = body.take(&line, start, builder)? {
            break Some(end);
        }
        let growth = body.spans.bytes() - std::mem::replace(&mut bytes, body.spans.bytes());
        builder.raise_gzip_limit((growth * RLE_BYTES_PER_BYTE).into());
        if !lines.next_piece(&mut line)? {
            break None;
        }
        start = 0;
    };
    body.flush()?;
    if let Some(place) = row_of_digits.filter(|_| body.spans.bytes() == 0) {
        return Err(Error::input("these are rows of 0 and 1, in a file whose header says that it is an RLE")
            .within(place)
            .advise("remove the header"));
    }
    if drawn_lines > 1 && body.at.y == 0 && size.1 != 1 && builder.options.format != Some(Reading::Rle) {
        return Err(Error::input("the lines could be a picture's rows, or one row of an RLE, since there is no $")
            .advise("remove the picture's header or row numbers")
            .or_advise(Advice::ReadAs(vec!["rle".into()])));
    }
    match end {
        Some(end) => read_trailer(lines, line, end, builder)?,
        None if body.count > 0 => return Err(line.error("the file ends in the middle of a run, so it is cut short")),
        None if builder.position.is_some() && (body.at.y as u64) + 1 < size.1 => {
            let cause = "the pattern has no closing '!' and fewer rows than its header says, so it is cut short";
            return Err(line.error(cause));
        }
        None => builder.warn("the pattern has no closing '!', so it may be cut short"),
    }
    builder.finish_framed(body.spans, size)?;
    // Golly centres by the header. If the header gives no size that fits, the cells start at the grid's top left.
    let own_grid = builder.pattern.grid.filter(|_| !builder.options.replaces_grid).and_then(Topology::area);
    if let (Some(grid), None) = (own_grid, builder.position) {
        let fits = (1..=grid.width).contains(&size.0) && (1..=grid.height).contains(&size.1);
        let (width, height) = if fits { size } else { (grid.width, grid.height) };
        builder.pattern.placement = Placement::Framed { width, height };
    }
    Ok(())
}

/// Golly shows the text after the `!` as comments.
fn read_trailer(lines: &mut Lines<'_>, mut line: Line, end: usize, builder: &mut Builder) -> Result<()> {
    line.text.drain(..end);
    let mut another = false;
    loop {
        builder.count_text(&line)?;
        let text = line.text.trim();
        if !text.starts_with('#') && rle_header::is_header(text) {
            builder.warn(&format!("a second pattern begins at line {}; only the first was read", line.number));
            another = true;
        }
        if !text.is_empty() && !another {
            let comment = ["#C ", "#D ", "#C", "#D", "#"].iter().find_map(|tag| text.strip_prefix(tag));
            builder.pattern.notes.add_comment(comment.unwrap_or(text));
        }
        if !lines.next_piece(&mut line)? {
            return Ok(());
        }
    }
}

/// The cells so far.
#[derive(Default)]
struct Body {
    spans: Spans,
    /// Where `word` starts.
    at: Point,
    word: u64,
    /// How many cells of `word` are settled; less than 64.
    filled: u64,
    count: u64,
    run_cells_left: u128,
    has_markings: bool,
    /// Whether `A` and `B` have been seen, which two states never need together.
    capitals: [bool; 2],
}

/// What a byte adds to a row: how many cells, and which are live. A length of 64 sends the byte to `take_tag`.
#[derive(Clone, Copy)]
struct Run {
    length: u16,
    cells: u16,
}

/// Indexed by the count so far, from 0 to 9, and by the next byte.
static RUNS: [[Run; 256]; 10] = {
    let (mut runs, mut count) = ([[Run { length: 64, cells: 0 }; 256]; 10], 0);
    while count < 10 {
        let length = if count == 0 { 1 } else { count as u16 };
        runs[count][b'b' as usize] = Run { length, cells: 0 };
        runs[count][b'.' as usize] = Run { length, cells: 0 };
        runs[count][b'o' as usize] = Run { length, cells: (1 << length) - 1 };
        runs[0][b'0' as usize + count] = Run { length: 0, cells: 0 };
        count += 1;
    }
    runs
};

impl Body {
    /// Reads a line from byte `index`. If the line holds the `!`, returns the index after the `!`.
    fn take(&mut self, line: &Line, mut index: usize, builder: &mut Builder) -> Result<Option<usize>> {
        let (first, mut is_checked) = (index, false);
        loop {
            index += self.take_short_runs(&line.text.as_bytes()[index..]);
            let Some(tag) = line.text[index..].chars().next() else { return Ok(None) };
            if tag == '!' {
                return Ok(Some(index + 1));
            }
            if !self.has_markings && is_unusual_letter(tag) && !std::mem::replace(&mut is_checked, true) {
                check_not_prose(line, first)?;
            }
            self.take_tag(tag, builder).map_err(|error| error.within(line.place_of(index)))?;
            index += tag.len_utf8();
        }
    }

    /// Takes bytes while they are plain runs within the present word, and returns how many.
    ///
    /// In a soup the next byte is unpredictable, so no branch here depends on whether it is a digit, `b` or `o`.
    fn take_short_runs(&mut self, bytes: &[u8]) -> usize {
        let (mut word, mut filled, mut count, mut taken) = (self.word, self.filled, self.count, 0);
        for &byte in bytes {
            let Some(runs) = usize::try_from(count).ok().and_then(|count| RUNS.get(count)) else { break };
            let Run { length, cells } = runs[usize::from(byte)];
            if filled + u64::from(length) >= 64 {
                break;
            }
            word |= u64::from(cells) << filled;
            filled += u64::from(length);
            count = std::hint::select_unpredictable(byte.is_ascii_digit(), u64::from(byte & 15), 0);
            taken += 1;
        }
        (self.word, self.filled, self.count) = (word, filled, count);
        taken
    }

    fn take_tag(&mut self, tag: char, builder: &mut Builder) -> Result<()> {
        let live = match tag {
            '0'..='9' => {
                self.count = self.count.saturating_mul(10).saturating_add(u64::from(tag as u8 - b'0'));
                return if self.count <= RLE_SIDE { Ok(()) } else { Err(too_large()) };
            }
            '$' => {
                self.flush()?;
                self.at = Point::new(0, advanced(self.at.y, self.take_count())?);
                return Ok(());
            }
            ' ' | '\t' | classify::UNREADABLE => return Ok(()),
            'b' | '.' => false,
            'o' => true,
            // A prefix adds 24 to the state, which leaves it odd or even.
            'p' if self.has_markings => return Ok(()),
            'A'..='X' if self.has_markings => builder.marked_state(usize::from(tag as u8 - b'A') + 1)?,
            'A' | 'B' => {
                self.capitals[usize::from(tag == 'B')] = true;
                if self.capitals == [true; 2] {
                    return Err(many_states());
                }
                tag == 'A'
            }
            'O' => true,
            'a'..='z' | 'X' | '*' if !self.has_markings => {
                builder.warn(&format!("'{tag}' was read as a live cell"));
                true
            }
            'C'..='W' => return Err(many_states()),
            _ => {
                return Err(Error::input(format!("{tag:?} is not part of an RLE"))
                    .advise("cells are b, o, $ and !, with counts"));
            }
        };
        let length = self.take_count();
        self.add_run(length, live)
    }

    fn take_count(&mut self) -> u64 {
        std::mem::take(&mut self.count).max(1)
    }

    fn add_run(&mut self, length: u64, live: bool) -> Result<()> {
        let cells = |count: u64| if live { bits::low(count as i64) } else { 0 };
        self.word |= cells(length) << self.filled;
        let end = self.filled + length;
        if end >= 64 {
            let next = Point::new(advanced(self.at.x, end & !63)?, self.at.y);
            self.spans.push_word(self.at, self.word)?;
            if live && end >= 128 {
                self.run_cells_left = self.run_cells_left.checked_sub(length.into()).ok_or_else(too_large)?;
                self.spans.push_run(self.at.y, self.at.x + 64..next.x)?;
            }
            (self.at, self.word) = (next, cells(end & 63));
        }
        self.filled = end & 63;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.filled = 0;
        self.spans.push_word(self.at, std::mem::take(&mut self.word))
    }
}

fn advanced(coordinate: i64, by: u64) -> Result<i64> {
    let sum = Some(coordinate as u64 + by).filter(|&sum| sum <= RLE_SIDE);
    sum.map(|sum| sum as i64).ok_or_else(|| Error::input("the pattern is larger than the limit of 2^61 cells a side"))
}

fn too_large() -> Error {
    Error::input("a run count is too large")
        .advise("the limit is 2^32 live cells in long runs, or the header's size if that fits in memory")
}

fn many_states() -> Error {
    Error::input("the pattern has more than two states, which is not supported")
        .advise("if it is a marked pattern, its header needs \"rule = LifeHistory\"")
}

fn is_unusual_letter(c: char) -> bool {
    c.is_ascii_alphabetic() && !"boBOA".contains(c)
}

/// Old files use a letter or three for live cells. More than that is text after a pattern that lost its `!`.
fn check_not_prose(line: &Line, from: usize) -> Result<()> {
    let body = line.text[from..].split('!').next().unwrap_or_default();
    let mut letters: Vec<char> = body.chars().filter(|&c| is_unusual_letter(c) && !"xyz".contains(c)).collect();
    letters.sort_unstable();
    letters.dedup();
    let has_runs = body.contains(|c: char| c.is_ascii_digit() || c == '$');
    if body.contains('=') || !letters.is_empty() && (letters.len() > 3 || !has_runs || body.trim().contains(' ')) {
        let cause = "this looks like text, but the pattern has not ended";
        return Err(line.error(cause).advise("put a ! after its last cell"));
    }
    Ok(())
}
