//! The task that owns the board: it takes commands in order, runs the board between them, and survives failures.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::autosave::Autosaver;
use super::change::Change;
use super::document::Document;
use super::mailbox::Mailbox;
use super::pacer::Pacer;
use super::protocol::{Command, Event, Seek, Status};
use super::recorder::Recorder;
use super::reporter::Pace;
use super::rule_book::RuleBook;
use super::speed::Speed;
use super::timeline::Timeline;
use super::{browse::browse, shelf::Shelf};
use super::{rules, storage};
use crate::board::Start;
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Pattern;
use crate::platform::{autosave::Autosave, task};
use crate::rule::Rule;

/// What a session begins with.
pub struct Setup {
    pub resources: Resources,
    pub start: Start,
    pub engine: EngineKind,
    pub autosave: Autosave,
    pub rules: RuleBook,
    pub shelf: Shelf,
    /// If `start` was read from that autosave, whether it is unsaved work.
    pub resumed: Option<bool>,
}

impl Setup {
    /// For a session on the window's machine. Autosaves go in `folder`.
    pub fn new(resources: Resources, start: Start, engine: EngineKind, folder: Option<std::path::PathBuf>) -> Self {
        let (rules, shelf, resumed) = Default::default();
        Self { resources, start, engine, autosave: Autosave::new(folder), rules, shelf, resumed }
    }
}

struct Worker {
    document: Document,
    mailbox: Arc<Mailbox>,
    pacer: Pacer,
    is_running: bool,
    /// The commands whose results have all been reported.
    commands_done: u64,
    /// When the GPU was lost, within the last minute.
    device_losses: Vec<Instant>,
}

/// What can be said of a board before it is made.
pub fn first_status(start: &Start, engine: EngineKind) -> Status {
    let Start { rule, topology, generation, .. } = *start;
    let (name, seed) = (start.notes.name().map(str::to_owned), start.soup.map(|soup| soup.seed));
    let timeline = (generation, generation);
    Status { name, rule, topology, seed, generation, choice: engine, engine, timeline, ..Status::default() }
}

/// Makes the board, and serves it until the mailbox is closed.
pub async fn run(mailbox: Arc<Mailbox>, setup: Setup) {
    let Setup { resources, start, engine, autosave, mut rules, shelf, resumed } = setup;
    rules.remember(start.rule);
    let autosaver = Autosaver::new(autosave);
    start.warnings.iter().for_each(|warning| mailbox.report(Event::Notice(warning.clone())));
    let progress = mailbox.progress("Starting", Mailbox::NO_COMMAND);
    let mut document = match Timeline::new(&resources, engine, start, &progress).await {
        Ok(timeline) => Document::new(timeline, mailbox.clone(), autosaver, rules, shelf),
        Err(error) => return mailbox.report(Event::CannotStart(*error.report)),
    };
    resumed.inspect(|&has_unsaved_work| document.resume(has_unsaved_work));
    document.show_start();
    document.offer_orphan();
    let pacer = Pacer::new(Speed::DEFAULT);
    Worker { document, mailbox, pacer, is_running: false, commands_done: 0, device_losses: Vec::new() }.serve().await;
}

impl Worker {
    async fn serve(mut self) {
        self.report_status();
        let mut has_failed = false;
        while !self.mailbox.is_closed() {
            let turn = self.turn().await;
            let fails_again = std::mem::replace(&mut has_failed, turn.is_err());
            match turn {
                Ok(Some(rest)) => self.mailbox.wait(rest).await,
                Ok(None) => task::take_turns().await,
                Err(error) => {
                    let is_device = error.kind() == ErrorKind::Device;
                    self.is_running &= is_device;
                    self.recover(error).await;
                    if fails_again && !is_device {
                        self.document.reporter.give_up();
                    }
                    self.report_status();
                }
            }
        }
        if let Err(error) = self.document.reporter.stop_recording() {
            log::error!("{}", error.cause());
        }
        if self.mailbox.has_user_quit() {
            self.document.autosaver.discard();
        } else if let Err(error) = self.document.autosave_at_end().await {
            log::warn!("{}", error.cause());
        }
    }

