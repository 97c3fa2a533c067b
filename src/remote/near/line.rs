//! The pipes to the far end, and the command that they go through.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::error::{Advice, Error, Result};
use crate::platform::signals;
use crate::remote::locking::lock;
use crate::text::tamed;

pub struct Line {
    pub input: Box<dyn Read + Send>,
    pub output: Box<dyn Write + Send>,
    pub carrier: Option<Arc<Carrier>>,
}

/// Opens a new line each time that it is called.
pub type Dialler = Arc<dyn Fn() -> Result<Line> + Send + Sync>;

/// A command such as ssh, while it runs.
pub struct Carrier {
    name: String,
    process: Mutex<Child>,
    /// The end of what it has written to standard error, and whether that is all.
    complaints: Mutex<(Vec<u8>, bool)>,
}

/// Runs these words, with no shell. The command keeps the terminal, which is where ssh asks for passwords.
pub fn by_command(words: Vec<std::ffi::OsString>) -> Dialler {
    Arc::new(move || {
        let (program, arguments) = words.split_first().ok_or_else(|| Error::input("the command is empty"))?;
        let name = program.to_string_lossy().into_owned();
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::input(format!("there is no program called {name} on this computer")),
            _ => Error::from(error).within(format!("cannot run {name}")),
        })?;
        let pipes = process.stdout.take().zip(process.stdin.take()).zip(process.stderr.take());
        let ((input, output), errors) = pipes.ok_or_else(|| Error::input(format!("{name} has no pipes")))?;
        let carrier = Arc::new(Carrier { name, process: Mutex::new(process), complaints: Mutex::default() });
        let its_carrier = carrier.clone();
        std::thread::spawn(move || its_carrier.pass_on_complaints(errors));
        Ok(Line { input: Box::new(input), output: Box::new(output), carrier: Some(carrier) })
    })
}

impl Carrier {
    fn process(&self) -> MutexGuard<'_, Child> {
        lock(&self.process)
    }

    fn complaints(&self) -> MutexGuard<'_, (Vec<u8>, bool)> {
        lock(&self.complaints)
    }

    /// They reach the terminal as they come, since some are prompts. The last are kept for the window.
    fn pass_on_complaints(&self, mut errors: impl Read) {
        let mut buffer = [0; 1024];
        while let Ok(length @ 1..) = errors.read(&mut buffer) {
            io::stderr().write_all(&buffer[..length]).ok();
            let kept = &mut self.complaints().0;
            kept.extend(&buffer[..length]);
            kept.drain(..kept.len().saturating_sub(2048));
        }
        self.complaints().1 = true;
        while self.process().try_wait().is_ok_and(|status| status.is_none()) {
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// What it said while logging in is not why it ends later.
    pub fn forget_complaints(&self) {
        self.complaints().0.clear();
    }

    /// Only for a line that has no session on it. Otherwise closing its input ends it, after the autosave.
    pub fn stop(&self) {
        signals::ask_to_stop(&mut self.process());
        self.await_end();
    }

    /// It does not wait long.
    fn await_end(&self) -> Option<ExitStatus> {
        let (deadline, status) = (Instant::now() + Duration::from_secs(1), || self.process().try_wait().ok().flatten());
        while !(status().is_some() && self.complaints().1) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        status()
    }

    /// Why its output has closed. `has_greeted` says whether Teralife had answered.
    pub fn explain_end(&self, has_greeted: bool) -> Error {
        let (name, status, complaints) =
            (&self.name, self.await_end(), String::from_utf8_lossy(&self.complaints().0).into_owned());
        let last_words = complaints.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with("  "));
        let last_words = last_words
            .map(|line| format!(": {}", tamed(line).trim().trim_start_matches("error: ")))
            .unwrap_or_default();
        let how = status.map_or("closed the connection".to_owned(), |status| format!("ended ({status})"));
        match status.and_then(|status| status.code()) {
            _ if has_greeted => Error::input(format!("{name} {how}{last_words}")),
            // A shell's statuses for a program that it cannot run, and for one that it cannot find.
            Some(126) => Error::input(format!("Teralife cannot be run on the far machine{last_words}")),
            Some(127) => Error::input(format!("Teralife was not found on the far machine{last_words}"))
                .advise(Advice::NameFarProgram),
            _ if complaints.contains("built-in pattern called serve") => {
                Error::input("the Teralife on the far machine is too old to serve a window")
                    .advise("install the same version on both machines")
            }
            _ => Error::input(format!("{name} {how} before Teralife answered{last_words}")),
        }
    }
}
