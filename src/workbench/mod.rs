//! The side of the interactive program that the user touches, without a window.
//!
//! Keys, buttons and tests all produce an [`Action`]. The [`Workbench`] turns it into changes to the view, which are
//! immediate, and into commands for the session that owns the board, which answers later. Nothing here waits.

mod action;
mod client;
mod messages;
mod pointer;
mod selection;
mod settings;
#[cfg(test)]
pub mod tests;
mod tool;
mod viewport;

use std::{collections::VecDeque, path::PathBuf, time::Duration};

use self::client::{Client, Latest};
use self::messages::Messages;
use self::pointer::{Context, Pointer};
use self::selection::Selection;
use self::settings::StoredSettings;
use self::viewport::Viewport;
use crate::error::{Error, Result};
use crate::platform;
use crate::render::{Camera, Scene};
use crate::session::protocol::{Command, Event, FileName, Link, Motion, Note, Seek, Speed, Status};
use crate::world::{Edit, Paint, Rect, Topology};

pub use self::action::{Action, SelectionEdit};
pub use self::messages::{Question, explained};
pub use self::settings::Settings;
pub use self::tool::Tool;

/// The public parts can be read, and change only in the ways that their own methods allow.
pub struct Workbench {
    pub viewport: Viewport,
    pub pointer: Pointer,
    pub selection: Selection,
    pub settings: StoredSettings,
    pub messages: Messages,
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

