//! Decides when to look at the board, and sends the workbench what there is to see.
//!
//! Rasters and censuses take time from stepping, so while the board runs each waits a multiple of what it last cost. A
//! raster need not wait if it fits in the time before the next step is due.

use std::{path::Path, sync::Arc, time::Duration};

use web_time::Instant;

use super::fate::Fate;
use super::mailbox::Mailbox;
use super::protocol::{Event, Frame, Look};
use super::recorder::Recorder;
use super::timeline::Timeline;
use crate::board::Board;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::UNWATCHED;
use crate::render::{Aim, Camera, Embers, Follower, Picture, Scene, Theme};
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

/// How busy the board is.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Paused,
    /// With the time until its next step is due.
    Running(Duration),
}

pub struct Reporter {
    mailbox: Arc<Mailbox>,
    look: Option<Look>,
    /// Whether the user has done something that the raster does not show.
    is_urgent: bool,
    /// The box round the edits that the raster does not show.
    edited: Option<Rect>,
    /// Whether the last raster showed any. The first edit after a lull is shown at once, and a drag takes turns with steps.
    was_edited: bool,
    raster: Refresh,
    census: Refresh,
    embers: Embers,
    follower: Follower,
    /// That of the last raster.
    camera: Camera,
    pub recorder: Option<Recorder>,
    pub counts: Census,
    pub counted: Option<(Rect, u128)>,
    pub fate: Option<Fate>,
}

impl Reporter {
    /// The most blocks on a side of the minimap.
    const MINIMAP_SIDE: u64 = 192;

    pub fn new(mailbox: Arc<Mailbox>) -> Self {
        let (look, raster, census, embers, follower, recorder, counts, counted, fate) = Default::default();
        let camera = Camera::new([1, 1], 1.0);
        Self {
            mailbox,
            look,
            is_urgent: true,
            edited: None,
            was_edited: false,
            raster,
            census,
            embers,
            follower,
            camera,
            recorder,
            counts,
            counted,
            fate,
        }
    }

    pub fn look(&mut self, look: Look) {
        let wants = |look: &Look| (look.minimap.then_some(look.theme), look.populations, look.counted);
        self.census.is_stale |= self.look.as_ref().map(wants).unwrap_or_default() != wants(&look);
        (self.look, self.is_urgent, self.raster.is_stale) = (Some(look), true, true);
    }

    pub fn note_change(&mut self, by_user: bool) {
        (self.raster.is_stale, self.census.is_stale) = (true, true);
        self.is_urgent |= by_user;
    }

    /// For a raster or a census that keeps failing. Neither is tried again until the board or the view changes.
    pub fn give_up(&mut self) {
        (self.raster.is_stale, self.census.is_stale) = (false, false);
    }

    /// Call this when the cells of an area, or all of them, are about to be replaced.
    pub fn forget_trails(&mut self, area: Option<Rect>) {
        self.edited = Rect::around(self.edited, area);
        match area {
            Some(area) => self.embers.forget(area),
            None => (self.embers, self.follower) = Default::default(),
        }
    }

    /// The pause between two rasters and between two censuses, each as a multiple of how long the last one took.
    fn rests(&self, pace: Pace) -> [u32; 2] {
        match pace {
            Pace::Paused => [0, 0],
            Pace::Running(spare) if spare > self.raster.cost => [0, 23],
            Pace::Running(_) if self.edited.is_some() && !self.was_edited => [0, 23],
            Pace::Running(_) if self.is_urgent || self.recorder.is_some() => [1, 23],
            Pace::Running(_) => [11, 23],
        }
    }

    /// How long until there is something to do.
    pub fn wait(&self, pace: Pace) -> Option<Duration> {
        let [raster, census] = self.rests(pace);
        let film = self.recorder.as_ref().and_then(|recorder| recorder.wait(pace != Pace::Paused));
        [self.raster.wait(raster).filter(|_| self.look.is_some()), self.census.wait(census), film]
            .into_iter()
            .flatten()
            .min()
    }

    /// The scene that a look shows now, with a view that is large enough for it and for any film.
    async fn scene(&mut self, board: &mut Board, look: Look) -> Result<(Scene, View)> {
        match board.camera_for(look.aim, &mut self.follower).await? {
            Some(camera) => self.camera = camera,
            None => self.mailbox.report(Event::ShipLost),
        }
        let camera = self.camera;
        let (mut wide, film_size) = (camera, self.recorder.as_ref().map_or(look.film_size, |recorder| recorder.size));
        let margin = if matches!(look.aim, Aim::Following(..)) { Look::FOLLOWING_MARGIN } else { 0 };
        wide.size = [0, 1].map(|axis| camera.size[axis].max(film_size[axis]) + margin);
        Ok((board.scene(camera, look.theme), wide.view(look.on_device && self.recorder.is_none())))
    }

