//! Finds the course of a spaceship, for a camera to follow.

use std::time::Duration;

use super::identify::{Identity, identify_within};
use super::torus;
use crate::board::{Board, Start};
use crate::error::Result;
use crate::progress::Progress;
use crate::render::Flight;
use crate::world::{Detail, Point, Rect, Topology};

/// The course of the cells in `area`, or of all the live cells, if alone on the plane they would be a spaceship.
///
/// Cells that were picked out get longer to prove that, and may first shed a spark or a stray neighbour.
pub async fn of(board: &mut Board, area: Option<Rect>, progress: Progress<'_>) -> Result<Option<Flight>> {
    /// A whole board with more cells is not worth the wait. If it is a ship, following its box does nearly as well.
    const MOST_CELLS: u128 = 1 << 12;
    if area.is_none() && board.census(Detail::Counts).await?.population > MOST_CELLS {
        return Ok(None);
    }
    let (most_generations, most_delay) = if area.is_some() { (10_000, 16) } else { (256, 0) };
    let cells = torus::gathered(&board.cells(area, progress).await?, board.topology(), board.memory())?;
    let (Some(area), generation) = (cells.bounds(), board.generation()) else { return Ok(None) };
    let start = Start { cells, generation: generation % 2, ..Start::empty(board.rule(), Topology::Plane) };
    Ok(match identify_within(board.resources(), &start, (most_generations, Duration::from_secs(2)), progress).await? {
        Identity::Repeats { after, period, shift } if shift != Point::default() && after <= most_delay => {
            Some(Flight { area, generation, period, shift })
        }
        _ => None,
    })
}