    /// Carries on from a first board that was read from the autosave with this note.
    pub fn resume(&mut self, note: Note) {
        self.send(Command::Resume(note.has_unsaved_work));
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

    /// Whether the session has dealt with everything asked of it, and shown the result.
    pub fn is_settled(&self) -> bool {
        self.client.is_caught_up() && self.deferred.is_empty()
    }

    pub fn scene(&self) -> Scene {
        let Status { topology, rule, .. } = *self.status();
        let generation = self.latest().frame.as_ref().map_or(0, |frame| frame.generation);
        Scene { camera: self.viewport.camera, theme: self.settings.current.theme, topology, rule, generation }
    }

    /// Sets the size of the board's part of the window, in pixels.
    pub fn set_screen(&mut self, size: [u32; 2]) {
        self.viewport.set_size(size, self.status().topology);
    }

    /// Takes in the session's events. Call it before each frame.
    pub fn receive(&mut self) {
        let (topology, events) = (self.status().topology, self.client.receive());
        let Latest { status, frame, .. } = self.client.latest();
        frame.iter().for_each(|frame| self.pointer.note_frame(frame));
        if status.topology != topology {
            self.selection.select(None);
            self.viewport.fit_soon(status.topology.area().or(status.bounds));
        }
        if self.is_settled() {
            self.is_running = status.is_running;
        }
        events.into_iter().for_each(|event| self.handle(event));
        while !self.client.is_awaiting()
            && let Some((action, seen)) = self.deferred.pop_front()
        {
            self.perform_now(action, seen);
        }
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
            Event::Copied(text) => self.for_window.copied = Some(text),
            Event::Held(held) => self.selection.hold(held),
            Event::Selected(area) => self.selection.select(area),
            Event::Moved(area) => self.selection.note_moved(area),
            Event::Loaded(area) => {
                self.selection.select(None);
                self.viewport.fit_new_board(area);
            }
            Event::FileUsed(command) => {
                self.client.file_of(command).inspect(|name| self.settings.current.remember(platform::path_of(&name.0)));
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
        self.viewport.next_request().into_iter().for_each(|look| self.send(Command::Look(look)));
    }

    /// An action that could act on a selection or a pattern that the session is still changing waits for it.
    pub fn perform(&mut self, action: Action) {
        match action {
            Action::Pan(_) | Action::Zoom(..) | Action::LookAt(_) | Action::Fit => {}
            _ if !self.client.is_awaiting() && self.deferred.is_empty() => {}
            Action::Escape | Action::Cancel if self.latest().busy.is_some() => {
                self.deferred.clear();
                self.pointer.abandon(&mut self.selection);
                return self.send(Command::Cancel);
            }
            _ => return self.deferred.push_back((action, self.viewport.camera)),
        }
        self.perform_now(action, self.viewport.camera);
    }

    /// `seen` is the camera when the user acted.
    fn perform_now(&mut self, action: Action, seen: Camera) {
        let Status { topology, bounds, rule, step, gains_from_long_steps, has_unsaved_work, .. } = *self.status();
        let Self { viewport, pointer, selection, settings, client, messages, .. } = self;
        match action {
            Action::ToggleRun => self.set_running(!self.is_running),
            Action::Step => self.pause_for(Command::Advance(1)),
            Action::LongStep => self.pause_for(Command::Advance(1 << step)),
            Action::Faster => self.set_speed(self.speed.faster(gains_from_long_steps)),
            Action::Slower => self.set_speed(self.speed.slower(gains_from_long_steps)),
            Action::SetSpeed(speed) => self.set_speed(speed),
            Action::Seek(seek) => {
                pointer.abandon(selection);
                // History does not keep the selection, which may have moved with the cells.
                if matches!(seek, Seek::Undo | Seek::Redo) {
                    selection.select(None);
                }
                self.pause_for(Command::Seek(seek));
            }
            Action::Escape if pointer.is_dragging() => pointer.abandon(selection),
            Action::Escape if selection.held().is_some() => selection.let_go(client),
            Action::Escape if self.is_running || client.has_work_to_stop() || !self.deferred.is_empty() => self.stop(),
            Action::Escape | Action::Deselect => selection.select(None),
            Action::Cancel => self.stop(),

            Action::Press(pixel) => self.point(seen, |pointer, context| pointer.press(pixel, false, context)),
            Action::Touch(pixel) => self.point(seen, |pointer, context| pointer.press(pixel, true, context)),
            Action::Drag(pixel) => self.point(seen, |pointer, context| pointer.drag_to(pixel, context)),
            Action::Release => self.point(seen, Pointer::release),
            Action::AbandonDrag => pointer.abandon(selection),
            Action::SetTool(tool) => {
                pointer.tool = tool;
                selection.let_go(client);
            }

            Action::Pan(pixels) => viewport.camera.pan(pixels),
            Action::Zoom(factor, pixel) => {
                viewport.camera.zoom(factor, pixel.unwrap_or(viewport.camera.size.map(|side| f64::from(side) / 2.0)))
            }
            Action::Fit => viewport.fit(topology.area().or(bounds), topology),
            Action::FitSelection => viewport.fit(selection.area.or(bounds), topology),
            Action::LookAt(cell) => viewport.camera.look_at(Rect::cell(cell)),

            Action::SelectAll => client.send_and_await(Command::SelectAll),
            Action::Selection(edit) => {
                let paint = match edit {
                    SelectionEdit::Clear => Paint::Fill(false),
                    SelectionEdit::Invert => Paint::Invert,
                    SelectionEdit::Randomise => Paint::Soup(settings.current.fresh_soup()),
                };
                self.with_selection(|area| Command::Edit(vec![Edit { area, paint }]));
            }
            Action::DeleteOrBack if selection.area.is_some() && selection.held().is_none() => {
                self.perform_now(Action::Selection(SelectionEdit::Clear), seen)
            }
            Action::DeleteOrBack => self.perform_now(Action::Seek(Seek::Back), seen),
            Action::Transform(turn) if selection.held().is_some() => {
                client.send_and_await(Command::TransformHeld(turn))
            }
            Action::Transform(turn) => self.send_for_selection(self.selection.moving(Motion::Turn(turn))),
            Action::Copy => self.with_selection(Command::Copy),
            Action::Cut => self.with_selection(Command::Cut),
            Action::Paste(text) => client.send_and_await(Command::Paste(text)),
            Action::Pick(entry) => selection.pick(entry, client),
            Action::Identify => self.send(Command::Identify(self.selection.area)),

            Action::Clear => self.pause_for(Command::Restart(None)),
            Action::Randomise => self.send(Command::Restart(Some(self.settings.current.fresh_soup()))),
            Action::Reshape(topology) => self.send(Command::Reshape(topology)),
            Action::SetRule(rule) => self.send(Command::SetRule(rule)),
            Action::SetEngine(engine) => self.send(Command::SetEngine(engine)),

            Action::Open(source) if has_unsaved_work => messages.question = Some(Question::Replace(source)),
            Action::Open(source) => self.pause_for(Command::Open(source)),
            Action::Save(name) => client.send_and_await(Command::Save(name)),
            Action::SavePicture(name) => self.send(Command::SavePicture(name, self.scene())),
            Action::RecordGif(name) => self.pause_for(Command::RecordGif(name, self.scene(), 1 << step)),
            Action::Share(page) => self.send(Command::Share(page)),
            Action::Compare => self.send(Command::Compare(rule)),
            Action::StopComparing => self.send(Command::StopComparing),
            Action::Answer(yes) => self.answer(yes),
            Action::Quit if has_unsaved_work || pointer.has_pending_strokes() => {
                messages.question = Some(Question::Quit)
            }
            Action::Quit => self.quit(),
        }
    }

    fn send(&mut self, command: Command) {
        self.client.send(command);
    }

    fn point(&mut self, seen: Camera, gesture: impl FnOnce(&mut Pointer, &mut Context<'_>) -> Result<()>) {
        let Self { viewport, pointer, selection, settings, client, messages, .. } = self;
        let mut context =
            Context { camera: &mut viewport.camera, seen, settings: &settings.current, selection, client };
        gesture(pointer, &mut context).unwrap_or_else(|error| messages.complain(&error));
    }

    fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        self.send(Command::SetSpeed(speed));
    }

    fn stop(&mut self) {
        self.send(Command::Cancel);
        self.set_running(false);
    }

    fn set_running(&mut self, is_running: bool) {
        self.is_running = is_running;
        self.send(Command::Run(is_running));
    }

    fn pause_for(&mut self, command: Command) {
        self.set_running(false);
        self.send(command);
    }

    fn with_selection(&mut self, command: impl FnOnce(Rect) -> Command) {
        self.send_for_selection(self.selection.area.map(command));
    }

    fn send_for_selection(&mut self, command: Option<Command>) {
        match command {
            Some(command) => self.client.send_and_await(command),
            None => self.messages.tell("Nothing is selected. Drag with the Select tool first."),
        }
    }

    fn quit(&mut self) {
        self.send(Command::Quit);
        self.for_window.exit = Some(Ok(()));
    }

    fn answer(&mut self, yes: bool) {
        match (self.messages.question.take(), yes) {
            (Some(Question::CutOff { topology, .. }), true) => self.send(Command::ReshapeAndCut(topology)),
            (Some(Question::Download), true) => {
                let name = if self.status().topology == Topology::Plane { "life.mc.gz" } else { "life.pbm.gz" };
                self.perform(Action::Save(FileName(name.into())));
            }
            (Some(Question::Restore), true) => self.pause_for(Command::RestoreAutosave(true)),
            (Some(Question::Restore), false) => self.send(Command::RestoreAutosave(false)),
            (Some(Question::Replace(source)), true) => self.pause_for(Command::Open(source)),
            (Some(Question::Quit), true) => self.quit(),
            _ => {}
        }
    }
}
