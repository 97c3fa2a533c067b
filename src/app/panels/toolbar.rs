//! The toolbar.

use egui::{Button, Color32, RichText, Ui};

use super::menu;
use super::widgets::{Controls, scrolling_menu};
use crate::app::intent::{Intent, Tab};
use crate::platform::window::page_address;
use crate::session::protocol::Seek;
use crate::workbench::{Action, Tool};

const TOOLS: [(Tool, &str); 6] = [
    (Tool::Draw, "Draw"),
    (Tool::Soup, "Soup"),
    (Tool::Select, "Select"),
    (Tool::Pencil, "Pencil"),
    (Tool::Eraser, "Eraser"),
    (Tool::Hand, "Hand"),
];

pub fn toolbar(ui: &mut Ui, controls: &mut Controls<'_>, open_tab: Option<Tab>) {
    ui.horizontal_wrapped(|ui| {
        let (orange, green) = (Color32::from_rgb(150, 90, 0), Color32::from_rgb(0, 122, 84));
        let (text, fill) = if controls.workbench.is_running() { ("Pause", orange) } else { ("▶ Run", green) };
        let run = Button::new(RichText::new(text).color(Color32::WHITE).strong()).fill(fill);
        controls.attach(ui.add(run.min_size(egui::vec2(80.0, 0.0))), Action::ToggleRun);
        controls.button(ui, "Step", Action::Step);
        if controls.is_narrow {
            tool_menu(ui, controls);
            tabs(ui, controls, &[Tab::Library], open_tab);
        } else {
            menu::speed(ui, controls);
            ui.separator();
            tools(ui, controls, &TOOLS[..3]);
            tool_menu(ui, controls);
            ui.separator();
            board_buttons(ui, controls);
            ui.separator();
            tabs(ui, controls, &Tab::ALL[..Tab::in_toolbar()], open_tab);
            page_address().inspect(|_| controls.button(ui, "Share", Intent::Share));
        }
        menu::show(ui, controls, open_tab);
    });
}

fn tools(ui: &mut Ui, controls: &mut Controls<'_>, tools: &[(Tool, &str)]) {
    for &(tool, name) in tools {
        controls.attach(ui.selectable_label(controls.workbench.pointer.tool() == tool, name), Action::SetTool(tool));
    }
}

/// A menu of the tools that have no button. Its label is the tool in use, if that is one of them.
fn tool_menu(ui: &mut Ui, controls: &mut Controls<'_>) {
    let listed = if controls.is_narrow { &TOOLS[..] } else { &TOOLS[3..] };
    let chosen = listed.iter().find(|(tool, _)| *tool == controls.workbench.pointer.tool());
    let button = Button::new(chosen.map_or("…", |(_, name)| name)).selected(chosen.is_some());
    egui::containers::menu::MenuButton::from_button(button)
        .ui(ui, |ui| scrolling_menu(ui, |ui| tools(ui, controls, listed)));
}

fn board_buttons(ui: &mut Ui, controls: &mut Controls<'_>) {
    controls.button(ui, "Randomise", Action::Randomise);
    controls.button(ui, "Clear", Action::Clear);
    let undo = ui.add_enabled(controls.workbench.status().can_undo, Button::new("Undo"));
    controls.attach(undo, Action::Seek(Seek::Undo));
    controls.button(ui, "Fit", Action::Fit);
    controls.attach(ui.selectable_label(controls.workbench.viewport.is_following(), "Follow"), Action::ToggleFollow);
}

fn tabs(ui: &mut Ui, controls: &mut Controls<'_>, tabs: &[Tab], open_tab: Option<Tab>) {
    for &tab in tabs {
        controls.attach(ui.selectable_label(open_tab == Some(tab), tab.title()), Intent::Toggle(tab));
    }
}
