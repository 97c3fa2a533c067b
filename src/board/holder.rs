//! One engine holding a board's cells.
//!
//! A dense engine stands in for the plane with a grid that has dead edges and a margin round the live cells. Nothing
//! travels faster than a cell a generation, so it can run for as many generations as the margin is wide. Then the
//! margin is measured again, and if it is thin the cells move to a new grid.

use web_time::Instant;

use super::{EngineKind, Machine};
use crate::{
    engine::{Engine, Grid, Stint, hashlife::HashLife},
    error::{Error, ErrorKind, Result},
    memory::Lease,
    progress::{Progress, UNWATCHED},
    rule::Rule,
    text,
    world::{Cells, Detail, Edges, Edit, Rect, SpanSink, Spans, Topology, TreeBuilder},
};

/// A whole number of passes on every engine. Advancing by multiples of it lets tiles stay asleep.
const STRIDE: u64 = 32;

enum Contents {
    Dense { engine: Box<dyn Engine>, area: Rect, lease: Lease },
    Tree(Box<HashLife>),
}

pub struct Holder {
    pub machine: Machine,
    pub kind: EngineKind,
    pub rule: Rule,
    pub topology: Topology,
    pub generation: u128,
    contents: Contents,
    is_auto: bool,
    /// On the plane, generations before a live cell could pass the edge of a dense grid.
    headroom: u64,
}

/// The thinnest gap between two rectangles, if one is inside the other.
fn margin(outer: Rect, inner: Rect) -> Option<u64> {
    let gaps = [inner.x - outer.x, inner.y - outer.y, outer.right() - inner.right(), outer.bottom() - inner.bottom()];
    gaps.into_iter().min().and_then(|gap| gap.try_into().ok())
}

impl Holder {
    pub async fn new(
        machine: &Machine,
        choice: EngineKind,
        rule: Rule,
        topology: Topology,
        generation: u128,
        extent: Option<Rect>,
    ) -> Result<Self> {
        let extent = extent.unwrap_or(Rect::centred(1, 1));
        let tree = || {
            HashLife::check_rule(rule)
                .map(|()| Contents::Tree(Box::new(HashLife::new(machine.vectors(), &machine.memory))))
        };
        let (kind, contents) = match (choice, topology.area().zip(topology.edges())) {
            (EngineKind::HashLife, Some(_)) => {
                return Err(Error::input("HashLife runs on the unbounded plane, not on a bounded board")
                    .advise("use --size unbounded, or another engine"));
            }
            (EngineKind::HashLife, None) => (choice, tree()?),
            (_, Some((area, edges))) => dense(machine, choice, Grid { area, edges }).await?,
            (_, None) => match dense_around(machine, choice, extent).await {
                Err(error) if choice == EngineKind::Auto && error.kind() == ErrorKind::Memory => {
                    (EngineKind::HashLife, tree().map_err(|_| error)?)
                }
                result => result?,
            },
        };
        Ok(Self {
            machine: machine.clone(),
            kind,
            rule,
            topology,
            generation,
            contents,
            is_auto: choice == EngineKind::Auto,
            headroom: 0,
        })
    }

    pub fn engine(&mut self) -> &mut dyn Engine {
        match &mut self.contents {
            Contents::Dense { engine, .. } => &mut **engine,
            Contents::Tree(tree) => &mut **tree,
        }
    }

    pub fn dense_area(&self) -> Option<Rect> {
        match self.contents {
            Contents::Dense { area, .. } => Some(area),
            Contents::Tree(_) => None,
        }
    }

    /// The grid that stands in for the plane, if there is one.
    fn growing_area(&self) -> Option<Rect> {
        self.dense_area().filter(|_| self.topology == Topology::Plane)
    }

    pub fn tree(&mut self) -> Option<&mut HashLife> {
        match &mut self.contents {
            Contents::Dense { .. } => None,
            Contents::Tree(tree) => Some(tree),
        }
    }

    pub fn lease(&mut self) -> &mut Lease {
        match &mut self.contents {
            Contents::Dense { lease, .. } => lease,
            Contents::Tree(tree) => tree.lease(),
        }
    }

