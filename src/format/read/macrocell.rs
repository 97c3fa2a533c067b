//! Golly's macrocell format. The tree is kept as a tree.

use super::{builder::Builder, line::Line, lines::Lines};
use crate::error::{Error, Result};
use crate::format::checksum::{self, MACROCELL_PREFIX};
use crate::memory::Lease;
use crate::world::{Cells, Node, NodeSink, Tree};

/// A node of the file. History and Super patterns have nodes smaller than a leaf, which a [`Tree`] does not.
struct FileNode {
    level: u8,
    /// Up to level 3, the node's cells, packed as in a leaf.
    block: u64,
    /// From level 3, the node's number in the tree.
    number: u32,
    is_used: bool,
}

struct Nodes {
    entries: Vec<FileNode>,
    lease: Lease,
    tree: Tree,
}

/// `first_line` is the one that starts with `[M2]`.
pub fn read(first_line: &str, lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    read_nodes(lines, builder)?;
    let first_line = first_line.trim();
    let digest = builder.pattern.cells.census().digest;
    if !first_line.starts_with(MACROCELL_PREFIX)
        || first_line == checksum::macrocell_line(digest, &builder.rule_text, builder.pattern.generation)
        // Version 1 had no check.
        || first_line == format!("{MACROCELL_PREFIX}, digest {digest})")
    {
        return Ok(());
    }
    let cause = if first_line.starts_with(&checksum::macrocell_line_start(digest)) {
        "the rule, grid or generation does not match the file's check, so it is damaged"
    } else {
        "the cells do not match the file's digest, so it is cut short or damaged"
    };
    Err(Error::input(cause).advise("if you edited it on purpose, make its first line just [M2]"))
}

fn read_nodes(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<()> {
    let mut nodes = Nodes { entries: Vec::new(), lease: builder.ledger().lease(), tree: Tree::new(builder.ledger()) };
    let mut line = Line::default();
    while lines.next_line(&mut line)? {
        if line.text.trim_start().starts_with("#FRAME") {
            return Err(line.error("this is a Golly timeline, which is not supported").advise("save one frame of it"));
        }
        if builder.holds_cells(&line)? {
            // A node's line is at most 72 characters.
            builder.raise_gzip_limit(80);
            nodes.add(line.text.trim(), builder).map_err(line.locate())?;
        }
    }
    let Some((root, rest)) = nodes.entries.split_last() else { return Ok(()) };
    if rest.iter().any(|entry| !entry.is_used) || root.level < 3 {
        return Err(Error::input("the last node does not hold all the others, so the file is cut short or damaged"));
    }
    if root.number != 0 {
        drop((nodes.entries, nodes.lease));
        builder.pattern.cells = Cells::from_tree(nodes.tree)?;
    }
    Ok(())
}

impl Nodes {
    fn add(&mut self, text: &str, builder: &mut Builder) -> Result<()> {
        if text.starts_with(['.', '*', '$']) {
            return self.push(3, leaf(text)?, [0; 4]);
        }
        let mut numbers = text.split_whitespace().map(str::parse::<usize>);
        let [Some(Ok(level @ 1..)), Some(Ok(nw)), Some(Ok(ne)), Some(Ok(sw)), Some(Ok(se)), None] =
            std::array::from_fn(|_| numbers.next())
        else {
            return Err(Error::input("a node must be a leaf of . * and $, or five numbers: level nw ne sw se"));
        };
        let limit = Tree::MAX_LEVEL;
        if level > limit.into() {
            return Err(Error::input(format!("a node of level {level} is deeper than the limit of {limit}")));
        }
        let (mut block, mut children) = (0, [0; 4]);
        for (index, child) in [nw, ne, sw, se].into_iter().enumerate().filter(|&(_, child)| child != 0) {
            let (cells, number) = if level == 1 { (state(child, builder)?, 0) } else { self.child(child, level)? };
            children[index] = number;
            if level <= 3 {
                block |= cells << ((index % 2 + index / 2 * 8) << (level - 1));
            }
        }
        self.push(level as u8, block, children)
    }

    fn child(&mut self, number: usize, parent_level: usize) -> Result<(u64, u32)> {
        let refuse = |cause: &str| Error::input(format!("node {number} {cause}"));
        let entry = self.entries.get_mut(number - 1).ok_or_else(|| refuse("is not yet defined"))?;
        if usize::from(entry.level) + 1 != parent_level {
            return Err(refuse(&format!("has level {}, under a node of level {parent_level}", entry.level)));
        }
        entry.is_used = true;
        Ok((entry.block, entry.number))
    }

    /// Empty nodes stay out of the tree, so that a walk of the tree costs no more than its live cells.
    fn push(&mut self, level: u8, block: u64, children: [u32; 4]) -> Result<()> {
        let node = match level {
            3 if block != 0 => Some(Node::Leaf(block)),
            4.. if children != [0; 4] => Some(Node::Branch { level, children }),
            _ => None,
        };
        let number = node.map_or(Ok(0), |node| self.tree.add(node))?;
        self.lease.cover(((self.entries.len() + 1) * size_of::<FileNode>()) as u128, Tree::NAME)?;
        self.entries.push(FileNode { level, block, number, is_used: false });
        Ok(())
    }
}

fn state(state: usize, builder: &mut Builder) -> Result<u64> {
    if state > 1 && !builder.has_markings {
        return Err(Error::input("the pattern has more than two states, which is not supported"));
    }
    builder.marked_state(state).map(u64::from)
}

fn leaf(text: &str) -> Result<u64> {
    let (mut block, mut x, mut y) = (0, 0, 0);
    for c in text.chars() {
        match c {
            '$' => (x, y) = (0, y + 1),
            '.' => x += 1,
            '*' if x < 8 && y < 8 => (block, x) = (block | 1 << (8 * y + x), x + 1),
            '*' => return Err(Error::input("a leaf is larger than 8×8")),
            _ => return Err(Error::input(format!("{c:?} is not part of a leaf, which has only . * and $"))),
        }
    }
    Ok(block)
}
