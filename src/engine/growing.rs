//! The unbounded plane, a tube or a strip, made from a bounded engine.
//!
//! Along each endless side the grid has a margin round the live cells. Nothing travels faster than the rule's range, so
//! the width of the margin says for how many generations the grid can run. Then the margin is measured again, and if it
//! is thin the cells move to a new grid.

use async_trait::async_trait;

use super::{Engine, EngineKind, Resources, StepRequest};
use crate::error::{Advice, Error, ErrorKind, Result};
use crate::memory::Lease;
use crate::progress::{Progress, UNWATCHED};
use crate::rule::Rule;
use crate::world::{Activity, Bitmap, Census, Detail, Edges, Edit, Grid, Raster, Rect, Topology, View};

/// In generations. Every engine's full pass divides it, so advancing by its multiples lets tiles stay asleep.
const LONGEST_PASS: u64 = 32;

pub struct Growing {
    inner: Box<dyn Engine>,
    grids: Grids,
    /// The generations that can pass before a live cell could reach the edge of the grid.
    safe_generations: u64,
}

/// Makes each new grid.
struct Grids {
    /// `Auto` chooses again for each size.
    choice: EngineKind,
    resources: Resources,
    rule: Rule,
    topology: Topology,
}

impl Growing {
    /// An empty board with room for live cells in `extent`.
    pub async fn new(
        choice: EngineKind,
        resources: &Resources,
        rule: Rule,
        topology: Topology,
        extent: Rect,
    ) -> Result<Self> {
        let grids = Grids { choice, resources: resources.with_short_tuning(), rule, topology };
        Ok(Self { inner: grids.around(extent).await?, grids, safe_generations: 0 })
    }

    /// The generations that it takes to cross the thinnest gap between `area` and an end of the grid. `None` if `area`
    /// is past one.
    fn margin(&self, area: Rect) -> Option<u64> {
        let (grid, (width, height)) = (self.inner.area()?, self.grids.topology.sides());
        let across = (width == 0).then(|| (area.x - grid.x).min(grid.right() - area.right()));
        let down = (height == 0).then(|| (area.y - grid.y).min(grid.bottom() - area.bottom()));
        let gap = u64::try_from(across.into_iter().chain(down).min()?).ok()?;
        Some(gap / u64::from(self.grids.rule.range()))
    }

    /// Makes sure of a margin round the live cells and `extra`. On failure nothing has changed.
    async fn renew_margin(&mut self, extra: Option<Rect>) -> Result<()> {
        let live = self.inner.census(Detail::Counts).await?.bounds;
        let Some(needed) = Rect::around(live, extra) else {
            self.safe_generations = u64::MAX;
            return Ok(());
        };
        // A new grid costs a few passes, so it is put off until the margin is thin or the old grid is far too large.
        let (gap, pass) = (self.margin(needed).unwrap_or(0), self.grids.pass());
        let is_wasteful = self.area().is_some_and(|grid| grid.cells() / 16 > self.grids.with_margin(needed, 0).cells());
        if gap < 2 * pass || extra.is_none() && is_wasteful {
            match self.grids.around(needed).await {
                Ok(mut next) => {
                    next.add_from(&mut *self.inner, live, UNWATCHED).await?;
                    self.inner = next;
                }
                Err(error) if gap < pass || error.kind() != ErrorKind::Memory => return Err(error),
                Err(_) => {}
            }
        }
        self.safe_generations = self.margin(needed).unwrap_or(0);
        Ok(())
    }
}

impl Grids {
    /// The generations to advance by at a time. A long range needs a wide margin for each, so it takes fewer.
    fn pass(&self) -> u64 {
        (LONGEST_PASS / u64::from(self.rule.range())).max(1)
    }

