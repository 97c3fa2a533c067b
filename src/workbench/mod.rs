//! The interactive program without a window.
//!
//! Keys, buttons and tests all produce an [`Action`]. The [`Workbench`] turns it into changes to the view, which are
//! immediate, and into commands for a worker that owns the board, which answers later. Nothing here waits.

mod action;
#[cfg_attr(target_family = "wasm", path = "autosave_browser.rs")]
pub mod autosave;
mod command;
pub mod comparison;
mod documents;
mod history;
mod inspect;
mod jobs;
mod link;
mod messages;
mod op;
mod opening;
mod pace;
mod perform;
mod pointer;
mod session;
pub mod settings;
#[cfg(target_family = "wasm")]
pub mod share;
#[cfg(test)]
pub mod tests;
mod watch;
mod worker;

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use web_time::Instant;

use self::{
    command::{Command, Event, Look},
    comparison::Comparison,
    link::Link,
    pointer::Drag,
    settings::Settings,
};
use crate::{
    engine::{EngineKind, Resources},
    error::Error,
    render::{Camera, Scene},
    world::{Point, Rect, Topology},
};

pub use self::{
    action::{Action, Tool},
    command::{Frame, Seek, SelectionEdit, Source, Status},
    link::Waker,
    messages::{Message, Question},
    opening::Opening,
    pace::Speed,
    pointer::{Echo, Floating},
};

pub struct Workbench {
    pub camera: Camera,
    pub tool: Tool,
    pub settings: Settings,
    pub speed: Speed,
    /// What the user last asked for, which the status may not show yet.
    pub is_running: bool,
    pub selection: Option<Rect>,
    pub floating: Option<Floating>,
    pub status: Status,
    pub frame: Option<Arc<Frame>>,
    pub minimap: Option<Arc<Frame>>,
    /// Population by generation, oldest first.
    pub populations: VecDeque<(u128, u128)>,
    /// Strokes that the last frame does not show yet.
    pub echoes: Vec<Echo>,
    pub messages: Vec<Message>,
    pub question: Option<Question>,
    pub comparison: Option<Comparison>,
    /// Text for the window to put on the clipboard.
    pub copied: Option<String>,
    /// Set when the program should end, with an error if it could not start.
    pub exit: Option<Result<(), Error>>,
    /// Whether the window's device can draw rasters that stay on the GPU.
    pub draws_on_device: bool,
    pub wants_minimap: bool,
    /// The cell whose fate is wanted.
    pub inspected: Option<Point>,
    resources: Resources,
    link: Link,
    /// As last read or written, and when.
    kept_settings: (Settings, Instant),
    folder: Option<PathBuf>,
    drag: Option<Drag>,
    /// The last command whose answer later actions depend on, and the actions that are waiting for it.
    awaited: u64,
    deferred: VecDeque<Action>,
    sent_view: Option<Look>,
    /// Whether to fit the view when the first board arrives.
    fits_on_load: bool,
    /// What to fit once the screen's size is known.
    fit_due: Option<Option<Rect>>,
    /// The camera after the last fit, and what it fitted.
    fitted: Option<(Camera, Option<Rect>)>,
}

impl Workbench {
    const CLOSE_UP_SCALE: f64 = 4.0;

    /// `waker` is called, from any thread, whenever there is something new to show.
    pub fn new(resources: Resources, opening: Opening, waker: Waker) -> Self {
        let (settings, warning) = Settings::load(opening.folder.as_deref());
        let status = Status::of_start(&opening.start, opening.engine);
        let warnings: Vec<String> = warning.into_iter().chain(opening.start.warnings.clone()).collect();
        let link = worker::spawn(resources.clone(), opening.start, opening.engine, opening.folder.clone(), waker);
        let mut workbench = Self {
            camera: Camera::new([800, 600], Self::CLOSE_UP_SCALE),
            tool: Tool::Draw,
            speed: settings.speed,
            is_running: false,
            kept_settings: (settings.clone(), Instant::now()),
            settings,
            selection: None,
            floating: None,
            status,
            frame: None,
            minimap: None,
            populations: VecDeque::new(),
            echoes: Vec::new(),
            messages: Vec::new(),
            #[cfg(not(target_family = "wasm"))]
            question: opening.folder.as_deref().and_then(autosave::orphan).map(Question::Restore),
            #[cfg(target_family = "wasm")]
            question: None,
            comparison: None,
            copied: None,
            exit: None,
            draws_on_device: false,
            wants_minimap: false,
            inspected: None,
            resources,
            link,
            folder: opening.folder,
            drag: None,
            awaited: 0,
            deferred: VecDeque::new(),
            sent_view: None,
            fits_on_load: !opening.close_up,
            fit_due: None,
            fitted: None,
        };
        warnings.into_iter().for_each(|warning| workbench.tell(warning));
        workbench.perform(Action::SetSpeed(workbench.speed));
        opening.problem.inspect(|problem| workbench.complain(problem));
        opening.actions.into_iter().for_each(|action| workbench.perform(action));
        workbench
    }

