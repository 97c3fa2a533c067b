//! Reading and writing an area of a board, at a byte for each cell.

use crate::batch::rows;
use crate::board::Board;
use crate::error::Result;
use crate::memory::{self, Ledger};
use crate::progress::{Progress, UNWATCHED};
use crate::world::{Bitmap, Cells, Edit, Rect, Spans, planes};

/// Where row `y` of a chunk is among the states of `area`.
fn row_of(area: Rect, chunk: Rect, y: i64) -> std::ops::Range<usize> {
    let start = (y - area.y) as usize * area.width as usize + (chunk.x - area.x) as usize;
    start..start + chunk.width as usize
}

pub async fn read(board: &mut Board, area: Rect, progress: Progress<'_>) -> Result<Vec<u8>> {
    let what = format_args!("an array of {} rows and {} columns", area.height, area.width);
    let _lease = board.memory().reserve(area.cells(), what)?;
    let mut states = memory::zeroed(area.cells() as usize)?;
    for chunk in area.chunks_of_planes(planes::MOST) {
        let bitmap = board.read(chunk).await?;
        (chunk.y..chunk.bottom()).for_each(|y| rows::unpack(&bitmap, y, &mut states[row_of(area, chunk, y)]));
        progress(area.fraction_through(chunk))?;
    }
    Ok(states)
}

/// The live cells among the states of an area.
pub fn cells(area: Rect, states: &[u8], ledger: &Ledger, progress: Progress<'_>) -> Result<Cells> {
    let mut spans = Spans::new(ledger);
    for chunk in area.chunks_of_planes(planes::MOST) {
        let mut bitmap = Bitmap::new(chunk);
        (chunk.y..chunk.bottom()).for_each(|y| rows::pack(&mut bitmap, y, &states[row_of(area, chunk, y)]));
        bitmap.send(&mut spans)?;
        progress(area.fraction_through(chunk))?;
    }
    Ok(spans.into())
}

/// Replaces an area. If that fails or is cancelled, the cells are as they were.
pub async fn write(board: &mut Board, area: Rect, states: &[u8], progress: Progress<'_>) -> Result<()> {
    let new = cells(area, states, board.memory(), progress)?;
    // A bounded board has all of its memory already. Any other may run out between clearing and adding.
    let is_endless = board.topology().area().is_none();
    let old = if is_endless { board.cells(Some(area), progress).await? } else { Cells::default() };
    let mut replace = async |cells: &Cells| {
        board.edit(&Edit::fill(area, false), UNWATCHED).await?;
        board.add(cells, UNWATCHED).await?;
        board.finish().await
    };
    match replace(&new).await {
        Err(error) if is_endless => replace(&old).await.and(Err(error)),
        outcome => outcome,
    }
}
