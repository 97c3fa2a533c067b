//! Holds the kernels for more states, longer ranges and other grids to the reference.

use pollster::block_on;

use crate::engine::gpu::layout::{DEFAULT_BAND_BYTES, Layout};
use crate::engine::gpu::shape::{Logic, shape};
use crate::engine::gpu::tuning::trial::state_soup;
use crate::engine::gpu::*;
use crate::engine::pair::{Pair, Step, run_for};
use crate::engine::{Engine, ResourceOptions, Resources, StepRequest};
use crate::error::ErrorKind;
use crate::rule::{Family, Lookup, Rule};
use crate::testing;
use crate::world::{Bitmap, Density, Edges, Edit, Grid, Paint, Point, Rect, Soup, View};

/// Its empty space comes alive, and no neighbour can stand in for another.
const RESTLESS: &str = "@RULE Restless\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n\
    var a={0,1,2}\nvar b={0,1,2}\nvar c={0,1,2}\nvar d={0,1,2}\n0,0,0,0,0,2\na,1,b,c,d,b\na,b,c,2,d,d\na,b,c,d,0,c\n";

fn rule(text: &str) -> Rule {
    Lookup { keeps_markings: true, ..Lookup::default() }.rule(text).unwrap()
}

/// A ranged rule under which a count that is wrong by one shows, as long as counts are at most `most`.
fn fussy(range: u32, states: u16, most: u32, neighbourhood: &str) -> Rule {
    let every = |step: usize| (1..=most).step_by(step).map(|count| count.to_string()).collect::<Vec<_>>().join(",");
    rule(&format!("R{range},C{states},S{},B{},N{neighbourhood}", every(3), every(2)))
}

fn grid(width: u64, height: u64, edges: Edges) -> Grid {
    Grid::new(Rect::centred(width, height), edges)
}

/// Each band is one row of tiles, and a slice is a few tiles.
fn engine(rule: Rule, grid: Grid, shape: Shape) -> GpuEngine {
    let band_bytes = band_bytes(grid.area.width, shape, 1) * u64::from(planes_of(rule));
    let options = Options { shape, sleeping: true, band_bytes, slice_updates: 1 << 22 };
    block_on(GpuEngine::for_rule(testing::gpu(), grid, rule, options)).unwrap()
}

#[track_caller]
fn compare_with(shape: Shape, rule: Rule, grid: Grid, steps: &[Step]) {
    let mut pair = Pair::new(Box::new(engine(rule, grid, shape)), grid, rule).unwrap();
    assert_eq!(block_on(pair.run(steps)).unwrap(), None, "{rule:.60} on {grid:?} with {shape}");
}

#[track_caller]
fn compare(rule: Rule, grid: Grid, steps: &[Step]) {
    compare_with(Shape::SMALL, rule, grid, steps);
}

/// From one cell up to two strips in three bands, with a width of exactly one strip among them.
fn compare_on_plain_grids(rule: Rule, jump: u32) {
    for edges in [Edges::Wrap, Edges::Dead] {
        for (width, height) in [(1, 1), (3, 2), (224, 7), (227, 83)] {
            let grid = grid(width, height, edges);
            compare(rule, grid, &[state_soup(grid.area, rule, width), Step::Singles(2), Step::Jump(jump)]);
        }
    }
}

fn patch(area: Rect, rule: Rule, x: i64, y: i64) -> Step {
    state_soup(Rect::new(area.x + x, area.y + y, 14, 12), rule, 7)
}

#[test]
fn generations_rules_agree_with_the_reference_for_any_number_of_states() {
    ["/2/3", "345/2/4", "B2-a3/S23/5", "12/34/256"].into_iter().for_each(|text| compare_on_plain_grids(rule(text), 19));
    // Every age is passed through, and the last becomes 0.
    let (long, small) = (rule("12/34/256"), grid(20, 9, Edges::Wrap));
    compare(long, small, &[state_soup(small.area, long, 1), Step::Jump(130), Step::Jump(140)]);
}

#[test]
fn history_rules_keep_their_markings() {
    ["LifeHistory", "B36/S125History"].into_iter().for_each(|text| compare_on_plain_grids(rule(text), 19));
}

