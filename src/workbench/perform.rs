//! What each action does.

use super::{
    Action, Floating, Question, Seek, SelectionEdit, Source, Workbench, autosave, command::Command,
    comparison::Comparison, op::Op,
};
use crate::{
    engine::EngineKind,
    world::{Density, Edit, Paint, Rect, Soup, Topology},
};

impl Workbench {
    /// An action that could act on a selection or a pattern that the worker is still changing waits for it.
    pub fn perform(&mut self, action: Action) {
        let is_immediate = matches!(action, Action::Pan(_) | Action::Zoom(..) | Action::LookAt(_) | Action::Fit);
        if is_immediate || self.status.commands_done >= self.awaited && self.deferred.is_empty() {
            return self.carry_out(action);
        }
        match action {
            Action::Escape if self.status.busy.is_some() => {
                self.deferred.clear();
                self.link.cancel();
            }
            action => self.deferred.push_back(action),
        }
    }

    /// Sends a command whose answer the next action may depend on.
    pub(super) fn send_and_await(&mut self, command: Command) {
        self.link.send(command);
        self.awaited = self.link.sent();
    }

    pub(super) fn carry_out(&mut self, action: Action) {
        let has_steps = self.status.topology == Topology::Plane
            && matches!(self.status.choice, EngineKind::Auto | EngineKind::HashLife);
        match action {
            Action::ToggleRun => self.set_running(!self.is_running),
            Action::Step => self.pause_for(Command::Advance(1)),
            Action::Leap => self.pause_for(Command::Advance(1 << self.status.step)),
            Action::Faster => self.carry_out(Action::SetSpeed(self.speed.faster(has_steps))),
            Action::Slower => self.carry_out(Action::SetSpeed(self.speed.slower(has_steps))),
            Action::SetSpeed(speed) => {
                self.speed = speed;
                self.link.send(Command::Speed(speed));
            }
            Action::Seek(seek) => {
                // History does not keep the selection, which may have moved with the cells.
                self.selection = self.selection.filter(|_| !matches!(seek, Seek::Undo | Seek::Redo));
                self.pause_for(Command::Seek(seek));
            }
            Action::Escape if self.floating.is_some() => self.floating = None,
            Action::Escape if self.is_running || !self.is_settled() => {
                self.link.cancel();
                self.set_running(false);
            }
            Action::Escape | Action::Deselect => self.selection = None,

            Action::Press(pixel) => self.press(pixel),
            Action::Drag(pixel) => self.drag_to(pixel),
            Action::Release => self.release(),
            Action::AbandonDrag => self.abandon_drag(),
            Action::SetTool(tool) => (self.tool, self.floating) = (tool, None),

            Action::Pan(pixels) => self.camera.pan(pixels),
            Action::Zoom(factor, pixel) => {
                self.camera.zoom(factor, pixel.unwrap_or(self.camera.size.map(|side| f64::from(side) / 2.0)))
            }
            Action::Fit => self.show(self.status.topology.area().or(self.status.bounds)),
            Action::FitSelection => self.show(self.selection.or(self.status.bounds)),
            Action::LookAt(cell) => self.camera.look_at(Rect::cell(cell)),

            Action::SelectAll => self.send_and_await(Command::SelectAll),
            Action::Selection(edit) => {
                let paint = match edit {
                    SelectionEdit::Clear => Paint::Fill(false),
                    SelectionEdit::Invert => Paint::Invert,
                    SelectionEdit::Randomise => Paint::Soup(self.fresh_soup()),
                };
                self.with_selection(|area| Command::Apply {
                    ops: vec![Op::Edit(Edit { area, paint })],
                    continues: false,
                });
            }
            Action::Transform(transform) => match self.floating.clone() {
                Some(floating) => self.send_and_await(Command::TransformFloating(floating, transform)),
                None => self.with_selection(|area| Command::Transform { area, transform }),
            },
            Action::Copy => self.with_selection(|area| Command::Copy { area, cuts: false }),
            Action::Cut => self.with_selection(|area| Command::Copy { area, cuts: true }),
            Action::Paste(text) => self.send_and_await(Command::Paste(text)),
            Action::Pick(entry) => {
                let pattern = entry.pattern();
                self.floating = Some(Floating {
                    cells: pattern.cells,
                    rule: pattern.rule.filter(|&rule| rule != self.status.rule),
                });
            }
            Action::Identify => self.link.send(Command::Identify(self.selection)),

            Action::Clear => self.pause_for(Command::Restart(None)),
            Action::Randomise => self.link.send(Command::Restart(Some(self.fresh_soup()))),
            Action::Reshape(topology) => self.link.send(Command::Reshape { topology, may_cut: false }),
            Action::SetRule(rule) => {
                self.floating.iter_mut().for_each(|floating| floating.rule = floating.rule.filter(|&own| own != rule));
                self.link.send(Command::Apply { ops: vec![Op::Rule(rule)], continues: false });
            }
            Action::SetEngine(engine) => self.link.send(Command::Engine(engine)),

            Action::Open(source) if self.status.has_unsaved_work => self.question = Some(Question::Replace(source)),
            Action::Open(source) => self.pause_for(Command::Open(source)),
            Action::Save(path) => self.send_and_await(Command::Save(path)),
            Action::SavePicture(path) => self.link.send(Command::Picture(path, self.scene())),
            Action::RecordGif(path) => {
                self.pause_for(Command::Gif { path, scene: self.scene(), stride: 1 << self.status.step })
            }
            #[cfg(target_family = "wasm")]
            Action::Share => self.link.send(Command::Share),
            Action::Compare => {
                self.comparison = Some(Comparison::begin(&self.resources, self.status.rule, self.link.waker()))
            }
            Action::StopComparing => self.comparison.iter().for_each(Comparison::stop),
            Action::Answer(yes) => self.answer(yes),
            Action::Quit if self.status.has_unsaved_work || !self.echoes.is_empty() => {
                self.question = Some(Question::Quit)
            }
            Action::Quit => self.quit(),
        }
    }

