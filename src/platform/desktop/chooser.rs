//! Choosing a file on a desktop.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use egui::{Id, Key, Modal, Ui};

use super::{film::Frames, task::Task};
use crate::platform::{Choice, FileJob};

impl FileJob {
    fn would_replace(self, path: &Path) -> bool {
        !matches!(self, Self::Open | Self::Folder) && path.exists() || self == Self::Film && Frames::exist(path)
    }
}

enum Stage {
    /// The system's dialog, and when it was asked for.
    System(Receiver<Option<PathBuf>>, Instant),
    /// A text field, for desktops that have no dialog. The path of a file that exists must be confirmed twice.
    Typed { text: String, is_replacing: bool },
}

pub struct Chooser {
    job: FileJob,
    title: String,
    stage: Stage,
}

impl Chooser {
    /// It starts in `folder`, and calls `waker` when the system's dialog has closed.
    pub fn new(job: FileJob, title: String, folder: Option<&Path>, waker: impl Fn() + Send + 'static) -> Self {
        let ((kind, extensions), (sender, receiver)) = (job.describe(), mpsc::channel());
        let dialog = folder
            .into_iter()
            .fold(rfd::AsyncFileDialog::new().set_title(&title), |dialog, folder| dialog.set_directory(folder));
        let choice: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match extensions.first() {
            Some(extension) => {
                Box::pin(dialog.add_filter(kind, extensions).set_file_name(format!("life.{extension}")).save_file())
            }
            None if job == FileJob::Folder => Box::pin(dialog.pick_folder()),
            None => Box::pin(dialog.pick_file()),
        };
        Task::spawn(async move || {
            sender.send(choice.await.map(|file| file.path().to_owned())).ok();
            waker();
        });
        Self { job, title, stage: Stage::System(receiver, Instant::now()) }
    }

    pub fn show(self, ui: &Ui) -> Choice<Self> {
        let job = self.job;
        let Stage::System(receiver, asked) = &self.stage else { return self.show_typed(ui) };
        let typed = |text: String, is_replacing: bool| {
            ui.ctx().request_repaint();
            Choice::StillOpen(Self { job, title: self.title.clone(), stage: Stage::Typed { text, is_replacing } })
        };
        match receiver.try_recv() {
            Err(mpsc::TryRecvError::Empty) => Choice::StillOpen(self),
            // The dialog has not asked about replacing a file whose extension or number we add.
            Ok(Some(path))
                if (job.completed(path.clone()) != path || !path.exists())
                    && job.would_replace(&job.completed(path.clone())) =>
            {
                typed(job.completed(path).to_string_lossy().into_owned(), true)
            }
            Ok(Some(path)) => Choice::Chosen(job.completed(path)),
            // Nobody cancels that fast: the system has no dialog to show.
            _ if asked.elapsed() < Duration::from_millis(700) => typed(String::new(), false),
            _ => Choice::Closed,
        }
    }

    fn show_typed(self, ui: &Ui) -> Choice<Self> {
        let Self { job, title, stage: Stage::Typed { mut text, mut is_replacing } } = self else {
            return Choice::Closed;
        };
        let modal = Modal::new(Id::unique("file")).show(ui.ctx(), |ui| {
            ui.heading(&title);
            let field = ui.add(egui::TextEdit::singleline(&mut text).hint_text("The path"));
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
            return Choice::Closed;
        } else if confirmed && !text.trim().is_empty() {
            if is_replacing || !job.would_replace(&path) {
                return Choice::Chosen(path);
            }
            is_replacing = true;
            ui.ctx().request_repaint();
        }
        Choice::StillOpen(Self { job, title, stage: Stage::Typed { text, is_replacing } })
    }
}
