//! Choosing a file in a browser: its own dialog to open one, and a choice of format to download one.

use egui::{Id, Modal, Ui};

use super::{dialogs::FileJob, panels::Controls};
use crate::workbench::{Action, Workbench};

pub struct Chooser(FileJob);

impl Chooser {
    pub fn new(job: FileJob, _: &Workbench) -> Self {
        Self(job)
    }

    /// Returns itself while it is still open.
    pub fn show(self, ui: &Ui, controls: &mut Controls<'_>) -> Option<Self> {
        match self.0 {
            FileJob::Open => page::choose_file(),
            FileJob::Picture => controls.send(Action::SavePicture("life.png".into())),
            FileJob::Gif => controls.send(Action::RecordGif("life.gif".into())),
            FileJob::Save => return choose_format(ui, controls).then_some(self),
        }
        None
    }
}

/// Says whether it is still open. Enter takes the first format.
fn choose_format(ui: &Ui, controls: &mut Controls<'_>) -> bool {
    const FORMATS: [(&str, &str); 4] = [
        ("life.rle", "RLE, which Golly and forums take"),
        ("life.pbm.gz", "PBM, for a large dense board"),
        ("life.mc.gz", "Macrocell, for a huge regular pattern"),
        ("life.cells", "A picture in text"),
    ];
    let modal = Modal::new(Id::unique("file")).show(ui.ctx(), |ui| {
        ui.heading("Download the board");
        let clicked = FORMATS.map(|(_, label)| ui.button(label).clicked()).iter().position(|&clicked| clicked);
        clicked.or(ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(0))
    });
    modal.inner.inspect(|&index| controls.send(Action::Save(FORMATS[index].0.into())));
    modal.inner.is_none() && !modal.should_close()
}
