//! Small boards side by side on one large board, which any engine can step under any rule.
//!
//! Each has a halo: a copy of what lies past its edges. A halo goes wrong from the outside in, by the rule's range in a
//! generation. So after as many generations as it allows, the boards are read back and laid out again.
//!
//! A board that is alone needs no halo, since the engine has its edges.

use super::{rows, task::Task};
use crate::board::{Board, Start};
use crate::engine::{EngineKind, Resources};
use crate::error::Result;
use crate::progress::{Progress, UNWATCHED};
use crate::world::{Bitmap, Edges, Edit, Point, Rect, Topology};

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    task: Task,
    halo: usize,
    /// The generations from laying the boards out to reading them back.
    depth: u128,
    columns: usize,
    rows: usize,
}

impl Plan {
    /// For up to so many boards, in about so many bytes.
    pub fn new(task: Task, boards: usize, bytes: u64) -> Self {
        let (Task { rule, grid, generations, engine }, is_on_gpu) = (task, task.engine == EngineKind::Gpu);
        let (range, side) = (rule.range() as usize, grid.area.width.min(grid.area.height) as usize);
        // Only on a torus does a halo evolve as its original does. A triangle's copy may be the other way up.
        let is_lasting = grid.edges == Edges::Wrap && !rule.is_triangular();
        let depth = if is_lasting { generations.min((side / 4 / range).max(1) as u128) } else { 1 };
        let one = Self { task, halo: depth as usize * range, depth, columns: 1, rows: 1 };
        let (width, height) = one.pitch();
        // A GPU needs more work at a time than a core's cache can hold.
        let (largest_tile, most_cells) = if is_on_gpu { (1 << 18, 1 << 25) } else { (1 << 14, 1 << 20) };
        if boards > 1 && width * height <= largest_tile && engine != EngineKind::Reference {
            let most = ((bytes / 8).min(most_cells) as usize / (width * height)).max(1);
            let each = boards.div_ceil(boards.div_ceil(most));
            let rows = (each * width / height).isqrt().clamp(1, each);
            return Self { columns: each.div_ceil(rows), rows, ..one };
        }
        // Past a dead edge, an engine has the background, which under B0 is not always dead.
        let has_live_outside = grid.edges == Edges::Dead && rule.is_complemented_at(1);
        if has_live_outside { one } else { Self { halo: 0, depth: generations, ..one } }
    }

    pub fn boards(self) -> usize {
        self.columns * self.rows
    }

    /// The width and height of a board with its halo. In a mosaic they are even, so every board's first triangle is the
    /// same way up.
    fn pitch(self) -> (usize, usize) {
        let side = |side: u64| (side as usize + 2 * self.halo).next_multiple_of(if self.halo > 0 { 2 } else { 1 });
        (side(self.task.grid.area.width), side(self.task.grid.area.height))
    }

    fn topology(self) -> Result<Topology> {
        let (width, height) = self.pitch();
        match self.halo {
            0 => self.task.topology(),
            _ => Topology::bounded((width * self.columns) as u64, (height * self.rows) as u64, Edges::Wrap),
        }
    }
}

pub struct Mosaic {
    plan: Plan,
    board: Board,
    area: Rect,
    is_empty: bool,
    /// For each row of a board with its halo, each ghost's column and the index of the cell that it copies.
    ghosts: Vec<Vec<(usize, usize)>>,
    /// One row of the whole mosaic.
    line: Vec<u8>,
}

impl Mosaic {
    pub fn new(resources: &Resources, plan: Plan) -> Result<Self> {
        let (Task { rule, grid, engine, .. }, topology, halo) = (plan.task, plan.topology()?, plan.halo);
        let board = pollster::block_on(Start::empty(rule, topology).build(resources, engine, UNWATCHED))?;
        let (origin, width, height) = (grid.area.origin(), grid.area.width as usize, grid.area.height as usize);
        let ghosts_in_row = |y: usize| {
            let own = if (halo..halo + height).contains(&y) { width } else { 0 };
            let ghost = |x: usize| {
                let at = grid.cell_at(origin + Point::new(x as i64 - halo as i64, y as i64 - halo as i64))? - origin;
                Some((x, at.y as usize * width + at.x as usize))
            };
            (0..halo).chain(halo + own..width + 2 * halo).filter_map(ghost).collect()
        };
        let ghosts = (0..if halo > 0 { plan.pitch().1 } else { 0 }).map(ghosts_in_row).collect();
        Ok(Self { plan, board, area: topology.limits(), is_empty: true, ghosts, line: Vec::new() })
    }

