//! The card that offers a new user some boards to start with.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Area, Button, Event, Frame, Id, LayerId, Order, Rect, RichText, ScrollArea, TouchPhase, Ui, vec2};

use super::widgets::Controls;
use crate::app::intent::{Intent, Tab};
use crate::text::grouped;
use crate::workbench::{Action, FirstBoard, Workbench};

fn layer() -> LayerId {
    LayerId::new(Order::Middle, Id::unique("welcome"))
}

/// Any key, or a press anywhere but on the card, dismisses it. The event is left to do what it does.
pub fn dismiss_welcome(ui: &Ui, workbench: &mut Workbench) {
    if workbench.messages.welcome.is_none() || workbench.messages.question.is_some() {
        return;
    }
    let dismisses = |event: &Event| match *event {
        Event::Key { pressed: true, .. } | Event::Copy | Event::Cut | Event::Paste(_) => true,
        Event::PointerButton { pressed: true, pos, .. } | Event::Touch { phase: TouchPhase::Start, pos, .. } => {
            ui.ctx().layer_id_at(pos) != Some(layer())
        }
        _ => false,
    };
    // A dropped file, for one, changes the board with no key or press.
    if ui.input(|input| input.events.clone()).iter().any(dismisses) || workbench.status().can_undo {
        workbench.messages.welcome = None;
    }
}

/// A wide button with a title and a line under it.
fn offer(ui: &mut Ui, title: &str, detail: &str) -> bool {
    let format =
        |size: f32, color| TextFormat { font_id: egui::FontId::proportional(size), color, ..TextFormat::default() };
    let mut text = LayoutJob::default();
    text.append(title, 0.0, format(15.0, ui.visuals().strong_text_color()));
    text.append(&format!("\n{detail}"), 0.0, format(12.0, ui.visuals().text_color()));
    ui.add(Button::new(text).wrap().min_size(vec2(ui.available_width(), 46.0))).clicked()
}

fn cells_in_words(side: u32) -> String {
    match f64::from(side).powi(2) {
        cells @ 1e9.. => format!("{:.1} billion", cells / 1e9),
        cells @ 1e6.. => format!("{:.0} million", cells / 1e6),
        _ => grouped(side * side),
    }
}

pub fn welcome(ui: &Ui, board: Rect, controls: &mut Controls<'_>) {
    let messages = &controls.workbench.messages;
    let Some(side) = messages.welcome.filter(|_| messages.question.is_none()) else { return };
    let soup = format!("A soup of {} cells", cells_in_words(side));
    let boards = [
        (FirstBoard::Soup(side), &soup[..], "Watch it cool, and click to stir it up"),
        (FirstBoard::Gun, "A glider gun", "It fires for ever"),
        (FirstBoard::Growth, "The puffer train", "22 cells that grow without end"),
        (FirstBoard::Empty, "An empty board", "Draw some cells, then run them"),
    ];
    ui.painter().rect_filled(board, 0.0, egui::Color32::from_rgba_unmultiplied(10, 16, 44, 218));
    let area = Area::new(layer().id).order(layer().order).pivot(Align2::CENTER_CENTER).fixed_pos(board.center());
    area.constrain_to(board).fade_in(false).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(12).corner_radius(8).show(ui, |ui| {
            ui.set_width((board.width() - 48.0).min(290.0));
            let height = board.height() - 40.0;
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                ui.label(RichText::new("Start with").size(19.0).strong());
                for (first, title, detail) in boards {
                    if offer(ui, title, detail) {
                        controls.send(Action::Begin(first));
                    }
                }
                let machine = controls.workbench.latest().connection.as_ref().map_or("this machine", |it| &it.host);
                if offer(ui, "The CPU against the GPU", &format!("Race them on {machine}")) {
                    controls.workbench.messages.welcome = None;
                    controls.send(Intent::Toggle(Tab::Compare));
                    controls.send(Action::Compare);
                }
                ui.horizontal(|ui| {
                    ui.checkbox(&mut controls.workbench.settings.current.shows_welcome, "Show this next time");
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                        controls.workbench.messages.welcome.take_if(|_| ui.button("Not now").clicked());
                    });
                });
            });
        });
    });
}
