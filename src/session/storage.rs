//! The commands that open and save files, and the autosave.

use std::{io::Write, path::Path};

use super::document::Document;
use super::mailbox::Mailbox;
use super::protocol::{Event, FileName, Source};
use super::share;
use crate::board::BoardOptions;
use crate::error::{Error, Result};
use crate::format::{Format, Pattern, library, read, source};
use crate::platform;
use crate::platform::files::{self, AtomicFile};
use crate::render::{self, Animation, Picture, Scene};
use crate::text::grouped;

const GIF_FRAMES: u32 = 100;

impl Document {
    pub async fn open(&mut self, source: Source) -> Result<()> {
        let options = &read::Options::new(self.timeline.board.memory());
        match source {
            Source::File(name) => {
                self.open_file(&platform::path_of(&name.0)).await?;
                self.mailbox.report(Event::FileUsed(self.command));
                Ok(())
            }
            Source::Library(name) => self.open_pattern(built_in(&name)?).await,
            Source::Bytes(name, bytes) => {
                let pattern = read::open(&bytes[..], options).and_then(read::Opened::into_pattern);
                self.open_pattern(pattern.map_err(|error| error.within(name))?).await
            }
        }
    }

    async fn open_file(&mut self, path: &Path) -> Result<()> {
        let (progress, options) = (self.progress("Opening"), read::Options::new(self.timeline.board.memory()));
        let pattern = source::open(path, &options, &progress)?.into_pattern();
        self.open_pattern(pattern.map_err(|error| error.within(path.display()))?).await
    }

    async fn open_pattern(&mut self, pattern: Pattern) -> Result<()> {
        let (start, _) = BoardOptions::default().resolve(Some(pattern.into()), 0)?;
        self.replace_board(start).await?;
        self.has_cleared_work = false;
        self.timeline.start().warnings.iter().for_each(|warning| self.tell(warning));
        self.show_start();
        Ok(())
    }

    /// Opens the autosave that an earlier session left, or else deletes it.
    pub async fn restore(&mut self, is_wanted: bool) -> Result<()> {
        if let Some(orphan) = self.autosave.orphan().filter(|_| is_wanted) {
            self.open_file(&orphan).await?;
            self.is_edited = true;
        }
        self.autosave.release_orphan(is_wanted);
        Ok(())
    }

    pub async fn save(&mut self, name: &FileName) -> Result<()> {
        let (path, notes, progress) = (&platform::path_of(&name.0), self.timeline.notes(), self.progress("Saving"));
        let (format, gzip) = Format::of_name(path)?;
        let mut file = AtomicFile::create(path, gzip)?;
        let written = self.timeline.board.write(format, &notes, file.writer(), &progress).await;
        let loss = written.map_err(|error| files::failure("write", path, error))?;
        self.commit(file, path)?;
        (self.is_edited, self.has_cleared_work, self.saved_work) = (false, false, self.timeline.work());
        self.autosave.discard();
        self.mailbox.report(Event::FileUsed(self.command));
        loss.into_iter().for_each(|loss| self.tell(loss));
        Ok(())
    }

    fn commit(&self, file: AtomicFile, path: &Path) -> Result<()> {
        let generation = grouped(self.timeline.board.generation());
        file.commit().map(|()| self.tell(format!("Saved {} at generation {generation}", path.display())))
    }

    pub async fn autosave(&mut self) -> Result<()> {
        let (progress, notes) = (self.mailbox.progress("Autosaving", Mailbox::NO_COMMAND), self.timeline.notes());
        let board = &mut self.timeline.board;
        let write = async |out: &mut dyn Write, most_characters: Option<usize>| {
            let format = match most_characters {
                Some(limit) => share::compact_format(board, limit).await?,
                None => Some(Format::lossless_for(board.topology())),
            };
            let Some(format) = format else { return Ok(false) };
            board.write(format, &notes, out, &progress).await.map(|_| true)
        };
        self.autosave.save(write).await
    }

    pub async fn share(&mut self, page: &str) -> Result<()> {
        let progress = self.progress("Making a link");
        let link = share::link(&mut self.timeline, page, &progress).await?;
        link.iter().for_each(|_| self.tell("A link to this board is on the clipboard."));
        self.mailbox.report(link.map_or(Event::TooLargeToShare, Event::Copied));
        Ok(())
    }

    pub async fn save_picture(&mut self, name: &FileName, scene: Scene) -> Result<()> {
        let path = platform::path_of(&name.0);
        let mut file = AtomicFile::create(&path, false)?;
        render::write_png(&self.picture(scene).await?, scene.theme, file.writer())?;
        self.commit(file, &path)
    }

    async fn picture(&mut self, scene: Scene) -> Result<Picture> {
        let raster = self.timeline.board.raster(scene.camera.view(false)).await?;
        Ok(Picture::paint(&Scene { generation: self.timeline.board.generation(), ..scene }, raster.as_ref()))
    }

    pub async fn record(&mut self, name: &FileName, scene: Scene, stride: u128) -> Result<()> {
        let (path, progress) = (platform::path_of(&name.0), self.progress("Recording"));
        let mut file = AtomicFile::create(&path, false)?;
        let mut animation = Animation::new(file.writer(), scene.camera.size, scene.theme, 20)?;
        for frame in 0..GIF_FRAMES {
            let report = |_: f64| progress(f64::from(frame) / f64::from(GIF_FRAMES));
            self.advance(if frame == 0 { 0 } else { stride }, &report).await?;
            animation.add(&self.picture(scene).await?)?;
            report(0.0)?;
        }
        animation.finish()?;
        self.commit(file, &path)
    }
}

pub fn built_in(name: &str) -> Result<Pattern> {
    library::find(name)
        .map(library::Entry::pattern)
        .ok_or_else(|| Error::input(format!("there is no built-in pattern called {name}")))
}
