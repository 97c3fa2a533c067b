//! However a run stops, it leaves a file that resumes to the right cells, or says why there is none.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    path::Path,
    process::{Child, Command, Output, Stdio},
};

use crate::common::{Random, refusal, state, stderr, stdout, teralife, wait_for, wrapped};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stop {
    Signal,
    Budget,
    /// Every write to a file fails, in every folder.
    FullDisk,
    /// The outputs' folder goes away, and then a signal comes.
    LostFolder,
    ClosedPipe,
    LostDevice,
}

const OUTPUTS: [&str; 7] = [
    "",
    "-o out/a.rle",
    "-o out/a.cells",
    "-o out/a.mc.gz",
    "-o /dev/full",
    "--checkpoint out/c --checkpoint-every 0s",
    "--checkpoint out/c.rle -o out/a.pbm",
];
const TOPOLOGIES: [&str; 3] = ["--size 130x70", "--size 70x130 --edges dead", "--size unbounded"];
const ENGINES: [&str; 4] = ["auto", "cpu", "gpu", "hashlife"];

fn can_happen(stop: Stop, engine: &str, topology: &str) -> bool {
    let is_plane = topology.contains("unbounded");
    (is_plane || engine != "hashlife" && stop != Stop::Budget) && (engine == "gpu" || stop != Stop::LostDevice)
}

