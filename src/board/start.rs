//! From options and a pattern to a board with its first cells.

use std::path::{Path, PathBuf};
use std::{str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Board;
use super::race::Race;
use super::state::{State, new_engine};
use super::stored::StoredCells;
use crate::engine::{EngineKind, Resources};
use crate::error::{Advice, Error, Result};
use crate::format::read::{self, Chunks, Opened, Reading};
use crate::format::{Notes, Pattern, Placement};
use crate::memory::Ledger;
use crate::progress::Progress;
use crate::rule::{Family, Lookup, Rule, RuleAndGrid, parse_grid};
use crate::text;
use crate::world::{Cells, Density, Edges, Edit, Point, Rect, Soup, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Size {
    Unbounded,
    /// A side of 0 is endless.
    Cells(u64, u64),
}

impl Size {
    fn on(self, edges: Edges, shift: Point) -> Result<Topology> {
        match self {
            Self::Unbounded => Ok(Topology::Plane),
            Self::Cells(0, 0) => Topology::bounded(0, 0, edges),
            Self::Cells(width, height) => Topology::new(width, height, edges, shift),
        }
    }
}

impl FromStr for Size {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("unbounded") {
            return Ok(Self::Unbounded);
        }
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let (Ok(width), Ok(height)) = (width.trim().parse(), height.trim().parse()) else {
            return Err(Error::input("expected a size such as 4096, 1920x1080 or unbounded"));
        };
        let size = Self::Cells(width, height);
        size.on(Edges::Wrap, Point::default()).map(|_| size)
    }
}

/// A rule as the user typed it. It is looked up only once the pattern's own rule files are known.
#[derive(Clone, Copy, Debug)]
pub struct TypedRule {
    pub name: &'static str,
    pub grid: Option<Topology>,
}

impl FromStr for TypedRule {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        // A path may have a colon of its own, after a drive's letter.
        let path = text.to_ascii_lowercase().find(".rule:").map_or(text, |at| &text[..at + ".rule".len()]);
        let (name, suffix) = if path.to_ascii_lowercase().ends_with(".rule") {
            (Lookup::text_at(path.as_ref())?, text[path.len()..].trim_start_matches(':'))
        } else {
            // The whole text of a rule file has no grid.
            let (name, suffix) = text.split_once(':').filter(|_| !text.trim().contains('\n')).unwrap_or((text, ""));
            (name.to_owned(), suffix)
        };
        Ok(Self { name: text::kept(&name), grid: parse_grid(suffix)? })
    }
}

/// What the user said about the board. Each option overrides the pattern's file.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoardOptions {
    pub size: Option<Size>,
    pub edges: Option<Edges>,
    pub rule: Option<RuleAndGrid>,
    /// In place of `rule`.
    pub typed_rule: Option<TypedRule>,
    /// Where else to look for rule files.
    pub rule_folders: &'static [PathBuf],
    /// Whether History and Super rules keep their markings.
    pub keeps_states: bool,
    pub soup: Option<Density>,
    pub seed: Option<u64>,
    /// How to read the pattern, where its content leaves doubt.
    pub format: Option<Reading>,
}

impl BoardOptions {
    /// The side of a soup that is given no size.
    pub const DEFAULT_SIDE: u64 = 1024;

    /// The grid that came with the user's rule.
    pub fn grid(self) -> Option<Topology> {
        self.rule.and_then(|rule| rule.grid).or(self.typed_rule.and_then(|rule| rule.grid))
    }

    pub fn lookup(self) -> Lookup {
        Lookup { folders: self.rule_folders.to_vec(), keeps_markings: self.keeps_states, ..Lookup::default() }
    }

    pub fn for_reading(self, ledger: &Ledger) -> read::Options {
        read::Options {
            ledger: ledger.clone(),
            format: self.format,
            lookup: self.lookup(),
            rule_name: self.typed_rule.map(|rule| rule.name),
            replaces_rule: self.rule.is_some() || self.typed_rule.is_some(),
            replaces_grid: self.size.is_some() || self.grid().is_some(),
        }
    }

    /// The user's rule, for a board that has no file.
    pub fn own_rule(self) -> Result<Option<Rule>> {
        let typed = self.typed_rule.map(|rule| self.lookup().rule(rule.name)).transpose()?;
        Ok(typed.or(self.rule.map(|rule| rule.rule)))
    }

    fn topology(self, pattern: Option<&Pattern>, default_side: u64) -> Result<Topology> {
        let grid = self.grid().or(pattern.and_then(|pattern| pattern.grid));
        let own_size = match grid.map(Topology::sides) {
            None if pattern.is_none() => Size::Cells(default_side, default_side),
            None | Some((0, 0)) => Size::Unbounded,
            Some((width, height)) => Size::Cells(width, height),
        };
        let own_edges = grid.and_then(Topology::edges).unwrap_or_default();
        let (size, edges) = (self.size.unwrap_or(own_size), self.edges.unwrap_or(own_edges));
        if size == Size::Unbounded && self.edges.is_some() {
            return Err(Error::input("the unbounded plane has no edges").advise(Advice::GiveSize));
        }
        let unchanged = grid.and_then(Topology::grid).filter(|_| (size, edges) == (own_size, own_edges));
        size.on(edges, unchanged.map(|grid| grid.shift).unwrap_or_default())
    }

