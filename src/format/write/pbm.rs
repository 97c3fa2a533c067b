//! The binary Netpbm bitmap. It holds a bounded board whole, or the live cells' box on the plane.
//!
//! The header's comments are `# key value` lines: `teralife-pbm` with the version, then `rule`, `generation`,
//! `position` (of the top-left pixel), `digest` and `check`, and any `name`, `author` and `comment`.

use std::io::Write;

use super::writer::{Description, Writer};
use crate::error::Result;
use crate::format::checksum::{PBM_VERSION, header_check};
use crate::world::{Bitmap, Point, Rect, Span, SpanSink};

pub struct Pbm<'a> {
    out: &'a mut dyn Write,
    /// The row being filled, or a part of a very long row. `None` once the last has been written.
    part: Option<Bitmap>,
    later_parts: Box<dyn Iterator<Item = Rect>>,
}

impl<'a> Pbm<'a> {
    pub fn begin(about: &Description, out: &'a mut dyn Write) -> Result<Self> {
        let area = about.topology.area().unwrap_or(about.frame());
        let (rule, generation) = (about.rule_text(), about.generation);
        writeln!(out, "P4\n# teralife-pbm {PBM_VERSION}\n# rule {rule}\n# generation {generation}")?;
        let (digest, check) = (about.census.digest, header_check(&rule, generation));
        writeln!(out, "# position {},{}\n# digest {digest}\n# check {check}", area.x, area.y)?;
        about.write_notes(out, ["# name ", "# author ", "# comment "])?;
        writeln!(out, "{} {}", area.width, area.height)?;
        Ok(Self::new(area, out))
    }

    /// A writer of the rows of `area` alone, with no header.
    pub fn new(area: Rect, out: &'a mut dyn Write) -> Self {
        let mut parts = Box::new(area.tiles(1 << 20, 1));
        Self { out, part: parts.next().map(Bitmap::new), later_parts: parts }
    }

    fn write_part(&mut self) -> Result<()> {
        let Some(part) = &mut self.part else { return Ok(()) };
        let area = part.area();
        let words = part.row_mut(area.y);
        words.iter_mut().for_each(|word| *word = word.reverse_bits().to_be());
        self.out.write_all(&bytemuck::cast_slice(words)[..area.width.div_ceil(8) as usize])?;
        self.part = self.later_parts.next().map(Bitmap::new);
        Ok(())
    }
}

impl SpanSink for Pbm<'_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        let Some(live) = span.bounds() else { return Ok(()) };
        let last = Point::new(live.right() - 1, live.y);
        while let Some(part) = &mut self.part {
            part.add(span);
            if part.area().contains(last) {
                break;
            }
            self.write_part()?;
        }
        Ok(())
    }
}

impl Writer for Pbm<'_> {
    fn finish(&mut self) -> Result<()> {
        while self.part.is_some() {
            self.write_part()?;
        }
        Ok(())
    }
}
