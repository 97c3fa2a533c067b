//! What the panels share: the way that a widget sends an intent, and the widgets that several of them use.

use egui::{Color32, ColorImage, Rect, Response, ScrollArea, Slider, Ui, Vec2, vec2};
use egui_plot::Plot;

use crate::app::{bindings, intent::Intent};
use crate::error::Error;
use crate::platform;
use crate::render::{Colouring, Picture, Theme};
use crate::rule::Rule;
use crate::workbench::{Workbench, explained};
use crate::world::Point;

/// What every panel gets: the workbench, and a place for what the user asks for.
pub struct Controls<'a> {
    pub workbench: &'a mut Workbench,
    pub intents: Vec<Intent>,
    pub is_narrow: bool,
    /// Whether a finger, and not a mouse, was used last.
    pub is_touched: bool,
    pub takes_dropped_files: bool,
}

impl Controls<'_> {
    pub fn send(&mut self, intent: impl Into<Intent>) {
        self.intents.push(intent.into());
    }

    pub fn button(&mut self, ui: &mut Ui, text: &str, intent: impl Into<Intent>) {
        self.attach(ui.button(text), intent);
    }

    /// Makes a widget send an intent when clicked, with a tooltip that names its key.
    pub fn attach(&mut self, response: Response, intent: impl Into<Intent>) {
        let intent = intent.into();
        if response.clicked() {
            self.intents.push(intent.clone());
        }
        if let Some(binding) = bindings::of(&intent) {
            response.on_hover_ui(|ui| {
                ui.label(format!("{}  ({})", binding.label, ui.ctx().format_shortcut(&binding.keys[0])));
            });
        }
    }
}

/// A small picture of a grid of `size` cells, in a square of `side` points.
pub fn cell_picture(ui: &mut Ui, side: f32, size: [u64; 2], cells: impl Iterator<Item = (Point, Color32)>) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(side), egui::Sense::click());
    let size = vec2(size[0] as f32, size[1] as f32);
    let step = ((side - 6.0) / size.max_elem()).min(14.0);
    let corner = rect.center() - size * step / 2.0;
    if ui.is_rect_visible(rect) {
        ui.painter().rect_filled(rect, 3.0, Color32::BLACK);
        for (Point { x, y }, colour) in cells {
            let cell = Rect::from_min_size(corner + vec2(x as f32, y as f32) * step, Vec2::splat(step.max(1.0)));
            ui.painter().rect_filled(cell.shrink(if step > 5.0 { 0.5 } else { 0.0 }), 0.0, colour);
        }
    }
    response
}

pub fn colour_of(theme: Theme, rule: Rule, state: u8) -> Color32 {
    let [red, green, blue] = Colouring::of_state(theme, rule, state);
    Color32::from_rgb(red, green, blue)
}

pub fn image_of(picture: &Picture) -> ColorImage {
    ColorImage::from_rgb(picture.size.map(|side| side as usize), &picture.rgb())
}

/// The tallest that a menu or a list can be and still fit the window.
pub fn menu_height(ui: &Ui) -> f32 {
    /// Room for the bar that the menu opens from.
    const MARGIN: f32 = 130.0;
    ui.ctx().content_rect().height() - MARGIN
}

/// The items of a menu, which scroll if the window is too low for them.
pub fn scrolling_menu(ui: &mut Ui, items: impl FnOnce(&mut Ui)) {
    let height = menu_height(ui);
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, items);
}

/// A plot that the pointer cannot drag, zoom or scroll. A finger that drags on it scrolls the panel.
pub fn fixed_plot(name: &str, height: f32) -> Plot<'_> {
    Plot::new(name).height(height).allow_drag(false).allow_zoom(false).allow_scroll(false).sense(egui::Sense::hover())
}

/// A text field. True when Enter is pressed in it.
pub fn field(ui: &mut Ui, text: &mut String, label: &str, width: f32) -> bool {
    focused_field(ui, text, label, width, false)
}

/// The same, which with `takes_focus` gets the keyboard and starts empty.
pub fn focused_field(ui: &mut Ui, text: &mut String, label: &str, width: f32, takes_focus: bool) -> bool {
    let caption = ui.label(label);
    let response = ui
        .add(egui::TextEdit::singleline(text).desired_width(width).align(egui::Align2::LEFT_CENTER))
        .labelled_by(caption.id);
    if takes_focus {
        text.clear();
        response.request_focus();
    }
    if let Some(answer) = response.clicked().then(|| platform::window::ask_instead_of_typing(label, text)).flatten() {
        response.surrender_focus();
        return answer.map(|answer| *text = answer).is_some();
    }
    response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

pub fn show_error(ui: &mut Ui, error: &Error) {
    ui.colored_label(ui.visuals().error_fg_color, explained(error));
}

/// A slider's own number is a text field, which a phone shows no keyboard for. After a touch it is only a label.
pub fn labelled<'a>(slider: Slider<'a>, label: &str, value: &str, is_touched: bool) -> Slider<'a> {
    slider.show_value(!is_touched).text(if is_touched { format!("{label} {value}") } else { label.to_owned() })
}

pub fn density(ui: &mut Ui, controls: &mut Controls<'_>) {
    let percent = |fraction: f64| format!("{:.0}%", fraction * 100.0);
    let fraction = |text: &str| text.trim_end_matches('%').trim().parse::<f64>().ok().map(|percent| percent / 100.0);
    let density = &mut controls.workbench.settings.current.density;
    let value = percent(*density);
    let slider = Slider::new(density, 0.0..=1.0).custom_formatter(move |fraction, _| percent(fraction));
    ui.add(labelled(slider.custom_parser(fraction), "Density", &value, controls.is_touched));
}
