//! The worker's commands that read or change the board.

use super::{
    Floating, Seek,
    command::{Command, Event},
    op::{Line, Op},
    worker::Worker,
};
use crate::{
    analysis::identify::identify,
    board::Start,
    error::{Error, Result},
    format::{
        Format, Notes, read,
        write::{self, Description},
    },
    memory::Buffer,
    world::{Cells, Detail, Edit, Rect, Topology},
};

/// Above this, RLE is hundreds of megabytes, and no clipboard takes it well.
const MOST_COPIED_CELLS: u128 = 1 << 24;

impl Worker {
    pub async fn carry_out(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Look(_) | Command::Run(_) | Command::Speed(_) => Ok(()),
            Command::Advance(generations) => self.advance(generations, &self.progress("Stepping")).await,
            Command::Seek(seek) => self.seek(seek).await,
            Command::Apply { ops, continues } => self.apply(ops, continues).await,
            Command::Toggle { from, to, continues } => {
                if !continues {
                    self.ink = !self.session.board.read(Rect::cell(from)).await?.get(from);
                }
                self.apply(vec![Op::Line(Line { from, to, size: 1 }, self.ink)], continues).await
            }
            Command::Restart(soup) => {
                let board = &self.session.board;
                self.restart(Start { soup, ..Start::empty(board.rule(), board.topology()) }).await?;
                self.shared.report(Event::Selected(None));
                if soup.is_some() && self.session.board.topology() == Topology::Plane {
                    self.announce_board();
                }
                Ok(())
            }
            Command::Move { area, by } => {
                let cells = self.cells(Some(area)).await?.moved(by)?;
                self.replace(area, area.moved(by).checked()?, cells).await
            }
            Command::Transform { area, transform } => {
                let cells = self.cells(Some(area)).await?;
                let cells = transform.cells(&cells, area, self.session.board.memory(), &self.progress("Turning"))?;
                self.replace(area, transform.area(area), cells).await
            }
            Command::TransformFloating(floating, transform) => {
                let area = floating.cells.bounds().unwrap_or_default();
                let cells =
                    transform.cells(&floating.cells, area, self.session.board.memory(), &self.progress("Turning"))?;
                self.shared.report(Event::Floating(Floating { cells, ..floating }));
                Ok(())
            }
            Command::Copy { area, cuts } => self.copy(area, cuts).await,
            Command::Paste(text) => self.paste(&text),
            Command::SelectAll => {
                let bounds = self.session.board.census(Detail::Counts).await?.bounds;
                self.shared.report(Event::Selected(bounds.or(self.session.board.topology().area())));
                Ok(())
            }
            Command::Identify(area) => self.identify(area).await,
            Command::Reshape { topology, may_cut } => self.reshape(topology, may_cut).await,
            Command::Engine(engine) => {
                let progress = self.progress("Changing engine");
                self.session.board.switch_engine(engine, &progress).await.map(|()| self.note_change(true))
            }
            Command::Open(source) => self.open(source).await,
            Command::Save(path) => self.save(&path).await,
            #[cfg(target_family = "wasm")]
            Command::Share => {
                let progress = self.progress("Making a link");
                let link = super::share::link(&mut self.session, &crate::platform::page::address(), &progress).await?;
                link.iter().for_each(|_| {
                    self.shared.report(Event::Notice("A link to this board is on the clipboard.".into()))
                });
                self.shared.report(link.map_or(Event::TooLargeToShare, Event::Copied));
                Ok(())
            }
            Command::Picture(path, scene) => self.save_picture(&path, scene).await,
            Command::Gif { path, scene, stride } => self.record(&path, scene, stride).await,
        }
    }

    /// Asks the workbench to show a board that has just been started.
    pub fn announce_board(&self) {
        let start = self.session.start();
        let content = Rect::around(start.cells.bounds(), start.soup_edit().map(|soup| soup.area));
        let board = start.topology.area().filter(|area| content.is_none() || area.width.max(area.height) <= 1024);
        self.shared.report(Event::Loaded(board.or(content)));
    }

    pub(super) async fn advance(&mut self, generations: u128, progress: &dyn Fn(f64) -> Result<()>) -> Result<()> {
        let mut left = generations;
        while left > 0 {
            self.note_change(true);
            left -= self.session.advance(left).await?;
            if left > 0 {
                progress(1.0 - left as f64 / generations as f64)?;
            }
        }
        Ok(())
    }

    async fn seek(&mut self, seek: Seek) -> Result<()> {
        let (report, shared) = (self.progress("Replaying"), self.shared.clone());
        let is_overtaken = || matches!(seek, Seek::Generation(_)) && shared.is_seek_overtaken();
        if is_overtaken() {
            return Ok(());
        }
        self.is_edited |= matches!(seek, Seek::Undo | Seek::Redo) && self.session.can(seek) && self.session.has_edits();
        self.note_change(true);
        self.session
            .seek(seek, &|fraction| if is_overtaken() { Err(Error::interrupted()) } else { report(fraction) })
            .await
    }

    async fn apply(&mut self, ops: Vec<Op>, continues: bool) -> Result<()> {
        let progress = self.progress("Editing");
        self.session.apply(ops, continues, &progress).await?;
        self.is_edited = true;
        self.note_change(true);
        Ok(())
    }

    /// Unsaved work can still be had with Undo, and keeps its autosave until there is new work to put there.
    pub(super) async fn restart(&mut self, start: Start) -> Result<()> {
        let (progress, had_unsaved_work) = (self.progress("Filling the board"), self.has_unsaved_work());
        self.session.apply(vec![Op::Start(Box::new(start))], false, &progress).await?;
        // In a browser the autosave is what a reload shows, so it follows the board.
        self.is_edited = cfg!(target_family = "wasm") && had_unsaved_work;
        (self.saved_work, self.has_shelved_work) = (self.session.work(), self.has_shelved_work || had_unsaved_work);
        self.note_change(true);
        Ok(())
    }

    async fn cells(&mut self, area: Option<Rect>) -> Result<Cells> {
        let progress = self.progress("Reading the board");
        self.session.board.cells(area, &progress).await
    }

    /// Takes the selection from one area to another, where it hides what was there.
    async fn replace(&mut self, from: Rect, to: Rect, cells: Cells) -> Result<()> {
        let fits = self.session.board.topology().check_holds(cells.bounds());
        fits.map_err(|_| {
            Error::input("that would push live cells off the board").advise("make the board larger first")
        })?;
        self.apply(vec![Op::Edit(Edit::fill(from, false)), Op::Edit(Edit::fill(to, false)), Op::Stamp(cells)], false)
            .await?;
        self.shared.report(Event::Selected(Some(to)));
        Ok(())
    }

    async fn copy(&mut self, area: Rect, cuts: bool) -> Result<()> {
        let (cells, rule) = (self.cells(Some(area)).await?, self.session.board.rule());
        let census = cells.census();
        if census.population > MOST_COPIED_CELLS {
            self.shared.report(Event::Notice(
                "That is too much for the clipboard, so it is in hand instead: click to stamp it.".into(),
            ));
            self.shared.report(Event::Floating(Floating { cells, rule: None }));
        } else {
            let about = Description { rule, topology: Topology::Plane, generation: 0, census, notes: Notes::default() };
            let memory = self.session.board.memory();
            let mut text = Buffer::new(memory, "the clipboard's text");
            write::whole(Format::Rle, &about, &cells, memory, &mut text, &self.progress("Copying"))?;
            // A clipping has no position or generation, so it loses the first line.
            let text = String::from_utf8_lossy(&text.bytes)
                .split_once('\n')
                .map(|(_, rest)| rest.to_owned())
                .unwrap_or_default();
            self.shared.report(Event::Copied(text));
        }
        if cuts { self.apply(vec![Op::Edit(Edit::fill(area, false))], false).await } else { Ok(()) }
    }

    fn paste(&mut self, text: &str) -> Result<()> {
        let options = read::Options { replaces_grid: true, ..read::Options::new(self.session.board.memory()) };
        let pattern = read::open(text.as_bytes(), &options)
            .and_then(read::Opened::into_pattern)
            .map_err(|error| error.within("the clipboard"))?;
        pattern.warnings.into_iter().for_each(|warning| self.shared.report(Event::Notice(warning)));
        if pattern.cells.bounds().is_none() {
            return Err(Error::input("the pattern on the clipboard has no live cells"));
        }
        let rule = pattern.rule.filter(|&rule| rule != self.session.board.rule());
        self.shared.report(Event::Floating(Floating { cells: pattern.cells, rule }));
        Ok(())
    }

    async fn identify(&mut self, area: Option<Rect>) -> Result<()> {
        let (cells, board) = (self.cells(area).await?, &self.session.board);
        let topology = if area.is_some() { Topology::Plane } else { board.topology() };
        let start = Start { cells, generation: board.generation() % 2, ..Start::empty(board.rule(), topology) };
        let identity = identify(board.resources(), &start, &self.progress("Identifying")).await?;
        self.shared
            .report(Event::Notice(format!("{}: {identity}", if area.is_some() { "Selection" } else { "Pattern" })));
        Ok(())
    }

    async fn reshape(&mut self, topology: Topology, may_cut: bool) -> Result<()> {
        let census = self.session.board.census(Detail::Counts).await?;
        if !may_cut && topology.check_holds(census.bounds).is_err() {
            let cells = census.population - self.cells(topology.area()).await?.census().population;
            self.shared.report(Event::WouldCutOff { topology, cells });
            return Ok(());
        }
        let was_edited = self.is_edited;
        self.apply(vec![Op::Reshape(topology)], false).await?;
        self.is_edited = was_edited || may_cut;
        self.publish_status();
        self.shared.report(Event::Loaded(topology.area().or(census.bounds)));
        Ok(())
    }
}
