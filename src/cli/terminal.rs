//! Standard output and standard error, written without panicking when they are closed.

use std::cell::OnceCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::interrupt;
use crate::{error::Result, platform::files};

pub fn print(line: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// Forgives a reader that has gone, as `head` does, so that what became of the work still decides the exit status.
pub fn unless_unread(printed: Result<()>) -> Result<()> {
    printed.or_else(|error| if error.report.is_closed_pipe { Ok(()) } else { Err(error) })
}

/// Prints to standard output, or to standard error if the file `output` is itself standard output.
pub fn report(line: impl Display, output: Option<&Path>) -> Result<()> {
    if output.is_some_and(files::is_standard_output) {
        note(line);
        return Ok(());
    }
    print(line)
}

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(io::Error::from)?)
}

/// To standard error.
pub fn note(line: impl Display) {
    writeln!(io::stderr(), "{line}").unwrap_or_default();
}

pub fn warn(line: impl Display) {
    note(format_args!("warning: {line}"));
}

/// A progress bar that appears only on a terminal, and only once the work has proved long.
pub struct Bar {
    label: &'static str,
    began: Instant,
    bar: OnceCell<ProgressBar>,
}

impl Bar {
    /// Enough for work that takes days to have moved, and so to have an estimate, within a second.
    const STEPS: u64 = 1 << 32;

    pub fn new(label: &'static str) -> Self {
        Self { label, began: Instant::now(), bar: OnceCell::new() }
    }

    pub fn show(&self, fraction: f64) -> Result<()> {
        if self.began.elapsed() > Duration::from_millis(500) {
            let bar = self.bar.get_or_init(|| {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% · {eta} left");
                let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
                ProgressBar::new(Self::STEPS).with_style(style).with_message(self.label)
            });
            bar.set_position((fraction * Self::STEPS as f64) as u64);
        }
        Ok(())
    }

    /// Returns false if there is no bar to be seen.
    pub fn relabel(&self, label: &str) -> bool {
        self.bar.get().inspect(|bar| bar.set_message(label.to_owned())).is_some_and(|bar| !bar.is_hidden())
    }

    /// Also cancels the work after Ctrl-C.
    pub fn show_or_stop(&self, fraction: f64) -> Result<()> {
        interrupt::check().and_then(|()| self.show(fraction))
    }

    pub fn clear(&self) {
        self.bar.get().inspect(|bar| bar.finish_and_clear());
    }

    /// Keeps the bar out of the way of other output.
    pub fn hidden<T>(&self, work: impl FnOnce() -> T) -> T {
        match self.bar.get() {
            Some(bar) => bar.suspend(work),
            None => work(),
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.clear();
    }
}
