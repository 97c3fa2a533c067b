//! The near end: a [`Link`] to a session on another machine.

mod call;
mod clerk;
mod files;
mod film;
pub(super) mod inbox;
mod line;
mod origin;

use std::sync::{Arc, OnceLock, mpsc};
use std::thread::JoinHandle;

use self::call::{Answer, Call};
use self::clerk::Clerk;
use self::origin::Origin;
use super::request::{FirstPattern, Request};
use crate::engine::Resources;
use crate::error::Result;
use crate::progress::Progress;
use crate::session::protocol::{Command, Event, Link, Status};
use crate::session::{Errands, Mailbox, RuleBook, Waker};

#[cfg(test)]
pub use self::line::Line;
pub use self::line::{Dialler, by_command};
pub use super::messages::Welcome;

/// Dropping it closes the link.
pub struct Remote {
    dialler: Dialler,
    /// The first board is kept as a last resort, for a reconnection that finds no autosave.
    request: Request,
    pattern: Option<Origin>,
    /// This machine's, for previews and films.
    resources: Resources,
    rules: RuleBook,
    waker: Arc<OnceLock<Waker>>,
    /// The library shows this machine's files, so it works with or without a call.
    errands: Errands,
    errand_events: Arc<Mailbox>,
    call: Arc<Call>,
    clerk: Option<(mpsc::Sender<Command>, JoinHandle<RuleBook>)>,
    /// The last that was passed on.
    status: Status,
}

impl Remote {
    /// Returns once the far end has its first board, or has refused it. There is no time limit, since
    /// the user may be typing a password, or a job may be in a queue.
    pub fn connect(
        dialler: Dialler,
        mut request: Request,
        resources: Resources,
        rules: RuleBook,
        progress: Progress<'_>,
    ) -> Result<(Self, Welcome)> {
        let pattern =
            if let FirstPattern::File(name) = &request.pattern { Some(Origin::of(name.path())?) } else { None };
        clerk::add_rule_files(&mut request, pattern.as_ref(), &rules)?;
        let waker = Arc::<OnceLock<Waker>>::default();
        let (errand_events, (sender, answers)) = (Arc::new(Mailbox::new(forwarding(&waker))), mpsc::sync_channel(16));
        let errands = Errands::new(rules.clone(), resources.clone(), errand_events.clone());
        let call = Call::place(
            dialler.clone(),
            (request.clone(), pattern.clone()),
            String::new(),
            forwarding(&waker),
            Some(sender),
        );
        let clerk = Some(Clerk::spawn(call.clone(), rules.clone(), resources.memory.clone()));
        let status = Status::default();
        let remote =
            Self { dialler, request, pattern, resources, rules, waker, errands, errand_events, call, clerk, status };
        loop {
            match answers.recv().map_err(|_| super::channel::closed())? {
                Answer::Final(welcome) => return welcome.map(|welcome| (remote, *welcome)),
                Answer::Preparing(fraction) => progress(fraction)?,
            }
        }
    }

    /// `waker` is called, from any thread, whenever there are events to receive.
    pub fn wake_with(&self, waker: Waker) {
        self.waker.get_or_init(|| waker);
    }

    /// Waits for the commands so far to go out.
    fn hang_up(&mut self) {
        if let Some((commands, thread)) = self.clerk.take() {
            drop(commands);
            thread.join().into_iter().for_each(|rules| self.rules = rules);
        }
    }
}

/// The window opens only once the far end has answered, so its waker comes late.
fn forwarding(waker: &Arc<OnceLock<Waker>>) -> Waker {
    let waker = waker.clone();
    Arc::new(move || waker.get().into_iter().for_each(|waker| waker()))
}

impl Link for Remote {
    fn send(&mut self, command: Command) {
        self.errands.take(&command);
        if let Some((commands, _)) = &self.clerk {
            commands.send(command).ok();
        }
    }

    fn send_aside(&mut self, command: Command) {
        self.errands.take(&command);
    }

    fn receive(&mut self) -> Vec<Event> {
        let (mut events, recorded) = (self.call.take_events(), self.call.film.seconds());
        let has_status = events.iter().any(|event| matches!(event, Event::Status(_)));
        if !has_status && recorded.is_some() != self.status.recorded.is_some() {
            events.insert(0, Event::Status(Box::new(self.status.clone())));
        }
        for event in &mut events {
            if let Event::Status(status) = event {
                status.recorded = recorded;
                self.status = (**status).clone();
            }
        }
        events.extend(self.errand_events.take_events());
        events
    }

    fn reconnect(&mut self) {
        self.hang_up();
        let engine = if self.status.device.is_empty() { self.request.engine } else { self.status.choice };
        let mut request = self.request.clone();
        (request.engine, request.resumes, request.offers_first_boards) = (engine, true, false);
        self.call = Call::place(
            self.dialler.clone(),
            (request, self.pattern.clone()),
            self.call.host(),
            forwarding(&self.waker),
            None,
        );
        self.clerk = Some(Clerk::spawn(self.call.clone(), self.rules.clone(), self.resources.memory.clone()));
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.hang_up();
    }
}
