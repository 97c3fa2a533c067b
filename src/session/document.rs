//! The user's work, and the commands that read or change its cells.

use std::{io, sync::Arc};

use super::change::Change;
use super::mailbox::Mailbox;
use super::protocol::{Event, Held, Seek};
use super::reporter::Reporter;
use super::timeline::Timeline;
use crate::analysis::identify::identify;
use crate::board::Start;
use crate::error::{Error, Result};
use crate::format::write::{self, Description};
use crate::format::{Format, Notes, Pattern, read};
use crate::memory::Lease;
use crate::platform::autosave::Autosave;
use crate::progress::Progress;
use crate::rule::Rule;
use crate::world::{Cells, Detail, Edit, Point, Rect, Soup, Topology, Transform};

/// Above this, RLE is hundreds of megabytes, and no clipboard takes it well.
const MOST_COPIED_CELLS: u128 = 1 << 24;

/// A writer that fails if its bytes pass the budget. They count twice, since they are then copied into a string.
struct ClipboardText(Vec<u8>, Lease);

impl io::Write for ClipboardText {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.cover(2 * (self.0.len() + bytes.len()) as u128, "the clipboard's text").map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Document {
    pub timeline: Timeline,
    pub mailbox: Arc<Mailbox>,
    pub reporter: Reporter,
    pub autosave: Autosave,
    /// The number of the command being carried out.
    pub command: u64,
    /// The part of a new board to show, until `Loaded` has been sent. An inner `None` means an empty plane.
    pub to_show: Option<Option<Rect>>,
    /// The pattern in hand, and the rule that came with it.
    held: (Cells, Option<Rule>),
    /// Whether the user has changed cells since the board was opened or saved.
    pub(super) is_edited: bool,
    /// The timeline's seconds of work when the board was last opened, replaced or saved.
    pub(super) saved_work: f64,
    /// Whether unsaved work has been cleared away, and is now only in history and the autosave.
    pub(super) has_cleared_work: bool,
}

impl Document {
    pub fn new(timeline: Timeline, mailbox: Arc<Mailbox>, autosave: Autosave) -> Self {
        let (reporter, saved_work, held) = (Reporter::new(mailbox.clone()), timeline.work(), (Cells::default(), None));
        let (command, to_show, is_edited, has_cleared_work) = (0, None, false, false);
        Self { timeline, mailbox, reporter, autosave, command, to_show, held, is_edited, saved_work, has_cleared_work }
    }

    /// The progress of the command being carried out.
    pub fn progress(&self, label: &'static str) -> impl Fn(f64) -> Result<()> + use<> {
        self.mailbox.progress(label, self.command)
    }

    pub fn tell(&self, notice: impl Into<String>) {
        self.mailbox.report(Event::Notice(notice.into()));
    }

    /// Drawing is work, and so is a run that would take a while to repeat.
    pub fn has_unsaved_work(&self) -> bool {
        self.is_edited || self.timeline.work() - self.saved_work > 60.0
    }

    pub fn note_change(&mut self, by_user: bool) {
        self.reporter.note_change(by_user);
        self.autosave.note_change(self.timeline.board.dense_cells().unwrap_or(0));
    }

    /// Picks the part of a board that has just been started that is worth showing.
    pub fn show_start(&mut self) {
        let start = self.timeline.start();
        let content = Rect::around(start.cells.bounds(), start.soup_edit().map(|soup| soup.area));
        let board = start.topology.area().filter(|area| content.is_none() || area.width.max(area.height) <= 1024);
        self.to_show = Some(board.or(content));
    }

    pub async fn advance(&mut self, generations: u128, progress: Progress<'_>) -> Result<()> {
        let mut left = generations;
        while left > 0 {
            self.note_change(true);
            left -= self.timeline.advance(left).await?;
            if left > 0 {
                progress(1.0 - left as f64 / generations as f64)?;
            }
        }
        Ok(())
    }

