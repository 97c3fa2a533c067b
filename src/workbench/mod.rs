//! The side of the interactive program that the user touches, without a window.
//!
//! Keys, buttons and tests all produce an [`Action`]. The [`Workbench`] turns it into changes to the view, which are
//! immediate, and into commands for the session that owns the board, which answers later. Nothing here waits.

mod action;
mod client;
mod files;
mod messages;
mod perform;
mod pointer;
mod selection;
mod settings;
#[cfg(test)]
pub mod tests;
mod tool;
mod viewport;

use std::{collections::VecDeque, path::PathBuf, sync::Arc, time::Duration};

use self::client::{Client, Latest};
use self::files::Files;
use self::messages::Messages;
use self::pointer::Pointer;
use self::selection::Selection;
use self::settings::StoredSettings;
use self::viewport::Viewport;
use crate::error::{Error, Result};
use crate::render::{Camera, Scene};
use crate::session::protocol::{Command, Event, Link, Note, Seek, Side, Source, Speed, Status};

pub use self::action::{Action, FirstBoard, SelectionEdit};
pub use self::messages::{Question, explained};
pub use self::settings::Settings;
pub use self::tool::Tool;

/// Panels read the public parts. They also set those that concern only the window: settings, messages, and what the
/// viewport and the library want to show. All else changes by [`perform`](Self::perform).
pub struct Workbench {
    pub viewport: Viewport,
    pub pointer: Pointer,
    pub selection: Selection,
    pub settings: StoredSettings,
    pub messages: Messages,
    pub files: Files,
    pub for_window: ForWindow,
    client: Client,
    speed: Speed,
    /// What the user last asked for, which the status may not show yet.
    is_running: bool,
    /// The actions that are waiting for an answer from the session, each with the camera at the time.
    deferred: VecDeque<(Action, Camera)>,
}

/// Requests that only the window can carry out. It takes each as it does so.
#[derive(Default)]
pub struct ForWindow {
    /// Text to put on the clipboard.
    pub copied: Option<String>,
    /// Set when the program should end, with an error if it could not start.
    pub exit: Option<Result<()>>,
}

impl Workbench {
    /// Settings are kept in `folder`. With `close_up` it starts near enough to see cells, and not with the whole board.
    pub fn new(link: Box<dyn Link>, status: Status, folder: Option<PathBuf>, close_up: bool) -> Self {
        let (settings, warning) = StoredSettings::load(folder);
        let mut workbench = Self {
            viewport: Viewport::new(close_up),
            pointer: Pointer::default(),
            selection: Selection::default(),
            messages: Messages::default(),
            files: Files::default(),
            client: Client::new(link, status),
            speed: settings.current.speed,
            settings,
            is_running: false,
            deferred: VecDeque::new(),
            for_window: ForWindow::default(),
        };
        warning.into_iter().for_each(|warning| workbench.messages.tell(warning));
        workbench.perform(Action::SetSpeed(workbench.speed));
        workbench
    }

    /// Performs the first actions, lists the first board's `file` among the recent ones, and with `welcome`, which is
    /// the side of a soup, offers first boards unless the user has turned that off.
    pub fn begin_with(&mut self, actions: Vec<Action>, file: Option<PathBuf>, welcome: Option<u32>) {
        actions.into_iter().for_each(|action| self.perform(action));
        file.into_iter().for_each(|file| self.settings.current.remember(file));
        self.messages.welcome = welcome.filter(|_| self.settings.current.shows_welcome);
    }

    /// Carries on from a first board that was read from the autosave with this note.
    pub fn resume(&mut self, note: Note) {
        note.generation.inspect(|&generation| self.perform(Action::Seek(Seek::Generation(generation))));
        note.loss().inspect(|loss| self.messages.complain(loss));
    }

    pub fn latest(&self) -> &Latest {
        self.client.latest()
    }

    pub fn status(&self) -> &Status {
        &self.latest().status
    }

