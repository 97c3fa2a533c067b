//! A set of live cells, however it is stored.

use std::sync::Arc;

use super::{Bitmap, Census, Detail, Point, Rect, Span, SpanSink, Spans, Tree, TreeBuilder, spans::Watched};
use crate::{
    error::Result,
    memory::{Lease, Ledger},
    progress::{Progress, Ticker},
};

#[derive(Debug)]
enum Store {
    Spans(Spans),
    Tree(Arc<Tree>),
}

/// Immutable, so it is cheap to clone and to move.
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

    /// With the top-left cell of its root, if the cells are kept as a tree.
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
            Store::Spans(spans) => spans.draw(self.offset, &mut bitmap),
            Store::Tree(tree) => tree.draw(self.offset, &mut bitmap),
        }
        bitmap
    }

    /// Sends every live cell. A tree may hold too many: check the population first.
    pub fn send(&self, sink: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        let sink = &mut Watched { sink, area: self.bounds().unwrap_or_default(), ticker: Ticker::new(progress) };
        match &*self.store {
            Store::Spans(spans) => {
                spans.iter().try_for_each(|span| sink.push(Span { start: span.start + self.offset, ..span }))
            }
            Store::Tree(tree) => tree.send(self.offset, sink),
        }
    }

    /// Every live cell, in reading order.
    pub fn points(&self, ledger: &Ledger, progress: Progress<'_>) -> Result<(Vec<Point>, Lease)> {
        struct List(Vec<Point>);
        impl SpanSink for List {
            fn push(&mut self, span: Span<'_>) -> Result<()> {
                self.0.extend(span.live_cells());
                Ok(())
            }
        }
        let bytes = self.census.population.saturating_mul(size_of::<Point>() as u128);
        let lease = ledger.reserve(bytes, "the list of cells")?;
        let mut list = List(Vec::with_capacity(self.census.population as usize));
        self.send(&mut list, progress).map(|()| (list.0, lease))
    }

    /// The cells as a tree placed as in a macrocell file. One that is a tree already is never expanded.
    pub fn tree(&self, ledger: &Ledger, progress: Progress<'_>) -> Result<Arc<Tree>> {
        match self.as_tree() {
            Some((tree, corner)) if corner == Tree::macrocell_corner(tree.level()) => Ok(tree.clone()),
            Some((tree, corner)) => tree.recentred(corner, self.bounds(), ledger, progress).map(Arc::new),
            None => {
                let mut builder = TreeBuilder::in_memory(self.bounds(), ledger);
                self.send(&mut builder, progress)?;
                builder.into_tree().map(Arc::new)
            }
        }
    }
}
