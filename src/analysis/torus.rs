//! Joins up a pattern that lies across the edges of a torus.
//!
//! A torus has no real edges, so its picture can be cut open anywhere. Cutting through the widest run of empty columns,
//! and of empty rows, leaves an object in one piece, and gives the same shape wherever the object is.

use crate::error::Result;
use crate::memory::Ledger;
use crate::progress::UNWATCHED;
use crate::world::{Cells, Edges, Point, Rect, Spans, Topology};

/// More live cells than this are a soup and not an object, and are left as they lie.
const MOST_CELLS: u128 = 1 << 16;

/// The board's area, if cells within `bounds` may be closer together across its edges than across its middle.
pub fn area_if_split(topology: Topology, bounds: Rect) -> Option<Rect> {
    let is_split = |area: &Rect| 2 * bounds.width > area.width || 2 * bounds.height > area.height;
    topology.area().filter(|area| topology.edges() == Some(Edges::Wrap) && is_split(area))
}

/// The first of `places` after the widest gap, on a circle of `side` places.
fn after_widest_gap(mut places: Vec<i64>, side: u64) -> i64 {
    places.sort_unstable();
    let across_edge = (places[0] + side as i64 - places[places.len() - 1], places[0]);
    let inner = places.windows(2).map(|pair| (pair[1] - pair[0], pair[1]));
    inner.fold(across_edge, |widest, gap| if gap.0 > widest.0 { gap } else { widest }).1
}

/// The same cells in one piece, which may stick out past the board's right and bottom edges.
pub fn gathered(cells: &Cells, topology: Topology, ledger: &Ledger) -> Result<Cells> {
    let area = cells.bounds().and_then(|bounds| area_if_split(topology, bounds));
    let Some(area) = area.filter(|_| cells.census().population <= MOST_CELLS) else { return Ok(cells.clone()) };
    let (mut points, _lease) = cells.points(ledger, UNWATCHED)?;
    let left = after_widest_gap(points.iter().map(|at| at.x).collect(), area.width);
    let top = after_widest_gap(points.iter().map(|at| at.y).collect(), area.height);
    let past = |place: i64, cut: i64, side: u64| if place < cut { place + side as i64 } else { place };
    points.iter_mut().for_each(|at| *at = Point::new(past(at.x, left, area.width), past(at.y, top, area.height)));
    Ok(Spans::from_points(points, ledger)?.into())
}

/// The same cells in one piece, in the middle of a torus. On any other board they stay where they are.
pub fn centred(cells: &Cells, topology: Topology, ledger: &Ledger) -> Result<Cells> {
    let cells = gathered(cells, topology, ledger)?;
    let Some(bounds) = cells.bounds().filter(|_| topology.edges() == Some(Edges::Wrap)) else { return Ok(cells) };
    cells.moved(Rect::centred(bounds.width, bounds.height).origin() - bounds.origin())
}

/// The shortest way to make a move that may go round a torus.
pub fn shortest(shift: Point, topology: Topology) -> Point {
    let Some(area) = topology.area().filter(|_| topology.edges() == Some(Edges::Wrap)) else { return shift };
    let shortest = |shift: i64, side: i64| (shift + (side - 1) / 2).rem_euclid(side) - (side - 1) / 2;
    Point::new(shortest(shift.x, area.width as i64), shortest(shift.y, area.height as i64))
}
