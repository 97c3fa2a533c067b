//! `search`: its censuses beside apgluxe's, its checkpoints, and how it stops.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::common::{
    Random, cause, json_lines, refusal, screen::KillOnDrop, state, stderr, stdout, teralife, wait_for,
};

/// The line of each kind, and the summary.
fn search(folder: &Path, arguments: &str) -> (Vec<Value>, Value) {
    let mut lines = json_lines(&mut teralife(folder, &format!("search {arguments}")));
    let summary = lines.pop().unwrap();
    (lines, summary)
}

/// Each file has what apgluxe finds, and the `corrections` for the soups that it gets wrong. docs/search.md says how
/// those were found.
fn check_against_apgluxe(engine: &str, is_wanted: fn(&Value) -> bool) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/censuses")).unwrap();
    let sets = files.map(|file| serde_json::from_slice::<Value>(&fs::read(file.unwrap().path()).unwrap()).unwrap());
    let check = |set: Value| {
        let [root, rule, symmetry] = ["root", "rule", "symmetry"].map(|key| set[key].as_str().unwrap());
        let arguments =
            format!("--root {root} --rule {rule} --symmetry {symmetry} --soups {} --engine {engine}", set["soups"]);
        let (lines, summary) = search(folder.path(), &arguments);
        let found: BTreeMap<&str, i64> =
            lines.iter().map(|line| (line["apgcode"].as_str().unwrap(), line["count"].as_i64().unwrap())).collect();
        let mut expected = BTreeMap::new();
        for (apgcode, count) in ["census", "corrections"].iter().flat_map(|key| set[key].as_object().unwrap()) {
            *expected.entry(apgcode.as_str()).or_default() += count.as_i64().unwrap();
        }
        assert_eq!(found, expected, "{arguments}");
        assert_eq!(
            json!([summary["engine"], summary["soups"], summary["objects"]]),
            json!([engine, set["soups"], found.values().sum::<i64>()])
        );
    };
    sets.filter(is_wanted).map(check).count()
}

#[test]
fn the_cpu_finds_what_apgluxe_does_but_for_its_mistakes() {
    assert_eq!(check_against_apgluxe("cpu", |_| true), 3);
}

#[test]
fn the_gpu_finds_what_apgluxe_does_but_for_its_mistakes() {
    assert_eq!(check_against_apgluxe("gpu", |set| set["soups"] == 5000), 2);
}

#[test]
fn every_symmetry_gives_the_soup_that_apgluxe_makes() {
    let folder = tempfile::tempdir().unwrap();
    let list = include_str!("../fixtures/soups.txt").lines().filter(|line| !line.starts_with('#'));
    let check = |line: &str| {
        let (name, apgcode) = line.split_once(' ').unwrap();
        // Under this rule nothing changes, so a soup's apgcode is its shape.
        assert_eq!(state(folder.path(), &format!("info {name} --rule B/S012345678"))["apgcode"], apgcode, "{name}");
    };
    assert_eq!(list.map(check).count(), 24);
    let cells = stdout(&mut teralife(folder.path(), "run soup:C1:k_teralife13616 -g 0 -o - --output-format rle"));
    assert!(cells.contains("\no3bo2bobo2b2obo$o4b2o6b2o$"), "{cells}");
}

#[test]
fn a_rare_find_is_announced_with_a_command_that_opens_its_soup() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = teralife(folder.path(), "search --soups 3 --rule Seeds --symmetry D2_+1 --json");
    let output = command.args(["--root", "it's a root"]).output().unwrap();
    let said = stderr(&output);
    let opening = said.trim().strip_prefix("found zz_EXPLOSIVE in soup 0: teralife ").expect(&said);
    let shell = format!("\"$0\" run {opening} -g 0 --json");
    let opened: Value =
        serde_json::from_str(&stdout(Command::new("sh").args(["-c", &shell, env!("CARGO_BIN_EXE_teralife")]))).unwrap();
    assert_eq!(json!([opened["rule"], opened["bounds"]["height"]]), json!(["B2/S", 31]));
    assert!(String::from_utf8(output.stdout).unwrap().contains("\"cut_off\":3"));
}

fn soups_in(checkpoint: &Path) -> Option<u64> {
    serde_json::from_slice::<Value>(&fs::read(checkpoint).ok()?).unwrap()["tally"]["soups"].as_u64()
}

