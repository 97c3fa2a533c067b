//! Run-length encoding, with Golly's `#CXRLE` line.

use std::io::Write;

use super::writer::{Description, Writer};
use crate::error::Result;
use crate::world::{Point, Span, SpanSink, bits};

const LINE_LENGTH: usize = 70;

pub struct Rle<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    left: i64,
    /// Just past the last cell that was written.
    written: Point,
    /// A live run that the next span may continue.
    pending: Option<(Point, i64)>,
}

impl<'a> Rle<'a> {
    pub fn begin(about: &Description, out: &'a mut dyn Write) -> Result<Self> {
        let bounds = about.census.bounds.unwrap_or_default();
        writeln!(out, "#CXRLE Pos={},{} Gen={}", bounds.x, bounds.y, about.generation)?;
        about.write_notes(out, ["#N ", "#O ", "#C "])?;
        writeln!(out, "x = {}, y = {}, rule = {}", bounds.width, bounds.height, about.rule_text())?;
        Ok(Self { out, line: Vec::new(), left: bounds.x, written: bounds.origin(), pending: None })
    }

    #[inline]
    fn item(&mut self, count: i64, tag: u8) -> Result<()> {
        let start = self.line.len();
        match count {
            0 => return Ok(()),
            1 => {}
            2..=9 => self.line.push(b'0' + count as u8),
            _ => write!(self.line, "{count}")?,
        }
        self.line.push(tag);
        if self.line.len() > LINE_LENGTH {
            self.line.insert(start, b'\n');
            self.out.write_all(&self.line[..=start])?;
            self.line.drain(..=start);
        }
        Ok(())
    }

    #[inline]
    fn write_pending(&mut self) -> Result<()> {
        let Some((start, end)) = self.pending.take() else { return Ok(()) };
        if start.y > self.written.y {
            self.item(start.y - self.written.y, b'$')?;
            self.written.x = self.left;
        }
        self.item(start.x - self.written.x, b'b')?;
        self.written = Point::new(end, start.y);
        self.item(end - start.x, b'o')
    }
}

impl SpanSink for Rle<'_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        for (&word, x) in span.words.iter().zip((span.start.x..).step_by(64)) {
            for (first, last) in bits::ones(word & !(word << 1)).zip(bits::ones(word & !(word >> 1))) {
                let (start, end) = (Point::new(x + i64::from(first), span.start.y), x + i64::from(last) + 1);
                match &mut self.pending {
                    Some((from, to)) if Point::new(*to, from.y) == start => *to = end,
                    _ => {
                        self.write_pending()?;
                        self.pending = Some((start, end));
                    }
                }
            }
        }
        Ok(())
    }
}

impl Writer for Rle<'_> {
    fn finish(&mut self) -> Result<()> {
        self.write_pending()?;
        self.item(1, b'!')?;
        self.line.push(b'\n');
        Ok(self.out.write_all(&self.line)?)
    }
}
