//! The commands that open and save files.

use std::{cell::Cell, path::Path};

use super::document::Document;
use super::entry::Worth;
use super::protocol::{Event, FileName, Side, Source};
use super::shelf::NewFile;
use super::{rules, share};
use crate::board::{BoardOptions, Start};
use crate::error::{Error, Result};
use crate::format::read::{self, Reading};
use crate::format::{Format, Pattern, library};
use crate::platform::files;
use crate::render::{self, Scene};
use crate::rule::Rule;
use crate::text::grouped;

impl Document {
    /// How to read the pattern in `file`, or one that comes from none.
    pub(super) fn reading_options(&self, file: Option<&Path>) -> read::Options {
        self.rules.reading_options(file, self.timeline.board.memory())
    }

    /// Asks which pattern to open, if it is a zip of several.
    pub async fn open(&mut self, source: Source) -> Result<()> {
        self.open_as(source, None).await.or_else(|error| {
            let paths = error.patterns_in_zip().map(<[String]>::to_vec).ok_or(error)?;
            self.mailbox.report(Event::WhichInZip(self.command, paths));
            Ok(())
        })
    }

    pub async fn open_as(&mut self, source: Source, format: Option<Reading>) -> Result<()> {
        let is_rule_file = source.is_rule_file();
        match source {
            Source::File(name) if is_rule_file => {
                let progress = self.progress("Opening");
                let file = self.shelf.read(&name, self.command, &progress)?;
                let rule = rules::read_rule_file(file, &name.path(), self.timeline.board.memory())?;
                self.shelf.path_here(&name).inspect(|path| self.rules.note_rule_file(path));
                self.open_rule(rule).await
            }
            Source::Bytes(name, bytes) if is_rule_file => self.open_rule_text(&bytes, &name).await,
            Source::File(name) => {
                self.open_file(&name, format, Worth::Opened).await?;
                self.shelf.path_here(&name).inspect(|path| self.rules.note_opened(path));
                self.rules.remember(self.timeline.board.rule());
                self.mailbox.report(Event::FileUsed(self.command));
                Ok(())
            }
            Source::Library(name) => self.open_pattern(built_in(&name)?, Worth::Opened).await,
            Source::Fresh(topology, soup) => {
                self.open_start(Start { soup, ..Start::empty(Rule::LIFE, topology) }, Worth::Opened).await
            }
            Source::Bytes(name, bytes) => {
                let options = read::Options { format, ..self.reading_options(None) };
                let pattern = read::open(&bytes[..], &options).and_then(read::Opened::into_pattern);
                self.open_pattern(pattern.map_err(|error| error.within(name))?, Worth::Opened).await
            }
        }
    }

    pub(super) async fn open_file(&mut self, name: &FileName, format: Option<Reading>, worth: Worth) -> Result<()> {
        let (path, progress) = (self.shelf.path_here(name), self.progress("Opening"));
        let options = read::Options { format, ..self.reading_options(path.as_deref()) };
        let opened = self.shelf.open_pattern(name, self.command, &options, &progress)?;
        let start = Start::as_saved(opened, path.as_deref(), &options);
        self.open_start(start.map_err(|error| error.within(name.path().display()))?, worth).await
    }

    async fn open_pattern(&mut self, pattern: Pattern, worth: Worth) -> Result<()> {
        self.open_start(BoardOptions::default().resolve(Some(pattern.into()), 0)?.0, worth).await
    }

    async fn open_start(&mut self, start: Start, worth: Worth) -> Result<()> {
        self.rules.remember(start.rule);
        self.replace_board(start, worth).await?;
        self.timeline.start().warnings.iter().for_each(|warning| self.tell(warning));
        self.show_start();
        Ok(())
    }

    pub async fn save(&mut self, name: &FileName) -> Result<()> {
        let (path, notes, report, done) =
            (&name.path(), self.timeline.notes(), self.progress("Saving"), Cell::new(0.0));
        let waiting = || report(done.get());
        let progress = |fraction: f64| {
            done.set(fraction);
            waiting()
        };
        let (format, gzip) = Format::of_name(path)?;
        let mut file = self.shelf.create(name, self.command, gzip, &waiting)?;
        let written = self.timeline.board.write(format, &notes, &mut file, &progress).await;
        let loss = written.map_err(|error| files::failure("write", path, error))?;
        self.commit(file, name)?;
        (self.saved_serial, self.saved_work) = (Some(self.timeline.revision().serial), self.timeline.work());
        if self.timeline.later_edits() > 0 {
            self.tell("The file has the board as it is now, without the edits at later generations.");
        }
        self.mailbox.report(Event::FileUsed(self.command));
        loss.into_iter().for_each(|loss| self.tell(loss));
        Ok(())
    }

    fn commit(&self, file: Box<dyn NewFile + '_>, name: &FileName) -> Result<()> {
        let generation = grouped(self.timeline.board.generation());
        let side = match name.1 {
            _ if !self.shelf.is_remote() => "",
            Side::Near => " on this computer",
            Side::Far => " on the far machine",
        };
        file.commit().map(|()| self.tell(format!("Saved {}{side} at generation {generation}", name.path().display())))
    }

    pub async fn share(&mut self, page: &str) -> Result<()> {
        let progress = self.progress("Making a link");
        let link = share::link(&mut self.timeline, page, &progress).await?;
        link.iter().for_each(|_| self.tell("A link to this board is on the clipboard."));
        self.mailbox.report(link.map_or(Event::TooLargeToShare, Event::Copied));
        Ok(())
    }

    pub async fn save_picture(&mut self, name: &FileName, scene: Scene) -> Result<()> {
        let progress = self.progress("Saving");
        let waiting = || progress(0.0);
        let mut file = self.shelf.create(name, self.command, false, &waiting)?;
        render::write_png(&self.reporter.picture(&mut self.timeline.board, scene).await?, &mut file)?;
        self.commit(file, name)
    }
}

pub fn built_in(name: &str) -> Result<Pattern> {
    library::find(name)
        .map(library::Entry::pattern)
        .ok_or_else(|| Error::input(format!("there is no built-in pattern called {name}")))
}
