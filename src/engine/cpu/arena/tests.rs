use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;
use crate::engine::resources::vector_levels;
use crate::rule::Rule;

type Set = BTreeSet<(i64, i64)>;

fn next(cells: &Set, table: Table) -> Set {
    let around = |(x, y): (i64, i64)| (0..9).map(move |cell| (x + cell % 3 - 1, y + cell / 3 - 1));
    let nine = |cell| around(cell).fold(0, |nine, near| nine << 1 | usize::from(cells.contains(&near)));
    cells.iter().copied().flat_map(around).collect::<Set>().into_iter().filter(|&cell| table.get(nine(cell))).collect()
}

fn cells_of(arena: &mut Arena, area: Option<Rect>) -> Set {
    let mut cells = Set::new();
    arena.each_cell(area, |at| assert!(cells.insert((at.x, at.y))));
    cells
}

#[test]
fn an_arena_matches_the_table_at_every_pass_through_edits_surveys_and_reuse() {
    let mut random = StdRng::seed_from_u64(1);
    for rule in ["B3/S23", "B36/S23", "B38/S23", "B3/S2-i34q", "B2/S34H", "B013/S2", "W30"] {
        let tables = rule.parse::<Rule>().unwrap().phases();
        for (name, vectors) in vector_levels() {
            let mut arena = Arena::new(tables, 256, vectors);
            // The second soup lies across the line between two bands.
            for top in [-8, 120] {
                arena.clear();
                let mut cells = Set::new();
                for pass in 0..12 {
                    for _ in 0..[150, 0, 0, 0, 3, 0][pass % 6] {
                        let cell = (random.random_range(-20..0), top + random.random_range(0..16));
                        arena.flip(Point::new(cell.0, cell.1)).unwrap();
                        _ = cells.remove(&cell) || cells.insert(cell);
                    }
                    if pass % 3 == 1 {
                        arena.survey(24, &mut Survey::default());
                    }
                    arena.pass().unwrap();
                    cells = tables.repeat(2).into_iter().fold(cells, |cells, table| next(&cells, table));
                    assert_eq!(cells_of(&mut arena, None), cells, "{rule} with {name}, pass {pass}");
                }
                let area = Rect::new(-13, top + 3, 30, 7);
                cells.retain(|&(x, y)| area.contains(Point::new(x, y)));
                assert_eq!(cells_of(&mut arena, Some(area)), cells);
            }
        }
    }
}

fn life_with(cells: &[(i64, i64)]) -> Arena {
    let mut arena = Arena::new(Rule::LIFE.phases(), 100, Level::new());
    cells.iter().for_each(|&(x, y)| arena.flip(Point::new(x, y)).unwrap());
    arena
}

#[test]
fn a_block_and_a_blinker_fall_asleep_and_are_surveyed_as_two_stretches() {
    let (mut arena, mut survey) =
        (life_with(&[(0, 0), (1, 0), (0, 1), (1, 1), (40, 0), (41, 0), (42, 0)]), Survey::default());
    assert_eq!([arena.pass().unwrap(), arena.pass().unwrap()], [true, false]);
    arena.survey(32, &mut survey);
    assert_eq!(survey.stretches[0], [0..2, 40..43]);
    assert_eq!(survey.bounds(), Some(Rect::new(0, 0, 43, 4)));
}

#[test]
fn a_glider_outgrows_the_arena_whichever_way_it_flies_and_leaves_it_fit_for_use() {
    for (across, down) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
        let mut arena = life_with(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x * across, y * down)));
        let passes = (0..1000).take_while(|_| arena.pass().is_ok()).count();
        assert!((90..200).contains(&passes), "{passes}");
        arena.clear();
        assert!(cells_of(&mut arena, None).is_empty() && arena.cells.iter().flatten().all(|&word| word == 0));
    }
}