#[test]
fn super_rules_and_rule_files_agree_with_the_reference() {
    ["LifeSuper", "WireWorld", RESTLESS].into_iter().for_each(|text| compare_on_plain_grids(rule(text), 7));
}

#[test]
fn empty_space_comes_alive_on_a_board_that_was_never_edited() {
    for text in [RESTLESS, "R2,C2,S3-9,B0,5-7,NM"] {
        compare(rule(text), grid(230, 70, Edges::Dead), &[Step::Singles(1), Step::Jump(9)]);
    }
}

#[test]
fn the_shapes_that_cards_get_agree_with_the_reference() {
    let shapes = [shape(4, 128, Logic::TwoInput), shape(2, 128, Logic::ThreeInput), shape(2, 64, Logic::ThreeInput)];
    for (text, shape) in ["345/2/4", "LifeHistory", "/2/3"].into_iter().zip(shapes) {
        let grid = grid(30, u64::from(shape.kept_rows()) + 19, Edges::Wrap);
        compare_with(shape, rule(text), grid, &[state_soup(grid.area, rule(text), 1), Step::Jump(18)]);
    }
}

#[test]
fn a_software_adapter_loads_every_rim_that_has_a_dying_cell() {
    let (star_wars, shape) = (rule("345/2/4"), shape(16, 8, Logic::TwoInput));
    // Three strips in two bands. A last strip narrower than a rim puts a torus's ghost cells in the rim before it.
    for (width, edges) in [(453, Edges::Wrap), (672, Edges::Wrap), (470, Edges::Dead), (453, Edges::Klein)] {
        let grid = grid(width, 110, edges);
        let [seam, corner] = [(218, 90), (width as i64 - 14, 0)].map(|(x, y)| patch(grid.area, star_wars, x, y));
        let full = state_soup(grid.area, star_wars, 1);
        compare_with(shape, star_wars, grid, &[seam, corner, Step::Singles(4), Step::Jump(33), full, Step::Jump(33)]);
    }
}

fn twisted_grids(width: u64, height: u64) -> [Grid; 8] {
    let shifted =
        |edges: Edges, x: u64, y: u64| Grid { shift: Point::new(x as i64, y as i64), ..grid(width, height, edges) };
    [
        grid(width, height, Edges::Klein),
        grid(width, height, Edges::KleinSides),
        grid(width, height, Edges::CrossSurface),
        grid(height, height, Edges::Sphere),
        shifted(Edges::Wrap, width / 2, 0),
        shifted(Edges::Wrap, 0, height - 1),
        shifted(Edges::Klein, 1 - width % 2, 0),
        shifted(Edges::KleinSides, 0, 1 - height % 2),
    ]
}

#[test]
fn every_family_of_range_one_runs_on_every_twisted_or_shifted_grid() {
    for rule in ["B3/S23", "B017/S1", "345/2/4", "LifeHistory", "LifeSuper"].map(rule) {
        for grid in [(1, 1), (2, 3), (224, 4), (226, 50)].into_iter().flat_map(|(x, y)| twisted_grids(x, y)) {
            compare(rule, grid, &[state_soup(grid.area, rule, 2), Step::Singles(1), Step::Jump(3)]);
        }
    }
}

#[test]
fn cells_that_cross_a_twisted_edge_wake_the_far_side() {
    let (brain, grid) = (rule("/2/3"), grid(700, 130, Edges::Klein));
    compare(brain, grid, &[Step::Jump(3), patch(grid.area, brain, 30, 6), Step::Jump(24)]);
}

#[test]
fn sleeping_tiles_wake_for_cells_in_any_state() {
    for rule in ["/2/3", "12/34/40", "LifeHistory", "LifeSuper"].map(rule) {
        let grid = grid(450, 100, Edges::Wrap);
        let [seam, corner] = [(205, 15), (434, 86)].map(|(x, y)| patch(grid.area, rule, x, y));
        compare(rule, grid, &[seam, Step::Jump(32), corner, Step::Jump(32)]);
    }
}

#[test]
fn ranged_rules_agree_with_the_reference() {
    compare_on_plain_grids(rule("R5,C0,M1,S20..58,B22..35,NM"), 2);
    compare_on_plain_grids(fussy(2, 5, 20, "M"), 5);
}

