//! Each way of stepping a batch, against the reference engine on one board at a time.

use std::cell::Cell;

use super::*;
use crate::engine::{ResourceOptions, resources::vector_levels};
use crate::error::ErrorKind;
use crate::progress::UNWATCHED;
use crate::rule::Lookup;
use crate::testing;
use crate::world::{Density, Edges, Point, Rect, Soup};

const CIRCUITS: [&str; 12] = [
    "B3/S23",
    "B368/S245",
    "B2-a/S12",
    "B2/S34H",
    "W30",
    "B017/S1",
    "B0123478/S01234678",
    "/2/3",
    "345/2/4",
    "34/2/5H",
    "23/3/256",
    "LifeHistory",
];
const OTHERS: [&str; 5] =
    ["WireWorld", "LifeSuper", "R3,C0,M1,S12..24,B14..19,NM", "R2,C3,M1,S3..9,B0..6,NN", "R2,C2,S8-20,B10-14,NL"];

fn task(rule: &str, grid: Grid, generations: u128, engine: EngineKind) -> Task {
    let rule = Lookup { keeps_markings: true, ..Lookup::default() }.rule(rule).unwrap();
    Task { rule, grid, generations, engine }
}

/// Every kind of edge, with sides that are odd, even, narrower than a strip and just wider.
fn grids() -> Vec<Grid> {
    let grid = |width, height, edges| Grid::new(Rect::centred(width, height), edges);
    vec![
        grid(25, 13, Edges::Wrap),
        grid(1, 2, Edges::Wrap),
        grid(8, 35, Edges::Dead),
        grid(9, 6, Edges::Klein),
        grid(16, 5, Edges::KleinSides),
        grid(7, 4, Edges::CrossSurface),
        grid(11, 11, Edges::Sphere),
        Grid { shift: Point::new(3, 0), ..grid(17, 12, Edges::Wrap) },
    ]
}

/// Most cells are in state 0 or 1, since few others are neighbours. None is a History rule's wall.
fn soups(task: Task, boards: usize) -> Vec<u8> {
    let state = |cell: usize| match (Soup { seed: 1, density: Density::HALF }).word(cell as u32, 0).to_le_bytes() {
        [0..128, ..] => 0,
        [128..224, ..] => 1,
        [_, any, ..] => Some((u16::from(any) % task.rule.states()) as u8).filter(|&state| state != 6).unwrap_or(0),
    };
    (0..boards * task.cells()).map(state).collect()
}

