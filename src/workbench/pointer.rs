//! What pressing and dragging on the board does, with each tool.

use super::{
    Seek, Tool, Workbench,
    command::Command,
    op::{Line, Op},
};
use crate::{
    error::{Error, Result},
    rule::Rule,
    world::{Cells, Edit, Point, Rect, Topology},
};

/// A piece of a stroke, drawn over the board until a raster includes it.
#[derive(Clone, Copy, Debug)]
pub struct Echo {
    pub line: Line,
    pub erases: bool,
    pub(super) command: u64,
}

/// A pattern that follows the pointer until it is stamped.
#[derive(Clone, Debug)]
pub struct Floating {
    pub cells: Cells,
    /// A rule that came with it and differs from the board's.
    pub rule: Option<Rule>,
}

impl Floating {
    /// How far its cells move to be centred on a cell.
    pub fn offset_to(&self, at: Point) -> Point {
        let bounds = self.cells.bounds().unwrap_or_default();
        at - bounds.origin() - Point::new(bounds.width as i64 / 2, bounds.height as i64 / 2)
    }
}

#[derive(Clone, Copy)]
pub enum Drag {
    Stroke { tool: Tool, last: Point },
    Select { anchor: Point },
    Move { from: Point, to: Point },
    Pan { last: [f64; 2] },
}

impl Workbench {
    /// The tool that a press would use.
    pub fn active_tool(&self) -> Tool {
        if self.tool == Tool::Draw && self.camera.scale() < 1.0 { Tool::Soup } else { self.tool }
    }

    /// The side of a tool's brush, in cells. Zoomed out, soup and eraser grow to stay large enough to see.
    pub fn brush_size(&self, tool: Tool) -> u64 {
        let at_least = |pixels: f64, cells: u32| {
            let most = if self.status.topology == Topology::Plane { 1 << 12 } else { 1 << 20 };
            ((pixels / self.camera.scale()) as u64).min(most).max(cells.into())
        };
        match tool {
            Tool::Pencil => self.settings.pencil_size.into(),
            Tool::Eraser => at_least(8.0, self.settings.eraser_size),
            Tool::Soup => at_least(48.0, self.settings.soup_size),
            Tool::Draw | Tool::Select | Tool::Hand => 1,
        }
    }

    /// Where the selection would land if it were dropped now.
    pub fn moving_selection(&self) -> Option<Rect> {
        let Some(Drag::Move { from, to }) = self.drag else { return None };
        self.selection.map(|area| area.moved(to - from))
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub(super) fn press(&mut self, pixel: [f64; 2]) {
        let (cell, tool) = (self.camera.cell_at(pixel), self.active_tool());
        self.drag = None;
        if self.floating.is_some() {
            return self.stamp(cell).unwrap_or_else(|error| self.complain(&error));
        }
        self.drag = match tool {
            Tool::Hand => Some(Drag::Pan { last: pixel }),
            Tool::Select if self.selection.is_some_and(|area| area.contains(cell)) => {
                Some(Drag::Move { from: cell, to: cell })
            }
            Tool::Select => {
                self.selection = None;
                Some(Drag::Select { anchor: cell })
            }
            _ if self.on_board(Line::dab(cell, self.brush_size(tool))).is_none() => None,
            _ => {
                self.stroke(tool, cell, cell, false);
                Some(Drag::Stroke { tool, last: cell })
            }
        };
    }

    pub(super) fn drag_to(&mut self, pixel: [f64; 2]) {
        let cell = self.camera.cell_at(pixel);
        match self.drag {
            Some(Drag::Stroke { tool, last }) => {
                // Soup laid on every cell of the way would only replace itself.
                let (Point { x, y }, spacing) =
                    (cell - last, if tool == Tool::Soup { self.brush_size(tool) / 4 } else { 0 });
                if x.unsigned_abs().max(y.unsigned_abs()) > spacing {
                    self.stroke(tool, last, cell, true);
                    self.drag = Some(Drag::Stroke { tool, last: cell });
                }
            }
            Some(Drag::Select { anchor }) => self.selection = self.on_board(Rect::cell(anchor).union(Rect::cell(cell))),
            Some(Drag::Move { from, .. }) => self.drag = Some(Drag::Move { from, to: cell }),
            Some(Drag::Pan { last }) => {
                self.camera.pan([pixel[0] - last[0], pixel[1] - last[1]]);
                self.drag = Some(Drag::Pan { last: pixel });
            }
            None => {}
        }
    }

    pub(super) fn release(&mut self) {
        if let (Some(Drag::Move { from, to }), Some(area)) = (self.drag.take(), self.selection)
            && from != to
        {
            self.send_and_await(Command::Move { area, by: to - from });
        }
    }

    pub(super) fn abandon_drag(&mut self) {
        // While the board runs, Undo would take back the run instead.
        if matches!(self.drag.take(), Some(Drag::Stroke { .. })) && !self.is_running {
            self.link.send(Command::Seek(Seek::Undo));
        }
    }

    fn on_board(&self, area: Rect) -> Option<Rect> {
        self.status.topology.area().map_or(Some(area), |board| board.intersection(area))
    }

    fn stroke(&mut self, tool: Tool, from: Point, to: Point, continues: bool) {
        let line = Line { from, to, size: self.brush_size(tool) };
        let command = match (tool, line.dabs()) {
            (_, Err(error)) => return self.complain(&error),
            (Tool::Soup, Ok(dabs)) => {
                let ops =
                    dabs.skip(continues.into()).take(256).map(|area| Op::Edit(Edit::soup(area, self.fresh_soup())));
                Command::Apply { ops: ops.collect(), continues }
            }
            (Tool::Draw | Tool::Pencil, _) if line.size == 1 => Command::Toggle { from, to, continues },
            _ => Command::Apply { ops: vec![Op::Line(line, tool != Tool::Eraser)], continues },
        };
        self.link.send(command);
        self.echoes.push(Echo { line, erases: tool == Tool::Eraser, command: self.link.sent() });
    }

    /// The pattern stays in hand, so that it can be stamped again.
    fn stamp(&mut self, at: Point) -> Result<()> {
        let Some(floating) = &self.floating else { return Ok(()) };
        let cells = floating.cells.moved(floating.offset_to(at))?;
        if self.status.topology.check_holds(cells.bounds()).is_err() {
            return Err(
                Error::input("the pattern does not fit on the board there").advise("move it, or make the board larger")
            );
        }
        self.link.send(Command::Apply { ops: vec![Op::Stamp(cells)], continues: false });
        Ok(())
    }
}
