//! `census`, and what `info` says of apgcodes and lifespans.

use serde_json::{Value, json};

use crate::common::{cause, golly, json_lines, refusal, state, stdout, teralife};

#[test]
fn the_r_pentomino_leaves_its_famous_objects_on_every_engine() {
    let folder = tempfile::tempdir().unwrap();
    for engine in ["auto", "cpu", "gpu", "hashlife"] {
        let mut lines =
            json_lines(&mut teralife(folder.path(), &format!("census r-pentomino -g 1200 --engine {engine}")));
        let summary = lines.pop().unwrap();
        let counts: Vec<Value> = lines.iter().map(|line| json!([line["count"], line["name"]])).collect();
        let expected =
            json!([[8, "block"], [6, "glider"], [4, "blinker"], [4, "beehive"], [1, "boat"], [1, "ship"], [1, "loaf"]]);
        assert_eq!(Value::from(counts), expected);
        assert_eq!(lines[0], json!({"apgcode": "xs4_33", "name": "block", "count": 8, "x": 0, "y": -12}));
        assert_eq!(
            json!([summary.get("apgcode"), summary["unsettled_cells"], summary["objects"]]),
            json!([null, 0, 25])
        );
    }
    assert!(state(folder.path(), "census r-pentomino -g 500")["unsettled_cells"].as_u64().unwrap() > 0);
    assert!(
        stdout(&mut teralife(folder.path(), "census r-pentomino")).contains("unsettled   5 cells, the first at (1, 0)")
    );
}

#[test]
fn gollys_collections_of_oscillators_and_spaceships_are_all_objects() {
    let folder = tempfile::tempdir().unwrap();
    for (name, least_kinds) in
        [("low-period.rle", 100), ("corderships.rle", 5), ("spaceship-types.rle", 20), ("honey-farm-hasslers.rle", 30)]
    {
        let summary = json_lines(teralife(folder.path(), "census").arg(golly::pattern(name))).pop().unwrap();
        assert!(
            summary["kinds"].as_u64().unwrap() >= least_kinds && summary["unsettled_cells"] == 0,
            "{name}: {summary}"
        );
    }
}

#[test]
fn a_rule_without_a_census_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for (command, rule, fault) in [
        ("census -g 2^60 --size 64", "/2/3", "/2/3 has 3 states"),
        ("search --soups 1", "R5,C0,M1,S34..58,B34..45,NM", "has a longer range"),
    ] {
        let message = refusal(&mut teralife(folder.path(), &format!("{command} --rule {rule}")));
        assert!(cause(&message).ends_with(fault), "{message}");
    }
}

#[test]
fn info_gives_the_apgcode_of_what_is_periodic_and_the_lifespan_of_what_settles() {
    let folder = tempfile::tempdir().unwrap();
    for (pattern, expected) in [
        ("r-pentomino", json!([null, 1103])),
        ("acorn", json!([null, 5206])),
        ("diehard", json!([null, 130])),
        ("gosper-glider-gun", json!([null, null])),
        ("glider", json!(["xq4_153", 0])),
        ("glider --size 8", json!(["xq4_153", 0])),
        ("xs8_33033", json!(["xs8_rr", 0])),
        ("queen-bee-shuttle", json!(["xp30_w33z8kqrqk8zzzw33", 0])),
    ] {
        let facts = state(folder.path(), &format!("info {pattern}"));
        assert_eq!(json!([facts["apgcode"], facts["lifespan"]]), expected, "{pattern}");
    }
}
