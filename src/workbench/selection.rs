//! The selected area and the pattern in hand, and the commands that act on them.

use std::sync::Arc;

use super::client::Client;
use crate::format::library;
use crate::session::protocol::{Command, Held};
use crate::world::Rect;

#[derive(Default)]
pub struct Selection {
    pub(super) area: Option<Rect>,
    /// A pattern that follows the pointer until the user lets go of it. The session has its cells.
    held: Option<Arc<Held>>,
}

impl Selection {
    pub fn area(&self) -> Option<Rect> {
        self.area
    }

    pub fn held(&self) -> Option<&Arc<Held>> {
        self.held.as_ref()
    }

    pub(super) fn hold(&mut self, held: Held) {
        self.held = Some(Arc::new(held));
    }

    /// The pattern is in hand at once, even while the session is busy.
    pub(super) fn pick(&mut self, entry: &library::Entry, client: &mut Client) {
        let pattern = entry.pattern();
        self.hold(Held::of(&pattern.cells, pattern.rule));
        client.send(Command::Pick(entry.name()));
    }

    pub(super) fn let_go(&mut self, client: &mut Client) {
        self.held.take().inspect(|_| _ = client.send(Command::DropHeld));
    }
}
