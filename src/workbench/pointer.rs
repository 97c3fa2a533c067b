//! What pressing and dragging on the board does.
//!
//! A mouse edits as it goes. A finger may turn out to be the first of two, which pan and never edit, so what it draws or
//! stamps is only shown until it lifts.

use super::{Settings, Tool, client::Client, selection::Selection, viewport::Viewport};
use crate::error::Result;
use crate::render::Camera;
use crate::rule::Rule;
use crate::session::protocol::{Frame, Motion};
use crate::world::{Line, Point, Rect};

/// A piece of a stroke that no raster includes yet. The window draws it over the board.
#[derive(Clone, Copy, Debug)]
pub struct PendingStroke {
    pub line: Line,
    pub state: u8,
    /// The number of the command that draws it.
    command: u64,
}

enum Drag {
    Stroke {
        tool: Tool,
        last: Point,
    },
    /// A finger's stroke, which has not been sent.
    Sketch {
        tool: Tool,
        size: u64,
        path: Vec<Point>,
    },
    /// A straight line, which is shown as it is dragged out and drawn when it is let go.
    Straight {
        tool: Tool,
        line: Line,
    },
    /// A finger that carries the pattern in hand.
    Carry {
        at: Point,
    },
    /// The picker, which takes the state where it is let go.
    Pick {
        at: Point,
    },
    Select {
        anchor: Point,
        replaced: Option<Rect>,
    },
    Move {
        from: Point,
        to: Point,
    },
    Pan {
        last: [f64; 2],
    },
}

#[derive(Default)]
pub struct Pointer {
    pub(super) tool: Tool,
    /// The tool to go back to after the picker.
    before_picker: Tool,
    /// The state to draw in, if the user has chosen one.
    state: Option<u8>,
    /// Whether the pencil, eraser and soup brush draw straight lines without Shift, which a phone lacks.
    pub draws_straight: bool,
    drag: Option<Drag>,
    pending: Vec<PendingStroke>,
}

/// What presses on the board.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Press {
    Mouse,
    WithShift,
    Finger,
}

/// The rest of the workbench that a press or a drag uses.
pub(super) struct Context<'a> {
    pub viewport: &'a mut Viewport,
    /// The camera when the user acted. The view may have moved while the action waited its turn.
    pub seen: Camera,
    pub settings: &'a Settings,
    pub selection: &'a mut Selection,
    pub client: &'a mut Client,
}

impl Context<'_> {
    fn brush_size(&self, tool: Tool) -> u64 {
        tool.brush_size(&self.seen, self.settings, self.client.latest().status.topology)
    }

    fn on_board(&self, area: Rect) -> Option<Rect> {
        self.client.latest().status.topology.limits().intersection(area)
    }
}

impl Pointer {
    pub fn tool(&self) -> Tool {
        self.tool
    }

    pub(super) fn set_tool(&mut self, tool: Tool) {
        if self.tool != Tool::Picker {
            self.before_picker = self.tool;
        }
        self.tool = tool;
    }

    /// The state to draw in.
    pub fn state(&self) -> u8 {
        self.state.unwrap_or(1)
    }

    /// A tool that has no use for a state gives way to one that has.
    pub(super) fn set_state(&mut self, state: u8) {
        let tool = if self.tool == Tool::Picker { self.before_picker } else { self.tool };
        (self.state, self.tool) =
            (Some(state), if matches!(tool, Tool::Pencil | Tool::Select) { tool } else { Tool::Draw });
    }

