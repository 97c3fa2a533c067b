//! The pattern library: the built-in patterns, Golly's, a folder of the user's, and recent files.

use std::path::PathBuf;

use egui::{Color32, Ui};

use super::file_list;
use super::widgets::{Controls, cell_picture, field};
use crate::app::intent::Intent;
use crate::format::library::ENTRIES;
use crate::memory::Ledger;
use crate::platform::{FileJob, folders};
use crate::progress::UNWATCHED;
use crate::session::protocol::Source;
use crate::workbench::{Action, Workbench};
use crate::world::{Cells, Point, Rect};

#[derive(Clone, Copy, Default, PartialEq)]
enum Collection {
    #[default]
    BuiltIn,
    Golly,
    Folder,
    Recent,
}

#[derive(Default)]
pub struct Library {
    collection: Collection,
    query: String,
    /// Where Golly's patterns are, once they have been looked for.
    golly: Option<Option<PathBuf>>,
    /// The user's folder, if one has been chosen since the window opened.
    folder: Option<PathBuf>,
    /// Each entry's bounding box and live cells.
    previews: Vec<(Rect, Vec<Point>)>,
}

impl Library {
    pub fn show_folder(&mut self, folder: PathBuf, workbench: &mut Workbench) {
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        // The settings can hold only a name that is Unicode.
        workbench.settings.current.library_folder = folder.to_str().map(str::to_owned);
        workbench.perform(Action::List(folder.clone().into()));
        (self.collection, self.folder) = (Collection::Folder, Some(folder));
    }

    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        if folders::CAN_LIST {
            ui.horizontal_wrapped(|ui| self.choose_collection(ui, controls));
        }
        ui.horizontal(|ui| field(ui, &mut self.query, "Search", f32::INFINITY));
        if self.collection == Collection::Folder {
            controls.button(ui, "Choose another folder…", Intent::ChooseFile(FileJob::Folder));
        }
        match self.collection {
            Collection::BuiltIn => self.built_in(ui, controls),
            Collection::Golly | Collection::Folder => file_list::folder(ui, controls, &self.query),
            Collection::Recent => file_list::recent(ui, controls, &self.query),
        }
    }

    /// A folder is listed afresh each time that it is chosen.
    fn choose_collection(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        ui.selectable_value(&mut self.collection, Collection::BuiltIn, "Built in");
        if let Some(golly) = self.golly.get_or_insert_with(folders::golly_patterns)
            && ui.selectable_value(&mut self.collection, Collection::Golly, "Golly's").clicked()
        {
            controls.send(Action::List(golly.clone().into()));
        }
        if ui.selectable_label(self.collection == Collection::Folder, "Folder").clicked() {
            let stored = controls.workbench.settings.current.library_folder.as_ref().map(PathBuf::from);
            controls
                .send(self.folder.clone().or(stored).map_or(Intent::ChooseFile(FileJob::Folder), Intent::ShowFolder));
        }
        ui.selectable_value(&mut self.collection, Collection::Recent, "Recent");
    }

    fn built_in(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        if self.previews.is_empty() {
            let points = |cells: &Cells| cells.points(&Ledger::new(1 << 20), UNWATCHED).unwrap_or_default().0;
            let cells = ENTRIES.iter().map(|entry| entry.pattern().cells);
            self.previews = cells.map(|cells| (cells.bounds().unwrap_or_default(), points(&cells))).collect();
        }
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
