//! One connection to the far end, from dialling to its end.

use std::io::{BufReader, Read};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc::SyncSender};
use std::time::Duration;

use super::files::Transfers;
use super::film::Film;
use super::inbox::{Allowance, Inbox};
use super::line::{Carrier, Dialler, Line};
use super::origin::Origin;
use crate::error::{Error, ErrorKind, Result};
use crate::remote::channel::{self, Channel, Lane, Listener};
use crate::remote::locking::lock;
use crate::remote::messages::{ToFar, ToNear, Welcome, malformed};
use crate::remote::request::Request;
use crate::remote::{checks, greeting};
use crate::session::protocol::{Connection, Event, Health};
use crate::session::{Mailbox, Waker};
use crate::text::{excerpt, tamed};

/// What is told to whoever waits for the first connection.
pub enum Answer {
    Preparing(f64),
    Final(Result<Box<Welcome>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Dialling,
    Answered,
    Up,
    Over,
}

struct State {
    stage: Stage,
    host: String,
    carrier: Option<Arc<Carrier>>,
    /// Without this, the window is told instead.
    answers: Option<SyncSender<Answer>>,
    /// The last that was reported.
    health: Health,
}

pub struct Call {
    pub channel: Arc<Channel>,
    pub mailbox: Arc<Mailbox>,
    pub transfers: Transfers,
    pub film: Film,
    pub allowance: Arc<Allowance>,
    state: Mutex<State>,
    ended: Condvar,
}

impl Call {
    /// Dials on a thread of its own, which then listens.
    pub fn place(
        dialler: Dialler,
        (request, pattern): (Request, Option<Origin>),
        host: String,
        waker: Waker,
        answers: Option<SyncSender<Answer>>,
    ) -> Arc<Self> {
        let (channel, mailbox) = (Channel::new(), Arc::new(Mailbox::new(waker)));
        let call = Arc::new(Self {
            transfers: Transfers::new(channel.clone()),
            film: Film::new(mailbox.clone()),
            channel,
            mailbox,
            allowance: Arc::default(),
            state: Mutex::new(State {
                stage: Stage::Dialling,
                host,
                carrier: None,
                answers,
                health: Health::Connecting,
            }),
            ended: Condvar::new(),
        });
        pattern.into_iter().for_each(|origin| call.transfers.allow_reading(0, origin));
        call.report(&mut call.state(), Health::Connecting, Vec::new());
        let its_call = call.clone();
        std::thread::spawn(move || {
            let Err(error) = its_call.converse(&dialler, request);
            its_call.end(error);
        });
        call
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn host(&self) -> String {
        self.state().host.clone()
    }

    fn is_up(&self) -> bool {
        self.state().stage == Stage::Up
    }

    pub fn take_events(&self) -> Vec<Event> {
        self.allowance.note_taken();
        self.mailbox.take_events()
    }

    fn report(&self, state: &mut State, health: Health, mut events: Vec<Event>) {
        state.health = health.clone();
        events.push(Event::Connection(Connection { host: state.host.clone(), health }));
        self.mailbox.report_all(events);
    }

    /// Moves on to a stage, unless the call has been ended meanwhile.
    fn reach(&self, stage: Stage) -> Result<MutexGuard<'_, State>> {
        let mut state = Some(self.state()).filter(|state| state.stage != Stage::Over).ok_or_else(channel::closed)?;
        state.stage = stage;
        Ok(state)
    }

    fn converse(&self, dialler: &Dialler, request: Request) -> Result<std::convert::Infallible> {
        let Line { input, mut output, carrier } = dialler()?;
        self.reach(Stage::Dialling).inspect_err(|_| carrier.iter().for_each(|it| it.stop()))?.carrier = carrier.clone();
        let why_closed = |has_greeted| carrier.as_ref().map_or_else(channel::closed, |it| it.explain_end(has_greeted));
        let mut input = BufReader::new(input);
        if !greeting::read(&mut input)? {
            return Err(why_closed(false));
        }
        drop(self.reach(Stage::Answered)?);
        // If this fails the far end has gone, which the next read finds and explains.
        greeting::write(&mut output).ok();
        self.channel.transmit(output, || ());
        self.channel.send(Lane::Urgent, &ToFar::Begin(Box::new(request)))?;
        let Err(error) = self.listen(Listener::new(self.channel.clone(), input));
        let has_closed = error.kind() == ErrorKind::Io && error.cause() == channel::closed().cause();
        Err(if has_closed { why_closed(true) } else { error })
    }

