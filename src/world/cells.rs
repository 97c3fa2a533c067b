//! A set of live cells, however it is stored.

use std::sync::Arc;

use super::{Bitmap, Census, Detail, Point, Rect, Span, SpanSink, Spans, Tree, TreeBuilder};
use crate::error::Result;
use crate::memory::{Lease, Ledger};
use crate::progress::{Progress, Ticker};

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
        let census = Census::of(spans.iter(), Detail::Full);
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

    pub fn census(&self) -> Census {
        self.census
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.census.bounds
    }

    pub fn is_tree(&self) -> bool {
        self.as_tree().is_some()
    }

    /// If the cells are stored as a tree, how many of its squares of `level` have live cells.
    pub fn live_squares(&self, level: u8) -> Result<Option<u128>> {
        self.as_tree().map(|(tree, _)| tree.live_squares(level)).transpose()
    }

    #[cfg(feature = "window")]
    pub fn bytes(&self) -> u64 {
        match &*self.store {
            Store::Spans(spans) => spans.bytes(),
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
                let rows = spans.rows(area.y - self.offset.y..area.bottom() - self.offset.y);
                rows.for_each(|span| bitmap.add(Span { start: span.start + self.offset, ..span }));
            }
            Store::Tree(tree) => tree.draw(tree.root(), self.offset, &mut bitmap),
        }
        bitmap
    }

    /// Sends every live cell. A tree may hold too many: check the population first.
    pub fn send(&self, sink: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        let (area, mut ticker) = (self.bounds().unwrap_or_default(), Ticker::new(progress));
        let mut push = |span: Span<'_>| {
            ticker.tick(|| area.fraction_through(Rect::cell(span.start)))?;
            sink.push(span)
        };
        match &*self.store {
            Store::Spans(spans) => {
                spans.iter().try_for_each(|span| push(Span { start: span.start + self.offset, ..span }))
            }
            Store::Tree(tree) => tree.send(self.offset, &mut push),
        }
    }

    /// Every live cell, in reading order.
    pub fn points(&self, ledger: &Ledger, progress: Progress<'_>) -> Result<(Vec<Point>, Lease)> {
        let bytes = self.census.population.saturating_mul(size_of::<Point>() as u128);
        let lease = ledger.reserve(bytes, "the list of cells")?;
        let mut points = Vec::with_capacity(self.census.population as usize);
        let mut collect = |span: Span<'_>| {
            points.extend(span.live_cells());
            Ok(())
        };
        self.send(&mut collect, progress).map(|()| (points, lease))
    }

    /// The cells as a tree placed as in a macrocell file. A stored tree is never expanded.
    pub fn tree(&self, ledger: &Ledger, progress: Progress<'_>) -> Result<Arc<Tree>> {
        match self.as_tree() {
            Some((tree, corner)) if corner == Tree::macrocell_corner(tree.level()) => Ok(tree.clone()),
            Some((tree, corner)) => tree.recentred(corner, self.bounds(), ledger, progress).map(Arc::new),
            None => {
                let mut tree = Tree::new(ledger);
                let mut builder = TreeBuilder::new(self.bounds(), &mut tree, ledger);
                self.send(&mut builder, progress)?;
                builder.finish().map(|()| Arc::new(tree))
            }
        }
    }
}
