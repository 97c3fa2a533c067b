//! A set of live cells with their states, however it is stored.

use std::sync::Arc;

use super::{Bitmap, Census, Detail, Node, Point, Rect, Span, SpanSink, Spans, Tree, TreeBuilder};
use crate::error::Result;
use crate::memory::{Lease, Ledger};
use crate::progress::{Progress, Ticker, UNWATCHED};

#[derive(Debug)]
enum Store {
    Spans(Spans),
    Tree(Arc<Tree>),
}

/// The storage is immutable and shared, so cloning and moving are cheap.
#[derive(Clone, Debug)]
pub struct Cells {
    store: Arc<Store>,
    offset: Point,
    census: Census,
}

impl Default for Cells {
    fn default() -> Self {
        Spans::default().into()
    }
}

impl From<Spans> for Cells {
    fn from(spans: Spans) -> Self {
        let census = Census::of_planes(spans.planes().map(Spans::iter), Detail::Full);
        Self { store: Arc::new(Store::Spans(spans)), offset: Point::default(), census }
    }
}

impl Cells {
    /// A tree placed as in a macrocell file.
    pub fn from_tree(tree: Tree) -> Result<Self> {
        let corner = Tree::macrocell_corner(tree.level());
        Self::from_tree_at(tree, corner)
    }

    /// A tree whose root has its top-left cell at `corner`.
    pub(super) fn from_tree_at(tree: Tree, corner: Point) -> Result<Self> {
        Self { census: tree.census()?, store: Arc::new(Store::Tree(Arc::new(tree))), offset: Point::default() }
            .moved(corner)
    }

    /// The tree and its root's top-left cell, if the cells are stored as a tree.
    pub(super) fn as_tree(&self) -> Option<(&Arc<Tree>, Point)> {
        if let Store::Tree(tree) = &*self.store { Some((tree, self.offset)) } else { None }
    }

    /// The spans and how far they have been moved, if the cells are stored as spans.
    pub(super) fn as_spans(&self) -> Option<(&Spans, Point)> {
        if let Store::Spans(spans) = &*self.store { Some((spans, self.offset)) } else { None }
    }

    pub fn census(&self) -> Census {
        self.census
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.census.bounds
    }

    pub fn is_tree(&self) -> bool {
        self.as_tree().is_some()
    }

    /// Whether a cell may be in a state above 1.
    pub fn has_states(&self) -> bool {
        match &*self.store {
            Store::Spans(spans) => spans.planes().count() > 1,
            Store::Tree(tree) => tree.has_states(),
        }
    }

    /// The highest state of a cell, or 1 if that is more.
    pub fn top_state(&self) -> u8 {
        let top = match &*self.store {
            _ if !self.has_states() => None,
            Store::Spans(spans) => spans.planes().last().and_then(|highest| {
                let words = highest.iter().flat_map(|span| (0..span.words.len() as i64).map(move |i| (span.start, i)));
                let tops = words.map(|(start, i)| {
                    let mut states = [0; 64];
                    spans.read_states(start + Point::new(64 * i, 0), &mut states);
                    states.into_iter().max()
                });
                tops.max()?
            }),
            Store::Tree(tree) => {
                let quads = tree.nodes().iter().map(|node| if let Node::Quad(quad) = *node { quad } else { [0; 4] });
                quads.flatten().max()
            }
        };
        top.unwrap_or(0).max(1)
    }

    /// If the cells are stored as a tree, how many of its squares of `level` have live cells.
    pub fn live_squares(&self, level: u8) -> Result<Option<u128>> {
        self.as_tree().map(|(tree, _)| tree.live_squares(level)).transpose()
    }

    pub fn bytes(&self) -> u64 {
        match &*self.store {
            Store::Spans(spans) => spans.planes().map(Spans::bytes).sum(),
            Store::Tree(tree) => size_of_val(tree.nodes()) as u64,
        }
    }

