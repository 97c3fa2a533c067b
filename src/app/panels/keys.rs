//! The help screen, made from the table of bindings.

use egui::{Label, RichText, Ui};

use crate::app::bindings;

const POINTER: [(&str, &str); 5] = [
    ("Click or drag", "Use the tool"),
    ("Right or middle drag", "Pan"),
    ("Wheel, or pinch", "Zoom about the pointer"),
    ("Two fingers", "Pan"),
    ("Drop a file", "Open it"),
];

fn row(ui: &mut Ui, keys: &str, label: &str) {
    ui.columns_const(|[left, right]| {
        left.add(Label::new(RichText::new(keys).monospace()).wrap());
        right.add(Label::new(label).wrap());
    });
}

pub fn show(ui: &mut Ui) {
    POINTER.iter().for_each(|(gesture, label)| row(ui, gesture, label));
    for group in bindings::table().chunk_by(|a, b| a.group == b.group) {
        ui.separator();
        ui.strong(group[0].group);
        for binding in group {
            let keys: Vec<String> = binding.keys.iter().map(|keys| ui.ctx().format_shortcut(keys)).collect();
            row(ui, &keys.join(", "), binding.label);
        }
    }
}
