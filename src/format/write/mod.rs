//! Writing: a header from a [`Description`], then spans as they come.

mod macrocell;
mod pbm;
mod picture;
mod rle;
mod writer;

use std::{io::Write, path::Path};

use self::macrocell::NodeLines;
use super::limits;
use crate::error::{Error, Result};
use crate::memory::Ledger;
use crate::rule::{Family, Rule};
use crate::text;
use crate::world::{NodeSink, Rect, Topology, TreeBuilder};

#[cfg(feature = "mpi")]
pub use pbm::Pbm as PbmRows;
pub use writer::{Description, Writer};

/// A format that boards can be saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, `.rle`, with Golly's position and generation.
    Rle,
    /// A picture in text, `.cells`. It keeps no rule, position or generation.
    Cells,
    /// Golly's quadtree, `.mc`, for huge regular patterns.
    Macrocell,
    /// The binary Netpbm bitmap, `.pbm`, for huge dense boards.
    Pbm,
    /// A PBM that has each row once for each bit of the states, `.planes`, for huge dense boards of any rule.
    Planes,
}

impl Format {
    pub(super) const ALL: [Self; 5] = [Self::Rle, Self::Cells, Self::Macrocell, Self::Pbm, Self::Planes];

    /// The quickest format that keeps everything about a board.
    pub(crate) fn lossless_for(rule: Rule, topology: Topology) -> Self {
        if topology.area().is_none() { Self::Macrocell } else { Self::dense_for(rule) }
    }

    /// The format that has a fixed number of bits for each cell, and keeps the rule's states.
    pub(crate) fn dense_for(rule: Rule) -> Self {
        if rule.states() > 2 { Self::Planes } else { Self::Pbm }
    }

    /// Refuses a rule that has more states than the format can hold.
    pub(crate) fn check_holds(self, rule: Rule) -> Result<()> {
        if rule.states() == 2 || !matches!(self, Self::Cells | Self::Pbm) {
            return Ok(());
        }
        let (extension, states) = (self.extension(), rule.states());
        Err(Error::input(format!("a .{extension} file holds only two states, and the rule {rule} has {states}"))
            .advise("save as .rle or .mc, or as .planes if the board is huge and dense"))
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Cells => "cells",
            Self::Macrocell => "mc",
            Self::Pbm => "pbm",
            Self::Planes => "planes",
        }
    }

    /// Every extension, each after `dot`, as a phrase for a message.
    pub(crate) fn endings(dot: &str) -> String {
        let [others @ .., last] = Self::ALL.map(|format| format!("{dot}{}", format.extension()));
        format!("{} or {last}, with an optional .gz", others.join(", "))
    }

    /// The format that an ending such as `rle` or `.pbm.gz` stands for, and whether it is gzipped.
    pub(crate) fn of_ending(ending: &str) -> Option<(Self, bool)> {
        let ending = ending.to_lowercase();
        let stem = ending.strip_suffix(".gz");
        let extension = stem.unwrap_or(&ending).rsplit('.').next();
        let format = Self::ALL.into_iter().find(|format| Some(format.extension()) == extension)?;
        Some((format, stem.is_some()))
    }

    /// The format that a file's name asks for, and whether it is to be gzipped.
    pub(crate) fn of_name(path: &Path) -> Result<(Self, bool)> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.split_once('.').and_then(|(_, ending)| Self::of_ending(ending)).ok_or_else(|| {
            Error::input(format!("the name {} does not say which format to write", path.display()))
                .advise(format!("end it in {}", Self::endings(".")))
        })
    }
}

