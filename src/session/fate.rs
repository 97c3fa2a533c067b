//! One cell's neighbours, and what they mean for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::board::Board;
use crate::error::Result;
use crate::rule::{CENTRE, Rule};
use crate::world::{Edges, Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fate {
    pub cell: Point,
    pub is_live: bool,
    pub neighbours: u32,
    pub will_live: bool,
    is_life: bool,
}

impl Fate {
    /// `None` off the board.
    pub async fn of(board: &mut Board, cell: Point) -> Result<Option<Self>> {
        let area = board.topology().area();
        if area.is_some_and(|area| !area.contains(cell)) {
            return Ok(None);
        }
        let torus = area.filter(|_| board.topology().edges() == Some(Edges::Wrap));
        let (nearby, mut cells) = (board.read(Rect::cell(cell).grown(1)).await?, 0);
        for at in (0..9).map(|i| cell + Point::new(i % 3 - 1, i / 3 - 1)) {
            let is_live = match torus.filter(|torus| !torus.contains(at)) {
                Some(Rect { x, y, width, height }) => {
                    let at =
                        Point::new(x + (at.x - x).rem_euclid(width as i64), y + (at.y - y).rem_euclid(height as i64));
                    board.read(Rect::cell(at)).await?.get(at)
                }
                None => nearby.get(at),
            };
            cells = cells << 1 | usize::from(is_live);
        }
        let will_live = board.rule().phases()[(board.generation() % 2) as usize].get(cells);
        let (is_live, neighbours) = (cells & CENTRE != 0, (cells & !CENTRE).count_ones());
        Ok(Some(Self { cell, is_live, neighbours, will_live, is_life: board.rule() == Rule::LIFE }))
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match (self.is_live, self.will_live) {
            (true, true) => "survives",
            (true, false) if !self.is_life => "dies",
            (true, false) if self.neighbours < 2 => "dies of underpopulation",
            (true, false) => "dies of overpopulation",
            (false, true) => "is born",
            (false, false) => "stays dead",
        };
        let (state, plural) = (if self.is_live { "Live" } else { "Dead" }, if self.neighbours == 1 { "" } else { "s" });
        write!(f, "{state}, with {} live neighbour{plural}: it {outcome}", self.neighbours)
    }
}
