//! The side of the interactive program that owns the board.
//!
//! It takes the commands of [`protocol`] and answers with its events. Nothing else passes between it and the workbench,
//! so the two need not share a thread, or a machine.

mod autosave;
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
mod reporter;
mod rule_book;
mod rules;
mod scratch;
mod selection;
mod share;
mod speed;
mod storage;
mod timeline;
mod worker;

use std::{path::PathBuf, sync::Arc};

use self::comparison::Comparison;
use self::folder::Errand;
use self::mailbox::Mailbox;
use self::protocol::{Command, Event, Link, Status};
use crate::board::Start;
use crate::engine::{EngineKind, Resources};
use crate::platform::task::Task;

pub use self::{mailbox::Waker, rule_book::RuleBook};

/// A session in this process: on a thread of its own, or in a browser as a task. Dropping it ends the session.
pub struct Session {
    mailbox: Arc<Mailbox>,
    resources: Resources,
    /// As it was at the start, for the files of a folder.
    rules: RuleBook,
    worker: Task,
    comparison: Option<Comparison>,
    listing: Option<Errand>,
    previews: Option<Errand>,
}

impl Session {
    /// Also returns the status to show until the board is ready. Autosaves go in `folder`, and `waker` is called, from
    /// any thread, whenever there are events to receive.
    pub fn spawn(
        resources: Resources,
        start: Start,
        engine: EngineKind,
        folder: Option<PathBuf>,
        rules: RuleBook,
        waker: Waker,
    ) -> (Self, Status) {
        let (mailbox, status) = (Arc::new(Mailbox::new(waker)), worker::first_status(&start, engine));
        let (its_mailbox, its_resources, its_rules) = (mailbox.clone(), resources.clone(), rules.clone());
        let worker = Task::spawn(move || worker::run(its_mailbox, its_resources, start, engine, folder, its_rules));
        (Self { mailbox, resources, rules, worker, comparison: None, listing: None, previews: None }, status)
    }
}

impl Link for Session {
    fn send(&mut self, command: Command) {
        // These do not touch the board, so they do not wait for the worker.
        match &command {
            Command::List(folder) => {
                self.listing = Some(Errand::list(folder.clone(), self.rules.clone(), self.mailbox.clone()))
            }
            Command::Preview(files) => {
                self.previews = Some(Errand::preview(
                    files.clone(),
                    self.rules.clone(),
                    self.resources.clone(),
                    self.mailbox.clone(),
                ))
            }
            &Command::Compare(rule) => {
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
