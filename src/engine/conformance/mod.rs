//! One suite for every engine: scripts of steps and edits, compared with the reference after each.

mod families;
mod plane;

use std::time::Duration;

use pollster::block_on;
use proptest::prelude::*;
use web_time::Instant;

use super::cpu::CpuMaker;
use super::gpu::{self, GpuEngine, Shape};
use super::pair::{self, Step};
use super::resources::vector_levels;
use super::*;
use crate::rule::Rule;
use crate::rule::tests::{any_rule, life_like};
use crate::testing::{self, seeded};
use crate::world::{Bitmap, Census, Density, Detail, Edges, Edit, Grid, Paint, Point, Rect, Soup, View};

struct Pair(pair::Pair, String);

impl Pair {
    fn new(engine: Box<dyn Engine>, grid: Grid, rule: Rule, label: String) -> Self {
        Self(pair::Pair::new(engine, grid, rule).unwrap(), format!("{label}, {} {:?}", grid.area, grid.edges))
    }

    fn run(mut self, script: &[Step]) {
        if let Some(fault) = block_on(self.0.run(script)).unwrap() {
            panic!("{}, {}: {fault}", self.1, self.0.rule);
        }
    }
}

fn on_gpu(grid: Grid, rule: Rule, shape: Shape, tiles_a_band: u32, sleeping: bool) -> Pair {
    let band_bytes = gpu::band_bytes(grid.area.width, shape, tiles_a_band);
    let options = gpu::Options { shape, sleeping, band_bytes, slice_updates: 1 << 20 };
    Pair::new(
        Box::new(block_on(GpuEngine::new(testing::gpu(), grid, options)).unwrap()),
        grid,
        rule,
        format!("{options:?}"),
    )
}

/// `level` picks one of the machine's sets of vector instructions.
fn cpu_resources(level: usize, threads: usize, sleeping: bool) -> (Resources, String) {
    let (name, level) = vector_levels()[level % vector_levels().len()];
    let options =
        ResourceOptions { threads: Some(threads), vectors: Some(level), no_sleep: !sleeping, ..Default::default() };
    (Resources::new(options), format!("cpu {name}, {threads} threads, sleeping {sleeping}"))
}

fn on_cpu(grid: Grid, rule: Rule, level: usize, threads: usize, sleeping: bool) -> Pair {
    let (resources, label) = cpu_resources(level, threads, sleeping);
    Pair::new(block_on(CpuMaker.bounded(&resources, grid)).unwrap(), grid, rule, label)
}

fn soup(area: Rect, seed: u64) -> Step {
    Step::Edit(Edit::soup(area, Soup { seed, density: Density::new(0.4).unwrap() }))
}

fn pattern(rle: &str, at: Point) -> Step {
    let cells = rle.parse::<crate::Pattern>().unwrap().cells.moved(at).unwrap();
    Step::Edit(Edit::add(cells.bitmap(cells.bounds().unwrap())))
}

/// Sides that are small, or close to a multiple of some word, strip, tile or band.
fn side(units: &'static [u64]) -> impl Strategy<Value = u64> {
    let near = (prop::sample::select(units), -17..=17i64).prop_map(|(unit, off)| unit.saturating_add_signed(off));
    prop_oneof![1 => 1..=5u64, 2 => 1..=70u64, 5 => near]
}

