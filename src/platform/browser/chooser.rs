//! Choosing a file in a browser: its own dialog to open one, and a choice of format to download one.

use egui::{Id, Modal, Ui};

use super::page;
use crate::platform::{Choice, FileJob};

pub struct Chooser(FileJob);

impl Chooser {
    pub fn new(job: FileJob, _title: String, _: Option<&std::path::Path>, _: impl Fn()) -> Self {
        Self(job)
    }

    pub fn show(self, ui: &Ui) -> Choice<Self> {
        match self.0 {
            FileJob::Open => page::choose_file(),
            FileJob::Picture => return Choice::Chosen("life.png".into()),
            FileJob::Film => return Choice::Chosen("life.gif".into()),
            FileJob::Folder => {}
            FileJob::Save | FileJob::SaveStates => return choose_format(ui, self.0),
        }
        Choice::Closed
    }
}

/// Enter takes the first format.
fn choose_format(ui: &Ui, job: FileJob) -> Choice<Chooser> {
    // Each with whether it is offered.
    let formats = [
        ("life.rle", "RLE, which Golly and forums take", true),
        ("life.pbm.gz", "PBM, for a large dense board", job == FileJob::Save),
        ("life.planes.gz", "Planes of bits, for a large dense board", job == FileJob::SaveStates),
        ("life.mc.gz", "Macrocell, for a huge regular pattern", true),
        ("life.cells", "A picture in text", job == FileJob::Save),
    ];
    let modal = Modal::new(Id::unique("file")).show(ui.ctx(), |ui| {
        ui.heading("Download the board");
        let clicks = formats.map(|(_, label, is_offered)| is_offered && ui.button(label).clicked());
        let clicked = clicks.iter().position(|&clicked| clicked);
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        clicked.or(ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(0))
    });
    match modal.inner {
        Some(index) => Choice::Chosen(formats[index].0.into()),
        None if modal.should_close() => Choice::Closed,
        None => Choice::StillOpen(Chooser(job)),
    }
}
