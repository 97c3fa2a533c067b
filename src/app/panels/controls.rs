//! How widgets send intents.

use egui::{Response, Ui};

use crate::{
    app::{bindings, intent::Intent},
    workbench::Workbench,
};

/// What every panel gets: the workbench to read, and a place for what the user asks for.
pub struct Controls<'a> {
    pub workbench: &'a mut Workbench,
    pub intents: Vec<Intent>,
    pub is_narrow: bool,
}

impl Controls<'_> {
    pub fn send(&mut self, intent: impl Into<Intent>) {
        self.intents.push(intent.into());
    }

    pub fn button(&mut self, ui: &mut Ui, text: &str, intent: impl Into<Intent>) {
        self.attach(ui.button(text), intent);
    }

    /// Makes a widget send an intent when clicked, with a tooltip that names its key.
    pub fn attach(&mut self, response: Response, intent: impl Into<Intent>) {
        let intent = intent.into();
        if response.clicked() {
            self.intents.push(intent.clone());
        }
        if let Some(binding) = bindings::of(&intent) {
            response.on_hover_ui(|ui| {
                ui.label(format!("{}  ({})", binding.label, ui.ctx().format_shortcut(&binding.keys[0])));
            });
        }
    }
}