fn area_near(board: Rect) -> impl Strategy<Value = Rect> {
    let length = |side: u64| prop_oneof![1..=40u64, 1..=side + 40];
    (board.x - 20..board.right(), board.y - 20..board.bottom(), length(board.width), length(board.height))
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

fn script(board: Rect, rules: BoxedStrategy<Rule>) -> impl Strategy<Value = Vec<Step>> {
    let edit = (area_near(board), 0..6, any::<u64>(), 0.0..=1.0).prop_map(|(area, kind, seed, density)| {
        let soup = Edit::soup(area, Soup { seed, density: Density::new(density).unwrap() });
        Step::Edit(match kind {
            0 | 1 => Edit::fill(area, kind == 1),
            2 => Edit { area, paint: Paint::Invert },
            3 => Edit::add(Bitmap::from_fn(area, |at| soup.cell(at, 0) == 1)),
            _ => soup,
        })
    });
    let view = (area_near(board), 0..11u32).prop_map(|(area, level)| View { area, level, on_device: false });
    let step = prop_oneof![
        2 => (1..4u32).prop_map(Step::Singles),
        4 => prop_oneof![1..70u32, Just(64)].prop_map(Step::Jump),
        2 => prop_oneof![1..40u32, Just(32)].prop_map(Step::Partial),
        4 => edit,
        1 => rules.prop_map(Step::Rule),
        2 => view.prop_map(Step::Raster),
    ];
    let start = (prop_oneof![Just(board), area_near(board)], any::<u64>()).prop_map(|(area, seed)| soup(area, seed));
    (start, prop::collection::vec(step, 3..10))
        .prop_map(|(start, steps)| [vec![start], steps, vec![Step::Jump(33)]].concat())
}

fn trial(
    widths: &'static [u64],
    heights: &'static [u64],
    rules: BoxedStrategy<Rule>,
) -> impl Strategy<Value = (Grid, Rule, Vec<Step>)> {
    (side(widths), side(heights), prop::sample::select(&[Edges::Wrap, Edges::Dead])).prop_flat_map(
        move |(width, height, edges)| {
            let area = Rect::centred(width, height);
            (Just(Grid::new(area, edges)), rules.clone(), script(area, rules.clone()))
        },
    )
}

/// One for each way in which the CPU applies a rule.
const KINDS_OF_RULE: [&str; 7] = ["Life", "HighLife", "Day & Night", "Morley", "tlife", "B2/S34H", "B017/S1"];

fn common_rules() -> BoxedStrategy<Rule> {
    let names = ["Life", "Life", "Life", "HighLife", "Day & Night", "B1357/S1357", "B017/S1"];
    prop::sample::select(names.map(|name| name.parse::<Rule>().unwrap()).to_vec()).boxed()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_gpu_matches_the_reference_on_awkward_boards(
        (grid, rule, script) in trial(&[32, 224, 448, 672], &[32, 64, 96, 160], common_rules()),
        tiles_a_band in prop::sample::select(&[1, 2, 100]),
        sleeping in prop::bool::weighted(0.8),
    ) {
        on_gpu(grid, rule, Shape::SMALL, tiles_a_band, sleeping).run(&script);
    }

    #[test]
    fn the_cpu_matches_the_reference_on_awkward_boards(
        (grid, rule, script) in trial(&[64, 128, 512, 1024, 1984, 2048], &[32, 64, 256, 512], prop_oneof![3 => common_rules(), 1 => life_like(), 2 => any_rule()].boxed()),
        level in 0..12usize,
        threads in 1..4usize,
        sleeping in prop::bool::weighted(0.8),
    ) {
        on_cpu(grid, rule, level, threads, sleeping).run(&script);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_gpu_matches_the_reference_on_random_rules(
        (grid, rule, script) in trial(&[224], &[64], prop_oneof![life_like(), any_rule()].boxed()),
    ) {
        on_gpu(grid, rule, Shape::SMALL, 1, true).run(&script);
    }
}

#[test]
fn every_kernel_shape_matches_the_reference() {
    for shape in Shape::all() {
        for edges in [Edges::Wrap, Edges::Dead] {
            let area = Rect::centred(451, u64::from(shape.kept_rows()) * 2 + 21);
            for tiles_a_band in [1, 3] {
                let script = [soup(area, 1), Step::Singles(2), Step::Jump(37)];
                on_gpu(Grid::new(area, edges), Rule::LIFE, shape, tiles_a_band, true).run(&script);
            }
        }
    }
}

#[test]
fn every_kind_of_logic_runs_other_rules_too() {
    let grid = Grid::new(Rect::centred(230, 250), Edges::Wrap);
    for (shape, rule) in [("2x128-3", "HighLife"), ("4x128-m", "B017/S1"), ("2x128-a", "tlife")] {
        let script = [soup(grid.area, 1), Step::Jump(21), Step::Rule(Rule::LIFE), Step::Jump(19)];
        on_gpu(grid, rule.parse().unwrap(), shape.parse().unwrap(), 1, true).run(&script);
    }
}

#[test]
fn a_torus_narrower_or_shorter_than_its_ghosts_repeats_in_them() {
    for (width, height) in (1..=17).flat_map(|side| [(side, 70), (500, side), (side, 18 - side)]) {
        let grid = Grid::new(Rect::centred(width, height), Edges::Wrap);
        let script = [soup(grid.area, width), Step::Jump(16), soup(grid.area, 99), Step::Jump(17)];
        on_gpu(grid, "Day & Night".parse().unwrap(), Shape::SMALL, 1, true).run(&script);
    }
}

#[test]
fn a_picture_of_several_parts_has_no_seams() {
    let grid = Grid::new(Rect::centred(2300, 2100), Edges::Dead);
    let raster = Step::Raster(View { area: Rect::new(-1100, -1003, 2400, 2100), level: 0, on_device: false });
    on_gpu(grid, Rule::LIFE, Shape::SMALL, 25, true).run(&[soup(grid.area, 1), raster]);
}

#[test]
fn every_vector_level_matches_the_reference_with_every_kind_of_kernel() {
    let area = Rect::centred(2131, 270);
    for level in 0..vector_levels().len() {
        for (name, edges) in KINDS_OF_RULE.into_iter().zip([Edges::Wrap, Edges::Dead].into_iter().cycle()) {
            on_cpu(Grid::new(area, edges), name.parse().unwrap(), level, 2, true).run(&[
                soup(area, 2),
                Step::Singles(1),
                Step::Jump(35),
            ]);
        }
    }
}

#[test]
fn blocks_of_every_height_match_the_reference() {
    let area = Rect::centred(2000, 1101);
    for (threads, edges) in [(1, Edges::Dead), (2, Edges::Wrap), (3, Edges::Wrap), (5, Edges::Dead), (64, Edges::Dead)]
    {
        on_cpu(Grid::new(area, edges), Rule::LIFE, threads / 3, threads, true).run(&[soup(area, 4), Step::Jump(75)]);
    }
}

/// The last row and column of tiles are one cell thick, so what crosses the seam skips a tile.
#[test]
fn spaceships_wake_sleeping_tiles_across_every_seam() {
    let script = |area: Rect| {
        let (corner, far) = (area.origin(), Point::new(area.right(), area.bottom()));
        let ships = [
            pattern("bo$2bo$3o!", far - Point::new(40, 40)),
            pattern("3o$o$bo!", corner + Point::new(50, 30)),
            pattern("bo2bo$o$o3bo$4o!", Point::new(area.x + 90, 0)),
            pattern("3o5b2o$8b2o!", Point::new(5, 5)),
        ];
        [
            &ships[..],
            &[Step::Jump(320), Step::Singles(3), Step::Jump(64), soup(Rect::new(0, 0, 9, 9), 3), Step::Jump(64)],
        ]
        .concat()
    };
    let torus = |width: u64, height: u64| Grid::new(Rect::centred(width, height), Edges::Wrap);
    let (for_gpu, for_cpu) = (torus(5 * 224 + 1, 6 * 32 + 1), torus(2 * 1984 + 1, 4 * 256 + 1));
    on_gpu(for_gpu, Rule::LIFE, Shape::SMALL, 2, true).run(&script(for_gpu.area));
    on_cpu(for_cpu, Rule::LIFE, 0, 2, true).run(&script(for_cpu.area));
}

/// Old soups change in scattered spots, near every edge and corner of a tile.
fn census_of_an_old_soup(Pair(pair, _): Pair, seed: u64, generations: u128) -> Census {
    let (mut engine, deadline) = (pair.engine, Instant::now() + Duration::from_secs(3600));
    for (area, density) in [(pair.area, 0.012), (Rect::centred(300, 300), 0.5)] {
        block_on(engine.edit(&Edit::soup(area, Soup { seed, density: Density::new(density).unwrap() }))).unwrap();
    }
    let request = StepRequest { rule: pair.rule, odd: false, generations, deadline };
    assert_eq!(block_on(engine.advance(request)).unwrap(), generations);
    let census = block_on(engine.census(Detail::Full)).unwrap();
    assert!(census.population > 0, "two empty boards would agree whatever had slept");
    census
}

#[test]
fn sleeping_never_changes_the_course_of_a_long_run_on_the_cpu() {
    let runs = [(Edges::Wrap, "Life"), (Edges::Dead, "Life"), (Edges::Wrap, "HighLife"), (Edges::Wrap, "Life")];
    for ((edges, rule), seed) in runs.into_iter().zip(1..) {
        let grid = Grid::new(Rect::centred(2 * 1984 + 7 * seed, 5 * 256 + 9 * seed), edges);
        let [asleep, awake] = [(seed as usize - 1, true), (0, false)].map(|(level, sleeping)| {
            census_of_an_old_soup(on_cpu(grid, rule.parse().unwrap(), level, 2, sleeping), seed, 12_000)
        });
        assert_eq!(asleep, awake, "seed {seed}");
    }
}

#[test]
fn sleeping_never_changes_the_course_of_a_long_run_on_the_gpu() {
    let runs = [(Edges::Wrap, Shape::SMALL), (Edges::Dead, Shape::SMALL), (Edges::Wrap, "16x32-2".parse().unwrap())];
    for ((edges, shape), seed) in runs.into_iter().zip(1..) {
        let grid = Grid::new(Rect::centred(4 * 224 + 5 * seed, 2 * 480 + 3 * seed), edges);
        let [asleep, awake] = [on_gpu(grid, Rule::LIFE, shape, 8, true), on_cpu(grid, Rule::LIFE, 0, 2, false)]
            .map(|pair| census_of_an_old_soup(pair, seed, 6000));
        assert_eq!(asleep, awake, "seed {seed}");
    }
}

/// Such ships reach the very edge of the area that their last change woke.
#[test]
fn ships_at_the_speed_of_light_wake_what_they_are_about_to_reach() {
    let grid = Grid::new(Rect::centred(1984 + 3, 512 + 3), Edges::Wrap);
    for offset in [0, 1, 15, 31] {
        // Under Seeds, these fly east, west, south and north.
        let ships = [("bo$o$o$bo!", 100, 0), ("o$bo$bo$o!", -100, 60), ("b2o$o2bo!", 0, 100), ("o2bo$b2o!", 60, -100)];
        let ships = ships.map(|(rle, x, y)| pattern(rle, Point::new(x + offset, y + offset)));
        let (script, seeds) = ([&ships[..], &[Step::Jump(512)]].concat(), "Seeds".parse().unwrap());
        on_gpu(grid, seeds, Shape::SMALL, 5, true).run(&script);
        on_cpu(grid, seeds, offset as usize, 2, true).run(&script);
    }
}

#[test]
fn a_lone_glider_stays_visible_however_far_out_the_view_is() {
    let grid = Grid::new(Rect::centred(700, 700), Edges::Dead);
    let rasters = [5, 12, 13, 16, 24, 40].map(|level| Step::Raster(View { area: grid.area, level, on_device: false }));
    let script = [&[pattern("bo$2bo$3o!", Point::new(300, 300))], &rasters[..]].concat();
    on_gpu(grid, Rule::LIFE, Shape::SMALL, 3, true).run(&script);
    on_cpu(grid, Rule::LIFE, 0, 1, true).run(&script);
}
