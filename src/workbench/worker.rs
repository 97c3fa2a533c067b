//! The task that owns the board: it takes commands in order, runs the board between them, and survives failures.

use std::{cell::Cell, path::PathBuf, sync::Arc, time::Duration};

use web_time::Instant;

use super::{
    Seek, Speed,
    autosave::Autosave,
    command::{Command, Event, Status},
    link::{Link, Shared, Waker},
    pace::Pacer,
    session::Session,
    watch::Watch,
};
use crate::{
    board::Start,
    engine::{EngineKind, Resources},
    error::{Error, ErrorKind, Result},
    platform::task::{self, Task},
};

pub fn spawn(resources: Resources, start: Start, engine: EngineKind, folder: Option<PathBuf>, waker: Waker) -> Link {
    let shared = Shared::new(waker);
    let theirs = shared.clone();
    let work = async move || {
        let progress = reporter(theirs.clone(), Status::of_start(&start, engine), "Starting", u64::MAX);
        match Session::new(&resources, engine, start, &progress).await {
            Ok(session) => Worker::new(session, theirs, folder).run().await,
            Err(error) => theirs.report(Event::CannotStart(error)),
        }
    };
    Link::new(shared, Task::spawn(work))
}

/// Shows the progress of command `number` once it has proved long, and stops it if it is cancelled.
fn reporter(shared: Arc<Shared>, status: Status, label: &'static str, number: u64) -> impl Fn(f64) -> Result<()> {
    let next = Cell::new(Instant::now() + Duration::from_millis(150));
    move |fraction: f64| {
        if Instant::now() >= next.get() {
            next.set(Instant::now() + Duration::from_millis(50));
            shared.publish(|news| news.status = Some(Status { busy: Some((label, fraction)), ..status.clone() }));
        }
        if shared.is_cancelled(number) { Err(Error::interrupted()) } else { Ok(()) }
    }
}

pub struct Worker {
    pub session: Session,
    pub shared: Arc<Shared>,
    pub watch: Watch,
    pub autosave: Autosave,
    /// The state that the present toggling stroke draws in.
    pub ink: bool,
    /// Whether the user has changed cells since the board was opened or saved, and the seconds of work at that time.
    pub is_edited: bool,
    pub saved_work: f64,
    /// Whether unsaved work has been cleared away, and is now only in history and the autosave.
    pub has_shelved_work: bool,
    pacer: Pacer,
    is_running: bool,
    commands_taken: u64,
    commands_done: u64,
    device_losses: Vec<Instant>,
}

impl Worker {
    fn new(session: Session, shared: Arc<Shared>, folder: Option<PathBuf>) -> Self {
        let (watch, pacer, autosave) = (Watch::new(), Pacer::new(Speed::DEFAULT), Autosave::new(folder));
        Self {
            saved_work: session.work(),
            session,
            shared,
            watch,
            autosave,
            ink: true,
            is_edited: false,
            has_shelved_work: false,
            pacer,
            is_running: false,
            commands_taken: 0,
            commands_done: 0,
            device_losses: Vec::new(),
        }
    }

    /// For the command in hand.
    pub fn progress(&self, label: &'static str) -> impl Fn(f64) -> Result<()> + use<> {
        reporter(self.shared.clone(), self.status(), label, self.commands_taken)
    }

    /// For work that only the end of the program stops.
    fn steady_progress(&self, label: &'static str) -> impl Fn(f64) -> Result<()> + use<> {
        reporter(self.shared.clone(), self.status(), label, u64::MAX)
    }

    /// Drawing is work, and so is a run that would take a while to repeat.
    pub fn has_unsaved_work(&self) -> bool {
        self.is_edited || self.session.work() - self.saved_work > 60.0
    }

    fn status(&self) -> Status {
        let (board, rate) = (&self.session.board, if self.is_running { self.pacer.rate() } else { 0.0 });
        Status {
            rule: board.rule(),
            topology: board.topology(),
            generation: board.generation(),
            population: self.watch.counts.population,
            bounds: self.watch.counts.bounds,
            inspected: self.watch.fate,
            engine: board.engine(),
            device: board.device(),
            is_running: self.is_running,
            generations_a_second: rate,
            cells_a_second: board.dense_cells().map(|cells| cells as f64 * rate),
            step: self.pacer.step(),
            timeline: self.session.timeline(),
            can_undo: self.session.can(Seek::Undo),
            can_redo: self.session.can(Seek::Redo),
            has_unsaved_work: self.has_unsaved_work() || self.has_shelved_work,
            history_bytes: self.session.history_bytes(),
            busy: None,
            commands_done: self.commands_done,
            ..Status::of_start(self.session.start(), board.choice())
        }
    }

    pub fn publish_status(&self) {
        let status = self.status();
        self.shared.publish(|news| news.status = Some(status));
    }

    async fn run(mut self) {
        self.publish_status();
        self.announce_board();
        while !self.shared.is_closed() {
            match self.turn().await {
                Ok(Some(rest)) => self.shared.wait(rest).await,
                Ok(None) => task::take_turns().await,
                Err(error) => {
                    self.is_running &= error.kind() == ErrorKind::Device;
                    self.recover(error).await;
                    self.publish_status();
                }
            }
        }
        if self.shared.may_discard() {
            self.autosave.discard();
        }
    }

