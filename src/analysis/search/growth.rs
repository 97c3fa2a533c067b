//! The census of a soup that does not settle, and the names of the things in it that grow.
//!
//! A switch engine lays blocks for ever, so how many there are is a convention. They are counted at generation 32,000,
//! which is about where apgluxe stops too. What a growing thing has touched in the last 1,280 generations is a part of it.

use std::sync::Arc;

use md5::{Digest, Md5};
use rustc_hash::FxHashSet;

use crate::analysis::objects::{Catalogue, Cell, cells, sort_out};
use crate::board::{Board, Start};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{Detail, Spans, Topology};

pub const PATHOLOGICAL: &str = "PATHOLOGICAL";
pub const EXPLOSIVE: &str = "zz_EXPLOSIVE";

/// The same for every thread and budget, so that a soup's census depends on neither.
pub const BOARD_BYTES: u64 = 6 << 20;
const MOST_CELLS: u128 = 1 << 16;
const COUNTED_AT: u64 = 32_000;
/// The generations in which the cells that are ever live are taken together.
const LAST_GENERATIONS: u64 = 1280;

pub struct Growth<'a> {
    pub rule: Rule,
    pub catalogue: &'a mut Catalogue,
    pub progress: Progress<'a>,
}

/// A board, and its population after each run.
struct Watched<'a> {
    board: Board,
    populations: Vec<(u64, i64)>,
    progress: Progress<'a>,
}

impl Watched<'_> {
    /// Too many cells are an error of memory.
    async fn run(&mut self, generations: u64) -> Result<()> {
        self.board.run(generations.into(), self.progress).await?;
        let population = self.board.census(Detail::Counts).await?.population;
        if population > MOST_CELLS {
            return Err(Error::memory("the soup has too many cells"));
        }
        self.populations.push((self.board.generation() as u64, population as i64));
        Ok(())
    }

    /// The name for growth that has no period, from how the sum of the populations so far grew in the second half of
    /// the run: twofold if the population is bounded, fourfold if it is linear, and eightfold if it is quadratic.
    fn irregular_name(&self) -> &'static str {
        let end = self.populations.last().map_or(0, |last| last.0);
        let sum_until = |end: u64| -> f64 {
            let pairs = self.populations.windows(2).filter(|pair| pair[1].0 <= end);
            pairs.map(|pair| ((pair[1].0 - pair[0].0) as i64 * pair[1].1) as f64).sum()
        };
        // A replicator's population rises and falls by so much that one run may show no growth at all.
        let late = || self.populations.iter().filter(|(generation, _)| *generation >= end / 2).map(|last| last.1);
        let swings = late().max() > late().min().map(|least| 2 * least + 200);
        match (sum_until(end) / sum_until(end / 2)).log2() {
            ..1.15 if !swings => PATHOLOGICAL,
            ..1.65 => "zz_REPLICATOR",
            ..2.1 => "zz_LINEAR",
            ..2.9 => EXPLOSIVE,
            _ => "zz_QUADRATIC",
        }
    }
}

/// `None` in place of an error of memory.
fn if_room<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == ErrorKind::Memory { Ok(None) } else { Err(error) })
}