#[test]
fn every_neighbourhood_is_counted_exactly() {
    for neighbourhood in ["M", "N", "C", "2", "B", "D", "+", "X", "*", "#", "H", "A", "3", "L", "G"] {
        // The board's corner has an odd x + y.
        compare_ranged(fussy(3, 2, 9, neighbourhood), grid(70, 52, Edges::Wrap));
    }
    compare_ranged(fussy(2, 2, 12, "L"), grid(68, 52, Edges::Wrap));
    compare_ranged(fussy(17, 2, 500, "B"), grid(70, 52, Edges::Wrap));
}

fn compare_ranged(rule: Rule, grid: Grid) {
    let sparse = Edit::soup(grid.area, Soup { seed: 3, density: Density::new(0.1).unwrap() });
    compare(rule, grid, &[Step::Edit(sparse), state_soup(Rect::centred(20, 20), rule, 4), Step::Singles(2)]);
}

#[test]
fn neighbours_and_states_can_have_weights_and_those_can_be_negative() {
    for edges in [Edges::Wrap, Edges::Dead] {
        compare_ranged(fussy(1, 4, 30, "W010283040005860708,0513"), grid(70, 52, edges));
        compare_ranged(fussy(1, 3, 16, "W111101111,120"), grid(70, 52, edges));
    }
}

#[test]
fn a_range_can_pass_many_bands_and_the_whole_board() {
    for edges in [Edges::Wrap, Edges::Dead] {
        for (range, width, height) in [(40, 45, 150), (500, 37, 23), (500, 530, 3)] {
            let (rule, grid) = (fussy(range, 2, 6000, "M"), grid(width, height, edges));
            let cells = [(0, 0), (width - 1, 1), (width / 2, height - 1)];
            let cells = cells.map(|(x, y)| Rect::cell(grid.area.origin() + Point::new(x as i64, y as i64)));
            compare(
                rule,
                grid,
                &[&cells.map(|cell| Step::Edit(Edit::fill(cell, true)))[..], &[Step::Singles(2)]].concat(),
            );
        }
    }
}

#[test]
fn a_neighbourhood_too_long_for_one_dispatch_is_added_in_parts() {
    // No two neighbours side by side weigh the same, so each is a run.
    let weights: String = "123".chars().cycle().take(161 * 161).collect();
    let (rule, grid) = (fussy(80, 2, 900, &format!("W{weights}")), grid(41, 3, Edges::Wrap));
    let Family::Ranged(ranged) = rule.family() else { panic!("{rule} is ranged") };
    assert!(ranged::plan::parts(&ranged::plan::Plan::new(ranged, grid.area).runs()[0]).len() > 1);
    compare(rule, grid, &[Step::Edit(Edit::fill(Rect::new(-15, 0, 1, 1), true)), Step::Singles(1)]);
}

#[test]
fn a_board_wider_or_taller_than_a_patch_has_no_seam() {
    let rule = fussy(2, 2, 20, "M");
    for (width, height) in [(128 * 224 + 40, 3), (3, 8192 + 40)] {
        let grid = grid(width, height, Edges::Wrap);
        let options = Options { shape: Shape::SMALL, sleeping: true, band_bytes: u64::MAX, slice_updates: 1 << 26 };
        let engine = block_on(GpuEngine::for_rule(testing::gpu(), grid, rule, options)).unwrap();
        let mut pair = Pair::new(Box::new(engine), grid, rule).unwrap();
        assert_eq!(block_on(pair.run(&[Step::soup(grid.area, 1), Step::Jump(2)])).unwrap(), None);
    }
}

#[test]
fn every_paint_keeps_the_states_round_it_even_in_the_middle_of_a_pass() {
    for rule in ["/2/3", "12/34/256", "LifeSuper", "R2,C6,S3-9,B4-6,NM"].map(rule) {
        let (grid, top) = (grid(240, 83, Edges::Wrap), (rule.states() - 1) as u8);
        let paint = |x: i64, paint: Paint| Step::Edit(Edit { area: Rect::new(x, -45, 50, 70), paint });
        let steps = [
            state_soup(grid.area.grown(5), rule, 1),
            Step::Partial(16),
            paint(90, Paint::Toggle(top)),
            paint(60, Paint::Toggle(1)),
            paint(-130, Paint::Invert),
            paint(-90, Paint::Fill(top)),
            paint(-70, Paint::Fill(0)),
            Step::soup(Rect::new(-10, -10, 99, 30), 2),
            state_soup(Rect::new(70, -20, 47, 60), rule, 3),
            Step::Edit(Edit::add(Bitmap::from_fn(Rect::new(-100, 0, 200, 9), |at| at.x % 3 == 0))),
            Step::Partial(16),
            Step::Jump(2),
        ];
        compare(rule, grid, &steps);
    }
}