    pub(super) fn set_running(&mut self, is_running: bool) {
        self.is_running = is_running;
        self.link.send(Command::Run(is_running));
    }

    fn pause_for(&mut self, command: Command) {
        self.set_running(false);
        self.link.send(command);
    }

    fn with_selection(&mut self, command: impl FnOnce(Rect) -> Command) {
        match self.selection {
            Some(area) => self.send_and_await(command(area)),
            None => self.tell("Nothing is selected. Drag with the Select tool first."),
        }
    }

    pub(super) fn fresh_soup(&self) -> Soup {
        Soup { seed: Soup::fresh_seed(), density: Density::new(self.settings.density).unwrap_or(Density::HALF) }
    }

    fn quit(&mut self) {
        self.link.allow_discard();
        self.exit = Some(Ok(()));
    }

    fn answer(&mut self, yes: bool) {
        match (self.question.take(), yes) {
            (Some(Question::CutOff { topology, .. }), true) => {
                self.link.send(Command::Reshape { topology, may_cut: true })
            }
            #[cfg(target_family = "wasm")]
            (Some(Question::Download), true) => {
                let name = if self.status.topology == Topology::Plane { "life.mc.gz" } else { "life.pbm.gz" };
                self.perform(Action::Save(name.into()));
            }
            #[cfg(not(target_family = "wasm"))]
            (Some(Question::Restore(path)), true) => self.pause_for(Command::Open(Source::Autosave(path))),
            #[cfg(not(target_family = "wasm"))]
            (Some(Question::Restore(path)), false) => autosave::remove(&path),
            (Some(Question::Replace(source)), true) => self.pause_for(Command::Open(source)),
            (Some(Question::Quit), true) => self.quit(),
            _ => {}
        }
    }
}
