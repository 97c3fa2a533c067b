//! The two-way channel between the workbench and its worker.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use super::command::{Command, Event, Frame, Status};
use crate::platform::task::{Signal, Task};

/// Asks the window for a frame.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// What the workbench has not seen yet. Only the latest status and frames matter, but every event does.
#[derive(Default)]
pub struct News {
    pub status: Option<Status>,
    pub frame: Option<Arc<Frame>>,
    pub minimap: Option<Arc<Frame>>,
    pub events: Vec<Event>,
}

pub struct Shared {
    commands: Mutex<VecDeque<Command>>,
    arrival: Signal,
    news: Mutex<News>,
    waker: Waker,
    /// Commands up to this number stop if they are long. `u64::MAX` ends the worker.
    cancelled: AtomicU64,
    /// Whether the user chose to quit, as opposed to the window failing.
    may_discard: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    pub fn new(waker: Waker) -> Arc<Self> {
        Arc::new(Self {
            commands: Mutex::default(),
            arrival: Signal::default(),
            news: Mutex::default(),
            waker,
            cancelled: 0.into(),
            may_discard: false.into(),
        })
    }

    pub fn take_command(&self) -> Option<Command> {
        lock(&self.commands).pop_front()
    }

    /// Whether the next command makes a replay to some generation pointless.
    pub fn is_seek_overtaken(&self) -> bool {
        let commands = lock(&self.commands);
        matches!(
            commands.iter().find(|command| !matches!(command, Command::Look(_))),
            Some(Command::Seek(super::Seek::Generation(_)))
        )
    }

    /// Returns when a command arrives, or after `limit`.
    pub async fn wait(&self, limit: Duration) {
        self.arrival.wait(limit).await;
    }

    pub fn is_cancelled(&self, command: u64) -> bool {
        command <= self.cancelled.load(Ordering::SeqCst)
    }

    pub fn is_closed(&self) -> bool {
        self.is_cancelled(u64::MAX)
    }

    pub fn may_discard(&self) -> bool {
        self.may_discard.load(Ordering::SeqCst)
    }

    pub fn publish(&self, add: impl FnOnce(&mut News)) {
        add(&mut lock(&self.news));
        (self.waker)();
    }

    pub fn report(&self, event: Event) {
        self.publish(|news| {
            // A minimised window takes no news, and must not gather it without end.
            if news.events.len() < 4096 || !matches!(event, Event::Population { .. }) {
                news.events.push(event);
            }
        });
    }
}

/// The workbench's end. Dropping it ends the worker.
pub struct Link {
    shared: Arc<Shared>,
    task: Task,
    sent: u64,
}

impl Link {
    pub fn new(shared: Arc<Shared>, task: Task) -> Self {
        Self { shared, task, sent: 0 }
    }

    pub fn send(&mut self, command: Command) {
        self.sent += 1;
        lock(&self.shared.commands).push_back(command);
        self.shared.arrival.raise();
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// Stops the long work among the commands sent so far.
    pub fn cancel(&self) {
        self.shared.cancelled.store(self.sent, Ordering::SeqCst);
    }

    /// Lets the worker remove its autosave when it ends.
    pub fn allow_discard(&self) {
        self.shared.may_discard.store(true, Ordering::SeqCst);
    }

    pub fn news(&self) -> News {
        std::mem::take(&mut lock(&self.shared.news))
    }

    pub fn waker(&self) -> Waker {
        self.shared.waker.clone()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.shared.cancelled.store(u64::MAX, Ordering::SeqCst);
        self.shared.arrival.raise();
        self.task.join();
    }
}
