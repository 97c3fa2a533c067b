//! One bounded board across the ranks of an MPI job, a band each.
//!
//! A rank's engine holds its band and deep ghost rows on each side. It advances alone for as many generations as the
//! ghosts are deep, and then swaps rows with its neighbours. Every `pub` function here is collective: all ranks must call
//! it, and all get the same outcome.

mod communicator;
mod files;

use std::{ops::Range, path::Path, time::Duration};

use web_time::Instant;

use crate::board::{BoardOptions, Start};
use crate::engine::{Engine, EngineKind, Resources, StepRequest, bands};
use crate::error::{Advice, Error, Result};
use crate::format::{read, source};
use crate::platform::files::is_stream;
use crate::progress::UNWATCHED;
use crate::text::excerpt;
use crate::world::{Bitmap, Census, Detail, Edges, Edit, Grid, Rect, Topology};

pub use self::communicator::Communicator;

/// Deeper ghosts mean fewer exchanges of the same bytes in all, and more rows that are stepped twice.
const GHOST_ROWS: u32 = 128;

/// One rank's part of the board.
pub struct Slab<'a> {
    pub ranks: &'a Communicator,
    pub resources: &'a Resources,
    engine: Box<dyn Engine>,
    pub kind: EngineKind,
    /// Without its cells.
    pub start: Start,
    pub generation: u128,
    board: Rect,
    /// This rank's own rows.
    band: Rect,
    ghost_rows: u64,
    /// The ranks above and below, unless a dead edge is there.
    neighbours: [Option<i32>; 2],
}

fn rows_of(board: Rect, rows: &Range<u32>) -> Rect {
    Rect { y: board.y + i64::from(rows.start), height: (rows.end - rows.start).into(), ..board }
}

impl<'a> Slab<'a> {
    pub async fn load(
        ranks: &'a Communicator,
        pattern: Option<&Path>,
        options: BoardOptions,
        resources: &'a Resources,
        engine: EngineKind,
    ) -> Result<Self> {
        let options = BoardOptions { seed: options.seed.or(Some(ranks.shared_seed())), ..options };
        let load_own_band = async {
            if pattern.is_some_and(is_stream) {
                return Err(Error::input("only one rank can read standard input or a pipe")
                    .advise("put the pattern in a file that every rank can see"));
            }
            let opened = pattern.map(|name| source::open(name, &options.for_reading(&resources.memory), UNWATCHED));
            let (mut start, chunks) = options.resolve(opened.transpose()?, BoardOptions::DEFAULT_SIDE)?;
            let (cells, soup) = (std::mem::take(&mut start.cells), start.soup_edit());
            let mut slab = Self::empty(ranks, start, resources, engine).await?;
            if let Some(soup) = &soup {
                slab.engine.edit(soup).await?;
            }
            slab.engine.add(&cells, UNWATCHED).await?;
            slab.engine.finish().await?;
            let Some((chunks, path)) = chunks.zip(pattern) else { return Ok((slab, None)) };
            let digest = slab.read_rows(chunks, path, soup.is_none()).await;
            Ok((slab, digest.map_err(|error| error.within(path.display()))?))
        };
        let (mut slab, unchecked_digest) = ranks.agree(load_own_band.await)?;
        if let Some(digest) = unchecked_digest {
            read::check_digest(&digest, slab.census().await?.digest)?;
        }
        Ok(slab)
    }

