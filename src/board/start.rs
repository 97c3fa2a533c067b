//! From options and a pattern to a board with its first cells.

use std::str::FromStr;

use super::Board;
use super::race::Race;
use super::state::{State, new_engine};
use crate::engine::{EngineKind, Resources};
use crate::error::{Advice, Error, Result};
use crate::format::read::{self, Chunks, Opened, Reading};
use crate::format::{Notes, Pattern, Placement};
use crate::memory::Ledger;
use crate::progress::Progress;
use crate::rule::{Rule, RuleAndGrid};
use crate::world::{Cells, Density, Edges, Edit, Rect, Soup, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Unbounded,
    Cells(u64, u64),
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
        Topology::bounded(width, height, Edges::Wrap).map(|_| Self::Cells(width, height))
    }
}

/// What the user said about the board. Each option overrides the pattern's file.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoardOptions {
    pub size: Option<Size>,
    pub edges: Option<Edges>,
    pub rule: Option<RuleAndGrid>,
    pub soup: Option<Density>,
    pub seed: Option<u64>,
    /// How to read the pattern, where its content leaves doubt.
    pub format: Option<Reading>,
}

impl BoardOptions {
    /// The side of a soup that is given no size.
    pub const DEFAULT_SIDE: u64 = 1024;

    pub fn for_reading(self, ledger: &Ledger) -> read::Options {
        let replaces_grid = self.size.is_some() || self.rule.is_some_and(|rule| rule.grid.is_some());
        read::Options { ledger: ledger.clone(), format: self.format, replaces_rule: self.rule.is_some(), replaces_grid }
    }

    fn topology(self, pattern: Option<&Pattern>, default_side: u64) -> Result<Topology> {
        let grid = self.rule.and_then(|rule| rule.grid).or(pattern.and_then(|pattern| pattern.grid));
        let size = self.size.unwrap_or(match grid.map(Topology::area) {
            Some(Some(area)) => Size::Cells(area.width, area.height),
            None if pattern.is_none() => Size::Cells(default_side, default_side),
            _ => Size::Unbounded,
        });
        match (size, self.edges) {
            (Size::Cells(width, height), edges) => {
                Topology::bounded(width, height, edges.or(grid.and_then(Topology::edges)).unwrap_or_default())
            }
            (Size::Unbounded, None) => Ok(Topology::Plane),
            (Size::Unbounded, Some(_)) => {
                Err(Error::input("the unbounded plane has no edges").advise(Advice::GiveSize))
            }
        }
    }

    /// Combines the options with a file. A PBM that fills the board is returned unread, as chunks to give the engine.
    pub fn resolve(self, opened: Option<Opened<'_>>, default_side: u64) -> Result<(Start, Option<Chunks<'_>>)> {
        let topology = self.topology(opened.as_ref().map(|opened| &opened.pattern), default_side)?;
        let density =
            self.soup.or(opened.is_none().then_some(Density::HALF)).filter(|&density| density != Density::EMPTY);
        let soup = density.map(|density| Soup { seed: self.seed.unwrap_or_else(Soup::fresh_seed), density });
        let fills_board = |opened: &Opened<'_>| {
            opened.pattern.placement == Placement::Absolute
                && opened.chunks.as_ref().map(Chunks::area) == topology.area()
        };
        let (pattern, chunks) = match opened {
            Some(opened) if fills_board(&opened) => (opened.pattern, opened.chunks),
            Some(opened) => (opened.into_pattern()?, None),
            None => (Pattern::default(), None),
        };
        let start = Start {
            rule: self.rule.map(|rule| rule.rule).or(pattern.rule).unwrap_or_default(),
            topology,
            generation: pattern.generation,
            soup,
            cells: pattern.cells_on(topology)?,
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
    /// Fills a bounded board, or a square of the default side on the plane.
    pub soup: Option<Soup>,
    /// Added on top of the soup.
    pub cells: Cells,
    pub notes: Notes,
    pub warnings: Vec<String>,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only a flag can ask for another reading"))]
    pub other_reading: Option<String>,
}

impl Start {
    pub fn empty(rule: Rule, topology: Topology) -> Self {
        Self { rule, topology, ..Self::default() }
    }

    pub fn soup_edit(&self) -> Option<Edit> {
        let area =
            self.topology.area().unwrap_or(Rect::centred(BoardOptions::DEFAULT_SIDE, BoardOptions::DEFAULT_SIDE));
        self.soup.map(|soup| Edit::soup(area, soup))
    }

    /// Whether `auto` should begin with a tree engine: the cells were read as a tree, or are spread very thinly.
    fn suits_tree(&self) -> bool {
        let area = self.cells.bounds().map_or(0, Rect::cells);
        self.soup.is_none() && (self.cells.is_tree() || area > 1 << 26 && area >> 10 > self.cells.census().population)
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
        board.add(&self.cells, progress).await?;
        board.finish().await
    }
}
