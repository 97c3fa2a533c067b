//! Searching soups, and the census of a large board.

use crate::{
    common::state,
    harness::{Harness, best},
};

pub fn soups(harness: &mut Harness) {
    const SOUPS: f64 = 60_000.0;
    let seconds = |options: &str| {
        let arguments = format!("search --root k_bench --soups {SOUPS} --engine cpu {options}");
        state(harness.folder(), &arguments)["seconds"].as_f64().unwrap()
    };
    let [one, two] = best(5, [&|| seconds("--threads 1"), &|| seconds("--threads 2")]);
    let others = ["--symmetry D8_1", "--symmetry C2_4", "--rule B38/S23", "--rule B3/S2-i34q"];
    let others = others.map(|options| (options, seconds(&format!("--threads 1 {options}"))));
    let detail = format!("{:.0} soups a second against {:.0}", SOUPS / two, SOUPS / one);
    harness.at_least("Life's soups on two threads, against one", one / two, 1.8, detail);
    for (options, other) in others {
        harness.report(
            &format!("{options}, against Life in C1"),
            one / other,
            format!("{:.0} a second", SOUPS / other),
        );
    }
    let gpu = state(harness.folder(), "search --root k_bench --soups 16384 --engine gpu");
    let rate = gpu["soups_per_second"].as_f64().unwrap();
    let detail = format!("{rate:.0} a second on {}, with {} hard cases in 16,384", gpu["device"], gpu["hard_cases"]);
    harness.report("the GPU, against two threads", rate * two / SOUPS, detail);
}

pub fn census(harness: &mut Harness) {
    let [(small, settling, unsettled), (large, ..)] = [16384, 51811].map(|side| {
        let summary = state(harness.folder(), &format!("census --size {side} --seed 1 -g 30000 --engine cpu"));
        let number = |key: &str| summary[key].as_f64().unwrap();
        (number("seconds"), number("stepping_seconds"), number("unsettled_cells"))
    });
    let detail = format!("{small:.2} s against {settling:.2} s, with {unsettled} cells unsettled");
    harness.at_most("the census of a 16384² soup, against 30,000 generations", small / settling, 1.0, detail);
    harness.at_most("ten times the area: time", large / small, 12.0, format!("{large:.1} s"));
}
