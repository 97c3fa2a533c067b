//! HashLife, and `auto` on the plane. All times are of the whole process.

use crate::{
    common::{
        golly::{self, FAMOUS, bgolly},
        json_lines,
    },
    lab::{Lab, best, wall_seconds},
};

pub fn famous_patterns(lab: &mut Lab) {
    let mut product = 1.0;
    for (name, generations, population) in FAMOUS {
        let file = golly::pattern(name);
        let run = || {
            let mut command = lab.teralife(&format!("run -g {generations} --engine hashlife"));
            command.arg(&file);
            command
        };
        assert_eq!(json_lines(&mut run())[0]["population"], population);
        let [ours, golly] = best(
            3,
            [&|| wall_seconds(&mut run()), &|| wall_seconds(&mut bgolly("HashLife", &file, generations, None))],
        );
        lab.at_least(&format!("{name} against Golly"), golly / ours, 1.0, format!("{ours:.2} s against {golly:.2} s"));
        product *= golly / ours;
    }
    lab.at_least("geometric mean", product.powf(0.25), 2.0, String::new());
}

pub fn auto(lab: &mut Lab) {
    let name = lab.soup_file(4096);
    let ours = || wall_seconds(&mut lab.teralife(&format!("run {name} -g 32768")));
    let [ours, golly] =
        best(3, [&ours, &|| wall_seconds(&mut bgolly("QuickLife", &lab.folder().join(&name), 32768, None))]);
    lab.at_least(
        "a 4096² soup for 32,768 generations, against QuickLife",
        golly / ours,
        2.0,
        format!("{ours:.1} s against {golly:.1} s"),
    );

    let files = FAMOUS.map(|(name, generations, _)| (name, golly::pattern(name), generations));
    for (name, file, generations) in
        files.into_iter().chain([("gosper-glider-gun", "gosper-glider-gun".into(), 1 << 40)])
    {
        let time =
            |engine: &str| wall_seconds(lab.teralife(&format!("run -g {generations} --engine {engine}")).arg(&file));
        let [auto, tree] = best(3, [&|| time("auto"), &|| time("hashlife")]);
        let target = (1.5 * tree).max(0.1);
        lab.at_most(
            &format!("{name} against 1.5× HashLife or 0.1 s"),
            auto / target,
            1.0,
            format!("{auto:.3} s against {tree:.3} s"),
        );
    }
}