    /// Fails if a cell would pass the coordinate limit.
    pub fn moved(&self, by: Point) -> Result<Self> {
        let census = self.census.moved(by);
        census.bounds.map(Rect::checked).transpose()?;
        Ok(Self { store: self.store.clone(), offset: self.offset + by, census })
    }

    pub fn bitmap(&self, area: Rect) -> Bitmap {
        let mut bitmap = Bitmap::new(area);
        match &*self.store {
            Store::Spans(spans) => {
                for (plane, spans) in spans.planes().enumerate() {
                    let rows = spans.rows(area.y - self.offset.y..area.bottom() - self.offset.y);
                    rows.for_each(|span| bitmap.plane_mut(plane).add(Span { start: span.start + self.offset, ..span }));
                }
            }
            Store::Tree(tree) => tree.draw(tree.root(), self.offset, &mut bitmap),
        }
        bitmap
    }

    /// Sends every live cell. A tree may hold too many: check the population first.
    pub fn send(&self, sink: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        let sink = &mut Reporting { sink, area: self.bounds().unwrap_or_default(), ticker: Ticker::new(progress) };
        match &*self.store {
            Store::Spans(spans) => spans.iter().try_for_each(|span| {
                let span = Span { start: span.start + self.offset, ..span };
                if self.has_states() {
                    span.send_states(sink, |start, states| spans.read_states(start - self.offset, states))
                } else {
                    sink.push(span)
                }
            }),
            Store::Tree(tree) => tree.send(self.offset, sink),
        }
    }

    /// Every live cell with its state, in reading order.
    pub fn with_states(&self, ledger: &Ledger) -> Result<(Vec<(Point, u8)>, Lease)> {
        let bytes = self.census.population.saturating_mul(size_of::<(Point, u8)>() as u128);
        let lease = ledger.reserve(bytes, "the list of cells")?;
        let mut list = StateList(Vec::with_capacity(self.census.population as usize));
        self.send(&mut list, UNWATCHED).map(|()| (list.0, lease))
    }

    /// The cells as a tree placed as in a macrocell file. A stored tree is never expanded.
    pub fn tree(&self, ledger: &Ledger, progress: Progress<'_>) -> Result<Arc<Tree>> {
        match self.as_tree() {
            Some((tree, corner)) if corner == Tree::macrocell_corner(tree.level()) => Ok(tree.clone()),
            Some((tree, corner)) => tree.recentred(corner, self.bounds(), ledger, progress).map(Arc::new),
            None => {
                let mut tree = Tree::new(ledger);
                let mut builder = TreeBuilder::new(self.bounds(), &mut tree, ledger).with_states(self.has_states());
                self.send(&mut builder, progress)?;
                builder.finish().map(|()| Arc::new(tree))
            }
        }
    }
}

struct StateList(Vec<(Point, u8)>);

impl SpanSink for StateList {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        self.0.extend(span.live_cells().map(|at| (at, 1)));
        Ok(())
    }

    fn push_states(&mut self, start: Point, states: &[u8]) -> Result<()> {
        let cells = (0..).zip(states).map(|(x, &state)| (start + Point::new(x, 0), state));
        self.0.extend(cells.filter(|&(_, state)| state != 0));
        Ok(())
    }
}

/// Passes cells on, and reports how far down `area` they are.
struct Reporting<'a, 'b> {
    sink: &'a mut dyn SpanSink,
    area: Rect,
    ticker: Ticker<'b>,
}

impl SpanSink for Reporting<'_, '_> {
    fn push(&mut self, span: Span<'_>) -> Result<()> {
        self.ticker.tick(|| self.area.fraction_through(Rect::cell(span.start)))?;
        self.sink.push(span)
    }

    fn push_states(&mut self, start: Point, states: &[u8]) -> Result<()> {
        self.ticker.tick(|| self.area.fraction_through(Rect::cell(start)))?;
        self.sink.push_states(start, states)
    }
}
