//! The toolbar, its menu, and the small bar that belongs to the tool in use.

use egui::{Button, Color32, Frame, RichText, Slider, Ui};

use super::{Controls, widgets::density};
use crate::{
    app::intent::{Intent, Tab},
    platform::{FileJob, window::page_address},
    session::protocol::{Seek, Source},
    text::excerpt,
    workbench::{Action, SelectionEdit, Settings, Tool},
    world::Transform,
};

const TOOLS: [(Tool, &str); 6] = [
    (Tool::Draw, "Draw"),
    (Tool::Soup, "Soup"),
    (Tool::Select, "Select"),
    (Tool::Pencil, "Pencil"),
    (Tool::Eraser, "Eraser"),
    (Tool::Hand, "Hand"),
];

pub fn toolbar(ui: &mut Ui, controls: &mut Controls<'_>) {
    ui.horizontal_wrapped(|ui| {
        let (text, fill) =
            if controls.workbench.is_running() { ("Pause", [150, 90, 0]) } else { ("▶ Run", [0, 122, 84]) };
        let run = Button::new(RichText::new(text).color(Color32::WHITE).strong())
            .fill(Color32::from_rgb(fill[0], fill[1], fill[2]));
        controls.attach(ui.add(run.min_size(egui::vec2(80.0, 0.0))), Action::ToggleRun);
        controls.button(ui, "Step", Action::Step);
        if controls.is_narrow {
            tool_menu(ui, controls);
            panel_button(ui, controls, Tab::Library);
        } else {
            speed(ui, controls);
            ui.separator();
            tools(ui, controls, &TOOLS[..3]);
            tool_menu(ui, controls);
            ui.separator();
            board_buttons(ui, controls);
            ui.separator();
            Tab::ALL[..5].iter().for_each(|&tab| panel_button(ui, controls, tab));
            page_address().inspect(|_| controls.button(ui, "Share", Intent::Share));
        }
        ui.menu_button("Menu", |ui| {
            egui::ScrollArea::vertical()
                .max_height(ui.ctx().content_rect().height() - 90.0)
                .show(ui, |ui| menu(ui, controls))
        });
    });
}

fn speed(ui: &mut Ui, controls: &mut Controls<'_>) {
    controls.button(ui, "−", Action::Slower);
    ui.add_sized([76.0, ui.spacing().interact_size.y], egui::Label::new(controls.workbench.speed().to_string()));
    controls.button(ui, "+", Action::Faster);
}

fn tools(ui: &mut Ui, controls: &mut Controls<'_>, tools: &[(Tool, &str)]) {
    for &(tool, name) in tools {
        controls.attach(ui.selectable_label(controls.workbench.pointer.tool() == tool, name), Action::SetTool(tool));
    }
}

/// The tools that have no button of their own, named after the one in use.
fn tool_menu(ui: &mut Ui, controls: &mut Controls<'_>) {
    let listed = if controls.is_narrow { &TOOLS[..] } else { &TOOLS[3..] };
    let chosen = listed.iter().find(|(tool, _)| *tool == controls.workbench.pointer.tool());
    let button = Button::new(chosen.map_or("…", |(_, name)| name)).selected(chosen.is_some());
    egui::containers::menu::MenuButton::from_button(button).ui(ui, |ui| tools(ui, controls, listed));
}

fn board_buttons(ui: &mut Ui, controls: &mut Controls<'_>) {
    controls.button(ui, "Randomise", Action::Randomise);
    controls.button(ui, "Clear", Action::Clear);
    controls
        .attach(ui.add_enabled(controls.workbench.status().can_undo, Button::new("Undo")), Action::Seek(Seek::Undo));
    controls.button(ui, "Fit", Action::Fit);
}

fn panel_button(ui: &mut Ui, controls: &mut Controls<'_>, tab: Tab) {
    controls.attach(ui.selectable_label(controls.tab == Some(tab), tab.title()), Intent::Toggle(tab));
}

