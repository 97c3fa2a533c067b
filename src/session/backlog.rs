//! Events that are waiting to be taken. A minimised window or a slow link takes few, so those that a newer one
//! outdates must not pile up.

use std::mem::discriminant;

use super::protocol::Event;
use crate::world::Rect;

#[derive(Default)]
pub struct Backlog(Vec<Event>);

impl Backlog {
    /// Whether only the newest event of this kind is kept.
    pub fn keeps_one(event: &Event) -> bool {
        matches!(
            event,
            Event::Status(_)
                | Event::Busy(..)
                | Event::Frame(_)
                | Event::Minimap(_)
                | Event::Populations(_)
                | Event::Comparison(_)
                | Event::Connection(_)
                | Event::ShipLost
        )
    }

    pub fn push(&mut self, mut event: Event) {
        if matches!(event, Event::Status(_) | Event::Busy(..)) {
            self.0.retain(|old| !matches!(old, Event::Busy(..)));
        }
        let is_outdated = |old: &&mut Event| discriminant(*old) == discriminant(&event) && Self::keeps_one(old);
        let Some(old) = self.0.iter_mut().find(is_outdated) else { return self.0.push(event) };
        if let (Event::Frame(old), Event::Frame(new)) = (&*old, &mut event) {
            new.edited = Rect::around(old.edited, new.edited);
        }
        // The newer takes the older's place in the queue, so that events such as `Loaded` still come after a status.
        *old = event;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.0)
    }
}
