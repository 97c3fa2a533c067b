//! The engines' speeds, side by side.

use egui::{Color32, ProgressBar, RichText, Ui};
use egui_plot::{Line, Plot};

use super::Controls;
use crate::{
    text::metric,
    workbench::{
        Action,
        comparison::{Comparison, Findings},
    },
};

/// Grey, two blues and an orange, which stay apart in the common kinds of colour blindness.
const COLOURS: [Color32; 4] = [
    Color32::from_rgb(130, 130, 130),
    Color32::from_rgb(86, 180, 233),
    Color32::from_rgb(0, 114, 178),
    Color32::from_rgb(230, 159, 0),
];

pub fn show(ui: &mut Ui, controls: &mut Controls<'_>) {
    ui.label("Times each engine on the same soups, with sleeping off. Your board is left alone.");
    let findings = controls.workbench.comparison.as_ref().map(Comparison::findings);
    match &findings {
        Some(findings) if findings.done < 1.0 => drop(ui.add(ProgressBar::new(findings.done).text("Measuring"))),
        _ => controls.button(ui, "Measure", Action::Compare),
    }
    if controls.workbench.is_running {
        ui.colored_label(ui.visuals().warn_fg_color, "Your board is running, which will lower the figures.");
    }
    let Some(findings) = findings.filter(|findings| !findings.measurements.is_empty()) else { return };
    bars(ui, &findings);
    if findings.measurements.iter().any(|(_, measurement)| measurement.software) {
        ui.colored_label(
            ui.visuals().warn_fg_color,
            "This \"GPU\" is a software one that runs on the CPU. Its rate says nothing about a real GPU.",
        );
    }
    if findings.digests_agree() {
        ui.label("All engines ended on the same cells.");
    } else {
        ui.colored_label(ui.visuals().error_fg_color, "The engines DISAGREE. Run teralife verify.");
    }
    findings.gaps.iter().for_each(|gap| drop(ui.weak(gap)));
    ui.separator();
    curves(ui, &findings);
}

fn bars(ui: &mut Ui, findings: &Findings) {
    let side = Comparison::SIDES[0];
    let rates = || findings.at(side).map(|(_, measurement)| measurement.cells_per_second);
    let (slowest, fastest) = (rates().fold(f64::MAX, f64::min), rates().fold(0.0, f64::max));
    ui.label(RichText::new(format!("Cells a second at {side}×{side}")).strong());
    for ((contender, measurement), colour) in findings.at(side).zip(COLOURS) {
        let rate = measurement.cells_per_second;
        ui.label(format!("{}: {} ({:.0}×)", contender.label(), metric(rate), rate / slowest))
            .on_hover_text(&measurement.device);
        let (rect, _) = ui.allocate_exact_size(
            egui::vec2((ui.available_width() * (rate / fastest) as f32).max(2.0), 12.0),
            egui::Sense::hover(),
        );
        ui.painter().rect_filled(rect, 2.0, colour);
    }
}

/// Both axes are logarithmic.
fn curves(ui: &mut Ui, findings: &Findings) {
    ui.label(RichText::new("Cells a second against the board's side").strong());
    let whole = |mark: egui_plot::GridMark, text: String| if mark.value.fract() == 0.0 { text } else { String::new() };
    let plot = Plot::new("rates")
        .height(200.0)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .show_x(false)
        .show_y(false);
    let plot = plot.x_grid_spacer(egui_plot::uniform_grid_spacer(|_| [2.0, 4.0, 8.0]));
    let plot = plot.x_axis_formatter(move |mark, _| whole(mark, format!("{:.0}", mark.value.exp2())));
    plot.y_axis_formatter(move |mark, _| whole(mark, metric(10f64.powf(mark.value)))).show(ui, |plot| {
        for ((contender, _), colour) in findings.at(Comparison::SIDES[0]).zip(COLOURS) {
            let own = findings.measurements.iter().filter(|(other, _)| other == contender);
            let mut points: Vec<[f64; 2]> =
                own.map(|(_, run)| [(run.width as f64).log2(), run.cells_per_second.log10()]).collect();
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
            plot.line(Line::new(contender.label(), points).color(colour).width(2.0));
        }
    });
}
