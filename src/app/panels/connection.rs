//! How the link to a board on another machine stands.

use egui::{Frame, Label, RichText, Ui};

use super::widgets::{Controls, show_error};
use crate::error::Error;
use crate::session::protocol::{Connection, Health};
use crate::workbench::Action;

/// For the status bar.
pub fn in_words(Connection { host, health }: &Connection) -> String {
    match health {
        Health::Connecting => format!("{host}, connecting"),
        Health::Up { delay, .. } if delay.as_millis() == 0 => format!("{host}, under 1 ms away"),
        Health::Up { delay, .. } => format!("{host}, {} ms away", delay.as_millis()),
        Health::Silent(time) => format!("{host}, silent for {} s", time.as_secs()),
        Health::Lost(_) => format!("{host}, not connected"),
    }
}

/// It is no dialog, so that the last picture can still be looked at.
pub fn card(ui: &mut Ui, controls: &mut Controls<'_>) {
    let Some(Connection { host, health }) = controls.workbench.latest().connection.clone() else { return };
    let (heading, text) = match &health {
        Health::Up { .. } => return,
        Health::Silent(time) => (
            format!("Nothing has come from {host} for {} seconds.", time.as_secs()),
            "What you do is sent if the link comes back.",
        ),
        Health::Connecting => {
            (format!("Connecting to {host}…"), "If a password is needed, it is asked for in the terminal.")
        }
        Health::Lost(_) => (
            format!("The connection to {host} is lost."),
            "This is the last picture that came. Reconnect to restore the autosave there. A new window offers it too, \
             once it has been written.",
        ),
    };
    Frame::popup(ui.style()).show(ui, |ui| {
        ui.set_max_width(ui.available_width().min(480.0));
        ui.add(Label::new(RichText::new(heading).strong()).wrap());
        if let Health::Lost(report) = &health {
            show_error(ui, &Error::from_report(report.clone()));
        }
        ui.add(Label::new(text).wrap());
        if !matches!(health, Health::Silent(_)) {
            ui.horizontal_wrapped(|ui| {
                let label = if matches!(health, Health::Connecting) { "Try again" } else { "Reconnect and restore" };
                controls.button(ui, label, Action::Reconnect);
                controls.button(ui, "Quit", Action::Quit);
            });
        }
    });
}
