//! The side of the interactive program that owns the board.
//!
//! It takes the commands of [`protocol`] and answers with its events. Nothing else passes between it and the workbench,
//! so the two need not share a thread, or a machine.

mod autosave;
mod backlog;
mod browse;
mod census;
mod change;
mod checkpoints;
mod comparison;
mod document;
mod entry;
mod fate;
mod folder;
mod hand;
mod history;
mod mailbox;
mod moment;
mod note;
mod pacer;
mod populations;
pub mod protocol;
mod recorder;
mod recovery;
mod reporter;
mod rule_book;
mod rules;
mod scratch;
mod selection;
mod share;
mod shelf;
pub mod sizes;
mod speed;
mod storage;
mod timeline;
mod worker;

use std::sync::Arc;

use self::comparison::Comparison;
use self::protocol::{Command, Event, Link, Status};
use crate::engine::Resources;
use crate::platform::task::Task;
use crate::rule::Rule;

pub use self::mailbox::{Mailbox, Waker};
pub use self::shelf::{NearFiles, NewFile, Shelf};
pub use self::{backlog::Backlog, folder::Errands, recorder::Recorder, rule_book::RuleBook, worker::Setup};

/// A session in this process: on a thread of its own, or in a browser as a task. Dropping it ends the session.
pub struct Session {
    mailbox: Arc<Mailbox>,
    resources: Resources,
    worker: Task,
    comparison: Option<Comparison>,
    errands: Errands,
}

impl Session {
    /// Also returns the status to show until the board is ready. `waker` is called, from any thread, whenever there
    /// are events to receive.
    pub fn spawn(setup: Setup, waker: Waker) -> (Self, Status) {
        let (mailbox, status) = (Arc::new(Mailbox::new(waker)), worker::first_status(&setup.start, setup.engine));
        let (its_mailbox, resources) = (mailbox.clone(), setup.resources.clone());
        let errands = Errands::new(setup.rules.clone(), resources.clone(), mailbox.clone());
        let worker = Task::spawn(move || worker::run(its_mailbox, setup));
        (Self { mailbox, resources, worker, comparison: None, errands }, status)
    }

    /// See [`Mailbox::post_rule`].
    pub fn send_rule(&self, rule: Rule) {
        self.mailbox.post_rule(rule);
    }

    /// Whether it has stopped by itself: its board could not be made, or it failed.
    pub fn has_ended(&self) -> bool {
        self.worker.has_ended()
    }
}

impl Link for Session {
    fn send(&mut self, command: Command) {
        // These do not touch the board, so they do not wait for the worker.
        self.errands.take(&command);
        match command {
            Command::Compare(rule) => {
                drop(self.comparison.take());
                self.comparison = Some(Comparison::begin(self.resources.clone(), rule, self.mailbox.clone()));
            }
            Command::StopComparing => self.comparison.iter().for_each(Comparison::stop),
            _ => {}
        }
        self.mailbox.post(command);
    }

    fn receive(&mut self) -> Vec<Event> {
        self.mailbox.take_events()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.mailbox.close();
        self.worker.join();
    }
}
