//! Drawing on the CPU, for files and previews. `shaders/draw.wgsl` does the same for the window.

use serde::{Deserialize, Serialize};

use super::{Camera, Theme};
use crate::{
    rule::{Rule, Table},
    world::{Coverage, Edges, Raster, Topology},
};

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

    /// The table that gives each cell's fate, if that is to be shown.
    pub fn fates(&self, raster: &Raster) -> Option<Table> {
        (self.theme == Theme::Fates && raster.level == 0).then(|| self.rule.phases()[(self.generation % 2) as usize])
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
        let (size, board) = (scene.camera.size, scene.board_pixels());
        let blocks = raster.map(|raster| Blocks::new(scene, raster));
        let mut pixels = Vec::with_capacity(size[0] as usize * size[1] as usize);
        for y in (0..size[1]).map(|y| f64::from(y) + 0.5) {
            pixels.extend((0..size[0]).map(|x| f64::from(x) + 0.5).map(|x| match &blocks {
                _ if x < board[0] || y < board[1] || x >= board[2] || y >= board[3] => Theme::OUTSIDE,
                _ if scene.camera.scale() >= Scene::GRID_SCALE && is_on_grid(&scene.camera, [x, y]) => Theme::GRID,
                Some(blocks) => blocks.colour([x, y]),
                None => Theme::DEAD,
            }));
        }
        Self { size, pixels }
    }
}

fn is_on_grid(camera: &Camera, [x, y]: [f64; 2]) -> bool {
    camera.cell_at([x, y]) != camera.cell_at([x - 1.0, y - 1.0])
}

struct Blocks<'a> {
    coverage: &'a [u8],
    size: [i64; 2],
    corner: [f64; 2],
    side: f64,
    fates: Option<Table>,
    wraps: [bool; 2],
}

impl<'a> Blocks<'a> {
    fn new(scene: &Scene, raster: &'a Raster) -> Self {
        Self {
            coverage: if let Coverage::Bytes(bytes) = &raster.coverage { bytes } else { &[] },
            size: [raster.width.into(), raster.height.into()],
            corner: scene.camera.pixel_of(raster.origin),
            side: scene.camera.scale() * f64::from(raster.level).exp2(),
            fates: scene.fates(raster),
            wraps: scene.wraps(raster),
        }
    }

    fn coverage(&self, block: [i64; 2]) -> u8 {
        let [x, y] =
            [0, 1].map(|axis| if self.wraps[axis] { block[axis].rem_euclid(self.size[axis]) } else { block[axis] });
        let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        if is_inside { self.coverage.get((y * self.size[0] + x) as usize).copied().unwrap_or(0) } else { 0 }
    }

    fn colour(&self, pixel: [f64; 2]) -> u8 {
        let [x, y] = [0, 1].map(|axis| ((pixel[axis] - self.corner[axis]) / self.side).floor() as i64);
        let coverage = self.coverage([x, y]);
        let cells =
            || (0..9).fold(0, |cells, i| cells << 1 | usize::from(self.coverage([x + i % 3 - 1, y + i / 3 - 1]) != 0));
        match (coverage, self.fates.map(|table| table.get(cells()))) {
            (0, Some(true)) => Theme::BORN,
            (0, _) => Theme::DEAD,
            (_, Some(false)) => Theme::DYING,
            _ => coverage.max(Theme::FAINTEST),
        }
    }
}
