use std::time::Duration;

use super::*;
use crate::analysis::objects::tests::{pattern, rule};
use crate::engine::{ResourceOptions, Resources};
use crate::progress::UNWATCHED;

const LIMITS: Limits = Limits { radius: 600, generations: 6000, changing_cells: 100_000 };

fn turned(text: &str, (across, down): (i64, i64), x: i64, y: i64) -> Vec<Cell> {
    let cells = pattern(text, 0, 0).into_iter().map(Cell::point);
    cells.map(|at| Cell::new(x + across * at.x, y + down * at.y)).collect()
}

/// Checks every survey against stepping all the cells. Returns the most ships that were out, and the number at the end.
fn run_beside_plain_stepping(parts: &[Vec<Cell>]) -> (usize, usize) {
    let (life, start) = (rule("Life"), cells::sorted(parts.concat()));
    let mut settler = Settler::new(life.clone(), LIMITS, Level::new());
    // A ship that is in the catalogue is lifted as early as it can be.
    for ship in ["glider", "lightweight-spaceship"].map(|name| pattern(name, 0, 0)) {
        for phase in life.generations(ship).take(4) {
            for turn in 0..8 {
                let turn = |at: crate::world::Point| {
                    let (x, y) = if turn & 4 == 0 { (at.x, at.y) } else { (at.y, at.x) };
                    Cell::new(x * (1 - (turn & 2)), y * (1 - 2 * (turn & 1)))
                };
                settler.catalogue.identify(&cells::sorted(phase.iter().map(|cell| turn(cell.point()))), 4).unwrap();
            }
        }
    }
    settler.begin(0, &start, &[]).unwrap();
    let (mut plain, mut most, mut is_over) = (life.generations(start).zip(0..), 0, false);
    while !is_over {
        is_over = settler.advance().unwrap();
        // It is checked well past the end too, to show that nothing more would have happened.
        let generation = settler.generation + if is_over { 2400 } else { 0 };
        let mut found = settler.cells(None);
        found.extend(settler.ships.iter().flat_map(|ship| ship.cells_at(&life, generation)));
        assert_eq!(cells::sorted(found), plain.find(|&(_, age)| age == generation).unwrap().0, "at {generation}");
        most = most.max(settler.ships.len());
    }
    (most, settler.ships.len())
}

#[test]
fn the_r_pentomino_loses_its_six_gliders_and_nothing_else() {
    assert_eq!(run_beside_plain_stepping(&[pattern("r-pentomino", 0, 0)]), (6, 6));
}

#[test]
fn two_gliders_that_leave_by_one_side_still_collide_far_from_the_rest() {
    for apart in 200..208 {
        let parts =
            [turned("glider", (1, 1), -100, 50), turned("glider", (-1, 1), apart - 100, 50), pattern("block", 0, 0)];
        assert_eq!(run_beside_plain_stepping(&parts).1, 0);
    }
}

#[test]
fn a_glider_that_was_out_is_put_back_when_a_faster_ship_comes_after_it() {
    let ship = pattern("lightweight-spaceship", 0, 0);
    let eastward = rule("Life").cycle_within(&ship, 4).unwrap().shift.point().x.signum();
    let outcomes = (108..116).map(|y| {
        let ship = turned("lightweight-spaceship", (eastward, 1), -50, y);
        run_beside_plain_stepping(&[turned("glider", (1, 1), 60, 0), ship, pattern("block", -90, 0)])
    });
    assert!(outcomes.filter(|&(most, last)| most > 0 && last < 2).count() > 0, "none of them was caught");
}

#[test]
fn oscillators_that_never_sleep_are_proved_periodic() {
    for name in ["pulsar", "pentadecathlon", "queen-bee-shuttle"] {
        assert_eq!(run_beside_plain_stepping(&[pattern(name, 0, 0), pattern("glider", 40, 40)]), (1, 1));
    }
}

#[test]
fn each_limit_cuts_off_what_passes_it() {
    for (rule_text, name, limits, cut_off) in [
        ("Life", "gosper-glider-gun", LIMITS, CutOff::Radius),
        ("Life", "acorn", Limits { generations: 1000, ..LIMITS }, CutOff::Generations),
        ("B2/S", "acorn", LIMITS, CutOff::ChangingCells),
    ] {
        let mut settler = Settler::new(rule(rule_text), limits, Level::new());
        settler.begin(0, &pattern(name, 0, 0), &[]).unwrap();
        assert_eq!(std::iter::repeat_with(|| settler.advance()).find(|step| *step != Ok(false)), Some(Err(cut_off)));
    }
}

#[test]
fn famous_methuselahs_have_their_known_lifespans() {
    let resources = Resources::new(ResourceOptions::default());
    for (name, generations, ships) in [("pi-heptomino", 173, 0), ("b-heptomino", 148, 2), ("rabbits", 17_331, 40)] {
        let (cells, time) = (pattern(name, 0, 0), Duration::from_secs(600));
        let found = pollster::block_on(lifespan(&resources, rule("Life"), &cells, time, UNWATCHED)).unwrap();
        assert_eq!(found, Some(Lifespan { generations, ships, dies: false }), "{name}");
    }
}
