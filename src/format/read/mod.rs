//! Reading: bytes are unwrapped, the format is detected, and its reader takes over.

mod apgcode;
mod detect;
mod draft;
mod grid;
mod life;
mod lines;
mod macrocell;
mod pbm;
mod picture;
mod reading;
mod rle;
mod rle_header;
mod unwrap;

use std::io::Read;

pub use apgcode::is_apgcode;
pub use pbm::Strips;
#[cfg(feature = "mpi")]
pub use pbm::check_digest;
pub use reading::Reading;

use self::{detect::Kind, draft::Draft, lines::Lines};
use crate::{
    error::Result,
    memory::Ledger,
    world::{Pattern, SpanSink, Spans},
};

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
    let mut lines = Lines::new(content.into_reader(), &options.ledger);
    match detect::text_format(&mut lines, &mut draft)? {
        Kind::Rle => rle::read(&mut lines, &mut draft),
        Kind::Picture(style) => picture::read(&mut lines, &mut draft, style),
        Kind::Grid => grid::read(&mut lines, &mut draft),
        Kind::Life105 => life::read_blocks(&mut lines, &mut draft),
        Kind::Life106 => life::read_points(&mut lines, &mut draft),
        Kind::Macrocell(first_line) => macrocell::read(&first_line, &mut lines, &mut draft),
        Kind::Apgcode => apgcode::read(&mut lines, &mut draft),
    }?;
    Ok(draft.finish().into())
}
