use std::collections::BTreeMap;

use pollster::block_on;

use super::*;
use crate::analysis::objects::tests::pattern;
use crate::analysis::objects::{Cell, name_of};
use crate::board::Start;
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::rule::{Lookup, RuleAndGrid};
use crate::world::{Density, Soup, Spans};

fn board_with(rule: &str, cells: &[Cell], options: ResourceOptions, engine: EngineKind) -> Board {
    let RuleAndGrid { rule, grid } =
        RuleAndGrid::parse(rule, &Lookup { keeps_markings: true, ..Lookup::default() }).unwrap();
    let (resources, topology) = (Resources::new(options), grid.unwrap_or_default());
    let on_board = cells.iter().map(|cell| topology.grid_to_limits().cell_at(cell.point()).unwrap());
    let start = Start {
        cells: Spans::from_points(on_board.collect(), &resources.memory).unwrap().into(),
        soup: cells.is_empty().then_some(Soup { seed: 1, density: Density::HALF }),
        ..Start::empty(rule, topology)
    };
    block_on(start.build(&resources, engine, UNWATCHED)).unwrap()
}

fn board(rule: &str, cells: &[Cell]) -> Board {
    board_with(rule, cells, ResourceOptions::default(), EngineKind::Cpu)
}

fn census_of(board: &mut Board, area: Option<Rect>) -> ObjectCensus {
    let mut counter = block_on(Counter::begin(board, area, UNWATCHED)).unwrap();
    while !counter.is_finished() {
        block_on(counter.advance(board, UNWATCHED)).unwrap();
    }
    assert!(counter.done() == 1.0 || counter.population == 0);
    counter.finish()
}

/// The count of each kind by its name, with the cells that have not settled.
fn counts(board: &mut Board, area: Option<Rect>) -> BTreeMap<String, u128> {
    let census = census_of(board, area);
    let kinds =
        census.kinds.iter().map(|kind| (name_of(&kind.apgcode).unwrap_or(&kind.apgcode).to_owned(), kind.count));
    kinds.chain(census.unsettled_at.map(|_| ("unsettled".to_owned(), census.unsettled_cells))).collect()
}

fn just(kinds: &[(&str, u128)]) -> BTreeMap<String, u128> {
    kinds.iter().map(|&(name, count)| (name.to_owned(), count)).collect()
}

#[test]
fn an_object_is_counted_once_wherever_it_lies_across_any_joined_edge() {
    for grid in ["T60,50", "T60+7,50", "T60,50-3", "K60*,50", "K60*+1,50", "K60,50*", "C60,50", "S60", "T60,0"] {
        for (name, x, y) in [("pulsar", 24, -4), ("glider", 29, 5), ("pentadecathlon", -12, 23), ("loaf", 8, -27)] {
            let mut board = board(&format!("B3/S23:{grid}"), &pattern(name, x, y));
            for _ in 0..4 {
                assert_eq!(counts(&mut board, None), just(&[(name, 1)]), "{grid} at {}", board.generation());
                block_on(board.run(1, UNWATCHED)).unwrap();
            }
        }
    }
}

#[test]
fn a_glider_goes_through_the_corner_of_a_small_torus_and_its_example_is_always_one_of_its_cells() {
    let mut board = board("B3/S23:T8,8", &pattern("glider", 0, 0));
    for _ in 0..32 {
        let ObjectCensus { kinds, unsettled_cells, .. } = census_of(&mut board, None);
        assert_eq!((kinds.len(), &*kinds[0].apgcode, kinds[0].count, unsettled_cells), (1, "xq4_153", 1, 0));
        let cell = kinds[0].examples[0].0;
        assert!(block_on(board.read(Rect::cell(cell))).unwrap().get(cell));
        block_on(board.run(1, UNWATCHED)).unwrap();
    }
}