fn spawn_until_output(command: &mut Command) -> Child {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

fn signal(child: &Child, name: &str) {
    stdout(Command::new("kill").args([name, &child.id().to_string()]));
}

/// The arguments for a pattern that grows for ever. `Stop::Budget` gets a faster rule, to fill the budget.
fn start(stop: Stop, topology: &str) -> String {
    format!("r-pentomino {topology} --rule {}", if stop == Stop::Budget { "B23/S23" } else { "B36/S234" })
}

fn stopped(folder: &Path, stop: Stop, arguments: &str, random: &mut Random) -> Output {
    let run = |more: &str| {
        let mut command = teralife(folder, &format!("run {arguments} {more}"));
        command.env("TMPDIR", folder);
        command
    };
    let mut endless = run("-g 2^50 --every 20");
    match stop {
        Stop::Budget => run("-g 2^50 --memory 600K").output(),
        Stop::FullDisk => wrapped(&run("-g 70"), &["sh", "-c", "ulimit -f 0; exec \"$@\"", "-"]).output(),
        Stop::LostDevice => endless.env("TERALIFE_LOSE_GPU_AT", "60,0,0,0").output(),
        Stop::ClosedPipe => {
            let mut child = spawn_until_output(&mut endless);
            drop(child.stdout.take());
            child.wait_with_output()
        }
        Stop::Signal | Stop::LostFolder => {
            let child = spawn_until_output(&mut endless);
            if stop == Stop::LostFolder {
                fs::rename(folder.join("out"), folder.join("gone")).unwrap();
            }
            signal(&child, ["-TERM", "-USR1", "-XCPU"][random.below(3) as usize]);
            child.wait_with_output()
        }
    }
    .unwrap()
}

fn check(stop: Stop, output: &str, engine: &str, topology: &str, random: &mut Random) {
    let (folder, start) = (tempfile::tempdir().unwrap(), start(stop, topology));
    let folder = folder.path();
    fs::create_dir(folder.join("out")).unwrap();
    let result = stopped(folder, stop, &format!("{start} --engine {engine} {output}"), random);
    let (said, case) = (stderr(&result), format!("{stop:?} {output} {engine} {topology}"));
    let status = match stop {
        Stop::Signal | Stop::LostFolder => 130,
        Stop::ClosedPipe if output != "-o /dev/full" => 0,
        Stop::FullDisk if output.is_empty() => 0,
        _ => 2,
    };
    assert_eq!(result.status.code(), Some(status), "{case}: {said}");
    // The reason that nothing is saved. An empty reason means that standard error stays empty.
    let reason = match stop {
        Stop::ClosedPipe | Stop::FullDisk if output.is_empty() => Some(""),
        Stop::FullDisk => Some("could not be saved anywhere"),
        Stop::LostDevice if !output.contains("every") => Some("the board was lost with its device, and"),
        _ if output.is_empty() => Some("not saved, since there is no -o"),
        _ => None,
    };
    if let Some(reason) = reason {
        assert!(if reason.is_empty() { said.is_empty() } else { said.contains(reason) }, "{case}: {said}");
        let outputs = folder.join(if stop == Stop::LostFolder { "gone" } else { "out" });
        return assert_eq!(fs::read_dir(outputs).unwrap().count(), 0, "{case}");
    }
    let line = said.lines().find(|line| line.contains("saved in ")).unwrap_or_else(|| panic!("{case}: {said}"));
    let (before, files) = line.split_once("saved in ").unwrap();
    let generation: u64 =
        before.rsplit("generation ").next().unwrap().split([',', ' ']).next().unwrap().parse().unwrap();
    let unbroken = state(folder, &format!("run {start} -g {} --engine cpu", generation + 9));
    // A .cells file holds no position or generation, so it cannot be resumed.
    let files: Vec<&str> = files.split(" and ").filter(|file| !file.ends_with(".cells")).collect();
    assert!(generation > 0 && !files.is_empty(), "{case}: {said}");
    for file in files {
        let resumed = state(folder, &format!("run {file} -g 9 --engine cpu"));
        assert!(["digest", "rule", "generation"].iter().all(|key| resumed[key] == unbroken[key]), "{case}: {said}");
    }
}

/// Tries each stop with every output, and with every engine and topology on which the stop can happen. The seed decides
/// which output goes with which engine and topology.
fn check_combinations(stops: &[Stop], seed: u64) {
    let mut random = Random(seed);
    for &stop in stops {
        let boards = ENGINES.into_iter().flat_map(|engine| TOPOLOGIES.map(|topology| (engine, topology)));
        let boards: Vec<_> = boards.filter(|(engine, topology)| can_happen(stop, engine, topology)).collect();
        let offset = random.below(OUTPUTS.len() as u64) as usize;
        for index in 0..boards.len().max(OUTPUTS.len()) {
            let (engine, topology) = boards[index % boards.len()];
            check(stop, OUTPUTS[(index + offset) % OUTPUTS.len()], engine, topology, &mut random);
        }
    }
}

/// `TERALIFE_TEST_SEED` chooses other combinations.
fn seed() -> u64 {
    std::env::var("TERALIFE_TEST_SEED").map_or(13, |seed| seed.parse().unwrap())
}

#[test]
fn a_signal_or_a_closed_pipe_loses_nothing() {
    check_combinations(&[Stop::Signal, Stop::LostFolder, Stop::ClosedPipe], seed());
}

#[test]
fn a_full_budget_a_full_disk_or_a_lost_device_leaves_a_file_or_a_reason() {
    check_combinations(&[Stop::Budget, Stop::FullDisk, Stop::LostDevice], seed());
}

#[test]
fn a_checkpoint_that_fails_is_tried_again_and_the_run_goes_on() {
    let (folder, start) = (tempfile::tempdir().unwrap(), "--size 200 --seed 4");
    let [here, away] = ["out", "away"].map(|name| folder.path().join(name));
    fs::create_dir(&here).unwrap();
    let arguments = format!("run {start} -g 2^50 --every 2^20 --checkpoint out/c --checkpoint-every 1ms -o a.rle");
    let mut child = teralife(folder.path(), &arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    wait_for("a checkpoint", || here.join("c").exists().then_some(()));
    for (from, to, expected) in
        [(&here, &away, "carrying on"), (&away, &here, "was written"), (&here, &away, "carrying on")]
    {
        fs::rename(from, to).unwrap();
        assert!(said.any(|line| line.contains(expected)), "{expected}");
    }
    signal(&child, "-TERM");
    assert!(said.any(|line| line.ends_with("saved in a.rle")));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(state(folder.path(), "run a.rle -g 0")["generation"].as_u64() > Some(0));
}

#[test]
fn an_ignored_hangup_stays_ignored() {
    let folder = tempfile::tempdir().unwrap();
    // The progress reports fill the pipe, so the run cannot end before the signal has come.
    let command = teralife(folder.path(), "run --size 20 --seed 1 -g 5000 --every 1 --json -o a.rle");
    let child = spawn_until_output(&mut wrapped(&command, &["nohup"]));
    signal(&child, "-HUP");
    assert!(child.wait_with_output().unwrap().status.success());
    assert_eq!(state(folder.path(), "run a.rle -g 0")["generation"], 5000);
}

#[test]
fn pipes_and_devices_take_any_format() {
    let (folder, start) = (tempfile::tempdir().unwrap(), "run --size 90 --seed 1 -g 7");
    let digest = state(folder.path(), start)["digest"].clone();
    for (script, magic) in [
        ("\"$@\" -o /dev/stdout > got", "#CXRLE"),
        ("\"$@\" -o /dev/stdout --output-format pbm | cat > got", "P4"),
        ("\"$@\" -o - --output-format mc.gz | gunzip > got", "[M2]"),
        ("\"$@\" -o >(cat > got) --output-format mc; wait $!", "[M2]"),
        ("mkfifo pipe.pbm; (sleep 0.3; cat pipe.pbm > got) & \"$@\" -o pipe.pbm; wait", "P4"),
    ] {
        stdout(&mut wrapped(&teralife(folder.path(), start), &["bash", "-o", "pipefail", "-ec", script, "-"]));
        assert!(fs::read(folder.path().join("got")).unwrap().starts_with(magic.as_bytes()), "{script}");
        assert_eq!(state(folder.path(), "run got -g 0")["digest"], digest, "{script}");
        fs::remove_file(folder.path().join("got")).unwrap();
    }
    assert!(
        refusal(&mut teralife(folder.path(), &format!("{start} --checkpoint pipe.pbm"))).contains("must be a file")
    );
}

#[test]
fn a_board_from_standard_input_outlasts_its_gpu() {
    let folder = tempfile::tempdir().unwrap();
    stdout(&mut teralife(folder.path(), "run --size 90 --seed 1 -g 0 -o a.pbm"));
    let mut command = teralife(folder.path(), "run - -g 100 --every 50 --engine gpu --json");
    command.stdin(fs::File::open(folder.path().join("a.pbm")).unwrap()).env("TERALIFE_LOSE_GPU_AT", "50");
    let output = command.output().unwrap();
    assert!(
        output.status.success() && stderr(&output).contains("carrying on from generation 0"),
        "{}",
        stderr(&output)
    );
    let last: serde_json::Value =
        serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap();
    assert_eq!(last["digest"], state(folder.path(), "run a.pbm -g 100")["digest"]);
}