    /// Sends the status, and then any `Loaded` that is due, since that needs the status's topology.
    fn report_status(&mut self) {
        let (Document { timeline, reporter, .. }, document) = (&self.document, &self.document);
        let (board, rate) = (&timeline.board, if self.is_running { self.pacer.rate() } else { 0.0 });
        let tree =
            EngineKind::tree_for(if board.rule().is_binary() { Rule::LIFE } else { board.rule() }, board.topology());
        self.mailbox.report(Event::Status(Box::new(Status {
            rule: board.rule(),
            topology: board.topology(),
            generation: board.generation(),
            last_change: timeline.revision().serial,
            population: reporter.counts.population,
            bounds: reporter.counts.bounds,
            inspected: reporter.fate,
            counted: reporter.counted,
            recorded: reporter.recorder.as_ref().map(Recorder::seconds),
            engine: board.engine(),
            device: board.device(),
            is_running: self.is_running,
            generations_a_second: rate,
            cells_a_second: board.dense_cells().map(|cells| cells as f64 * rate),
            step: self.pacer.step(),
            gains_from_long_steps: tree.is_some_and(|tree| [EngineKind::Auto, tree].contains(&board.choice())),
            timeline: timeline.span(),
            later_edits: timeline.later_edits(),
            can_undo: timeline.can(Seek::Undo),
            can_redo: timeline.can(Seek::Redo),
            has_unsaved_work: document.has_unsaved_work(),
            is_autosaved: document.autosaver.has(timeline.revision()),
            is_autosave_due: document.autosaver.wait().is_some(),
            history_bytes: timeline.history_bytes(),
            commands_done: self.commands_done,
            ..first_status(timeline.start(), board.choice())
        })));
        self.document.to_show.take().into_iter().for_each(|area| self.mailbox.report(Event::Loaded(area)));
    }

    fn pace(&self) -> Pace {
        if self.is_running { Pace::Running(self.pacer.spare()) } else { Pace::Paused }
    }

    /// One round of commands, stepping and reporting. Returns how long there is nothing to do, if that is so.
    async fn turn(&mut self) -> Result<Option<Duration>> {
        const IDLE: Duration = Duration::from_secs(3600);
        let (began, mut is_caught_up) = (Instant::now(), false);
        // A flood of commands must not keep the picture from being refreshed.
        while !is_caught_up && began.elapsed() < Duration::from_millis(30) {
            match self.mailbox.take_command() {
                Some(command) => self.take(command).await,
                None => is_caught_up = true,
            }
        }
        let (pace, Document { timeline, reporter, command, .. }) = (self.pace(), &mut self.document);
        if !timeline.is_whole() {
            // There is nothing to show, but the workbench must not wait for ever on a command that was refused.
            self.commands_done = *command;
            self.report_status();
            return Ok(is_caught_up.then_some(IDLE));
        }
        let mut has_news = reporter.refresh_raster(&mut timeline.board, pace, *command).await?;
        timeline.collect_covered().await?;
        if is_caught_up {
            has_news |= reporter.refresh_census(timeline, pace).await?;
            has_news |= std::mem::replace(&mut self.commands_done, *command) != *command;
        }
        // A film that fails does not stop the board.
        let film = reporter.refresh_film(pace);
        has_news |= film.map_err(|error| self.complain(error)).unwrap_or(true);
        if has_news {
            self.document.follow_with_autosave();
            self.report_status();
        }
        if is_caught_up && self.document.autosaver.wait() == Some(Duration::ZERO) {
            let result = self.document.autosave(&self.mailbox.progress("Autosaving", Mailbox::NO_COMMAND)).await;
            self.report_status();
            match result {
                Err(error) if !matches!(error.kind(), ErrorKind::Device | ErrorKind::Interrupted) => {
                    self.complain(error)
                }
                result => result?,
            }
        }
        let until_step = match self.is_running.then(|| self.pacer.next()) {
            Some(Ok(generations)) => {
                let done = self.document.timeline.advance(generations).await?;
                self.pacer.count(done);
                if done > 0 {
                    self.document.reporter.note_change(false);
                }
                return Ok(None);
            }
            waiting => waiting.and_then(Result::err),
        };
        let rests = [until_step, self.document.autosaver.wait(), self.document.reporter.wait(self.pace())];
        Ok(is_caught_up.then(|| rests.into_iter().flatten().min().unwrap_or(IDLE)))
    }

