//! The plane round a bounded board is covered by copies of it, each moved, mirrored or turned as the edges require.
//! This cuts an area into pieces of those copies.

use crate::world::{Grid, Point, Rect};

/// An area whose cells stand for a rectangle of the board.
pub struct Piece {
    pub area: Rect,
    /// The cell that the top-left one stands for.
    corner: Point,
    /// How the cell on the board moves for a step to the right, and for a step down.
    steps: [Point; 2],
}

impl Piece {
    const UPRIGHT: [Point; 2] = [Point::new(1, 0), Point::new(0, 1)];

    pub fn is_upright(&self) -> bool {
        self.steps == Self::UPRIGHT
    }

    /// The cell that `at` stands for.
    #[inline]
    fn source_of(&self, at: Point) -> Point {
        let (Point { x, y }, [right, down]) = (at - self.area.origin(), self.steps);
        self.corner + Point::new(x * right.x + y * down.x, x * right.y + y * down.y)
    }

    /// The cells that the piece stands for.
    pub fn source(&self) -> Rect {
        Rect::cell(self.corner).union(Rect::cell(self.source_of(last_cell(self.area))))
    }

    /// The cell of the piece that stands for `source`.
    #[inline]
    pub fn image_of(&self, source: Point) -> Point {
        let (Point { x, y }, [right, down]) = (source - self.corner, self.steps);
        self.area.origin() + Point::new(x * right.x + y * right.y, x * down.x + y * down.y)
    }
}

fn last_cell(area: Rect) -> Point {
    Point::new(area.right() - 1, area.bottom() - 1)
}

/// Visits pieces that cover `area`, except for what is past a dead edge. With no grid, that is the area itself.
pub fn pieces(grid: Option<Grid>, area: Rect, visit: &mut impl FnMut(Piece)) {
    let Some(grid) = grid.filter(|grid| !grid.area.encloses(area)) else {
        return visit(Piece { area, corner: area.origin(), steps: Piece::UPRIGHT });
    };
    let Rect { x, y, width, height } = grid.area;
    let copies = |start: i64, end: i64, side: u64| start.div_euclid(side as i64)..=(end - 1).div_euclid(side as i64);
    for down in copies(area.y - y, area.bottom() - y, height) {
        for across in copies(area.x - x, area.right() - x, width) {
            let copy = grid.area.moved(Point::new(across * width as i64, down * height as i64));
            copy.intersection(area).inspect(|&part| within_a_copy(grid, part, visit));
        }
    }
}

/// Past a shifted edge, part of the area may wrap round. Then it is halved until no part does.
fn within_a_copy(grid: Grid, area: Rect, visit: &mut impl FnMut(Piece)) {
    let Some(corner) = grid.cell_at(area.origin()) else { return };
    let step = |by: Point| {
        let next = Some(area.origin() + by).filter(|&next| area.contains(next));
        next.and_then(|next| grid.cell_at(next)).map(|next| next - corner)
    };
    // A piece that is one cell across has no step of its own that way, so any at a right angle to the other will do.
    let across = |other: Point| Point::new(other.y.abs(), other.x.abs());
    let steps = match Piece::UPRIGHT.map(step) {
        [Some(right), Some(down)] => [right, down],
        [Some(right), None] => [right, across(right)],
        [None, Some(down)] => [across(down), down],
        [None, None] => Piece::UPRIGHT,
    };
    let piece = Piece { area, corner, steps };
    let wraps = [Point::new(area.right() - 1, area.y), Point::new(area.x, area.bottom() - 1)];
    let wraps = [0, 1]
        .map(|i| steps[i].x.abs() + steps[i].y.abs() != 1 || grid.cell_at(wraps[i]) != Some(piece.source_of(wraps[i])));
    let Rect { width, height, .. } = area;
    let halves = match wraps {
        [false, false] => return visit(piece),
        [true, _] if width > 1 => area.tiles(width.div_ceil(2), height),
        _ => area.tiles(width, height.div_ceil(2)),
    };
    halves.for_each(|half| within_a_copy(grid, half, visit));
}
