//! What the user is looking at, and when the view is fitted to the board.

use crate::render::Camera;
use crate::session::protocol::Look;
use crate::world::{Point, Rect, Topology};

pub struct Viewport {
    pub camera: Camera,
    pub wants_minimap: bool,
    pub wants_populations: bool,
    /// The cell whose fate is wanted.
    pub inspected: Option<Point>,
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

    /// A view that was fitted, and has not moved since, stays fitted.
    pub(super) fn set_size(&mut self, size: [u32; 2], topology: Topology) {
        let refit = self.fitted.filter(|(camera, _)| *camera == self.camera && camera.size != size);
        self.camera.size = size;
        if let Some(area) = self.fit_due.take().or(refit.map(|(_, area)| area)) {
            self.fit(area, topology);
        }
    }

    pub(super) fn fit(&mut self, area: Option<Rect>, topology: Topology) {
        self.camera.fit(area.unwrap_or(Rect::centred(64, 48)), if topology == Topology::Plane { 16.0 } else { 64.0 });
        self.fitted = Some((self.camera, area));
    }

    /// Fits `area` in the next frame, when the screen's size is known.
    pub(super) fn fit_soon(&mut self, area: Option<Rect>) {
        self.fit_due = Some(area);
    }

    /// The same, for a board that has just arrived.
    pub(super) fn fit_new_board(&mut self, area: Option<Rect>) {
        self.fit_due = (!std::mem::take(&mut self.skips_first_fit)).then_some(area);
    }

    /// What to ask the session for, if that has changed.
    pub(super) fn next_request(&mut self) -> Option<Look> {
        let view = self.camera.view(self.draws_on_device);
        let look =
            Look { view, minimap: self.wants_minimap, populations: self.wants_populations, inspected: self.inspected };
        (self.requested.replace(look) != Some(look)).then_some(look)
    }
}