impl<'a> Growth<'a> {
    async fn board(&self, cells: &[Cell]) -> Result<Watched<'a>> {
        let options = ResourceOptions { threads: Some(1), memory: Some(BOARD_BYTES), ..ResourceOptions::default() };
        let (resources, population) = (Resources::new(options), cells.len() as i64);
        let cells = Spans::from_points(cells.iter().map(|cell| cell.point()).collect(), &resources.memory)?.into();
        let start = Start { cells, ..Start::empty(self.rule, Topology::Plane) };
        let board = start.build(&resources, EngineKind::Cpu, self.progress).await?;
        Ok(Watched { board, populations: vec![(0, population)], progress: self.progress })
    }

    /// The apgcode of each thing that the soup leaves.
    pub async fn census(&mut self, soup: &[Cell]) -> Result<Vec<Arc<str>>> {
        /// Running each of a great many restless clusters would take minutes.
        const MOST_GROWING: usize = 16;
        let mut whole = self.board(soup).await?;
        let Some(clusters) = if_room(self.last_clusters(&mut whole).await)? else {
            return Ok(vec![whole.irregular_name().into()]);
        };
        let (mut apgcodes, mut restless) = (Vec::new(), Vec::new());
        let whole_name = whole.irregular_name();
        drop(whole);
        for cluster in clusters {
            (self.progress)(0.0)?;
            let sorted = sort_out(&cluster, 1 << 20, self.catalogue);
            if sorted.unsettled.is_empty() {
                apgcodes.extend(sorted.objects.into_iter().map(|(_, object)| object.apgcode.clone()));
            } else {
                restless.push(cluster);
            }
        }
        if restless.len() > MOST_GROWING {
            apgcodes.push(whole_name.into());
            return Ok(apgcodes);
        }
        for cluster in restless {
            apgcodes.push(if_room(self.name(&cluster).await)?.unwrap_or(whole_name.to_owned()).into());
        }
        // Beside something that grows steadily, what has not settled is only its debris, still cooling.
        if apgcodes.iter().any(|apgcode| apgcode.starts_with("yl")) {
            apgcodes.retain(|apgcode| &**apgcode != PATHOLOGICAL);
        }
        Ok(apgcodes)
    }

    /// Runs the soup to where it is counted, and divides its live cells by where they have lately been.
    async fn last_clusters(&self, whole: &mut Watched<'_>) -> Result<Vec<Vec<Cell>>> {
        const STRIDE: u64 = 64;
        for _ in 0..(COUNTED_AT - LAST_GENERATIONS) / STRIDE {
            whole.run(STRIDE).await?;
        }
        // A look at every eighth generation is enough to follow a trail, if cells that are a little apart are linked.
        let (mut live, mut envelope) = (Vec::new(), FxHashSet::default());
        for _ in 0..LAST_GENERATIONS / 8 {
            whole.run(8).await?;
            let (list, _lease) = whole.board.cells(None, self.progress).await?.with_states(whole.board.memory())?;
            live = list.into_iter().map(|(at, _)| Cell::from(at)).collect();
            envelope.extend(live.iter().copied());
            if envelope.len() as u128 > 2 * MOST_CELLS {
                return Err(Error::memory("the soup covers too many cells"));
            }
        }
        let mut clusters = cells::clusters::<5>(&cells::sorted(envelope));
        clusters.iter_mut().for_each(|cluster| cluster.retain(|cell| live.binary_search(cell).is_ok()));
        clusters.retain(|cluster| !cluster.is_empty());
        Ok(clusters)
    }

    /// The name of a cluster that does not repeat.
    async fn name(&self, cluster: &[Cell]) -> Result<String> {
        let mut watched = self.board(cluster).await?;
        for most_period in [600, 4800] {
            while watched.populations.len() < 3 * most_period {
                if if_room(watched.run(1).await)?.is_none() {
                    return Ok(watched.irregular_name().to_owned());
                }
            }
            let populations: Vec<i64> = watched.populations.iter().map(|&(_, population)| population).collect();
            if let Some(name) = linear_name(&populations, most_period) {
                return Ok(name);
            }
        }
        Ok(watched.irregular_name().to_owned())
    }
}

/// Catagolue's name for growth by the same amounts in every period, given three times `most_period` populations.
///
/// It has that period, the period of the gain over one such period, the gain, and a hash of its squares and cubes.
fn linear_name(populations: &[i64], most_period: usize) -> Option<String> {
    let gain = |at: usize, over: usize| populations[at + over] - populations[at];
    let repeats = |over: usize, after: usize| (0..most_period).all(|at| gain(at, over) == gain(at + after, over));
    let period = (1..most_period).find(|&period| repeats(period, period))?;
    let step = (1..=period).find(|&step| repeats(period, step))?;
    // Catagolue's sums have 32 bits.
    let [total, squares, cubes] =
        [1, 2, 3].map(|power| (0..period).map(|at| gain(at, step).pow(power)).sum::<i64>() as i32);
    let hash = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
    (total != 0).then(|| format!("yl{period}_{step}_{total}_{hash:032x}"))
}
