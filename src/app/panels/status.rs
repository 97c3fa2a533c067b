//! The status bar.

use egui::{Label, RichText, Ui};

use super::connection;
use super::widgets::Controls;
use crate::engine::EngineKind;
use crate::session::protocol::state_in_words;
use crate::text::{excerpt, grouped, metric};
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
    let link = controls.workbench.latest().connection.as_ref();
    let draws_on_another = link.is_some() || status.engine != EngineKind::Gpu;
    let adapter = adapter.filter(|_| draws_on_another).map(|name| format!(" · drawn by {name}"));
    let host = link.map(|link| connection::in_words(link) + " · ").unwrap_or_default();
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
