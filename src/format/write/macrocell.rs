//! Golly's macrocell format.

use std::io::Write;

use super::{Description, Writer};
use crate::{
    error::Result,
    memory::Budget,
    world::{Node, Span, SpanSink, Tree, TreeBuilder},
};

/// How the first line of our own files starts.
pub const SIGNATURE: &str = "[M2] (teralife, digest";

pub struct Macrocell<'a> {
    out: &'a mut dyn Write,
    builder: TreeBuilder,
}

impl<'a> Macrocell<'a> {
    pub fn begin(about: &Description, budget: Budget, out: &'a mut dyn Write) -> Result<Self> {
        write_header(about, out)?;
        Ok(Self { out, builder: TreeBuilder::new(about.census.bounds, budget) })
    }
}

impl SpanSink for Macrocell<'_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        self.builder.push(span)
    }
}

impl Writer for Macrocell<'_> {
    fn finish(&mut self) -> Result<()> {
        write_tree(&self.builder.finish(), self.out)
    }
}

pub fn write_header(about: &Description, out: &mut dyn Write) -> Result<()> {
    // A tree that is cut short can still be a tree. Other programs skip this line, and do not copy it when they save.
    writeln!(out, "{SIGNATURE} {})", about.census.digest)?;
    writeln!(out, "#R {}\n#G {}", about.rule_and_grid(), about.generation)?;
    about.write_notes(out, ["#N ", "#O ", "#C "])
}

pub fn write_tree(tree: &Tree, out: &mut dyn Write) -> Result<()> {
    let mut line = Vec::new();
    for &node in &tree.nodes {
        line.clear();
        match node {
            Node::Leaf(block) => {
                for row in &block.to_le_bytes()[..8 - block.leading_zeros() as usize / 8] {
                    line.extend((0..8 - row.leading_zeros()).map(|x| if row >> x & 1 == 1 { b'*' } else { b'.' }));
                    line.push(b'$');
                }
            }
            Node::Branch { level, children: [nw, ne, sw, se] } => write!(line, "{level} {nw} {ne} {sw} {se}")?,
        }
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
