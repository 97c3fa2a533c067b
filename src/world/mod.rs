//! Plain values that every other layer shares.

mod activity;
mod bitmap;
pub mod bits;
mod cells;
mod census;
pub mod digest;
mod edges;
mod edit;
mod geometry;
mod line;
pub mod planes;
mod raster;
mod rewrite;
mod soup;
mod spans;
mod topology;
mod transform;
mod tree;
mod tree_builder;
mod tree_shift;

pub use activity::{Activity, Share};
pub use bitmap::Bitmap;
pub use cells::Cells;
pub use census::{Census, Detail};
pub use edges::{Edges, Grid};
pub use edit::{Edit, Paint};
pub use geometry::{COORDINATE_LIMIT, Point, Rect};
pub use line::Line;
pub use raster::{Coverage, Raster, View};
pub use soup::{Density, Soup};
pub use spans::{Span, SpanSink, Spans};
pub use topology::Topology;
pub use transform::Transform;
pub use tree::{Node, NodeSink, QuadrantShifts, Tree};
pub use tree_builder::{Interner, TreeBuilder};
