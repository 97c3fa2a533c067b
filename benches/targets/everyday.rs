//! Old soups, methuselahs and other rules on the plane, against Golly's QuickLife.

use std::path::{Path, PathBuf};

use crate::{
    common::{golly, stdout},
    harness::{Harness, best, wall_seconds},
    peer::{Match, one_thread},
};

fn against_quicklife<'a>(file: &'a Path, generations: u128, engine: &'a str) -> Match<'a> {
    Match { file, generations, engine, algorithm: "QuickLife" }
}

/// Writes a soup on the plane. The rule goes in the file, where `bgolly` is sure to take it rightly.
fn soup(harness: &Harness, size: &str, density: f64, rule: &str) -> PathBuf {
    let name = format!("{size}-{density}-{}.rle", rule.replace('/', "_"));
    stdout(&mut harness.teralife(&format!("run --size {size} --soup {density} --seed 1 -g 0 -o torus.pbm")));
    stdout(&mut harness.teralife(&format!("run torus.pbm --size unbounded --rule {rule} --engine cpu -g 0 -o {name}")));
    harness.folder().join(name)
}

/// Whole process, on `auto`.
pub fn old_soups(harness: &mut Harness) {
    for (size, density, rule, generations, target) in [
        ("4096", 0.5, "B3/S23", 32_768, 3.0),
        ("1024", 0.3, "B3/S23", 20_000, 2.0),
        ("8000x500", 0.2, "B3/S23", 10_000, 2.0),
        ("2048", 0.5, "B36/S23", 16_384, 2.0),
    ] {
        against_quicklife(&soup(harness, size, density, rule), generations, "auto").hold_to(harness, target);
    }
}

/// Whole process, on the CPU engine.
pub fn sparse(harness: &mut Harness) {
    for (name, generations) in [
        ("lidka-predecessor.rle", 30_000),
        ("iwona.rle", 30_000),
        ("justyna.rle", 30_000),
        ("ark1.rle", 20_000),
        ("breeder.lif", 6_000),
        ("Turing-Machine-3-state.rle", 4_000),
    ] {
        against_quicklife(&golly::pattern(name), generations, "cpu").hold_to(harness, 1.0);
    }
    std::fs::write(harness.folder().join("gliders.rle"), "3o$o$bo3$6bo$7bo$5b3o!").unwrap();
    let (seconds, peak) = harness.seconds_and_peak(&harness.teralife("run gliders.rle -g 1e6 --engine cpu"));
    let detail = format!("{:.0} MB, {seconds:.2} s", peak / 1e6);
    harness.at_most("two gliders for a million generations, against 100 MB", peak / 100e6, 1.0, detail);

    let (soup, one) = (harness.soup_file(16384), one_thread());
    let time = |start: &str| harness.stepping_seconds(&format!("{start} -g 256 --engine cpu {one}"));
    let [plane, torus] = best(3, [&|| time(&soup), &|| time("--size 16384")]);
    harness.report(
        "a fresh 16384² soup on the plane, against the torus",
        torus / plane,
        format!("{plane:.2} s against {torus:.2} s"),
    );
    let time = |threads: u32| harness.stepping_seconds(&format!("{soup} -g 4096 --engine cpu --threads {threads}"));
    let [one, two] = best(2, [&|| time(1), &|| time(2)]);
    harness.report(
        "the same for 4,096 generations, two threads against one",
        one / two,
        format!("{two:.1} s against {one:.1} s"),
    );
}

/// Stepping alone, since the runs are so short that loading would decide them.
pub fn rules(harness: &mut Harness) {
    /// Golly wins here, so it has no target: the circuit has over a hundred gates, and the soup settles soon.
    const SNOWFLAKES: &str = "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e";
    for rule in ["B3/S2-i34q", "B2-a/S12", "B3/S23-a4eiktz", SNOWFLAKES, "B2/S34H", "B368/S245"] {
        let file = soup(harness, "2048", 0.5, rule);
        let (run, load) = (against_quicklife(&file, 512, "cpu"), against_quicklife(&file, 0, "cpu"));
        let [ours, golly] = run.seconds(harness);
        let loading = best(5, [&|| wall_seconds(&mut load.ours(harness)), &|| wall_seconds(&mut load.golly(harness))]);
        let (ours, golly) = (ours - loading[0], golly - loading[1]);
        let detail = format!("{ours:.3} s against QuickLife's {golly:.3} s");
        let what = format!("2048² under {rule}");
        if rule == SNOWFLAKES {
            harness.report(&what, golly / ours, detail);
        } else {
            harness.at_least(&what, golly / ours, if rule == "B3/S2-i34q" { 1.5 } else { 1.0 }, detail);
        }
    }
}
