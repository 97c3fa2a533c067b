//! The commands that act on the pattern in hand.

use std::path::Path;

use super::change::Change;
use super::document::{Document, InHand};
use super::protocol::{Event, FileName, Held, PasteMode};
use super::scratch::Scratch;
use crate::board::Board;
use crate::error::{Error, Result};
use crate::format::{Pattern, read};
use crate::rule::Rule;
use crate::text::excerpt;
use crate::world::{Cells, Edit, Point, Topology, Transform};

impl Document {
    /// Takes a pattern in hand that the workbench already shows.
    pub fn hold(&mut self, Pattern { cells, rule, .. }: Pattern) {
        self.held = InHand { cells, rule, anchor: None };
    }

    pub(super) fn hold_and_show(&mut self, cells: Cells, rule: Option<Rule>, anchor: Option<Point>) {
        self.mailbox.report(Event::Held(Held::of(&cells, rule, anchor)));
        self.held = InHand { cells, rule, anchor };
    }

    /// `place` is where the pattern came from.
    fn hold_opened(&mut self, opened: read::Opened<'_>, place: &str) -> Result<()> {
        let pattern = opened.into_pattern().map_err(|error| error.within(place))?;
        pattern.warnings.into_iter().for_each(|warning| self.tell(warning));

        pattern.cells.bounds().ok_or_else(|| Error::input("the pattern has no live cells").within(place))?;
        self.hold_and_show(pattern.cells, pattern.rule, None);
        Ok(())
    }

    /// For a pattern that comes from `file`, or from none.
    fn options_for_hand(&self, file: Option<&Path>) -> read::Options {
        read::Options { replaces_grid: true, ..self.reading_options(file) }
    }

    pub fn paste(&mut self, text: &str) -> Result<()> {
        const PLACE: &str = "the clipboard";
        if text.is_empty() {
            return Err(Error::input("there is no text on the clipboard").advise("copy a pattern first"));
        }
        self.hold_opened(
            read::open(text.as_bytes(), &self.options_for_hand(None)).map_err(|error| error.within(PLACE))?,
            PLACE,
        )
    }

    pub fn pick_file(&mut self, name: &FileName) -> Result<()> {
        let (options, progress) =
            (self.options_for_hand(self.shelf.path_here(name).as_deref()), self.progress("Opening"));
        let opened = self.shelf.open_pattern(name, self.command, &options, &progress)?;
        self.hold_opened(opened, &name.path().to_string_lossy())
    }

    pub fn transform_held(&mut self, transform: Transform) -> Result<()> {
        let (InHand { cells, rule, .. }, memory) = (&self.held, self.timeline.board.memory());
        let cells = transform.cells(cells, cells.bounds().unwrap_or_default(), memory, &self.progress("Turning"))?;
        self.hold_and_show(cells, *rule, None);
        Ok(())
    }

    /// The cells in hand, if the board's rule has their states. Markings come off for a rule with two.
    fn held_for_board(&self) -> Result<Cells> {
        let (InHand { cells, rule: own, .. }, board) = (&self.held, &self.timeline.board);
        let (rule, top) = (board.rule(), cells.top_state());
        if let Some(own) = own.filter(|&own| cells.has_states() && Board::drops_markings(own, rule)) {
            self.tell("The board's rule has no markings, so only the pattern's live cells are used.");
            return Board::carried_over(cells.clone(), [own, rule], board.memory(), &self.progress("Editing"));
        }
        if u16::from(top) >= rule.states() {
            let (name, highest) = (excerpt(&rule.to_string()), rule.states() - 1);
            let error = Error::input(format!(
                "the pattern has cells in state {top}, and the states of {name} end at {highest}"
            ));
            let own = own
                .filter(|own| own.states() > top.into())
                .map(|own| format!("its rule, {}", excerpt(&own.to_string())));
            return Err(error.advise(format!("switch to {}", own.as_deref().unwrap_or("a rule with more states"))));
        }
        Ok(cells.clone())
    }

    /// It stays held by the same cell, so a spaceship moves on from the pointer as it would on the board.
    pub async fn advance_held(&mut self) -> Result<()> {
        let (rule, progress) = (self.rule_for_a_part()?, self.progress("Stepping"));
        let scratch = Scratch { resources: self.timeline.board.resources(), progress: &progress };
        let cells =
            scratch.stepped(&self.held_for_board()?, rule, Topology::Plane).await?.cells(None, &progress).await?;
        match cells.bounds().and(self.held.cells.bounds()) {
            Some(before) => {
                // Any states that it has now are those of the board's rule.
                let own = if cells.has_states() { Some(rule) } else { self.held.rule };
                self.hold_and_show(cells, own, self.held.anchor.or(Some(before.middle())))
            }
            None => self.tell("The pattern in hand would die out, so it was left as it is."),
        }
        Ok(())
    }

    /// The pattern stays in hand, so that it can be stamped again.
    pub async fn stamp(&mut self, offset: Point, mode: PasteMode) -> Result<()> {
        let cells = self.held_for_board()?.moved(offset)?;
        let Some(area) = cells.bounds() else { return Ok(()) };
        if self.timeline.board.topology().check_holds(Some(area)).is_err() {
            let error = Error::input("the pattern does not fit on the board there");
            return Err(error.advise("move it, or make the board larger"));
        }
        let is_combined = matches!(mode, PasteMode::Xor | PasteMode::And);
        let under = if is_combined { self.cells(Some(area)).await? } else { Cells::default() };
        let scratch = Scratch { resources: self.timeline.board.resources(), progress: &self.progress("Editing") };
        let has_states = cells.has_states() || under.has_states();
        let added = match mode {
            PasteMode::Or | PasteMode::Copy => vec![cells],
            PasteMode::Xor if has_states => {
                vec![scratch.matching(&under, &cells, false)?, scratch.matching(&cells, &under, false)?]
            }
            PasteMode::And if has_states => vec![scratch.matching(&under, &cells, true)?],
            PasteMode::Xor => vec![scratch.without(&under, &cells).await?, scratch.without(&cells, &under).await?],
            PasteMode::And => vec![scratch.without(&under, &scratch.without(&under, &cells).await?).await?],
        };
        let clear = (mode != PasteMode::Or).then(|| Change::Edit(Edit::fill(area, false)));
        self.apply(clear.into_iter().chain(added.into_iter().map(Change::Add)).collect(), false).await
    }
}
