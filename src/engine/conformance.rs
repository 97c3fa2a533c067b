//! One suite for every engine: scripts of steps and edits, compared with the reference after each.

use std::time::Duration;

use pollster::block_on;
use proptest::prelude::*;
use web_time::Instant;

use super::{
    cpu::{self, Cpu, Workers},
    gpu::{self, GpuEngine, Shape},
    reference::Reference,
    *,
};
use crate::{
    Pattern,
    rule::tests::{any_rule, life_like},
    testing::{self, seeded},
    world::{Coverage, Density, Paint, Point, Soup},
};

#[derive(Clone, Debug)]
enum Step {
    /// With a check after each generation.
    Walk(u32),
    /// In one request, which is the only way to run the fused kernels.
    Jump(u32),
    /// Whatever one call does with no time to spare, which may leave a pass half done.
    Nudge(u32),
    Edit(Edit),
    Rule(Rule),
    Look(View),
}

struct Pair {
    engine: Box<dyn Engine>,
    reference: Reference,
    area: Rect,
    rule: Rule,
    generation: u128,
    label: String,
}

impl Pair {
    fn new(engine: Box<dyn Engine>, grid: Grid, rule: Rule, label: String) -> Self {
        let label = format!("{label}, {} {:?}", grid.area, grid.edges);
        Self { engine, reference: Reference::new(grid).unwrap(), area: grid.area, rule, generation: 0, label }
    }

    fn advance(&mut self, generations: u128, time: Duration) -> u128 {
        let stint =
            Stint { rule: self.rule, odd: self.generation % 2 == 1, generations, deadline: Instant::now() + time };
        let done = block_on(self.engine.advance(stint)).unwrap();
        let stint = Stint { generations: done, deadline: Instant::now() + Duration::from_secs(3600), ..stint };
        assert_eq!(block_on(self.reference.advance(stint)).unwrap(), done);
        self.generation += done;
        done
    }

    fn jump(&mut self, generations: u32) {
        let end = self.generation + u128::from(generations);
        while self.generation < end {
            self.advance(end - self.generation, Duration::from_millis(5));
        }
        self.compare_cells();
    }

    fn compare_cells(&mut self) {
        let area = self.area.grown(3);
        let (ours, right) = (block_on(self.engine.read(area)).unwrap(), block_on(self.reference.read(area)).unwrap());
        if let Some(cell) = ours.first_difference(&right) {
            panic!("{}, {}: first wrong cell is {cell} at generation {}", self.label, self.rule, self.generation);
        }
    }

    fn run(mut self, script: &[Step]) {
        for step in script {
            match step {
                Step::Walk(generations) => (0..*generations).for_each(|_| self.jump(1)),
                Step::Jump(generations) => self.jump(*generations),
                Step::Nudge(generations) => drop(self.advance((*generations).into(), Duration::ZERO)),
                Step::Edit(edit) => {
                    block_on(self.engine.edit(edit)).unwrap();
                    block_on(self.reference.edit(edit)).unwrap();
                    self.compare_cells();
                }
                Step::Rule(rule) => self.rule = *rule,
                Step::Look(view) => {
                    let [ours, right] = [&mut *self.engine, &mut self.reference].map(|engine| {
                        block_on(engine.raster(*view)).unwrap().map(|raster| match raster.coverage {
                            Coverage::Bytes(bytes) => (raster.origin, raster.width, bytes),
                            Coverage::Texture(..) => panic!("a raster for the host stayed on the device"),
                        })
                    });
                    assert!(ours == right, "{}: wrong raster for {view:?}", self.label);
                }
            }
        }
        self.compare_cells();
        let [ours, right] =
            [&mut *self.engine, &mut self.reference].map(|engine| block_on(engine.census(Detail::Full)).unwrap());
        assert_eq!(ours, right, "{}", self.label);
    }
}

