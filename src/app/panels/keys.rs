//! The help screen, made from the table of bindings.

use egui::{Label, RichText, Ui};

use super::widgets::Controls;
use crate::app::bindings;

const POINTER: [(&str, &str); 5] = [
    ("Click or drag", "Use the tool"),
    ("Shift and drag", "Draw a straight line"),
    ("Right or middle drag", "Pan"),
    ("Wheel, or pinch", "Zoom about the pointer"),
    ("Two fingers", "Pan"),
];

fn row(ui: &mut Ui, keys: &str, label: &str) {
    // Columns would stretch each wrapped line to their full width.
    ui.columns_const(|[left, right]| {
        left.vertical(|ui| ui.add(Label::new(RichText::new(keys).monospace()).wrap()));
        right.vertical(|ui| ui.add(Label::new(label).wrap()));
    });
}

pub fn show(ui: &mut Ui, controls: &Controls<'_>) {
    POINTER.iter().for_each(|(gesture, label)| row(ui, gesture, label));
    if controls.takes_dropped_files {
        row(ui, "Drop a file", "Open it");
    }
    if ui.ctx().os().is_mac() {
        row(ui, "Backspace (delete)", "With a selection, clear it");
    }
    for group in bindings::table().chunk_by(|a, b| a.group == b.group) {
        ui.separator();
        ui.strong(group[0].group);
        for binding in group {
            let keys: Vec<String> = binding.keys.iter().map(|keys| ui.ctx().format_shortcut(keys)).collect();
            row(ui, &keys.join(", "), binding.label);
        }
    }
}
