//! Writing: a header from a [`Description`], then spans as they come.

mod macrocell;
mod pbm;
mod picture;
mod rle;

use std::io::Write;

use super::{Format, Notes, limits, seal::Seal};
use crate::{
    error::{Error, Result},
    memory::Ledger,
    progress::Progress,
    rule::{Rule, RuleAndGrid},
    text,
    world::{Cells, Census, NodeSink, Rect, SpanSink, Topology, TreeBuilder},
};

#[cfg(feature = "mpi")]
pub use pbm::Pbm as PbmRows;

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

    fn seal(&self) -> Seal {
        Seal::of(self.census.digest, &self.rule_and_grid().to_string(), self.generation)
    }

    /// The live cells' box, or one dead cell.
    fn frame(&self) -> Rect {
        self.census.bounds.unwrap_or(Rect::new(0, 0, 1, 1))
    }

    /// Name, author and comments as lines, each with its prefix and with the bytes that the lines so far count for.
    fn note_lines<'a>(&'a self, [name, author, comment]: [&'a str; 3]) -> impl Iterator<Item = (String, usize)> {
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
    fn write_notes(&self, out: &mut dyn Write, prefixes: [&str; 3]) -> Result<()> {
        let mut lines = self.note_lines(prefixes).take_while(|&(_, bytes)| bytes <= limits::NOTES_BYTES);
        Ok(lines.try_for_each(|(line, _)| writeln!(out, "{}", line.trim_end()))?)
    }

    /// What `format` cannot keep, as a warning.
    pub fn loss(&self, format: Format) -> Option<String> {
        if self.note_lines([""; 3]).any(|(_, bytes)| bytes > limits::NOTES_BYTES) {
            return Some("the comments were cut off at the limit of 16 MiB".to_owned());
        }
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
    pub fn check_size(&self, format: Format) -> Result<()> {
        let (frame, on_plane) = (self.frame(), self.topology == Topology::Plane);
        let too_wide = frame.width.max(frame.height) > Topology::MAX_SIDE.into();
        let sparse = frame.cells() > self.census.population.saturating_mul(1 << 10).max(1 << 36);
        let (name, absurd) = match format {
            Format::Cells => {
                (".cells", frame.cells() > limits::PICTURE_CELLS || u128::from(frame.width) >= limits::PICTURE_CELLS)
            }
            Format::Pbm => (".pbm", on_plane && (too_wide || sparse || frame.cells() > limits::PBM_CELLS)),
            Format::Rle => (".rle", on_plane && self.census.population > limits::RLE_POPULATION),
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
        .advise(if on_plane && self.census.population > limits::RLE_POPULATION {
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
    ledger: &Ledger,
    out: &'a mut dyn Write,
) -> Result<Box<dyn Writer + 'a>> {
    about.check_size(format)?;
    Ok(match format {
        Format::Rle => Box::new(rle::Rle::begin(about, out)?),
        Format::Cells => Box::new(picture::Picture::begin(about, out)?),
        Format::Macrocell => {
            Box::new(TreeBuilder::new(about.census.bounds, macrocell::NodeLines::begin(about, out)?, ledger))
        }
        Format::Pbm => Box::new(pbm::Pbm::begin(about, out)?),
    })
}

/// Starts a macrocell file that takes its nodes directly, the root last.
pub fn begin_tree(about: &Description, out: &mut dyn Write) -> Result<impl NodeSink> {
    macrocell::NodeLines::begin(about, out)
}

/// Writes cells that are already in memory. A tree goes to a macrocell file without being expanded.
#[cfg(any(test, feature = "window"))]
pub fn whole(
    format: Format,
    about: &Description,
    cells: &Cells,
    ledger: &Ledger,
    out: &mut dyn Write,
    progress: Progress<'_>,
) -> Result<()> {
    if format == Format::Macrocell && cells.is_tree() {
        let nodes = cells.tree(ledger, progress)?;
        let mut sink = begin_tree(about, out)?;
        return nodes.nodes().iter().try_for_each(|&node| sink.add(node).map(drop));
    }
    let mut writer = begin(format, about, ledger, out)?;
    cells.send(&mut *writer, progress)?;
    writer.finish()
}
