//! HashLife, and `auto` on the plane. All times are of the whole process.

use crate::{
    common::{
        golly::{self, FAMOUS, bgolly},
        json_lines,
    },
    harness::{Harness, best, wall_seconds},
};

pub fn famous_patterns(harness: &mut Harness) {
    let mut product = 1.0;
    for (name, generations, population) in FAMOUS {
        let file = golly::pattern(name);
        let run = || {
            let mut command = harness.teralife(&format!("run -g {generations} --engine hashlife"));
            command.arg(&file);
            command
        };
        assert_eq!(json_lines(&mut run())[0]["population"], population);
        let [ours, golly] = best(
            3,
            [&|| wall_seconds(&mut run()), &|| wall_seconds(&mut bgolly("HashLife", &file, generations, None))],
        );
        harness.at_least(
            &format!("{name} against Golly"),
            golly / ours,
            1.0,
            format!("{ours:.2} s against {golly:.2} s"),
        );
        product *= golly / ours;
    }
    harness.at_least("geometric mean", product.powf(0.25), 2.0, String::new());
}

pub fn auto(harness: &mut Harness) {
    let name = harness.soup_file(4096);
    let ours = || wall_seconds(&mut harness.teralife(&format!("run {name} -g 32768")));
    let [ours, golly] =
        best(3, [&ours, &|| wall_seconds(&mut bgolly("QuickLife", &harness.folder().join(&name), 32768, None))]);
    harness.at_least(
        "a 4096² soup for 32,768 generations, against QuickLife",
        golly / ours,
        2.0,
        format!("{ours:.1} s against {golly:.1} s"),
    );

    let files = FAMOUS.map(|(name, generations, _)| (name, golly::pattern(name), generations));
    for (name, file, generations) in
        files.into_iter().chain([("gosper-glider-gun", "gosper-glider-gun".into(), 1 << 40)])
    {
        let time = |engine: &str| {
            wall_seconds(harness.teralife(&format!("run -g {generations} --engine {engine}")).arg(&file))
        };
        let [auto, hashlife] = best(3, [&|| time("auto"), &|| time("hashlife")]);
        let target = (1.5 * hashlife).max(0.1);
        harness.at_most(
            &format!("{name} against 1.5× HashLife or 0.1 s"),
            auto / target,
            1.0,
            format!("{auto:.3} s against {hashlife:.3} s"),
        );
    }
}
