//! A change to the board, as data that can be kept and replayed.

use crate::{
    board::{Board, Start},
    error::{Error, Result},
    progress::Progress,
    rule::Rule,
    world::{Bitmap, Cells, Edit, Point, Rect, Topology},
};

/// A stroke of a square brush from one cell to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub from: Point,
    pub to: Point,
    pub size: u64,
}

impl Line {
    pub fn dab(centre: Point, size: u64) -> Rect {
        Rect::centred(size, size).moved(centre)
    }

    fn bounds(self) -> Rect {
        Self::dab(self.from, self.size).union(Self::dab(self.to, self.size))
    }

    /// Dabs close enough together to leave no gap.
    pub fn dabs(self) -> Result<impl Iterator<Item = Rect>> {
        let Point { x, y } = self.to - self.from;
        let steps = x.unsigned_abs().max(y.unsigned_abs()).div_ceil((self.size / 4).max(1));
        if steps > 1 << 20 {
            return Err(Error::input("that stroke is millions of cells long").advise("zoom in to draw"));
        }
        let along = move |span: i64, step: u64| {
            let steps = i128::from(steps.max(1));
            (2 * i128::from(span) * i128::from(step) + steps).div_euclid(2 * steps) as i64
        };
        Ok((0..=steps).map(move |step| Self::dab(self.from + Point::new(along(x, step), along(y, step)), self.size)))
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Edit(Edit),
    Line(Line, bool),
    /// Adds live cells.
    Stamp(Cells),
    Rule(Rule),
    /// Keeps the cells that fit.
    Reshape(Topology),
    /// Replaces everything, the generation included.
    Start(Box<Start>),
}

impl Op {
    /// The cells that it can change, if it changes only cells.
    pub fn area(&self) -> Option<Rect> {
        match self {
            Self::Edit(edit) => Some(edit.area),
            Self::Line(line, _) => Some(line.bounds()),
            Self::Stamp(cells) => cells.bounds(),
            Self::Rule(_) | Self::Reshape(_) | Self::Start(_) => None,
        }
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Stamp(cells) => cells.bytes(),
            Self::Start(start) => start.cells.bytes(),
            _ => 0,
        }
    }

    /// On failure the board may be half changed.
    pub async fn apply(&self, board: &mut Board, progress: Progress<'_>) -> Result<()> {
        match self {
            Self::Edit(edit) => board.edit(edit, progress).await,
            Self::Line(line, live) => draw(board, *line, *live, progress).await,
            Self::Stamp(cells) => board.add(cells, progress).await,
            Self::Rule(rule) => board.set_rule(*rule).await,
            Self::Reshape(topology) => {
                let cells = board.cells(topology.area(), progress).await?;
                board
                    .restart(
                        &Start { cells, generation: board.generation(), ..Start::empty(board.rule(), *topology) },
                        progress,
                    )
                    .await
            }
            Self::Start(start) => board.restart(start, progress).await,
        }
    }
}

/// A thin live line goes as a few bitmaps, since on a GPU every edit is a round trip.
async fn draw(board: &mut Board, line: Line, live: bool, progress: Progress<'_>) -> Result<()> {
    for dabs in line.dabs()?.collect::<Vec<Rect>>().chunks(256) {
        if !live || line.size > 16 {
            for &dab in dabs {
                board.edit(&Edit::fill(dab, live), progress).await?;
            }
            continue;
        }
        let area = dabs[0].union(dabs[dabs.len() - 1]);
        let mut bitmap = Bitmap::new(area);
        for &dab in dabs {
            (dab.y..dab.bottom())
                .for_each(|y| Edit::fill(dab, true).apply(Point::new(area.x, y), area.width, bitmap.row_mut(y)));
        }
        board.edit(&Edit::add(bitmap), progress).await?;
    }
    Ok(())
}
