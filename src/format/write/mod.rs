//! Writing: a header from a [`Description`], then spans as they come.

mod macrocell;
mod pbm;
mod picture;
mod rle;

use std::io::Write;

pub use macrocell::SIGNATURE as MACROCELL_SIGNATURE;
#[cfg(feature = "mpi")]
pub use pbm::Pbm as PbmRows;
pub use pbm::VERSION as PBM_VERSION;

use super::Format;
use crate::{
    error::{Error, Result},
    memory::Budget,
    rule::{Rule, RuleAndGrid},
    text,
    world::{Cells, Census, Notes, Rect, SpanSink, Topology},
};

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
    fn rule_and_grid(&self) -> RuleAndGrid {
        RuleAndGrid { rule: self.rule, grid: Some(self.topology) }
    }

    /// The live cells' box, or one dead cell.
    fn frame(&self) -> Rect {
        self.census.bounds.unwrap_or(Rect::new(0, 0, 1, 1))
    }

    /// Writes name, author and comments, each after its prefix.
    fn write_notes(&self, out: &mut dyn Write, [name, author, comment]: [&str; 3]) -> Result<()> {
        /// Golly reads lines of up to 20,000 bytes, and would take the rest of a longer one for cells.
        const LINE_BYTES: usize = 4096;
        let named = self
            .notes
            .name()
            .map(|text| (name, text))
            .into_iter()
            .chain(self.notes.author().map(|text| (author, text)));
        for (mut prefix, mut text) in named.chain(self.notes.comments().iter().map(|text| (comment, text.as_str()))) {
            loop {
                let (line, rest) = text.split_at(text.floor_char_boundary(LINE_BYTES));
                writeln!(out, "{}", format!("{prefix}{line}").trim_end())?;
                (prefix, text) = (comment, rest);
                if text.is_empty() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// What `format` cannot keep, as a warning.
    pub fn loss(&self, format: Format) -> Option<String> {
        if format == Format::Macrocell && self.rule.alternates() {
            return Some("Golly cannot open a .mc file whose rule has B0 and not S8; it can open an .rle".to_owned());
        }
        let lost = [
            (self.rule != Rule::LIFE, "rule"),
            (self.topology != Topology::Plane, "grid"),
            (self.generation != 0, "generation"),
            ((self.frame().x, self.frame().y) != (0, 0), "position"),
        ];
        let lost: Vec<&str> = lost.into_iter().filter_map(|(differs, what)| differs.then_some(what)).collect();
        (format == Format::Cells && !lost.is_empty())
            .then(|| format!("a .cells file does not keep the {}; .rle does", lost.join(", ")))
    }

    /// Refuses a file that would be absurdly large.
    fn check_size(&self, format: Format) -> Result<()> {
        let (frame, on_plane) = (self.frame(), self.topology == Topology::Plane);
        let too_wide = frame.width.max(frame.height) > Topology::MAX_SIDE.into();
        let sparse = frame.cells() > self.census.population.saturating_mul(1 << 10).max(1 << 36);
        let (name, absurd) = match format {
            Format::Cells => (".cells", frame.cells() > 1 << 26 || frame.width >= 1 << 26),
            Format::Pbm => (".pbm", on_plane && (too_wide || sparse || frame.cells() > 1 << 40)),
            Format::Rle => (".rle", on_plane && self.census.population > 1 << 32),
            Format::Macrocell => (".mc", false),
        };
        if !absurd {
            return Ok(());
        }
        let cells = text::grouped(self.census.population);
        Err(Error::input(format!(
            "{cells} cells in a {}×{} box are too large for a {name} file",
            frame.width, frame.height
        ))
        .advise(if format == Format::Rle {
            "save as .mc"
        } else {
            "save as .rle, or as .mc if the pattern is huge and regular"
        }))
    }
}

/// A file that has its header, and takes its cells in reading order.
pub trait Writer: SpanSink {
    fn finish(&mut self) -> Result<()>;
}

pub fn begin<'a>(
    format: Format,
    about: &Description,
    budget: Budget,
    out: &'a mut dyn Write,
) -> Result<Box<dyn Writer + 'a>> {
    about.check_size(format)?;
    Ok(match format {
        Format::Rle => Box::new(rle::Rle::begin(about, out)?),
        Format::Cells => Box::new(picture::Picture::begin(about, out)?),
        Format::Macrocell => Box::new(macrocell::Macrocell::begin(about, budget, out)?),
        Format::Pbm => Box::new(pbm::Pbm::begin(about, out)?),
    })
}

/// Writes cells that are already in memory. A tree goes to a macrocell file without being expanded.
pub fn whole(format: Format, about: &Description, cells: &Cells, budget: Budget, out: &mut dyn Write) -> Result<()> {
    if format == Format::Macrocell {
        macrocell::write_header(about, out)?;
        return macrocell::write_tree(&*cells.tree(budget)?, out);
    }
    let mut writer = begin(format, about, budget, out)?;
    cells.send(&mut *writer)?;
    writer.finish()
}
