//! The library's public API: a board whose calls block.

use std::{io::Write, path::Path};

use pollster::block_on;

use crate::board::{Board, BoardOptions, Size};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::error::Result;
use crate::format::{Format, Notes, Pattern};
use crate::platform::files::{self, AtomicFile};
use crate::progress::UNWATCHED;
use crate::rule::{Rule, RuleAndGrid};
use crate::world::{Density, Detail, Edges, Edit, Point, Rect};

/// Describes a [`Simulation`]. Each setting overrides what the pattern's file says.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SimulationBuilder {
    board: BoardOptions,
    resources: ResourceOptions,
    engine: EngineKind,
    pattern: Option<Pattern>,
    soup: Option<f64>,
}

impl SimulationBuilder {
    /// Starts from a pattern. Unless it names a grid or a size is given, the board is the unbounded plane.
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self { pattern: Some(pattern), ..self }
    }

    /// A bounded board, whose top-left cell is (−⌊width/2⌋, −⌊height/2⌋).
    pub fn size(mut self, width: u64, height: u64) -> Self {
        self.board.size = Some(Size::Cells(width, height));
        self
    }

    /// The unbounded plane, which is the default when there is no pattern with a grid.
    pub fn unbounded(mut self) -> Self {
        self.board.size = Some(Size::Unbounded);
        self
    }

    /// What lies past the edge of a bounded board. The default is to wrap.
    pub fn edges(mut self, edges: Edges) -> Self {
        self.board.edges = Some(edges);
        self
    }

    /// The rule. The default is the pattern's, or else Life.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.board.rule = Some(RuleAndGrid { rule, grid: None });
        self
    }

    /// Fills a bounded board, or 1024×1024 cells of the plane, at random. The density is from 0 to 1.
    ///
    /// The same seed, density and size give the same cells on every engine and machine.
    pub fn soup(mut self, density: f64, seed: u64) -> Self {
        (self.soup, self.board.seed) = (Some(density), Some(seed));
        self
    }

    /// The engine. One that is named is never swapped for another.
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { engine, ..self }
    }

    /// The CPU engine's threads. The default is one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.resources.threads = Some(threads.max(1));
        self
    }

    /// The GPU whose name contains this text.
    pub fn adapter(mut self, name: &str) -> Self {
        self.resources.adapter = Some(name.to_owned());
        self
    }

    /// The memory budget in bytes. The default is three quarters of what is free.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.resources.memory = Some(bytes);
        self
    }

    /// Makes the board. It fails if the board passes the budget, the pattern does not fit, or a named GPU is missing.
    pub fn build(self) -> Result<Simulation> {
        let options = BoardOptions { soup: self.soup.map(Density::new).transpose()?, ..self.board };
        let (start, _) = options.resolve(Some(self.pattern.unwrap_or_default().into()), BoardOptions::DEFAULT_SIDE)?;
        let board = block_on(start.build(&Resources::new(self.resources), self.engine, UNWATCHED))?;
        Ok(Simulation { board, notes: start.notes })
    }
}

/// A board of cells under a rule. Every call blocks until its work is done.
///
/// Questions take `&mut self` and can fail, because the cells may be on a GPU.
pub struct Simulation {
    board: Board,
    notes: Notes,
}

impl Simulation {
    /// With no settings, this builds an empty unbounded plane under Life.
    pub fn builder() -> SimulationBuilder {
        SimulationBuilder::default()
    }

    /// Advances by exactly this many generations. After a failure, [`generation`](Self::generation) says how far it got.
    pub fn advance(&mut self, generations: u128) -> Result<()> {
        block_on(self.board.run(generations, UNWATCHED))
    }

    /// The present generation, counted from the pattern's own.
    pub fn generation(&self) -> u128 {
        self.board.generation()
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.board.rule()
    }

    /// The engine that holds the cells now. It is never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.board.engine()
    }

    /// The number of live cells.
    pub fn population(&mut self) -> Result<u128> {
        Ok(block_on(self.board.census(Detail::Counts))?.population)
    }

    /// The box round the live cells, if there are any.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(block_on(self.board.census(Detail::Counts))?.bounds)
    }

    /// Sixteen hexadecimal digits that depend only on which cells are live.
    pub fn digest(&mut self) -> Result<String> {
        Ok(block_on(self.board.census(Detail::Full))?.digest.to_string())
    }

    /// The live cells within an area, in reading order.
    pub fn live_cells(&mut self, area: Rect) -> Result<Vec<Point>> {
        let cells = block_on(self.board.cells(Some(area.checked()?), UNWATCHED))?;
        cells.points(self.board.memory(), UNWATCHED).map(|(points, _)| points)
    }

    /// Makes every cell of an area live or dead. What is off a bounded board is ignored.
    pub fn fill(&mut self, area: Rect, live: bool) -> Result<()> {
        block_on(self.board.edit(&Edit::fill(area.checked()?, live), UNWATCHED))
    }

    /// Writes the board, with the pattern's name and comments.
    pub fn write(&mut self, format: Format, out: impl Write) -> Result<()> {
        let mut out = std::io::BufWriter::new(out);
        block_on(self.board.write(format, &self.notes, &mut out, UNWATCHED))?;
        Ok(out.flush()?)
    }

    /// Saves the board in the format that the extension names: `.rle`, `.cells`, `.mc` or `.pbm`, with an optional `.gz`.
    ///
    /// A file that is already there is replaced only once the new one is whole.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let (format, gzip) = Format::of_name(path)?;
        let mut file = AtomicFile::create(path, gzip)?;
        self.write(format, file.writer()).map_err(|error| files::failure("write", path, error))?;
        file.commit()
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rule = self.board.rule().on(self.board.topology());
        write!(f, "Simulation({rule} at generation {} on {})", self.generation(), self.engine())
    }
}
