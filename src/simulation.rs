//! The library's public API: a board whose calls block.

use std::{io::Write, path::Path};

use pollster::block_on;

use crate::board::{Board, BoardOptions, Size};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::error::{Error, Result};
use crate::format::{Format, Notes, Pattern};
use crate::progress::UNWATCHED;
use crate::rule::{Rule, RuleAndGrid, parse_grid};
use crate::world::{Density, Detail, Edges, Edit, Paint, Point, Rect, Span};

/// Describes a [`Simulation`]. Each setting overrides what the pattern's file says.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SimulationBuilder {
    board: BoardOptions,
    resources: ResourceOptions,
    engine: EngineKind,
    pattern: Option<Pattern>,
    soup: Option<f64>,
    grid: Option<String>,
}

impl SimulationBuilder {
    /// Starts from a pattern. Unless it names a grid or a size is given, the board is the unbounded plane.
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self { pattern: Some(pattern), ..self }
    }

    /// A bounded board, whose top-left cell is (−⌊width/2⌋, −⌊height/2⌋).
    ///
    /// One side may be 0, which is endless: the board is then a tube, or a strip if its edges are dead.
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

    /// Any grid, as Golly writes it after a rule. A size or edges, if given too, override that part of it.
    ///
    /// ```
    /// // A torus whose top and bottom edges are shifted by 5.
    /// let simulation = teralife::Simulation::builder().grid("T30+5,20").build()?;
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn grid(self, grid: &str) -> Self {
        Self { grid: Some(grid.to_owned()), ..self }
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
        let mut pattern = self.pattern.unwrap_or_default();
        if let Some(grid) = self.grid {
            pattern.grid = parse_grid(grid.trim_start_matches(':'))?;
        }
        let (start, _) = options.resolve(Some(pattern.into()), BoardOptions::DEFAULT_SIDE)?;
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

    /// The number of live cells, which are those that are not in state 0.
    pub fn population(&mut self) -> Result<u128> {
        Ok(block_on(self.board.census(Detail::Counts))?.population)
    }

    /// The box round the live cells, if there are any.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(block_on(self.board.census(Detail::Counts))?.bounds)
    }

    /// Sixteen hexadecimal digits that depend only on which cells are live, and on their states.
    pub fn digest(&mut self) -> Result<String> {
        Ok(block_on(self.board.census(Detail::Full))?.digest.to_string())
    }

    /// The live cells within an area, in reading order.
    pub fn live_cells(&mut self, area: Rect) -> Result<Vec<Point>> {
        let cells = block_on(self.board.cells(Some(area.checked()?), UNWATCHED))?;
        let population = cells.census().population;
        let _lease =
            self.board.memory().reserve(population.saturating_mul(size_of::<Point>() as u128), "the list of cells")?;
        let mut points = Vec::with_capacity(population as usize);
        let mut collect = |span: Span<'_>| {
            points.extend(span.live_cells());
            Ok(())
        };
        cells.send(&mut collect, UNWATCHED).map(|()| points)
    }

    /// The live cells within an area, each with its state, in reading order.
    ///
    /// ```
    /// use teralife::{Point, Rect, Simulation};
    ///
    /// let mut brain = Simulation::builder().rule("/2/3".parse()?).build()?;
    /// brain.set_state(Rect::new(0, 0, 1, 2), 1)?;
    /// brain.set_state(Rect::new(-1, 0, 1, 2), 2)?;
    /// brain.advance(10)?;
    /// let top_row = brain.cells(Rect::new(-20, 0, 40, 1))?;
    /// assert_eq!(top_row, [(Point::new(9, 0), 2), (Point::new(10, 0), 1)]);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn cells(&mut self, area: Rect) -> Result<Vec<(Point, u8)>> {
        let cells = block_on(self.board.cells(Some(area.checked()?), UNWATCHED))?;
        cells.with_states(self.board.memory()).map(|(list, _lease)| list)
    }

    /// The state of one cell. It is 0 off a bounded board.
    pub fn state(&mut self, at: Point) -> Result<u8> {
        Ok(self.cells(Rect::cell(at))?.first().map_or(0, |&(_, state)| state))
    }

    /// Puts every cell of an area in a state, which must be less than [`Rule::states`]. What is off a bounded board is ignored.
    pub fn set_state(&mut self, area: Rect, state: u8) -> Result<()> {
        let (rule, states) = (self.rule(), self.rule().states());
        if u16::from(state) >= states {
            return Err(Error::input(format!("the rule {rule} has no state {state}"))
                .advise(format!("its states are 0 to {}", states - 1)));
        }
        block_on(self.board.edit(&Edit { area: area.checked()?, paint: Paint::Fill(state) }, UNWATCHED))
    }

    /// Puts every cell of an area in state 1, if `live`, or in state 0. What is off a bounded board is ignored.
    pub fn fill(&mut self, area: Rect, live: bool) -> Result<()> {
        self.set_state(area, live.into())
    }

    /// Writes the board, with the pattern's name and comments.
    pub fn write(&mut self, format: Format, out: impl Write) -> Result<()> {
        let mut out = std::io::BufWriter::new(out);
        block_on(self.board.write(format, &self.notes, &mut out, UNWATCHED))?;
        Ok(out.flush()?)
    }

    /// Saves the board in the format that the extension names: `.rle`, `.cells`, `.mc`, `.pbm` or `.planes`, with
    /// an optional `.gz`. A `.cells` or `.pbm` file holds only two states.
    ///
    /// A file that is already there is replaced only once the new one is whole.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        block_on(self.board.save(&self.notes, path.as_ref(), UNWATCHED)).map(drop)
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rule = self.board.rule().on(self.board.topology());
        write!(f, "Simulation({rule} at generation {} on {})", self.generation(), self.engine())
    }
}
