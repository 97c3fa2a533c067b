//! The worker's commands that open and save files.

use std::path::Path;

use super::{Source, command::Event, worker::Worker};
use crate::{
    board::BoardOptions,
    error::Result,
    format::{Format, read, source},
    platform::files::{self, AtomicFile},
    render::{self, Animation, Picture, Scene},
    text::grouped,
};

const GIF_FRAMES: u32 = 100;

impl Worker {
    pub(super) async fn open(&mut self, source: Source) -> Result<()> {
        let (progress, options) = (self.progress("Opening"), &read::Options::new(self.session.board.memory()));
        let read_file = |path: &Path| {
            source::open(path, options, &progress)?.into_pattern().map_err(|error| error.within(path.display()))
        };
        let pattern = match &source {
            Source::File(path) => read_file(path)?,
            #[cfg(not(target_family = "wasm"))]
            Source::Autosave(path) => read_file(path)?,
            Source::Library(entry) => entry.pattern(),
            #[cfg(target_family = "wasm")]
            Source::Bytes(name, bytes) => read::open(&bytes[..], options)
                .and_then(read::Opened::into_pattern)
                .map_err(|error| error.within(name))?,
        };
        let (start, _) = BoardOptions::default().resolve(Some(pattern.into()), 0)?;
        let warnings = start.warnings.clone();
        self.restart(start).await?;
        self.has_shelved_work = false;
        warnings.into_iter().for_each(|warning| self.shared.report(Event::Notice(warning)));
        self.publish_status();
        self.announce_board();
        match source {
            Source::File(path) => self.shared.report(Event::Used(path)),
            #[cfg(not(target_family = "wasm"))]
            Source::Autosave(path) => {
                self.is_edited = true;
                self.autosave.adopt(&path);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) async fn save(&mut self, path: &Path) -> Result<()> {
        let ((format, gzip), progress, notes) = (Format::of_name(path)?, self.progress("Saving"), self.session.notes());
        let mut file = AtomicFile::create(path, gzip)?;
        let written = self.session.board.write(format, &notes, file.writer(), &progress).await;
        let loss = written.map_err(|error| files::failure("write", path, error))?;
        file.commit()?;
        (self.is_edited, self.has_shelved_work, self.saved_work) = (false, false, self.session.work());
        self.autosave.discard();
        self.report_saved(path);
        self.shared.report(Event::Used(path.to_owned()));
        loss.into_iter().for_each(|loss| self.shared.report(Event::Notice(loss)));
        Ok(())
    }

    fn report_saved(&self, path: &Path) {
        let generation = grouped(self.session.board.generation());
        self.shared.report(Event::Notice(format!("Saved {} at generation {generation}", path.display())));
    }

    pub(super) async fn save_picture(&mut self, path: &Path, scene: Scene) -> Result<()> {
        let mut file = AtomicFile::create(path, false)?;
        render::write_png(&self.picture(scene).await?, scene.theme, file.writer())?;
        file.commit().map(|()| self.report_saved(path))
    }

    async fn picture(&mut self, scene: Scene) -> Result<Picture> {
        let raster = self.session.board.raster(scene.camera.view(false)).await?;
        Ok(Picture::paint(&Scene { generation: self.session.board.generation(), ..scene }, raster.as_ref()))
    }

    pub(super) async fn record(&mut self, path: &Path, scene: Scene, stride: u128) -> Result<()> {
        let (mut file, progress) = (AtomicFile::create(path, false)?, self.progress("Recording"));
        let mut animation = Animation::new(file.writer(), scene.camera.size, scene.theme, 20)?;
        for frame in 0..GIF_FRAMES {
            let report = |_: f64| progress(f64::from(frame) / f64::from(GIF_FRAMES));
            self.advance(if frame == 0 { 0 } else { stride }, &report).await?;
            animation.add(&self.picture(scene).await?)?;
            report(0.0)?;
        }
        animation.finish()?;
        file.commit().map(|()| self.report_saved(path))
    }
}
