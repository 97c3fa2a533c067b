//! Drawing on the CPU, for files and previews. `shaders/draw.wgsl` does the same for the window.

use serde::{Deserialize, Serialize};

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

    /// The rule table that gives each cell's next state, if births and deaths are to be coloured.
    pub fn fates(&self, raster: &Raster) -> Option<Table> {
        (self.theme == Theme::Fates && raster.level == 0).then(|| self.rule.phases()[(self.generation % 2) as usize])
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

/// Indices into a theme's palette, row by row.
#[derive(Clone, Debug)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
}

impl Picture {
    /// The raster must be on the host.
    pub fn paint(scene: &Scene, raster: Option<&Raster>) -> Self {
        let (camera, size, board) = (&scene.camera, scene.camera.size, scene.board_pixels());
        let colours = raster.map(|raster| block_colours(scene, raster));
        let is_on_grid = |x, y| camera.cell_at([x, y]) != camera.cell_at([x - 1.0, y - 1.0]);
        let mut pixels = Vec::with_capacity(size[0] as usize * size[1] as usize);
        for y in (0..size[1]).map(|y| f64::from(y) + 0.5) {
            pixels.extend((0..size[0]).map(|x| f64::from(x) + 0.5).map(|x| match &colours {
                _ if x < board[0] || y < board[1] || x >= board[2] || y >= board[3] => Theme::OUTSIDE,
                _ if camera.scale() >= Scene::GRID_SCALE && is_on_grid(x, y) => Theme::GRID,
                Some(colour) => colour([x, y]),
                None => Theme::DEAD,
            }));
        }
        Self { size, pixels }
    }
}

/// A function from a pixel to the palette index of the raster's block there.
fn block_colours(scene: &Scene, raster: &Raster) -> impl Fn([f64; 2]) -> u8 {
    let bytes: &[u8] = if let Coverage::Bytes(bytes) = &raster.coverage { bytes } else { &[] };
    let (size, wraps) = ([raster.width, raster.height].map(i64::from), scene.wraps(raster));
    let coverage = move |block: [i64; 2]| {
        let [x, y] = [0, 1].map(|axis| if wraps[axis] { block[axis].rem_euclid(size[axis]) } else { block[axis] });
        let is_inside = (0..size[0]).contains(&x) && (0..size[1]).contains(&y);
        if is_inside { bytes.get((y * size[0] + x) as usize).copied().unwrap_or(0) } else { 0 }
    };
    let (corner, side, fates) = (scene.camera.pixel_of(raster.origin), scene.block_side(raster), scene.fates(raster));
    move |pixel| {
        let [x, y] = [0, 1].map(|axis| ((pixel[axis] - corner[axis]) / side).floor() as i64);
        let cells =
            || (0..9).fold(0, |cells, i| cells << 1 | usize::from(coverage([x + i % 3 - 1, y + i / 3 - 1]) != 0));
        match (coverage([x, y]), fates.map(|table| table.get(cells()))) {
            (0, Some(true)) => Theme::BORN,
            (0, _) => Theme::DEAD,
            (_, Some(false)) => Theme::DYING,
            (coverage, _) => coverage.max(Theme::FAINTEST),
        }
    }
}
