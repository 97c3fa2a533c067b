//! What comes and goes over the board: a film's clock, progress, and messages.

use std::time::Duration;

use egui::{Frame, Label, ProgressBar, RichText, Ui};

use super::widgets::Controls;
use crate::app::intent::Intent;
use crate::session::protocol::{Connection, Health};
use crate::text;
use crate::workbench::Action;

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
