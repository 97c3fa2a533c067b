//! What each action does.

use super::pointer::{Context, Pointer, Press};
use super::{Action, FirstBoard, Question, SelectionEdit, Tool, Workbench};
use crate::error::Result;
use crate::format::Format;
use crate::render::Camera;
use crate::session::protocol::{Command, FileName, Motion, Seek, Side, Source, Speed, Status};
use crate::world::{Density, Edit, Paint, Rect, Soup, Topology};

/// How far an arrow key pans.
const STEP_PIXELS: f64 = 80.0;

impl Workbench {
    /// An action that could act on a selection or a pattern that the session is still changing waits for it.
    pub fn perform(&mut self, action: Action) {
        let must_wait = self.client.holds_up(&action) || !self.deferred.is_empty();
        match action {
            Action::Pan(_) | Action::PanStep(_) | Action::Zoom(..) | Action::Pinch(..) => {}
            Action::LookAt(_) | Action::GoTo(_) | Action::FlyTo(_) | Action::Fit => {}
            // Until this is sent, the answer to the one before would pass for its own.
            Action::Browse { .. } => {}
            // The answer that they would wait for may never come.
            Action::Quit if must_wait && self.client.is_silent() => {
                return self.messages.question = Some(Question::Quit);
            }
            Action::Answer(_) if self.client.is_silent() => {}
            Action::Escape | Action::Cancel
                if (must_wait || self.client.is_saving()) && self.latest().busy.is_some() =>
            {
                self.deferred.clear();
                self.pointer.abandon(&mut self.selection);
                return self.send(Command::Cancel);
            }
            _ if must_wait => return self.deferred.push_back((action, self.viewport.camera)),
            _ => {}
        }
        self.perform_now(action, self.viewport.camera);
    }