#[test]
fn a_search_that_is_killed_and_interrupted_again_and_again_loses_no_soup_and_counts_none_twice() {
    let (folder, mut random, mut done) = (tempfile::tempdir().unwrap(), Random(1), 0);
    let (folder, file) = (folder.path(), folder.path().join("search.json"));
    for (signal, engine) in [("-KILL", "cpu"), ("-INT", "cpu"), ("-KILL", "gpu"), ("-TERM", "gpu")] {
        // The first run picks the root, and the others find it in the file.
        let mut command =
            teralife(folder, &format!("search --soups 1e9 --checkpoint search.json --engine {engine} --json"));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_for("a checkpoint with more soups", || soups_in(&file).filter(|&soups| soups > done));
        std::thread::sleep(std::time::Duration::from_millis(random.below(200)));
        stdout(Command::new("kill").args([signal, &child.id().to_string()]));
        let output = child.wait_with_output().unwrap();
        done = soups_in(&file).unwrap();
        if signal != "-KILL" {
            let summary: Value =
                serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().unwrap()).unwrap();
            assert_eq!((output.status.code(), &summary["soups"]), (Some(130), &json!(done)));
        }
    }
    let (resumed, summary) = search(folder, &format!("--soups {} --checkpoint search.json", done + 100));
    let (unbroken, _) = search(folder, &format!("--soups {} --root {}", done + 100, summary["root"].as_str().unwrap()));
    assert_eq!(resumed, unbroken);
}

#[test]
fn a_search_outlasts_a_failing_checkpoint_and_reports_it_even_with_no_reader() {
    let folder = tempfile::tempdir().unwrap();
    let (file, log) = (folder.path().join("in/search.json"), folder.path().join("log"));
    fs::create_dir(folder.path().join("in")).unwrap();
    let mut command = teralife(folder.path(), "search --soups 1e9 --checkpoint in/search.json --engine cpu");
    let mut search =
        KillOnDrop(command.stdout(Stdio::piped()).stderr(fs::File::create(&log).unwrap()).spawn().unwrap());
    drop(search.0.stdout.take());
    let rename = |from: &str, to: &str| fs::rename(folder.path().join(from), folder.path().join(to)).unwrap();
    wait_for("the first checkpoint", || soups_in(&file));
    rename("in", "away");
    wait_for("a warning", || fs::read_to_string(&log).unwrap().contains("trying again").then_some(()));
    rename("away", "in");
    let before = soups_in(&file).unwrap();
    wait_for("another checkpoint", || soups_in(&file).filter(|&soups| soups > before));
    rename("in", "away");
    stdout(Command::new("kill").args(["-INT", &search.0.id().to_string()]));
    assert_eq!(search.0.wait().unwrap().code(), Some(2));
}

#[test]
fn a_checkpoint_of_format_1_opens_and_is_left_alone_by_another_search() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file, stored) =
        (folder.path(), folder.path().join("c.json"), include_str!("../fixtures/search-1.json"));
    for (content, arguments, fault) in [
        (stored, "--root other", "whose root is k_teralife, not other"),
        (stored, "--rule Life", "whose rule is B38/S23, not B3/S23"),
        (stored, "--symmetry C1", "whose symmetry is C2_4, not C1"),
        (&stored[..100], "", "or is damaged"),
        ("x = 1, y = 1\no!", "", "not the checkpoint of a search"),
        (&stored.replace("\"teralife_search\":1", "\"teralife_search\":2"), "", "has version 2"),
        (&stored.replace("\"soups\":20,", "\"soups\":2,"), "", "do not agree"),
    ] {
        fs::write(&file, content).unwrap();
        let message = refusal(&mut teralife(folder, &format!("search --soups 50 --checkpoint c.json {arguments}")));
        assert!(cause(&message).contains(fault) && fs::read_to_string(&file).unwrap() == content, "{message}");
    }
    fs::write(&file, stored).unwrap();
    assert!(refusal(&mut teralife(folder, "search --soups 5 --checkpoint c.json")).contains("already has 20 soups"));
    let unbroken = search(folder, "--soups 50 --root k_teralife --rule b38s23 --symmetry C2_4").0;
    assert_eq!(search(folder, "--soups 50 --checkpoint c.json").0, unbroken);
}

#[test]
fn a_small_budget_takes_fewer_threads_and_gives_the_same_census() {
    let folder = tempfile::tempdir().unwrap();
    let (lines, summary) = search(folder.path(), "--root a --soups 200 --threads 8 --memory 16M");
    assert_eq!(lines, search(folder.path(), "--root a --soups 200").0);
    assert!(summary["device"].as_str().unwrap().contains("1 thread,"), "{summary}");
    assert!(
        cause(&refusal(&mut teralife(folder.path(), "search --soups 200 --memory 1M"))).contains("the search needs")
    );
}
