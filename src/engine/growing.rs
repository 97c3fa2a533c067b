//! The unbounded plane, made from a bounded engine that has no plane of its own.
//!
//! The grid has dead edges and a margin round the live cells. Nothing travels faster than a cell a generation, so the
//! grid can run for as many generations as the margin is wide. Then the margin is measured again, and if it is thin the
//! cells move to a new grid.

use async_trait::async_trait;

use super::{Engine, EngineKind, Grid, Resources, StepRequest};
use crate::error::{Advice, Error, ErrorKind, Result};
use crate::memory::Lease;
use crate::progress::{Progress, UNWATCHED};
use crate::rule::Rule;
use crate::world::{Activity, Bitmap, Census, Detail, Edges, Edit, Raster, Rect, Topology, View};

/// In generations. Every engine's full pass divides it, so advancing by its multiples lets tiles stay asleep.
const LONGEST_PASS: u64 = 32;

pub struct Growing {
    inner: Box<dyn Engine>,
    /// The engine for each new grid. `Auto` chooses again for each size.
    choice: EngineKind,
    resources: Resources,
    /// The generations that can pass before a live cell could reach the edge of the grid.
    safe_generations: u64,
}

impl Growing {
    /// An empty plane with room for live cells in `extent`.
    pub async fn new(choice: EngineKind, resources: &Resources, extent: Rect) -> Result<Self> {
        let resources = resources.with_short_tuning();
        Ok(Self { inner: grid_around(choice, &resources, extent).await?, choice, resources, safe_generations: 0 })
    }

    /// The thinnest gap between `area` and the edge of the grid. `None` unless the grid encloses `area`.
    fn margin(&self, area: Rect) -> Option<u64> {
        let grid = self.inner.area()?;
        let gaps = [area.x - grid.x, area.y - grid.y, grid.right() - area.right(), grid.bottom() - area.bottom()];
        gaps.into_iter().min().and_then(|gap| gap.try_into().ok())
    }

    /// Makes sure of a margin round the live cells and `extra`. On failure nothing has changed.
    async fn renew_margin(&mut self, extra: Option<Rect>) -> Result<()> {
        let live = self.inner.census(Detail::Counts).await?.bounds;
        let Some(needed) = Rect::around(live, extra) else {
            self.safe_generations = u64::MAX;
            return Ok(());
        };
        // A new grid costs a few passes, so it is put off until the margin is thin or the old grid is far too large.
        let gap = self.margin(needed).unwrap_or(0);
        let is_wasteful = self.area().is_some_and(|grid| grid.cells() / 16 > with_margin(needed, 0).cells());
        if gap < 2 * LONGEST_PASS || extra.is_none() && is_wasteful {
            match grid_around(self.choice, &self.resources, needed).await {
                Ok(mut next) => {
                    next.add_from(&mut *self.inner, live, UNWATCHED).await?;
                    self.inner = next;
                }
                Err(error) if gap < LONGEST_PASS || error.kind() != ErrorKind::Memory => return Err(error),
                Err(_) => {}
            }
        }
        self.safe_generations = self.margin(needed).unwrap_or(0);
        Ok(())
    }
}

/// Adds a margin of an eighth of each side, so that a growing pattern needs only logarithmically many grids. The
/// margin is halved `halvings` times, for when memory is short.
fn with_margin(live: Rect, halvings: u32) -> Rect {
    let margin = |side: u64| ((side / 8).max(4 * LONGEST_PASS) >> halvings).max(2 * LONGEST_PASS);
    let (x, y) = (margin(live.width), margin(live.height));
    Rect::new(live.x - x as i64, live.y - y as i64, live.width + 2 * x, live.height + 2 * y)
}

async fn grid_around(choice: EngineKind, resources: &Resources, live: Rect) -> Result<Box<dyn Engine>> {
    let fits = |area: &Rect| choice.maker().bytes_for(*area) <= resources.memory.free().into();
    let area = (0..4).map(|halvings| with_margin(live, halvings)).find(fits).unwrap_or(with_margin(live, 4));
    let advised =
        |error: Error| error.advise(Advice::UseEngine("auto, cpu or hashlife".into())).or_advise(Advice::RaiseBudget);
    if area.width.max(area.height) > Topology::MAX_SIDE.into() || area.checked().is_err() {
        let cause = format!("a pattern of {live} is past the limit of what a dense engine holds in memory");
        return Err(advised(Error::memory(cause)));
    }
    match choice.bounded(resources, Grid { area, edges: Edges::Dead }).await {
        Err(error) if error.kind() == ErrorKind::Memory && choice != EngineKind::Auto => Err(advised(error)),
        made => made,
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

    fn lease(&mut self) -> &mut Lease {
        self.inner.lease()
    }

    async fn advance(&mut self, mut request: StepRequest) -> Result<u128> {
        if u128::from(self.safe_generations) < request.generations {
            if self.safe_generations < LONGEST_PASS {
                self.renew_margin(None).await?;
            }
            request.generations = request.generations.min((self.safe_generations / LONGEST_PASS * LONGEST_PASS).into());
        }
        let done = self.inner.advance(request).await?;
        self.safe_generations = self.safe_generations.saturating_sub(done as u64);
        Ok(done)
    }

    async fn make_room(&mut self, area: Rect) -> Result<()> {
        let Some(gap) = self.margin(area.checked()?).filter(|&gap| gap >= LONGEST_PASS) else {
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

    #[cfg(feature = "window")]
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
