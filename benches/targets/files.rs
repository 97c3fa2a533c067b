//! The time and memory to load a pattern file.

use crate::{
    common::golly::bgolly,
    harness::{Harness, best, wall_seconds},
};

pub fn loading(harness: &mut Harness) {
    let name = harness.soup_file(16384);
    let load = |name: &str| harness.seconds_and_peak(&harness.teralife(&format!("run {name} -g 0")));
    let [ours, golly] = best(
        3,
        [&|| load(&name).0, &|| wall_seconds(&mut bgolly("QuickLife", &harness.folder().join(&name), 0, None))],
    );
    let ((_, peak), (large, large_peak)) = (load(&name), load(&harness.soup_file(51811)));
    harness.at_least(
        "a 16384² soup as RLE, against bgolly -m 0",
        golly / ours,
        5.0,
        format!("{ours:.2} s against {golly:.2} s"),
    );
    harness.at_most("ten times the cells: time", large / ours, 15.0, format!("{large:.1} s"));
    harness.at_most(
        "ten times the cells: memory",
        large_peak / peak,
        11.0,
        format!("{:.0} MB against {:.0} MB", large_peak / 1e6, peak / 1e6),
    );
    for options in ["", "--engine hashlife", "--rule B3/S2-i34q", "--rule B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"] {
        let [small] =
            best(5, [&|| wall_seconds(&mut harness.teralife(&format!("run gosper-glider-gun -g 1000 {options}")))]);
        let detail = format!("{:.1} ms {options}", small * 1e3);
        harness.at_most("a small pattern from start to exit, against 50 ms", small / 0.05, 1.0, detail);
    }
}
