//! The unbounded plane, made from a bounded engine.
//!
//! The grid has dead edges and a margin round the live cells. Nothing travels faster than a cell a generation, so it can
//! run for as many generations as the margin is wide. Then the margin is measured again, and if it is thin the cells
//! move to a new grid.

use async_trait::async_trait;

use super::{Engine, EngineKind, Grid, Later, Resources, StepRequest};
use crate::{
    error::{Advice, Error, ErrorKind, Result},
    memory::Lease,
    progress::{Progress, UNWATCHED},
    world::{Bitmap, Census, Detail, Edges, Edit, Raster, Rect, Topology, View},
};

/// A whole number of passes on every engine. Advancing by multiples of it lets tiles stay asleep.
const STRIDE: u64 = 32;

pub struct Growing {
    inner: Box<dyn Engine>,
    /// What each new grid is made on. `Auto` chooses again for each size.
    choice: EngineKind,
    resources: Resources,
    /// The generations that can pass before a live cell could reach the edge of the grid.
    headroom: u64,
}

impl Growing {
    /// An empty plane with room for live cells in `extent`.
    pub async fn new(choice: EngineKind, resources: &Resources, extent: Rect) -> Result<Self> {
        let resources = resources.with_short_tuning();
        Ok(Self { inner: grid_around(choice, &resources, extent).await?, choice, resources, headroom: 0 })
    }

    /// The thinnest gap between `area` and the edge of the grid, if it is inside.
    fn margin(&self, area: Rect) -> Option<u64> {
        let grid = self.inner.area()?;
        let gaps = [area.x - grid.x, area.y - grid.y, grid.right() - area.right(), grid.bottom() - area.bottom()];
        gaps.into_iter().min().and_then(|gap| gap.try_into().ok())
    }

    /// Makes sure of a margin round the live cells and `extra`. On failure nothing has changed.
    async fn renew_margin(&mut self, extra: Option<Rect>) -> Result<()> {
        let live = self.inner.census(Detail::Counts).await?.bounds;
        let Some(needed) = Rect::around(live, extra) else {
            self.headroom = u64::MAX;
            return Ok(());
        };
        // Moving costs about as much as a few passes, so it is put off until the margin is thin or mostly wasted.
        let gap = self.margin(needed).unwrap_or(0);
        let is_wasteful = self.area().is_some_and(|grid| grid.cells() / 16 > with_margin(needed, 0).cells());
        if gap < 2 * STRIDE || extra.is_none() && is_wasteful {
            match grid_around(self.choice, &self.resources, needed).await {
                Ok(mut next) => {
                    next.add_from(&mut *self.inner, live, UNWATCHED).await?;
                    self.inner = next;
                }
                Err(error) if gap < STRIDE || error.kind() != ErrorKind::Memory => return Err(error),
                Err(_) => {}
            }
        }
        self.headroom = self.margin(needed).unwrap_or(0);
        Ok(())
    }
}

/// A margin of an eighth of each side, so that a growing pattern moves a number of times that is logarithmic in its
/// size. It is halved `halvings` times, for when memory is short.
fn with_margin(live: Rect, halvings: u32) -> Rect {
    let [x, y] = [live.width, live.height].map(|side| ((side / 8).max(4 * STRIDE) >> halvings).max(2 * STRIDE));
    Rect::new(live.x - x as i64, live.y - y as i64, live.width + 2 * x, live.height + 2 * y)
}

async fn grid_around(choice: EngineKind, resources: &Resources, live: Rect) -> Result<Box<dyn Engine>> {
    let fits = |area: &Rect| choice.maker().bytes_for(*area) <= resources.memory.free().into();
    let area = (0..4).map(|halvings| with_margin(live, halvings)).find(fits).unwrap_or(with_margin(live, 4));
    let advised =
        |error: Error| error.advise(Advice::UseEngine("auto or hashlife".into())).or_advise(Advice::RaiseBudget);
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
        if u128::from(self.headroom) < request.generations {
            if self.headroom < STRIDE {
                self.renew_margin(None).await?;
            }
            request.generations = request.generations.min((self.headroom / STRIDE * STRIDE).into());
        }
        self.inner.advance(request).await.inspect(|&done| self.headroom = self.headroom.saturating_sub(done as u64))
    }

    async fn make_room(&mut self, area: Rect) -> Result<()> {
        let Some(gap) = self.margin(area.checked()?).filter(|&gap| gap >= STRIDE) else {
            return self.renew_margin(Some(area)).await;
        };
        self.headroom = self.headroom.min(gap);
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

    async fn read_later(&mut self, area: Rect) -> Result<Later<Bitmap>> {
        self.inner.read_later(area).await
    }

    async fn census(&mut self, detail: Detail) -> Result<Census> {
        self.inner.census(detail).await
    }

    async fn raster(&mut self, view: View) -> Result<Option<Raster>> {
        self.inner.raster(view).await
    }
}
