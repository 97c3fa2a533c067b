//! Everything in the window but the board's own pixels: the layout, and the flow of one frame.

use std::path::PathBuf;

use egui::{CentralPanel, Frame, Panel, Ui};

use super::canvas::Canvas;
use super::dialogs::Dialogs;
use super::intent::Intent;
use super::overlay::Overlay;
use super::panels::{self, Controls, SidePanels};
use super::{bindings, style};
use crate::platform::{self, FileJob, Summary};
use crate::render::Theme;
use crate::session::Waker;
use crate::session::protocol::{Source, Status};
use crate::workbench::{Action, Workbench};

pub struct Interface {
    pub workbench: Workbench,
    pub canvas: Canvas,
    /// Whether the system can drop files on the window.
    pub takes_dropped_files: bool,
    /// The name of the adapter that draws the window.
    adapter: Option<String>,
    waker: Waker,
    overlay: Overlay,
    side: SidePanels,
    dialogs: Dialogs,
    /// The theme that egui's style was last set for, and whether the window was narrow.
    styled: Option<(Theme, bool)>,
}

impl Interface {
    /// At this width in points and below, the controls fold into a bar at the bottom.
    const NARROW: f32 = 640.0;

    pub fn new(workbench: Workbench, waker: Waker) -> Self {
        Self {
            workbench,
            takes_dropped_files: true,
            adapter: None,
            waker,
            canvas: Canvas::default(),
            overlay: Overlay::default(),
            side: SidePanels::default(),
            dialogs: Dialogs::default(),
            styled: None,
        }
    }

    pub fn title(&self) -> String {
        let status = self.workbench.status();
        let name = status.name.as_deref().map(|name| format!("{} – ", crate::text::excerpt(name))).unwrap_or_default();
        format!("{}{name}Teralife", if status.has_unsaved_work { "* " } else { "" })
    }

    pub fn summary(&self) -> Summary {
        let Status { has_unsaved_work, is_autosaved, later_edits, .. } = *self.workbench.status();
        let is_all_kept = is_autosaved && later_edits == 0 && !self.workbench.pointer.has_pending_strokes();
        let (title, description, view) = (self.title(), self.description(), self.workbench.viewport.camera.to_text());
        Summary { title, description, view, would_lose_work: has_unsaved_work && !is_all_kept }
    }

    /// What the window shows, in words, for a screen reader.
    fn description(&self) -> String {
        let workbench = &self.workbench;
        let Status { generation, population, engine, is_autosaved, is_autosave_due, .. } = workbench.status();
        let paused = if workbench.is_settled() && (*is_autosaved || !is_autosave_due) { "Paused" } else { "Working" };
        let state = if workbench.is_running() { "Running" } else { paused };
        let is_measuring = workbench.latest().comparison.as_ref().is_some_and(|standing| standing.done < 1.0);
        let mut text = format!("{state} at generation {generation}, population {population}, on the {engine} engine.");
        text.extend(workbench.latest().connection.iter().map(|it| format!(" On {}.", panels::connection_in_words(it))));
        text.extend(workbench.status().recorded.map(|_| " Recording."));
        text.extend(is_measuring.then_some(" Measuring the engines."));
        text.extend(workbench.messages.list().iter().flat_map(|message| [" ", &message.text]));
        text
    }

    /// A new device comes with a new egui context, so the textures and the style must be made again. Fingers
    /// may have lifted while there was none.
    pub fn use_new_device(&mut self, adapter: &str) {
        (self.overlay, self.styled, self.adapter) = (Overlay::default(), None, Some(adapter.to_owned()));
        self.canvas = Canvas::default();
        self.workbench.perform(Action::AbandonDrag);
        self.workbench.viewport.use_new_device();
    }