fn menu(ui: &mut Ui, controls: &mut Controls<'_>) {
    if controls.is_narrow {
        ui.horizontal(|ui| speed(ui, controls));
        board_buttons(ui, controls);
    }
    controls
        .attach(ui.add_enabled(controls.workbench.status().can_redo, Button::new("Redo")), Action::Seek(Seek::Redo));
    controls.button(ui, "Identify", Action::Identify);
    page_address().inspect(|_| controls.button(ui, "Share a link", Intent::Share));
    ui.separator();
    Tab::ALL[if controls.is_narrow { 1 } else { 5 }..].iter().for_each(|&tab| panel_button(ui, controls, tab));
    ui.separator();
    for (name, job) in [
        ("Open…", FileJob::Open),
        ("Save…", FileJob::Save),
        ("Save picture…", FileJob::Picture),
        ("Record GIF…", FileJob::Gif),
    ] {
        controls.button(ui, name, Intent::Ask(job));
    }
    let recent = controls.workbench.settings.current.recent_files.clone();
    if !recent.is_empty() {
        ui.menu_button("Recent", |ui| {
            for path in recent {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                controls.attach(
                    ui.button(name).on_hover_text(path.to_string_lossy()),
                    Action::Open(Source::File(path.into())),
                );
            }
        });
    }
    if page_address().is_none() {
        controls.button(ui, "Quit", Action::Quit);
    }
}

/// The options of the pattern in hand, or else of the selection or the brush.
pub fn context_bar(ui: &mut Ui, controls: &mut Controls<'_>) {
    let workbench = &*controls.workbench;
    let (is_holding, tool) = (workbench.selection.held().is_some(), workbench.pointer.tool());
    let selection = workbench.selection.area().filter(|_| !workbench.pointer.is_dragging());
    let has_size = matches!(tool, Tool::Pencil | Tool::Eraser | Tool::Soup);
    if !is_holding && selection.is_none() && !has_size {
        return;
    }
    let contents = |ui: &mut Ui, controls: &mut Controls<'_>| match selection {
        _ if is_holding => {
            transforms(ui, controls);
            let rule = controls.workbench.selection.held().and_then(|held| held.rule);
            if let Some(rule) = rule.filter(|&rule| rule != controls.workbench.status().rule) {
                controls.button(
                    ui,
                    format!("Switch to its rule, {}", excerpt(&rule.to_string())),
                    Action::SetRule(rule),
                );
            }
        }
        Some(_) if !has_size => {
            controls.button(ui, "Copy", Action::Copy);
            controls.button(ui, "Cut", Action::Cut);
            for (name, edit) in [
                ("Empty", SelectionEdit::Clear),
                ("Invert", SelectionEdit::Invert),
                ("Fill with soup", SelectionEdit::Randomise),
            ] {
                controls.button(ui, name, Action::Selection(edit));
            }
            transforms(ui, controls);
            controls.button(ui, "What is it?", Action::Identify);
        }
        _ => brush(ui, tool, &mut controls.workbench.settings.current),
    };
    let (title, dismissal) = match selection {
        _ if is_holding => ("Click to stamp".to_owned(), Some(("Done", Action::Escape))),
        Some(area) if !has_size => (format!("{}×{}", area.width, area.height), Some(("Deselect", Action::Deselect))),
        _ => ("Brush".to_owned(), None),
    };
    Frame::popup(ui.style()).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            if controls.is_narrow {
                ui.menu_button(title + "…", |ui| egui::ScrollArea::vertical().show(ui, |ui| contents(ui, controls)));
            } else {
                ui.label(title);
                contents(ui, controls);
            }
            dismissal.into_iter().for_each(|(name, action)| controls.button(ui, name, action));
        })
    });
}

fn transforms(ui: &mut Ui, controls: &mut Controls<'_>) {
    use Transform::{Anticlockwise, Clockwise, FlipLeftRight, FlipTopBottom};
    for (name, transform) in
        [("Turn left", Anticlockwise), ("Turn right", Clockwise), ("Flip ↔", FlipLeftRight), ("Flip ↕", FlipTopBottom)]
    {
        controls.button(ui, name, Action::Transform(transform));
    }
}

fn brush(ui: &mut Ui, tool: Tool, settings: &mut Settings) {
    let size = match tool {
        Tool::Pencil => &mut settings.pencil_size,
        Tool::Eraser => &mut settings.eraser_size,
        _ => &mut settings.soup_size,
    };
    ui.vertical(|ui| ui.add(Slider::new(size, 1..=Settings::MAX_BRUSH).logarithmic(true).text("Size")));
    if tool == Tool::Soup {
        ui.vertical(|ui| density(ui, settings));
    }
}