    fn complain(&self, error: Error) {
        self.mailbox.report(Event::Failed(*error.report));
    }

    /// A command is tried once more after a lost device, or once memory has been freed, unless it may have got part of
    /// the way, as steps and seeks may.
    async fn take(&mut self, command: Command) {
        self.document.command += 1;
        self.mailbox.take_rule(self.document.command).inspect(|&rule| self.document.rules.receive(rule));
        let may_repeat = !matches!(command, Command::Advance(_) | Command::Seek(_) | Command::StopRecording);
        let (choice, was_unsaved) = (self.document.timeline.board.choice(), self.document.has_unsaved_work());
        for may_repeat in [may_repeat, false] {
            let Err(error) = self.carry_out(command.clone()).await else { break };
            let timeline = &mut self.document.timeline;
            if may_repeat && error.kind() == ErrorKind::Memory && timeline.is_whole() && timeline.free_caches() {
                continue;
            }
            let is_device_lost = self.is_device_lost(&error);
            self.recover(error).await;
            if !(is_device_lost && may_repeat) {
                break;
            }
        }
        let board = &self.document.timeline.board;
        if let Err(refusal) = choice.check(board.rule(), board.topology()) {
            self.document.tell(format!("{}, so the engine is now {}.", refusal.cause(), board.choice()));
        }
        // The next command may be long, and Quit must not miss unsaved work meanwhile.
        if self.document.to_show.is_some() || !was_unsaved && self.document.has_unsaved_work() {
            self.report_status();
        }
    }

