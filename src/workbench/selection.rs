//! The selected area and the pattern in hand, and the commands that act on them.

use std::sync::Arc;

use super::client::Client;
use crate::format::library;
use crate::session::protocol::{Command, Held, Motion, PasteMode};
use crate::world::{Point, Rect};

#[derive(Default)]
pub struct Selection {
    pub(super) area: Option<Rect>,
    /// Whether the area is where a move or a turn left it, so that the next one takes only the same cells.
    has_moved: bool,
    /// A pattern that follows the pointer until the user lets go of it. The session has its cells.
    held: Option<Arc<Held>>,
    /// How far the arrows have moved that pattern from the pointer.
    nudge: Point,
    /// The cell that the pattern in hand was last shown at.
    pub hand: Point,
    pub(super) paste_mode: PasteMode,
}

impl Selection {
    pub fn area(&self) -> Option<Rect> {
        self.area
    }

    pub fn held(&self) -> Option<&Arc<Held>> {
        self.held.as_ref()
    }

    pub fn paste_mode(&self) -> PasteMode {
        self.paste_mode
    }

    /// How far the cells in hand move if they are stamped with the pointer on a cell.
    pub fn offset_to(&self, at: Point) -> Option<Point> {
        self.held.as_ref().map(|held| at + self.nudge - held.anchor)
    }

    pub(super) fn nudge_held(&mut self, by: Point) {
        self.nudge = self.nudge + by;
    }

    pub(super) fn next_paste_mode(&mut self) {
        self.paste_mode = match self.paste_mode {
            PasteMode::Or => PasteMode::Copy,
            PasteMode::Copy => PasteMode::Xor,
            PasteMode::Xor => PasteMode::And,
            PasteMode::And => PasteMode::Or,
        };
    }

    pub(super) fn select(&mut self, area: Option<Rect>) {
        (self.area, self.has_moved) = (area, false);
    }

    pub(super) fn note_moved(&mut self, to: Rect) {
        (self.area, self.has_moved) = (Some(to), true);
    }

    /// The command that moves the selected cells, if there is a selection.
    pub(super) fn moving(&self, motion: Motion) -> Option<Command> {
        self.area.map(|area| Command::Move { area, motion, goes_on: self.has_moved })
    }

    /// Puts the pattern in hand on the board, with the pointer on a cell.
    pub(super) fn stamp(&self, at: Point, client: &mut Client) {
        self.offset_to(at).inspect(|&offset| _ = client.send(Command::Stamp(offset, self.paste_mode)));
    }

    pub(super) fn hold(&mut self, held: Held) {
        self.held = Some(Arc::new(held));
    }

    /// The pattern is in hand at once, even while the session is busy.
    pub(super) fn pick(&mut self, entry: &library::Entry, client: &mut Client) {
        let pattern = entry.pattern();
        self.nudge = Point::default();
        self.hold(Held::of(&pattern.cells, pattern.rule, None));
        client.send(Command::Pick(entry.name()));
    }

    /// Sends a command that the session answers with a new pattern in hand.
    pub(super) fn take_from(&mut self, command: Command, client: &mut Client) {
        self.nudge = Point::default();
        client.send_and_await(command);
    }

    pub(super) fn let_go(&mut self, client: &mut Client) {
        self.nudge = Point::default();
        self.held.take().inspect(|_| _ = client.send(Command::DropHeld));
    }
}
