//! The commands that act on a selection, or on the pattern in hand.

use std::io;

use super::change::Change;
use super::document::{Document, Lifted};
use super::protocol::{Event, Held, Motion};
use crate::analysis::{identify::identify, torus};
use crate::board::Start;
use crate::error::{Error, Result};
use crate::format::write::{self, Description};
use crate::format::{Format, Notes, Pattern, read};
use crate::memory::Lease;
use crate::rule::Rule;
use crate::world::{Cells, Detail, Edit, Point, Rect, Topology, Transform};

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

impl Document {
    pub async fn select_all(&mut self) -> Result<()> {
        let bounds = self.timeline.board.census(Detail::Counts).await?.bounds;
        self.mailbox.report(Event::Selected(bounds.or(self.timeline.board.topology().area())));
        Ok(())
    }

    /// Moves or turns the cells of `from`, and adds them to those that are where they land.
    ///
    /// With `goes_on`, `from` is where the last call left them, and the cells that were there before stay behind.
    pub async fn move_area(&mut self, from: Rect, motion: Motion, goes_on: bool) -> Result<()> {
        let lifted = self.lifted.as_ref().filter(|lifted| goes_on && lifted.revision == self.timeline.revision());
        let (cells, mut beneath) = match lifted {
            Some(lifted) => (lifted.cells.clone(), lifted.beneath.clone()),
            None => (self.cells(Some(from)).await?, Vec::new()),
        };
        let (to, cells) = match motion {
            Motion::Shift(by) => (from.moved(by).checked()?, cells.moved(by)?),
            Motion::Turn(turn) => {
                (turn.area(from), turn.cells(&cells, from, self.timeline.board.memory(), &self.progress("Turning"))?)
            }
        };
        if self.timeline.board.topology().check_holds(cells.bounds()).is_err() {
            return Err(Error::input("that would push live cells off the board").advise("make the board larger first"));
        }
        let mut changes = vec![Change::Edit(Edit::fill(from, false))];
        changes.extend(beneath.iter().map(|(_, cells)| cells).chain([&cells]).cloned().map(Change::Add));
        for part in to.without(from) {
            if !beneath.iter().any(|(known, _)| known.encloses(part)) {
                beneath.push((part, self.cells(Some(part)).await?));
            }
        }
        beneath.retain(|(_, cells)| cells.bounds().is_some_and(|bounds| bounds.intersection(to).is_some()));
        self.apply(changes, false).await?;
        self.lifted = Some(Lifted { revision: self.timeline.revision(), cells, beneath });
        self.mailbox.report(Event::Moved(to));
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
        // A selection is run alone on the plane, so what a torus's edge has cut in two must be joined first.
        let (cells, topology) = match area {
            Some(_) => (torus::gathered(&cells, board.topology(), board.memory())?, Topology::Plane),
            None => (cells, board.topology()),
        };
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
        if text.is_empty() {
            return Err(Error::input("there is no text on the clipboard").advise("copy a pattern first"));
        }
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