    /// `seen` is the camera when the user acted.
    pub(super) fn perform_now(&mut self, action: Action, seen: Camera) {
        let Status { topology, bounds, rule, step, gains_from_long_steps, .. } = *self.status();
        let Self { viewport, pointer, selection, settings, client, messages, .. } = self;
        match action {
            Action::Open(_) | Action::Save(_) | Action::SavePicture(_) | Action::Record(_) if client.is_cut_off() => {
                self.refuse_if_cut_off();
            }
            Action::ToggleRun if client.is_lost() => client.reconnect(),
            Action::ToggleRun => self.set_running(!self.is_running),
            Action::Step => self.pause_for(Command::Advance(1)),
            Action::LongStep => self.pause_for(Command::Advance(1 << step)),
            Action::Faster => self.set_speed(self.speed.faster(gains_from_long_steps)),
            Action::Slower => self.set_speed(self.speed.slower(gains_from_long_steps)),
            Action::SetSpeed(speed) => self.set_speed(speed),
            Action::Seek(seek) => {
                pointer.abandon(selection);
                // The selection may move with its cells, and the next nudge must find it there.
                let may_move = matches!(seek, Seek::Undo | Seek::Redo) && selection.area.is_some();
                self.set_running(false);
                if may_move { self.client.send_and_await(Command::Seek(seek)) } else { self.send(Command::Seek(seek)) }
            }
            Action::Escape if pointer.is_dragging() => pointer.abandon(selection),
            Action::Escape if selection.held().is_some() => selection.let_go(client),
            Action::Escape if self.is_running || client.has_work_to_stop() || !self.deferred.is_empty() => self.stop(),
            Action::Escape | Action::Deselect => selection.select(None),
            Action::Cancel => self.stop(),

            Action::Press(pixel) => self.point(seen, |pointer, context| pointer.press(pixel, Press::Mouse, context)),
            Action::PressStraight(pixel) => {
                self.point(seen, |pointer, context| pointer.press(pixel, Press::WithShift, context))
            }
            Action::Touch(pixel) => self.point(seen, |pointer, context| pointer.press(pixel, Press::Finger, context)),
            Action::Drag(pixel) => self.point(seen, |pointer, context| pointer.drag_to(pixel, context)),
            Action::Release => self.point(seen, Pointer::release),
            Action::AbandonDrag => pointer.abandon(selection),
            Action::SetTool(Tool::Picker) | Action::SetState(_) | Action::ShiftState(_) if rule.states() == 2 => {}
            Action::SetTool(tool) => {
                pointer.set_tool(tool);
                selection.let_go(client);
            }
            Action::SetState(state) if u16::from(state) >= rule.states() => {}
            Action::SetState(state) => {
                pointer.set_state(state);
                selection.let_go(client);
            }
            Action::ShiftState(by) => {
                let state = (i32::from(pointer.state()) + i32::from(by)).rem_euclid(rule.states().into());
                self.perform_now(Action::SetState(state as u8), seen)
            }

            Action::Pan(pixels) => viewport.steer(false, |camera| camera.pan(pixels)),
            Action::Arrow(by) if selection.held().is_some() => selection.nudge_held(by),
            Action::Arrow(by) if selection.area.is_some() => {
                self.send_for_selection(self.selection.moving(Motion::Shift(by)))
            }
            Action::Arrow(by) | Action::PanStep(by) => {
                viewport.steer(true, |camera| camera.pan([by.x, by.y].map(|cells| cells as f64 * -STEP_PIXELS)))
            }
            Action::Zoom(factor, pixel) => viewport.zoom(true, factor, pixel),
            Action::Pinch(factor, pixel) => viewport.zoom(false, factor, Some(pixel)),
            Action::Fit => viewport.fit(true, topology.frame(bounds), topology),
            Action::FitSelection => viewport.fit(true, selection.area.or(bounds), topology),
            Action::LookAt(cell) => viewport.steer(false, |camera| camera.look_at(Rect::cell(cell))),
            Action::GoTo(cell) => viewport.steer(true, |camera| camera.look_at(Rect::cell(cell))),
            Action::FlyTo(object) => viewport.steer(true, |camera| camera.fit(object.grown(4), 16.0)),
            Action::ToggleFollow if viewport.is_following() => viewport.stop_following(),
            Action::ToggleFollow => self.follow(self.selection.area),

            Action::SelectAll => client.send_and_await(Command::SelectAll),
            Action::Selection(edit) => {
                let paint = match edit {
                    SelectionEdit::Clear => Paint::Fill(0),
                    SelectionEdit::Fill => Paint::Fill(pointer.state()),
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
            Action::Paste(text) => selection.take_from(Command::Paste(text), client),
            Action::Pick(entry) => selection.pick(entry, client),
            Action::PickFile(file) => selection.take_from(Command::PickFile(file), client),
            Action::Stamp => selection.stamp(selection.hand, client),
            Action::SetPasteMode(mode) => selection.paste_mode = mode,
            Action::NextPasteMode => {
                selection.next_paste_mode();
                if selection.held().is_none() {
                    messages.tell(format!("Paste mode: {:?}", selection.paste_mode));
                }
            }
            Action::AdvanceInside if selection.held().is_some() => client.send_and_await(Command::AdvanceHeld),
            Action::AdvanceInside => self.advance_part(Command::AdvanceInside),
            Action::AdvanceOutside => self.advance_part(Command::AdvanceOutside),
            Action::Shrink => self.with_selection(Command::Shrink),
            Action::Identify => self.send(Command::Identify(self.selection.area)),
            // The objects would not be where the census says for long, if the board ran on.
            Action::TakeCensus => self.pause_for(Command::TakeCensus(self.selection.area)),

            Action::Clear => self.pause_for(Command::Restart(None)),
            Action::Randomise => self.send(Command::Restart(Some(self.settings.current.fresh_soup()))),
            Action::Reshape(topology) => self.send(Command::Reshape(topology)),
            // The next stroke depends on the states that the rule has.
            Action::SetRule(rule) => client.send_and_await(Command::SetRule(rule)),
            Action::UseRule(text) => client.send_and_await(Command::UseRule(text)),
            Action::CheckRule(text) => self.send(Command::CheckRule(text)),
            Action::SetEngine(engine) => self.send(Command::SetEngine(engine)),

            Action::Open(source) if source.is_rule_file() => client.send_and_await(Command::Open(source)),
            Action::Open(source) if client.has_unsaved_work() => messages.question = Some(Question::Replace(source)),
            Action::Open(source) => self.pause_for(Command::Open(source)),
            Action::Save(name) => self.send(Command::Save(name)),
            Action::SavePicture(name) => self.send(Command::SavePicture(name, self.scene())),
            Action::Record(name) => {
                self.look();
                self.send(Command::Record(name));
            }
            Action::StopRecording => self.send(Command::StopRecording),
            Action::List(folder) => self.files.list(folder, &mut self.client),
            Action::Browse { folder, name } => self.send(Command::Browse { folder, name }),
            Action::Begin(first) => self.begin(first),
            Action::Share(page) => self.send(Command::Share(page)),
            Action::Compare => self.send(Command::Compare(rule)),
            Action::StopComparing => self.send(Command::StopComparing),
            Action::Answer(yes) => self.answer(yes),
            Action::ChooseInZip(path) => {
                if let Some(Question::WhichInZip(zip, _)) = messages.question.take() {
                    self.pause_for(Command::OpenInZip(zip, path));
                }
            }
            Action::Reconnect if client.is_cut_off() => client.reconnect(),
            Action::Reconnect => {}
            // The far end keeps its autosave, and offers it next time.
            Action::Quit if client.is_cut_off() => self.quit(),
            Action::Quit if client.has_unsaved_work() || pointer.has_pending_strokes() => {
                messages.question = Some(Question::Quit)
            }
            Action::Quit => self.quit(),
            Action::QuitWhenSaved => self.perform_now(Action::Quit, seen),
        }
    }

    /// Says whether the board cannot be reached, and tells the user if so.
    pub fn refuse_if_cut_off(&mut self) -> bool {
        self.client.is_cut_off().then(|| self.messages.tell("The board cannot be reached. Reconnect first.")).is_some()
    }

    fn point(&mut self, seen: Camera, gesture: impl FnOnce(&mut Pointer, &mut Context<'_>) -> Result<()>) {
        let Self { viewport, pointer, selection, settings, client, messages, .. } = self;
        let mut context = Context { viewport, seen, settings: &settings.current, selection, client };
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

    /// A running board would advance the rest as well.
    fn advance_part(&mut self, command: fn(Rect) -> Command) {
        if self.selection.area.is_some() {
            self.set_running(false);
        }
        self.with_selection(command);
    }

    /// Each runs at a speed that suits it, but for the empty board, where what is drawn would die at once.
    fn begin(&mut self, first: FirstBoard) {
        let library = |name: &str| Source::Library(name.to_owned());
        let (source, speed) = match first {
            FirstBoard::Soup(side) => {
                let soup = Soup { seed: Soup::fresh_seed(), density: Density::HALF };
                (Source::Fresh(Topology::torus(side, side), Some(soup)), Speed::Paced(7))
            }
            FirstBoard::Gun => (library("gosper-glider-gun"), Speed::DEFAULT),
            FirstBoard::Growth => (library("puffer-train"), Speed::Paced(6)),
            FirstBoard::Empty => (Source::Fresh(Topology::Plane, None), Speed::DEFAULT),
        };
        self.messages.welcome = None;
        self.pause_for(Command::Open(source));
        self.set_speed(speed);
        match first {
            FirstBoard::Empty => return self.pointer.tool = Tool::Draw,
            FirstBoard::Gun | FirstBoard::Growth => self.follow(None),
            FirstBoard::Soup(_) => {}
        }
        self.set_running(true);
    }

    fn follow(&mut self, area: Option<Rect>) {
        self.viewport.expect_course();
        self.send(Command::FindCourse(area));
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
                let Status { topology, rule, .. } = *self.status();
                let name = format!("life.{}.gz", Format::lossless_for(rule, topology).extension());
                self.perform(Action::Save(FileName(name.into(), Side::Near)));
            }
            (Some(Question::Restore), true) => {
                self.messages.welcome = None;
                self.pause_for(Command::RestoreAutosave(true));
            }
            (Some(Question::Restore), false) => self.send(Command::RestoreAutosave(false)),
            (Some(Question::Replace(source)), true) => self.pause_for(Command::Open(source)),
            (Some(Question::Quit), true) => self.quit(),
            _ => {}
        }
    }
}