    /// Fills `new` with what the boards in `old` become. There are at most the plan's number of boards.
    pub async fn step(&mut self, old: &[u8], new: &mut [u8], progress: Progress<'_>) -> Result<()> {
        let Plan { task: Task { generations, .. }, depth, .. } = self.plan;
        let mut done = 0;
        while done < generations {
            let now = depth.min(generations - done);
            self.lay_out(if done == 0 { old } else { new }, progress).await?;
            self.board.run(now, progress).await?;
            self.read_back(new, progress).await?;
            done += now;
        }
        Ok(())
    }

    fn chunks(&self) -> impl Iterator<Item = Rect> + use<> {
        self.area.chunks_of_planes(if self.board.rule().states() > 2 { 8 } else { 1 })
    }

    fn is_complemented(&self) -> bool {
        self.board.rule().is_complemented_at(self.board.generation())
    }

    /// Where a row of the mosaic crosses the boards: the first cell of the first of them, and the row of their halos.
    fn crossing(&self, y: i64) -> (usize, usize) {
        let (y, height) = ((y - self.area.y) as usize, self.plan.pitch().1);
        (y / height * self.plan.columns * self.plan.task.cells(), y % height)
    }

    async fn lay_out(&mut self, boards: &[u8], progress: Progress<'_>) -> Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            self.board.start_edit(&Edit::fill(self.area, false), UNWATCHED).await?;
        }
        for chunk in self.chunks() {
            let (mut bitmap, is_complemented) = (Bitmap::new(chunk), self.is_complemented());
            for y in chunk.y..chunk.bottom() {
                let left = (chunk.x - self.area.x) as usize;
                rows::pack(&mut bitmap, y, &self.row(boards, y)[left..][..chunk.width as usize]);
            }
            if is_complemented {
                rows::complement(&mut bitmap);
            }
            self.board.start_edit(&Edit::add(bitmap), UNWATCHED).await?;
            progress(0.0)?;
        }
        Ok(())
    }

    fn row<'a>(&'a mut self, boards: &'a [u8], y: i64) -> &'a [u8] {
        let (Plan { task, halo, .. }, (first, y)) = (self.plan, self.crossing(y));
        let width = task.grid.area.width as usize;
        if halo == 0 {
            return &boards[y * width..][..width];
        }
        self.line.clear();
        self.line.resize(self.area.width as usize, 0);
        let boards = boards.get(first..).unwrap_or_default().chunks(task.cells());
        for (line, board) in self.line.chunks_mut(self.plan.pitch().0).zip(boards) {
            if let Some(own) = y.checked_sub(halo).and_then(|y| board.get(y * width..(y + 1) * width)) {
                line[halo..][..width].copy_from_slice(own);
            }
            self.ghosts[y].iter().for_each(|&(x, original)| line[x] = board[original]);
        }
        &self.line
    }

    async fn read_back(&mut self, boards: &mut [u8], progress: Progress<'_>) -> Result<()> {
        let (Plan { task, halo, .. }, pitch) = (self.plan, self.plan.pitch().0);
        let Rect { width, height, .. } = task.grid.area;
        let (width, own_rows) = (width as usize, halo..halo + height as usize);
        for chunk in self.chunks() {
            let mut bitmap = self.board.read(chunk).await?;
            if self.is_complemented() {
                rows::complement(&mut bitmap);
            }
            let columns = (chunk.x - self.area.x) as usize..(chunk.right() - self.area.x) as usize;
            for y in chunk.y..chunk.bottom() {
                let (first, row) = self.crossing(y);
                if halo == 0 {
                    rows::unpack(&bitmap, y, &mut boards[row * width..][columns.clone()]);
                } else if own_rows.contains(&row) {
                    self.line.resize(self.area.width as usize, 0);
                    rows::unpack(&bitmap, y, &mut self.line[columns.clone()]);
                    let boards = boards.get_mut(first..).unwrap_or_default().chunks_mut(task.cells());
                    for (line, board) in self.line.chunks(pitch).zip(boards) {
                        board[(row - halo) * width..][..width].copy_from_slice(&line[halo..][..width]);
                    }
                }
            }
            progress(1.0)?;
        }
        Ok(())
    }
}