#[test]
fn what_an_edge_changes_is_not_named_as_if_it_were_on_the_plane() {
    let cells = [pattern("block", -10, -10), pattern("blinker", 0, -10), pattern("glider", 6, 6)].concat();
    assert_eq!(counts(&mut board("B3/S23:P20,20", &cells), None), just(&[("block", 1), ("unsettled", 8)]));
    // Stripes are still, but go round the torus, and so are no object.
    assert_eq!(counts(&mut board("B3/S23:T8,4", &pattern("8o2$8o!", 0, 0)), None), just(&[("unsettled", 16)]));
}

#[test]
fn a_soup_has_the_same_census_in_many_small_parts_as_in_one_and_every_cell_is_accounted_for() {
    let [whole, in_parts] = [None, Some(6 << 20)].map(|memory| {
        let mut board =
            board_with("B3/S23:T700,600", &[], ResourceOptions { memory, ..Default::default() }, EngineKind::Cpu);
        block_on(board.run(20_000, UNWATCHED)).unwrap();
        let parts_hold = block_on(Counter::begin(&mut board, None, UNWATCHED)).unwrap().most_cells;
        let population = block_on(board.census(Detail::Counts)).unwrap().population;
        assert_eq!(parts_hold < population, memory.is_some());
        let census = census_of(&mut board, None);
        (
            census.kinds.into_iter().map(|kind| (kind.apgcode, kind.count, kind.examples)).collect::<Vec<_>>(),
            census.unsettled_cells,
        )
    });
    assert_eq!(whole, in_parts);
    assert!(whole.0[0].1 > 800 && whole.1 == 0);

    // Under this rule ash has only still lifes, whose cells can be added up from their names.
    let mut board = board_with("B/S23:T300,200", &[], ResourceOptions::default(), EngineKind::Cpu);
    block_on(board.run(2, UNWATCHED)).unwrap();
    let census = census_of(&mut board, None);
    let cells = |kind: &Kind| kind.count * kind.apgcode[2..].split('_').next().unwrap().parse::<u128>().unwrap();
    let population = block_on(board.census(Detail::Counts)).unwrap().population;
    assert!(census.unsettled_cells > 0 && census.objects() > 0);
    assert_eq!(census.kinds.iter().map(cells).sum::<u128>() + census.unsettled_cells, population);
}

#[test]
fn ships_that_are_a_trillion_cells_out_are_found_without_looking_at_the_space_between() {
    let mut board = board_with("B3/S23", &pattern("acorn", 0, 0), ResourceOptions::default(), EngineKind::HashLife);
    block_on(board.run(1 << 42, UNWATCHED)).unwrap();
    let counts = counts(&mut board, None);
    assert_eq!((counts["glider"], counts["block"], counts["blinker"], counts.get("unsettled")), (13, 34, 41, None));
}

#[test]
fn an_area_has_the_objects_with_a_cell_in_it_and_they_are_seen_whole() {
    let cells = [pattern("pulsar", 0, 0), pattern("block", 20, 0), pattern("loaf", 40, 0)].concat();
    assert_eq!(counts(&mut board("Life", &cells), Some(Rect::new(10, 0, 20, 5))), just(&[("pulsar", 1), ("block", 1)]));
    assert_eq!(counts(&mut board("Life", &cells), Some(Rect::new(30, 0, 5, 5))), just(&[]));
}

#[test]
fn markings_are_ignored_and_a_flashing_background_has_the_same_census_at_odd_generations() {
    let mut marked = board("LifeHistory", &pattern("r-pentomino", 0, 0));
    let mut plain = board("Life", &pattern("r-pentomino", 0, 0));
    [&mut marked, &mut plain].into_iter().for_each(|board| block_on(board.run(1200, UNWATCHED)).unwrap());
    assert_eq!(counts(&mut marked, None), counts(&mut plain, None));

    let mut flashing = board("B0/S:T40,40", &pattern("o!", 0, 0));
    let at_even = counts(&mut flashing, None);
    block_on(flashing.run(1, UNWATCHED)).unwrap();
    assert_eq!((&counts(&mut flashing, None), &at_even), (&at_even, &just(&[("xp2_1", 1)])));
}
