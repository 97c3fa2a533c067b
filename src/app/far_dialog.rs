//! Choosing a file on the machine that the board is on, which the system's dialog cannot show.

use egui::{Id, Key, Label, Modal, RichText, ScrollArea, TextEdit, Ui};

use super::panels::{menu_height, show_error};
use crate::error::Error;
use crate::platform::{Choice, FileJob};
use crate::session::protocol::{Browsed, Found};
use crate::workbench::{Action, Workbench};

pub struct FarDialog {
    pub job: FileJob,
    /// The folder that is shown, and the names in it.
    pub folder: String,
    names: Vec<String>,
    typed: String,
    /// What has been asked about, until the answer comes.
    asked: Option<Asked>,
    problem: Option<Error>,
    /// A file that exists, which must be confirmed twice.
    to_replace: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Asked {
    /// Only to list it. What is being typed stays.
    Folder,
    Name,
}

impl FarDialog {
    pub fn new(job: FileJob, folder: String, workbench: &mut Workbench) -> Self {
        let (names, typed, asked, problem, to_replace) = Default::default();
        let mut dialog = Self { job, folder, names, typed, asked, problem, to_replace };
        dialog.ask(Asked::Folder, String::new(), workbench);
        dialog
    }

    fn ask(&mut self, asked: Asked, name: String, workbench: &mut Workbench) {
        (self.asked, self.problem) = (Some(asked), None);
        workbench.perform(Action::Browse { folder: self.folder.clone(), name });
    }

    /// Returns the path, if this settles the choice.
    fn take_answer(&mut self, workbench: &mut Workbench) -> Option<String> {
        let answer = workbench.latest().browsed.clone()?;
        let asked = self.asked.take()?;
        let Browsed { path, found } = answer.map_err(|report| self.problem = Some(Error::from_report(report))).ok()?;
        let completed = self.job.completed(path.clone().into()).to_string_lossy().into_owned();
        match found {
            Found::Folder(names) => {
                (self.folder, self.names, self.to_replace) = (path, names, None);
                self.typed.retain(|_| asked == Asked::Folder);
            }
            _ if asked == Asked::Folder || path.ends_with('/') => {
                self.problem = Some(Error::input(format!("there is no folder {path}")))
            }
            Found::Nothing if self.job == FileJob::Open => {
                self.problem = Some(Error::input(format!("there is no file {path}")))
            }
            _ if completed != path => self.ask(Asked::Name, completed, workbench),
            Found::File if self.job != FileJob::Open && self.to_replace.replace(path.clone()) != Some(path.clone()) => {
            }
            _ => return Some(path),
        }
        None
    }

    pub fn show(mut self, ui: &Ui, host: &str, workbench: &mut Workbench) -> Choice<Self> {
        if let Some(path) = self.take_answer(workbench) {
            return Choice::Chosen(path.into());
        }
        let modal = Modal::new(Id::unique("far file")).show(ui.ctx(), |ui| {
            ui.set_width((ui.ctx().content_rect().width() - 48.0).min(480.0));
            ui.add(Label::new(RichText::new(self.job.title(Some(host))).heading()).wrap());
            ui.add(Label::new(RichText::new(&self.folder).weak()).truncate());
            self.show_names(ui, workbench);
            let field = ui
                .add(TextEdit::singleline(&mut self.typed).hint_text("A name or a path").desired_width(f32::INFINITY));
            field.request_focus();
            self.to_replace.take_if(|_| field.changed());
            if let Some(path) = &self.to_replace {
                ui.colored_label(ui.visuals().warn_fg_color, format!("{path} exists. Confirm again to replace it."));
            }
            self.problem.iter().for_each(|problem| show_error(ui, problem));
            let verb = if self.job == FileJob::Open { "Open" } else { "Save" };
            ui.horizontal(|ui| (ui.button(verb).clicked(), ui.button("Cancel").clicked())).inner
        });
        let (is_confirmed, is_cancelled) = modal.inner;
        if is_cancelled || modal.should_close() {
            return Choice::Closed;
        }
        let is_confirmed = is_confirmed || ui.input(|input| input.key_pressed(Key::Enter));
        if is_confirmed && !self.typed.trim().is_empty() && self.asked != Some(Asked::Name) {
            self.ask(Asked::Name, self.typed.trim().to_owned(), workbench);
        }
        Choice::StillOpen(self)
    }

    /// A click goes into a folder, or puts a file's name in the field.
    fn show_names(&mut self, ui: &mut Ui, workbench: &mut Workbench) {
        let (row_height, mut clicked) = (ui.spacing().interact_size.y, None);
        let height = (menu_height(ui) - 120.0).clamp(row_height, 260.0);
        let area = ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
        area.max_height(height).min_scrolled_height(height).show_rows(
            ui,
            row_height,
            self.names.len() + 1,
            |ui, rows| {
                for name in rows.map(|row| row.checked_sub(1).map_or("../", |index| &self.names[index])) {
                    if ui.add(egui::Button::selectable(name == self.typed, name).truncate()).clicked() {
                        clicked = Some(name.to_owned());
                    }
                }
            },
        );
        match clicked {
            Some(name) if name.ends_with('/') => self.ask(Asked::Folder, name, workbench),
            Some(name) => (self.typed, self.to_replace) = (name, None),
            None => {}
        }
    }
}
