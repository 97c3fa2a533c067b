//! Cells as a quadtree with shared nodes, as in a macrocell file.
//!
//! A small tree can hold more cells than any memory, so whatever walks it either visits each node once or is confined
//! to an area.

use super::{
    Bitmap, Census, Point, Rect, Span, SpanSink,
    digest::{Digest, Shift},
};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// 8×8 cells, a byte for each row from the top, with the leftmost cell in the lowest bit.
    Leaf(u64),
    /// `2^level` cells on a side. The children are north-west, north-east, south-west and south-east.
    Branch { level: u8, children: [u32; 4] },
}

impl Node {
    pub fn level(self) -> u8 {
        match self {
            Self::Leaf(_) => 3,
            Self::Branch { level, .. } => level,
        }
    }
}

/// Nodes are numbered from 1, after their children, and the last is the root. 0 is an empty node of any level.
/// The root's top-left cell is at the origin.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// Wide enough for every coordinate.
    pub const MAX_LEVEL: u8 = 62;

    pub fn level(&self) -> u8 {
        self.nodes.last().map_or(3, |root| root.level())
    }

    /// Where Golly puts the corner of a root of `level`: its south-east child starts at (0, 1).
    pub fn macrocell_corner(level: u8) -> Point {
        let half = 1 << (level - 1);
        Point::new(-half, 1 - half)
    }

    /// Where child `index` lies in a node of `level`.
    pub fn quadrant(level: u8, index: usize) -> Point {
        Point::new((index as i64 & 1) << (level - 1), (index as i64 >> 1) << (level - 1))
    }

    pub fn node(&self, number: u32) -> Option<Node> {
        number.checked_sub(1).map(|index| self.nodes[index as usize])
    }

    pub fn root(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub fn census(&self) -> Census {
        let shifts: Vec<[Shift; 4]> =
            (4..=self.level()).map(|level| std::array::from_fn(|i| Shift::by(Self::quadrant(level, i)))).collect();
        let mut censuses: Vec<Census> = vec![Census::default()];
        for &node in &self.nodes {
            censuses.push(match node {
                Node::Leaf(block) => leaf_census(block),
                Node::Branch { level, children } => (0..4).fold(Census::default(), |sum, i| {
                    let child = censuses[children[i] as usize];
                    let bounds = child.bounds.map(|bounds| bounds.moved(Self::quadrant(level, i)));
                    sum + Census { bounds, digest: child.digest.shifted(shifts[usize::from(level) - 4][i]), ..child }
                }),
            });
        }
        censuses[self.nodes.len()]
    }

    /// Adds the cells, moved by `offset`, that fall within `bitmap`.
    pub fn draw(&self, offset: Point, bitmap: &mut Bitmap) {
        self.draw_node(self.root(), offset, bitmap);
    }

    fn draw_node(&self, number: u32, at: Point, bitmap: &mut Bitmap) {
        let Some(node) = self.node(number) else { return };
        if Rect::new(at.x, at.y, 1 << node.level(), 1 << node.level()).intersection(bitmap.area()).is_none() {
            return;
        }
        match node {
            Node::Leaf(block) => {
                (0..8)
                    .for_each(|y| bitmap.add(Span { start: at + Point::new(0, y), words: &[block >> (8 * y) & 255] }));
            }
            Node::Branch { level, children } => {
                (0..4).for_each(|i| self.draw_node(children[i], at + Self::quadrant(level, i), bitmap));
            }
        }
    }

    /// Sends every live cell, moved by `offset`. The work grows with the population, which the caller checks.
    pub fn send(&self, offset: Point, sink: &mut dyn SpanSink) -> Result<()> {
        let root: Vec<(i64, Node)> = self.node(self.root()).map(|root| (offset.x, root)).into_iter().collect();
        self.send_row(&root, offset.y, sink)
    }

    /// `row` is nodes of one level side by side, each with its x.
    fn send_row(&self, row: &[(i64, Node)], y: i64, sink: &mut dyn SpanSink) -> Result<()> {
        let Some(level) = row.first().map(|(_, node)| node.level()) else { return Ok(()) };
        for part in 0..if level == 3 { 8 } else { 2 } {
            let mut below = Vec::new();
            for &(x, node) in row {
                match node {
                    Node::Leaf(block) if block >> (8 * part) & 255 == 0 => {}
                    Node::Leaf(block) => {
                        sink.push(Span { start: Point::new(x, y + part as i64), words: &[block >> (8 * part) & 255] })?;
                    }
                    Node::Branch { children, .. } => below.extend(
                        (2 * part..2 * part + 2)
                            .filter_map(|i| Some((x + Self::quadrant(level, i).x, self.node(children[i])?))),
                    ),
                }
            }
            self.send_row(&below, y + ((part as i64) << (level - 1)), sink)?;
        }
        Ok(())
    }
}

fn leaf_census(block: u64) -> Census {
    let columns = block.to_le_bytes().into_iter().fold(0, |columns, row| columns | row);
    let bounds = (block != 0).then(|| {
        let (x, y) = (columns.trailing_zeros(), block.trailing_zeros() / 8);
        Rect::new(
            x.into(),
            y.into(),
            (8 - columns.leading_zeros() - x).into(),
            (8 - block.leading_zeros() / 8 - y).into(),
        )
    });
    Census { population: block.count_ones().into(), bounds, digest: Digest::of_block(block) }
}