#[test]
fn a_raster_has_the_lowest_state_of_each_block_at_every_level() {
    for rule in ["12/34/256", "R2,C6,S3-9,B4-6,NM"].map(rule) {
        let grid = grid(300, 83, Edges::Wrap);
        let views = [(grid.area, 0), (Rect::new(33, -20, 99, 40), 1)]
            .into_iter()
            .chain((2..12).map(|level| (grid.area, level)));
        let rasters: Vec<Step> =
            views.map(|(area, level)| Step::Raster(View { area, level, on_device: true })).collect();
        let fill = |x: i64, state: u8| Step::Edit(Edit { area: Rect::new(x, -30, 70, 60), paint: Paint::Fill(state) });
        let cells = [fill(-140, (rule.states() - 1) as u8), fill(-75, 4), fill(60, 3)];
        let changes = [patch(grid.area, rule, 215, 25), Step::Jump(2)];
        compare(rule, grid, &[&cells[..], &rasters, &changes, &rasters].concat());
    }
}

#[test]
fn a_deadline_that_has_passed_stops_a_pass_partway() {
    for rule in ["LifeSuper", "R9,C2,S3-99,B40-60,NC"].map(rule) {
        let mut engine = engine(rule, grid(900, 500, Edges::Wrap), Shape::SMALL);
        let request = StepRequest { rule, odd: false, generations: 4, deadline: web_time::Instant::now() };
        assert_eq!(block_on(engine.advance(request)).unwrap(), 0);
    }
}

#[test]
fn a_dropped_slice_fails_the_device_under_every_family() {
    for rule in ["/2/3", "LifeSuper", "R2,C6,S3-9,B4-6,NM"].map(rule) {
        let options = Options { shape: Shape::SMALL, sleeping: true, band_bytes: u64::MAX, slice_updates: 1 << 24 };
        let gpu = testing::fresh_gpu();
        let mut engine = block_on(GpuEngine::for_rule(gpu.clone(), grid(9, 9, Edges::Wrap), rule, options)).unwrap();
        gpu.drop_next_slice();
        assert_eq!(block_on(run_for(&mut engine, rule, 0, 3)).unwrap_err().kind(), ErrorKind::Device);
    }
}

#[test]
fn the_lease_covers_every_plane_and_bands_fit_webgpus_default_limit() {
    for rule in ["B3/S23", "/2/3", "12/34/256", "LifeSuper"].map(rule) {
        for area in [Rect::centred(65536, 65536), Rect::centred(1_000_000, 3000), Rect::centred(5, 1_000_000)] {
            let layout = Layout::new(area, Shape::SMALL, planes_of(rule), DEFAULT_BAND_BYTES).unwrap();
            assert!(layout.bands.iter().all(|band| band.bytes() <= DEFAULT_BAND_BYTES));
            let used = u128::from(2 * layout.bands.iter().map(|band| band.bytes()).sum::<u64>());
            assert!((used..2 * used).contains(&general_maker(rule).bytes_for(area)), "{rule} {area}");
        }
    }
}

#[test]
fn the_maker_tests_a_rule_once_and_refuses_a_board_past_the_budget() {
    let resources = Resources::new(ResourceOptions { memory: Some(1 << 20), ..ResourceOptions::default() });
    resources.set_gpu(Some(testing::gpu()));
    let make = |side: u64| block_on(general_maker(rule("/2/3")).bounded(&resources, grid(side, side, Edges::Sphere)));
    assert!([50, 60].map(|side| make(side).unwrap().has_states()) == [true; 2]);
    assert_eq!(resources.gpu_state().tested_rules.len(), 1);
    assert_eq!(make(2000).err().map(|error| error.kind()), Some(ErrorKind::Memory));
}
