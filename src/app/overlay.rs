//! What is drawn over the board: the selection, the brush, the pattern in hand, the minimap and the inspector.

use std::sync::Arc;

use egui::{Area, Color32, ColorImage, CursorIcon, Id, Sense, StrokeKind, TextureHandle, TextureOptions, Ui, vec2};

use super::canvas::Canvas;
use super::panels::{self, Controls, colour_of};
use super::{seams, style::ACCENT};
use crate::render::{Camera, Picture, Scene, Theme};
use crate::rule::Rule;
use crate::session::protocol::{Frame, Held, PasteMode, Status};
use crate::workbench::{Action, Tool, Workbench};
use crate::world::{Bitmap, Line, Point, Rect};

const WHOLE_TEXTURE: egui::Rect = egui::Rect { min: egui::Pos2::ZERO, max: egui::pos2(1.0, 1.0) };

/// What decides the colours of cells that have more than two states.
type Colours = (Theme, Rule);

#[derive(Default)]
pub struct Overlay {
    /// The pattern in hand, its colours, and the texture made from its picture.
    held: Option<(Arc<Held>, Option<Colours>, TextureHandle)>,
    minimap: Option<(Arc<Frame>, Scene, TextureHandle)>,
}

impl Overlay {
    pub fn show(&mut self, ui: &Ui, canvas: &Canvas, controls: &mut Controls<'_>) {
        let Scene { topology, rule, theme, .. } = controls.workbench.scene();
        let Workbench { viewport, pointer, selection, settings, .. } = controls.workbench;
        let is_close = viewport.camera.scale() >= Scene::GRID_SCALE;
        viewport.inspected = canvas.pointer_cell.filter(|_| is_close && settings.current.shows_inspector);
        let painter = ui.painter_at(canvas.rect);
        let place = |area| at_least(canvas.rect_of(&viewport.camera, area), 2.0);
        seams::show(&painter, canvas, &viewport.camera, topology);
        for stroke in pointer.pending_strokes() {
            let [from, to] = [stroke.line.from, stroke.line.to].map(|cell| place(Line::dab(cell, stroke.line.size)));
            let colour = match stroke.state {
                state if rule.states() > 2 => colour_of(theme, rule, state).gamma_multiply(0.85),
                0 => Color32::from_black_alpha(160),
                _ => ACCENT.gamma_multiply(0.6),
            };
            painter.line_segment([from.center(), to.center()], (to.width(), colour));
            painter.rect_filled(to, 0.0, colour);
        }
        let moving = selection.area().zip(pointer.selection_shift()).map(|(area, by)| area.moved(by));
        for area in selection.area().into_iter().chain(moving) {
            painter.rect(place(area), 0.0, ACCENT.gamma_multiply(0.18), (1.5, ACCENT), StrokeKind::Outside);
        }
        self.show_pointer(ui, canvas, controls.workbench);
        let width = canvas.rect.width() - 16.0;
        fixed_area("notes", canvas.rect.min + vec2(8.0, 8.0)).default_width(width).show(ui.ctx(), |ui| {
            ui.set_max_width(width.max(60.0));
            ui.vertical(|ui| {
                panels::connection(ui, controls);
                panels::recording(ui, controls);
                panels::context_bar(ui, controls);
                panels::messages(ui, controls);
            });
        });
        if controls.workbench.messages.welcome.is_none() {
            let palette = panels::palette(ui, canvas.rect, controls);
            self.show_minimap(ui, canvas, palette, controls);
            panels::legend(ui, canvas.rect, controls.workbench);
        }
        panels::welcome(ui, canvas.rect, controls);
    }

