//! Runs a board to make a picture or a film of it, with no window.

mod framing;
mod schedule;

use std::path::Path;

pub use self::{framing::Pixels, schedule::Schedule};
use crate::analysis::flight;
use crate::board::{Board, Start};
use crate::error::{Error, Result};
use crate::memory::{Lease, Ledger};
use crate::progress::Progress;
use crate::render::{Aim, Camera, Colouring, Embers, Film, Follow, Follower, Picture, Scene, Target, Theme};
use crate::text::grouped;
use crate::world::{Detail, Raster, Rect, Topology};

/// Enough for a picture with the raster that it is painted from, or with its copy for an encoder.
const BYTES_A_PIXEL: u128 = 4;
/// The activity theme also has the counts, the embers before and after a move, and their glow.
const ACTIVITY_BYTES_A_PIXEL: u128 = 12;

/// A raster with states has those too, and the palette indices that are made from it.
const STATES_BYTES_A_PIXEL: u128 = 2;

fn size_of_picture(aim: Aim) -> [u32; 2] {
    let (Aim::Fixed(Camera { size, .. }) | Aim::Following(_, size)) = aim;
    size
}

/// What to show, and how.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The cells to show. With none, the board is shown, or where that is endless the pattern.
    pub view: Option<Rect>,
    /// Whether to keep the pattern in view as it moves, or the spaceship that starts in `view`.
    pub follow: bool,
    pub theme: Theme,
    pub pixels: Pixels,
    pub schedule: Schedule,
}

impl Settings {
    /// Refuses a view that misses the board.
    pub fn check_view(self, topology: Topology) -> Result<()> {
        let Some(view) = self.view.filter(|view| view.intersection(topology.limits()).is_none()) else { return Ok(()) };
        let board = topology.area().map_or(format!("an {topology}"), |area| area.to_string());
        Err(Error::input(format!("the view, {view}, is off the board, which is {board}")))
    }
}

pub struct Renderer<'a> {
    settings: Settings,
    /// The boards' topology, and the generation that they start at.
    topology: Topology,
    first_generation: u128,
    embers: Embers,
    follower: Follower,
    /// The memory of one frame.
    lease: Lease,
    progress: Progress<'a>,
    warn: &'a dyn Fn(String),
}

impl<'a> Renderer<'a> {
    /// For boards that have the topology and the generation of `start`.
    pub fn new(
        settings: Settings,
        start: &Start,
        ledger: &Ledger,
        progress: Progress<'a>,
        warn: &'a dyn Fn(String),
    ) -> Self {
        let (topology, first_generation, (embers, follower)) = (start.topology, start.generation, Default::default());
        Self { settings, topology, first_generation, embers, follower, lease: ledger.lease(), progress, warn }
    }

    /// `generation` counts from the start.
    async fn run_to(&self, board: &mut Board, generation: u128) -> Result<()> {
        let (done, all) = (board.generation() - self.first_generation, self.settings.schedule.generations as f64);
        let left = generation - done;
        let progress = |part: f64| (self.progress)((done as f64 + part * left as f64) / all.max(1.0));
        progress(0.0)?;
        board.run(left, &progress).await
    }

    /// The camera for the cells that were asked for, or else for the board or for `live`.
    fn fixed(&self, live: Option<Rect>) -> Camera {
        let area = self.settings.view.unwrap_or(framing::whole(self.topology, live));
        framing::camera(area, self.settings.pixels, self.settings.view.is_some())
    }

    /// What to follow on a board that is at its start.
    async fn following(&self, board: &mut Board) -> Result<Aim> {
        let view = self.settings.view.map(|_| self.fixed(None));
        let size = match self.settings.pixels {
            Pixels::Exact(size) => size,
            Pixels::Most(side) => view.map_or([side; 2], |view| view.size),
        };
        let follow = match (flight::of(board, self.settings.view, &|_| (self.progress)(0.0)).await?, view) {
            (Some(flight), _) => {
                Follow::Ship { flight, scale: view.map_or(flight.suitable_scale(size), |view| view.scale()) }
            }
            (None, None) => Follow::WHOLE_PATTERN,
            (None, Some(_)) => {
                (self.warn)("the cells in the view are not a spaceship, so the whole pattern is followed".to_owned());
                Follow::WHOLE_PATTERN
            }
        };
        Ok(Aim::Following(follow, size))
    }

