//! The far end: a session that takes its commands from a pipe.

mod beginning;
mod files;
mod outbox;

use std::io::{BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use pollster::block_on;

use self::files::FilesAcross;
use self::outbox::Outbox;
use super::channel::{Channel, Lane, Listener};
use super::messages::{MOST_BYTES, ToFar, ToNear, malformed};
use super::{checks, greeting};
use crate::engine::Resources;
use crate::error::{Error, Result};
use crate::session::protocol::{Command, Event, Link, Status};
use crate::session::{Session, Shelf};

/// What wakes the main thread.
enum Stir {
    Message(ToFar),
    /// There may be events to send, or room to send them.
    Wake,
    End(Error),
}

struct Server<'a> {
    channel: Arc<Channel>,
    files: Arc<FilesAcross>,
    stirs: mpsc::Receiver<Stir>,
    /// About the bytes of the commands that have come since the session last caught up.
    waiting_bytes: Arc<AtomicUsize>,
    may_go_on: &'a dyn Fn() -> Result<()>,
}

/// Serves one window until the link closes, or until `may_go_on` fails. The board is then autosaved in `folder`, unless
/// the user chose to leave. An error is returned only if the window could not be told of it.
pub fn serve(
    input: Box<dyn Read + Send>,
    mut output: Box<dyn Write + Send>,
    folder: Option<PathBuf>,
    may_go_on: &dyn Fn() -> Result<()>,
) -> Result<()> {
    greeting::write(&mut output)?;
    let (channel, (sender, stirs)) = (Channel::new(), mpsc::channel());
    let (files, waiting_bytes) = (Arc::new(FilesAcross::new(channel.clone())), Arc::default());
    let server = Server { channel, files, stirs, waiting_bytes, may_go_on };
    server.listen(input, output, sender.clone());

    let request = loop {
        match server.next_message()? {
            Some(ToFar::Begin(request)) => break request,
            Some(_) => return Err(malformed("it does not begin by asking for a board")),
            None => {}
        }
    };
    let (shelf, check) = (Shelf(Some(server.files.clone())), || server.check().and_then(|()| server.files.check()));
    let (ending, session) = match beginning::prepare(&request, folder, shelf, &server.channel, &check) {
        Ok((setup, welcome)) => {
            let resources = setup.resources.clone();
            let (mut session, _) = Session::spawn(setup, Arc::new(move || drop(sender.send(Stir::Wake))));
            let Err(ending) = server.await_board(&mut session).and_then(|(status, outbox)| {
                server.channel.post(Lane::Events, &ToNear::Welcome(Box::new(welcome(status))));
                server.relay(&mut session, outbox, &resources)
            });
            (ending, Some(session))
        }
        Err(error) => (error, None),
    };
    server.channel.post(Lane::Events, &ToNear::Ended(*ending.report));
    // This autosaves. The output stays open meanwhile, so that ssh or srun does not take the job for finished.
    drop(session);
    server.channel.finish();
    Ok(())
}

impl Server<'_> {
    /// Reads on a thread of its own, which is left behind if it is still waiting at the end.
    fn listen(&self, input: Box<dyn Read + Send>, output: Box<dyn Write + Send>, sender: mpsc::Sender<Stir>) {
        let (channel, files, waiting_bytes) = (self.channel.clone(), self.files.clone(), self.waiting_bytes.clone());
        let (waker, ender, its_files) = (sender.clone(), sender.clone(), files.clone());
        let pass_on = move || -> Result<std::convert::Infallible> {
            let mut input = BufReader::new(input);
            if !greeting::read(&mut input)? {
                return Err(Error::input(
                    "nothing came on standard input, which the command must pass on: no ssh -n, and docker exec -i",
                ));
            }
            channel.transmit(output, move || drop(waker.send(Stir::Wake)));
            let mut listener = Listener::new(channel, input);
            loop {
                match listener.next()? {
                    (ToFar::File(transfer, reply), _) => files.take(transfer, reply)?,
                    (_, bytes) if waiting_bytes.fetch_add(bytes + 256, Relaxed) > 2 * MOST_BYTES => {
                        return Err(malformed("too many commands are waiting"));
                    }
                    (message, _) => drop(sender.send(Stir::Message(message))),
                }
            }
        };
        std::thread::spawn(move || {
            let Err(error) = pass_on();
            its_files.close();
            ender.send(Stir::End(error)).ok();
        });
    }

    /// That the link has closed is left for [`Stir::End`] to say, since it comes after the last commands, such as Quit.
    fn check(&self) -> Result<()> {
        let stopped = |_| Error::input("Teralife there was told to stop, as by a signal or a job's time limit");
        (self.may_go_on)().map_err(stopped).and_then(|()| self.channel.check_silence())
    }

    /// `None` if there is only a reason to look round, or after a short while.
    fn next_message(&self) -> Result<Option<ToFar>> {
        self.check()?;
        match self.stirs.recv_timeout(Duration::from_millis(100)) {
            Ok(Stir::End(error)) => Err(error),
            Ok(Stir::Message(message)) => Ok(Some(message)),
            _ => Ok(None),
        }
    }

    /// The welcome waits for the first status, so that a board that cannot be made is a refusal. The events so far are
    /// returned with it.
    fn await_board(&self, session: &mut Session) -> Result<(Status, Outbox)> {
        let (mut outbox, mut first) = (Outbox::new(self.channel.clone()), None);
        loop {
            let has_ended = session.has_ended();
            for event in session.receive() {
                if let Event::Status(status) = &event {
                    first = Some((**status).clone());
                }
                match event {
                    Event::CannotStart(report) => return Err(Error::from_report(report)),
                    Event::Busy(label, done) => self.channel.post(Lane::Events, &ToNear::Preparing(label, done)),
                    event => outbox.add(event),
                }
            }
            match first {
                Some(status) => return Ok((status, outbox)),
                None if has_ended => return Err(failed()),
                None if self.next_message()?.is_some() => return Err(malformed("it comes before the welcome")),
                None => {}
            }
        }
    }

    /// Passes commands in and events out, until something ends that.
    fn relay(
        &self,
        session: &mut Session,
        mut outbox: Outbox,
        resources: &Resources,
    ) -> Result<std::convert::Infallible> {
        let mut posted = 0;
        loop {
            match self.next_message()? {
                Some(ToFar::Rule(rule)) => session.send_rule(rule),
                Some(message) => {
                    session.send(command_in(message)?);
                    posted += 1;
                }
                None => {}
            }
            let has_ended = session.has_ended();
            for event in session.receive() {
                if matches!(&event, Event::Status(status) if status.commands_done == posted) {
                    self.waiting_bytes.store(0, Relaxed);
                }
                outbox.add(event);
            }
            outbox.send();
            if has_ended {
                return Err(failed());
            }
            // On a desktop the window replaces a lost device. Here nothing else would.
            if resources.open_gpu().is_some_and(|gpu| gpu.check().is_err()) {
                resources.set_gpu(None);
                block_on(resources.gpu()).ok();
            }
        }
    }
}

fn failed() -> Error {
    Error::input("Teralife there has failed")
}

pub(super) fn command_in(message: ToFar) -> Result<Command> {
    match message {
        ToFar::Paste(text) => Ok(Command::Paste(text)),
        ToFar::Command(command) if checks::command(&command) => Ok(*command),
        _ => Err(malformed("it is out of place, or past a limit")),
    }
}
