//! Questions, and choosing files.

use std::{
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use egui::{Id, Key, Modal, Ui};

use super::panels::Controls;
use crate::{
    task::Task,
    text::grouped,
    workbench::{Action, Question, Source, Workbench},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileJob {
    Open,
    Save,
    Picture,
    Gif,
}

impl FileJob {
    /// Its title, and the extensions that it writes, with the default first.
    fn describe(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Open => ("Open a pattern", &[]),
            Self::Save => ("Save as .rle, .mc, .pbm or .cells", &["rle", "mc", "pbm", "cells", "gz"]),
            Self::Picture => ("Save the view as a PNG", &["png"]),
            Self::Gif => ("Record a GIF", &["gif"]),
        }
    }

    fn completed(self, mut path: PathBuf) -> PathBuf {
        if let (None, Some(extension)) = (path.extension(), self.describe().1.first()) {
            path.set_extension(extension);
        }
        path
    }

    fn action(self, path: PathBuf) -> Action {
        match self {
            Self::Open => Action::Open(Source::File(path)),
            Self::Save => Action::Save(path),
            Self::Picture => Action::SavePicture(path),
            Self::Gif => Action::RecordGif(path),
        }
    }
}

enum Chooser {
    /// The system's dialog, and when it was asked for.
    System(Receiver<Option<PathBuf>>, Instant),
    /// For desktops that have none. A path that is taken must be entered twice.
    Typed { text: String, is_replacing: bool },
}

#[derive(Default)]
pub struct Dialogs {
    file: Option<(FileJob, Chooser)>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    pub fn ask(&mut self, job: FileJob, workbench: &Workbench) {
        let ((title, extensions), (sender, receiver), waker) = (job.describe(), mpsc::channel(), workbench.waker());
        let mut dialog = rfd::AsyncFileDialog::new().set_title(title);
        if let Some(folder) = workbench.settings.recent_files.first().and_then(|path| path.parent()) {
            dialog = dialog.set_directory(folder);
        }
        let choice: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match extensions.first() {
            Some(extension) => {
                Box::pin(dialog.add_filter(title, extensions).set_file_name(format!("life.{extension}")).save_file())
            }
            None => Box::pin(dialog.pick_file()),
        };
        Task::spawn(async move || {
            sender.send(choice.await.map(|file| file.path().to_owned())).ok();
            waker();
        });
        self.file = Some((job, Chooser::System(receiver, Instant::now())));
    }

    pub fn show(&mut self, ui: &Ui, controls: &mut Controls<'_>) {
        self.file = self.file.take().and_then(|(job, chooser)| Some((job, choose(ui, job, chooser, controls)?)));
        if let Some(question) = controls.workbench.question.clone() {
            ask(ui, &question, controls);
        }
    }
}

/// Returns the chooser while it is still open.
fn choose(ui: &Ui, job: FileJob, chooser: Chooser, controls: &mut Controls<'_>) -> Option<Chooser> {
    let typed = |text: String, is_replacing: bool| {
        ui.ctx().request_repaint();
        Some(Chooser::Typed { text, is_replacing })
    };
    let (mut text, mut is_replacing) = match chooser {
        Chooser::Typed { text, is_replacing } => (text, is_replacing),
        Chooser::System(ref receiver, asked) => {
            return match receiver.try_recv() {
                Err(mpsc::TryRecvError::Empty) => Some(chooser),
                // The dialog has not asked about replacing a file whose extension we added.
                Ok(Some(path)) if job.completed(path.clone()) != path && job.completed(path.clone()).exists() => {
                    typed(job.completed(path).to_string_lossy().into_owned(), true)
                }
                Ok(Some(path)) => {
                    controls.send(job.action(job.completed(path)));
                    None
                }
                // Nobody cancels that fast: the system has no dialog to show.
                _ if asked.elapsed() < Duration::from_millis(700) => typed(String::new(), false),
                _ => None,
            };
        }
    };
    let modal = Modal::new(Id::unique("file")).show(ui.ctx(), |ui| {
        ui.heading(job.describe().0);
        let field = ui.add(egui::TextEdit::singleline(&mut text).hint_text("The file's path"));
        field.request_focus();
        is_replacing &= !field.changed();
        if is_replacing {
            ui.colored_label(ui.visuals().warn_fg_color, "That file exists. Confirm again to replace it.");
        }
        let (confirmed, cancelled) =
            ui.horizontal(|ui| (ui.button("OK").clicked(), ui.button("Cancel").clicked())).inner;
        (confirmed || ui.input(|input| input.key_pressed(Key::Enter)), cancelled)
    });
    let ((confirmed, cancelled), path) = (modal.inner, job.completed(text.trim().into()));
    if cancelled || modal.should_close() {
        None
    } else if !confirmed || text.trim().is_empty() {
        Some(Chooser::Typed { text, is_replacing })
    } else if job != FileJob::Open && path.exists() && !is_replacing {
        typed(text, true)
    } else {
        controls.send(job.action(path));
        None
    }
}

fn ask(ui: &Ui, question: &Question, controls: &mut Controls<'_>) {
    let (text, yes, no) = match question {
        Question::CutOff { cells, .. } => (
            format!("{} live cells lie outside the new size. Undo can bring them back.", grouped(*cells)),
            "Cut them off",
            "Cancel",
        ),
        Question::Restore(_) => {
            ("Teralife ended last time with work that was not saved.".to_owned(), "Restore it", "Delete it")
        }
        Question::Quit => ("The board has changes that are not saved.".to_owned(), "Quit without saving", "Cancel"),
    };
    let modal = Modal::new(Id::unique("question")).show(ui.ctx(), |ui| {
        ui.label(text);
        ui.horizontal_wrapped(|ui| {
            if *question == Question::Quit && ui.button("Save…").clicked() {
                controls.send(Action::Answer(false));
                controls.send(super::bindings::Intent::Ask(FileJob::Save));
            }
            controls.button(ui, yes, Action::Answer(true));
            controls.button(ui, no, Action::Answer(false));
        });
    });
    // Dismissing is not answering: an autosave stays for next time.
    if modal.should_close() {
        controls.workbench.question = None;
    }
}
