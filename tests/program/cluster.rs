//! `run --mpi`, on loopback alone.

use std::{fs, process::Stdio};

use crate::common::{json_lines, mpirun, state, stderr, stdout, teralife, wait_for};

#[test]
fn any_number_of_ranks_gives_the_cells_of_one_process() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (board, engine, name) in [
        ("--size 1001x703 --seed 1", "cpu", "a.pbm"),
        ("--size 225x131 --edges dead --seed 2 --rule B017/S1", "gpu", "a.pbm"),
        ("--size 70x7 --seed 3 --rule HighLife", "cpu", "a.rle"),
        ("gosper-glider-gun --size 61x43 --edges dead", "auto", "a.mc.gz"),
    ] {
        let alone = json_lines(&mut teralife(folder, &format!("run {board} -g 301 --every 200 -o alone-{name}")));
        assert!(alone.len() == 2 && alone.iter().all(|line| line["digest"].is_string()), "{board}: {alone:?}");
        for ranks in [1, 2, 3, 5] {
            let together = json_lines(&mut mpirun(
                folder,
                ranks,
                &format!("run --mpi {board} --engine {engine} -g 301 --every 200 -o {name}"),
            ));
            let facts = |lines: &[serde_json::Value]| {
                lines
                    .iter()
                    .map(|line| ["generation", "population", "bounds", "rule", "digest"].map(|key| line[key].clone()))
                    .collect::<Vec<_>>()
            };
            assert_eq!(facts(&together), facts(&alone), "{board} on {ranks}");
            assert!(
                fs::read(folder.join(name)).unwrap() == fs::read(folder.join(format!("alone-{name}"))).unwrap(),
                "{board} on {ranks}"
            );
            // Otherwise this file would pass for the next job's.
            fs::remove_file(folder.join(name)).unwrap();
        }
    }
}

#[test]
fn after_a_rank_is_killed_the_run_resumes_on_another_count_to_the_same_cells() {
    let (folder, board) = (tempfile::tempdir().unwrap(), "--size 777x901 --seed 4");
    let folder = folder.path();
    let mut job = mpirun(folder, 3, &format!("run --mpi {board} -g 2^50 --checkpoint a.pbm --checkpoint-every 10ms"));
    let mut job = job.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_for("a checkpoint", || folder.join("a.pbm").exists().then_some(()));
    let ranks = stdout(std::process::Command::new("pgrep").args(["-P", &job.id().to_string()]));
    stdout(std::process::Command::new("kill").args(["-KILL", ranks.lines().nth(1).unwrap()]));
    assert!(!job.wait().unwrap().success());

    let resumed = json_lines(&mut mpirun(folder, 2, "run --mpi a.pbm -g 150")).pop().unwrap();
    assert_eq!(resumed["digest"], state(folder, "run a.pbm -g 150")["digest"]);
    assert_eq!(resumed["digest"], state(folder, &format!("run {board} -g {}", resumed["generation"]))["digest"]);
}

#[test]
fn an_error_ends_the_job_with_one_message() {
    let folder = tempfile::tempdir().unwrap();
    stdout(&mut teralife(folder.path(), "run --size 64 --seed 1 -g 0 -o a.pbm"));
    let mut bytes = fs::read(folder.path().join("a.pbm")).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(folder.path().join("a.pbm"), bytes).unwrap();
    // With dead edges only the middle rank has two sets of ghost rows, so only that rank exceeds the 80K budget.
    for (arguments, cause) in [
        ("a.pbm", "digest"),
        ("glider", "bounded"),
        ("/dev/stdin", "only one rank can read"),
        ("--size 64 -o missing/a.rle", "missing/a.rle"),
        ("--size 1024x384 --edges dead --memory 80K", "rank 1: a 1024×384 board"),
    ] {
        let output = mpirun(folder.path(), 3, &format!("run --mpi {arguments} -g 1")).output().unwrap();
        let errors: Vec<String> =
            stderr(&output).lines().filter(|line| line.starts_with("error:")).map(str::to_owned).collect();
        assert!(
            output.status.code() == Some(2) && errors.len() == 1 && errors[0].contains(cause),
            "{arguments}: {}",
            stderr(&output)
        );
    }
}

#[test]
fn further_rules_and_grids_are_refused_by_name_before_the_run() {
    let folder = tempfile::tempdir().unwrap();
    for (rule, name) in
        [("345/2/4:T64", "345/2/4"), ("Bosco:T64", "R5,C0"), ("B3/S23:K64", "Klein"), ("B3/S23:T0,64", "tube")]
    {
        let output =
            mpirun(folder.path(), 2, &format!("run --mpi --rule {rule} --seed 1 -g 1 -o a.rle")).output().unwrap();
        let is_named = stderr(&output).lines().any(|line| line.contains("a cluster runs only") && line.contains(name));
        assert!(is_named && !output.status.success() && !folder.path().join("a.rle").exists(), "{}", stderr(&output));
    }
}
