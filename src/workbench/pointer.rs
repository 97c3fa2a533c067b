//! What pressing and dragging on the board does.

use super::{Settings, Tool, client::Client, selection::Selection};
use crate::error::Result;
use crate::render::Camera;
use crate::session::protocol::{Command, Frame};
use crate::world::{Line, Point, Rect};

/// A piece of a stroke that the session has been sent. The window draws it over the board until a raster includes it.
#[derive(Clone, Copy, Debug)]
pub struct PendingStroke {
    pub line: Line,
    pub erases: bool,
    command: u64,
}

#[derive(Clone, Copy)]
enum Drag {
    Stroke { tool: Tool, last: Point },
    Select { anchor: Point },
    Move { from: Point, to: Point },
    Pan { last: [f64; 2] },
}

#[derive(Default)]
pub struct Pointer {
    pub(super) tool: Tool,
    drag: Option<Drag>,
    pending: Vec<PendingStroke>,
}

/// The rest of the workbench that a press or a drag uses.
pub(super) struct Context<'a> {
    pub camera: &'a mut Camera,
    pub settings: &'a Settings,
    pub selection: &'a mut Selection,
    pub client: &'a mut Client,
}

impl Context<'_> {
    fn brush_size(&self, tool: Tool) -> u64 {
        tool.brush_size(self.camera, self.settings, self.client.latest().status.topology)
    }

    fn on_board(&self, area: Rect) -> Option<Rect> {
        self.client.latest().status.topology.area().map_or(Some(area), |board| board.intersection(area))
    }
}

impl Pointer {
    pub fn tool(&self) -> Tool {
        self.tool
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// How far the selection would move if it were dropped now.
    pub fn selection_shift(&self) -> Option<Point> {
        if let Some(Drag::Move { from, to }) = self.drag { Some(to - from) } else { None }
    }

    pub fn pending_strokes(&self) -> &[PendingStroke] {
        &self.pending
    }

    /// Forgets the strokes that a frame shows.
    pub(super) fn note_frame(&mut self, frame: &Frame) {
        self.pending.retain(|stroke| stroke.command > frame.commands_done);
    }

    pub(super) fn press(&mut self, pixel: [f64; 2], context: Context<'_>) -> Result<()> {
        let (cell, tool) = (context.camera.cell_at(pixel), self.tool.at(context.camera));
        self.drag = None;
        if let Some(held) = context.selection.held() {
            context.client.send(Command::Stamp(held.offset_to(cell)));
            return Ok(());
        }
        let is_selected = context.selection.area.is_some_and(|area| area.contains(cell));
        match tool {
            Tool::Hand => self.drag = Some(Drag::Pan { last: pixel }),
            Tool::Select if is_selected => self.drag = Some(Drag::Move { from: cell, to: cell }),
            Tool::Select => (self.drag, context.selection.area) = (Some(Drag::Select { anchor: cell }), None),
            _ if context.on_board(Line::dab(cell, context.brush_size(tool))).is_none() => {}
            _ => self.stroke(tool, [cell; 2], false, context)?,
        }
        Ok(())
    }

    pub(super) fn drag_to(&mut self, pixel: [f64; 2], context: Context<'_>) -> Result<()> {
        let cell = context.camera.cell_at(pixel);
        match self.drag {
            Some(Drag::Stroke { tool, last }) => {
                // Soup laid on every cell of the way would only replace itself.
                let spacing = if tool == Tool::Soup { context.brush_size(tool) / 4 } else { 0 };
                if cell.x.abs_diff(last.x).max(cell.y.abs_diff(last.y)) > spacing {
                    self.stroke(tool, [last, cell], true, context)?;
                }
            }
            Some(Drag::Select { anchor }) => {
                context.selection.area = context.on_board(Rect::cell(anchor).union(Rect::cell(cell)))
            }
            Some(Drag::Move { from, .. }) => self.drag = Some(Drag::Move { from, to: cell }),
            Some(Drag::Pan { last }) => {
                context.camera.pan([pixel[0] - last[0], pixel[1] - last[1]]);
                self.drag = Some(Drag::Pan { last: pixel });
            }
            None => {}
        }
        Ok(())
    }

    /// Ends a drag, and says how far it has moved the selection.
    pub(super) fn release(&mut self) -> Option<Point> {
        let shift = self.selection_shift();
        self.drag = None;
        shift
    }

    /// Ends a drag without its effect, and says whether it has drawn something that must be undone.
    pub(super) fn abandon(&mut self) -> bool {
        matches!(self.drag.take(), Some(Drag::Stroke { .. }))
    }

    fn stroke(&mut self, tool: Tool, [from, to]: [Point; 2], continues: bool, context: Context<'_>) -> Result<()> {
        self.drag = Some(Drag::Stroke { tool, last: to });
        let line = Line { from, to, size: context.brush_size(tool) };
        let command = context.client.send(tool.stroke(line, continues, context.settings)?);
        self.pending.push(PendingStroke { line, erases: tool == Tool::Eraser, command });
        Ok(())
    }
}
