//! How Life works, for someone who has never seen it.

use egui::{Color32, Ui};

use super::widgets::{Controls, cell_picture};
use crate::rule::{CENTRE, Rule};
use crate::world::Point;

/// Each rule's name, its wording, and an example neighbourhood with one octal digit for each row.
const RULES: [(&str, &str, usize); 4] = [
    ("Underpopulation", "A live cell with fewer than two live neighbours dies.", 0o420),
    ("Survival", "A live cell with two or three lives on.", 0o431),
    ("Overpopulation", "A live cell with more than three dies.", 0o563),
    ("Birth", "A dead cell with exactly three comes alive.", 0o502),
];

fn neighbourhood(ui: &mut Ui, cells: usize) {
    let cell = |index: i64| {
        let colour = match (cells >> (8 - index) & 1 == 1, index == 4) {
            (true, true) => crate::app::style::ACCENT,
            (true, false) => Color32::WHITE,
            (false, _) => Color32::from_gray(45),
        };
        (Point::new(index % 3, index / 3), colour)
    };
    cell_picture(ui, 44.0, [3, 3], (0..9).map(cell));
}

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>) {
    ui.label("Every square is a cell, live or dead, and has eight neighbours. In each generation all the cells change at once, by four rules. Watch the middle cell:");
    for (name, text, cells) in RULES {
        ui.horizontal(|ui| {
            neighbourhood(ui, cells);
            ui.label("→");
            neighbourhood(ui, if Rule::LIFE.phases()[0].get(cells) { CENTRE } else { 0 });
            ui.vertical(|ui| {
                ui.strong(name);
                ui.add(egui::Label::new(text).wrap());
            });
        });
    }
    let settings = &mut controls.workbench.settings.current;
    ui.checkbox(&mut settings.shows_inspector, "Close up, explain the cell under the pointer");
    ui.separator();
    ui.strong("What is a cellular automaton?");
    ui.label("A grid of cells that all follow the same simple rule, each looking only at its neighbours. Nobody is in charge, yet shapes appear that move, collide and build things. John Conway invented this one in 1970. The Board panel has others.");
    ui.strong("What does Turing complete mean?");
    ui.label("That it can work out anything that any computer can, given enough room and time. Streams of gliders can carry ones and zeros, and their collisions can act as logic gates. People have built whole computers in Life, and even Life itself.");
}