fn on_gpu(grid: Grid, rule: Rule, shape: Shape, tiles_a_band: u64, sleeping: bool) -> Pair {
    let band_bytes = grid.area.width.div_ceil(224) * 32 * (48 + tiles_a_band * u64::from(shape.kept_rows()));
    let options = gpu::Options { shape, sleeping, band_bytes, slice_updates: 1 << 20 };
    Pair::new(
        Box::new(block_on(GpuEngine::new(testing::gpu(), grid, options)).unwrap()),
        grid,
        rule,
        format!("{options:?}"),
    )
}

fn on_cpu(grid: Grid, rule: Rule, level: usize, threads: usize, sleeping: bool) -> Pair {
    let (name, level) = cpu::levels()[level % cpu::levels().len()];
    let engine = Cpu::new(grid, cpu::Options { workers: Workers::new(Some(threads)), level, sleeping }).unwrap();
    Pair::new(Box::new(engine), grid, rule, format!("cpu {name}, {threads} threads, sleeping {sleeping}"))
}

fn soup(area: Rect, seed: u64) -> Step {
    Step::Edit(Edit::soup(area, Soup { seed, density: Density::new(0.4).unwrap() }))
}

fn stamp(rle: &str, at: Point) -> Step {
    let cells = rle.parse::<Pattern>().unwrap().cells.moved(at).unwrap();
    Step::Edit(Edit::stamp(cells.bitmap(cells.bounds().unwrap())))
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
            3 => Edit::stamp(Bitmap::from_fn(area, |at| soup.cell(at, false))),
            _ => soup,
        })
    });
    let step = prop_oneof![
        2 => (1..4u32).prop_map(Step::Walk),
        4 => prop_oneof![1..70u32, Just(64)].prop_map(Step::Jump),
        2 => prop_oneof![1..40u32, Just(32)].prop_map(Step::Nudge),
        4 => edit,
        1 => rules.prop_map(Step::Rule),
        2 => (area_near(board), 0..11u32).prop_map(|(area, level)| Step::Look(View { area, level, on_device: false })),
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
            (Just(Grid { area, edges }), rules.clone(), script(area, rules.clone()))
        },
    )
}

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
        (grid, rule, script) in trial(&[64, 128, 960, 1024, 1920], &[32, 256, 512], prop_oneof![3 => common_rules(), 1 => life_like(), 2 => any_rule()].boxed()),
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
            on_gpu(Grid { area, edges }, Rule::LIFE, shape, 1, true).run(&[
                soup(area, 1),
                Step::Walk(2),
                Step::Jump(37),
            ]);
        }
    }
}

#[test]
fn every_vector_level_matches_the_reference_with_every_kind_of_kernel() {
    let area = Rect::centred(1931, 270);
    for level in 0..cpu::levels().len() {
        for (name, edges) in ["Life", "HighLife", "Day & Night", "Morley", "tlife"]
            .into_iter()
            .zip([Edges::Wrap, Edges::Dead].into_iter().cycle())
        {
            on_cpu(Grid { area, edges }, name.parse().unwrap(), level, 2, true).run(&[
                soup(area, 2),
                Step::Walk(1),
                Step::Jump(35),
            ]);
        }
    }
}

/// The last row and column of tiles are one cell thick, so what crosses the seam skips a tile.
#[test]
fn spaceships_wake_sleeping_tiles_across_every_seam() {
    let script = |area: Rect| {
        let (corner, far) = (area.origin(), Point::new(area.right(), area.bottom()));
        let ships = [
            stamp("bo$2bo$3o!", far - Point::new(40, 40)),
            stamp("3o$o$bo!", corner + Point::new(50, 30)),
            stamp("bo2bo$o$o3bo$4o!", Point::new(area.x + 90, 0)),
            stamp("3o5b2o$8b2o!", Point::new(5, 5)),
        ];
        [&ships[..], &[Step::Jump(320), Step::Walk(3), Step::Jump(64), soup(Rect::new(0, 0, 9, 9), 3), Step::Jump(64)]]
            .concat()
    };
    let torus = |width: u64, height: u64| Grid { area: Rect::centred(width, height), edges: Edges::Wrap };
    let (for_gpu, for_cpu) = (torus(5 * 224 + 1, 6 * 32 + 1), torus(4 * 960 + 1, 4 * 256 + 1));
    on_gpu(for_gpu, Rule::LIFE, Shape::SMALL, 2, true).run(&script(for_gpu.area));
    on_cpu(for_cpu, Rule::LIFE, 0, 2, true).run(&script(for_cpu.area));
}

