//! The objects on the board, rarest first.

use egui::{Align, Color32, CursorIcon, Label, Layout, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::widgets::{Controls, cell_picture, colour_of, show_error};
use crate::analysis::census::Kind;
use crate::analysis::objects::{SmallRule, name_of};
use crate::render::Theme;
use crate::rule::Rule;
use crate::session::protocol::{Status, TakenCensus};
use crate::text::{counted, grouped};
use crate::workbench::Action;
use crate::world::Rect;

const ROW_HEIGHT: f32 = 46.0;

#[derive(Default)]
pub struct Census {
    is_open: bool,
    /// The kind that was last flown to, and which of its examples.
    visited: Option<(String, usize)>,
}

fn is_current(census: &TakenCensus, status: &Status) -> bool {
    (census.generation, census.last_change) == (status.generation, status.last_change)
}

impl Census {
    /// Opening the panel takes a census, unless there is one of this board, or the board is running.
    pub fn note_tab(&mut self, is_open: bool, controls: &mut Controls<'_>) {
        let (was_open, workbench) = (std::mem::replace(&mut self.is_open, is_open), &*controls.workbench);
        if is_open && !was_open && !workbench.is_running() && SmallRule::new(workbench.status().rule, 0).is_ok() {
            let serves = |census: &TakenCensus| {
                is_current(census, workbench.status()) && census.area == workbench.selection.area()
            };
            if !workbench.latest().census.as_deref().is_some_and(serves) {
                controls.send(Action::TakeCensus);
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        if let Err(refusal) = SmallRule::new(controls.workbench.status().rule, 0) {
            return show_error(ui, &refusal);
        }
        let subject = if controls.workbench.selection.area().is_some() { "selection" } else { "board" };
        let verb = if controls.workbench.is_running() { "Pause and count" } else { "Count" };
        if controls.workbench.is_counting() {
            ui.horizontal(|ui| {
                controls.button(ui, "Stop counting", Action::Cancel);
                ui.label("Counting…");
            });
        } else {
            controls.button(ui, &format!("{verb} the {subject}"), Action::TakeCensus);
        }
        let Some(census) = controls.workbench.latest().census.clone() else {
            ui.label(
                "Lists the still lifes, oscillators and spaceships, rarest first. The cells are left as they are.",
            );
            return;
        };
        let place = census.area.map_or(String::new(), |area| format!(" in {area}"));
        let objects = counted(census.objects.objects(), "object");
        ui.label(format!("{objects}{place} at generation {}", grouped(census.generation)));
        if !is_current(&census, controls.workbench.status()) {
            ui.colored_label(ui.visuals().warn_fg_color, "The board has changed since.");
        }
        if let Some(cell) = census.objects.unsettled_at {
            let text = format!("Not settled: {}", counted(census.objects.unsettled_cells, "cell"));
            controls.button(ui, &text, Action::FlyTo(Rect::cell(cell).grown(24)));
        }
        for kind in census.objects.kinds.iter().rev() {
            self.row(ui, controls, kind);
        }
    }

    /// Each click goes to another example.
    fn row(&mut self, ui: &mut Ui, controls: &mut Controls<'_>, kind: &Kind) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        if !ui.is_rect_visible(rect) {
            return;
        }
        let visited = self.visited.as_ref().filter(|(apgcode, _)| *apgcode == kind.apgcode).map(|visited| visited.1);
        if visited.is_some() {
            ui.painter().rect_filled(rect, 3.0, ui.visuals().widgets.inactive.weak_bg_fill);
        }
        let title =
            format!("{} × {}", grouped(kind.count), name_of(&kind.apgcode).map_or_else(|| nature(kind), str::to_owned));
        let mut inside = ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)));
        picture(&mut inside, kind);
        inside.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.add_space(6.0);
            ui.add(Label::new(RichText::new(&title).strong()).truncate().selectable(false));
            ui.add(Label::new(RichText::new(&kind.apgcode).size(11.5)).truncate().selectable(false));
        });
        // This comes last, so that it is on top of the picture and the words.
        let response = ui.interact(rect, ui.scope_id().with(&kind.apgcode), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Fly to {}", kind.apgcode)));
        if response.clicked() {
            let next = visited.map_or(0, |last| last + 1) % kind.examples.len().max(1);
            self.visited = Some((kind.apgcode.clone(), next));
            kind.examples.get(next).inspect(|(_, bounds)| controls.send(Action::FlyTo(*bounds)));
        }
        response.on_hover_cursor(CursorIcon::PointingHand).context_menu(|ui| {
            if ui.button("Copy the apgcode").clicked() {
                controls.workbench.for_window.copied = Some(kind.apgcode.clone());
            }
        });
    }
}

fn picture(ui: &mut Ui, kind: &Kind) {
    let colour: Color32 = colour_of(Theme::Classic, Rule::LIFE, 1);
    let area = kind.picture.as_ref().map_or(Rect::centred(1, 1), |picture| picture.area());
    let cells = kind.picture.iter().flat_map(|picture| picture.spans()).flat_map(|span| span.live_cells());
    cell_picture(ui, ROW_HEIGHT - 2.0, [area.width, area.height], cells.map(|cell| (cell - area.origin(), colour)));
}

/// What an object with no name is, from the start of its apgcode.
fn nature(kind: &Kind) -> String {
    let prefix = kind.apgcode.trim_start_matches("ov_").trim_start_matches('x').split('_').next().unwrap_or_default();
    match prefix.split_at_checked(1) {
        Some(("s", cells)) => format!("still life of {cells} cells"),
        Some(("p", period)) => format!("oscillator of period {period}"),
        Some(("q", period)) => format!("spaceship of period {period}"),
        _ => "object".to_owned(),
    }
}
