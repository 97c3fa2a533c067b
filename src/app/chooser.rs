//! Choosing a file on a desktop.

use std::{
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use egui::{Id, Key, Modal, Ui};

use super::{dialogs::FileJob, panels::Controls};
use crate::{
    platform::task::Task,
    workbench::{Action, Source, Workbench},
};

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

    /// With the default extension added, unless it has one that this job writes.
    fn completed(self, path: PathBuf) -> PathBuf {
        let known = self.describe().1;
        let is_known = path.extension().is_some_and(|own| known.iter().any(|known| own.eq_ignore_ascii_case(known)));
        known.first().filter(|_| !is_known).map_or(path.clone(), |default| path.with_added_extension(default))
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

enum Stage {
    /// The system's dialog, and when it was asked for.
    System(Receiver<Option<PathBuf>>, Instant),
    /// For desktops that have none. A path that is taken must be entered twice.
    Typed { text: String, is_replacing: bool },
}

pub struct Chooser {
    job: FileJob,
    stage: Stage,
}

impl Chooser {
    pub fn new(job: FileJob, workbench: &Workbench) -> Self {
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
        Self { job, stage: Stage::System(receiver, Instant::now()) }
    }

    /// Returns itself while it is still open.
    pub fn show(self, ui: &Ui, controls: &mut Controls<'_>) -> Option<Self> {
        Some(Self { stage: choose(ui, self.job, self.stage, controls)?, job: self.job })
    }
}

fn choose(ui: &Ui, job: FileJob, stage: Stage, controls: &mut Controls<'_>) -> Option<Stage> {
    let typed = |text: String, is_replacing: bool| {
        ui.ctx().request_repaint();
        Some(Stage::Typed { text, is_replacing })
    };
    let (mut text, mut is_replacing) = match stage {
        Stage::Typed { text, is_replacing } => (text, is_replacing),
        Stage::System(ref receiver, asked) => {
            return match receiver.try_recv() {
                Err(mpsc::TryRecvError::Empty) => Some(stage),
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
        Some(Stage::Typed { text, is_replacing })
    } else if job != FileJob::Open && path.exists() && !is_replacing {
        typed(text, true)
    } else {
        controls.send(job.action(path));
        None
    }
}
