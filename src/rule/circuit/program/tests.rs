use proptest::prelude::*;

use super::*;
use crate::rule::Rule;
use crate::rule::circuit::Style;
use crate::rule::tests::{any_rule, life_like};
use crate::testing::seeded;

fn table(rule: &str) -> Table {
    rule.parse::<Rule>().unwrap().phases()[0]
}

fn has_compiler() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_arch = "aarch64")
}

fn assert_runs(table: Table) {
    let (best, portable) = (Program::new(table, Level::new()), Program::new(table, Level::fallback()));
    assert_eq!((best.is_compiled(), portable.is_compiled()), (has_compiler(), false));
    assert!(agrees(&*best.first, table) && agrees(&*portable.first, table));
    let smaller = checked_code(&smallest(table), table, Level::new());
    assert!(agrees(&*smaller, table) && smaller.is_compiled() == has_compiler());
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn machine_code_and_the_interpreter_both_give_the_table(rule in prop_oneof![life_like(), any_rule()]) {
        rule.phases().into_iter().for_each(assert_runs);
    }
}

#[test]
fn the_trivial_rules_have_programs() {
    ["B/S", "B/S012345678", "B12345678/S012345678", "B012345678/S", "B1/SV"]
        .map(table)
        .into_iter()
        .for_each(assert_runs);
    (0..INPUTS).for_each(|cell| assert_runs(Circuit::inputs().values[cell]));
}

#[test]
fn the_check_notices_one_wrong_neighbourhood() {
    let (right, code) = (table("tlife"), Program::new(table("tlife"), Level::new()).first);
    assert!((0..512).all(|wrong| !agrees(&*code, right ^ Table::from_fn(|cells| cells == wrong))));
}

#[test]
#[should_panic]
fn rows_past_the_end_are_refused() {
    let columns = Columns { inputs: [0, 4, 8], output: 0 };
    Program::new(table("tlife"), Level::new()).sweep(&mut [0; 3 * STRIDE + 11], columns, 2);
}

#[test]
fn the_search_saves_a_fifth_of_the_gates() {
    for rule in ["B3/S2-i34q", "B2/S34H", "B2-a/S12"] {
        let first = Circuit::new(table(rule), Style::TwoInput).without_selects().gates().len();
        let smallest = smallest(table(rule)).gates().len();
        assert!(5 * smallest <= 4 * first, "{rule}: {smallest} of {first}");
    }
}

#[test]
fn a_program_that_is_used_for_long_changes_to_a_smaller_circuit() {
    let (program, columns) = (Program::new(table("tlife"), Level::new()), Columns { inputs: [0, 4, 8], output: 0 });
    program.sweep(&mut [0; 4 * STRIDE], columns, 2);
    assert!(program.improved.get().is_none());
    program.work.store(Program::WORK_BEFORE_SEARCH - 1, Relaxed);
    program.sweep(&mut [0; 4 * STRIDE], columns, 2);
    assert!(agrees(&**program.improved.get().unwrap(), table("tlife")));
}
