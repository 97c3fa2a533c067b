//! Reading: bytes are unwrapped, the format is detected, and its reader takes over.

mod apgcode;
mod cleaning;
mod dblife;
mod detect;
mod draft;
mod grid;
mod guess;
mod json;
mod life;
mod lines;
mod macrocell;
mod marks;
mod mcell;
mod pairs;
mod pbm;
mod picture;
mod preamble;
mod quoted_rows;
mod reading;
mod rle;
mod rle_header;
mod runs;
mod size_lines;
mod table;
mod unwrap;

use std::io::{BufRead, Read};

use self::{detect::Kind, draft::Draft, lines::Lines};
use super::Pattern;
use crate::{
    error::{Error, Result},
    memory::Ledger,
    world::{SpanSink, Spans},
};

pub use apgcode::is_apgcode;
pub use pbm::Strips;
#[cfg(feature = "mpi")]
pub use pbm::check_digest;
pub use reading::Reading;

#[derive(Clone, Debug)]
pub struct Options {
    pub ledger: Ledger,
    /// How the user says to read the file. Without it, the content decides.
    pub format: Option<Reading>,
    /// The caller has a rule of its own, so the file's need not be one that we support.
    pub replaces_rule: bool,
    /// Likewise for the grid.
    pub replaces_grid: bool,
}

impl Options {
    pub fn new(ledger: &Ledger) -> Self {
        Self { ledger: ledger.clone(), format: None, replaces_rule: false, replaces_grid: false }
    }
}

/// A file that has been read as far as it must be before a board can be made for it.
///
/// Most formats show their extent only at their end, so they are read to it, and kept at a bit a cell. A PBM says
/// everything in its header, and its cells can go straight to an engine.
pub struct Opened<'a> {
    /// Without its cells, if there are `strips`.
    pub pattern: Pattern,
    pub strips: Option<Strips<'a>>,
    ledger: Ledger,
}

impl Opened<'_> {
    pub fn into_pattern(self) -> Result<Pattern> {
        let Some(mut strips) = self.strips else { return Ok(self.pattern) };
        let mut spans = Spans::new(&self.ledger);
        while let Some(strip) = strips.next_strip()? {
            strip.spans().try_for_each(|span| spans.push(span))?;
        }
        Ok(Pattern { cells: spans.into(), ..self.pattern })
    }
}

impl From<Pattern> for Opened<'_> {
    fn from(pattern: Pattern) -> Self {
        Self { pattern, strips: None, ledger: Ledger::default() }
    }
}

pub fn open<'a>(reader: impl Read + 'a, options: &Options) -> Result<Opened<'a>> {
    let (content, allowance) = unwrap::unwrap(Box::new(reader))?;
    let mut draft = Draft::new(options.clone(), allowance);
    if detect::is_pbm(content.head())? {
        let strips = pbm::open(content.into_reader(), &mut draft)?;
        return Ok(Opened { pattern: draft.finish(), strips: Some(strips), ledger: options.ledger.clone() });
    }
    read_text(content.into_reader(), &mut draft, true)?;
    Ok(draft.finish().into())
}

fn read_text(text: Box<dyn BufRead + '_>, draft: &mut Draft, may_hold_text: bool) -> Result<()> {
    let lines = &mut Lines::new(text, draft.ledger());
    match detect::text_format(lines, draft)? {
        Kind::Rle => rle::read(lines, draft),
        Kind::Picture(style) => picture::read(lines, draft, style),
        Kind::Grid => grid::read(lines, draft),
        Kind::Pairs => pairs::read(lines, draft),
        Kind::Json if may_hold_text => {
            let (cells, _lease) = json::cells(lines, draft)?;
            read_text(Box::new(cells.as_bytes()), draft, false).map_err(|error| error.within("the JSON's cells"))
        }
        Kind::QuotedRows if may_hold_text => {
            let (rows, _lease) = quoted_rows::rows(lines, draft)?;
            read_text(Box::new(rows.as_bytes()), draft, false).map_err(|error| error.within("the rows in quotes"))
        }
        Kind::Json | Kind::QuotedRows => Err(Error::input("they are in quotes again")),
        Kind::Life105 => life::read_blocks(lines, draft),
        Kind::Life106 => life::read_points(lines, draft),
        Kind::Dblife => dblife::read(lines, draft),
        Kind::MCell => mcell::read(lines, draft),
        Kind::Macrocell(first_line) => macrocell::read(&first_line, lines, draft),
        Kind::Apgcode => apgcode::read(lines, draft),
    }?;
    lines.warnings.iter().for_each(|warning| draft.warn(warning));
    Ok(())
}
