//! The camera's options, and the choice of colours.

use egui::Ui;

use super::widgets::{Controls, focused_field, show_error};
use crate::count;
use crate::error::{Error, Result};
use crate::render::Theme;
use crate::workbench::Action;
use crate::world::{Point, Topology};

#[derive(Default)]
pub struct Form {
    /// The cell to go to, as typed.
    cell: String,
    error: Option<Error>,
    /// Whether the field should get the keyboard in the next frame.
    pub takes_focus: bool,
}

/// Two coordinates, as the status bar shows them or with only a space between.
fn cell_of(text: &str, topology: Topology) -> Result<Point> {
    let text = text.trim().trim_start_matches('(').trim_end_matches(')');
    // A comma may also group digits, so it parts the two only if no space does.
    let parts: Vec<&str> =
        match text.split_whitespace().map(|part| part.trim_matches(',')).filter(|part| !part.is_empty()) {
            spaced if spaced.clone().count() > 1 => spaced.collect(),
            _ => text.split(',').collect(),
        };
    let [x, y] = parts[..] else { return Err(Error::input("expected a column and a row, such as 120, -45")) };
    let cell = Point::checked(count::coordinate(x)?.into(), count::coordinate(y)?.into())?;
    let board = topology.area().map_or(format!("an {topology}"), |area| area.to_string());
    if topology.limits().contains(cell) {
        Ok(cell)
    } else {
        Err(Error::input(format!("{cell} is off the board, which is {board}")))
    }
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        let is_asked = ui.horizontal(|ui| {
            let entered = focused_field(ui, &mut self.cell, "Go to x, y", 130.0, std::mem::take(&mut self.takes_focus));
            ui.button("Go").clicked() || entered
        });
        if is_asked.inner {
            let cell = cell_of(&self.cell, controls.workbench.status().topology);
            self.error = cell.map(|cell| controls.send(Action::GoTo(cell))).err();
        }
        self.error.iter().for_each(|error| show_error(ui, error));
        let is_following = controls.workbench.viewport.is_following();
        controls.attach(ui.checkbox(&mut { is_following }, "Follow the cells"), Action::ToggleFollow);
        ui.weak("It keeps the whole pattern in view until you pan. To stay with one spaceship, select it first.");
        ui.separator();

        let (rule, settings) = (controls.workbench.status().rule, &mut controls.workbench.settings.current);
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut settings.theme, Theme::Activity, "Activity");
            ui.selectable_value(&mut settings.theme, Theme::Classic, "Classic");
            ui.selectable_value(&mut settings.theme, Theme::Light, "Light");
            ui.selectable_value(&mut settings.theme, Theme::Fates, "Births and deaths");
        });
        match settings.theme {
            _ if rule.states() > 2 => {
                _ = ui.weak("With more than two states, every theme shows the rule's own colours.")
            }
            Theme::Fates if !rule.is_binary() => _ = ui.weak("Under this rule, births and deaths are not shown."),
            Theme::Activity => {
                ui.weak("What is changing glows. What has settled is blue, and blinkers count as settled.");
                ui.checkbox(&mut settings.shows_legend, "Legend");
            }
            Theme::Fates => _ = ui.weak("Close up, blue cells are about to be born, and orange ones about to die."),
            Theme::Classic | Theme::Light => {}
        }
        ui.checkbox(&mut settings.shows_minimap, "Minimap");
        ui.checkbox(&mut settings.shows_inspector, "Inspect the cell under the pointer");
        ui.checkbox(&mut settings.shows_welcome, "Offer first boards at the start");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_read_as_people_type_it() {
        for text in ["1000,-45", "(1000, -45)", "1,000 -45", " 1e3 , −45 ", "1,000, -45"] {
            assert_eq!(cell_of(text, Topology::Plane).unwrap(), Point::new(1000, -45), "{text}");
        }
        let torus = Topology::bounded(10, 10, crate::Edges::Wrap).unwrap();
        for (text, cause) in
            [("1,000,5", "a column and a row"), ("x y", "whole number"), ("2^61 0", "limit"), ("5 0", "off the board")]
        {
            assert!(cell_of(text, torus).unwrap_err().cause().contains(cause), "{text}");
        }
    }
}