/// The result of stepping in one way. It starts as junk, so that a cell that is left out shows.
fn stepped(task: Task, resources: &Resources, old: &[u8], way: impl FnOnce(Batch<'_, u8>) -> Result<()>) -> Vec<u8> {
    let mut new = vec![9; old.len()];
    way(Batch { task, resources, old, new: &mut new, progress: UNWATCHED }).unwrap();
    new
}

/// The rule's own definition where it has one for nine cells, since the reference engine complements under B0.
fn expected(task: Task, old: &[u8]) -> Vec<u8> {
    let Task { rule, grid, .. } = task;
    let one_board = |board: &[u8]| {
        let mut board = board.to_vec();
        if rule.family().next([0; 9]).is_none() {
            let resources = Resources::new(ResourceOptions::default());
            return stepped(Task { engine: EngineKind::Reference, ..task }, &resources, &board, |batch| batch.run());
        }
        let (origin, width) = (grid.area.origin(), grid.area.width as i64);
        for _ in 0..task.generations {
            let state = |x, y| {
                let at = grid.cell_at(origin + Point::new(x, y)).map(|at| at - origin);
                at.map_or(0, |at| board[(at.y * width + at.x) as usize])
            };
            let nine = |cell: i64| {
                [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|i| state(cell % width + i % 3 - 1, cell / width + i / 3 - 1))
            };
            board = (0..board.len() as i64).map(|cell| rule.family().next(nine(cell)).unwrap()).collect();
        }
        board
    };
    old.chunks(task.cells()).flat_map(one_board).collect()
}

#[test]
fn stacks_follow_every_circuit_on_every_grid_with_every_width_of_vector() {
    for (rule, grid) in CIRCUITS.into_iter().flat_map(|rule| grids().into_iter().map(move |grid| (rule, grid))) {
        // The second stack is far from full, and follows a full one through the same memory.
        let task = task(rule, grid, 3, EngineKind::Cpu);
        let old = soups(task, Stack::BOARDS + 11);
        let expected = expected(task, &old);
        for (name, level) in vector_levels() {
            let resources = Resources::new(ResourceOptions { vectors: Some(level), ..ResourceOptions::default() });
            let new = stepped(task, &resources, &old, |batch| batch.in_stacks(1));
            assert!(new == expected, "{rule} on {grid:?} with {name}");
        }
    }
}

#[test]
fn walkers_follow_every_small_tree_on_every_grid_with_every_width_of_vector() {
    let rules = ["B3/S23", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", "W30", "B017/S1", "34/2/5H", "LifeHistory", "WireWorld"];
    for (rule, grid) in rules.into_iter().flat_map(|rule| grids().into_iter().map(move |grid| (rule, grid))) {
        let task = task(rule, grid, 3, EngineKind::Cpu);
        let (old, tree) = (soups(task, Walker::boards_at_once(grid.area) + 2), SmallTree::of(task.rule).unwrap());
        let expected = expected(task, &old);
        for (name, level) in vector_levels() {
            let mut new = vec![9; old.len()];
            Walker::new(tree.clone(), grid, level).unwrap().step(&old, &mut new, 3, UNWATCHED).unwrap();
            assert!(new == expected, "{rule} on {grid:?} with {name}");
        }
    }
}

#[test]
fn only_a_number_that_is_exactly_a_state_is_taken() {
    fn is_state(number: impl Number) -> bool {
        numbers::check(&[number], 3).is_ok()
    }
    assert!([0.0, -0.0, 1.0, 2.0].into_iter().all(|number: f64| is_state(number) && is_state(number as f32)));
    let faults = [3.0, -1.0, 0.5, 1.0 + 1e-6, 1e-30, 257.0, -255.0, 8388609.0, 1e30, f64::NAN, f64::INFINITY];
    assert!(!faults.into_iter().any(|number| is_state(number) || is_state(number as f32)));
    assert!(is_state(2u64) && is_state(Flag(200)) && !is_state(3u8) && !is_state(256u16) && !is_state(1u64 << 32));
}

fn check_mosaics(engine: EngineKind, rules: &[&str], grids: &[Grid]) {
    let resources = Resources::new(ResourceOptions::default());
    resources.set_gpu((engine == EngineKind::Gpu).then(testing::gpu));
    for (rule, &grid) in rules.iter().flat_map(|rule| grids.iter().map(move |grid| (rule, grid))) {
        let task = task(rule, grid, 7, engine);
        for boards in [1, 13].into_iter().filter(|_| task.rule.range() == 1 || grid.is_plain()) {
            let old = soups(task, boards);
            let new = stepped(task, &resources, &old, |batch| batch.in_mosaics(2));
            assert!(new == expected(task, &old), "{boards} of {rule} on {grid:?}");
        }
    }
}

#[test]
fn mosaics_follow_every_family_on_every_grid() {
    check_mosaics(EngineKind::Cpu, &[&CIRCUITS[..], &OTHERS].concat(), &grids());
}

#[test]
fn mosaics_run_on_the_gpu() {
    check_mosaics(EngineKind::Gpu, &["B3/S23", "B017/S1", "/2/3"], &grids()[..4]);
}

#[test]
fn an_engine_that_is_used_again_keeps_nothing_of_the_last_board() {
    let resources = Resources::new(ResourceOptions::default());
    for (rule, edges) in [("B3/S23", Edges::Dead), ("B017/S1", Edges::Wrap), ("345/2/4", Edges::Klein)] {
        let task = task(rule, Grid::new(Rect::centred(150, 131), edges), 3, EngineKind::Cpu);
        let old = soups(task, 3);
        let new = stepped(task, &resources, &old, |batch| batch.in_mosaics(1));
        assert!(new == expected(task, &old), "{rule}");
    }
}

#[test]
fn an_endless_job_stops_when_it_is_cancelled_however_it_is_shared() {
    for (rule, boards, threads) in
        [("B3/S23", 600, 1), ("B3/S23", 600, 3), ("WireWorld", 90, 3), ("LifeSuper", 9, 3), ("B3/S23", 1, 1)]
    {
        let task = task(rule, grids()[0], u128::MAX, EngineKind::Cpu);
        let resources = Resources::new(ResourceOptions { threads: Some(threads), ..ResourceOptions::default() });
        let (old, reports) = (soups(task, boards), Cell::new(0));
        let progress = |_| if reports.replace(reports.get() + 1) < 5 { Ok(()) } else { Err(Error::interrupted()) };
        let error = Batch { task, resources: &resources, old: &old, new: &mut old.clone(), progress: &progress }
            .run()
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Interrupted);
    }
}
