//! Gets commands ready to leave this machine. That may mean reading a file, so it is done on a thread of its own.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use super::call::Call;
use super::origin::Origin;
use crate::error::{Error, Result};
use crate::format::{Format, read::Reading};
use crate::memory::Ledger;
use crate::remote::channel::Lane;
use crate::remote::checks;
use crate::remote::messages::ToFar;
use crate::remote::request::Request;
use crate::rule::{Rule, RuleAndGrid};
use crate::session::RuleBook;
use crate::session::protocol::{Command, Event, FileName, Look, Side, Source};

pub struct Clerk {
    call: Arc<Call>,
    rules: RuleBook,
    memory: Ledger,
    /// That of the command in hand.
    number: u64,
}

/// Puts in the request the rules that it names, if their files are on this machine.
pub fn add_rule_files(request: &mut Request, pattern: Option<&Origin>, rules: &RuleBook) -> Result<()> {
    let format = request.board_options()?.format;
    request.pattern_rule = pattern.and_then(|origin| origin.rule(rules, format));
    if let Some(text) = request.rule_text()
        && let Some(source) = rules.lookup(None).rule(text).ok().and_then(Rule::source)
    {
        source.clone_into(text);
    }
    Ok(())
}

impl Clerk {
    /// When the sender is dropped, it hangs up, and returns the rule book with what it has learnt.
    pub fn spawn(call: Arc<Call>, rules: RuleBook, memory: Ledger) -> (mpsc::Sender<Command>, JoinHandle<RuleBook>) {
        let (mut clerk, (sender, commands)) = (Self { call, rules, memory, number: 0 }, mpsc::channel());
        let work = move || {
            loop {
                match commands.recv_timeout(Duration::from_millis(200)) {
                    Ok(command) => clerk.take(command),
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                }
                clerk.call.watch();
            }
            clerk.call.hang_up();
            clerk.rules
        };
        (sender, std::thread::spawn(work))
    }

    fn take(&mut self, command: Command) {
        self.number += 1;
        if let Err(error) = self.prepare(command).and_then(|command| self.send(command)) {
            self.call.mailbox.report(Event::Failed(*error.report));
            self.call.channel.post(Lane::Urgent, &ToFar::Command(Box::new(Command::Nothing)));
        }
    }

    fn send(&self, command: Command) -> Result<()> {
        if !checks::command(&command) {
            return Err(Error::input("that is past a limit of the link to the far machine"));
        }
        self.call.allowance.note_command(self.number, &command);
        let message =
            if let Command::Paste(text) = command { ToFar::Paste(text) } else { ToFar::Command(Box::new(command)) };
        self.call.channel.send(Lane::Urgent, &message).map(drop)
    }

    /// Does this machine's part, and returns what the far end should do.
    fn prepare(&mut self, command: Command) -> Result<Command> {
        let call = self.call.clone();
        match &command {
            Command::List(_) | Command::Preview(_) => return Ok(Command::Nothing),
            &Command::Look(look) => {
                return Ok(Command::Look(Look { on_device: false, film_size: call.film.look(look), ..look }));
            }
            Command::Record(name) => return call.film.begin(&name.path(), &self.memory).map(|()| Command::Run(true)),
            Command::StopRecording => call.film.stop(),
            Command::Cancel => call.transfers.cancel(),
            Command::UseRule(text) | Command::CheckRule(text) => {
                self.send_rule(RuleAndGrid::parse(text, &self.rules.lookup(None)).ok().map(|found| found.rule))?
            }
            Command::Open(Source::File(name)) => self.offer(name, None, true)?,
            Command::OpenInZip(Source::File(name), path) => {
                self.offer(name, format!("zip:{path}").parse().ok(), true)?
            }
            Command::Paste(text) => self.send_rule(self.rules.rule_file_for(text.as_bytes(), None, None))?,
            Command::PickFile(name) => self.offer(name, None, false)?,
            Command::Save(name @ FileName(_, Side::Near)) => {
                call.transfers.allow_writing(self.number, name.path(), Format::of_name(&name.path())?.1)
            }
            Command::SavePicture(name @ FileName(_, Side::Near), _) => {
                call.transfers.allow_writing(self.number, name.path(), false)
            }
            _ => {}
        }
        Ok(command)
    }

    /// Lets the far end read a file of this machine's, and sends its rule ahead.
    fn offer(&mut self, name: &FileName, format: Option<Reading>, is_opened: bool) -> Result<()> {
        if name.1 == Side::Far {
            return Ok(());
        }
        let path = name.path();
        let origin = Origin::Path(path.clone());
        self.call.transfers.allow_reading(self.number, origin.clone());
        if Source::File(name.clone()).is_rule_file() {
            self.rules.note_rule_file(&path);
            return Ok(());
        }
        self.send_rule(origin.rule(&self.rules, format))?;
        if is_opened {
            self.rules.note_opened(&path);
        }
        Ok(())
    }

    fn send_rule(&self, rule: Option<Rule>) -> Result<()> {
        let Some(rule) = rule.filter(|rule| rule.source().is_some()) else { return Ok(()) };
        self.call.channel.send(Lane::Urgent, &ToFar::Rule(rule)).map(drop)
    }
}
