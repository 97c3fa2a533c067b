//! Kills, full disks, lost devices and hostile text.

use std::{
    fs,
    io::Read,
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use crate::common::{Random, cause, json_lines, refusal, state, stderr, stdout, teralife, wait_for, wrapped};

fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
}

/// Runs 33 generations on from a checkpoint, and compares the result with an uninterrupted run from `start`.
fn check_resumes(folder: &Path, start: &str, checkpoint: &str) {
    let resumed = state(folder, &format!("run {checkpoint} -g 33"));
    let unbroken = state(folder, &format!("run {start} -g {}", resumed["generation"]));
    assert_eq!((&resumed["digest"], &resumed["rule"]), (&unbroken["digest"], &unbroken["rule"]));
}

#[test]
fn a_run_that_is_killed_at_any_moment_resumes_to_the_same_cells() {
    let mut random = Random(7);
    for start in ["--size 1500x1111 --seed 5 --rule HighLife --edges dead", "puffer-train --engine cpu"] {
        let folder = tempfile::tempdir().unwrap();
        for round in 0..5 {
            let from = if round == 0 { start } else { "state --engine cpu" };
            let mut child = teralife(
                folder.path(),
                &format!("run {from} -g 2^50 --every 64 --checkpoint state --checkpoint-every 1ms"),
            );
            let mut child = child.stdout(Stdio::null()).spawn().unwrap();
            wait_for("a checkpoint", || folder.path().join("state").exists().then_some(()));
            std::thread::sleep(Duration::from_millis(random.below(200)));
            // A run that had already failed would leave the previous round's checkpoint, which resumes.
            assert_eq!(child.kill().and_then(|()| child.wait()).unwrap().signal(), Some(9), "{from}");
            check_resumes(folder.path(), start, "state");
        }
    }
}

#[test]
fn ctrl_c_and_sigterm_save_and_say_how_far_the_run_got() {
    for (signal, option) in [("-INT", "-o"), ("-TERM", "--checkpoint")] {
        let (folder, start) = (tempfile::tempdir().unwrap(), "--size 700 --seed 3");
        let mut child = teralife(folder.path(), &format!("run {start} -g 2^50 --every 1000 {option} a.rle"));
        let mut child = child.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        stdout(Command::new("kill").args([signal, &child.id().to_string()]));
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(
            stderr(&output)
                .contains(&format!("stopped at generation {},", state(folder.path(), "run a.rle -g 0")["generation"]))
        );
        check_resumes(folder.path(), start, "a.rle");
    }
}

#[test]
fn a_write_that_fails_midway_leaves_the_old_file_and_nothing_else() {
    for name in ["a.rle", "a.pbm.gz", "a.mc"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "the old file").unwrap();
        let command = teralife(folder.path(), &format!("run --size 2000 --seed 1 -g 0 -o {name}"));
        let message = refusal(&mut wrapped(&command, &["sh", "-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "-"]));
        assert!(message.contains("cannot write"), "{message}");
        assert_eq!(
            (names_in(folder.path()), fs::read_to_string(folder.path().join(name)).unwrap()),
            (vec![name.to_owned()], "the old file".to_owned())
        );
    }
}

#[test]
fn a_long_run_that_ends_too_large_for_its_format_is_kept_in_another() {
    let (folder, run) = (tempfile::tempdir().unwrap(), "run gosper-glider-gun -g 100000 --json -o a.cells");
    let temporary = tempfile::tempdir().unwrap();
    assert!(refusal(teralife(folder.path(), run).env("TMPDIR", temporary.path())).contains("too large for a .cells"));
    assert_eq!((names_in(folder.path()).len(), names_in(temporary.path()).len()), (0, 1));
    // The progress reports fill the pipe, so the run lasts for as long as the pipe goes unread.
    let mut command = teralife(folder.path(), &format!("{run} --every 100 --engine hashlife"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    std::thread::sleep(Duration::from_secs(5));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(2) && stderr(&output).contains("saved in a.cells.mc"), "{}", stderr(&output));
    check_resumes(folder.path(), "gosper-glider-gun", "a.cells.mc");
}

#[test]
fn a_pattern_too_wide_for_a_tree_in_its_budget_is_kept_in_another_format() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, mut random) = (folder.path(), Random(1));
    let row: String = (0..600_000).map(|_| ['b', 'o'][random.below(2) as usize]).collect();
    fs::write(folder.join("wide.rle"), format!("x = 0, y = 0, rule = B2/S\n{row}!")).unwrap();
    let mut command = teralife(folder, "run wide.rle -g 2000 --engine cpu --memory 25M --checkpoint grown");
    let said = refusal(command.env("TMPDIR", folder));
    let saved = said.lines().find_map(|line| line.split_once("saved in ")).unwrap_or_else(|| panic!("{said}")).1;
    assert!(saved.ends_with(".rle"), "{said}");
    check_resumes(folder, "wide.rle --engine cpu", &format!("{saved} --engine cpu"));
}

#[test]
fn the_default_budget_keeps_under_a_limit_on_addresses() {
    let (folder, start) = (tempfile::tempdir().unwrap(), "--size unbounded --soup .4 --seed 1 --rule B2/S");
    let command = teralife(folder.path(), &format!("run {start} -g 1e6 --threads 2 -o grown.mc"));
    let said = refusal(&mut wrapped(&command, &["sh", "-c", "ulimit -v 220000; exec \"$@\"", "-"]));
    assert!(said.contains("saved in grown.mc") && cause(&said).contains("budget"), "{said}");
    check_resumes(folder.path(), &format!("{start} --engine cpu"), "grown.mc --engine cpu");
}

#[test]
fn an_unwritable_path_is_found_before_an_endless_run() {
    let folder = tempfile::tempdir().unwrap();
    for option in ["-o", "--checkpoint"] {
        assert!(
            refusal(&mut teralife(folder.path(), &format!("run -g 2^100 {option} missing/a.pbm")))
                .contains("cannot write")
        );
    }
}

#[test]
fn a_pbm_that_is_changed_or_cut_short_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    stdout(&mut teralife(folder.path(), "run --size 64 --seed 1 -g 0 -o a.pbm"));
    let mut bytes = fs::read(folder.path().join("a.pbm")).unwrap();
    *bytes.last_mut().unwrap() ^= 4;
    for (bytes, reason) in [(&bytes[..], "digest"), (&bytes[..bytes.len() - 1], "cut short")] {
        fs::write(folder.path().join("a.pbm"), bytes).unwrap();
        assert!(cause(&refusal(&mut teralife(folder.path(), "run a.pbm -g 1"))).contains(reason));
    }
}

