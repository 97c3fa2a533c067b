//! The bars and side panels.

mod board;
mod compare;
mod keys;
mod learn;
mod library;
mod status;
mod time;
mod toolbar;

use egui::{Panel, Response, ScrollArea, Ui, WidgetText};
pub use status::{messages, status};
pub use toolbar::{context_bar, toolbar};

use super::bindings::{self, Intent};
use crate::{workbench::Workbench, world::Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Library,
    Board,
    Time,
    Compare,
    Learn,
    Keys,
}

impl Tab {
    pub const ALL: [Self; 6] = [Self::Library, Self::Board, Self::Time, Self::Compare, Self::Learn, Self::Keys];

    pub fn title(self) -> &'static str {
        match self {
            Self::Library => "Library",
            Self::Board => "Board",
            Self::Time => "Time",
            Self::Compare => "Compare",
            Self::Learn => "Learn",
            Self::Keys => "Keys",
        }
    }
}

/// What every panel gets: the workbench to read, and a place for what the user asks for.
pub struct Controls<'a> {
    pub workbench: &'a mut Workbench,
    pub intents: Vec<Intent>,
    pub tab: Option<Tab>,
    pub is_narrow: bool,
}

impl Controls<'_> {
    pub fn send(&mut self, intent: impl Into<Intent>) {
        self.intents.push(intent.into());
    }

    pub fn button(&mut self, ui: &mut Ui, text: impl Into<WidgetText>, intent: impl Into<Intent>) {
        self.attach(ui.button(text.into()), intent);
    }

    /// Makes a widget send an intent when clicked, with a tooltip that names its key.
    pub fn attach(&mut self, response: Response, intent: impl Into<Intent>) {
        let intent = intent.into();
        if response.clicked() {
            self.intents.push(intent.clone());
        }
        if let Some(binding) = bindings::of(&intent) {
            response.on_hover_ui(|ui| {
                drop(ui.label(format!("{}  ({})", binding.label, ui.ctx().format_shortcut(&binding.keys[0]))))
            });
        }
    }
}

#[derive(Default)]
pub struct SidePanels {
    pub tab: Option<Tab>,
    library: library::Library,
    board: board::Form,
    time: time::Time,
}

impl SidePanels {
    pub fn toggle(&mut self, tab: Tab) {
        self.tab = (self.tab != Some(tab)).then_some(tab);
    }

    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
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
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    controls.button(ui, "Close", Intent::Toggle(tab))
                });
            });
            ScrollArea::vertical().id_salt(tab.title()).auto_shrink(false).show(ui, |ui| match tab {
                Tab::Library => self.library.show(ui, controls),
                Tab::Board => self.board.show(ui, controls),
                Tab::Time => self.time.show(ui, controls),
                Tab::Compare => compare::show(ui, controls),
                Tab::Learn => learn::show(ui, controls),
                Tab::Keys => keys::show(ui),
            });
        });
    }
}

/// A small picture of cells, `columns` by `rows`, in a square of `side` points.
fn cell_picture(
    ui: &mut Ui,
    side: f32,
    [columns, rows]: [u64; 2],
    cells: impl Iterator<Item = (Point, egui::Color32)>,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(side), egui::Sense::click());
    let step = ((side - 6.0) / columns.max(rows) as f32).min(14.0);
    let corner = rect.center() - egui::vec2(columns as f32, rows as f32) * step / 2.0;
    if ui.is_rect_visible(rect) {
        ui.painter().rect_filled(rect, 3.0, egui::Color32::BLACK);
        for (Point { x, y }, colour) in cells {
            let cell =
                egui::Rect::from_min_size(corner + egui::vec2(x as f32, y as f32) * step, egui::Vec2::splat(step));
            ui.painter().rect_filled(cell.shrink(if step > 5.0 { 0.5 } else { 0.0 }), 0.0, colour);
        }
    }
    response
}

/// A text field. True when Enter is pressed in it.
fn field(ui: &mut Ui, text: &mut String, label: &str, width: f32) -> bool {
    let caption = ui.label(label);
    let response = ui.add(egui::TextEdit::singleline(text).desired_width(width)).labelled_by(caption.id);
    // A phone opens its keyboard only for the browser's own fields.
    #[cfg(target_family = "wasm")]
    if response.clicked() && crate::platform::page::was_touched() {
        response.surrender_focus();
        return crate::platform::page::ask(label, text).map(|answer| *text = answer).is_some();
    }
    response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

fn show_error(ui: &mut Ui, error: &crate::Error) {
    ui.colored_label(ui.visuals().error_fg_color, error.to_string().replace("\n  ", "\n"));
}