    fn show_pointer(&mut self, ui: &Ui, canvas: &Canvas, workbench: &mut Workbench) {
        let Status { topology, rule, inspected, .. } = *workbench.status();
        let Workbench { viewport, pointer, selection, settings, .. } = workbench;
        // With no finger to follow, a pattern in hand waits in the middle of the view, where its turns can be seen.
        let is_waiting = canvas.is_touched && selection.held().is_some() && !pointer.is_dragging();
        let middle = viewport.camera.cell_at(viewport.camera.middle());
        // While the mouse is on a button, it stays where it was, if that is in view.
        let left_at = if viewport.camera.view(false).area.contains(selection.hand) { selection.hand } else { middle };
        let Some(cell) = is_waiting.then_some(middle).or(canvas.pointer_cell).or(selection.held().map(|_| left_at))
        else {
            return;
        };
        selection.hand = cell;
        let (painter, tool) = (ui.painter_at(canvas.rect), pointer.tool().at(&viewport.camera));
        let place = |area| at_least(canvas.rect_of(&viewport.camera, area), 2.0);
        ui.ctx().set_cursor_icon(match tool {
            _ if canvas.pointer_cell.is_none() => CursorIcon::Default,
            Tool::Hand => CursorIcon::Grab,
            Tool::Select if selection.area().is_some_and(|area| area.contains(cell)) => CursorIcon::Move,
            _ => CursorIcon::Crosshair,
        });
        if let Some((held, offset)) = selection.held().zip(selection.offset_to(cell)) {
            let rect = place(held.bounds.moved(offset));
            // Settled cells are blue in the activity theme, and Copy hides the cells that it will replace.
            let theme = settings.current.theme;
            let colour = if theme == Theme::Activity { Color32::from_rgb(150, 255, 214) } else { ACCENT };
            let is_opaque = selection.paste_mode() == PasteMode::Copy;
            let fill = if is_opaque { colour_of(theme, rule, 0) } else { colour.gamma_multiply(0.12) };
            painter.rect(rect, 0.0, fill, (1.0, colour), StrokeKind::Outside);
            // It has the colours that it will have on the board, unless only its own rule has enough states.
            let coloured_by = held.rule.filter(|own| own.states() > rule.states()).unwrap_or(rule);
            let colours = (coloured_by.states() > 2).then_some((theme, coloured_by));
            if let Some(texture) = self.texture_of(ui, held, colours) {
                painter.image(texture, rect, WHOLE_TEXTURE, if colours.is_some() { Color32::WHITE } else { colour });
            }
        } else if !matches!(tool, Tool::Hand | Tool::Select) && !canvas.is_touched {
            let size = tool.brush_size(&viewport.camera, &settings.current, topology);
            painter.rect_stroke(place(Line::dab(cell, size)), 0.0, (1.0, ACCENT), StrokeKind::Outside);
        }
        if viewport.inspected.is_some() && !pointer.is_dragging() {
            let Some(fate) = inspected.filter(|fate| fate.cell == cell) else { return };
            let around = place(Rect::cell(cell).grown(rule.range().into()));
            painter.rect_stroke(around, 0.0, (2.0, ACCENT), StrokeKind::Outside);
            fixed_area("inspector", around.right_bottom() + vec2(6.0, 6.0)).interactable(false).show(ui.ctx(), |ui| {
                ui.set_max_width((ui.ctx().content_rect().width() - 16.0).min(480.0));
                egui::Frame::popup(ui.style()).show(ui, |ui| ui.add(egui::Label::new(fate.to_string()).wrap()))
            });
        }
    }

    fn texture_of(&mut self, ui: &Ui, held: &Arc<Held>, colours: Option<Colours>) -> Option<egui::TextureId> {
        if self.held.as_ref().is_none_or(|(shown, own, _)| !Arc::ptr_eq(shown, held) || *own != colours) {
            let image = image_of_cells(held.picture.as_ref()?, colours);
            self.held = Some((held.clone(), colours, ui.ctx().load_texture("held", image, TextureOptions::NEAREST)));
        }
        self.held.as_ref().map(|(.., texture)| texture.id())
    }

