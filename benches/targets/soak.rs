//! The peak memory of the soak test, a long run of random workbench actions in `src/workbench/tests/random.rs`.

use std::process::Command;

use serde_json::Value;

use crate::{common::stdout, harness::Harness};

fn unit_tests() -> String {
    let mut build = Command::new(env!("CARGO"));
    build.args(["test", "--locked", "--lib", "--no-run", "--message-format", "json"]);
    build.args(["--features", "mpi"].into_iter().filter(|_| cfg!(feature = "mpi")));
    let messages = stdout(build.current_dir(env!("CARGO_MANIFEST_DIR")));
    let program = |line: &str| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.to_owned());
    messages.lines().find_map(program).expect("cargo names the program that it built")
}

pub fn memory(harness: &mut Harness) {
    const FILTER: &str = "a_soak_of";
    let program = unit_tests();
    // A filter that matches no test succeeds, and uses the same memory for any number of moves.
    let listed = stdout(Command::new(&program).args([FILTER, "--list"]));
    assert_eq!(listed.lines().filter(|line| line.ends_with(": test")).count(), 1, "{listed}");
    let [short, long] = [25_000, 100_000].map(|moves: u32| {
        let mut soak = Command::new(&program);
        soak.arg(FILTER).env("TERALIFE_SOAK_MOVES", moves.to_string()).current_dir(harness.folder());
        harness.seconds_and_peak(&soak).1
    });
    let detail = format!("{:.0} MB against {:.0} MB", long / 1e6, short / 1e6);
    harness.at_most("peak memory, 100,000 moves against 25,000", long / short, 1.1, detail);
}
