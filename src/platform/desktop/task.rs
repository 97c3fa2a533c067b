//! Tasks as threads.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

pub struct Task(Option<std::thread::JoinHandle<()>>);

impl Task {
    /// The future is made on the new thread, so it need not be `Send`.
    pub fn spawn<F: Future<Output = ()> + 'static>(start: impl FnOnce() -> F + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(move || pollster::block_on(start()))))
    }

    pub fn has_ended(&self) -> bool {
        self.0.as_ref().is_none_or(|thread| thread.is_finished())
    }

    pub fn join(&mut self) {
        if let Some(Err(_)) = self.0.take().map(|thread| thread.join()) {
            log::error!("a background task panicked");
        }
    }
}

/// For short work that must stay on the calling thread. Here it is done before this returns.
pub fn on_this_thread(work: impl Future<Output = ()> + 'static) {
    pollster::block_on(work);
}

pub fn process_id() -> u32 {
    std::process::id()
}

/// Long work calls this often. In a browser it yields to the page, and on a thread it does nothing.
pub async fn take_turns() {}

/// Wakes a task. Raising it while the task is not waiting ends its next wait at once.
#[derive(Default)]
pub struct Signal {
    is_raised: Mutex<bool>,
    changed: Condvar,
}

impl Signal {
    pub fn raise(&self) {
        *self.is_raised.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.changed.notify_one();
    }

    pub async fn wait(&self, limit: Duration) {
        let guard = self.is_raised.lock().unwrap_or_else(PoisonError::into_inner);
        let woken = self.changed.wait_timeout_while(guard, limit, |is_raised| !*is_raised);
        *woken.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}
