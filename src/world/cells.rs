//! A set of live cells, however it is stored.

use std::sync::Arc;

use super::{Bitmap, Census, Detail, Point, Rect, Span, SpanSink, Spans, Tree, TreeBuilder};
use crate::{error::Result, memory::Budget};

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
        Spans::new(Budget(0)).into()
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
        let (census, corner) = (tree.census(), Tree::macrocell_corner(tree.level()));
        Self { store: Arc::new(Store::Tree(Arc::new(tree))), offset: Point::default(), census }.moved(corner)
    }

    pub fn census(&self) -> Census {
        self.census
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.census.bounds
    }

    pub fn is_tree(&self) -> bool {
        matches!(*self.store, Store::Tree(_))
    }

    pub fn bytes(&self) -> u64 {
        match &*self.store {
            Store::Spans(spans) => spans.bytes(),
            Store::Tree(tree) => size_of_val(&tree.nodes[..]) as u64,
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
    pub fn send(&self, sink: &mut dyn SpanSink) -> Result<()> {
        match &*self.store {
            Store::Spans(spans) => {
                spans.iter().try_for_each(|span| sink.push(Span { start: span.start + self.offset, ..span }))
            }
            Store::Tree(tree) => tree.send(self.offset, sink),
        }
    }

    /// Every live cell, in reading order.
    pub fn points(&self, budget: Budget) -> Result<Vec<Point>> {
        struct List(Vec<Point>);
        impl SpanSink for List {
            fn push(&mut self, span: Span<'_>) -> Result<()> {
                self.0.extend(span.live_cells());
                Ok(())
            }
        }
        budget.check(self.census.population.saturating_mul(size_of::<Point>() as u128), "the list of cells")?;
        let mut list = List(Vec::with_capacity(self.census.population as usize));
        self.send(&mut list).map(|()| list.0)
    }

    /// The cells as a tree placed as in a macrocell file.
    pub fn tree(&self, budget: Budget) -> Result<Arc<Tree>> {
        if let Store::Tree(tree) = &*self.store {
            if self.offset == Tree::macrocell_corner(tree.level()) {
                return Ok(tree.clone());
            }
            budget.check(self.census.population / 8, "moving the pattern")?;
        }
        let mut builder = TreeBuilder::new(self.bounds(), budget);
        self.send(&mut builder)?;
        Ok(Arc::new(builder.finish()))
    }
}
