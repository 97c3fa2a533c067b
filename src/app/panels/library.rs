//! The pattern library.

use egui::{Color32, Ui};

use super::widgets::{Controls, cell_picture, field};
use crate::format::library::ENTRIES;
use crate::memory::Ledger;
use crate::progress::UNWATCHED;
use crate::session::protocol::Source;
use crate::workbench::Action;
use crate::world::{Cells, Point, Rect};

#[derive(Default)]
pub struct Library {
    query: String,
    /// Each entry's bounding box and live cells.
    previews: Vec<(Rect, Vec<Point>)>,
}

impl Library {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        if self.previews.is_empty() {
            let points = |cells: &Cells| cells.points(&Ledger::new(1 << 20), UNWATCHED).unwrap_or_default().0;
            let cells = ENTRIES.iter().map(|entry| entry.pattern().cells);
            self.previews = cells.map(|cells| (cells.bounds().unwrap_or_default(), points(&cells))).collect();
        }
        ui.horizontal(|ui| field(ui, &mut self.query, "Search", f32::INFINITY));
        let mut found = ENTRIES.iter().zip(&self.previews).filter(|(entry, _)| entry.matches(&self.query)).peekable();
        if found.peek().is_none() {
            ui.label("No pattern matches.");
        }
        for (entry, (bounds, cells)) in found {
            ui.separator();
            ui.horizontal_top(|ui| {
                let cells = cells.iter().map(|&cell| (cell - bounds.origin(), Color32::WHITE));
                controls.attach(cell_picture(ui, 64.0, [bounds.width, bounds.height], cells), Action::Pick(entry));
                ui.vertical(|ui| {
                    ui.horizontal(|ui| {
                        let pick = ui.button(entry.title).on_hover_text("Take it in hand, to stamp");
                        controls.attach(pick, Action::Pick(entry));
                        let alone = ui.button("Open").on_hover_text("Open it alone on the plane");
                        controls.attach(alone, Action::Open(Source::Library(entry.name())));
                    });
                    let rule = if entry.rule == "B3/S23" { String::new() } else { format!(", in {}", entry.rule) };
                    ui.weak(entry.summary() + &rule);
                    ui.add(egui::Label::new(entry.description).wrap());
                });
            });
        }
    }
}
