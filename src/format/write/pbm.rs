//! The binary Netpbm bitmap. It holds a bounded board whole, or the live cells' box on the plane.
//!
//! The header's comments are `# key value` lines: `teralife-pbm` with the version, then `rule`, `generation`,
//! `position` (of the top-left pixel) and `digest`, and any `name`, `author` and `comment`.

use std::io::Write;

use super::{Description, Writer};
use crate::{
    error::Result,
    world::{Bitmap, Rect, Span, SpanSink},
};

pub const VERSION: &str = "1";

pub struct Pbm<'a> {
    out: &'a mut dyn Write,
    row: Bitmap,
    bottom: i64,
}

impl<'a> Pbm<'a> {
    pub fn begin(about: &Description, out: &'a mut dyn Write) -> Result<Self> {
        let area = about.topology.area().unwrap_or(about.frame());
        writeln!(
            out,
            "P4\n# teralife-pbm {VERSION}\n# rule {}\n# generation {}",
            about.rule_and_grid(),
            about.generation
        )?;
        writeln!(out, "# position {},{}\n# digest {}", area.x, area.y, about.census.digest)?;
        about.write_notes(out, ["# name ", "# author ", "# comment "])?;
        writeln!(out, "{} {}", area.width, area.height)?;
        Ok(Self::new(area, out))
    }

    /// For the rows of `area` alone, with no header.
    pub fn new(area: Rect, out: &'a mut dyn Write) -> Self {
        Self { out, row: Bitmap::new(Rect { height: 1, ..area }), bottom: area.bottom() }
    }

    fn write_rows_above(&mut self, y: i64) -> Result<()> {
        while self.row.area().y < y {
            let area = self.row.area();
            let words = self.row.row_mut(area.y);
            words.iter_mut().for_each(|word| *word = word.reverse_bits().to_be());
            self.out.write_all(&bytemuck::cast_slice(words)[..area.width.div_ceil(8) as usize])?;
            self.row = Bitmap::new(Rect { y: area.y + 1, ..area });
        }
        Ok(())
    }
}

impl SpanSink for Pbm<'_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        self.write_rows_above(span.start.y.min(self.bottom))?;
        self.row.add(span);
        Ok(())
    }
}

impl Writer for Pbm<'_> {
    fn finish(&mut self) -> Result<()> {
        self.write_rows_above(self.bottom)
    }
}
