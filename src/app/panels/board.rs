//! The board's size, rule and engine.

use egui::{Button, ComboBox, Ui};

use super::widgets::{Controls, density, field, menu_height, scrolling_menu, show_error};
use crate::board::Size;
use crate::engine::EngineKind;
use crate::error::Result;
use crate::rule::{Rule, RuleAndGrid, names::NAMED};
use crate::session::protocol::Status;
use crate::workbench::Action;
use crate::world::{Edges, Topology};

/// The panel's fields, which hold what the user has entered and not yet applied.
#[derive(Default)]
pub struct Form {
    size: String,
    edges: Edges,
    rule: String,
    /// The board's topology and rule when the fields were last filled. A change in either refills its fields.
    filled_from: (Option<Topology>, Option<Rule>),
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        let Status { topology, rule, choice, .. } = *controls.workbench.status();
        if self.filled_from.0.replace(topology) != Some(topology) {
            self.size = topology.area().map_or("unbounded".into(), |area| format!("{}x{}", area.width, area.height));
            self.edges = topology.edges().unwrap_or_default();
        }
        if self.filled_from.1.replace(rule) != Some(rule) {
            self.rule = rule.to_string();
        }
        self.size(ui, controls, topology);
        ui.separator();
        density(ui, controls);
        ui.separator();
        self.rule(ui, controls, rule);
        ui.separator();
        ui.label("Engine");
        ui.horizontal_wrapped(|ui| {
            for engine in EngineKind::ALL {
                controls.attach(ui.selectable_label(choice == engine, engine.name()), Action::SetEngine(engine));
            }
        });
    }

    fn topology(&self) -> Result<Topology> {
        match self.size.trim().parse()? {
            Size::Unbounded => Ok(Topology::Plane),
            Size::Cells(width, height) => Topology::bounded(width, height, self.edges),
        }
    }

    fn size(&mut self, ui: &mut Ui, controls: &mut Controls<'_>, current: Topology) {
        let entered = ui.horizontal(|ui| {
            let entered = field(ui, &mut self.size, "Size", 130.0);
            ui.menu_button("Sizes", |ui| {
                scrolling_menu(ui, |ui| {
                    for size in ["64", "256", "1024", "4096", "16384", "65536", "unbounded"] {
                        ui.selectable_value(&mut self.size, size.to_owned(), size);
                    }
                })
            });
            entered
        });
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.edges, Edges::Wrap, "Wrap round");
            ui.radio_value(&mut self.edges, Edges::Dead, "Dead edges");
        });
        match self.topology() {
            Ok(topology) => {
                let resize = ui.add_enabled(topology != current, Button::new("Resize"));
                if resize.clicked() || entered.inner && topology != current {
                    controls.send(Action::Reshape(topology));
                }
            }
            Err(error) => show_error(ui, &error),
        }
    }

    fn rule(&mut self, ui: &mut Ui, controls: &mut Controls<'_>, current: Rule) {
        let (mut chosen, spelling) = (current, current.to_string());
        let name = NAMED.iter().find(|(_, known)| *known == spelling).map_or("Choose a rule", |(name, _)| name);
        ComboBox::from_id_salt("rule").selected_text(name).height(menu_height(ui).min(400.0)).show_ui(ui, |ui| {
            for (name, rule) in NAMED.iter().filter_map(|(name, spelling)| Some((name, spelling.parse().ok()?))) {
                ui.selectable_value(&mut chosen, rule, *name);
            }
        });
        if let Some(mut counts) = current.counts() {
            neighbour_counts(ui, "Born with this many neighbours", &mut counts.birth);
            neighbour_counts(ui, "Survives with", &mut counts.survival);
            if current.counts() != Some(counts) {
                chosen = Rule::from_counts(counts);
            }
        }
        let typed = ui.horizontal(|ui| {
            let (entered, typed) = (field(ui, &mut self.rule, "Rule", 160.0), self.rule.parse::<RuleAndGrid>());
            if let Ok(RuleAndGrid { rule, grid }) = typed {
                let grid = grid.filter(|&grid| grid != controls.workbench.status().topology);
                if ui.add_enabled(rule != current || grid.is_some(), Button::new("Use")).clicked() || entered {
                    chosen = rule;
                    grid.into_iter().for_each(|grid| controls.send(Action::Reshape(grid)));
                }
            }
            typed
        });
        if let Err(error) = typed.inner {
            show_error(ui, &error);
        }
        if chosen != current {
            controls.send(Action::SetRule(chosen));
        }
    }
}

/// A check box for each of the nine bits of `mask`.
fn neighbour_counts(ui: &mut Ui, label: &str, mask: &mut u16) {
    ui.label(label);
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().icon_spacing) = (4.0, 2.0);
        for count in 0..=8 {
            if ui.checkbox(&mut (*mask >> count & 1 == 1), count.to_string()).changed() {
                *mask ^= 1 << count;
            }
        }
    });
}
