//! What all the writers share.

use std::io::Write;

use crate::{
    error::Result,
    format::{Notes, limits},
    rule::{Rule, RuleAndGrid},
    world::{Census, Rect, SpanSink, Topology},
};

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
        RuleAndGrid { rule: self.rule, grid: Some(self.topology) }.to_string()
    }

    /// The live cells' box, or one dead cell.
    pub(super) fn frame(&self) -> Rect {
        self.census.bounds.unwrap_or(Rect::new(0, 0, 1, 1))
    }

    /// Name, author and comments as lines, each with its prefix and the running total towards `NOTES_BYTES`.
    pub(super) fn note_lines<'a>(
        &'a self,
        [name, author, comment]: [&'a str; 3],
    ) -> impl Iterator<Item = (String, usize)> {
        /// Golly reads lines of up to 20,000 bytes, and would take the rest of a longer one for cells.
        const LINE_BYTES: usize = 4096;
        let named = [(name, self.notes.name()), (author, self.notes.author())];
        let named = named.into_iter().filter_map(|(prefix, text)| Some((prefix, text?)));
        let notes = named.chain(self.notes.comments().iter().map(move |text| (comment, text.as_str())));
        let lines = notes.flat_map(move |note| {
            let mut left = Some(note);
            std::iter::from_fn(move || {
                let (prefix, text) = left?;
                let (line, rest) = text.split_at(text.floor_char_boundary(LINE_BYTES));
                left = (!rest.is_empty()).then_some((comment, rest));
                Some((prefix, line))
            })
        });
        lines.scan(0, |bytes, (prefix, line)| {
            *bytes += line.len() + limits::NOTE_LINE_BYTES;
            Some((format!("{prefix}{line}"), *bytes))
        })
    }

    /// Writes name, author and comments, each after its prefix.
    pub(super) fn write_notes(&self, out: &mut dyn Write, prefixes: [&str; 3]) -> Result<()> {
        let mut lines = self.note_lines(prefixes).take_while(|&(_, bytes)| bytes <= limits::NOTES_BYTES);
        Ok(lines.try_for_each(|(line, _)| writeln!(out, "{}", line.trim_end()))?)
    }
}
