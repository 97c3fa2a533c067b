//! The scripts of `teralife check` for rules with more states or a longer range, and for twisted or shifted grids.

use super::scripts::Script;
use crate::device::Gpu;
use crate::engine::gpu::{self, Options, Shape, tuning::trial::state_soup};
use crate::engine::pair::Step;
use crate::error::Result;
use crate::rule::{Lookup, Rule};
use crate::world::{Edges, Edit, Grid, Paint, Point, Rect, View};

/// A test's name, its rule and its edges. A torus is shifted if its name says so.
const TESTS: [(&str, &str, Edges); 12] = [
    ("Generations, torus", "/2/3", Edges::Wrap),
    ("Generations, 256 states", "12/34/256", Edges::Dead),
    ("History", "LifeHistory", Edges::Dead),
    ("Super", "LifeSuper", Edges::Wrap),
    ("rule table", "WireWorld", Edges::Dead),
    ("Larger than Life, square", "R5,C0,M1,S20..58,B22..35,NM", Edges::Wrap),
    ("HROT, checkerboard", "R17,C5,S140-150,155,157-190,B130-149,151,153-160,NB", Edges::Dead),
    ("Klein bottle", "B3/S23", Edges::Klein),
    ("Klein bottle, twisted sides", "LifeSuper", Edges::KleinSides),
    ("cross-surface", "/2/3", Edges::CrossSurface),
    ("sphere", "LifeSuper", Edges::Sphere),
    (SHIFTED, "B3/S23", Edges::Wrap),
];

const SHIFTED: &str = "shifted torus";

/// Each rule runs with the shape that a large board gets, or with `only` if that suits it. The boards are two tiles and
/// a thin third each way, with a band for each row of tiles.
pub fn scripts(gpu: &Gpu, only: Option<Shape>) -> Result<Vec<Script>> {
    let lookup = Lookup { keeps_markings: true, ..Lookup::default() };
    let script = |(name, rule, edges): (&str, &str, Edges)| {
        let rule = lookup.rule(rule)?;
        let shapes = gpu::general::shapes_for(gpu, rule);
        let shape = only.filter(|_| shapes != [Shape::SMALL]).unwrap_or(shapes[0]);
        let width = 2 * 224 + 5;
        let height = if edges == Edges::Sphere { width } else { u64::from(2 * shape.kept_rows() + 19) };
        let shift = Point::new(if name == SHIFTED { 100 } else { 0 }, 0);
        let grid = Grid { area: Rect::centred(width, height), edges, shift };
        let band_bytes = gpu::band_bytes(width, shape, 1) * u64::from(gpu::planes_of(rule));
        let options = Options { shape, sleeping: true, band_bytes, slice_updates: 1 << 26 };
        Ok(Script { name: name.to_owned(), grid, rule, options, steps: steps(grid, rule) })
    };
    TESTS.into_iter().map(script).collect()
}

/// Steps, then edits and pictures that must keep the states.
fn steps(grid: Grid, rule: Rule) -> Vec<Step> {
    let (area, toggle) = (grid.area, Paint::Toggle((rule.states() - 1) as u8));
    // Only a pass of many generations needs a long jump.
    let jump = if grid.is_plain() && rule.range() == 1 { 19 } else { 2 };
    let mut steps = vec![state_soup(area, rule, 1), Step::Singles(1), Step::Jump(jump)];
    steps.push(Step::Edit(Edit { area: Rect { width: 230, height: area.height / 2 + 9, ..area }, paint: toggle }));
    steps.extend([0, 3, 6].map(|level| Step::Raster(View { area, level, on_device: false })));
    steps
}
