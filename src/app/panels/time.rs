//! The timeline and the population graph.

use egui::{Button, Slider, Ui};
use egui_plot::{Line, Points};

use super::widgets::{Controls, field, fixed_plot, show_error};
use crate::count;
use crate::session::protocol::{Seek, Speed, Status};
use crate::text::{self, grouped, metric};
use crate::workbench::Action;

#[derive(Default)]
pub struct Time {
    target: String,
    /// The slider's position during a drag, which the board's generation lags behind.
    scrubbing: Option<f64>,
}

impl Time {
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls<'_>) {
        let status = controls.workbench.status().clone();
        ui.horizontal_wrapped(|ui| {
            controls.button(ui, "Reset", Action::Seek(Seek::Reset));
            controls.button(ui, "Back", Action::Seek(Seek::Back));
            controls.button(ui, "Forward", Action::Step);
            controls.attach(ui.add_enabled(status.can_redo, Button::new("Redo")), Action::Seek(Seek::Redo));
        });

        let (first, last) = status.timeline;
        let mut at = self.scrubbing.unwrap_or((status.generation - first) as f64);
        ui.spacing_mut().slider_width = ui.available_width() - 12.0;
        let slider = Slider::new(&mut at, 0.0..=(last - first) as f64).show_value(false).smart_aim(false);
        let slider = ui.add_enabled(last > first, slider);
        if slider.changed() && slider.interact_pointer_pos().is_some() {
            controls.send(Action::Seek(Seek::Generation(first.saturating_add(at.round() as u128).min(last))));
        }
        self.scrubbing = slider.is_pointer_button_down_on().then_some(at);
        let memory = text::bytes(status.history_bytes);
        ui.label(format!("Generations {} to {}, in {memory} of history", grouped(first), grouped(last)));

        let go = ui.horizontal(|ui| field(ui, &mut self.target, "Go to generation", 110.0) | ui.button("Go").clicked());
        match count::generations(&self.target) {
            Ok(target) if target < first => drop(ui.label(format!("History starts at generation {}.", grouped(first)))),
            Ok(target) if go.inner => controls.send(Action::Seek(Seek::Generation(target))),
            Err(error) if !self.target.is_empty() => show_error(ui, &error),
            _ => {}
        }

        ui.separator();
        ui.label("Population");
        graph(ui, &controls.workbench.latest().populations, &status);
        match status.later_edits {
            0 => {}
            1 => drop(ui.label("An edit lies ahead. Going forward makes it again.")),
            edits => {
                drop(ui.label(format!("{} edits lie ahead. Going forward makes them again.", grouped(edits as u64))))
            }
        }

        ui.separator();
        let is_accelerating = controls.workbench.speed() == Speed::Accelerating;
        let speed = if is_accelerating { Speed::Unlimited(status.step).sensible() } else { Speed::Accelerating };
        ui.horizontal(|ui| {
            controls.attach(ui.selectable_label(is_accelerating, "Keep speeding up"), Action::SetSpeed(speed));
            controls.button(ui, "Next step", Action::LongStep);
        });
        ui.label(format!("Each step is 2^{} generations.", status.step));
    }
}

/// The population along the whole timeline, with a dot at the board's own generation.
fn graph(ui: &mut Ui, populations: &[(u128, u128)], status: &Status) {
    let place = |(generation, cells): (u128, u128)| [generation as f64, cells as f64];
    let now = (status.generation, status.population);
    let (before, after) = populations.split_at(populations.partition_point(|&(generation, _)| generation < now.0));
    let after = after.iter().filter(|&&(generation, _)| generation > now.0);
    let points: Vec<[f64; 2]> = before.iter().chain([&now]).chain(after).copied().map(place).collect();
    let label = |mark: egui_plot::GridMark, _: &_| match mark.value {
        value if value < 0.0 || value.fract() != 0.0 => String::new(),
        value @ ..1000.0 => value.to_string(),
        value => metric(value),
    };
    let x_axis = egui_plot::AxisHints::new_x().formatter(label).label_spacing(24.0..=36.0);
    let y_axis = egui_plot::AxisHints::new_y().formatter(label).label_spacing(12.0..=15.0);
    let plot = fixed_plot("population", 180.0).include_y(0.0).custom_x_axes(vec![x_axis]);
    // At a huge generation the whole timeline may be one `f64`, and a plot must have some width.
    let [x, _] = place(now);
    let plot = plot.include_x(x).include_x(x + (x * 1e-12).max(0.5));
    let colour = ui.visuals().hyperlink_color;
    plot.custom_y_axes(vec![y_axis]).show(ui, |plot| {
        plot.line(Line::new("population", points).color(colour).width(1.5));
        plot.points(Points::new("now", place(now)).color(colour).radius(4.0));
    });
}