    /// What a picture of the board is painted from.
    async fn look(&mut self, board: &mut Board, aim: &mut Aim) -> Result<(Scene, Option<Raster>)> {
        let camera = loop {
            if let Some(camera) = board.camera_for(*aim, &mut self.follower).await? {
                break camera;
            }
            let gone = format!("the spaceship is gone by generation {}", grouped(board.generation()));
            (self.warn)(format!("{gone}, so the whole pattern is followed from there"));
            *aim = Aim::Following(Follow::WHOLE_PATTERN, size_of_picture(*aim));
        };
        let ([width, height], theme) = (camera.size, self.settings.theme);
        let more = match board.rule().states() {
            3.. => STATES_BYTES_A_PIXEL,
            _ if theme == Theme::Activity => ACTIVITY_BYTES_A_PIXEL,
            _ => 0,
        };
        let bytes = u128::from(width) * u128::from(height) * (BYTES_A_PIXEL + more);
        self.lease.cover(bytes, format_args!("a picture of {width}×{height} pixels"))?;
        let raster = board.raster_in(theme, camera.view(false), &mut self.embers).await?;
        Ok((board.scene(camera, theme), raster))
    }

    /// Runs a board to the end of the schedule, and paints it.
    ///
    /// In the activity theme the last generations are looked at on the way, so that the picture has its trails.
    pub async fn still(&mut self, board: &mut Board) -> Result<Picture> {
        const TRAIL: u128 = 48;
        let last = self.settings.schedule.generations;
        let mut following = if self.settings.follow { Some(self.following(board).await?) } else { None };
        let has_trails = self.settings.theme == Theme::Activity && board.rule().states() == 2;
        let mut stop = last - if has_trails { last.min(TRAIL) } else { 0 };
        loop {
            self.run_to(board, stop).await?;
            let needs_bounds = following.is_none() && self.settings.view.or(board.topology().area()).is_none();
            let live = if needs_bounds { board.census(Detail::Counts).await?.bounds } else { None };
            let camera = self.fixed(live);
            self.follower = Follower::default();
            let (scene, raster) = self.look(board, following.as_mut().unwrap_or(&mut Aim::Fixed(camera))).await?;
            if stop == last {
                return Ok(Picture::paint(&scene, raster.as_ref()));
            }
            // From afar, a trail needs fewer looks.
            stop =
                last.min(stop.saturating_add(if following.is_some() { 1 } else { 1 << (2 * camera.level()).min(3) }));
        }
    }

    /// On the plane, a first run without pictures finds the area that the pattern will use.
    async fn fixed_for_film(&self, make_board: &impl AsyncFn() -> Result<Board>) -> Result<Camera> {
        let mut live = None;
        if self.settings.view.or(self.topology.area()).is_none() {
            let mut board = make_board().await?;
            for stop in self.settings.schedule.stops() {
                self.run_to(&mut board, stop).await?;
                live = Rect::around(live, board.census(Detail::Counts).await?.bounds);
            }
        }
        Ok(self.fixed(live))
    }

    /// Returns the size of the frames, and their number.
    pub async fn film(
        &mut self,
        make_board: impl AsyncFn() -> Result<Board>,
        target: Target,
        path: &Path,
        frames_a_second: u32,
    ) -> Result<([u32; 2], u64)> {
        let fixed = if self.settings.follow { None } else { Some(self.fixed_for_film(&make_board).await?) };
        let (mut board, is_video) = (make_board().await?, matches!(target, Target::Video(..)));
        let mut aim = if let Some(camera) = fixed { Aim::Fixed(camera) } else { self.following(&mut board).await? };
        if is_video && matches!(self.settings.pixels, Pixels::Most(_)) {
            aim = match aim {
                Aim::Fixed(camera) => Aim::Fixed(framing::with_even_sides(camera)),
                Aim::Following(follow, size) => Aim::Following(follow, size.map(|side| side.next_multiple_of(2))),
            };
        }
        let size = size_of_picture(aim);
        let colouring = Colouring::new(self.settings.theme, board.rule());
        let mut film = Film::begin(target, path, size, &colouring.palette, frames_a_second)?;
        for stop in self.settings.schedule.stops() {
            self.run_to(&mut board, stop).await?;
            let (scene, raster) = self.look(&mut board, &mut aim).await?;
            film.add(&Picture::paint(&scene, raster.as_ref()))?;
        }
        let frames = film.frames;
        film.finish()?.into_iter().for_each(self.warn);
        Ok((size, frames))
    }
}
