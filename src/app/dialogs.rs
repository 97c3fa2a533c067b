//! The modal dialogs.

use egui::{Id, Modal, Response, Ui};

use super::{chooser::Chooser, panels::Controls};
use crate::{
    text::grouped,
    workbench::{Action, Question, Workbench},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileJob {
    Open,
    Save,
    Picture,
    Gif,
}

#[derive(Default)]
pub struct Dialogs {
    file: Option<Chooser>,
    /// What the user was doing when they stopped to save.
    after_saving: Option<Action>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    pub fn ask(&mut self, job: FileJob, workbench: &Workbench) {
        self.file = Some(Chooser::new(job, workbench));
    }

    pub fn show(&mut self, ui: &Ui, controls: &mut Controls<'_>) {
        if let Some(chooser) = self.file.take() {
            let sent = controls.intents.len();
            self.file = chooser.show(ui, controls);
            let resumed = self.after_saving.take_if(|_| self.file.is_none());
            if let Some(action) = resumed.filter(|_| controls.intents.len() > sent) {
                controls.send(action);
            }
        }
        if let Some(question) = controls.workbench.question.clone() {
            self.after_saving = ask(ui, &question, controls);
        }
    }
}

/// Returns what to carry on with, if the user chose to save first.
fn ask(ui: &Ui, question: &Question, controls: &mut Controls<'_>) -> Option<Action> {
    let (text, yes, no) = match question {
        Question::CutOff { cells, .. } => (
            format!("{} live cells lie outside the new size. Undo can bring them back.", grouped(*cells)),
            "Cut them off",
            "Cancel",
        ),
        #[cfg(target_family = "wasm")]
        Question::Download => ("This board is too large for a link.".to_owned(), "Download it instead", "Cancel"),
        #[cfg(not(target_family = "wasm"))]
        Question::Restore(_) => {
            ("Teralife ended last time with work that was not saved.".to_owned(), "Restore it", "Delete it")
        }
        Question::Replace(_) => {
            ("The board has changes that are not saved.".to_owned(), "Open without saving", "Cancel")
        }
        Question::Quit => ("The board has changes that are not saved.".to_owned(), "Quit without saving", "Cancel"),
    };
    let (mut resumed, interrupted) = match question {
        Question::Quit => (None, Some(Action::Quit)),
        Question::Replace(source) => (None, Some(Action::Open(source.clone()))),
        _ => (None, None),
    };
    let modal = Modal::new(Id::unique("question")).show(ui.ctx(), |ui| {
        ui.label(text);
        ui.horizontal_wrapped(|ui| {
            let save = interrupted.is_some().then(|| ui.button("Save…"));
            if save.as_ref().is_some_and(Response::clicked) {
                resumed = interrupted;
                controls.send(Action::Answer(false));
                controls.send(super::bindings::Intent::Ask(FileJob::Save));
            }
            let yes = ui.button(yes);
            // Enter takes the first button, which never loses anything for good.
            if ui.memory(|memory| memory.focused().is_none()) {
                save.as_ref().unwrap_or(&yes).request_focus();
            }
            controls.attach(yes, Action::Answer(true));
            controls.button(ui, no, Action::Answer(false));
        });
    });
    // Dismissing is not answering: an autosave stays for next time.
    if modal.should_close() {
        controls.workbench.question = None;
    }
    resumed
}
