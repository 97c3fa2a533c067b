//! The commands that act on a selection.

use std::io;

use super::change::Change;
use super::document::{Document, Lifted};
use super::protocol::{Event, Motion};
use super::scratch::Scratch;
use crate::analysis::{describe, flight, objects::name_of, torus};
use crate::board::Start;
use crate::error::{Error, Result};
use crate::format::write::{self, Description};
use crate::format::{Format, Notes};
use crate::memory::Lease;
use crate::rule::Rule;
use crate::text::excerpt;
use crate::world::{Detail, Edit, Rect, Topology};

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
        let before = self.timeline.revision().serial;
        self.apply(changes, false).await?;
        self.moves.push_front([(before, from), (self.timeline.revision().serial, to)]);
        self.moves.truncate(1024);
        self.lifted = Some(Lifted { revision: self.timeline.revision(), cells, beneath });
        self.mailbox.report(Event::Moved(to));
        Ok(())
    }

    pub async fn copy(&mut self, area: Rect, cuts: bool) -> Result<()> {
        let (cells, rule) = (self.cells(Some(area)).await?, self.timeline.board.rule());
        let census = cells.census();
        if census.population > MOST_COPIED_CELLS {
            self.tell("That is too much for the clipboard, so it is in hand instead: click to stamp it.");
            self.hold_and_show(cells, Some(rule).filter(|rule| rule.states() > 2), None);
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
        let (rule, topology) = (board.rule(), board.topology());
        let (cells, rule, topology) = match area {
            Some(_) => (torus::gathered(&cells, topology, board.memory())?, rule.for_engine(topology), Topology::Plane),
            None => (cells, rule, topology),
        };
        let start = Start { cells, generation: board.generation() % 2, ..Start::empty(rule, topology) };
        let description = describe::Description::of(board.resources(), &start, &self.progress("Identifying")).await?;
        let apgcode =
            description.apgcode.as_ref().map(|code| format!(" ({})", name_of(code).unwrap_or(&excerpt(code))));
        self.tell(format!(
            "{}: {description}{}",
            if area.is_some() { "Selection" } else { "Pattern" },
            apgcode.unwrap_or_default()
        ));
        Ok(())
    }

    pub async fn shrink(&mut self, area: Rect) -> Result<()> {
        match self.timeline.board.census_within(area, &self.progress("Reading the board")).await?.bounds {
            Some(bounds) => self.mailbox.report(Event::Selected(Some(bounds))),
            None => self.tell("There are no live cells in the selection."),
        }
        Ok(())
    }

    /// The board's rule, unless it depends on the generation, which stepping a part of the board leaves as it is.
    pub(super) fn rule_for_a_part(&self) -> Result<Rule> {
        let rule = self.timeline.board.rule();
        if rule.alternates() {
            let cause = format!("under {rule} the background flashes, so only the whole board can be advanced");
            return Err(Error::input(cause));
        }
        Ok(rule)
    }

    pub async fn advance_inside(&mut self, area: Rect) -> Result<()> {
        let (rule, cells, progress) =
            (self.rule_for_a_part()?, self.cells(Some(area)).await?, self.progress("Stepping"));
        let board = &self.timeline.board;
        // Only a selection that reaches from edge to edge can meet itself round a torus or a tube.
        let (topology, range) = (board.topology(), u64::from(rule.range()));
        let is_whole = area.width + range > topology.limits().width || area.height + range > topology.limits().height;
        let needs_board =
            is_whole || !topology.is_plain() || rule.is_triangular() || rule.check(Topology::Plane).is_err();
        let topology = if needs_board { topology } else { Topology::Plane };
        let scratch = Scratch { resources: board.resources(), progress: &progress };
        let cells = scratch.stepped(&cells, rule, topology).await?.cells(Some(area), &progress).await?;
        self.apply(vec![Change::Edit(Edit::fill(area, false)), Change::Add(cells)], false).await
    }

    pub async fn advance_outside(&mut self, area: Rect) -> Result<()> {
        self.rule_for_a_part()?;
        self.apply(vec![Change::AdvanceOutside(area)], false).await
    }

    pub async fn find_course(&mut self, area: Option<Rect>) -> Result<()> {
        let progress = self.progress("Looking for a spaceship");
        let flight = flight::of(&mut self.timeline.board, area, &progress).await?;
        if flight.is_none() && area.is_some() {
            self.tell("The selection is not a spaceship, so the camera follows the whole pattern.");
        }
        self.mailbox.report(Event::Course(flight));
        Ok(())
    }
}