    /// One round of commands, stepping and reporting. Returns how long there is nothing to do, if that is so.
    async fn turn(&mut self) -> Result<Option<Duration>> {
        const IDLE: Duration = Duration::from_secs(3600);
        let (began, mut is_caught_up) = (Instant::now(), false);
        // A flood of commands must not keep the picture from being refreshed.
        while !is_caught_up && began.elapsed() < Duration::from_millis(30) {
            match self.shared.take_command() {
                Some(command) => self.take(command).await,
                None => is_caught_up = true,
            }
        }
        if !self.session.is_whole() {
            return Ok(Some(IDLE));
        }
        let mut has_news = self
            .watch
            .refresh_raster(&mut self.session.board, self.is_running, self.commands_taken, &self.shared)
            .await?;
        if is_caught_up {
            has_news |= self.watch.refresh_census(&mut self.session.board, self.is_running, &self.shared).await?;
            has_news |= std::mem::replace(&mut self.commands_done, self.commands_taken) != self.commands_taken;
        }
        if has_news {
            self.publish_status();
        }
        if is_caught_up && self.has_unsaved_work() && self.autosave.wait() == Some(Duration::ZERO) {
            let progress = self.steady_progress("Autosaving");
            let result = self.autosave.save(&mut self.session, &progress).await;
            self.publish_status();
            match result {
                Err(error) if matches!(error.kind(), ErrorKind::Io | ErrorKind::Memory) => {
                    self.shared.report(Event::Failed(error.within("autosave")))
                }
                result => result?,
            }
        }
        let until_step = match self.is_running.then(|| self.pacer.next()) {
            Some(Ok(generations)) => {
                let done = self.session.advance(generations).await?;
                self.pacer.count(done);
                if done > 0 {
                    self.note_change(false);
                }
                return Ok(None);
            }
            waiting => waiting.and_then(Result::err),
        };
        let until_autosave = self.autosave.wait().filter(|_| self.has_unsaved_work());
        let rest = [until_step, until_autosave, self.watch.wait(self.is_running)].into_iter().flatten().min();
        Ok(is_caught_up.then(|| rest.unwrap_or(IDLE)))
    }

    pub fn note_change(&mut self, by_user: bool) {
        self.watch.note_change(by_user);
        self.autosave.note_change(self.session.board.dense_cells().unwrap_or(0));
    }

    async fn take(&mut self, command: Command) {
        self.commands_taken += 1;
        match command {
            Command::Look(look) => return self.watch.look(look),
            Command::Speed(speed) => return self.pacer = Pacer::new(speed),
            Command::Run(is_running) => {
                self.pacer.restart();
                return self.is_running = is_running;
            }
            _ => {}
        }
        // An edit is tried again after a lost device, or once memory has been freed.
        // Steps and seeks may have got part of the way.
        let may_repeat = !matches!(command, Command::Advance(_) | Command::Seek(_) | Command::Gif { .. });
        for may_repeat in [may_repeat, false] {
            let result = match self.session.is_whole() || matches!(command, Command::Restart(_) | Command::Open(_)) {
                true => self.carry_out(command.clone()).await,
                false => Err(Error::input("the board could not be rebuilt").advise("open or clear a board")),
            };
            let Err(error) = result else { return };
            if may_repeat && error.kind() == ErrorKind::Memory && self.session.is_whole() && self.session.free_caches()
            {
                continue;
            }
            let is_device_lost = self.is_device_lost(&error);
            self.recover(error).await;
            if !(is_device_lost && may_repeat) {
                return;
            }
        }
    }

    fn is_device_lost(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::Device && self.session.board.engine() == EngineKind::Gpu
    }

    /// Gets the board back to a moment of its history.
    async fn recover(&mut self, mut error: Error) {
        let progress = self.steady_progress("Recovering");
        if !self.is_device_lost(&error) {
            if error.kind() != ErrorKind::Interrupted {
                self.shared.report(Event::Failed(error));
            }
            match self.session.repair(&progress).await {
                Ok(()) => return self.note_change(true),
                Err(next) => error = next,
            }
        }
        let mut engine = self.session.board.choice();
        while error.kind() == ErrorKind::Device && engine != EngineKind::Cpu {
            log::warn!("{}", error.cause());
            if !self.await_new_device().await {
                engine = EngineKind::Cpu;
            }
            let Err(next) = self.session.move_to_new_engine(engine, &progress).await else {
                let notice = format!(
                    "The GPU failed. The board was rebuilt from its history, on {}.",
                    self.session.board.device()
                );
                self.shared.report(Event::Notice(notice));
                return self.note_change(true);
            };
            error = next;
        }
        self.is_running = false;
        self.shared.report(Event::Failed(error.within("the board could not be rebuilt")));
    }

    /// The window owns the device, and replaces it when it fails. False if it does not, or the GPU keeps failing.
    async fn await_new_device(&mut self) -> bool {
        self.device_losses.retain(|loss| loss.elapsed() < Duration::from_secs(60));
        self.device_losses.push(Instant::now());
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.device_losses.len() <= 2 && Instant::now() < deadline && !self.shared.is_closed() {
            if self.session.board.resources().open_gpu().is_some_and(|gpu| gpu.check().is_ok()) {
                return true;
            }
            self.shared.publish(|_| ());
            self.shared.wait(Duration::from_millis(20)).await;
        }
        false
    }
}