    /// The name of the window's adapter.
    pub fn adapter(&self) -> Option<String> {
        self.resources.open_gpu().map(|gpu| gpu.info.name.clone())
    }

    pub fn waker(&self) -> Waker {
        self.link.waker()
    }

    /// Sets the size of the board's part of the window, in pixels.
    pub fn set_screen(&mut self, size: [u32; 2]) {
        // A view that was fitted, and not moved since, stays fitted.
        let refit =
            self.fitted.filter(|(camera, _)| *camera == self.camera && camera.size != size).map(|(_, area)| area);
        self.camera.size = size;
        if let Some(area) = self.fit_due.take().or(refit) {
            self.show(area);
        }
    }

    pub fn scene(&self) -> Scene {
        let generation = self.frame.as_ref().map_or(0, |frame| frame.generation);
        Scene {
            camera: self.camera,
            theme: self.settings.theme,
            topology: self.status.topology,
            rule: self.status.rule,
            generation,
        }
    }

    /// Whether the worker has dealt with everything asked of it, and shown the result.
    pub fn is_settled(&self) -> bool {
        self.status.commands_done == self.link.sent() && self.deferred.is_empty()
    }

    /// Takes in the worker's news. Call it before each frame.
    pub fn receive(&mut self) {
        let news = self.link.news();
        if let Some(status) = news.status {
            let is_beyond_hashlife = status.topology != Topology::Plane || status.rule.alternates();
            if self.status.choice == EngineKind::HashLife && status.choice == EngineKind::Auto && is_beyond_hashlife {
                self.tell("HashLife cannot run a bounded board or a rule with B0, so the engine is now auto.");
            }
            if status.topology != self.status.topology {
                (self.selection, self.fit_due) = (None, Some(status.topology.area().or(status.bounds)));
            }
            self.status = status;
        }
        if self.is_settled() {
            self.is_running = self.status.is_running;
        }
        self.minimap = news.minimap.or(self.minimap.take());
        if let Some(frame) = news.frame {
            self.echoes.retain(|echo| echo.command > frame.commands_done);
            self.frame = Some(frame);
        }
        news.events.into_iter().for_each(|event| self.handle(event));
        while self.status.commands_done >= self.awaited
            && let Some(action) = self.deferred.pop_front()
        {
            self.carry_out(action);
        }
    }

    /// Asks for a new raster if the view has changed, and keeps the settings if they have. Call it after each frame's actions.
    pub fn finish_frame(&mut self) {
        self.settings.speed = self.speed.sensible();
        // A slider changes on every frame of a drag, and a page gets no warning of its end.
        if self.settings != self.kept_settings.0 && self.kept_settings.1.elapsed().as_secs() >= 1 {
            self.keep_settings();
        }
        let look = Look {
            view: self.camera.view(self.draws_on_device),
            minimap: self.wants_minimap,
            inspected: self.inspected,
        };
        if self.sent_view.replace(look) != Some(look) {
            self.link.send(Command::Look(look));
        }
    }

    /// For when the window has replaced a lost device: what was on the old one is gone.
    pub fn forget_rasters(&mut self) {
        (self.frame, self.sent_view) = (None, None);
    }

    fn keep_settings(&mut self) {
        if let Some(Err(error)) = self.folder.as_deref().map(|folder| self.settings.save(folder)) {
            log::warn!("the settings were not saved: {}", error.cause());
        }
        self.kept_settings = (self.settings.clone(), Instant::now());
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Notice(text) => self.tell(text),
            Event::Failed(error) => self.complain(&error),
            Event::CannotStart(error) => self.exit = Some(Err(error)),
            Event::Copied(text) => self.copied = Some(text),
            Event::Floating(floating) => self.floating = Some(floating),
            Event::Selected(area) => self.selection = area,
            Event::WouldCutOff { topology, cells } => self.question = Some(Question::CutOff { topology, cells }),
            #[cfg(target_family = "wasm")]
            Event::TooLargeToShare => self.question = Some(Question::Download),
            Event::Used(path) => self.settings.remember(path),
            Event::Loaded(area) => {
                self.selection = None;
                self.fit_due = std::mem::replace(&mut self.fits_on_load, true).then_some(area);
            }
            Event::Population { generation, population } => {
                while self.populations.back().is_some_and(|&(last, _)| last >= generation) {
                    self.populations.pop_back();
                }
                if self.populations.len() >= 2048 {
                    // Halving keeps the whole run in the graph.
                    self.populations = self.populations.iter().copied().step_by(2).collect();
                }
                self.populations.push_back((generation, population));
            }
        }
    }

    fn show(&mut self, area: Option<Rect>) {
        self.camera.fit(
            area.unwrap_or(Rect::centred(64, 48)),
            if self.status.topology == Topology::Plane { 16.0 } else { 64.0 },
        );
        self.fitted = Some((self.camera, area));
    }
}

impl Drop for Workbench {
    fn drop(&mut self) {
        if self.settings != self.kept_settings.0 {
            self.keep_settings();
        }
    }
}
