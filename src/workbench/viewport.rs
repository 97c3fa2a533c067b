//! What the user is looking at, and how the camera gets from one view to the next.

use std::time::Duration;

use web_time::Instant;

use crate::render::{Aim, Camera, Flight, Follow, Theme};
use crate::session::protocol::{Frame, Look};
use crate::world::{Point, Rect, Topology};

/// The camera on its way somewhere.
#[derive(Clone, Copy)]
struct Glide {
    from: Camera,
    to: Camera,
    began: Instant,
}

impl Glide {
    const TIME: Duration = Duration::from_millis(220);
}

/// While the camera follows, the session places it, so that it is always right for the cells that are shown.
#[derive(Clone, Copy, Default)]
enum Following {
    #[default]
    Nothing,
    /// The session has been asked whether there is a spaceship.
    Asked,
    /// With the time at which the session last placed the camera, if it has.
    On(Follow, Option<Instant>),
}

pub struct Viewport {
    pub camera: Camera,
    pub wants_minimap: bool,
    pub wants_populations: bool,
    /// The cell whose fate is wanted.
    pub inspected: Option<Point>,
    glide: Option<Glide>,
    following: Following,
    /// Whether the window's device can draw rasters that stay on the GPU.
    draws_on_device: bool,
    /// What the session was last asked to show.
    requested: Option<Look>,
    /// Whether to stay close up when the first board arrives.
    skips_first_fit: bool,
    /// What to fit once the screen's size is known.
    fit_due: Option<Option<Rect>>,
    /// The camera after the last fit, and what it fitted.
    fitted: Option<(Camera, Option<Rect>)>,
}

impl Viewport {
    pub(super) fn new(close_up: bool) -> Self {
        /// Pixels for a cell's side.
        const CLOSE_UP_SCALE: f64 = 4.0;
        Self {
            camera: Camera::new([800, 600], CLOSE_UP_SCALE),
            wants_minimap: false,
            wants_populations: false,
            inspected: None,
            glide: None,
            following: Following::Nothing,
            draws_on_device: false,
            requested: None,
            skips_first_fit: close_up,
            fit_due: None,
            fitted: None,
        }
    }

    /// The window has a new device. Rasters may stay on it, and any that were on an old one must be made again.
    pub fn use_new_device(&mut self) {
        (self.draws_on_device, self.requested) = (true, None);
    }

    /// A new session has to be told what to show. With `is_same_board`, the view stays where it is.
    pub(super) fn use_new_session(&mut self, is_same_board: bool) {
        (self.requested, self.skips_first_fit) = (None, is_same_board);
    }

    pub fn is_gliding(&self) -> bool {
        self.glide.is_some()
    }

    pub fn is_following(&self) -> bool {
        !matches!(self.following, Following::Nothing)
    }

    /// Where the camera is, or is on its way to.
    fn goal(&self) -> Camera {
        self.glide.map_or(self.camera, |glide| glide.to)
    }

    fn glide_to(&mut self, to: Camera) {
        self.glide = (to != self.camera).then(|| Glide { from: self.camera, to, began: Instant::now() });
    }

    /// Moves the camera to where it should be by now. It starts fast and slows down.
    pub(super) fn glide_on(&mut self) {
        let Some(Glide { from, to, began }) = self.glide else { return };
        let left = 1.0 - began.elapsed().div_duration_f64(Glide::TIME);
        self.camera = if left > 0.0 { from.towards(to, 1.0 - left.powi(3)) } else { to };
        self.glide.take_if(|_| left <= 0.0);
    }

    /// The user takes the camera over, and moves it at once or with a glide.
    pub(super) fn steer(&mut self, glides: bool, change: impl FnOnce(&mut Camera)) {
        let mut camera = if glides { self.goal() } else { self.camera };
        change(&mut camera);
        self.following = Following::Nothing;
        if glides { self.glide_to(camera) } else { (self.camera, self.glide) = (camera, None) }
    }

    /// About a pixel, or the middle. A camera that follows goes on following.
    pub(super) fn zoom(&mut self, glides: bool, factor: f64, pixel: Option<[f64; 2]>) {
        let goal = self.goal();
        match &mut self.following {
            Following::On(Follow::Pattern { closeness }, _) => {
                *closeness = (*closeness * factor).clamp(1.0 / 64.0, 64.0)
            }
            Following::On(Follow::Ship { scale, .. }, _) => {
                *scale = Camera::new(goal.size, *scale).scaled(factor).scale()
            }
            _ => self.steer(glides, |camera| camera.zoom(factor, pixel.unwrap_or(goal.middle()))),
        }
    }