    pub async fn advance(&mut self, generations: u128, deadline: Instant) -> Result<()> {
        let (mut left, mut is_first) = (generations, true);
        while left > 0 && (std::mem::take(&mut is_first) || Instant::now() < deadline) {
            let mut generations = left;
            if self.growing_area().is_some() && u128::from(self.headroom) < left {
                if self.headroom < STRIDE {
                    let at =
                        format!("the pattern has outgrown its memory at generation {}", text::grouped(self.generation));
                    self.make_room(None)
                        .await
                        .map_err(|error| if error.kind() == ErrorKind::Memory { error.within(at) } else { error })?;
                }
                generations = left.min((self.headroom / STRIDE * STRIDE).into());
            }
            if self.kind == EngineKind::Gpu {
                self.machine.open_gpu().inspect(|gpu| gpu.inject_fault(self.generation));
            }
            let stint = Stint { rule: self.rule, odd: self.generation % 2 == 1, generations, deadline };
            let done = self.engine().advance(stint).await?;
            (self.generation, left) = (self.generation + done, left - done);
            self.headroom = self.headroom.saturating_sub(done as u64);
        }
        Ok(())
    }

    /// Makes sure of a margin round the live cells and `extra`. On failure nothing has changed.
    pub async fn make_room(&mut self, extra: Option<Rect>) -> Result<()> {
        let Some(area) = self.growing_area() else { return Ok(()) };
        extra.map(Rect::checked).transpose()?;
        if let Some(gap) = extra.and_then(|extra| margin(area, extra)).filter(|&gap| gap >= STRIDE) {
            self.headroom = self.headroom.min(gap);
            return Ok(());
        }
        let live = self.engine().census(Detail::Counts).await?.bounds;
        let Some(needed) = Rect::around(live, extra) else {
            self.headroom = u64::MAX;
            return Ok(());
        };
        // Moving costs about as much as a few passes, so it is put off until the margin is thin or mostly wasted.
        let gap = margin(area, needed).unwrap_or(0);
        if gap < 2 * STRIDE || extra.is_none() && area.cells() / 16 > with_margin(needed, 0).cells() {
            let choice = if self.is_auto { EngineKind::Auto } else { self.kind };
            match dense_around(&self.machine, choice, needed).await {
                Ok((kind, mut contents)) => {
                    if let Contents::Dense { engine, .. } = &mut contents {
                        copy_strips(self.engine(), &mut **engine, live, UNWATCHED).await?;
                    }
                    (self.kind, self.contents) = (kind, contents);
                }
                Err(error) if gap < STRIDE || error.kind() != ErrorKind::Memory => return Err(error),
                Err(_) => {}
            }
        }
        self.headroom = self.dense_area().and_then(|area| margin(area, needed)).unwrap_or(0);
        Ok(())
    }

    /// There must be room for them already.
    pub async fn stamp(&mut self, cells: &Cells, progress: Progress<'_>) -> Result<()> {
        let Some(bounds) = cells.bounds() else { return Ok(()) };
        if let Contents::Tree(tree) = &mut self.contents {
            return tree.stamp(cells, progress);
        }
        let Some(area) = self.dense_area().and_then(|area| area.intersection(bounds)) else { return Ok(()) };
        for strip in area.strips() {
            self.engine().edit(&Edit::stamp(cells.bitmap(strip))).await?;
            progress(area.fraction_through(strip))?;
        }
        Ok(())
    }

    /// Sends the cells within `area`, a strip at a time.
    pub async fn send(&mut self, area: Option<Rect>, sink: &mut dyn SpanSink, progress: Progress<'_>) -> Result<()> {
        let Some(area) = area else { return Ok(()) };
        for strip in area.strips() {
            self.engine().read(strip).await?.spans().try_for_each(|span| sink.push(span))?;
            progress(area.fraction_through(strip))?;
        }
        Ok(())
    }

