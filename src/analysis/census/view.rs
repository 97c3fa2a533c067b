//! Reads an area that may reach past a board's edges, as the cells there see it.

use crate::analysis::objects::Cell;
use crate::board::Board;
use crate::error::{Error, Result};
use crate::progress::UNWATCHED;
use crate::world::{Edges, Grid, Point, Rect};

/// Under a History or Super rule, the one state that does more than mark a cell: it kills its neighbours.
const BOUNDARY_STATE: u8 = 6;

/// A part of a view that shows one unbroken rectangle of the board, which may be mirrored or turned.
pub struct Piece {
    source: Rect,
    /// The piece's top-left cell, in the view and on the board.
    corners: [Point; 2],
    /// The moves on the board that are one cell right and one cell down in the view.
    steps: [Point; 2],
}

impl Piece {
    /// `None` if an edge of the board runs through `area`.
    fn of(grid: Grid, area: Rect) -> Option<Self> {
        let first = grid.cell_at(area.origin())?;
        let step = |side: u64, by: Point| match side {
            1 => Some(Point::default()),
            _ => Some(grid.cell_at(area.origin() + by)? - first).filter(|step| step.x.abs() + step.y.abs() == 1),
        };
        let steps @ [across, down] = [step(area.width, Point::new(1, 0))?, step(area.height, Point::new(0, 1))?];
        let (x, y) = (area.width as i64 - 1, area.height as i64 - 1);
        let last = first + Point::new(x * across.x + y * down.x, x * across.y + y * down.y);
        let source = Rect::cell(first).union(Rect::cell(last));
        (grid.area.encloses(source) && source.cells() == area.cells()).then_some(Self {
            source,
            corners: [area.origin(), first],
            steps,
        })
    }

    /// Where a cell of the source appears.
    fn place_of(&self, cell: Point) -> Point {
        let from_corner = cell - self.corners[1];
        let [x, y] = self.steps.map(|step| step.x * from_corner.x + step.y * from_corner.y);
        self.corners[0] + Point::new(x, y)
    }
}

pub fn pieces(grid: Grid, view: Rect) -> Vec<Piece> {
    let view = if grid.edges == Edges::Dead { view.intersection(grid.area) } else { Some(view) };
    let (mut pieces, mut left) = (Vec::new(), Vec::from_iter(view));
    while let Some(area) = left.pop() {
        // The next line after `start` at which a copy of the board begins.
        let next = |start: i64, edge: i64, side: u64| side - (start - edge).rem_euclid(side as i64) as u64;
        let (width, height) = (next(area.x, grid.area.x, grid.area.width), next(area.y, grid.area.y, grid.area.height));
        if width < area.width {
            left.extend(cut(area, width, true));
        } else if height < area.height {
            left.extend(cut(area, height, false));
        } else if let Some(piece) = Piece::of(grid, area) {
            pieces.push(piece);
        } else {
            // Shifted edges put a seam within the copy, along one direction.
            let is_upright = Piece::of(grid, Rect { height: 1, ..area }).is_none();
            left.extend(cut(area, if is_upright { area.width } else { area.height } / 2, is_upright));
        }
    }
    pieces
}

/// The first `count` columns, or rows, and the rest.
pub fn cut(area: Rect, count: u64, is_upright: bool) -> [Rect; 2] {
    if is_upright {
        [Rect { width: count, ..area }, Rect { x: area.x + count as i64, width: area.width - count, ..area }]
    } else {
        [Rect { height: count, ..area }, Rect { y: area.y + count as i64, height: area.height - count, ..area }]
    }
}

pub async fn population(board: &mut Board, pieces: &[Piece]) -> Result<u128> {
    let mut population = 0;
    for piece in pieces {
        population += board.census_within(piece.source, UNWATCHED).await?.population;
    }
    Ok(population)
}

/// The live cells, counted from `origin`, in no particular order. Under a History or Super rule those are the odd ones.
pub async fn cells(board: &mut Board, pieces: &[Piece], origin: Point) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for piece in pieces {
        let (list, _lease) = board.cells(Some(piece.source), UNWATCHED).await?.with_states(board.memory())?;
        if let Some((at, _)) = list.iter().find(|(_, state)| *state == BOUNDARY_STATE) {
            return Err(Error::input(format!(
                "the cell {at} is in state 6, which changes how the objects near it run"
            ))
            .advise("erase the cells in that state"));
        }
        let live = list.into_iter().filter(|(_, state)| state % 2 == 1);
        cells.extend(live.map(|(at, _)| Cell::from(piece.place_of(at) - origin)));
    }
    Ok(cells)
}
