//! The events on their way to the near end. A batch is sent only when the one before has gone, so on a slow link each
//! frame gives way to the next, and the session never waits.

use std::sync::Arc;
use std::time::Duration;

use crate::error::Result;
use crate::remote::channel::{Channel, Lane};
use crate::remote::messages::{Long, ToNear};
use crate::remote::screen::{self, Packer};
use crate::rule::Rule;
use crate::session::Backlog;
use crate::session::protocol::{Event, Frame};
use crate::world::Rect;

pub struct Outbox {
    channel: Arc<Channel>,
    backlog: Backlog,
    packer: Packer,
    /// The last that was sent as [`ToNear::Rule`].
    rule: Rule,
    /// The size of the last frame on the wire.
    frame_bytes: usize,
    /// Edits whose patch is put off until the one before has gone.
    unpatched: Option<Rect>,
}

impl Outbox {
    /// A frame that takes less than this to send needs no patch.
    const QUICK: Duration = Duration::from_millis(10);

    pub fn new(channel: Arc<Channel>) -> Self {
        let (backlog, packer, frame_bytes, unpatched) = Default::default();
        Self { channel, backlog, packer, rule: Rule::LIFE, frame_bytes, unpatched }
    }

    pub fn add(&mut self, event: Event) {
        if let Event::Frame(frame) = &event {
            self.patch(frame);
        }
        self.backlog.push(event);
    }

    fn patch(&mut self, frame: &Frame) {
        self.unpatched = Rect::around(self.unpatched, frame.edited);
        if let Some(area) = self.unpatched.take_if(|_| self.channel.is_idle(Lane::Urgent))
            && self.channel.time_for(self.frame_bytes) > Self::QUICK
            && let Some(patch) = frame.raster.as_ref().and_then(|raster| screen::patch(raster, area))
        {
            self.channel.post(Lane::Urgent, &ToNear::Patch(patch, frame.commands_done));
        }
    }

    /// Sends what has gathered, if the link has room.
    pub fn send(&mut self) {
        if self.backlog.is_empty() || !self.channel.is_idle(Lane::Events) {
            return;
        }
        for event in self.backlog.take() {
            if let Err(error) = self.send_one(event) {
                self.channel.post(Lane::Events, &ToNear::Event(Box::new(Event::Failed(*error.report))));
            }
        }
        self.channel.post(Lane::Events, &ToNear::EndOfBatch);
    }

    fn send_one(&mut self, mut event: Event) -> Result<()> {
        if let Some(rule) = event.replace_board_rule(Rule::LIFE).filter(|&rule| rule != self.rule) {
            self.channel.send(Lane::Events, &ToNear::Rule(rule))?;
            self.rule = rule;
        }
        match event {
            Event::Frame(mut frame) => {
                let is_difference = self.packer.pack(&mut frame);
                let message = ToNear::Long(Long::Frame { frame: Box::new(frame), is_difference });
                self.channel.send(Lane::Events, &message).map(|bytes| self.frame_bytes = bytes)
            }
            Event::Copied(text) => self.channel.send(Lane::Events, &ToNear::Long(Long::Copied(text))).map(drop),
            event => self.channel.send(Lane::Events, &ToNear::Event(Box::new(event))).map(drop),
        }
    }
}
