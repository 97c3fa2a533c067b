//! The toolbar, and the context bar, which floats over the board.

use egui::{Button, Color32, Frame, RichText, Slider, Ui};

use super::menu;
use super::widgets::{Controls, density, labelled, scrolling_menu};
use crate::app::intent::{Intent, Tab};
use crate::platform::window::page_address;
use crate::session::protocol::Seek;
use crate::text::excerpt;
use crate::workbench::{Action, SelectionEdit, Settings, Tool, Workbench};
use crate::world::Transform;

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
            tabs(ui, controls, &Tab::ALL[..5], open_tab);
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
}

fn tabs(ui: &mut Ui, controls: &mut Controls<'_>, tabs: &[Tab], open_tab: Option<Tab>) {
    for &tab in tabs {
        controls.attach(ui.selectable_label(open_tab == Some(tab), tab.title()), Intent::Toggle(tab));
    }
}

/// The options of the pattern in hand, or else of the brush, or else of the selection.
pub fn context_bar(ui: &mut Ui, controls: &mut Controls<'_>) {
    let Workbench { selection, pointer, .. } = &*controls.workbench;
    let (title, options, close): (_, fn(&mut Ui, &mut Controls<'_>), _) = if selection.held().is_some() {
        (
            format!("{} to stamp", if controls.is_touched { "Tap" } else { "Click" }),
            held_options,
            Some(("Done", Action::Escape)),
        )
    } else if matches!(pointer.tool(), Tool::Pencil | Tool::Eraser | Tool::Soup) {
        ("Brush".to_owned(), brush_options, None)
    } else {
        let Some(area) = selection.area().filter(|_| !pointer.is_dragging()) else { return };
        (format!("{}×{}", area.width, area.height), selection_options, Some(("Deselect", Action::Deselect)))
    };
    Frame::popup(ui.style()).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            if controls.is_narrow {
                ui.menu_button(title + "…", |ui| scrolling_menu(ui, |ui| options(ui, controls)));
            } else {
                ui.label(title);
                options(ui, controls);
            }
            close.into_iter().for_each(|(name, action)| controls.button(ui, name, action));
        })
    });
}

fn held_options(ui: &mut Ui, controls: &mut Controls<'_>) {
    transforms(ui, controls);
    let rule = controls.workbench.selection.held().and_then(|held| held.rule);
    if let Some(rule) = rule.filter(|&rule| rule != controls.workbench.status().rule) {
        controls.button(ui, &format!("Switch to its rule, {}", excerpt(&rule.to_string())), Action::SetRule(rule));
    }
}

fn selection_options(ui: &mut Ui, controls: &mut Controls<'_>) {
    controls.button(ui, "Copy", Action::Copy);
    controls.button(ui, "Cut", Action::Cut);
    controls.button(ui, "Empty", Action::Selection(SelectionEdit::Clear));
    controls.button(ui, "Invert", Action::Selection(SelectionEdit::Invert));
    controls.button(ui, "Fill with soup", Action::Selection(SelectionEdit::Randomise));
    transforms(ui, controls);
    controls.button(ui, "What is it?", Action::Identify);
}

fn transforms(ui: &mut Ui, controls: &mut Controls<'_>) {
    controls.button(ui, "Turn left", Action::Transform(Transform::Anticlockwise));
    controls.button(ui, "Turn right", Action::Transform(Transform::Clockwise));
    controls.button(ui, "Flip ↔", Action::Transform(Transform::FlipLeftRight));
    controls.button(ui, "Flip ↕", Action::Transform(Transform::FlipTopBottom));
}

fn brush_options(ui: &mut Ui, controls: &mut Controls<'_>) {
    let (tool, settings) = (controls.workbench.pointer.tool(), &mut controls.workbench.settings.current);
    let size = match tool {
        Tool::Pencil => &mut settings.pencil_size,
        Tool::Eraser => &mut settings.eraser_size,
        _ => &mut settings.soup_size,
    };
    let (value, slider) = (size.to_string(), Slider::new(size, 1..=Settings::MAX_BRUSH).logarithmic(true));
    ui.vertical(|ui| ui.add(labelled(slider, "Size", &value, controls.is_touched)));
    if tool == Tool::Soup {
        ui.vertical(|ui| density(ui, controls));
    }
}