    /// The minimap appears only while part of the board is out of view. It keeps clear of the palette.
    fn show_minimap(&mut self, ui: &Ui, canvas: &Canvas, palette: Option<egui::Rect>, controls: &mut Controls<'_>) {
        let workbench = &mut *controls.workbench;
        let seen = workbench.viewport.camera.view(false).area;
        let whole = workbench.status().topology.frame(workbench.status().bounds);
        let is_wanted = workbench.settings.current.shows_minimap
            && canvas.rect.size().min_elem() > 240.0
            && whole.is_some_and(|whole| !seen.encloses(whole));
        workbench.viewport.wants_minimap = is_wanted;
        let Some(frame) = workbench.latest().minimap.clone().filter(|_| is_wanted) else { return };
        let theme = workbench.settings.current.theme;
        if self.minimap.as_ref().is_none_or(|(shown, scene, _)| !Arc::ptr_eq(shown, &frame) || scene.theme != theme) {
            let camera = Camera::framing(frame.view.area, f64::from(frame.view.level).exp2().recip());
            let scene = Scene { camera, rule: frame.rule, ..workbench.scene() };
            let image = panels::image_of(&Picture::paint(&scene, frame.raster.as_ref()));
            self.minimap = Some((frame, scene, ui.ctx().load_texture("minimap", image, TextureOptions::LINEAR)));
        }
        let Some((_, scene, texture)) = &self.minimap else { return };
        let zoom = (canvas.rect.size().min_elem() / 5.0).min(140.0) / texture.resolution_vec2().max_elem();
        let size = (texture.resolution_vec2() * zoom).max(egui::Vec2::splat(4.0));
        let mut corner = canvas.rect.max - size - vec2(10.0, 10.0);
        if let Some(palette) = palette.filter(|palette| palette.right() + 8.0 > corner.x) {
            corner.y = palette.top() - size.y - 10.0;
        }
        fixed_area("minimap", corner).show(ui.ctx(), |ui| {
            let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
            ui.painter().image(texture.id(), rect, WHOLE_TEXTURE, Color32::WHITE);
            ui.painter().rect_stroke(rect, 0.0, (2.0, Color32::from_gray(110)), StrokeKind::Outside);
            let [left, top, right, bottom] = scene.camera.pixels_of(seen).map(|pixel| pixel as f32 * zoom);
            let [min, max] = [vec2(left, top), vec2(right, bottom)].map(|offset| rect.clamp(rect.min + offset));
            ui.painter().rect_stroke(at_least(egui::Rect { min, max }, 4.0), 0.0, (1.5, ACCENT), StrokeKind::Middle);
            if let Some(at) = response.interact_pointer_pos().map(|at| (rect.clamp(at) - rect.min) / zoom) {
                controls.send(Action::LookAt(scene.camera.cell_at([at.x.into(), at.y.into()])));
            }
        });
    }
}

fn fixed_area(name: &str, top_left: egui::Pos2) -> Area {
    Area::new(Id::unique(name)).fixed_pos(top_left).fade_in(false)
}

fn at_least(rect: egui::Rect, side: f32) -> egui::Rect {
    egui::Rect::from_center_size(rect.center(), rect.size().max(egui::Vec2::splat(side)))
}

/// The live cells in a rule's colours, or else in white.
fn image_of_cells(bitmap: &Bitmap, colours: Option<Colours>) -> ColorImage {
    let colour = |state: u8| colours.map_or(Color32::WHITE, |(theme, rule)| colour_of(theme, rule, state));
    let palette: Vec<Color32> = std::iter::once(Color32::TRANSPARENT).chain((1..=u8::MAX).map(colour)).collect();
    let area = bitmap.area();
    let (mut pixels, mut states) = (Vec::with_capacity(area.cells() as usize), vec![0; area.width as usize]);
    for y in area.y..area.bottom() {
        bitmap.read_states(Point::new(area.x, y), &mut states);
        pixels.extend(states.iter().map(|&state| palette[usize::from(state)]));
    }
    ColorImage::new([area.width as usize, area.height as usize], pixels)
}
