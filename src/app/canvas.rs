//! The part of the window that shows the board: where it is, and what the pointer does there.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2, Rect, Sense, Ui};

use crate::{
    platform,
    workbench::{Action, Workbench},
    world::Point,
};

pub struct Canvas {
    /// In physical pixels from the window's corner.
    pub corner: [u32; 2],
    /// In points.
    pub rect: Rect,
    pub pointer_cell: Option<Point>,
    pixels_per_point: f32,
    /// Where a right or middle drag last was.
    panning: Option<Pos2>,
    /// Set from a second finger's landing until all have lifted.
    is_gesture: bool,
}

impl Default for Canvas {
    fn default() -> Self {
        Self {
            corner: [0; 2],
            rect: Rect::ZERO,
            pointer_cell: None,
            pixels_per_point: 1.0,
            panning: None,
            is_gesture: false,
        }
    }
}

impl Canvas {
    /// The middle of the pixel that holds a position, which is the point that the shader colours it by.
    fn pixel(&self, position: Pos2) -> [f64; 2] {
        [0, 1].map(|axis| {
            f64::from(position[axis] * self.pixels_per_point + 1e-3).floor() + 0.5 - f64::from(self.corner[axis])
        })
    }

    /// Clamped to just off the canvas, where `f32` is still exact.
    pub fn position(&self, pixel: [f64; 2]) -> Pos2 {
        let [x, y] = [0, 1]
            .map(|axis| (pixel[axis].clamp(-1e5, 1e5) + f64::from(self.corner[axis])) as f32 / self.pixels_per_point);
        Pos2::new(x, y)
    }

    pub fn rect_of(&self, [left, top, right, bottom]: [f64; 4]) -> Rect {
        Rect::from_min_max(self.position([left, top]), self.position([right, bottom]))
    }

    /// Events are read one by one, so that a fast stroke keeps its shape and a quick click is never lost.
    pub fn take_input(&mut self, ui: &mut Ui, workbench: &mut Workbench) {
        (self.rect, self.pixels_per_point) = (ui.max_rect(), ui.pixels_per_point());
        let [start, end] = [self.rect.min, self.rect.max]
            .map(|at| [at.x, at.y].map(|at| (at * self.pixels_per_point).round().max(0.0) as u32));
        self.corner = start;
        workbench.set_screen([0, 1].map(|axis| end[axis].saturating_sub(start[axis]).max(1)));
        ui.allocate_rect(self.rect, Sense::click_and_drag());

        let (context, layer, rect) = (ui.ctx().clone(), ui.layer_id(), self.rect);
        let is_free = |at: Pos2| {
            rect.contains(at)
                && context.layer_id_at(at).is_none_or(|top| top == layer)
                && !egui::Popup::is_any_open(&context)
        };
        let (events, hover, touch, any_touches) = ui
            .input(|input| (input.events.clone(), input.pointer.hover_pos(), input.multi_touch(), input.any_touches()));
        let hover = hover.filter(|&at| is_free(at));
        if let Some(touch) = touch.filter(|touch| rect.contains(touch.center_pos)) {
            self.is_gesture = true;
            workbench.perform(Action::AbandonDrag);
            workbench.perform(self.pan(touch.translation_delta));
            workbench.perform(Action::Zoom(touch.zoom_delta.into(), Some(self.pixel(touch.center_pos))));
        }
        if !self.is_gesture {
            events
                .iter()
                .filter_map(|event| self.action(event, hover, &is_free))
                .for_each(|action| workbench.perform(action));
        }
        self.is_gesture &= any_touches;
        self.pointer_cell = hover.map(|at| workbench.viewport.camera.cell_at(self.pixel(at)));
    }

    fn pan(&self, points: egui::Vec2) -> Action {
        Action::Pan([points.x, points.y].map(|distance| f64::from(distance * self.pixels_per_point)))
    }

    fn action(&mut self, event: &Event, hover: Option<Pos2>, is_free: &dyn Fn(Pos2) -> bool) -> Option<Action> {
        let zoom = |factor: f32| hover.map(|at| Action::Zoom(factor.into(), Some(self.pixel(at))));
        match *event {
            Event::PointerButton { button: PointerButton::Primary, pressed: true, pos, .. } => {
                is_free(pos).then(|| Action::Press(self.pixel(pos)))
            }
            Event::PointerButton { button: PointerButton::Primary, .. } => Some(Action::Release),
            Event::PointerButton { button: PointerButton::Secondary | PointerButton::Middle, pressed, pos, .. } => {
                self.panning = (pressed && is_free(pos)).then_some(pos);
                None
            }
            Event::PointerMoved(pos) => {
                Some(match self.panning.as_mut().map(|last| pos - std::mem::replace(last, pos)) {
                    Some(distance) => self.pan(distance),
                    None => Action::Drag(self.pixel(pos)),
                })
            }
            // A trackpad scrolls by the point, and a wheel by the line. Browsers give a wheel's notch as many points.
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. } => {
                let is_notch = platform::window::SCROLLS_WHEEL_IN_POINTS
                    && delta.x == 0.0
                    && delta.y.abs() * self.pixels_per_point >= 50.0;
                if modifiers.ctrl || modifiers.command || is_notch {
                    zoom((delta.y / 200.0).clamp(-1.0, 1.0).exp2())
                } else {
                    hover.map(|_| self.pan(delta))
                }
            }
            Event::MouseWheel { delta, .. } => zoom((delta.y / 2.0).clamp(-4.0, 4.0).exp2()),
            Event::Zoom(factor) => zoom(factor),
            _ => None,
        }
    }
}