    pub async fn seek(&mut self, seek: Seek) -> Result<()> {
        let (report, mailbox) = (self.progress("Replaying"), self.mailbox.clone());
        let is_overtaken = || matches!(seek, Seek::Generation(_)) && mailbox.is_seek_overtaken();
        if is_overtaken() {
            return Ok(());
        }
        self.is_edited |=
            matches!(seek, Seek::Undo | Seek::Redo) && self.timeline.can(seek) && self.timeline.has_edits();
        self.note_change(true);
        let progress = |fraction: f64| if is_overtaken() { Err(Error::interrupted()) } else { report(fraction) };
        self.timeline.seek(seek, &progress).await
    }

    pub async fn apply(&mut self, changes: Vec<Change>, continues: bool) -> Result<()> {
        self.timeline.apply(changes, continues, &self.progress("Editing")).await?;
        self.is_edited = true;
        self.note_change(true);
        Ok(())
    }

    /// Unsaved work can still be had with Undo, and keeps its autosave until there is new work to put there.
    pub async fn replace_board(&mut self, start: Start) -> Result<()> {
        let (progress, had_unsaved_work) = (self.progress("Filling the board"), self.has_unsaved_work());
        self.timeline.apply(vec![Change::Start(Box::new(start))], false, &progress).await?;
        self.is_edited = Autosave::FOLLOWS_THE_BOARD && had_unsaved_work;
        (self.saved_work, self.has_cleared_work) = (self.timeline.work(), self.has_cleared_work || had_unsaved_work);
        self.note_change(true);
        Ok(())
    }

    pub async fn restart(&mut self, soup: Option<Soup>) -> Result<()> {
        let topology = self.timeline.board.topology();
        self.replace_board(Start { soup, ..Start::empty(self.timeline.board.rule(), topology) }).await?;
        self.mailbox.report(Event::Selected(None));
        if soup.is_some() && topology == Topology::Plane {
            self.show_start();
        }
        Ok(())
    }

    pub async fn reshape(&mut self, topology: Topology, may_cut: bool) -> Result<()> {
        let census = self.timeline.board.census(Detail::Counts).await?;
        if !may_cut && topology.check_holds(census.bounds).is_err() {
            let cells = census.population - self.cells(topology.area()).await?.census().population;
            self.mailbox.report(Event::WouldCutOff(topology, cells));
            return Ok(());
        }
        let was_edited = self.is_edited;
        self.apply(vec![Change::Reshape(topology)], false).await?;
        (self.is_edited, self.to_show) = (was_edited || may_cut, Some(topology.area().or(census.bounds)));
        Ok(())
    }

    async fn cells(&mut self, area: Option<Rect>) -> Result<Cells> {
        self.timeline.board.cells(area, &self.mailbox.progress("Reading the board", self.command)).await
    }

    pub async fn select_all(&mut self) -> Result<()> {
        let bounds = self.timeline.board.census(Detail::Counts).await?.bounds;
        self.mailbox.report(Event::Selected(bounds.or(self.timeline.board.topology().area())));
        Ok(())
    }

    pub async fn move_area(&mut self, area: Rect, by: Point) -> Result<()> {
        let cells = self.cells(Some(area)).await?.moved(by)?;
        self.replace_area(area, area.moved(by).checked()?, cells).await
    }

    pub async fn transform_area(&mut self, area: Rect, transform: Transform) -> Result<()> {
        let cells = self.cells(Some(area)).await?;
        let cells = transform.cells(&cells, area, self.timeline.board.memory(), &self.progress("Turning"))?;
        self.replace_area(area, transform.area(area), cells).await
    }

