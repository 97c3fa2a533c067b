//! The `.cells` picture.

use std::io::Write;

use super::writer::{Description, Writer};
use crate::error::Result;
use crate::world::{Point, Span, SpanSink};

pub struct Picture<'a> {
    out: &'a mut dyn Write,
    left: i64,
    /// The next cell to write.
    at: Point,
}

impl<'a> Picture<'a> {
    pub fn begin(about: &Description, out: &'a mut dyn Write) -> Result<Self> {
        about.write_notes(out, ["!Name: ", "!Author: ", "! "])?;
        Ok(Self { out, left: about.frame().x, at: about.frame().origin() })
    }

    /// An empty row gets a dot, since some readers skip blank lines.
    fn end_row(&mut self) -> Result<()> {
        self.out.write_all(if self.at.x == self.left { b".\n" } else { b"\n" })?;
        self.at = Point::new(self.left, self.at.y + 1);
        Ok(())
    }
}

impl SpanSink for Picture<'_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        const DOTS: [u8; 256] = [b'.'; 256];
        for cell in span.live_cells() {
            while self.at.y < cell.y {
                self.end_row()?;
            }
            for x in (self.at.x..cell.x).step_by(DOTS.len()) {
                self.out.write_all(&DOTS[..DOTS.len().min((cell.x - x) as usize)])?;
            }
            self.out.write_all(b"O")?;
            self.at.x = cell.x + 1;
        }
        Ok(())
    }
}

impl Writer for Picture<'_> {
    fn finish(&mut self) -> Result<()> {
        self.end_row()
    }
}
