//! The part of the window that shows the board: where it is, and what the pointer does there.

use egui::{Event, MouseWheelUnit, PointerButton, Pos2, Rect, Sense, TouchPhase, Ui};

use super::fingers::{Fingers, Gesture};
use crate::platform;
use crate::render::Camera;
use crate::workbench::{Action, Workbench};
use crate::world::{self, Point};

pub struct Canvas {
    /// In points.
    pub rect: Rect,
    /// The cell under the mouse. A finger cannot hover, so after one it is the cell last touched.
    pub pointer_cell: Option<Point>,
    /// Whether a finger, and not a mouse, was used last.
    pub is_touched: bool,
    /// Whether two fingers were down at any time in this frame.
    pub was_pinched: bool,
    pixels_per_point: f32,
    /// Where a right or middle drag last was.
    panning: Option<Pos2>,
    fingers: Fingers,
}

impl Default for Canvas {
    fn default() -> Self {
        let (pointer_cell, is_touched, was_pinched, panning, fingers) = Default::default();
        Self { rect: Rect::ZERO, pointer_cell, is_touched, was_pinched, pixels_per_point: 1.0, panning, fingers }
    }
}

impl Canvas {
    /// The canvas's top-left and bottom-right, in physical pixels from the window's top-left.
    pub fn corners(&self) -> [[u32; 2]; 2] {
        [self.rect.min, self.rect.max].map(|at| [at.x, at.y].map(|at| (at * self.pixels_per_point).round() as u32))
    }

    /// The centre of the camera's pixel that contains `position`. The shader colours a pixel by the cell at its centre.
    fn pixel(&self, position: Pos2) -> [f64; 2] {
        let corner = self.corners()[0].map(f64::from);
        [0, 1].map(|axis| f64::from(position[axis] * self.pixels_per_point + 1e-3).floor() + 0.5 - corner[axis])
    }

    /// Where cells are in the window, in points. Edges far off the canvas are clamped to where `f32` is still exact.
    pub fn rect_of(&self, camera: &Camera, cells: world::Rect) -> Rect {
        let ([left, top, right, bottom], [x, y]) = (camera.pixels_of(cells), self.corners()[0]);
        let points = |pixel: f64, corner| (pixel.clamp(-1e5, 1e5) + f64::from(corner)) as f32 / self.pixels_per_point;
        Rect::from_x_y_ranges(points(left, x)..=points(right, x), points(top, y)..=points(bottom, y))
    }

    /// Events are read one by one, so that a fast stroke keeps its shape and a quick click is never lost.
    ///
    /// `had_menu` says that a menu was open when the frame began. The click that closes it is not for the board.
    pub fn take_input(&mut self, ui: &mut Ui, workbench: &mut Workbench, had_menu: bool) {
        (self.rect, self.pixels_per_point) = (ui.max_rect(), ui.pixels_per_point());
        let [start, end] = self.corners();
        workbench.set_screen([0, 1].map(|axis| end[axis].saturating_sub(start[axis]).max(1)));
        ui.allocate_rect(self.rect, Sense::click_and_drag());

        let rect = self.rect;
        let is_on_board = |at: Pos2| {
            !had_menu && rect.contains(at) && ui.ctx().layer_id_at(at).is_none_or(|top| top == ui.layer_id())
        };
        let hover = ui.input(|input| input.pointer.hover_pos()).filter(|&at| is_on_board(at));
        self.was_pinched = self.fingers.are_several();
        for event in ui.input(|input| input.events.clone()) {
            let gesture = match event {
                Event::Touch { id, phase: TouchPhase::Start, pos, .. } => self.fingers.land(id, pos, is_on_board(pos)),
                Event::Touch { id, phase: TouchPhase::Move, pos, .. } => self.fingers.slide(id, pos),
                Event::Touch { id, phase, .. } => self.fingers.lift(id, phase),
                // Fingers that lift while the window has no focus are never heard of again.
                Event::WindowFocused(false) => std::mem::take(&mut self.fingers).are_down().then_some(Gesture::Abandon),
                // egui also reports the first finger as a mouse.
                _ if self.fingers.are_down() => None,
                _ => {
                    self.is_touched &= !matches!(event, Event::PointerMoved(_));
                    self.action(&event, hover, &is_on_board).into_iter().for_each(|action| workbench.perform(action));
                    None
                }
            };
            self.is_touched |= self.fingers.are_down();
            self.was_pinched |= self.fingers.are_several();
            gesture.into_iter().for_each(|gesture| self.follow(gesture, workbench));
        }
        if !self.is_touched {
            self.pointer_cell = hover.map(|at| workbench.viewport.camera.cell_at(self.pixel(at)));
        }
    }

    fn follow(&mut self, gesture: Gesture, workbench: &mut Workbench) {
        if let Gesture::Press(at) | Gesture::Drag(at) = gesture {
            self.pointer_cell = Some(workbench.viewport.camera.cell_at(self.pixel(at)));
        }
        match gesture {
            Gesture::Press(at) => workbench.perform(Action::Touch(self.pixel(at))),
            Gesture::Drag(at) => workbench.perform(Action::Drag(self.pixel(at))),
            Gesture::Release => workbench.perform(Action::Release),
            Gesture::Abandon => workbench.perform(Action::AbandonDrag),
            Gesture::Pinch { shift, zoom, middle } => {
                workbench.perform(self.pan(shift));
                workbench.perform(Action::Pinch(zoom.into(), self.pixel(middle)));
            }
        }
    }

    fn pan(&self, points: egui::Vec2) -> Action {
        Action::Pan([points.x, points.y].map(|distance| f64::from(distance * self.pixels_per_point)))
    }

    fn action(&mut self, event: &Event, hover: Option<Pos2>, is_on_board: &dyn Fn(Pos2) -> bool) -> Option<Action> {
        let zoom = |factor: f32| hover.map(|at| Action::Zoom(factor.into(), Some(self.pixel(at))));
        let pinch = |factor: f32| hover.map(|at| Action::Pinch(factor.into(), self.pixel(at)));
        match *event {
            Event::PointerButton { button: PointerButton::Primary, pressed: true, pos, modifiers } => {
                let press = if modifiers.shift { Action::PressStraight } else { Action::Press };
                is_on_board(pos).then(|| press(self.pixel(pos)))
            }
            Event::PointerButton { button: PointerButton::Primary, .. } => Some(Action::Release),
            Event::PointerButton { button: PointerButton::Secondary | PointerButton::Middle, pressed, pos, .. } => {
                self.panning = (pressed && is_on_board(pos)).then_some(pos);
                None
            }
            Event::PointerMoved(pos) => match self.panning.as_mut().map(|last| pos - std::mem::replace(last, pos)) {
                Some(distance) => Some(self.pan(distance)),
                None => Some(Action::Drag(self.pixel(pos))),
            },
            // A trackpad scrolls in points and a wheel in lines, but a browser reports a wheel's notch as many points.
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. } => {
                let is_notch = platform::window::SCROLLS_WHEEL_IN_POINTS
                    && delta.x == 0.0
                    && delta.y.abs() * self.pixels_per_point >= 50.0;
                let factor = (delta.y / 200.0).clamp(-1.0, 1.0).exp2();
                if is_notch {
                    zoom(factor)
                } else if modifiers.ctrl || modifiers.command {
                    pinch(factor)
                } else {
                    hover.map(|_| self.pan(delta))
                }
            }
            Event::MouseWheel { delta, .. } => zoom((delta.y / 2.0).clamp(-4.0, 4.0).exp2()),
            Event::Zoom(factor) => pinch(factor),
            _ => None,
        }
    }
}