    /// Says whether it sent anything.
    pub async fn refresh_raster(&mut self, board: &mut Board, pace: Pace, commands_done: u64) -> Result<bool> {
        let Some((look, began)) = self.look.zip(self.raster.begin(self.rests(pace)[0])) else { return Ok(false) };
        self.fate = if let Some(cell) = look.inspected { Fate::of(board, cell).await? } else { None };
        let (scene, view) = self.scene(board, look).await?;
        let raster = board.raster_in(look.theme, view, &mut self.embers).await?;
        self.recorder.iter_mut().for_each(|recorder| recorder.show(scene, raster.clone()));
        let followed = matches!(look.aim, Aim::Following(..)).then_some(scene.camera);
        self.was_edited = self.edited.is_some();
        self.mailbox.report(Event::Frame(Frame {
            raster,
            view,
            followed,
            rule: scene.rule,
            generation: scene.generation,
            commands_done,
            edited: self.edited.take(),
        }));
        self.raster.finish(began);
        self.is_urgent = false;
        Ok(true)
    }

    /// The board through a scene's camera, with the trails that are on the screen.
    pub async fn picture(&mut self, board: &mut Board, Scene { camera, theme, .. }: Scene) -> Result<Picture> {
        let raster = board.raster_in(theme, camera.view(false), &mut self.embers).await?;
        Ok(Picture::paint(&board.scene(camera, theme), raster.as_ref()))
    }

    pub async fn record(&mut self, board: &mut Board, path: &Path) -> Result<()> {
        self.stop_recording()?;
        let look = self.look.ok_or_else(|| Error::input("there is no view to record yet"))?;
        let (scene, view) = self.scene(board, Look { on_device: false, ..look }).await?;
        let raster = board.raster_in(look.theme, view, &mut self.embers).await?;
        self.recorder
            .insert(Recorder::begin(path, (scene, raster), board.memory())?)
            .add_frame()
            .inspect_err(|_| self.recorder = None)
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        let notices = self.recorder.take().map(Recorder::finish).transpose()?;
        notices.into_iter().flatten().for_each(|notice| self.mailbox.report(Event::Notice(notice)));
        Ok(())
    }

    /// Says whether the film has changed. If it fails, the recording is over.
    pub fn refresh_film(&mut self, pace: Pace) -> Result<bool> {
        let is_due = |recorder: &mut Recorder| recorder.wait(pace != Pace::Paused) == Some(Duration::ZERO);
        let Some(mut recorder) = self.recorder.take_if(is_due) else { return Ok(false) };
        recorder.add_frame()?;
        if self.recorder.insert(recorder).is_full() {
            self.mailbox.report(Event::Notice("The film is as large as it can be here.".to_owned()));
            self.stop_recording()?;
        }
        Ok(true)
    }

    /// Says whether it sent anything.
    pub async fn refresh_census(&mut self, timeline: &mut Timeline, pace: Pace) -> Result<bool> {
        let Some(began) = self.census.begin(self.rests(pace)[1]) else { return Ok(false) };
        self.counts = timeline.census().await?;
        if let Some(look) = self.look {
            if look.populations {
                self.mailbox.report(Event::Populations(timeline.population_graph()));
            }
            let board = &mut timeline.board;
            self.counted = None;
            if let Some(area) = look.counted {
                self.counted = self.population_of(board, area).await?.map(|population| (area, population));
            }
            if look.minimap {
                self.send_minimap(board, look.theme).await?;
            }
        }
        self.census.finish(began);
        Ok(true)
    }

    /// `None` if the budget has no room to count it.
    async fn population_of(&self, board: &mut Board, area: Rect) -> Result<Option<u128>> {
        let Some(part) = self.counts.bounds.and_then(|bounds| bounds.intersection(area)) else { return Ok(Some(0)) };
        if Some(part) == self.counts.bounds {
            return Ok(Some(self.counts.population));
        }
        match board.census_within(part, UNWATCHED).await {
            Err(error) if error.kind() == ErrorKind::Memory => Ok(None),
            census => Ok(Some(census?.population)),
        }
    }

    async fn send_minimap(&self, board: &mut Board, theme: Theme) -> Result<()> {
        // A small pattern gets some room, or its few cells would fill the map.
        let live = self.counts.bounds.unwrap_or(Rect::centred(1, 1));
        let roomy = live.union(Rect::centred(96, 96).moved(live.middle()));
        let area = board.topology().frame(Some(roomy)).unwrap_or(roomy);
        let level = area.width.max(area.height).div_ceil(Self::MINIMAP_SIDE).next_power_of_two().ilog2();
        let (view, rule, generation) = (View { area, level, on_device: false }, board.rule(), board.generation());
        let raster = board.raster_in(theme, view, &mut Embers::default()).await?;
        self.mailbox.report(Event::Minimap(Frame {
            raster,
            view,
            followed: None,
            rule,
            generation,
            commands_done: 0,
            edited: None,
        }));
        Ok(())
    }
}
