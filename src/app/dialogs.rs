//! The modal dialogs.

use egui::{Id, Modal, Response, Ui};

use super::{intent::Intent, panels::Controls};
use crate::{
    platform::{Choice, FileJob, chooser::Chooser},
    session::{Waker, protocol::Source},
    text::grouped,
    workbench::{Action, Question, Workbench},
};

#[derive(Default)]
pub struct Dialogs {
    file: Option<(FileJob, Chooser)>,
    /// What the user was doing when they stopped to save.
    after_saving: Option<Action>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    pub fn ask(&mut self, job: FileJob, workbench: &Workbench, waker: Waker) {
        let folder = workbench.settings.current.recent_files.first().and_then(|path| path.parent());
        self.file = Some((job, Chooser::new(job, folder, move || waker())));
    }

    pub fn show(&mut self, ui: &Ui, controls: &mut Controls<'_>) {
        match self.file.take().map(|(job, chooser)| (job, chooser.show(ui))) {
            Some((job, Choice::StillOpen(chooser))) => self.file = Some((job, chooser)),
            Some((job, Choice::Chosen(path))) => {
                controls.send(match job {
                    FileJob::Open => Action::Open(Source::File(path.into())),
                    FileJob::Save => Action::Save(path.into()),
                    FileJob::Picture => Action::SavePicture(path.into()),
                    FileJob::Gif => Action::RecordGif(path.into()),
                });
                self.after_saving.take().into_iter().for_each(|action| controls.send(action));
            }
            Some((_, Choice::Closed)) => self.after_saving = None,
            None => {}
        }
        if let Some(question) = controls.workbench.messages.question.clone() {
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
        Question::Download => ("This board is too large for a link.".to_owned(), "Download it instead", "Cancel"),
        Question::Restore => {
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
                controls.send(Intent::Ask(FileJob::Save));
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
        controls.workbench.messages.question = None;
    }
    resumed
}
