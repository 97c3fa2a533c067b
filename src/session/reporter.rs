//! Decides when to look at the board, and sends the workbench what there is to see.
//!
//! Rasters and censuses take time from stepping, so while the board runs each waits a multiple of what it last cost.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::fate::Fate;
use super::mailbox::Mailbox;
use super::protocol::{Event, Frame, Look};
use super::timeline::Timeline;
use crate::board::Board;
use crate::error::Result;
use crate::world::{Census, Rect, View};

/// The timing of a raster or a census, which is redone when it is out of date, but not too often.
struct Refresh {
    is_stale: bool,
    finished: Instant,
    cost: Duration,
}

impl Default for Refresh {
    fn default() -> Self {
        Self { is_stale: true, finished: Instant::now(), cost: Duration::ZERO }
    }
}

impl Refresh {
    const FRAME: Duration = Duration::from_millis(15);

    /// How long until it should be redone, if it is stale. Between two, it waits `rests` times as long as the last took.
    fn wait(&self, rests: u32) -> Option<Duration> {
        let rest = if rests == 0 { Duration::ZERO } else { (self.cost * rests).max(Self::FRAME) };
        self.is_stale.then(|| rest.saturating_sub(self.finished.elapsed()))
    }

    fn begin(&self, rests: u32) -> Option<Instant> {
        (self.wait(rests) == Some(Duration::ZERO)).then(Instant::now)
    }

    fn finish(&mut self, began: Instant) {
        *self = Self { is_stale: false, finished: Instant::now(), cost: began.elapsed() };
    }
}

pub struct Reporter {
    mailbox: Arc<Mailbox>,
    look: Option<Look>,
    /// Whether the user has done something that the raster does not show.
    is_urgent: bool,
    raster: Refresh,
    census: Refresh,
    pub counts: Census,
    pub fate: Option<Fate>,
}

impl Reporter {
    /// The most blocks on a side of the minimap.
    const MINIMAP_SIDE: u64 = 192;

    pub fn new(mailbox: Arc<Mailbox>) -> Self {
        let (raster, census, counts) = Default::default();
        Self { mailbox, look: None, is_urgent: true, raster, census, counts, fate: None }
    }

    pub fn look(&mut self, look: Look) {
        self.census.is_stale |= look.minimap && !self.look.is_some_and(|old| old.minimap)
            || look.populations && !self.look.is_some_and(|old| old.populations);
        (self.look, self.is_urgent, self.raster.is_stale) = (Some(look), true, true);
    }

    pub fn note_change(&mut self, by_user: bool) {
        (self.raster.is_stale, self.census.is_stale) = (true, true);
        self.is_urgent |= by_user;
    }

    /// The pause between two rasters and between two censuses, each as a multiple of how long the last one took.
    fn rests(&self, is_running: bool) -> [u32; 2] {
        if is_running { [if self.is_urgent { 1 } else { 11 }, 23] } else { [0, 0] }
    }

    /// How long until there is something to do.
    pub fn wait(&self, is_running: bool) -> Option<Duration> {
        let [raster, census] = self.rests(is_running);
        self.raster.wait(raster).filter(|_| self.look.is_some()).into_iter().chain(self.census.wait(census)).min()
    }

    /// Says whether it sent anything.
    pub async fn refresh_raster(&mut self, board: &mut Board, is_running: bool, commands_done: u64) -> Result<bool> {
        let began = self.raster.begin(self.rests(is_running)[0]);
        let Some((Look { view, inspected, .. }, began)) = self.look.zip(began) else { return Ok(false) };
        self.fate = if let Some(cell) = inspected { Fate::of(board, cell).await? } else { None };
        let frame = Frame { raster: board.raster(view).await?, view, generation: board.generation(), commands_done };
        self.mailbox.report(Event::Frame(frame));
        self.raster.finish(began);
        self.is_urgent = false;
        Ok(true)
    }

    /// Says whether it sent anything.
    pub async fn refresh_census(&mut self, timeline: &mut Timeline, is_running: bool) -> Result<bool> {
        let Some(began) = self.census.begin(self.rests(is_running)[1]) else { return Ok(false) };
        self.counts = timeline.census().await?;
        if self.look.is_some_and(|look| look.populations) {
            self.mailbox.report(Event::Populations(timeline.population_graph()));
        }
        let board = &mut timeline.board;
        if self.look.is_some_and(|look| look.minimap) {
            let area = board.topology().area().or(self.counts.bounds).unwrap_or(Rect::centred(1, 1));
            let level = area.width.max(area.height).div_ceil(Self::MINIMAP_SIDE).next_power_of_two().ilog2();
            let view = View { area, level, on_device: false };
            let raster = board.raster(view).await?;
            self.mailbox.report(Event::Minimap(Frame {
                raster,
                view,
                generation: board.generation(),
                commands_done: 0,
            }));
        }
        self.census.finish(began);
        Ok(true)
    }
}
