//! Decides when to look at the board, and sends the workbench what there is to see.
//!
//! Rasters and censuses take time from stepping, so while the board runs each waits a multiple of what it last cost.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{
    command::{Event, Frame, Look},
    inspect::Fate,
    link::Shared,
};
use crate::{
    board::Board,
    error::Result,
    world::{Census, Detail, Rect, View},
};

/// Something that is redone when it is out of date, but not too often.
struct Chore {
    is_stale: bool,
    finished: Instant,
    cost: Duration,
}

impl Chore {
    const FRAME: Duration = Duration::from_millis(15);

    fn new() -> Self {
        Self { is_stale: true, finished: Instant::now(), cost: Duration::ZERO }
    }

    /// How long until it should be redone, if it is stale.
    fn wait(&self, patience: u32) -> Option<Duration> {
        let rest = if patience == 0 { Duration::ZERO } else { (self.cost * patience).max(Self::FRAME) };
        self.is_stale.then(|| rest.saturating_sub(self.finished.elapsed()))
    }

    fn begin(&self, patience: u32) -> Option<Instant> {
        (self.wait(patience) == Some(Duration::ZERO)).then(Instant::now)
    }

    fn finish(&mut self, began: Instant) {
        *self = Self { is_stale: false, finished: Instant::now(), cost: began.elapsed() };
    }
}

pub struct Watch {
    look: Option<Look>,
    /// Whether the user has done something that the raster does not show.
    is_urgent: bool,
    raster: Chore,
    census: Chore,
    pub counts: Census,
    pub fate: Option<Fate>,
}

impl Watch {
    /// The most blocks on a side of the minimap.
    const MINIMAP_SIDE: u64 = 192;

    pub fn new() -> Self {
        Self {
            look: None,
            fate: None,
            is_urgent: true,
            raster: Chore::new(),
            census: Chore::new(),
            counts: Census::default(),
        }
    }

    fn wants_minimap(&self) -> bool {
        self.look.is_some_and(|look| look.minimap)
    }

    pub fn look(&mut self, look: Look) {
        self.census.is_stale |= look.minimap && !self.wants_minimap();
        (self.look, self.is_urgent, self.raster.is_stale) = (Some(look), true, true);
    }

    pub fn note_change(&mut self, by_user: bool) {
        (self.raster.is_stale, self.census.is_stale) = (true, true);
        self.is_urgent |= by_user;
    }

    fn patience(&self, is_running: bool) -> [u32; 2] {
        if is_running { [if self.is_urgent { 1 } else { 11 }, 23] } else { [0, 0] }
    }

    /// How long until there is something to do.
    pub fn wait(&self, is_running: bool) -> Option<Duration> {
        let [raster, census] = self.patience(is_running);
        self.raster.wait(raster).filter(|_| self.look.is_some()).into_iter().chain(self.census.wait(census)).min()
    }

    /// Says whether it sent anything.
    pub async fn refresh_raster(
        &mut self,
        board: &mut Board,
        is_running: bool,
        commands_done: u64,
        shared: &Shared,
    ) -> Result<bool> {
        let Some((Look { view, inspected, .. }, began)) =
            self.look.zip(self.raster.begin(self.patience(is_running)[0]))
        else {
            return Ok(false);
        };
        self.fate = if let Some(cell) = inspected { Fate::of(board, cell).await? } else { None };
        let frame = Frame { raster: board.raster(view).await?, view, generation: board.generation(), commands_done };
        shared.publish(|news| news.frame = Some(Arc::new(frame)));
        self.raster.finish(began);
        self.is_urgent = false;
        Ok(true)
    }

    /// Says whether it sent anything.
    pub async fn refresh_census(&mut self, board: &mut Board, is_running: bool, shared: &Shared) -> Result<bool> {
        let Some(began) = self.census.begin(self.patience(is_running)[1]) else { return Ok(false) };
        self.counts = board.census(Detail::Counts).await?;
        shared.report(Event::Population { generation: board.generation(), population: self.counts.population });
        if self.wants_minimap() {
            let area = board.topology().area().or(self.counts.bounds).unwrap_or(Rect::centred(1, 1));
            let level = area.width.max(area.height).div_ceil(Self::MINIMAP_SIDE).next_power_of_two().ilog2();
            let view = View { area, level, on_device: false };
            let frame =
                Frame { raster: board.raster(view).await?, view, generation: board.generation(), commands_done: 0 };
            shared.publish(|news| news.minimap = Some(Arc::new(frame)));
        }
        self.census.finish(began);
        Ok(true)
    }
}
