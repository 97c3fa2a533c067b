//! From options and a pattern to a board with its first cells.

use std::str::FromStr;

use super::{Board, EngineKind, Machine, holder::Holder, pilot::Pilot};
use crate::{
    engine::hashlife::HashLife,
    error::{Error, Result},
    format::read::{self, Opened, Reading, Strips},
    memory::Ledger,
    progress::Progress,
    rule::{Rule, RuleAndGrid},
    world::{Cells, Density, Edges, Edit, Notes, Pattern, Placement, Rect, Soup, Topology},
};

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

/// What the user said about the board. Each one overrides the pattern's file.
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
    /// Of a soup that is given no size.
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
                Err(Error::input("the unbounded plane has no edges").advise("give the board a --size"))
            }
        }
    }

    /// Settles the board. If a PBM's cells can go straight from the file to the engine, they come back as strips.
    pub fn resolve(self, opened: Option<Opened<'_>>, default_side: u64) -> Result<(Start, Option<Strips<'_>>)> {
        let topology = self.topology(opened.as_ref().map(|opened| &opened.pattern), default_side)?;
        let density =
            self.soup.or(opened.is_none().then_some(Density::HALF)).filter(|&density| density != Density::EMPTY);
        let soup = density.map(|density| Soup { seed: self.seed.unwrap_or_else(Soup::fresh_seed), density });
        let fills_board = |opened: &Opened<'_>| {
            opened.pattern.placement == Placement::Absolute
                && opened.strips.as_ref().map(Strips::area) == topology.area()
        };
        let (pattern, strips) = match opened {
            Some(opened) if fills_board(&opened) => (opened.pattern, opened.strips),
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
        };
        Ok((start, strips))
    }
}

/// Everything needed to make a board, and to make it again.
#[derive(Clone, Debug)]
pub struct Start {
    pub rule: Rule,
    pub topology: Topology,
    pub generation: u128,
    /// Fills a bounded board, or a square of the default side on the plane.
    pub soup: Option<Soup>,
    /// On top of the soup.
    pub cells: Cells,
    pub notes: Notes,
    pub warnings: Vec<String>,
}

impl Start {
    pub fn empty(rule: Rule, topology: Topology) -> Self {
        Self {
            rule,
            topology,
            generation: 0,
            soup: None,
            cells: Cells::default(),
            notes: Notes::default(),
            warnings: Vec::new(),
        }
    }

    pub fn soup_edit(&self) -> Option<Edit> {
        let area =
            self.topology.area().unwrap_or(Rect::centred(BoardOptions::DEFAULT_SIDE, BoardOptions::DEFAULT_SIDE));
        self.soup.map(|soup| Edit::soup(area, soup))
    }

    /// Whether `auto` should begin with HashLife: the cells came as a tree, or are spread very thinly.
    fn suits_hashlife(&self) -> bool {
        let area = self.cells.bounds().map_or(0, Rect::cells);
        let is_sparse = area > 1 << 26 && area >> 10 > self.cells.census().population;
        self.topology == Topology::Plane
            && self.soup.is_none()
            && (self.cells.is_tree() || is_sparse)
            && HashLife::check_rule(self.rule).is_ok()
    }

    /// Whether a board could be made, as far as that can be told without making it.
    #[cfg(target_family = "wasm")]
    pub fn check(&self, machine: &Machine, choice: EngineKind) -> Result<()> {
        match self.topology.area() {
            Some(_) if choice == EngineKind::HashLife => {
                Err(Error::input("HashLife runs on the unbounded plane, not on a bounded board"))
            }
            Some(area) => Machine::reserve(choice, area, &machine.memory).map(drop),
            None if choice == EngineKind::HashLife => HashLife::check_rule(self.rule),
            None => Ok(()),
        }
    }

    /// An empty engine with room for the cells.
    async fn holder(&self, machine: &Machine, choice: EngineKind) -> Result<Holder> {
        let extent = Rect::around(self.cells.bounds(), self.soup_edit().map(|soup| soup.area));
        let first = if choice == EngineKind::Auto && self.suits_hashlife() { EngineKind::HashLife } else { choice };
        Holder::new(machine, first, self.rule, self.topology, self.generation, extent).await
    }

    pub async fn build(&self, machine: &Machine, choice: EngineKind, progress: Progress<'_>) -> Result<Board> {
        let mut board =
            Board { choice, holder: self.holder(machine, choice).await?, pilot: Pilot::default(), revision: 0 };
        board.fill(self, progress).await.map(|()| board)
    }
}

impl Board {
    async fn fill(&mut self, start: &Start, progress: Progress<'_>) -> Result<()> {
        if let Some(soup) = start.soup_edit() {
            self.edit(&soup, progress).await?;
        }
        self.stamp(&start.cells, progress).await
    }

    /// Becomes another board, on `Auto` if HashLife was chosen and cannot hold it.
    ///
    /// The old cells are freed before the new ones are touched, so only one board has to fit.
    pub async fn restart(&mut self, start: &Start, progress: Progress<'_>) -> Result<()> {
        match start.topology.area().filter(|_| start.topology == self.topology() && self.engine() == EngineKind::Gpu) {
            // A card allocates at once, and may have no room for a second pair of buffers.
            Some(area) => {
                self.edit(&Edit::fill(area, false), progress).await?;
                (self.holder.rule, self.holder.generation) = (start.rule, start.generation);
            }
            None => {
                let is_beyond_hashlife = start.topology != Topology::Plane || HashLife::check_rule(start.rule).is_err();
                let choice = if self.choice == EngineKind::HashLife && is_beyond_hashlife {
                    EngineKind::Auto
                } else {
                    self.choice
                };
                self.pilot.cancel_trial();
                let held = self.holder.lease().bytes();
                self.holder.lease().settle(0);
                let holder = start.holder(self.machine(), choice).await;
                let holder = holder.inspect_err(|_| self.holder.lease().settle(held))?;
                (self.holder, self.pilot, self.choice) = (holder, Pilot::default(), choice);
                self.begin_edit();
            }
        }
        self.fill(start, progress).await
    }

    /// Drops the cells, whose device has gone, and chooses the engine for the next [`restart`](Self::restart).
    pub async fn discard(&mut self, choice: EngineKind) -> Result<()> {
        self.holder.lease().settle(0);
        self.holder =
            Holder::new(self.machine(), EngineKind::Cpu, self.rule(), Topology::Plane, self.generation(), None).await?;
        self.choice = choice;
        self.begin_edit();
        Ok(())
    }

    /// Adds the cells that [`BoardOptions::resolve`] left in their file.
    pub async fn load(&mut self, mut strips: Strips<'_>, progress: Progress<'_>) -> Result<()> {
        while let Some(strip) = strips.next_strip()? {
            let done = strips.area().fraction_through(strip.area());
            self.edit(&Edit::stamp(strip), progress).await?;
            progress(done)?;
        }
        Ok(())
    }
}
