//! The status bar, and messages.

use std::time::Duration;

use egui::{Frame, Label, ProgressBar, RichText, Ui};

use super::connection;
use super::widgets::Controls;
use crate::app::intent::Intent;
use crate::engine::EngineKind;
use crate::session::protocol::{Connection, Health, state_in_words};
use crate::text::{self, excerpt, grouped, metric};
use crate::workbench::Action;
use crate::world::Point;

pub fn status(ui: &mut Ui, controls: &Controls<'_>, pointer: Option<Point>, adapter: Option<&str>) {
    let (status, scale) = (controls.workbench.status(), controls.workbench.viewport.camera.scale());
    let chosen = if status.choice == EngineKind::Auto { " (auto)" } else { "" };
    let cells = status.cells_a_second.map(|rate| format!(" · {} cells/s", metric(rate))).unwrap_or_default();
    let zoom =
        if scale >= 1.0 { format!("{scale:.0} px a cell") } else { format!("{} cells a pixel", metric(scale.recip())) };
    let selecting = controls.workbench.selection.area().filter(|_| controls.workbench.pointer.is_dragging());
    let cell = pointer.map(|cell| match controls.workbench.latest().state_shown_at(cell).filter(|_| scale >= 1.0) {
        Some(state) => format!("{cell} in state {}", state_in_words(status.rule, state)),
        None => cell.to_string(),
    });
    let place = selecting.map(|area| area.to_string()).or(cell).unwrap_or(zoom);
    let seed = status.seed.map(|seed| format!(" · seed {seed}")).unwrap_or_default();
    let counts = format!("Generation {} · Population {}", grouped(status.generation), grouped(status.population));
    let rates = format!("{} gen/s{cells}", metric(status.generations_a_second));
    let adapter = adapter.filter(|_| status.engine != EngineKind::Gpu).map(|name| format!(" · drawn by {name}"));
    let host =
        controls.workbench.latest().connection.as_ref().map(|it| connection::in_words(it) + " · ").unwrap_or_default();
    let engine = format!("{host}{}{chosen} on {}{}", status.engine, status.device, adapter.unwrap_or_default());
    let board = format!("{} · {}{seed}", excerpt(&status.rule.to_string()), status.topology);
    // The number of lines is fixed, so that the board does not jump as the figures change.
    let lines = if controls.is_narrow {
        vec![counts, format!("{rates} · {place}"), engine]
    } else {
        vec![format!("{counts} · {rates} · {place}"), format!("{engine} · {board}")]
    };
    ui.spacing_mut().item_spacing.y = 1.0;
    for (index, line) in lines.into_iter().enumerate() {
        let text = if index == 0 { RichText::new(line).strong() } else { RichText::new(line).size(11.5) };
        ui.add(Label::new(text).truncate());
    }
}

/// Shown while a film is being recorded.
pub fn recording(ui: &mut Ui, controls: &mut Controls<'_>) {
    let Some(seconds) = controls.workbench.status().recorded.map(|seconds| seconds as u64) else { return };
    Frame::popup(ui.style()).show(ui, |ui| {
        ui.horizontal(|ui| {
            controls.button(ui, "Stop recording", Intent::Record);
            ui.colored_label(ui.visuals().error_fg_color, format!("● {}:{:02}", seconds / 60, seconds % 60));
        })
    });
}

pub fn messages(ui: &mut Ui, controls: &mut Controls<'_>) {
    const NOTICE_TIME: Duration = Duration::from_secs(8);
    if let Some((label, fraction)) = controls.workbench.latest().busy.clone() {
        let label = match controls.workbench.latest().connection {
            Some(Connection { health: Health::Up { moved: Some(bytes), .. }, .. }) => {
                format!("{label}: {}", text::bytes(bytes))
            }
            _ => label,
        };
        Frame::popup(ui.style()).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.add(ProgressBar::new(fraction as f32).desired_width(180.0).text(label));
                controls.button(ui, "Cancel", Action::Cancel);
            })
        });
    }
    // An error stays until it is dismissed.
    controls.workbench.messages.retain(|message| {
        let time_left = NOTICE_TIME.checked_sub(message.at.elapsed());
        if time_left.is_none() && !message.is_error {
            return false;
        }
        let colour = if message.is_error { ui.visuals().error_fg_color } else { ui.visuals().strong_text_color() };
        let label = Label::new(RichText::new(&message.text).color(colour)).wrap().sense(egui::Sense::click());
        let is_dismissed =
            Frame::popup(ui.style()).show(ui, |ui| ui.add(label).on_hover_text("Click to dismiss").clicked()).inner;
        time_left.inspect(|&left| ui.ctx().request_repaint_after(left + Duration::from_millis(30)));
        !is_dismissed
    });
}
