use super::names::NAMES;
use super::*;
use crate::format::{Pattern, library};
use crate::rule::Rule;
use crate::world::Point;

pub fn rule(text: &str) -> SmallRule {
    SmallRule::new(text.parse().unwrap(), 0).unwrap()
}

/// The cells of a built-in pattern, an apgcode or RLE, with their top-left corner at (x, y).
pub fn pattern(text: &str, x: i64, y: i64) -> Vec<Cell> {
    let pattern: Pattern = library::find(text).map_or_else(|| text.parse().unwrap(), |entry| entry.pattern());
    let shift = Point::new(x, y) - pattern.bounds().unwrap().origin();
    let bitmap = pattern.cells.bitmap(pattern.bounds().unwrap());
    bitmap.spans().flat_map(|span| span.live_cells()).map(|at| Cell::from(at + shift)).collect()
}

/// The names of the objects in order, and the number of cells that have not settled.
fn sorted(rule: &SmallRule, parts: &[Vec<Cell>]) -> (Vec<String>, usize) {
    let sorted = sort_out(&cells::sorted(parts.concat()), 1 << 24, &mut Catalogue::new(rule.clone()));
    let name = |object: &Object| name_of(&object.apgcode).unwrap_or(&object.apgcode).to_owned();
    let mut names: Vec<String> = sorted.objects.iter().map(|(_, object)| name(object)).collect();
    names.sort();
    (names, sorted.unsettled.len())
}

#[test]
fn every_named_object_is_one_object_with_its_own_apgcode_in_every_phase_and_orientation() {
    let life = rule("Life");
    for &(apgcode, name) in NAMES.iter().filter(|(apgcode, _)| apgcode.starts_with('x')) {
        let start = pattern(apgcode, 0, 0);
        let period = life.cycle_within(&start, 100).expect(name).period;
        for (phase, turn) in life.generations(start).take(period.max(8) as usize).zip(life.turns.iter().cycle()) {
            let turned = phase.iter().map(|cell| turn.apply(cell.point()).into()).collect();
            assert_eq!(sorted(&life, &[turned]), (vec![name.to_owned()], 0));
        }
    }
}

#[test]
fn the_library_agrees_with_the_names() {
    let entries = library::ENTRIES.iter().filter(|entry| entry.pattern().rule == Some(Rule::LIFE));
    let named = entries.filter(|entry| NAMES.iter().any(|(_, name)| name.eq_ignore_ascii_case(entry.title)));
    let check = |entry: &library::Entry| {
        let (names, _) = sorted(&rule("Life"), &[pattern(&entry.name(), 0, 0)]);
        assert_eq!(names.concat().to_lowercase(), entry.title.to_lowercase());
    };
    assert!(named.map(check).count() > 20);
}

#[test]
fn parts_that_do_not_need_each_other_are_split_however_close() {
    for (text, names) in [
        ("2ob2o$2ob2o!", vec!["block"; 2]),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", vec!["blinker"; 4]),
        ("2ob2ob2o$2ob2ob2o2$2ob2ob2o$2ob2ob2o!", vec!["block"; 6]),
        ("2o$obo$b2o$3b2o$3bobo$4b2o!", vec!["ship-tie"]),
    ] {
        assert_eq!(sorted(&rule("Life"), &[pattern(text, 0, 0)]), (names.into_iter().map(str::to_owned).collect(), 0));
    }
}

#[test]
fn islands_that_keep_a_cell_dead_together_are_split_only_as_far_as_it_stays_dead() {
    let corners = [(0, 0), (2, 0), (0, 2), (2, 2)].map(|(x, y)| pattern("o!", x, y));
    // Two opposite corners would give a birth in the middle. Two that share a side would not, and nor would one.
    assert_eq!(sorted(&rule("B2n/S0"), &corners), (vec!["xs1_1".to_owned(); 4], 0));
    // Here a part of three would, so no corner comes away alone until the four have been halved.
    assert_eq!(sorted(&rule("B3/S0"), &corners), (vec!["xs1_1".to_owned(); 4], 0));
    // In Life, each table needs the other.
    assert_eq!(sorted(&rule("Life"), &[pattern("o2bo$4o2$4o$o2bo!", 0, 0)]), (vec!["mirrored table".to_owned()], 0));
}

#[test]
fn what_is_changing_or_about_to_be_hit_has_not_settled() {
    let (life, far_block) = (rule("Life"), pattern("block", -50, 50));
    let block_alone = |unsettled: usize| (vec!["block".to_owned()], unsettled);
    assert_eq!(sorted(&life, &[pattern("r-pentomino", 0, 0), far_block.clone()]), block_alone(5));
    assert_eq!(sorted(&life, &[pattern("2o$o!", 0, 0), far_block.clone()]), block_alone(3));
    assert_eq!(sorted(&life, &[pattern("glider", 0, 0), pattern("block", 5, 5), far_block]), block_alone(9));
}

#[test]
fn a_glider_that_passes_a_block_closely_is_a_glider_in_every_generation() {
    let life = rule("Life");
    // The nearest lane on which it misses.
    let start = |x: i64| cells::sorted([pattern("glider", 0, 0), pattern("block", x, 8)].concat());
    let misses = |&x: &i64| life.generations(start(x)).take(100).all(|cells| cells.len() == 9);
    for cells in life.generations(start((9..).find(misses).unwrap())).take(100) {
        assert_eq!(sorted(&life, &[cells]), (vec!["block".to_owned(), "glider".to_owned()], 0));
    }
}

#[test]
fn long_gaps_are_spelled_with_y_and_what_is_too_large_is_not_spelled() {
    let life = rule("Life");
    let blocks = |x: i64, y: i64| {
        let cells = cells::sorted([pattern("block", 0, 0), pattern("block", x, y)].concat());
        apgcode::of(&life, &cells, life.cycle_within(&cells, 1).unwrap())
    };
    assert_eq!(
        [blocks(3, 0), blocks(41, 0), blocks(42, 0), blocks(45, 0)],
        ["xs8_rr", "xs8_33yz33", "xs8_33yz033", "xs8_33yzy033"]
    );
    assert_eq!(blocks(300, 300), "ov_s8");
}

#[test]
fn a_rule_has_only_the_orientations_that_it_cannot_tell_apart() {
    assert_eq!(
        ["Life", "B2-a/S12", "B2/S34H", "B2/S013V", "W30"].map(|text| rule(text).is_isotropic()),
        [true, true, false, true, false]
    );
    assert_eq!(["B2/S34H", "W30"].map(|text| rule(text).turns.len() >= 12), [true, false]);
    // On hexagons, the cells of a domino may also touch at a corner.
    let dominoes = ["2o!", "o$o!", "o$bo!"].map(|text| sorted(&rule("B2/S34H"), &[pattern(text, 0, 0)]));
    assert!(dominoes.iter().all(|found| *found == (vec!["xp2_3".to_owned()], 0)), "{dominoes:?}");
}
