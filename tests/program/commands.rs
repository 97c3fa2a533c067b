//! Each subcommand's output and refusals.

use std::{fs, process::Stdio};

use serde_json::json;

use crate::common::{cause, json_lines, refusal, state, stderr, stdout, teralife};

#[test]
fn run_reports_every_n_generations_and_ends_with_the_final_state() {
    let folder = tempfile::tempdir().unwrap();
    let lines = json_lines(&mut teralife(folder.path(), "run r-pentomino -g 1103 --every 500"));
    assert_eq!(lines.iter().map(|line| line["generation"].clone()).collect::<Vec<_>>(), [500, 1000, 1103]);
    assert_eq!(lines[2]["bounds"], json!({"x": -240, "y": -258, "width": 501, "height": 525}));
    assert_eq!(state(folder.path(), "run diehard -g 130")["bounds"], json!(null));
}

#[test]
fn a_pattern_passes_through_a_pipe_with_the_summary_on_standard_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut first =
        teralife(folder.path(), "run xq4_153 -g 4 -o -").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let second = teralife(folder.path(), "run - -g 4 -o -").stdin(first.stdout.take().unwrap()).output().unwrap();
    assert!(first.wait().unwrap().success() && stderr(&second).contains("population  5\n"));
    assert_eq!(
        String::from_utf8(second.stdout).unwrap(),
        "#CXRLE Pos=2,-2 Gen=8\n#N xq4_153\nx = 3, y = 3, rule = B3/S23\n3o$2bo$bo!\n"
    );
}

#[test]
fn a_fresh_seed_is_reported_and_gives_the_same_soup_again() {
    let folder = tempfile::tempdir().unwrap();
    let first = state(folder.path(), "run --size 99x70 --soup 30% -g 5");
    assert_eq!(
        state(folder.path(), &format!("run --size 99x70 --soup 0.3 -g 5 --engine gpu --seed {}", first["seed"]))["digest"],
        first["digest"]
    );
}

#[test]
fn verify_passes_every_engine_on_an_awkward_board() {
    let folder = tempfile::tempdir().unwrap();
    for board in ["--size 225x33 --engine gpu", "--size 961x1 --edges dead --engine cpu", "acorn --engine hashlife"] {
        let verdict = state(folder.path(), &format!("verify {board} -g 150 --seed 1"));
        let engine = board.rsplit(' ').next().unwrap();
        assert!(verdict["agrees"] == true && verdict["generation"] == 150 && verdict["engine"] == engine, "{verdict}");
    }
}

#[test]
fn bench_gives_a_line_for_each_engine_and_says_when_the_gpu_is_software() {
    let folder = tempfile::tempdir().unwrap();
    let lines = json_lines(&mut teralife(folder.path(), "bench --size 300x200 -g 40 --threads 2"));
    assert_eq!(lines.iter().map(|line| line["engine"].clone()).collect::<Vec<_>>(), ["reference", "cpu", "cpu", "gpu"]);
    assert!(lines[0]["digest"].is_string());
    assert!(lines.iter().all(|line| line["digest"] == lines[0]["digest"]
        && line["width"] == 300
        && line["cells_per_second"].as_f64() > Some(0.0)));
    let table = teralife(folder.path(), "bench --size 64 -g 1 --engine gpu").output().unwrap();
    assert!(table.status.success(), "{}", stderr(&table));
    // The word "software" alone would also match the adapter's name.
    assert_eq!(
        stderr(&table).contains("is a software one that runs on the CPU"),
        json_lines(&mut teralife(folder.path(), "devices"))[0]["software"] == true
    );
}

#[test]
fn info_identifies_a_pattern_and_lists_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let facts = state(folder.path(), "info weekender");
    assert_eq!(
        (&facts["kind"], &facts["period"], &facts["speed"]),
        (&json!("spaceship"), &json!(7), &json!("2c/7 orthogonal"))
    );
    assert!(json_lines(&mut teralife(folder.path(), "info")).len() >= 40);
    let [told, run] =
        ["info", "run -g 0"].map(|verb| state(folder.path(), &format!("{verb} glider --size 16 --soup 0.3 --seed 1")));
    assert_eq!([&told["population"], &told["digest"]], [&run["population"], &run["digest"]]);
}

#[test]
fn pictures_are_rendered_with_no_adapter_and_a_named_gpu_is_then_refused() {
    let folder = tempfile::tempdir().unwrap();
    let without_gpu = |arguments: &str| {
        let mut command = teralife(folder.path(), arguments);
        command.env("WGPU_BACKEND", "noop");
        command
    };
    assert!(refusal(&mut without_gpu("run glider -g 1 --engine gpu")).contains("no GPU adapter"));
    stdout(&mut without_gpu("render glider --size 8 -g 0 -o a.png --pixels 32"));
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(fs::read(folder.path().join("a.png")).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; 32 * 32];
    reader.next_frame(&mut pixels).unwrap();
    assert_eq!((pixels.iter().filter(|&&index| index == 255).count(), pixels[12 * 32 + 16]), (5 * 16, 255));

    for length in ["-g 12", "--frames 13"] {
        stdout(&mut without_gpu(&format!("render glider {length} -o a.gif")));
        let file = fs::File::open(folder.path().join("a.gif")).unwrap();
        assert_eq!(gif::DecodeOptions::new().read_info(file).unwrap().into_iter().count(), 13);
    }
}

#[test]
fn bad_options_are_refused_with_the_cause_and_the_way_out() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, reason, words) in [
        ("run --size 300000 --memory 1G -g 1", "the budget is 1.0 GiB", "the largest square that fits is"),
        ("run --size 0 -g 1", "0×0", "from 1"),
        ("run --soup 30 -g 1", "between 0 and 1", "30%"),
        ("run glider --edges dead -g 1", "has no edges", "--size"),
        ("run gosper -g 1", "no file or built-in pattern", "did you mean gosper-glider-gun"),
        ("run glider -g 1 -o a.txt", "which format", ".rle"),
        ("run glider -g 2^40 --size 9 --engine hashlife", "not on a bounded board", "bounded"),
        ("run glider -g 1 --rule B0/S1 --engine hashlife", "HashLife cannot run", "B0"),
        ("run gosper-glider-gun -g 2^40 -o a.rle", "too large for a .rle", ".mc"),
        ("run --engine gpu --adapter abacus -g 1", "no usable adapter", "abacus"),
        ("run glider -g 1 --simd mmx", "but no mmx", "portable"),
        ("glider", "window", "window"),
    ] {
        let message = refusal(teralife(folder.path(), arguments).env("TMPDIR", folder.path()));
        // Lines before the error do not count: one of them names the .mc file that a result was saved in.
        let error = &message[message.find(cause(&message)).unwrap()..];
        assert!(cause(error).contains(reason) && error.contains(words), "{arguments}: {message}");
    }
}

#[test]
fn a_gpu_run_with_no_desktop_session_prints_nothing_on_standard_error() {
    let folder = tempfile::tempdir().unwrap();
    let output =
        teralife(folder.path(), "run glider -g 4 --engine gpu").env_remove("XDG_RUNTIME_DIR").output().unwrap();
    assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()));
}