    async fn empty(
        ranks: &'a Communicator,
        start: Start,
        resources: &'a Resources,
        choice: EngineKind,
    ) -> Result<Self> {
        let elsewhere = "run it on one machine, without MPI";
        if !start.rule.is_binary() {
            let rule = excerpt(&start.rule.to_string());
            let cause = format!("a cluster runs only two-state rules of the 3×3 neighbourhood, and not {rule}");
            return Err(Error::input(cause).advise(elsewhere));
        }
        if !start.topology.is_plain() || matches!(start.topology, Topology::Endless { .. }) {
            let cause = format!("a cluster runs only a plain torus or dead edges, and not this {}", start.topology);
            return Err(Error::input(cause).advise(elsewhere));
        }
        let refusal = Error::input("a cluster runs a bounded board on a dense engine");
        let Some((board, edges)) = start.topology.area().zip(start.topology.edges()) else {
            return Err(refusal.advise(Advice::GiveSize));
        };
        if choice.check(start.rule, start.topology).is_err() {
            return Err(refusal.advise(Advice::UseEngine("auto, cpu or gpu".into())));
        }
        let Communicator { rank, count, .. } = *ranks;
        if board.height < count as u64 {
            return Err(Error::input(format!("{} rows cannot be shared among {count} ranks", board.height))
                .advise("use fewer ranks"));
        }
        let band = rows_of(board, &bands::shared(board.height as u32, count as u32)[rank as usize]);
        let ghost_rows = (board.height / count as u64).min(GHOST_ROWS.into());
        let neighbours = [rank - 1, rank + 1]
            .map(|other| (edges == Edges::Wrap || (0..count).contains(&other)).then(|| other.rem_euclid(count)));
        let [above, below] = neighbours.map(|neighbour| neighbour.map_or(0, |_| ghost_rows));
        // The engine's own top and bottom edges give wrong cells, which spread no further than the ghost rows.
        let area = Rect { y: band.y - above as i64, height: above + band.height + below, ..band };
        let kind = choice.settled_for(resources, start.rule, area).await;
        let engine = kind.maker().bounded(resources, Grid::new(area, edges)).await?;
        let generation = start.generation;
        Ok(Self { ranks, resources, engine, kind, generation, start, board, band, ghost_rows, neighbours })
    }

    /// As many rows as one side's ghosts have, from row `y` down.
    fn rows_from(&self, y: i64) -> Rect {
        Rect { y, height: self.ghost_rows, ..self.band }
    }

    /// The ghost rows above the band, and those below it.
    fn ghosts(&self) -> [Rect; 2] {
        [self.rows_from(self.band.y - self.ghost_rows as i64), self.rows_from(self.band.bottom())]
    }

    async fn clear_ghosts(&mut self) -> Result<()> {
        for ghosts in self.ghosts() {
            self.engine.edit(&Edit::fill(ghosts, false)).await?;
        }
        Ok(())
    }

    /// Exchanges ghost rows, and advances as far as they allow, up to `generations`.
    pub async fn exchange_and_step(&mut self, generations: u128) -> Result<()> {
        let (top, bottom) = (self.rows_from(self.band.y), self.rows_from(self.band.bottom() - self.ghost_rows as i64));
        let edges = async { Ok([self.engine.read(top).await?, self.engine.read(bottom).await?]) }.await;
        let ([top, bottom], [above, below]) = (self.ranks.agree(edges)?, self.neighbours);
        let mut ghosts = self.ghosts().map(Bitmap::new);
        self.ranks.send_receive(top.words(), above, ghosts[1].words_mut(), below);
        self.ranks.send_receive(bottom.words(), below, ghosts[0].words_mut(), above);

        let generations = generations.min(self.ghost_rows.into());
        let stepped = self.step(ghosts, self.generation + generations).await;
        self.ranks.agree(stepped)
    }

    async fn step(&mut self, ghosts: [Bitmap; 2], end: u128) -> Result<()> {
        self.clear_ghosts().await?;
        for ghosts in ghosts {
            self.engine.edit(&Edit::add(ghosts)).await?;
        }
        while self.generation < end {
            let (odd, deadline) = (self.generation % 2 == 1, Instant::now() + Duration::from_secs(60));
            let request = StepRequest { rule: self.start.rule, odd, generations: end - self.generation, deadline };
            self.generation += self.engine.advance(request).await?;
        }
        Ok(())
    }

    /// Counts the whole board.
    pub async fn census(&mut self) -> Result<Census> {
        let own = async {
            self.clear_ghosts().await?;
            self.engine.census(Detail::Full).await
        }
        .await;
        Ok(self.ranks.total(self.ranks.agree(own)?))
    }
}
