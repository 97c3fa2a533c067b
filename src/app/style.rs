//! The fonts, sizes and colours of the controls.

use egui::{Color32, Context};

use crate::render::Theme;

/// The blue of what is marked on the board.
pub const ACCENT: Color32 = Color32::from_rgb(86, 180, 233);

/// A narrow window gets controls that are large enough for a finger.
pub fn apply(context: &Context, theme: Theme, is_narrow: bool) {
    // The monospaced font has the arrows and triangles, so egui's two emoji fonts need not be shipped.
    let mut fonts = egui::FontDefinitions::default();
    let symbols = fonts.families.get(&egui::FontFamily::Monospace).cloned().unwrap_or_default();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().extend(symbols);
    context.set_fonts(fonts);
    context.set_theme(if theme == Theme::Light { egui::Theme::Light } else { egui::Theme::Dark });
    // Nothing here has a use for a long press, and when frames are slow every tap would seem to be one.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.all_styles_mut(|style| {
        style.spacing.button_padding = if is_narrow { egui::vec2(10.0, 8.0) } else { egui::vec2(6.0, 4.0) };
        style.spacing.interact_size = if is_narrow { egui::vec2(44.0, 44.0) } else { egui::vec2(28.0, 24.0) };
        style.spacing.slider_width = if is_narrow { 180.0 } else { 100.0 };
        style.spacing.item_spacing = egui::vec2(5.0, 5.0);
        // A bar that shows only under the mouse would leave no sign that a panel goes on.
        style.spacing.scroll = egui::style::ScrollStyle { foreground_color: true, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        // A blinking cursor would keep an idle window drawing.
        style.visuals.text_cursor.blink = false;
        if style.visuals.dark_mode {
            style.visuals.error_fg_color = Color32::from_rgb(255, 140, 130);
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        }
    });
    context.request_discard("the style changed");
}
