//! Choosing a file in a browser: its own dialog to open one, and a choice of format to download one.

use egui::{Id, Modal, Ui};

use super::page;
use crate::platform::{Choice, FileJob};

pub struct Chooser(FileJob);

impl Chooser {
    pub fn new(job: FileJob, _: Option<&std::path::Path>, _: impl Fn()) -> Self {
        Self(job)
    }

    pub fn show(self, ui: &Ui) -> Choice<Self> {
        match self.0 {
            FileJob::Open => page::choose_file(),
            FileJob::Picture => return Choice::Chosen("life.png".into()),
            FileJob::Film => return Choice::Chosen("life.gif".into()),
            FileJob::Folder => {}
            FileJob::Save => return choose_format(ui),
        }
        Choice::Closed
    }
}

/// Enter takes the first format.
fn choose_format(ui: &Ui) -> Choice<Chooser> {
    const FORMATS: [(&str, &str); 4] = [
        ("life.rle", "RLE, which Golly and forums take"),
        ("life.pbm.gz", "PBM, for a large dense board"),
        ("life.mc.gz", "Macrocell, for a huge regular pattern"),
        ("life.cells", "A picture in text"),
    ];
    let modal = Modal::new(Id::unique("file")).show(ui.ctx(), |ui| {
        ui.heading("Download the board");
        let clicked = FORMATS.map(|(_, label)| ui.button(label).clicked()).iter().position(|&clicked| clicked);
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        clicked.or(ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(0))
    });
    match modal.inner {
        Some(index) => Choice::Chosen(FORMATS[index].0.into()),
        None if modal.should_close() => Choice::Closed,
        None => Choice::StillOpen(Chooser(FileJob::Save)),
    }
}