    /// Forgets a choice that makes no sense under a new rule.
    pub(super) fn note_rule(&mut self, rule: Rule) {
        self.state.take_if(|state| *state == 0 || u16::from(*state) >= rule.states());
        if self.tool == Tool::Picker {
            self.tool = self.before_picker;
        }
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// How far the selection would move if it were dropped now.
    pub fn selection_shift(&self) -> Option<Point> {
        if let Some(Drag::Move { from, to }) = self.drag { Some(to - from) } else { None }
    }

    /// Whether strokes have been sent that no raster shows yet.
    pub fn has_pending_strokes(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Those strokes, and the one that a finger is drawing.
    pub fn pending_strokes(&self) -> Vec<PendingStroke> {
        let mut strokes = self.pending.clone();
        if let Some(Drag::Sketch { tool, size, path }) = &self.drag {
            let lines = path[..1].iter().chain(path).zip(path).map(|(&from, &to)| Line { from, to, size: *size });
            strokes.extend(lines.map(|line| PendingStroke {
                line,
                state: tool.state(self.state()),
                command: u64::MAX,
            }));
        }
        if let Some(Drag::Straight { tool, line }) = self.drag {
            strokes.push(PendingStroke { line, state: tool.state(self.state()), command: u64::MAX });
        }
        strokes
    }

    /// For when no frame will come.
    pub(super) fn forget_strokes(&mut self) {
        self.pending.clear();
    }

    /// Forgets the strokes that a frame shows.
    pub(super) fn note_frame(&mut self, frame: &Frame) {
        self.pending.retain(|stroke| stroke.command > frame.commands_done);
    }

    pub(super) fn press(&mut self, pixel: [f64; 2], press: Press, context: &mut Context<'_>) -> Result<()> {
        let (cell, tool) = (context.seen.cell_at(pixel), self.tool.at(&context.seen));
        let (size, selected) = (context.brush_size(tool), context.selection.area());
        let is_straight = press == Press::WithShift || self.draws_straight && self.tool != Tool::Draw;
        let is_finger = press == Press::Finger;
        self.drag = None;
        match tool {
            _ if context.selection.held().is_some() && is_finger => self.drag = Some(Drag::Carry { at: cell }),
            _ if context.selection.held().is_some() => context.selection.stamp(cell, context.client),
            Tool::Picker => self.drag = Some(Drag::Pick { at: cell }),
            Tool::Hand => self.drag = Some(Drag::Pan { last: pixel }),
            Tool::Select if selected.is_some_and(|area| area.contains(cell)) => {
                self.drag = Some(Drag::Move { from: cell, to: cell })
            }
            Tool::Select => {
                self.drag = Some(Drag::Select { anchor: cell, replaced: selected });
                context.selection.area = None;
            }
            _ if context.on_board(Line::dab(cell, size)).is_none() || context.client.is_cut_off() => {}
            _ if is_straight => self.drag = Some(Drag::Straight { tool, line: Line { from: cell, to: cell, size } }),
            _ if is_finger => self.drag = Some(Drag::Sketch { tool, size, path: vec![cell] }),
            _ => self.stroke(tool, [cell; 2], false, context)?,
        }
        Ok(())
    }

    pub(super) fn drag_to(&mut self, pixel: [f64; 2], context: &mut Context<'_>) -> Result<()> {
        let cell = context.seen.cell_at(pixel);
        match &mut self.drag {
            Some(Drag::Stroke { .. }) => self.continue_stroke(cell, context)?,
            Some(Drag::Sketch { path, .. }) => path.extend((path.last() != Some(&cell)).then_some(cell)),
            Some(Drag::Straight { line, .. }) => *line = line.snapped_to(cell),
            Some(Drag::Carry { at } | Drag::Pick { at } | Drag::Move { to: at, .. }) => *at = cell,
            Some(Drag::Select { anchor, .. }) => {
                context.selection.area = context.on_board(Rect::cell(*anchor).union(Rect::cell(cell)))
            }
            Some(Drag::Pan { last }) => {
                context.viewport.steer(false, |camera| camera.pan([pixel[0] - last[0], pixel[1] - last[1]]));
                *last = pixel;
            }
            None => {}
        }
        Ok(())
    }

    /// Ends a drag, and does what was waiting for that.
    pub(super) fn release(&mut self, context: &mut Context<'_>) -> Result<()> {
        match self.drag.take() {
            Some(Drag::Sketch { tool, path, .. }) => {
                let begun = self.stroke(tool, [path[0]; 2], false, context);
                let drawn = begun.and_then(|()| path.iter().try_for_each(|&cell| self.continue_stroke(cell, context)));
                self.drag = None;
                drawn?;
            }
            Some(Drag::Straight { tool, line }) => {
                let state = tool.state(self.state());
                let sent =
                    tool.straight_line(line, state, context.settings)?.map(|command| context.client.send(command));
                self.pending.push(PendingStroke { line, state, command: sent[1] });
            }
            Some(Drag::Pick { at }) => {
                context.client.latest().state_shown_at(at).into_iter().for_each(|state| self.set_state(state))
            }
            Some(Drag::Carry { at }) => context.selection.stamp(at, context.client),
            Some(Drag::Select { .. }) => context.selection.select(context.selection.area()),
            Some(Drag::Move { from, to }) if from != to => {
                let command = context.selection.moving(Motion::Shift(to - from));
                command.into_iter().for_each(|command| context.client.send_and_await(command));
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends a drag without doing any more, and puts back the selection that it was replacing.
    pub(super) fn abandon(&mut self, selection: &mut Selection) {
        if let Some(Drag::Select { replaced, .. }) = self.drag.take() {
            selection.area = replaced;
        }
    }

    fn continue_stroke(&mut self, cell: Point, context: &mut Context<'_>) -> Result<()> {
        let Some(Drag::Stroke { tool, last }) = self.drag else { return Ok(()) };
        // Soup laid on every cell of the way would only replace itself.
        let spacing = if tool == Tool::Soup { context.brush_size(tool) / 4 } else { 0 };
        let has_moved = cell.x.abs_diff(last.x).max(cell.y.abs_diff(last.y)) > spacing;
        if has_moved { self.stroke(tool, [last, cell], true, context) } else { Ok(()) }
    }

    fn stroke(&mut self, tool: Tool, [from, to]: [Point; 2], continues: bool, context: &mut Context<'_>) -> Result<()> {
        self.drag = Some(Drag::Stroke { tool, last: to });
        let (line, state) = (Line { from, to, size: context.brush_size(tool) }, tool.state(self.state()));
        let command = context.client.send(tool.stroke(line, state, continues, context.settings)?);
        self.pending.push(PendingStroke { line, state, command });
        Ok(())
    }
}
