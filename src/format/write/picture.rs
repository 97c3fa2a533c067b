//! The `.cells` picture.

use std::io::Write;

use super::{Description, Writer};
use crate::{
    error::Result,
    world::{Point, Span, SpanSink},
};

pub struct Picture<'a> {
    out: &'a mut dyn Write,
    /// The first cell of `row`.
    start: Point,
    row: Vec<u8>,
}

impl<'a> Picture<'a> {
    pub fn begin(about: &Description, out: &'a mut dyn Write) -> Result<Self> {
        about.write_notes(out, ["!Name: ", "!Author: ", "! "])?;
        Ok(Self { out, start: about.frame().origin(), row: Vec::new() })
    }

    /// An empty row gets a dot, since some readers skip blank lines.
    fn end_row(&mut self) -> Result<()> {
        self.row.resize(self.row.len().max(1), b'.');
        self.row.push(b'\n');
        self.out.write_all(&self.row)?;
        self.row.clear();
        self.start.y += 1;
        Ok(())
    }
}

impl SpanSink for Picture<'_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        for cell in span.live_cells() {
            while self.start.y < cell.y {
                self.end_row()?;
            }
            self.row.resize((cell.x - self.start.x) as usize, b'.');
            self.row.push(b'O');
        }
        Ok(())
    }
}

impl Writer for Picture<'_> {
    fn finish(&mut self) -> Result<()> {
        self.end_row()
    }
}