impl Description {
    /// What `format` cannot keep, as a warning.
    pub fn loss(&self, format: Format) -> Option<String> {
        if let Ok(false) = self.write_notes(&mut std::io::sink(), [""; 3]) {
            return Some("the comments were cut off at the limit of 16 MiB".to_owned());
        }
        if format == Format::Macrocell && self.rule.alternates() {
            return Some("Golly cannot open a .mc file whose rule has B0 and not S8; it can open an .rle".to_owned());
        }
        if format == Format::Macrocell && matches!(self.rule.family(), Family::Ranged(_)) {
            return Some("Golly cannot open a .mc file with a Larger than Life rule; it can open an .rle".to_owned());
        }
        if format == Format::Macrocell && self.rule_text().starts_with("MAP") {
            return Some("Golly 3.3 runs a MAP rule upside down in a .mc file; it runs an .rle rightly".to_owned());
        }
        if matches!((self.rule.family(), self.topology), (Family::Ranged(_), Topology::Endless { .. })) {
            return Some(
                "Golly has no tubes or strips under a Larger than Life rule, so it cannot open this file".to_owned(),
            );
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
        let (frame, on_plane) = (self.frame(), self.topology.area().is_none());
        let (Rect { width, height, .. }, population) = (frame, self.census.population);
        let too_wide = width.max(height) > Topology::MAX_SIDE.into();
        let sparse = frame.cells() > population.saturating_mul(1 << 10).max(1 << 36);
        let too_many = on_plane && population > limits::RLE_POPULATION;
        let absurd = match format {
            Format::Cells => frame.cells() > limits::PICTURE_CELLS || u128::from(width) >= limits::PICTURE_CELLS,
            Format::Pbm | Format::Planes => on_plane && (too_wide || sparse || frame.cells() > limits::PBM_CELLS),
            Format::Rle => too_many,
            Format::Macrocell => false,
        };
        if !absurd {
            return Ok(());
        }
        let (cells, extension) = (text::grouped(population), format.extension());
        let cause = format!("{cells} cells in a {width}×{height} box are too large for a .{extension} file");
        let advice =
            if too_many { "save as .mc" } else { "save as .rle, or as .mc if the pattern is huge and regular" };
        Err(Error::input(cause).advise(advice))
    }
}

/// Writes the header, and returns the writer for the cells.
pub fn begin<'a>(
    format: Format,
    about: &Description,
    ledger: &Ledger,
    out: &'a mut dyn Write,
) -> Result<Box<dyn Writer + 'a>> {
    format.check_holds(about.rule)?;
    about.check_size(format)?;
    Ok(match format {
        Format::Rle => Box::new(rle::Rle::begin(about, out)?),
        Format::Cells => Box::new(picture::Picture::begin(about, out)?),
        Format::Macrocell => {
            let builder = TreeBuilder::new(about.census.bounds, NodeLines::begin(about, out)?, ledger);
            Box::new(builder.with_states(about.rule.states() > 2))
        }
        Format::Pbm | Format::Planes => Box::new(pbm::Pbm::begin(about, out)?),
    })
}

/// Starts a macrocell file that takes its nodes directly, the root last.
pub fn begin_tree(about: &Description, out: &mut dyn Write) -> Result<impl NodeSink> {
    NodeLines::begin(about, out)
}

/// Writes cells that are already in memory. A tree goes to a macrocell file without being expanded.
pub fn whole(
    format: Format,
    about: &Description,
    cells: &crate::world::Cells,
    ledger: &Ledger,
    out: &mut dyn Write,
    progress: crate::progress::Progress<'_>,
) -> Result<()> {
    if format == Format::Macrocell && cells.is_tree() {
        let nodes = cells.tree(ledger, progress)?;
        let mut sink = begin_tree(about, out)?;
        // A leaf may become several nodes of the file, so the numbers differ.
        let _lease = ledger.reserve((nodes.nodes().len() * size_of::<u32>()) as u128, crate::world::Tree::NAME)?;
        let mut numbers = vec![0];
        for mut node in nodes.nodes().iter().copied() {
            if let crate::world::Node::Branch { children, .. } = &mut node {
                *children = children.map(|child| numbers[child as usize]);
            }
            numbers.push(sink.add(node)?);
        }
        return Ok(());
    }
    let mut writer = begin(format, about, ledger, out)?;
    cells.send(&mut *writer, progress)?;
    writer.finish()
}
