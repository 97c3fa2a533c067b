//! The GPU and CPU engines.

use crate::{
    baseline,
    common::{golly::bgolly, state, stdout},
    lab::{Lab, best, giga, wall_seconds},
};

const CELLS_4096: f64 = 4096.0 * 4096.0;
const CELLS_65536: f64 = 65536.0 * 65536.0;

/// Seconds for `generations` of a board, warmed up, so that compiling a shader does not count.
fn steady(lab: &Lab, options: &str, generations: u32) -> f64 {
    let lines = crate::common::json_lines(
        &mut lab.teralife(&format!("run --seed 1 -g {} --every {generations} {options}", 2 * generations)),
    );
    lines[1]["seconds"].as_f64().unwrap() - lines[0]["seconds"].as_f64().unwrap()
}

/// The targets that both engines share.
fn rules_and_sleep(lab: &mut Lab, engine: &str, generations: u32) {
    let updates = CELLS_4096 * f64::from(generations);
    for (rule, target) in [
        ("B36/S23", Some(0.5)),
        ("B3678/S34678", Some(0.5)),
        ("B368/S245", None),
        ("B3/S2-i34q", None),
        ("B2/S34H", None),
    ] {
        let time = |rule: &str| steady(lab, &format!("--size 4096 {engine} --no-sleep --rule {rule}"), generations);
        let [life, other] = best(3, [&|| time("B3/S23"), &|| time(rule)]);
        let (what, detail) =
            (format!("{rule} against Life"), format!("{} against {}", giga(updates, other), giga(updates, life)));
        match target {
            Some(target) => lab.at_least(&what, life / other, target, detail),
            None => lab.note(&what, life / other, detail),
        }
    }
    // The difference is far smaller than a shared machine's noise, so this is the median of many short pairs.
    let time = |sleep: &str| steady(lab, &format!("--size 4096 {engine} {sleep}"), 64);
    let mut ratios: Vec<f64> =
        (0..if engine.contains("gpu") { 15 } else { 101 }).map(|_| time("--no-sleep") / time("")).collect();
    ratios.sort_by(f64::total_cmp);
    lab.at_least("fresh soup, sleeping on against off", ratios[ratios.len() / 2], 0.95, String::new());

    let each = |start: &str, generations: u32| {
        steady(lab, &format!("{start} --size 16384 {engine}"), generations) / f64::from(generations)
    };
    let [glider, soup] = best(2, [&|| each("glider", 16 * generations), &|| each("", generations)]);
    lab.at_least(
        "one glider against a soup, 16384²",
        soup / glider,
        50.0,
        format!("{:.0} against {:.0} generations/s", 1.0 / glider, 1.0 / soup),
    );
}

pub fn gpu(lab: &mut Lab) {
    const GENERATIONS: u32 = 128;
    // The runs below are too short to tune for themselves.
    stdout(&mut lab.teralife("bench --engine gpu"));
    stdout(&mut lab.teralife("run --size 4096 --seed 1 -g 0 -o start.pbm"));
    let end = state(lab.folder(), &format!("run start.pbm -g {GENERATIONS} --engine gpu"));
    let (device, pbm) = (end["device"].as_str().unwrap(), std::fs::read(lab.folder().join("start.pbm")).unwrap());
    println!("on {device}");
    let plain = || {
        let (seconds, population) = baseline::run(device, &pbm, 4096, GENERATIONS);
        assert_eq!(end["population"], population, "the baseline must do the same work");
        seconds
    };
    let [ours, plain] = best(3, [&|| steady(lab, "--size 4096 --engine gpu --no-sleep", GENERATIONS), &plain]);
    let updates = CELLS_4096 * f64::from(GENERATIONS);
    lab.at_least(
        "4096² against one generation a dispatch",
        plain / ours,
        13.0,
        format!("{} against {}", giga(updates, ours), giga(updates, plain)),
    );
    rules_and_sleep(lab, "--engine gpu", GENERATIONS);
}

pub fn cpu(lab: &mut Lab) {
    const ONE: &str = "--engine cpu --threads 1";
    println!("on {}", state(lab.folder(), &format!("run glider -g 0 {ONE}"))["device"].as_str().unwrap());
    let (name, updates) = (lab.soup_file(4096), CELLS_4096 * 1024.0);
    let quicklife =
        |generations: u128| wall_seconds(&mut bgolly("QuickLife", &lab.folder().join(&name), generations, None));
    let (torus, plane) =
        (|| lab.stepping(&format!("--size 4096 -g 1024 {ONE}")), || lab.stepping(&format!("{name} -g 1024 {ONE}")));
    let [torus, plane, golly, loading] = best(5, [&torus, &plane, &|| quicklife(1024), &|| quicklife(0)]);
    let against = |seconds: f64| format!("{} against {}", giga(updates, seconds), giga(updates, golly - loading));
    lab.at_least(
        "one thread, 4096² torus, against QuickLife on the plane",
        (golly - loading) / torus,
        20.0,
        against(torus),
    );
    lab.note("the same with both on the plane", (golly - loading) / plane, against(plane));

    let large = |threads: u32| lab.stepping(&format!("--size 65536 -g 256 --engine cpu --threads {threads}"));
    let [small, one, two] =
        best(3, [&|| lab.stepping(&format!("--size 4096 -g 1024 {ONE}")), &|| large(1), &|| large(2)]);
    let many = CELLS_65536 * 256.0;
    lab.at_least(
        "one thread, 65536² against 4096²",
        (many / one) / (updates / small),
        0.75,
        format!("{} against {}", giga(many, one), giga(updates, small)),
    );
    lab.at_least(
        "two threads against one, 65536²",
        one / two,
        1.7,
        format!("{} against {}", giga(many, two), giga(many, one)),
    );
    rules_and_sleep(lab, ONE, 512);
}

pub fn memory(lab: &mut Lab) {
    const CELLS: f64 = 131_072.0 * 131_072.0;
    for engine in ["gpu", "cpu"] {
        let (seconds, peak) = lab.cost(&lab.teralife(&format!("run --size 131072 --seed 1 -g 16 --engine {engine}")));
        let detail = format!("{:.0} MB, {:.2} bits a cell, {seconds:.0} s", peak / 1e6, 8.0 * peak / CELLS);
        lab.at_most(
            &format!("131072² on the {engine}, against 2.5 bits a cell and 400 MB"),
            peak / (CELLS * 2.5 / 8.0 + 400e6),
            1.0,
            detail,
        );
    }
}
