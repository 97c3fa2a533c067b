//! One bounded board across the ranks of an MPI job, a band each.
//!
//! A rank's engine holds its band and deep ghost rows on each side. It advances alone for as many generations as the
//! ghosts are deep, and then swaps rows with its neighbours. Every `pub` function here is collective: all ranks must call
//! it, and all get the same outcome.

mod files;
mod world;

use std::{ops::Range, path::Path, time::Duration};

use web_time::Instant;

pub use self::world::World;
use crate::{
    board::{BoardOptions, EngineKind, Machine, Start},
    engine::{Engine, Grid, Stint, bands},
    error::{Error, Result},
    memory::Lease,
    progress::UNWATCHED,
    source,
    world::{Bitmap, Census, Detail, Edges, Edit, Rect},
};

/// Deeper ghosts mean fewer exchanges of the same bytes in all, and more rows that are stepped twice.
const GHOST_ROWS: u32 = 128;

pub struct Slab<'a> {
    world: &'a World,
    engine: Box<dyn Engine>,
    _lease: Lease,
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
        world: &'a World,
        pattern: Option<&Path>,
        options: BoardOptions,
        machine: &Machine,
        engine: EngineKind,
    ) -> Result<Self> {
        let options = BoardOptions { seed: options.seed.or(Some(world.shared_seed())), ..options };
        let (mut slab, promised) = world.agree(Self::load_own(world, pattern, options, machine, engine).await)?;
        if let Some(promised) = promised {
            crate::format::read::check_digest(&promised, slab.census().await?.digest)?;
        }
        Ok(slab)
    }

    /// Also returns the digest that the whole must have, if this rank has read only its own part of a file.
    async fn load_own(
        world: &'a World,
        pattern: Option<&Path>,
        options: BoardOptions,
        machine: &Machine,
        engine: EngineKind,
    ) -> Result<(Self, Option<String>)> {
        if pattern == Some(Path::new("-")) {
            return Err(Error::input("only one rank can read standard input")
                .advise("put the pattern in a file that every rank can see"));
        }
        let opened =
            pattern.map(|name| source::open(name, &options.for_reading(&machine.memory), UNWATCHED)).transpose()?;
        let (mut start, strips) = options.resolve(opened, BoardOptions::DEFAULT_SIDE)?;
        let (cells, soup) = (std::mem::take(&mut start.cells), start.soup_edit());
        let mut slab = Self::empty(world, start, machine, engine).await?;
        if let Some(soup) = &soup {
            slab.engine.edit(soup).await?;
        }
        for strip in cells.bounds().and_then(|bounds| bounds.intersection(slab.band)).into_iter().flat_map(Rect::strips)
        {
            slab.engine.edit(&Edit::stamp(cells.bitmap(strip))).await?;
        }
        let promised = match strips.zip(pattern) {
            Some((strips, path)) => {
                slab.read_rows(strips, path, soup.is_none()).await.map_err(|error| error.within(path.display()))?
            }
            None => None,
        };
        Ok((slab, promised))
    }

    async fn empty(world: &'a World, start: Start, machine: &Machine, choice: EngineKind) -> Result<Self> {
        let Some((board, edges)) =
            start.topology.area().zip(start.topology.edges()).filter(|_| choice != EngineKind::HashLife)
        else {
            return Err(Error::input("a cluster runs a bounded board on a dense engine")
                .advise("give a --size, and do not ask for hashlife"));
        };
        let (rank, ranks) = (world.rank(), world.ranks());
        if board.height < ranks as u64 {
            return Err(Error::input(format!("{} rows cannot be shared among {ranks} ranks", board.height))
                .advise("use fewer ranks"));
        }
        let band = rows_of(board, &bands::shared(board.height as u32, ranks as u32)[rank as usize]);
        let ghost_rows = (board.height / ranks as u64).min(GHOST_ROWS.into());
        let neighbours = [rank - 1, rank + 1]
            .map(|other| (edges == Edges::Wrap || (0..ranks).contains(&other)).then(|| other.rem_euclid(ranks)));
        let [above, below] = neighbours.map(|neighbour| neighbour.map_or(0, |_| ghost_rows));
        // What the engine makes of its own top and bottom edge reaches only the ghosts.
        let area = Rect { y: band.y - above as i64, height: above + band.height + below, ..band };
        let kind = if choice == EngineKind::Auto { machine.pick_dense(area).await } else { choice };
        let (engine, _lease) = machine.dense(kind, Grid { area, edges }).await?;
        Ok(Self {
            world,
            engine,
            _lease,
            kind,
            generation: start.generation,
            start,
            board,
            band,
            ghost_rows,
            neighbours,
        })
    }

    /// Above and below.
    fn ghosts(&self) -> [Rect; 2] {
        [self.band.y - self.ghost_rows as i64, self.band.bottom()].map(|y| Rect {
            y,
            height: self.ghost_rows,
            ..self.band
        })
    }

    async fn clear_ghosts(&mut self) -> Result<()> {
        for ghosts in self.ghosts() {
            self.engine.edit(&Edit::fill(ghosts, false)).await?;
        }
        Ok(())
    }

    /// Exchanges ghost rows, and advances as far as they allow, up to `generations`.
    pub async fn advance(&mut self, generations: u128) -> Result<()> {
        let [top, bottom] = [self.band.y, self.band.bottom() - self.ghost_rows as i64].map(|y| Rect {
            y,
            height: self.ghost_rows,
            ..self.band
        });
        let edges = async { Ok([self.engine.read(top).await?, self.engine.read(bottom).await?]) }.await;
        let ([top, bottom], [above, below]) = (self.world.agree(edges)?, self.neighbours);
        let mut ghosts = self.ghosts().map(Bitmap::new);
        self.world.pass_on(top.words(), above, ghosts[1].words_mut(), below);
        self.world.pass_on(bottom.words(), below, ghosts[0].words_mut(), above);

        let generations = generations.min(self.ghost_rows.into());
        let stepped = self.step(ghosts, self.generation + generations).await;
        self.world.agree(stepped)
    }

    async fn step(&mut self, ghosts: [Bitmap; 2], end: u128) -> Result<()> {
        self.clear_ghosts().await?;
        for ghosts in ghosts {
            self.engine.edit(&Edit::stamp(ghosts)).await?;
        }
        while self.generation < end {
            let (odd, deadline) = (self.generation % 2 == 1, Instant::now() + Duration::from_secs(60));
            self.generation += self
                .engine
                .advance(Stint { rule: self.start.rule, odd, generations: end - self.generation, deadline })
                .await?;
        }
        Ok(())
    }

    /// Of the whole board.
    pub async fn census(&mut self) -> Result<Census> {
        let own = async {
            self.clear_ghosts().await?;
            self.engine.census(Detail::Full).await
        }
        .await;
        Ok(self.world.total(self.world.agree(own)?))
    }
}
