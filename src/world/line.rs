//! Strokes of a square brush.

use serde::{Deserialize, Serialize};

use super::{Point, Rect};
use crate::error::{Error, Result};

/// A stroke of a square brush from one cell to another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub from: Point,
    pub to: Point,
    /// The side of the brush, in cells.
    pub size: u64,
}

impl Line {
    /// The square that the brush covers when it is on one cell.
    pub fn dab(centre: Point, size: u64) -> Rect {
        Rect::centred(size, size).moved(centre)
    }

    pub fn bounds(self) -> Rect {
        Self::dab(self.from, self.size).union(Self::dab(self.to, self.size))
    }

    /// The line drawn out to a cell. Within about 7° of a row, a column or a diagonal, it lies along that.
    pub fn snapped_to(self, cell: Point) -> Self {
        let Point { x, y } = cell - self.from;
        let (long, short) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
        let snapped = |distance: i64| match distance.abs() {
            own if own <= long / 8 => 0,
            _ if long - short <= long / 5 => distance.signum() * long,
            _ => distance,
        };
        Self { to: self.from + Point::new(snapped(x), snapped(y)), ..self }
    }

    /// Dabs close enough together to leave no gap.
    pub fn dabs(self) -> Result<impl Iterator<Item = Rect>> {
        let Point { x, y } = self.to - self.from;
        let steps = x.unsigned_abs().max(y.unsigned_abs()).div_ceil((self.size / 4).max(1));
        if steps > 1 << 20 {
            return Err(Error::input("that stroke is millions of cells long").advise("zoom in to draw"));
        }
        let along = move |distance: i64, step: u64| {
            let steps = i128::from(steps.max(1));
            (2 * i128::from(distance) * i128::from(step) + steps).div_euclid(2 * steps) as i64
        };
        Ok((0..=steps).map(move |step| Self::dab(self.from + Point::new(along(x, step), along(y, step)), self.size)))
    }
}