    /// Takes the keys that have bindings, and files dropped on the window.
    fn take_keys(&self, ui: &Ui) -> Vec<Intent> {
        let dropped = ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned()));
        let open = |path: PathBuf| {
            if path.is_dir() { Intent::ShowFolder(path) } else { Action::Open(Source::File(path.into())).into() }
        };
        let mut intents = Vec::from_iter(dropped.map(open));
        let egui_has_keys = ui.ctx().text_edit_focused() || egui::Popup::is_any_open(ui.ctx());
        if !egui_has_keys && !self.dialogs.is_open() && self.workbench.messages.question.is_none() {
            let system = ui.ctx().os();
            ui.input_mut(|input| {
                input.events.retain(|event| {
                    // A slow frame can bring both a key that opens a dialog and the keys that answer it.
                    let is_for_dialog = matches!(intents.last(), Some(Intent::ChooseFile(_) | Intent::Record));
                    is_for_dialog || bindings::intent(event, system).map(|intent| intents.push(intent)).is_none()
                })
            });
            // Tab and the arrow keys have bindings, so they must not also move the focus among the buttons.
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        intents
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (is_narrow, had_menu) = (ui.available_width() <= Self::NARROW, egui::Popup::is_any_open(ui.ctx()));
        let theme = self.workbench.settings.current.theme;
        if self.styled.replace((theme, is_narrow)) != Some((theme, is_narrow)) {
            style::apply(ui.ctx(), theme, is_narrow);
        }
        self.workbench.receive();
        panels::dismiss_welcome(ui, &mut self.workbench);
        self.carry_out(ui, self.take_keys(ui));
        let (is_touched, takes_dropped_files) = (self.canvas.is_touched, self.takes_dropped_files);
        let mut controls = Controls {
            workbench: &mut self.workbench,
            intents: Vec::new(),
            is_narrow,
            is_touched,
            takes_dropped_files,
        };

        let bars = [Panel::top("toolbar"), Panel::bottom("status")];
        let [toolbar, status] = if is_narrow { [Panel::bottom("toolbar"), Panel::top("status")] } else { bars };
        let padded = Frame::side_top_panel(ui.style()).inner_margin(6);
        toolbar.frame(padded).show(ui, |ui| panels::toolbar(ui, &mut controls, self.side.tab));
        status.show(ui, |ui| panels::status(ui, &controls, self.canvas.pointer_cell, self.adapter.as_deref()));
        self.side.show(ui, &mut controls);
        CentralPanel::no_frame().show(ui, |ui| {
            self.canvas.take_input(ui, controls.workbench, had_menu);
            self.overlay.show(ui, &self.canvas, &mut controls);
        });
        self.dialogs.show(ui, &mut controls);

        // One finger of a pinch may have rested on a button.
        let intents = if self.canvas.was_pinched { Vec::new() } else { controls.intents };
        self.carry_out(ui, intents);
        self.workbench.for_window.copied.take().into_iter().for_each(|text| ui.ctx().copy_text(text));
        self.workbench.finish_frame();
        if self.workbench.viewport.is_gliding() {
            ui.ctx().request_repaint();
        }
    }

    fn carry_out(&mut self, ui: &Ui, intents: Vec<Intent>) {
        for intent in intents {
            match intent {
                Intent::Do(action) => self.workbench.perform(action),
                Intent::Toggle(tab) => self.side.toggle(tab),
                Intent::ChooseFile(FileJob::Open | FileJob::Save | FileJob::Picture) | Intent::Record
                    if self.workbench.refuse_if_cut_off() => {}
                Intent::ChooseFile(job) => self.dialogs.choose_file(job, &mut self.workbench, self.waker.clone()),
                Intent::ChooseFarFile(job) => self.dialogs.choose_far_file(job, &mut self.workbench),
                Intent::Record if self.workbench.status().recorded.is_some() => {
                    self.workbench.perform(Action::StopRecording)
                }
                Intent::Record => self.dialogs.choose_file(FileJob::Film, &mut self.workbench, self.waker.clone()),
                Intent::GoTo => self.side.ask_for_cell(),
                Intent::ShowFolder(path) => self.side.show_folder(path, &mut self.workbench),
                Intent::Paste => ui.ctx().send_viewport_cmd(egui::ViewportCommand::RequestPaste),
                Intent::Share => {
                    self.workbench.perform(Action::Share(platform::window::page_address().unwrap_or_default()))
                }
            }
            ui.ctx().request_repaint();
        }
    }
}
