//! Drawing on the CPU, for files and previews. `shaders/draw.wgsl` does the same for the window.

use serde::{Deserialize, Serialize};

use super::colours::{BORN, DEAD, DYING, FAINTEST, GRID, OUTSIDE};
use super::{Camera, Theme};
use crate::rule::{Rule, Table};
use crate::world::{Coverage, Edges, Raster, Topology};

/// What to draw, apart from the cells.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scene {
    pub camera: Camera,
    pub theme: Theme,
    pub topology: Topology,
    pub rule: Rule,
    pub generation: u128,
}

impl Scene {
    /// Cells of this many pixels or more have lines between them.
    pub const GRID_SCALE: f64 = 8.0;

    /// The theme whose palette suits a raster. Just after the theme has changed, the raster may be of the other kind.
    pub fn theme_for(&self, raster: Option<&Raster>) -> Theme {
        match raster.map(|raster| matches!(raster.coverage, Coverage::Embers(_))) {
            Some(true) => Theme::Activity,
            Some(false) if self.theme == Theme::Activity => Theme::Classic,
            _ => self.theme,
        }
    }

    /// The rule table that gives each cell's next state, if births and deaths are to be coloured.
    pub fn fates(&self, raster: &Raster) -> Option<Table> {
        (self.theme_for(Some(raster)) == Theme::Fates && raster.level == 0)
            .then(|| self.rule.phases()[(self.generation % 2) as usize])
    }

    /// The side of the raster's blocks, in pixels.
    pub fn block_side(&self, raster: &Raster) -> f64 {
        self.camera.scale() * f64::from(raster.level).exp2()
    }

    /// For each axis, whether the raster goes all the way round a torus.
    pub fn wraps(&self, raster: &Raster) -> [bool; 2] {
        let torus = self.topology.area().filter(|_| self.topology.edges() == Some(Edges::Wrap)).unwrap_or_default();
        [torus.width == u64::from(raster.width), torus.height == u64::from(raster.height)]
    }

    /// The board's left, top, right and bottom on the screen, widened to the blocks that cover it.
    pub fn board_pixels(&self) -> [f64; 4] {
        let (plane, block) = ([-1.0, -1.0, 1e9, 1e9], 1 << self.camera.level());
        self.topology.area().map_or(plane, |area| {
            let (width, height) = (area.width.next_multiple_of(block), area.height.next_multiple_of(block));
            self.camera.pixels_of(crate::Rect { width, height, ..area })
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub size: [u32; 2],
    pub theme: Theme,
    /// Indices into the theme's palette, row by row.
    pub pixels: Vec<u8>,
}

/// What a row or a column of pixels passes through.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Outside,
    Grid,
    /// A row or column of the raster's blocks, which may lie beyond it.
    Blocks(i64),
}

impl Picture {
    /// The raster must be on the host.
    pub fn paint(scene: &Scene, raster: Option<&Raster>) -> Self {
        let (size, colours) = (scene.camera.size, raster.map(|raster| block_colours(scene, raster)));
        let [columns, rows] = [0, 1].map(|axis| lines(scene, raster, axis));
        let mut pixels = Vec::with_capacity(columns.len() * rows.len());
        for (y, &row) in rows.iter().enumerate() {
            if y > 0 && rows[y - 1] == row {
                pixels.extend_from_within(pixels.len() - columns.len()..);
                continue;
            }
            pixels.extend(columns.iter().map(|&column| match (column, row) {
                (Line::Outside, _) | (_, Line::Outside) => OUTSIDE,
                (Line::Grid, _) | (_, Line::Grid) => GRID,
                (Line::Blocks(x), Line::Blocks(y)) => colours.as_ref().map_or(DEAD, |colour| colour(x, y)),
            }));
        }
        Self { size, theme: scene.theme_for(raster), pixels }
    }

    /// Three bytes for each pixel.
    pub fn rgb(&self) -> Vec<u8> {
        let palette = self.theme.palette();
        self.pixels.iter().map(|&index| palette[usize::from(index)]).collect::<Vec<_>>().into_flattened()
    }
}

/// The columns of pixels for axis 0, and the rows for axis 1.
fn lines(scene: &Scene, raster: Option<&Raster>, axis: usize) -> Vec<Line> {
    let (camera, board) = (&scene.camera, scene.board_pixels());
    let (corner, side) =
        raster.map_or((0.0, 1.0), |raster| (camera.pixel_of(raster.origin)[axis], scene.block_side(raster)));
    let cell = |pixel: f64| camera.cell_at(if axis == 0 { [pixel, 0.0] } else { [0.0, pixel] });
    let line = |pixel: f64| match pixel {
        _ if pixel < board[axis] || pixel >= board[axis + 2] => Line::Outside,
        _ if camera.scale() >= Scene::GRID_SCALE && cell(pixel) != cell(pixel - 1.0) => Line::Grid,
        _ => Line::Blocks(((pixel - corner) / side).floor().clamp(-1e15, 1e15) as i64),
    };
    (0..camera.size[axis]).map(|pixel| line(f64::from(pixel) + 0.5)).collect()
}

/// A function from a block's column and row to its palette index.
fn block_colours(scene: &Scene, raster: &Raster) -> impl Fn(i64, i64) -> u8 {
    let bytes: &[u8] =
        if let Coverage::Bytes(bytes) | Coverage::Embers(bytes) = &raster.coverage { bytes } else { &[] };
    let (size, fates) = ([raster.width, raster.height].map(i64::from), scene.fates(raster));
    let wraps = scene.wraps(raster).map(|wraps| wraps && fates.is_some());
    let coverage = move |block: [i64; 2]| {
        let [x, y] = [0, 1].map(|axis| if wraps[axis] { block[axis].rem_euclid(size[axis]) } else { block[axis] });
        let is_inside = (0..size[0]).contains(&x) && (0..size[1]).contains(&y);
        if is_inside { bytes.get((y * size[0] + x) as usize).copied().unwrap_or(0) } else { 0 }
    };
    move |x, y| {
        let cells =
            || (0..9).fold(0, |cells, i| cells << 1 | usize::from(coverage([x + i % 3 - 1, y + i / 3 - 1]) != 0));
        match (coverage([x, y]), fates.as_ref().map(|table| table.get(cells()))) {
            (0, Some(true)) => BORN,
            (0, _) => DEAD,
            (_, Some(false)) => DYING,
            (coverage, _) => coverage.max(FAINTEST),
        }
    }
}