/// Old soups change in scattered spots, near every edge and corner of a tile.
fn census_of_an_old_soup(pair: Pair, seed: u64, generations: u128) -> Census {
    let (mut engine, deadline) = (pair.engine, Instant::now() + Duration::from_secs(3600));
    for (area, density) in [(pair.area, 0.012), (Rect::centred(300, 300), 0.5)] {
        block_on(engine.edit(&Edit::soup(area, Soup { seed, density: Density::new(density).unwrap() }))).unwrap();
    }
    block_on(engine.advance(Stint { rule: pair.rule, odd: false, generations, deadline })).unwrap();
    block_on(engine.census(Detail::Full)).unwrap()
}

#[test]
fn sleeping_never_changes_the_course_of_a_long_run_on_the_cpu() {
    let runs = [(Edges::Wrap, "Life"), (Edges::Dead, "Life"), (Edges::Wrap, "HighLife"), (Edges::Wrap, "Life")];
    for ((edges, rule), seed) in runs.into_iter().zip(1..) {
        let grid = Grid { area: Rect::centred(3 * 960 + 7 * seed, 6 * 256 + 9 * seed), edges };
        let [asleep, awake] = [(seed as usize - 1, true), (0, false)].map(|(level, sleeping)| {
            census_of_an_old_soup(on_cpu(grid, rule.parse().unwrap(), level, 2, sleeping), seed, 12_000)
        });
        assert_eq!(asleep, awake, "seed {seed}");
    }
}

#[test]
fn sleeping_never_changes_the_course_of_a_long_run_on_the_gpu() {
    let runs = [(Edges::Wrap, Shape::SMALL), (Edges::Dead, Shape::SMALL), (Edges::Wrap, Shape::candidates(true)[0])];
    for ((edges, shape), seed) in runs.into_iter().zip(1..) {
        let grid = Grid { area: Rect::centred(4 * 224 + 5 * seed, 2 * 480 + 3 * seed), edges };
        let [asleep, awake] = [on_gpu(grid, Rule::LIFE, shape, 8, true), on_cpu(grid, Rule::LIFE, 0, 2, false)]
            .map(|pair| census_of_an_old_soup(pair, seed, 6000));
        assert_eq!(asleep, awake, "seed {seed}");
    }
}

/// They leave the waking of their surroundings no slack.
#[test]
fn ships_at_the_speed_of_light_wake_what_they_are_about_to_reach() {
    let grid = Grid { area: Rect::centred(960 + 3, 512 + 3), edges: Edges::Wrap };
    for offset in [0, 1, 15, 31] {
        // Under Seeds, these fly east, west, south and north.
        let ships = [("bo$o$o$bo!", 100, 0), ("o$bo$bo$o!", -100, 60), ("b2o$o2bo!", 0, 100), ("o2bo$b2o!", 60, -100)];
        let stamps = ships.map(|(rle, x, y)| stamp(rle, Point::new(x + offset, y + offset)));
        let (script, seeds) = ([&stamps[..], &[Step::Jump(512)]].concat(), "Seeds".parse().unwrap());
        on_gpu(grid, seeds, Shape::SMALL, 5, true).run(&script);
        on_cpu(grid, seeds, offset as usize, 2, true).run(&script);
    }
}

#[test]
fn a_lone_glider_stays_visible_however_far_out_the_view_is() {
    let grid = Grid { area: Rect::centred(700, 700), edges: Edges::Dead };
    let looks = [5, 12, 13, 16, 24, 40].map(|level| Step::Look(View { area: grid.area, level, on_device: false }));
    let script = [&[stamp("bo$2bo$3o!", Point::new(300, 300))], &looks[..]].concat();
    on_gpu(grid, Rule::LIFE, Shape::SMALL, 3, true).run(&script);
    on_cpu(grid, Rule::LIFE, 0, 1, true).run(&script);
}