    /// Combines the options with a file. A PBM that fills the board is returned unread, as chunks to give the engine.
    pub fn resolve(self, opened: Option<Opened<'_>>, default_side: u64) -> Result<(Start, Option<Chunks<'_>>)> {
        let topology = self.topology(opened.as_ref().map(|opened| &opened.pattern), default_side)?;
        let density =
            self.soup.or(opened.is_none().then_some(Density::HALF)).filter(|&density| density != Density::EMPTY);
        let soup = density.map(|density| Soup { seed: self.seed.unwrap_or_else(Soup::fresh_seed), density });
        let given = match opened.as_ref().map(|opened| &opened.pattern) {
            Some(pattern) if pattern.has_given_rule => None,
            _ => self.own_rule()?,
        };
        let rule = given.or(opened.as_ref().and_then(|opened| opened.pattern.rule)).unwrap_or_default();
        rule.check(topology)?;
        let fills_board = |opened: &Opened<'_>| {
            opened.pattern.placement == Placement::Absolute
                && opened.chunks.as_ref().is_some_and(|chunks| {
                    Some(chunks.area()) == topology.area() && u16::from(chunks.top_state()) < rule.states()
                })
        };
        let (mut pattern, chunks) = match opened {
            Some(opened) if fills_board(&opened) => (opened.pattern, opened.chunks),
            Some(opened) => (opened.into_pattern()?, None),
            None => (Pattern::default(), None),
        };
        pattern.put_under(rule)?;
        let start = Start {
            rule,
            topology,
            generation: pattern.generation,
            soup,
            cells: pattern.cells_on(topology)?,
            stored: None,
            notes: pattern.notes,
            warnings: pattern.warnings,
            other_reading: pattern.other_reading,
        };
        Ok((start, chunks))
    }
}

/// Everything needed to make a board, and to make it again.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub rule: Rule,
    pub topology: Topology,
    pub generation: u128,
    /// Fills a bounded board, and the default side of whatever is endless.
    pub soup: Option<Soup>,
    /// Added on top of the soup.
    pub cells: Cells,
    /// In place of `cells`.
    pub stored: Option<Arc<StoredCells>>,
    pub notes: Notes,
    pub warnings: Vec<String>,
    pub other_reading: Option<String>,
}

impl Start {
    pub fn empty(rule: Rule, topology: Topology) -> Self {
        Self { rule, topology, ..Self::default() }
    }

    /// The board of a file that has been opened with `options`, just as it was saved. With the file's `path`, cells
    /// that would crowd the budget are left there, and read again whenever the board is made.
    pub fn as_saved(opened: Opened<'_>, path: Option<&Path>, options: &read::Options) -> Result<Self> {
        let stored = path.map(|path| StoredCells::if_large(&opened, path, options)).transpose()?.flatten();
        let opened = if stored.is_some() { opened } else { opened.into_pattern()?.into() };
        let (start, chunks) = BoardOptions::default().resolve(Some(opened), 0)?;
        let Some(mut chunks) = chunks else { return Ok(start) };
        // A damaged file is refused now, before it has taken the place of another board.
        while chunks.next_chunk()?.is_some() {}
        Ok(Self { stored: stored.map(Arc::new), ..start })
    }

    pub fn soup_edit(&self) -> Option<Edit> {
        let (width, height) = self.topology.sides();
        let side = |side: u64| if side == 0 { BoardOptions::DEFAULT_SIDE } else { side };
        let area = Rect::centred(side(width), side(height));
        self.soup.map(|soup| Edit::soup(area, soup))
    }

    /// Whether `auto` should begin with a tree engine: the cells were read as a tree, or are spread very thinly, or are
    /// a large machine under a rule table, most of which is idle at any time.
    fn suits_tree(&self) -> bool {
        let area = self.cells.bounds().map_or(0, Rect::cells);
        let is_thin = area > 1 << 26 && area >> 10 > self.cells.census().population;
        let is_machine = area > 1 << 20 && matches!(self.rule.family(), Family::Named(_));
        self.soup.is_none() && (self.cells.is_tree() || is_thin || is_machine)
    }

    /// An empty engine with room for the cells.
    pub(super) async fn state(&self, resources: &Resources, choice: EngineKind) -> Result<State> {
        let Self { rule, topology, generation, .. } = *self;
        let soup = self.soup_edit().map(|soup| soup.area);
        let population = self.cells.census().population + soup.map_or(0, Rect::cells) / 2;
        let extent = (Rect::around(self.cells.bounds(), soup), population);
        let tree = EngineKind::tree_for(rule, topology).filter(|_| choice == EngineKind::Auto && self.suits_tree());
        let engine = new_engine(resources, tree.unwrap_or(choice), rule, topology, extent).await?;
        Ok(State { resources: resources.clone(), rule, topology, generation, engine })
    }

    pub async fn build(&self, resources: &Resources, choice: EngineKind, progress: Progress<'_>) -> Result<Board> {
        let state = self.state(resources, choice).await?;
        let mut board = Board { choice, state, race: Race::default(), revision: 0 };
        self.fill(&mut board, progress).await.map(|()| board)
    }

    pub(super) async fn fill(&self, board: &mut Board, progress: Progress<'_>) -> Result<()> {
        if let Some(soup) = self.soup_edit() {
            board.edit(&soup, progress).await?;
        }
        if let Some(stored) = &self.stored {
            board.add_chunks(stored.open()?.chunks, progress).await?;
        }
        board.add(&self.cells, progress).await?;
        board.finish().await
    }
}

impl Board {
    /// Adds the cells that [`BoardOptions::resolve`] left unread.
    pub async fn add_chunks(&mut self, chunks: Option<Chunks<'_>>, progress: Progress<'_>) -> Result<()> {
        let Some(mut chunks) = chunks else { return Ok(()) };
        while let Some(chunk) = chunks.next_chunk()? {
            let done = chunks.area().fraction_through(chunk.area());
            self.edit(&Edit::add(chunk), progress).await.and_then(|()| progress(done))?;
        }
        Ok(())
    }
}
