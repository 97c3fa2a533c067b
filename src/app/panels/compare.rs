//! The engines' speeds, side by side.

use egui::{Color32, ProgressBar, Ui};
use egui_plot::{GridMark, Line, Points};

use super::widgets::{Controls, fixed_plot};
use crate::analysis::compare::{self, Contender, Findings};
use crate::text::metric;
use crate::workbench::Action;

fn colour(contender: Contender) -> Color32 {
    let [red, green, blue] = contender.colour();
    Color32::from_rgb(red, green, blue)
}

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>) {
    let standing = controls.workbench.latest().comparison.clone();
    let rule = standing.as_ref().map_or(controls.workbench.status().rule, |standing| standing.rule);
    let machine =
        controls.workbench.latest().connection.as_ref().map(|it| format!(" of {}", it.host)).unwrap_or_default();
    ui.label(format!(
        "Times each engine{machine} on the same {rule} soups, with sleeping off. Your board is left alone."
    ));

    match &standing {
        Some(standing) if standing.done < 1.0 => {
            ui.add(ProgressBar::new(standing.done).text("Measuring"));
            controls.button(ui, "Stop measuring", Action::StopComparing);
        }
        _ => controls.button(ui, "Measure", Action::Compare),
    }
    if controls.workbench.is_running() {
        ui.colored_label(ui.visuals().warn_fg_color, "Your board is running, which will lower the figures.");
    }
    let Some(standing) = standing else { return };
    let findings = &standing.findings;
    if !findings.measurements.is_empty() {
        bars(ui, findings);
        curves(ui, findings);
        if findings.has_software_gpu() {
            ui.colored_label(ui.visuals().warn_fg_color, compare::SOFTWARE_NOTE);
        }
        if findings.digests_agree() {
            ui.label("All engines ended on the same cells.");
        } else {
            ui.colored_label(ui.visuals().error_fg_color, "The engines DISAGREE. Run teralife check.");
        }
    }
    findings.gaps.iter().for_each(|gap| drop(ui.weak(gap)));
    if let Some(verdict) = findings.verdict().filter(|_| standing.done >= 1.0) {
        ui.strong(verdict);
    }
}

/// One bar for each engine, showing the measurement at the end of its curve.
fn bars(ui: &mut Ui, findings: &Findings) {
    let (side, ends) = (findings.sides().pop().unwrap_or(0), findings.ends());
    let fastest = ends.iter().map(|(_, measurement)| measurement.cells_per_second).fold(0.0, f64::max);
    ui.strong(format!("Cells a second at {side}×{side}"));
    for (contender, measurement) in ends {
        let rate = measurement.cells_per_second;
        let size = if measurement.width == side { String::new() } else { format!(" at {0}×{0}", measurement.width) };
        ui.label(format!("{}: {}{size}", contender.label(), metric(rate))).on_hover_text(&measurement.device);
        let length = (ui.available_width() * (rate / fastest) as f32).max(2.0);
        let (rect, _) = ui.allocate_exact_size(egui::vec2(length, 12.0), egui::Sense::hover());
        ui.painter().rect_filled(rect, 2.0, colour(contender));
    }
}

/// Both axes are logarithmic.
fn curves(ui: &mut Ui, findings: &Findings) {
    ui.strong("Cells a second against the board's side");
    let if_integer = |mark: GridMark, text: String| if mark.value.fract() == 0.0 { text } else { String::new() };
    let decades = findings.decades();
    let plot = fixed_plot("rates", 170.0).include_y(*decades.start()).include_y(*decades.end());
    let plot = plot.show_x(false).x_grid_spacer(egui_plot::uniform_grid_spacer(|_| [2.0, 4.0, 8.0]));
    let plot = plot.show_y(false).y_grid_spacer(egui_plot::uniform_grid_spacer(|_| [1.0, 1.0, 1.0]));
    let plot = plot.x_axis_formatter(move |mark, _| if_integer(mark, format!("{:.0}", mark.value.exp2())));
    plot.y_axis_formatter(move |mark, _| if_integer(mark, metric(10f64.powf(mark.value)))).show(ui, |plot| {
        for (contender, end) in findings.ends() {
            let points: Vec<[f64; 2]> = findings.curve(contender).map(compare::Measurement::place).collect();
            plot.line(Line::new(contender.label(), points).color(colour(contender)).width(2.0));
            plot.points(Points::new(contender.label(), end.place()).color(colour(contender)).radius(4.0));
        }
    });
}
