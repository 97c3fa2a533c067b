//! The small boards of `teralife check`, on which every cell is compared with the reference.

use crate::engine::gpu::{self, Options, Shape};
use crate::engine::pair::Step;
use crate::error::Result;
use crate::format::Pattern;
use crate::rule::Rule;
use crate::world::{Edges, Edit, Grid, Paint, Point, Rect, View};

pub struct Script {
    pub name: String,
    pub grid: Grid,
    /// The rule that the engine is made for.
    pub rule: Rule,
    pub options: Options,
    pub steps: Vec<Step>,
}

impl Script {
    /// The board is three whole tiles and a thin fourth in each direction. A band holds `tiles_a_band` rows of tiles.
    fn new(name: &str, shape: Shape, edges: Edges, tiles_a_band: u32, steps: impl FnOnce(Rect) -> Vec<Step>) -> Self {
        let area = Rect::centred(3 * 224 + 5, u64::from(3 * shape.kept_rows() + 19));
        let band_bytes = gpu::band_bytes(area.width, shape, tiles_a_band);
        let options = Options { shape, sleeping: true, band_bytes, slice_updates: 1 << 26 };
        Self { name: name.to_owned(), grid: Grid::new(area, edges), rule: Rule::LIFE, options, steps: steps(area) }
    }
}

fn soup(area: Rect) -> Vec<Step> {
    vec![Step::soup(area, 1), Step::Singles(2), Step::Jump(37)]
}

/// Each kind of edit, over the board's edges and its seams, and one in the middle of a pass.
fn edits(area: Rect) -> Vec<Step> {
    let Rect { x, y, width, height } = area;
    vec![
        Step::soup(area.grown(9), 2),
        Step::Edit(Edit::fill(Rect::new(x + 200, y - 5, 61, height), true)),
        Step::Partial(16),
        Step::Edit(Edit { area: Rect::new(x - 3, y + 7, width, height / 2), paint: Paint::Invert }),
        Step::Jump(17),
        Step::Edit(Edit::fill(Rect::new(x + 1, y + 1, width - 2, height - 2), false)),
        Step::Jump(16),
    ]
}

/// Pictures from close up to far out. Every script ends by comparing population, bounds and digest.
fn counts(area: Rect) -> Vec<Step> {
    let rasters = [0, 1, 3, 5, 7, 13].map(|level| Step::Raster(View { area, level, on_device: false }));
    [&[Step::soup(area, 3)], &rasters[..], &[Step::Jump(16)], &rasters[..]].concat()
}

/// Gliders that cross the corner and the seams of an empty board, into tiles that have gone to sleep.
fn sleeping(name: &str, shape: Shape, edges: Edges) -> Result<Script> {
    let mut script = Script::new(name, shape, edges, 2, |_| Vec::new());
    let (area, tile) = (script.grid.area, i64::from(shape.kept_rows()));
    let places = [(224, tile), (448, 2 * tile), (area.width as i64, area.height as i64)];
    for (x, y) in places {
        let glider = "bo$2bo$3o!".parse::<Pattern>()?.cells.moved(area.origin() + Point::new(x - 20, y - 20))?;
        script.steps.push(Step::Edit(Edit::add(glider.bitmap(glider.bounds().unwrap_or_default()))));
    }
    script.steps.extend([Step::Jump(128), Step::soup(Rect::new(0, 0, 9, 9), 4), Step::Jump(48)]);
    Ok(script)
}

/// What each shape must pass.
pub fn for_shape(shape: Shape) -> Result<Vec<Script>> {
    Ok(vec![
        Script::new("torus", shape, Edges::Wrap, 4, soup),
        Script::new("torus, band seams", shape, Edges::Wrap, 1, soup),
        Script::new("dead edges, band seams", shape, Edges::Dead, 1, soup),
        sleeping("sleeping, torus", shape, Edges::Wrap)?,
    ])
}

/// The scripts that depend little on the shape, and so are run for one shape only.
pub fn for_best_shape(shape: Shape) -> Result<Vec<Script>> {
    let mut scripts = vec![
        sleeping("sleeping, dead edges", shape, Edges::Dead)?,
        Script::new("edits, torus", shape, Edges::Wrap, 1, edits),
        Script::new("edits, dead edges", shape, Edges::Dead, 4, edits),
        Script::new("counts and pictures", shape, Edges::Wrap, 2, counts),
    ];
    // A totalistic rule, a B0 rule and a non-totalistic one. Each takes over from Life in mid-run.
    for (rule, shape) in [("B36/S23", shape), ("B017/S1", Shape::SMALL), ("B3/S2-i34q", Shape::SMALL)] {
        let (name, rule) = (format!("rule {rule}"), rule.parse()?);
        let steps =
            |area: Rect| vec![Step::soup(area, 5), Step::Jump(16), Step::Rule(rule), Step::Singles(1), Step::Jump(35)];
        scripts.push(Script::new(&name, shape, Edges::Wrap, 2, steps));
    }
    Ok(scripts)
}
