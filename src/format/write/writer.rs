//! What all the writers share.

use std::io::{self, Write};

use crate::error::Result;
use crate::format::{Notes, limits};
use crate::rule::Rule;
use crate::world::{Census, Rect, SpanSink, Topology};

/// A file whose header is written. It takes the cells in reading order.
pub trait Writer: SpanSink {
    fn finish(&mut self) -> Result<()>;
}

/// Everything about a board but its cells.
#[derive(Clone, Debug)]
pub struct Description {
    pub rule: Rule,
    pub topology: Topology,
    pub generation: u128,
    pub census: Census,
    pub notes: Notes,
}

impl Description {
    /// The rule with its grid, as files spell it.
    pub(super) fn rule_text(&self) -> String {
        self.rule.on(self.topology).to_string()
    }

    /// The live cells' box, or one dead cell.
    pub(super) fn frame(&self) -> Rect {
        self.census.bounds.unwrap_or(Rect::new(0, 0, 1, 1))
    }

    /// Writes name, author and comments, each after its prefix. Returns false if it had to stop at `NOTES_BYTES`.
    pub(super) fn write_notes(&self, out: &mut dyn Write, [name, author, comment]: [&str; 3]) -> io::Result<bool> {
        /// Golly reads lines of up to 20,000 bytes, and would take the rest of a longer one for cells.
        const LINE_BYTES: usize = 4096;
        let named = [(name, self.notes.name()), (author, self.notes.author())];
        let named = named.into_iter().filter_map(|(prefix, text)| Some((prefix, text?)));
        let mut bytes = 0;
        for note in named.chain(self.notes.comments().iter().map(|text| (comment, text.as_str()))) {
            let mut unwritten = Some(note);
            while let Some((prefix, text)) = unwritten {
                let (line, rest) = text.split_at(text.floor_char_boundary(LINE_BYTES));
                bytes += line.len() + limits::NOTE_LINE_BYTES;
                if bytes > limits::NOTES_BYTES {
                    return Ok(false);
                }
                writeln!(out, "{}", format!("{prefix}{line}").trim_end())?;
                unwritten = (!rest.is_empty()).then_some((comment, rest));
            }
        }
        Ok(true)
    }
}
