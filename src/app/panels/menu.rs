//! The toolbar's menu. It has every action that has no other button, so that none needs a keyboard.

use egui::{Button, Popup, PopupCloseBehavior, RectAlign, Ui, style::StyleModifier};

use super::widgets::{Controls, scrolling_menu};
use crate::app::intent::{Intent, Tab};
use crate::platform::{FileJob, window::page_address};
use crate::session::protocol::{Connection, Seek, Source};
use crate::workbench::Action;
use crate::world::Point;

/// The menu of a narrow window is this many buttons across, so that all of it fits a phone.
const COLUMNS: usize = 3;

pub fn speed(ui: &mut Ui, controls: &mut Controls<'_>) {
    let button = |ui: &mut Ui, label: &str| ui.add(Button::new(label).min_size(ui.spacing().interact_size));
    controls.attach(button(ui, "−"), Action::Slower);
    ui.add_sized([76.0, ui.spacing().interact_size.y], egui::Label::new(controls.workbench.speed().to_string()));
    controls.attach(button(ui, "+"), Action::Faster);
}

/// The items in groups. A wide window's toolbar has buttons for some, which are left out.
/// `host` is the machine that the board is on, if that is another.
fn groups(is_narrow: bool, host: Option<String>) -> [Vec<(String, Intent)>; 4] {
    let item = |label: &str, intent: Intent| Some((label.to_owned(), intent));
    let action = |label: &str, action: Action| item(label, action.into());
    let if_narrow = |label: &str, what: Action| action(label, what).filter(|_| is_narrow);
    let edit = vec![
        if_narrow("Undo", Action::Seek(Seek::Undo)),
        action("Redo", Action::Seek(Seek::Redo)),
        item("Paste", Intent::Paste),
        action("Select all", Action::SelectAll),
        if_narrow("Randomise", Action::Randomise),
        if_narrow("Clear", Action::Clear),
    ];
    let view = vec![
        if_narrow("Fit", Action::Fit),
        action("Fit the cells", Action::FitSelection),
        if_narrow("Follow", Action::ToggleFollow),
        action("Go to (0, 0)", Action::GoTo(Point::default())),
        item("Go to a cell…", Intent::GoTo),
        action("Zoom in", Action::Zoom(2.0, None)),
        action("Zoom out", Action::Zoom(0.5, None)),
        action("Identify", Action::Identify),
    ];
    let tabs = Tab::ALL[if is_narrow { 1 } else { Tab::in_toolbar() }..]
        .iter()
        .map(|&tab| item(&tab.title(), Intent::Toggle(tab)));
    let files = vec![
        item("Open…", Intent::ChooseFile(FileJob::Open)),
        item("Save…", Intent::ChooseFile(FileJob::Save)),
        host.as_ref().and_then(|host| item(&format!("Open on {host}…"), Intent::ChooseFarFile(FileJob::Open))),
        host.as_ref().and_then(|host| item(&format!("Save on {host}…"), Intent::ChooseFarFile(FileJob::Save))),
        item("Save picture…", Intent::ChooseFile(FileJob::Picture)),
        item("Record film…", Intent::Record),
        if page_address().is_some() { item("Share a link", Intent::Share) } else { action("Quit", Action::Quit) },
    ];
    [edit, view, tabs.collect(), files].map(|group| group.into_iter().flatten().collect())
}

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>, open_tab: Option<Tab>) {
    let (button, window) = (ui.button("Menu"), ui.ctx().content_rect().size());
    // The speed may take several presses, so each item closes the menu itself.
    let mut menu = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    if controls.is_narrow {
        // It stays clear of its own button. A finger gets no highlight as it nears an item, so those keep their frames.
        menu = menu.align(RectAlign::TOP).align_alternatives(&[]).style(StyleModifier::default());
    }
    menu.show(|ui| {
        if controls.is_narrow {
            ui.set_width((window.x - 32.0).min(340.0));
        }
        scrolling_menu(ui, |ui| {
            if controls.is_narrow {
                ui.horizontal(|ui| speed(ui, controls));
            }
            let host = controls.workbench.latest().connection.as_ref().map(|connection| connection.host.clone());
            for (index, group) in groups(controls.is_narrow, host).into_iter().enumerate() {
                if index > 0 || controls.is_narrow {
                    ui.separator();
                }
                show_group(ui, controls, &group, open_tab);
            }
            recent_files(ui, controls);
        })
    });
}

fn show_group(ui: &mut Ui, controls: &mut Controls<'_>, group: &[(String, Intent)], open_tab: Option<Tab>) {
    if !controls.is_narrow {
        return group.iter().for_each(|item| show_item(ui, controls, item, open_tab));
    }
    for row in group.chunks(COLUMNS) {
        ui.columns(COLUMNS, |columns| {
            columns.iter_mut().zip(row).for_each(|(ui, item)| show_item(ui, controls, item, open_tab))
        });
    }
}

fn show_item(ui: &mut Ui, controls: &mut Controls<'_>, (label, intent): &(String, Intent), open_tab: Option<Tab>) {
    let is_possible = match intent {
        Intent::Do(Action::Seek(Seek::Undo)) => controls.workbench.status().can_undo,
        Intent::Do(Action::Seek(Seek::Redo)) => controls.workbench.status().can_redo,
        Intent::ChooseFarFile(_) => controls.workbench.latest().connection.iter().all(Connection::takes_commands),
        _ => true,
    };
    let is_on = match intent {
        Intent::Toggle(tab) => open_tab == Some(*tab),
        Intent::Do(Action::ToggleFollow) => controls.workbench.viewport.is_following(),
        Intent::Record => controls.workbench.status().recorded.is_some(),
        _ => false,
    };
    let button = ui.add_enabled(is_possible, Button::new(label).selected(is_on));
    if button.clicked() {
        ui.close();
    }
    controls.attach(button, intent.clone());
}

fn recent_files(ui: &mut Ui, controls: &mut Controls<'_>) {
    let recent = controls.workbench.settings.current.recent_files.clone();
    if recent.is_empty() {
        return;
    }
    let mut list = |ui: &mut Ui| {
        for path in &recent {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let button = ui.button(crate::text::excerpt(&name)).on_hover_text(path.to_string_lossy());
            if button.clicked() {
                ui.close();
            }
            controls.attach(button, Action::Open(Source::File(path.clone().into())));
        }
    };
    ui.menu_button("Recent", |ui| scrolling_menu(ui, &mut list));
}
