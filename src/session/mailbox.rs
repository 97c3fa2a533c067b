//! The commands that the worker has not taken yet, and the events that the workbench has not.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::backlog::Backlog;
use super::protocol::{Command, Event, Look, Seek};
use crate::error::{Error, Result};
use crate::platform::task::Signal;
use crate::rule::Rule;

/// Tells the workbench's side that there are events to receive.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
struct Contents {
    commands: VecDeque<Command>,
    events: Backlog,
    posted: u64,
    /// Rules that come with commands, by the command's number.
    rules: VecDeque<(u64, Rule)>,
    /// Commands up to this number stop if they are long.
    cancelled: u64,
    has_user_quit: bool,
    is_closed: bool,
}

pub struct Mailbox {
    contents: Mutex<Contents>,
    arrival: Signal,
    waker: Waker,
}

impl Mailbox {
    /// Give this to [`progress`](Self::progress) for work that Cancel must not stop.
    pub(super) const NO_COMMAND: u64 = u64::MAX;

    pub fn new(waker: Waker) -> Self {
        Self { contents: Mutex::default(), arrival: Signal::default(), waker }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn post(&self, command: Command) {
        let mut contents = self.contents();
        contents.posted += 1;
        match command {
            Command::Cancel => contents.cancelled = contents.posted,
            Command::Quit => contents.has_user_quit = true,
            _ => {}
        }
        contents.commands.push_back(command);
        self.arrival.raise();
    }

    /// Gives a rule that the next command to be posted may name, and whose file is on another machine.
    pub fn post_rule(&self, rule: Rule) {
        let mut contents = self.contents();
        let number = contents.posted + 1;
        contents.rules.push_back((number, rule));
    }

    pub fn take_rule(&self, command: u64) -> Option<Rule> {
        self.contents().rules.pop_front_if(|(number, _)| *number <= command).map(|(_, rule)| rule)
    }

    /// Stops all work, and ends the worker.
    pub fn close(&self) {
        self.contents().is_closed = true;
        self.arrival.raise();
    }

    pub fn is_closed(&self) -> bool {
        self.contents().is_closed
    }

    /// Whether the user chose to leave, as opposed to the window failing.
    pub fn has_user_quit(&self) -> bool {
        self.contents().has_user_quit
    }

    pub fn take_command(&self) -> Option<Command> {
        self.contents().commands.pop_front()
    }

    /// Takes the next command if all that it does is to move the view.
    pub fn take_look(&self) -> Option<Look> {
        match self.contents().commands.pop_front_if(|command| matches!(command, Command::Look(_))) {
            Some(Command::Look(look)) => Some(look),
            _ => None,
        }
    }

    /// Whether the next command goes to a generation, which makes a replay to another one pointless.
    pub fn is_seek_overtaken(&self) -> bool {
        let contents = self.contents();
        let is_harmless = |command: &&Command| matches!(command, Command::Look(_) | Command::Run(false));
        let next = contents.commands.iter().find(|command| !is_harmless(command));
        matches!(next, Some(Command::Seek(Seek::Generation(_))))
    }

    /// Returns when a command arrives, or after `limit`.
    pub async fn wait(&self, limit: Duration) {
        self.arrival.wait(limit).await;
    }

    /// Shows the progress of command `number` once it has proved long, and stops it if it is cancelled.
    pub fn progress(self: &Arc<Self>, label: &'static str, number: u64) -> impl Fn(f64) -> Result<()> + use<> {
        let (mailbox, next) = (self.clone(), Cell::new(Instant::now() + Duration::from_millis(150)));
        move |fraction: f64| {
            if Instant::now() >= next.get() {
                next.set(Instant::now() + Duration::from_millis(50));
                mailbox.report(Event::Busy(label.to_owned(), fraction));
            }
            let Contents { cancelled, is_closed, .. } = *mailbox.contents();
            if is_closed || number <= cancelled { Err(Error::interrupted()) } else { Ok(()) }
        }
    }

    pub fn report(&self, event: Event) {
        self.report_all([event]);
    }

    /// They are received together.
    pub fn report_all(&self, events: impl IntoIterator<Item = Event>) {
        let mut contents = self.contents();
        events.into_iter().for_each(|event| contents.events.push(event));
        drop(contents);
        self.wake();
    }

    pub fn wake(&self) {
        (self.waker)();
    }

    pub fn take_events(&self) -> Vec<Event> {
        self.contents().events.take()
    }
}