    /// A view that was fitted, and has not moved since, stays fitted.
    pub(super) fn set_size(&mut self, size: [u32; 2], topology: Topology) {
        let refit =
            self.fitted.filter(|(camera, _)| *camera == self.goal() && camera.size != size && !self.is_following());
        self.camera.size = size;
        self.glide.iter_mut().for_each(|glide| glide.to.size = size);
        if let Some(area) = self.fit_due.take().or(refit.map(|(_, area)| area)) {
            // A board that was opened with a request to follow it arrives before the answer.
            let is_asked = matches!(self.following, Following::Asked);
            self.fit(false, area, topology);
            self.following = if is_asked { Following::Asked } else { Following::Nothing };
        }
    }

    pub(super) fn fit(&mut self, glides: bool, area: Option<Rect>, topology: Topology) {
        let largest = if topology.area().is_none() { 16.0 } else { 64.0 };
        self.steer(glides, |camera| camera.fit(area.unwrap_or(Rect::centred(64, 48)), largest));
        self.fitted = Some((self.goal(), area));
    }

    /// Fits `area` in the next frame, when the screen's size is known.
    pub(super) fn fit_soon(&mut self, area: Option<Rect>) {
        self.fit_due = Some(area);
    }

    /// The same, for a board that has just arrived.
    pub(super) fn fit_new_board(&mut self, area: Option<Rect>) {
        if let Following::On(..) = self.following {
            self.following = Following::Nothing;
        }
        self.fit_due = (!std::mem::take(&mut self.skips_first_fit)).then_some(area);
    }

    /// Call this on asking the session for a course.
    pub(super) fn expect_course(&mut self) {
        self.following = Following::Asked;
    }

    /// For when the question has been cancelled, or has failed.
    pub(super) fn give_up_course(&mut self) {
        if matches!(self.following, Following::Asked) {
            self.following = Following::Nothing;
        }
    }

    /// Follows a ship, or without one the whole pattern, unless the user has moved the camera since asking.
    pub(super) fn follow(&mut self, flight: Option<Flight>) {
        if matches!(self.following, Following::Asked) {
            let ship = flight.map(|flight| Follow::Ship { flight, scale: self.scale_for(flight) });
            (self.following, self.fit_due) = (Following::On(ship.unwrap_or(Follow::WHOLE_PATTERN), None), None);
        }
    }

    /// The user's own zoom, unless the ship would be too large or too small to see at that.
    fn scale_for(&self, flight: Flight) -> f64 {
        let (own, suitable) = (self.goal().scale(), flight.suitable_scale(self.camera.size));
        if (suitable / 8.0..=suitable * 2.0).contains(&own) { own } else { suitable }
    }

    /// Says whether it was following a ship.
    pub(super) fn lose_ship(&mut self) -> bool {
        let was_following = matches!(self.following, Following::On(Follow::Ship { .. }, _));
        if was_following {
            self.following = Following::Nothing;
        }
        was_following
    }

    pub(super) fn stop_following(&mut self) {
        self.following = Following::Nothing;
    }

    /// Takes the camera from a new frame. Frames that come quickly are smooth as they are, and others are glided to.
    pub(super) fn note_frame(&mut self, frame: &Frame) {
        let (Some(mut camera), Following::On(_, placed)) = (frame.followed, &mut self.following) else { return };
        camera.size = self.camera.size;
        let (before, zoom) = (placed.replace(Instant::now()), (camera.scale() / self.camera.scale()).log2().abs());
        let [x, y] = camera.pixel_of(self.camera.cell_at(camera.middle()));
        let distance = (x - camera.middle()[0]).hypot(y - camera.middle()[1]) - camera.scale();
        let is_slow = before.is_none_or(|before| before.elapsed() > Glide::TIME / 2 && distance < 64.0);
        match &mut self.glide {
            Some(glide) => glide.to = camera,
            None if is_slow || zoom > 0.3 && distance < 64.0 => self.glide_to(camera),
            None => self.camera = camera,
        }
    }

    /// What to ask the session for, if that has changed.
    pub(super) fn next_request(&mut self, theme: Theme, counted: Option<Rect>) -> Option<Look> {
        let aim = match self.following {
            Following::On(follow, _) => Aim::Following(follow, self.camera.size),
            Following::Nothing | Following::Asked => Aim::Fixed(self.camera),
        };
        let Self {
            draws_on_device: on_device, wants_minimap: minimap, wants_populations: populations, inspected, ..
        } = *self;
        let look = Look { aim, theme, on_device, counted, minimap, populations, inspected, film_size: [0; 2] };
        (self.requested.replace(look) != Some(look)).then_some(look)
    }
}
