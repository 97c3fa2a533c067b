//! Tasks as futures on the page's one thread.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_channel::oneshot;
use wasm_bindgen::closure::Closure;
use web_time::Instant;

use super::page;

pub struct Task;

impl Task {
    pub fn spawn<F: Future<Output = ()> + 'static>(start: impl FnOnce() -> F + 'static) -> Self {
        on_this_thread(async move { start().await });
        Self
    }

    pub fn has_ended(&self) -> bool {
        false
    }

    /// A page cannot wait. The task ends by itself when it next looks.
    pub fn join(&mut self) {}
}

pub fn on_this_thread(work: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(work);
}

/// A page has one process, and cannot fork.
pub fn process_id() -> u32 {
    0
}

thread_local!(static TURN_BEGAN: Cell<Instant> = Cell::new(Instant::now()));

/// Lets the page draw and take input, if this task has had the thread for a good part of a frame.
pub async fn take_turns() {
    if TURN_BEGAN.get().elapsed() > Duration::from_millis(8) {
        Signal::default().wait(Duration::ZERO).await;
    }
}

type Sleeper = Arc<Mutex<Option<oneshot::Sender<()>>>>;

fn wake(sleeper: &Sleeper) -> bool {
    sleeper.lock().unwrap_or_else(PoisonError::into_inner).take().is_some_and(|sender| sender.send(()).is_ok())
}

/// Wakes a task. Raising it while the task is not waiting ends its next wait at once.
#[derive(Default)]
pub struct Signal {
    /// The last wait's sleeper, and whether it was raised since that ended.
    state: Mutex<(Sleeper, bool)>,
}

impl Signal {
    fn state(&self) -> MutexGuard<'_, (Sleeper, bool)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn raise(&self) {
        let mut state = self.state();
        state.1 = !wake(&state.0);
    }

    pub async fn wait(&self, limit: Duration) {
        let (sender, woken) = oneshot::channel();
        let sleeper: Sleeper = Arc::new(Mutex::new(Some(sender)));
        let (_, was_raised) = std::mem::replace(&mut *self.state(), (sleeper.clone(), false));
        // An idle worker waits for a command alone, and a timer for each such wait would pile up.
        if was_raised || limit < Duration::from_secs(600) {
            let milliseconds = if was_raised { 0.0 } else { limit.as_secs_f64() * 1e3 };
            page::after(milliseconds, Closure::once_into_js(move || wake(&sleeper)));
        }
        woken.await.unwrap_or_default();
        TURN_BEGAN.set(Instant::now());
    }
}