#[test]
fn a_changed_rule_grid_or_generation_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.pbm", "a.mc"] {
        stdout(&mut teralife(folder.path(), &format!("run --size 64 --seed 1 -g 77 -o {name}")));
        let whole = fs::read(folder.path().join(name)).unwrap();
        for (old, new) in [("B3/S23", "B3/S27"), (":T64", ":P64"), (" 77\n", " 78\n")] {
            let at = whole.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
            fs::write(folder.path().join("b"), [&whole[..at], new.as_bytes(), &whole[at + old.len()..]].concat())
                .unwrap();
            assert!(refusal(&mut teralife(folder.path(), "run b -g 1")).contains("does not match"), "{name} {new}");
        }
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in ["run --seed 1 -g 0 -o -", "run --size 9 --seed 1 -g 2^50 --every 1 --json"] {
        let mut child =
            teralife(folder.path(), arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()));
    }
}

#[test]
fn a_device_destroyed_mid_run_is_replaced_or_else_the_checkpoint_is_left_whole() {
    check_recovers_from("TERALIFE_LOSE_GPU_AT");
}

#[test]
fn a_submission_that_is_dropped_and_reported_done_counts_as_a_lost_device() {
    check_recovers_from("TERALIFE_DROP_GPU_WORK_AT");
}

fn check_recovers_from(fault: &str) {
    let (folder, start) = (tempfile::tempdir().unwrap(), "--size 300x200 --seed 9");
    let run = |extra: &str, losses: &str| {
        let mut command = teralife(folder.path(), &format!("run {start} -g 400 --every 100 --engine gpu {extra}"));
        command.env(fault, losses);
        command
    };
    let digests = |lines: Vec<serde_json::Value>| lines.iter().map(|line| line["digest"].clone()).collect::<Vec<_>>();
    let (unbroken, checkpoint) = (digests(json_lines(&mut run("", ""))), "--checkpoint a.pbm --checkpoint-every 0s");
    assert!(stderr(&run("", "200").output().unwrap()).contains("carrying on from generation 0"));
    assert_eq!(digests(json_lines(&mut run("", "200"))), unbroken);
    let said = stderr(&run(checkpoint, "100,300").output().unwrap());
    assert!([100, 300].iter().all(|from| said.contains(&format!("carrying on from generation {from} "))), "{said}");
    assert_eq!(digests(json_lines(&mut run(checkpoint, "100,300"))), unbroken);
    assert!(cause(&refusal(&mut run(checkpoint, "200,200,200,200"))).contains("failed"));
    assert_eq!(state(folder.path(), "run a.pbm -g 0")["digest"], unbroken[1]);
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal_or_escape_its_comment() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.rle"), "#N \x1b[2J\"name\\\n#C one\u{2028}5o$\u{85}5o!\x07\nx = 1, y = 1\no!")
        .unwrap();
    fs::write(folder.path().join("b.rle"), "x = 1, y = 1, rule = \x1b]0;title\x07\no!").unwrap();
    let shown =
        stdout(&mut teralife(folder.path(), "info a.rle")) + &refusal(&mut teralife(folder.path(), "info b.rle"));
    assert!(shown.contains("[2J\"name\\") && shown.contains("]0;title"), "{shown:?}");
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    for name in ["c.rle", "c.mc", "c.pbm", "c.cells"] {
        stdout(&mut teralife(folder.path(), &format!("run a.rle -g 0 -o {name}")));
        let facts = state(folder.path(), &format!("info {name}"));
        assert!(facts["population"] == 1 && facts["name"] == "[2J\"name\\", "{facts}");
    }
}