    /// Clears both areas, puts `cells` in the new one, and selects it.
    async fn replace_area(&mut self, from: Rect, to: Rect, cells: Cells) -> Result<()> {
        if self.timeline.board.topology().check_holds(cells.bounds()).is_err() {
            return Err(Error::input("that would push live cells off the board").advise("make the board larger first"));
        }
        let [from_cleared, to_cleared] = [from, to].map(|area| Change::Edit(Edit::fill(area, false)));
        self.apply(vec![from_cleared, to_cleared, Change::Add(cells)], false).await?;
        self.mailbox.report(Event::Selected(Some(to)));
        Ok(())
    }

    pub async fn copy(&mut self, area: Rect, cuts: bool) -> Result<()> {
        let (cells, rule) = (self.cells(Some(area)).await?, self.timeline.board.rule());
        let census = cells.census();
        if census.population > MOST_COPIED_CELLS {
            self.tell("That is too much for the clipboard, so it is in hand instead: click to stamp it.");
            self.hold_and_show(cells, None);
        } else {
            let about = Description { rule, topology: Topology::Plane, generation: 0, census, notes: Notes::default() };
            let memory = self.timeline.board.memory();
            let mut rle = ClipboardText(Vec::new(), memory.lease());
            write::whole(Format::Rle, &about, &cells, memory, &mut rle, &self.progress("Copying"))?;
            // A clipping has no position or generation, so it loses the first line.
            let rle = String::from_utf8_lossy(&rle.0);
            self.mailbox.report(Event::Copied(rle.split_once('\n').map_or("", |(_, rest)| rest).to_owned()));
        }
        if cuts { self.apply(vec![Change::Edit(Edit::fill(area, false))], false).await } else { Ok(()) }
    }

    pub async fn identify(&mut self, area: Option<Rect>) -> Result<()> {
        let (cells, board) = (self.cells(area).await?, &self.timeline.board);
        let topology = if area.is_some() { Topology::Plane } else { board.topology() };
        let start = Start { cells, generation: board.generation() % 2, ..Start::empty(board.rule(), topology) };
        let identity = identify(board.resources(), &start, &self.progress("Identifying")).await?;
        self.tell(format!("{}: {identity}", if area.is_some() { "Selection" } else { "Pattern" }));
        Ok(())
    }

    /// Takes a pattern in hand that the workbench already shows.
    pub fn hold(&mut self, pattern: Pattern) {
        self.held = (pattern.cells, pattern.rule);
    }

    fn hold_and_show(&mut self, cells: Cells, rule: Option<Rule>) {
        self.mailbox.report(Event::Held(Held::of(&cells, rule)));
        self.held = (cells, rule);
    }

    pub fn paste(&mut self, text: &str) -> Result<()> {
        let options = read::Options { replaces_grid: true, ..read::Options::new(self.timeline.board.memory()) };
        let pattern = read::open(text.as_bytes(), &options).and_then(read::Opened::into_pattern);
        let pattern = pattern.map_err(|error| error.within("the clipboard"))?;
        pattern.warnings.into_iter().for_each(|warning| self.tell(warning));
        pattern.cells.bounds().ok_or_else(|| Error::input("the pattern on the clipboard has no live cells"))?;
        self.hold_and_show(pattern.cells, pattern.rule);
        Ok(())
    }

    pub fn transform_held(&mut self, transform: Transform) -> Result<()> {
        let ((cells, rule), memory) = (&self.held, self.timeline.board.memory());
        let cells = transform.cells(cells, cells.bounds().unwrap_or_default(), memory, &self.progress("Turning"))?;
        self.hold_and_show(cells, *rule);
        Ok(())
    }

    /// The pattern stays in hand, so that it can be stamped again.
    pub async fn stamp(&mut self, offset: Point) -> Result<()> {
        let cells = self.held.0.moved(offset)?;
        if self.timeline.board.topology().check_holds(cells.bounds()).is_err() {
            let error = Error::input("the pattern does not fit on the board there");
            return Err(error.advise("move it, or make the board larger"));
        }
        self.apply(vec![Change::Add(cells)], false).await
    }
}
