//! One cell's neighbours, and what they mean for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::board::Board;
use crate::error::Result;
use crate::rule::{CENTRE, Family, Ranged, Rule};
use crate::text::excerpt;
use crate::world::{Bitmap, Grid, Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fate {
    pub cell: Point,
    pub state: u8,
    /// The live neighbours, or what a long range counts. A rule file need not count anything.
    pub count: Option<i32>,
    pub next: u8,
    pub rule: Rule,
}

/// A state's number, with its name if it has one.
pub fn state_in_words(rule: Rule, state: u8) -> String {
    rule.state_name(state).map_or(state.to_string(), |name| format!("{state} ({})", excerpt(name)))
}

/// The cells round one, which may lie across the board's edges. They are read as they are needed.
struct Surroundings<'a> {
    board: &'a mut Board,
    grid: Grid,
    pieces: Vec<Bitmap>,
}

impl Surroundings<'_> {
    async fn state(&mut self, at: Point) -> Result<u8> {
        let Some(at) = self.grid.cell_at(at) else { return Ok(0) };
        if let Some(piece) = self.pieces.iter().find(|piece| piece.area().contains(at)) {
            return Ok(piece.state(at));
        }
        let piece = self.board.read(Rect::cell(at).grown(2 * u64::from(self.board.rule().range()))).await?;
        let state = piece.state(at);
        self.pieces.push(piece);
        Ok(state)
    }

    async fn count(&mut self, cell: Point, ranged: &Ranged) -> Result<i32> {
        let mut count = 0;
        for run in &ranged.runs[(cell.x + cell.y).rem_euclid(2) as usize] {
            for x in (run.first..=run.last).step_by(run.step as usize) {
                let state = self.state(cell + Point::new(x.into(), run.y.into())).await?;
                count += run.weight * i32::from(ranged.state_weights[usize::from(state)]);
            }
        }
        Ok(count)
    }
}

impl Fate {
    /// `None` off the board.
    pub(super) async fn of(board: &mut Board, cell: Point) -> Result<Option<Self>> {
        let (rule, topology, phase) = (board.rule(), board.topology(), (board.generation() % 2) as usize);
        let grid = topology.grid_to_limits();
        if !grid.area.contains(cell) {
            return Ok(None);
        }
        let (mut surroundings, mut nine) = (Surroundings { board, grid, pieces: Vec::new() }, [0; 9]);
        for (state, i) in nine.iter_mut().zip(0..) {
            *state = surroundings.state(cell + Point::new(i % 3 - 1, i / 3 - 1)).await?;
        }
        let (state, ones) = (nine[4], nine.iter().fold(0, |ones, &state| ones << 1 | usize::from(state == 1)));
        let neighbours = Some((ones & !CENTRE).count_ones() as i32);
        let (count, next) = match rule.for_engine(topology).family() {
            Family::Binary(_) => (neighbours, rule.phases()[phase].get(ones).into()),
            Family::Ranged(ranged) => {
                let count = surroundings.count(cell, ranged).await?;
                (Some(count), ranged.next(state, count))
            }
            family @ Family::Generations { .. } => (neighbours, family.next(nine).unwrap_or(state)),
            family => (None, family.next(nine).unwrap_or(state)),
        };
        Ok(Some(Self { cell, state, count, next, rule }))
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { state, count, next, rule, .. } = *self;
        let reason = match count {
            None => String::new(),
            Some(count) if matches!(rule.family(), Family::Ranged(_)) => format!(", with a count of {count}"),
            Some(1) => ", with 1 live neighbour".to_owned(),
            Some(count) => format!(", with {count} live neighbours"),
        };
        if rule.states() > 2 {
            let outcome =
                if next == state { "stays".to_owned() } else { format!("becomes {}", state_in_words(rule, next)) };
            return write!(f, "State {}{reason}: it {outcome}", state_in_words(rule, state));
        }
        let outcome = match (state, next) {
            (0, 0) => "stays dead",
            (0, _) => "is born",
            (_, 1) => "survives",
            _ if rule != Rule::LIFE => "dies",
            _ if count < Some(2) => "dies of underpopulation",
            _ => "dies of overpopulation",
        };
        write!(f, "{}{reason}: it {outcome}", if state == 0 { "Dead" } else { "Live" })
    }
}