    fn listen(&self, mut listener: Listener<impl Read>) -> Result<std::convert::Infallible> {
        let mut inbox = Inbox::new(self.allowance.clone());
        loop {
            let (message, bytes) = listener.next()?;
            match (message, self.is_up()) {
                (ToNear::File(transfer, request), _) => self.transfers.take(transfer, request),
                (ToNear::Ended(mut report), _) => {
                    report.tame();
                    return Err(Error::from_report(report));
                }
                (ToNear::Preparing(label, fraction), false) => self.prepare(tamed(&label), fraction),
                (ToNear::Welcome(welcome), false) => self.welcome(welcome)?,
                (_, false) => return Err(malformed("it comes before the welcome")),
                (message, true) => self.deliver(inbox.take(message, bytes)?),
            }
        }
    }

    fn prepare(&self, label: String, fraction: f64) {
        let fraction = if (0.0..=1.0).contains(&fraction) { fraction } else { 0.0 };
        match &self.state().answers {
            Some(answers) => drop(answers.try_send(Answer::Preparing(fraction))),
            None => self.mailbox.report(Event::Busy(label, fraction)),
        }
    }

    fn welcome(&self, mut welcome: Box<Welcome>) -> Result<()> {
        if !checks::status(&mut welcome.status) || welcome.comfortable_side.is_some_and(|side| side > 1 << 20) {
            return Err(malformed("its board cannot be"));
        }
        self.transfers.forget_up_to(0);
        let mut state = self.reach(Stage::Up)?;
        state.carrier.iter().for_each(|carrier| carrier.forget_complaints());
        state.host = excerpt(&tamed(&welcome.host));
        let answers = state.answers.take();
        let news = Vec::from_iter(answers.is_none().then_some(Event::Reconnected(welcome.resumed)));
        self.report(&mut state, self.health(), news);
        drop(state);
        answers.into_iter().for_each(|answers| drop(answers.send(Answer::Final(Ok(welcome.clone())))));
        Ok(())
    }

    fn deliver(&self, events: Vec<Event>) {
        for event in &events {
            if let Event::Status(status) = event {
                self.transfers.forget_up_to(status.commands_done);
            }
            self.film.note(event);
        }
        if !events.is_empty() {
            self.mailbox.report_all(events);
        }
    }

    fn health(&self) -> Health {
        match self.channel.silence().as_secs() {
            seconds @ 3.. => Health::Silent(Duration::from_secs(seconds)),
            _ => Health::Up { delay: self.channel.round_trip().unwrap_or_default(), moved: self.transfers.moved() },
        }
    }

    /// Call this often. It ends a call that has been silent for too long, and reports any change worth a new frame.
    pub fn watch(&self) {
        if let Err(error) = self.channel.check_silence() {
            return self.end(error);
        }
        let (health, mut state) = (self.health(), self.state());
        let is_much_the_same = match (&state.health, &health) {
            (&Health::Up { delay: old, moved: before }, &Health::Up { delay, moved }) => {
                moved.map(|bytes| bytes >> 17) == before.map(|bytes| bytes >> 17)
                    && delay.abs_diff(old) <= (old / 8).max(Duration::from_millis(2))
            }
            (Health::Silent(old), Health::Silent(new)) => old == new,
            _ => false,
        };
        if state.stage == Stage::Up && !is_much_the_same {
            self.report(&mut state, health, Vec::new());
        }
    }

    /// Only the first cause is reported.
    fn end(&self, cause: Error) {
        let mut state = self.state();
        let (stage, answers) = (std::mem::replace(&mut state.stage, Stage::Over), state.answers.take());
        if stage == Stage::Over {
            return;
        }
        state.carrier.iter().filter(|_| stage == Stage::Dialling).for_each(|carrier| carrier.stop());
        self.report(&mut state, Health::Lost((*cause.report).clone()), Vec::new());
        drop(state);
        answers.into_iter().for_each(|answers| drop(answers.send(Answer::Final(Err(cause.clone())))));
        self.channel.abandon();
        self.transfers.cancel();
        self.film.stop();
        self.ended.notify_all();
    }

    /// Sends what is queued, and gives the far end a moment to act on it.
    pub fn hang_up(&self) {
        self.film.stop();
        if self.is_up() {
            self.channel.finish();
            drop(self.ended.wait_timeout_while(self.state(), Duration::from_secs(2), |it| it.stage != Stage::Over));
        }
        self.state().answers = None;
        self.end(Error::interrupted());
    }
}