    async fn carry_out(&mut self, command: Command) -> Result<()> {
        let document = &mut self.document;
        match command {
            // These took effect as they arrived.
            Command::Cancel | Command::Quit | Command::Compare(_) | Command::StopComparing => {}
            Command::List(_) | Command::Preview(_) | Command::Nothing => {}
            Command::StopRecording => document.reporter.stop_recording()?,
            Command::Look(look) => document.reporter.look(look),
            Command::CheckRule(text) => document.check_rule(text),
            Command::SetSpeed(speed) => self.pacer = Pacer::new(speed),
            Command::Run(is_running) => {
                self.pacer.restart();
                self.is_running = is_running;
            }
            Command::Pick(name) => document.hold(storage::built_in(&name)?),
            Command::DropHeld => document.hold(Pattern::default()),
            Command::Restart(soup) => document.restart(soup).await?,
            Command::Open(source) => document.open(source).await?,
            Command::OpenInZip(source, path) => document.open_as(source, Some(format!("zip:{path}").parse()?)).await?,
            Command::RestoreAutosave(is_wanted) => document.restore(is_wanted).await?,
            Command::Browse { folder, name } => {
                let browsed = browse(&folder, &name).map_err(|error| *error.report);
                self.mailbox.report(Event::Browsed(document.command, browsed));
            }

            // The rest need the board that is there.
            _ if !document.timeline.is_whole() => {
                return Err(Error::input("the board could not be rebuilt").advise("open or clear a board"));
            }
            Command::Advance(generations) => document.advance(generations, &document.progress("Stepping")).await?,
            Command::Seek(seek) => document.seek(seek).await?,
            Command::Edit(edits) => document.apply(edits.into_iter().map(Change::Edit).collect(), false).await?,
            Command::EditMore(edits) => document.apply(edits.into_iter().map(Change::Edit).collect(), true).await?,
            Command::Drag(line, state) => {
                let state =
                    if let Some(state) = state { state } else { document.timeline.clicked_state(line.from).await? };
                document.apply(vec![Change::Line(line, state)], true).await?;
            }
            Command::SetRule(rule) => document.set_rule(rule).await?,
            Command::UseRule(text) => document.use_rule(&text).await?,
            Command::SetEngine(engine) => {
                let progress = document.progress("Changing engine");
                document.timeline.board.switch_engine(engine, &progress).await?;
                document.reporter.note_change(true);
            }
            Command::Reshape(topology) => document.reshape(topology, false).await?,
            Command::ReshapeAndCut(topology) => document.reshape_and_cut(topology).await?,
            Command::SelectAll => document.select_all().await?,
            Command::Move { area, motion, goes_on } => document.move_area(area, motion, goes_on).await?,
            Command::Copy(area) => document.copy(area, false).await?,
            Command::Cut(area) => document.copy(area, true).await?,
            Command::Identify(area) => document.identify(area).await?,
            Command::TakeCensus(area) => document.take_census(area).await?,
            Command::Paste(text) if rules::is_rule_text(&text) => {
                document.open_rule_text(text.as_bytes(), "the clipboard").await?
            }
            Command::Paste(text) => document.paste(&text)?,
            Command::Shrink(area) => document.shrink(area).await?,
            Command::AdvanceInside(area) => document.advance_inside(area).await?,
            Command::AdvanceOutside(area) => document.advance_outside(area).await?,
            Command::FindCourse(area) => document.find_course(area).await?,
            Command::PickFile(name) => document.pick_file(&name)?,
            Command::TransformHeld(transform) => document.transform_held(transform)?,
            Command::AdvanceHeld => document.advance_held().await?,
            Command::Stamp(offset, mode) => document.stamp(offset, mode).await?,
            Command::Save(name) => document.save(&name).await?,
            Command::SavePicture(name, scene) => document.save_picture(&name, scene).await?,
            Command::Record(name) => {
                document.reporter.record(&mut document.timeline.board, &name.path()).await?;
                self.pacer.restart();
                self.is_running = true;
            }
            Command::Share(page) => document.share(&page).await?,
        }
        Ok(())
    }

    fn is_device_lost(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::Device && self.document.timeline.board.engine() == EngineKind::Gpu
    }

    /// Gets the board back to a moment of its history.
    async fn recover(&mut self, mut error: Error) {
        let progress = self.mailbox.progress("Recovering", Mailbox::NO_COMMAND);
        if !self.is_device_lost(&error) {
            if error.kind() != ErrorKind::Interrupted {
                self.complain(error);
            }
            match self.document.timeline.repair(&progress).await {
                Ok(()) => return self.document.reporter.note_change(true),
                Err(next) => error = next,
            }
        }
        let mut engine = self.document.timeline.board.choice();
        while error.kind() == ErrorKind::Device && engine != EngineKind::Cpu {
            log::warn!("{}", error.cause());
            if !self.await_new_device().await {
                engine = EngineKind::Cpu;
            }
            let Err(next) = self.document.timeline.move_to_new_engine(engine, &progress).await else {
                let device = self.document.timeline.board.device();
                self.document.tell(format!("The GPU failed. The board was rebuilt from its history, on {device}."));
                return self.document.reporter.note_change(true);
            };
            error = next;
        }
        self.is_running = false;
        self.complain(error.within("the board could not be rebuilt"));
    }

    /// The window owns the device, and replaces it when it fails. False if no new one comes, or the GPU keeps failing.
    async fn await_new_device(&mut self) -> bool {
        self.device_losses.retain(|loss| loss.elapsed() < Duration::from_secs(60));
        self.device_losses.push(Instant::now());
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.device_losses.len() <= 2 && Instant::now() < deadline && !self.mailbox.is_closed() {
            if self.document.timeline.board.resources().open_gpu().is_some_and(|gpu| gpu.check().is_ok()) {
                return true;
            }
            self.mailbox.wake();
            self.mailbox.wait(Duration::from_millis(20)).await;
        }
        false
    }
}
