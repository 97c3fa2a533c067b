//! The modal dialogs.

use egui::{Id, Modal, Response, Ui};

use super::far_dialog::FarDialog;
use super::intent::Intent;
use super::panels::{Controls, ZipList};
use crate::platform::{Choice, FileJob, chooser::Chooser};
use crate::session::Waker;
use crate::session::protocol::{FileName, Side, Source};
use crate::text::grouped;
use crate::workbench::{Action, Question, Workbench};

#[derive(Default)]
pub struct Dialogs {
    file: Option<(FileJob, Chooser)>,
    far_file: Option<FarDialog>,
    /// The far machine's folder that was shown last.
    far_folder: String,
    /// The action that the user put off in order to save first.
    after_saving: Option<Action>,
    zip_list: ZipList,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.file.is_some() || self.far_file.is_some()
    }

    pub fn choose_file(&mut self, job: FileJob, workbench: &mut Workbench, waker: Waker) {
        if self.refuse_second(workbench) {
            return;
        }
        let job = suited(job, workbench);
        let title = job.title(workbench.latest().connection.as_ref().map(|_| "this computer"));
        let folder = workbench.settings.current.recent_files.first().and_then(|path| path.parent());
        self.file = Some((job, Chooser::new(job, title, folder, move || waker())));
    }

    pub fn choose_far_file(&mut self, job: FileJob, workbench: &mut Workbench) {
        if !self.refuse_second(workbench) {
            self.far_file = Some(FarDialog::new(suited(job, workbench), self.far_folder.clone(), workbench));
        }
    }

    /// The system's dialog does not block the window's menus, and what is chosen in it must not be lost.
    fn refuse_second(&mut self, workbench: &mut Workbench) -> bool {
        if self.is_open() {
            self.after_saving = None;
            workbench.messages.tell("A file dialog is already open. Finish with that one first.");
        }
        self.is_open()
    }

    fn show_far_file(&mut self, ui: &Ui, controls: &mut Controls<'_>) {
        let connection = controls.workbench.latest().connection.clone().filter(|it| it.takes_commands());
        let Some((dialog, connection)) = self.far_file.take().zip(connection) else { return };
        let job = dialog.job;
        self.far_folder.clone_from(&dialog.folder);
        match dialog.show(ui, &connection.host, controls.workbench) {
            Choice::StillOpen(dialog) => self.far_file = Some(dialog),
            Choice::Chosen(path) => {
                path.parent().inspect(|folder| self.far_folder = folder.to_string_lossy().into_owned());
                let name = FileName::on(Side::Far, path);
                controls.send(if job == FileJob::Open { Action::Open(Source::File(name)) } else { Action::Save(name) });
                self.after_saving.take().into_iter().for_each(|action| controls.send(action));
            }
            Choice::Closed => {}
        }
    }

    pub fn show(&mut self, ui: &Ui, controls: &mut Controls<'_>) {
        // What was to follow a save must not happen without it, or after some later choice.
        if !self.is_open() || controls.workbench.is_cut_off() {
            self.after_saving = None;
        }
        match self.file.take().map(|(job, chooser)| (job, chooser.show(ui))) {
            Some((job, Choice::StillOpen(chooser))) => self.file = Some((job, chooser)),
            Some((job, Choice::Chosen(path))) => {
                controls.send(match job {
                    FileJob::Open => Action::Open(Source::File(path.into())).into(),
                    FileJob::Save | FileJob::SaveStates => Action::Save(path.into()).into(),
                    FileJob::Picture => Action::SavePicture(path.into()).into(),
                    FileJob::Film => Action::Record(path.into()).into(),
                    FileJob::Folder => Intent::ShowFolder(path),
                });
                self.after_saving.take().into_iter().for_each(|action| controls.send(action));
            }
            Some((_, Choice::Closed)) | None => {}
        }
        self.show_far_file(ui, controls);
        if let Some(question) = controls.workbench.messages.question.clone() {
            self.after_saving = show_question(ui, &question, &mut self.zip_list, controls);
        } else {
            self.zip_list = ZipList::default();
        }
    }
}

fn suited(job: FileJob, workbench: &Workbench) -> FileJob {
    if job == FileJob::Save && workbench.status().rule.states() > 2 { FileJob::SaveStates } else { job }
}

/// If the user chooses to save first, returns the action to perform after saving.
fn show_question(ui: &Ui, question: &Question, zip_list: &mut ZipList, controls: &mut Controls<'_>) -> Option<Action> {
    const UNSAVED: &str = "The board has changes that are not saved.";
    let (text, yes, after_saving) = match question {
        Question::CutOff { cells, .. } => {
            let text = format!("{} live cells lie outside the new size. Undo can bring them back.", grouped(*cells));
            (text, "Cut them off", None)
        }
        Question::Download => ("This board is too large for a link.".into(), "Download it instead", None),
        Question::Restore => ("Teralife ended suddenly last time, and its board was kept.".into(), "Restore it", None),
        Question::Replace(source) => (UNSAVED.into(), "Open without saving", Some(Action::Open(source.clone()))),
        Question::Quit => (UNSAVED.into(), "Quit without saving", Some(Action::QuitWhenSaved)),
        Question::WhichInZip(_, paths) => {
            modal(ui, controls, |ui, controls| zip_list.show(ui, paths, controls));
            return None;
        }
    };
    let no = if *question == Question::Restore { "Delete it" } else { "Cancel" };
    let saves_first = modal(ui, controls, |ui, controls| {
        ui.label(text);
        ui.horizontal_wrapped(|ui| {
            let save = after_saving.is_some().then(|| ui.button("Save…"));
            let connection = controls.workbench.latest().connection.as_ref().filter(|_| save.is_some());
            let saves_far = connection.is_some_and(|it| ui.button(format!("Save on {}…", it.host)).clicked());
            let saves_first = saves_far || save.as_ref().is_some_and(Response::clicked);
            if saves_first {
                controls.send(Action::Answer(false));
                controls.send(if saves_far { Intent::ChooseFarFile } else { Intent::ChooseFile }(FileJob::Save));
            }
            let yes = ui.button(yes);
            // The first button gets the focus, so that Enter presses it. It never loses work beyond recovery.
            if ui.memory(|memory| memory.focused().is_none()) {
                save.as_ref().unwrap_or(&yes).request_focus();
            }
            controls.attach(yes, Action::Answer(true));
            controls.button(ui, no, Action::Answer(false));
            saves_first
        })
        .inner
    });
    after_saving.filter(|_| saves_first)
}

/// The dialog of the open question.
fn modal<T>(ui: &Ui, controls: &mut Controls<'_>, contents: impl FnOnce(&mut Ui, &mut Controls<'_>) -> T) -> T {
    let modal = Modal::new(Id::unique("question")).show(ui.ctx(), |ui| {
        ui.set_max_width((ui.ctx().content_rect().width() - 48.0).min(480.0));
        contents(ui, controls)
    });
    // Closing the dialog sends no answer, since "no" would delete an autosave.
    if modal.should_close() {
        controls.workbench.messages.question = None;
    }
    modal.inner
}
