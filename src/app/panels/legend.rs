//! What the activity theme's colours mean.

use egui::{Align2, Area, Color32, Frame, Id, Rect, RichText, Sense, Ui, vec2};

use crate::render::{Theme, palette};
use crate::workbench::Workbench;

/// In the bottom-left corner of the board. Clicks go through it.
pub fn legend(ui: &Ui, board: Rect, workbench: &Workbench) {
    let settings = &workbench.settings.current;
    let has_embers = settings.theme == Theme::Activity && workbench.status().rule.states() == 2;
    if !has_embers || !settings.shows_legend || board.width() < 300.0 || board.height() < 160.0 {
        return;
    }
    let (colours, corner) = (palette::colours(), board.left_bottom() + vec2(8.0, -8.0));
    let area =
        Area::new(Id::unique("legend")).pivot(Align2::LEFT_BOTTOM).fixed_pos(corner).order(egui::Order::Background);
    area.interactable(false).fade_in(false).show(ui.ctx(), |ui| {
        Frame::new().fill(Color32::from_rgb(16, 17, 22)).corner_radius(4.0).inner_margin(vec2(7.0, 3.0)).show(
            ui,
            |ui| {
                (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.x) = (14.0, 4.0);
                ui.horizontal(|ui| {
                    for (meaning, indices) in palette::legend(workbench.viewport.camera.level() == 0) {
                        let (swatch, _) =
                            ui.allocate_exact_size(vec2(3.0 + 6.0 * indices.len() as f32, 9.0), Sense::hover());
                        let part = Rect::from_min_size(swatch.min, vec2(swatch.width() / indices.len() as f32, 9.0));
                        for (place, &index) in indices.iter().enumerate() {
                            let [red, green, blue] = colours[usize::from(index)];
                            let part = part.translate(vec2(place as f32 * part.width(), 0.0));
                            ui.painter().rect_filled(part, 0.0, Color32::from_rgb(red, green, blue));
                        }
                        ui.add(egui::Label::new(RichText::new(format!("{meaning} ")).size(11.0)).extend());
                    }
                })
            },
        )
    });
}
