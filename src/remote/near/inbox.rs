//! Turns the far end's messages back into events, and refuses those that it had no reason to send.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::error::Result;
use crate::remote::checks;
use crate::remote::messages::{Long, MOST_BYTES, ToNear, malformed};
use crate::remote::screen::Unpacker;
use crate::rule::Rule;
use crate::session::Backlog;
use crate::session::protocol::{Command, Event, Frame, Look};

/// What the commands so far entitle the far end to send.
#[derive(Default)]
pub struct Allowance {
    /// The largest width and height that the screen has had.
    screen: [AtomicU32; 2],
    /// The number of the last command that asked for text for the clipboard.
    copied_by: AtomicU64,
    /// About the bytes of the events that pile up until the window takes them.
    piled_bytes: AtomicUsize,
}

impl Allowance {
    pub fn note_command(&self, number: u64, command: &Command) {
        match command {
            Command::Look(look) => {
                self.screen.iter().zip(look.size()).for_each(|(most, side)| _ = most.fetch_max(side, Relaxed));
            }
            Command::Copy(_) | Command::Cut(_) | Command::Share(_) => self.copied_by.store(number, Relaxed),
            _ => {}
        }
    }

    pub fn note_taken(&self) {
        self.piled_bytes.store(0, Relaxed);
    }

    /// A raster reaches a little past the screen, to whole blocks.
    fn largest_raster(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.screen[axis].load(Relaxed) + Look::FOLLOWING_MARGIN + 96)
    }
}

#[derive(Default)]
pub struct Inbox {
    allowance: Arc<Allowance>,
    batch: Backlog,
    /// The frame in that batch is not shown before the rest of it is.
    frame: Option<(Box<Frame>, bool)>,
    screen: Unpacker,
    rule: Rule,
    commands_done: u64,
}

impl Inbox {
    pub fn new(allowance: Arc<Allowance>) -> Self {
        Self { allowance, ..Self::default() }
    }

    /// Returns the events that can now be shown. `bytes` is the message's size.
    pub fn take(&mut self, message: ToNear, bytes: usize) -> Result<Vec<Event>> {
        let largest = self.allowance.largest_raster();
        match message {
            ToNear::Rule(rule) => self.rule = rule,
            ToNear::Event(mut event) => {
                if !checks::event(&mut event) {
                    return Err(malformed("it is past a limit, or is not the far end's to send"));
                }
                event.replace_board_rule(self.rule);
                self.add(*event, bytes)?;
            }
            ToNear::Long(Long::Copied(text)) if self.allowance.copied_by.load(Relaxed) > self.commands_done => {
                self.add(Event::Copied(text), bytes)?
            }
            ToNear::Long(Long::Frame { mut frame, is_difference })
                if self.frame.is_none() && checks::frame(&frame, largest) =>
            {
                frame.rule = self.rule;
                self.frame = Some((frame, is_difference));
            }
            ToNear::Patch(patch, commands_done) if checks::raster(&patch, largest) && bytes <= 1 << 17 => {
                self.screen.take_patch(patch, commands_done);
                return Ok(Vec::from_iter(self.screen.picture().map(Event::Frame)));
            }
            ToNear::EndOfBatch => return Ok(self.finish_batch()),
            _ => return Err(malformed("it is out of place, or past a limit")),
        }
        Ok(Vec::new())
    }

    fn add(&mut self, event: Event, bytes: usize) -> Result<()> {
        // Counted in this way, there can be some tens of thousands of small ones.
        let cost = if Backlog::keeps_one(&event) { 0 } else { bytes + (16 << 10) };
        if self.allowance.piled_bytes.fetch_add(cost, Relaxed) > 2 * MOST_BYTES {
            return Err(malformed("too many are waiting to be shown"));
        }
        self.batch.push(event);
        Ok(())
    }

    fn finish_batch(&mut self) -> Vec<Event> {
        let mut events = self.batch.take();
        if let Some((frame, is_difference)) = self.frame.take() {
            self.screen.take_frame(*frame, is_difference);
            events.extend(self.screen.picture().map(Event::Frame));
        }
        for event in &events {
            if let Event::Status(status) = event {
                self.commands_done = status.commands_done;
            }
        }
        events
    }
}