    /// Adds a margin of an eighth of each endless side, so that a growing pattern needs only logarithmically many grids.
    /// The margin is halved `halvings` times, for when memory is short.
    fn with_margin(&self, live: Rect, halvings: u32) -> Rect {
        let (reach, limits) = (self.pass() * u64::from(self.rule.range()), self.topology.limits());
        let widened = |start: i64, side: u64| {
            let margin = ((side / 8).max(4 * reach) >> halvings).max(2 * reach);
            (start - margin as i64, side + 2 * margin)
        };
        let (width, height) = self.topology.sides();
        let (x, width) = if width == 0 { widened(live.x, live.width) } else { (limits.x, width) };
        let (y, height) = if height == 0 { widened(live.y, live.height) } else { (limits.y, height) };
        Rect::new(x, y, width, height)
    }

    async fn around(&self, live: Rect) -> Result<Box<dyn Engine>> {
        let Self { choice, ref resources, rule, topology } = *self;
        let fits = |area: &Rect| choice.maker_for(rule, true).bytes_for(*area) <= resources.memory.free().into();
        let area = (0..4).map(|halvings| self.with_margin(live, halvings)).find(fits);
        let area = area.unwrap_or(self.with_margin(live, 4));
        let advised = |error: Error| match EngineKind::tree_for(rule, topology) {
            Some(_) if rule.is_binary() => {
                error.advise(Advice::UseEngine("auto, cpu or hashlife".into())).or_advise(Advice::RaiseBudget)
            }
            Some(_) => error.advise(Advice::UseEngine("auto or hashlife".into())).or_advise(Advice::RaiseBudget),
            None => error.advise(Advice::RaiseBudget),
        };
        if area.width.max(area.height) > Topology::MAX_SIDE.into() || area.checked().is_err() {
            let cause = format!("a pattern of {live} is past the limit of what a dense engine holds in memory");
            return Err(advised(Error::memory(cause)));
        }
        // A tube's grid wraps at its ends too, but no cell reaches them.
        match choice.bounded(resources, rule, Grid::new(area, topology.edges().unwrap_or(Edges::Dead))).await {
            Err(error) if error.kind() == ErrorKind::Memory && choice != EngineKind::Auto => Err(advised(error)),
            made => made,
        }
    }
}

#[async_trait(?Send)]
impl Engine for Growing {
    fn name(&self) -> &'static str {
        self.inner.name()
    }

    fn area(&self) -> Option<Rect> {
        self.inner.area()
    }

    fn has_states(&self) -> bool {
        self.inner.has_states()
    }

    fn lease(&mut self) -> &mut Lease {
        self.inner.lease()
    }

    async fn advance(&mut self, mut request: StepRequest) -> Result<u128> {
        if u128::from(self.safe_generations) < request.generations {
            let pass = self.grids.pass();
            if self.safe_generations < pass {
                self.renew_margin(None).await?;
            }
            request.generations = request.generations.min((self.safe_generations / pass * pass).into());
        }
        let done = self.inner.advance(request).await?;
        self.safe_generations = self.safe_generations.saturating_sub(done as u64);
        Ok(done)
    }

    async fn make_room(&mut self, area: Rect) -> Result<()> {
        let Some(gap) = self.margin(area.checked()?).filter(|&gap| gap >= self.grids.pass()) else {
            return self.renew_margin(Some(area)).await;
        };
        self.safe_generations = self.safe_generations.min(gap);
        Ok(())
    }

    async fn start_edit(&mut self, edit: &Edit, progress: Progress<'_>) -> Result<()> {
        if edit.can_add_cells() {
            self.make_room(edit.area).await?;
        }
        self.inner.start_edit(edit, progress).await
    }

    async fn finish(&mut self) -> Result<()> {
        self.inner.finish().await
    }

    async fn read(&mut self, area: Rect) -> Result<Bitmap> {
        self.inner.read(area).await
    }

    async fn read_later(&mut self, area: Rect) -> Result<super::Later<Bitmap>> {
        self.inner.read_later(area).await
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        self.inner.census(detail).await
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        self.inner.raster(view).await
    }

    async fn activity(&mut self, view: View, rule: Rule, odd: bool) -> Result<Option<Activity>> {
        self.inner.activity(view, rule, odd).await
    }
}