    pub fn speed(&self) -> Speed {
        self.speed
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// Whether the board is on another machine, and cannot be reached.
    pub fn is_cut_off(&self) -> bool {
        self.client.is_cut_off()
    }

    /// Whether a census has been asked for, and has not ended.
    pub fn is_counting(&self) -> bool {
        self.client.is_counting()
    }

    /// Whether the session has dealt with everything asked of it, and shown the result.
    pub fn is_settled(&self) -> bool {
        self.client.is_caught_up() && self.deferred.is_empty() && !self.viewport.is_gliding()
    }

    pub fn scene(&self) -> Scene {
        let Status { topology, rule, .. } = *self.status();
        let (rule, generation) = self.latest().frame.as_ref().map_or((rule, 0), |frame| (frame.rule, frame.generation));
        Scene { camera: self.viewport.camera, theme: self.settings.current.theme, topology, rule, generation }
    }

    /// Sets the size of the board's part of the window, in pixels.
    pub fn set_screen(&mut self, size: [u32; 2]) {
        self.viewport.set_size(size, self.status().topology);
    }

    /// Takes in the session's events. Call it before each frame.
    pub fn receive(&mut self) {
        let (Status { topology, rule, .. }, last_frame) = (self.status(), self.latest().frame.clone());
        let (topology, rule) = (*topology, *rule);
        let events = self.client.receive();
        let Latest { status, frame, .. } = self.client.latest();
        if let Some(frame) = frame.as_ref().filter(|frame| last_frame.is_none_or(|last| !Arc::ptr_eq(&last, frame))) {
            self.pointer.note_frame(frame);
            self.viewport.note_frame(frame);
        }
        self.viewport.glide_on();
        if status.topology != topology {
            self.selection.select(None);
            self.viewport.fit_soon(status.topology.frame(status.bounds));
        }
        if status.rule != rule {
            self.pointer.note_rule(status.rule);
        }
        if self.client.is_caught_up() && self.deferred.is_empty() {
            self.is_running = status.is_running;
        }
        events.into_iter().for_each(|event| self.handle(event));
        if self.client.is_cut_off() {
            self.do_without_session();
        }
        if self.client.is_caught_up() {
            self.viewport.give_up_course();
        }
        while let Some((action, seen)) = self.deferred.pop_front_if(|(action, _)| !self.client.holds_up(action)) {
            self.perform_now(action, seen);
        }
    }

    /// Drops all that was waiting for a session that has been lost, or that only it could act on.
    fn do_without_session(&mut self) {
        self.is_running = false;
        self.deferred.clear();
        self.pointer.forget_strokes();
        self.selection.let_go(&mut self.client);
        self.messages.question.take_if(|question| *question != Question::Quit);
    }

    /// `resumed` is the note of the autosave that the new session's board is from.
    fn use_new_session(&mut self, resumed: Option<Note>) {
        self.viewport.use_new_session(resumed.is_some());
        self.perform(Action::SetSpeed(self.speed));
        let Some(note) = resumed else {
            return self.messages.complain(&Error::input(
                "there was no autosave, or another window has taken it, so this is the first board",
            ));
        };
        self.messages.tell("Reconnected. The board is restored, and paused. Its history starts here.");
        self.resume(note);
    }

    fn handle(&mut self, event: Event) {
        let question = &mut self.messages.question;
        match event {
            Event::Notice(text) => self.messages.tell(text),
            Event::Failed(report) => self.messages.complain(&Error::from_report(report)),
            Event::CannotStart(report) => self.for_window.exit = Some(Err(Error::from_report(report))),
            Event::FoundAutosave => *question = Some(Question::Restore),
            Event::WouldCutOff(topology, cells) => *question = Some(Question::CutOff { topology, cells }),
            Event::TooLargeToShare => *question = Some(Question::Download),
            Event::WhichInZip(command, paths) => {
                *question = self.client.source_of(command).map(|zip| Question::WhichInZip(zip.clone(), paths))
            }
            Event::Reconnected(resumed) => self.use_new_session(resumed),
            Event::Copied(text) => self.for_window.copied = Some(text),
            Event::Held(held) => self.selection.hold(held),
            Event::Selected(area) => self.selection.select(area),
            Event::Moved(area) => self.selection.note_moved(area),
            Event::MovedAgain(from, to) if self.selection.area() == Some(from) => self.selection.select(Some(to)),
            Event::Course(flight) => {
                flight.inspect(|_| self.selection.select(None));
                self.viewport.follow(flight);
            }
            Event::ShipLost if self.viewport.lose_ship() => {
                self.messages.tell("The spaceship is gone, so the camera has stopped.")
            }
            Event::Listing(folder, listing) => self.files.note_listing(&folder, listing),
            Event::Preview(file, preview) => self.files.note_preview(file, preview),
            Event::Loaded(area) => {
                self.selection.select(None);
                self.viewport.fit_new_board(area);
            }
            Event::FileUsed(command) => {
                self.files.forget_previews();
                if let Some(Source::File(name)) = self.client.source_of(command)
                    && name.1 == Side::Near
                {
                    self.settings.current.remember(name.path());
                }
            }
            // The client has kept the others.
            _ => {}
        }
    }

    /// Asks for a new raster if the view has changed, and stores the settings. Call it after each frame's actions.
    pub fn finish_frame(&mut self) {
        self.settings.current.speed = self.speed.sensible();
        // Not on every frame, since a slider changes on each; and not only at exit, since a tab closes without warning.
        self.settings.store(Duration::from_secs(1));
        self.files.request_previews(&mut self.client);
        self.look();
    }

    fn look(&mut self) {
        let counted = self.selection.area().filter(|_| !self.pointer.is_dragging());
        self.viewport
            .next_request(self.settings.current.theme, counted)
            .into_iter()
            .for_each(|look| self.send(Command::Look(look)));
    }

    fn send(&mut self, command: Command) {
        self.client.send(command);
    }
}