    pub async fn cells(&mut self, area: Option<Rect>, progress: Progress<'_>) -> Result<Cells> {
        /// An area of a tree up to this many cells is quicker to read than to cut out.
        const SMALL: u128 = 1 << 16;
        let area = match (&mut self.contents, area) {
            (Contents::Tree(_), Some(area)) if area.cells() <= SMALL => Some(area),
            (Contents::Tree(tree), _) => return tree.cells(area, progress),
            (Contents::Dense { area: grid, .. }, Some(area)) => area.intersection(*grid),
            (Contents::Dense { engine, .. }, None) => engine.census(Detail::Counts).await?.bounds,
        };
        let mut spans = Spans::new(&self.machine.memory);
        self.send(area, &mut spans, progress).await?;
        Ok(spans.into())
    }

    /// The same board on another engine. Both have to fit in the budget at once.
    pub async fn copy(&mut self, choice: EngineKind, progress: Progress<'_>) -> Result<Self> {
        let bounds = self.engine().census(Detail::Counts).await?.bounds;
        let mut copy = Self::new(&self.machine, choice, self.rule, self.topology, self.generation, bounds).await?;
        match copy.tree() {
            None => copy_strips(self.engine(), copy.engine(), bounds, progress).await?,
            Some(tree) if self.dense_area().is_none() => tree.stamp(&self.cells(None, progress).await?, progress)?,
            Some(tree) => {
                let mut builder = TreeBuilder::in_memory(bounds, &self.machine.memory);
                self.send(bounds, &mut builder, progress).await?;
                tree.stamp_tree(&builder.into_tree()?, progress)?;
            }
        }
        Ok(copy)
    }
}

async fn copy_strips(
    from: &mut dyn Engine,
    to: &mut dyn Engine,
    area: Option<Rect>,
    progress: Progress<'_>,
) -> Result<()> {
    let Some(area) = area else { return Ok(()) };
    for strip in area.strips() {
        to.edit(&Edit::stamp(from.read(strip).await?)).await?;
        progress(area.fraction_through(strip))?;
    }
    Ok(())
}

/// `auto` falls back on the CPU if the GPU cannot take the board.
async fn dense(machine: &Machine, choice: EngineKind, grid: Grid) -> Result<(EngineKind, Contents)> {
    let mut kind = if choice == EngineKind::Auto { machine.pick_dense(grid.area).await } else { choice };
    let mut engine = machine.dense(kind, grid).await;
    if let (EngineKind::Auto, EngineKind::Gpu, Err(error)) = (choice, kind, &engine) {
        log::warn!("the CPU engine is used instead of the GPU: {error}");
        (kind, engine) = (EngineKind::Cpu, machine.dense(EngineKind::Cpu, grid).await);
    }
    engine.map(|(engine, lease)| (kind, Contents::Dense { engine, area: grid.area, lease }))
}

/// A margin of an eighth of each side, so that a growing pattern moves a number of times that is logarithmic in its
/// size. Each `thrift` halves it.
fn with_margin(live: Rect, thrift: u32) -> Rect {
    let [x, y] = [live.width, live.height].map(|side| ((side / 8).max(4 * STRIDE) >> thrift).max(2 * STRIDE));
    Rect::new(live.x - x as i64, live.y - y as i64, live.width + 2 * x, live.height + 2 * y)
}

async fn dense_around(machine: &Machine, choice: EngineKind, live: Rect) -> Result<(EngineKind, Contents)> {
    let fits = |area: &Rect| Machine::bytes_for(choice, *area) <= machine.memory.free().into();
    let area = (0..4).map(|thrift| with_margin(live, thrift)).find(fits).unwrap_or(with_margin(live, 4));
    let advice = "use --engine auto or hashlife, or raise the budget with --memory";
    if area.width.max(area.height) > Topology::MAX_SIDE.into() || area.checked().is_err() {
        return Err(Error::memory(format!(
            "a pattern of {live} is past the limit of what a dense engine holds in memory"
        ))
        .advise(advice));
    }
    let made = dense(&machine.impatient(), choice, Grid { area, edges: Edges::Dead }).await;
    made.map_err(|error| {
        if error.kind() == ErrorKind::Memory && choice != EngineKind::Auto { error.advise(advice) } else { error }
    })
}
