//! The user's work, and the commands that change the whole of it.

use std::{collections::VecDeque, sync::Arc};

use super::autosave::Autosaver;
use super::change::Change;
use super::entry::Worth;
use super::mailbox::Mailbox;
use super::moment::Revision;
use super::protocol::{Event, Seek};
use super::reporter::Reporter;
use super::rule_book::RuleBook;
use super::shelf::Shelf;
use super::timeline::Timeline;
use crate::board::Start;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::rule::Rule;
use crate::text::grouped;
use crate::world::{Cells, Detail, Point, Rect, Soup, Topology};

pub struct Document {
    pub timeline: Timeline,
    pub mailbox: Arc<Mailbox>,
    pub reporter: Reporter,
    pub autosaver: Autosaver,
    pub rules: RuleBook,
    pub shelf: Shelf,
    /// The number of the command being carried out.
    pub command: u64,
    /// The part of a new board to show, until `Loaded` has been sent. An inner `None` means an empty plane.
    pub to_show: Option<Option<Rect>>,
    /// A rule that was typed with a grid too small for the cells, and waits for the user to agree to the cut.
    pub(super) rule_after_cut: Option<(Topology, Rule)>,
    pub(super) held: InHand,
    pub(super) lifted: Option<Lifted>,
    /// The latest moves of a selection. Each is its area before and after, with the serial of the last change then.
    pub(super) moves: VecDeque<[(u64, Rect); 2]>,
    /// The serial of the last change in the board that the user last saved.
    pub(super) saved_serial: Option<u64>,
    /// The timeline's seconds of work when the board was last opened, replaced or saved.
    pub(super) saved_work: f64,
}

/// The pattern in hand.
#[derive(Default)]
pub struct InHand {
    pub cells: Cells,
    /// The rule that came with it.
    pub rule: Option<Rule>,
    /// The cell that it is held by, if that is not its middle.
    pub anchor: Option<Point>,
}

/// A selection that has been moved or turned, and can move on without taking what it landed on.
pub struct Lifted {
    /// The board just after it landed. After any other change or a step, its cells are no longer its own.
    pub revision: Revision,
    pub cells: Cells,
    /// The other cells that lie under it, as areas with their live cells. These may reach beyond the selection.
    pub beneath: Vec<(Rect, Cells)>,
}

impl Document {
    pub fn new(timeline: Timeline, mailbox: Arc<Mailbox>, autosaver: Autosaver, rules: RuleBook, shelf: Shelf) -> Self {
        let (reporter, saved_work) = (Reporter::new(mailbox.clone()), timeline.work());
        let (command, to_show, rule_after_cut, held, lifted, moves, saved_serial) = Default::default();
        Self {
            timeline,
            mailbox,
            reporter,
            autosaver,
            rules,
            shelf,
            command,
            to_show,
            rule_after_cut,
            held,
            lifted,
            moves,
            saved_serial,
            saved_work,
        }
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
        self.timeline.has_work_since(self.saved_serial) || self.has_run_long()
    }

    fn has_run_long(&self) -> bool {
        self.timeline.work() - self.saved_work > 60.0
    }

    /// Picks the part of a board that has just been started that is worth showing.
    pub fn show_start(&mut self) {
        let start = self.timeline.start();
        let content = Rect::around(start.cells.bounds(), start.soup_edit().map(|soup| soup.area));
        let (width, height) = start.topology.sides();
        let board = start.topology.frame(content).filter(|_| content.is_none() || width.max(height) <= 1024);
        self.to_show = Some(board.or(content));
    }

    pub async fn advance(&mut self, generations: u128, progress: Progress<'_>) -> Result<()> {
        let mut left = generations;
        while left > 0 {
            self.reporter.note_change(true);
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
        self.reporter.note_change(true);
        self.reporter.forget_trails(None);
        let progress = |fraction: f64| if is_overtaken() { Err(Error::interrupted()) } else { report(fraction) };
        let before = self.timeline.revision().serial;
        self.timeline.seek(seek, &progress).await?;
        let serials = [before, self.timeline.revision().serial];
        let mut both_ways = self.moves.iter().flat_map(|&[from, to]| [[from, to], [to, from]]);
        if let Some([(_, from), (_, to)]) = both_ways.find(|ends| ends.map(|(serial, _)| serial) == serials) {
            self.mailbox.report(Event::MovedAgain(from, to));
        }
        Ok(())
    }

    /// Makes a step of the user's work, or with `continues` adds to the last.
    pub async fn apply(&mut self, changes: Vec<Change>, continues: bool) -> Result<()> {
        self.change(changes, Worth::Work, continues, "Editing").await
    }

    async fn change(&mut self, changes: Vec<Change>, worth: Worth, continues: bool, label: &'static str) -> Result<()> {
        let (had_later_edits, generation) = (self.timeline.later_edits() > 0, self.timeline.board.generation());
        for change in &changes {
            match change {
                // The box round a slanting stroke is mostly cells that it leaves alone.
                Change::Line(line, _) => line.dabs()?.for_each(|dab| self.reporter.forget_trails(Some(dab))),
                _ => self.reporter.forget_trails(change.area()),
            }
        }
        self.timeline.apply(changes, worth, continues, &self.progress(label)).await?;
        self.reporter.note_change(true);
        if had_later_edits && worth != Worth::Opened {
            self.tell(format!("A new future starts here, without the edits after generation {}.", grouped(generation)));
        }
        Ok(())
    }

    pub async fn replace_board(&mut self, start: Start, worth: Worth) -> Result<()> {
        // A long run that is cleared away is still unsaved, as edits are.
        let keeps_run = worth == Worth::Nothing && self.has_run_long();
        self.change(vec![Change::Start(Box::new(start))], worth, false, "Filling the board").await?;
        if !keeps_run {
            self.saved_work = self.timeline.work();
        }
        Ok(())
    }

    pub async fn restart(&mut self, soup: Option<Soup>) -> Result<()> {
        let topology = self.timeline.board.topology();
        self.replace_board(Start { soup, ..Start::empty(self.timeline.board.rule(), topology) }, Worth::Nothing)
            .await?;
        self.mailbox.report(Event::Selected(None));
        if soup.is_some() && topology.area().is_none() {
            self.show_start();
        }
        Ok(())
    }

    pub async fn reshape(&mut self, topology: Topology, may_cut: bool) -> Result<()> {
        self.timeline.board.rule().check(topology)?;
        if !may_cut && self.asks_before_cutting(topology).await? {
            return Ok(());
        }
        let census = self.timeline.board.census(Detail::Counts).await?;
        let worth = if may_cut { Worth::Work } else { Worth::Nothing };
        self.change(vec![Change::Reshape(topology)], worth, false, "Editing").await?;
        self.to_show = Some(topology.frame(census.bounds));
        Ok(())
    }

    /// If live cells would not fit `topology`, asks the user about that and returns true.
    pub(super) async fn asks_before_cutting(&mut self, topology: Topology) -> Result<bool> {
        self.rule_after_cut = None;
        let census = self.timeline.board.census(Detail::Counts).await?;
        let would_cut = topology.check_holds(census.bounds).is_err();
        if would_cut {
            let cells = census.population - self.cells(Some(topology.limits())).await?.census().population;
            self.mailbox.report(Event::WouldCutOff(topology, cells));
        }
        Ok(would_cut)
    }

    pub(super) async fn cells(&mut self, area: Option<Rect>) -> Result<Cells> {
        self.timeline.board.cells(area, &self.mailbox.progress("Reading the board", self.command)).await
    }
}
