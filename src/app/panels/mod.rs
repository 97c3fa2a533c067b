//! The bars and side panels.

mod board;
mod census;
mod compare;
mod connection;
mod context_bar;
mod file_list;
mod keys;
mod learn;
mod legend;
mod library;
mod menu;
mod notices;
mod palette;
mod rule;
mod shape;
mod status;
mod time;
mod toolbar;
mod view;
mod welcome;
mod widgets;
mod zip_list;

use std::path::PathBuf;

use egui::{Align, Layout, Panel, ScrollArea, Ui};

use super::intent::{Intent, Tab};
use crate::workbench::Workbench;
pub use connection::{card as connection, in_words as connection_in_words};
pub use context_bar::context_bar;
pub use legend::legend;
pub use notices::{messages, recording};
pub use palette::palette;
pub use status::status;
pub use toolbar::toolbar;
pub use welcome::{dismiss_welcome, welcome};
pub use widgets::{Controls, colour_of, image_of, menu_height, show_error};
pub use zip_list::ZipList;

#[derive(Default)]
pub struct SidePanels {
    pub tab: Option<Tab>,
    library: library::Library,
    board: board::Form,
    view: view::Form,
    time: time::Time,
    census: census::Census,
}

impl SidePanels {
    pub fn toggle(&mut self, tab: Tab) {
        self.tab = (self.tab != Some(tab)).then_some(tab);
    }

    pub fn ask_for_cell(&mut self) {
        (self.tab, self.view.takes_focus) = (Some(Tab::View), true);
    }

    pub fn show_folder(&mut self, folder: PathBuf, workbench: &mut Workbench) {
        self.tab = Some(Tab::Library);
        self.library.show_folder(folder, workbench);
    }

    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        controls.workbench.viewport.wants_populations = self.tab == Some(Tab::Time);
        controls.workbench.files.shown.clear();
        self.census.note_tab(self.tab == Some(Tab::Census), controls);
        let Some(tab) = self.tab else { return };
        let panel = if controls.is_narrow {
            Panel::bottom("sheet").exact_size(ui.available_height() * 0.5)
        } else {
            Panel::right("side").exact_size(300.0)
        };
        panel.resizable(false).show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                ui.heading(tab.title());
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    controls.button(ui, "Close", Intent::Toggle(tab))
                });
            });
            ScrollArea::vertical().id_salt(tab.title()).auto_shrink(false).show(ui, |ui| match tab {
                Tab::Library => self.library.show(ui, controls),
                Tab::Board => self.board.show(ui, controls),
                Tab::View => self.view.show(ui, controls),
                Tab::Time => self.time.show(ui, controls),
                Tab::Census => self.census.show(ui, controls),
                Tab::Compare => compare::show(ui, controls),
                Tab::Learn => learn::show(ui, controls),
                Tab::Keys => keys::show(ui, controls),
            });
        });
    }
}
