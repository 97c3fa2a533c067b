//! Work on cells that are not on the user's board, done on a board of their own so that a huge tree stays a tree.

use crate::board::{Board, Start};
use crate::engine::{EngineKind, Resources};
use crate::error::Result;
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{Cells, Edit, Paint, Rect, Topology};

pub struct Scratch<'a> {
    pub resources: &'a Resources,
    pub progress: Progress<'a>,
}

impl Scratch<'_> {
    async fn board(&self, cells: &Cells, rule: Rule, topology: Topology) -> Result<Board> {
        // So short a job is not worth a GPU.
        let mut resources = self.resources.clone();
        resources.options.generations = Some(0);
        Start { cells: cells.clone(), ..Start::empty(rule, topology) }
            .build(&resources, EngineKind::Auto, self.progress)
            .await
    }

    /// A board on which the cells have gone one generation on.
    pub async fn stepped(&self, cells: &Cells, rule: Rule, topology: Topology) -> Result<Board> {
        let mut board = self.board(cells, rule, topology).await?;
        board.run(1, self.progress).await.map(|()| board)
    }

    /// Those of `cells` whose states are the same in `others`, or else those whose states differ.
    pub fn matching(&self, cells: &Cells, others: &Cells, are_same: bool) -> Result<Cells> {
        let sift = |start, states: &mut [u8]| {
            let mut theirs = vec![0; states.len()];
            others.bitmap(Rect { width: states.len() as u64, ..Rect::cell(start) }).read_states(start, &mut theirs);
            states.iter_mut().zip(theirs).for_each(|(own, theirs)| *own *= u8::from((*own == theirs) == are_same));
        };
        cells.rewritten(sift, &self.resources.memory, self.progress)
    }

    /// Those of `cells` that are not among `others`. Both have only two states.
    pub async fn without(&self, cells: &Cells, others: &Cells) -> Result<Cells> {
        let overlap = cells.bounds().zip(others.bounds()).and_then(|(own, others)| own.intersection(others));
        let Some(area) = overlap else { return Ok(cells.clone()) };
        // Engines can only add cells, and adding to the negative takes away from the positive.
        let (mut board, invert) =
            (self.board(cells, Rule::LIFE, Topology::Plane).await?, Edit { area, paint: Paint::Invert });
        let mut other_board = self.board(others, Rule::LIFE, Topology::Plane).await?;
        board.edit(&invert, self.progress).await?;
        board.add(&other_board.cells(Some(area), self.progress).await?, self.progress).await?;
        board.edit(&invert, self.progress).await?;
        board.cells(None, self.progress).await
    }
}
