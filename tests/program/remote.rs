//! `--remote` and `serve`, as separate processes.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command, time::Duration};

use crate::common::{Random, refusal, screen::Screen, state, stdout, teralife, wait_for};
use crate::window::{middle_of, wait_for_colour};

const PROGRAM: &str = env!("CARGO_BIN_EXE_teralife");

fn write_script(folder: &Path, name: &str, text: &str) {
    fs::write(folder.join(name), format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// The far end has folders of its own, and leaves its process's number and its arguments in files.
fn open_far(folder: &Path, board: &str) -> Screen {
    fs::create_dir_all(folder.join("far")).unwrap();
    write_script(folder, "carrier", "cd far; echo $$ >pid; echo \"$@\" >arguments; TERALIFE_HOME=home exec \"$@\"");
    Screen::open(folder, &format!("--remote ./carrier --remote-program {PROGRAM} {board}"), &[])
}

fn kill_far_end(folder: &Path, signal: &str) {
    stdout(Command::new("kill").args([signal, fs::read_to_string(folder.join("far/pid")).unwrap().trim()]));
}

/// The far end's autosave, and the generation in its note.
fn autosave(folder: &Path) -> Option<(String, u64)> {
    let mut files = fs::read_dir(folder.join("far/home/autosave-1")).ok()?.map(|file| file.unwrap().path());
    let board = files.find(|path| path.extension().is_some_and(|end| end == "board"))?;
    let generation = fs::read_to_string(board.with_extension("lock")).ok()?.split(' ').next()?.parse().ok()?;
    Some((board.to_str()?.to_owned(), generation))
}

#[test]
fn through_env_a_click_changes_its_cell_and_the_file_is_saved_here() {
    let folder = tempfile::tempdir().unwrap();
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut screen = Screen::open(folder.path(), "--remote env --size 40 --soup 0", &[("PATH", &path)]);
    let (x, y) = middle_of(&screen, 40, (31, 26));
    screen.xdotool(&format!("mousemove {x} {y} click 1 mousemove 20 400"));
    wait_for_colour(&screen, (x, y), 0xff_ffff);
    assert_eq!(screen.save("a.rle"), "#CXRLE Pos=11,6 Gen=0\nx = 1, y = 1, rule = B3/S23:T40,40\no!\n");
    screen.xdotool("sleep 0.5 key ctrl+q");
    assert!(wait_for("the end", || screen.program.0.try_wait().unwrap()).success(), "{}", screen.log());
    let autosaves = || fs::read_dir(folder.path().join("home/autosave-1")).unwrap().count();
    wait_for("the far end to delete its autosave", || (autosaves() == 0).then_some(()));
}

#[test]
fn killing_either_end_at_seeded_moments_loses_no_generation_that_was_shown() {
    let mut random = Random(7);
    for (end, signal) in [("far", "-KILL"), ("near", "-KILL"), ("far", "-HUP"), ("near", "-INT"), ("far", "-KILL")] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        stdout(&mut teralife(folder, "run --size 300 --seed 5 -g 0 -o first.rle"));
        let screen = open_far(folder, "first.rle --engine cpu --run");
        assert_eq!(fs::read_to_string(folder.join("far/arguments")).unwrap(), format!("{PROGRAM} serve\n"));
        wait_for("the first autosave", || autosave(folder));
        std::thread::sleep(Duration::from_millis(random.below(2500)));
        // The offer to reconnect covers this.
        let corner = |screen: &Screen| screen.row_of_pixels(12..13, 60);
        let bare = corner(&screen);
        let (_, before) = wait_for("the note", || autosave(folder));
        if end == "far" {
            kill_far_end(folder, signal);
        } else {
            stdout(Command::new("kill").args([signal, &screen.program.0.id().to_string()]));
        }
        let is_free =
            |board: String| fs::File::open(Path::new(&board).with_extension("lock")).unwrap().try_lock().is_ok();
        wait_for("the far end to end", || autosave(folder).is_some_and(|(board, _)| is_free(board)).then_some(()));
        let (board, kept) = autosave(folder).unwrap();

        let restored = if end == "far" {
            wait_for("the offer to reconnect", || (corner(&screen) != bare).then_some(()));
            screen.xdotool("key Return");
            // The notice that it is restored comes and goes in the offer's place.
            wait_for("the messages to go", || (corner(&screen) == bare).then_some(()));
            screen.save("a.rle");
            state(folder, "run a.rle -g 0")
        } else {
            // The far end had time to save. This is the file that the next window is offered.
            state(folder, &format!("run {board} -g 0"))
        };
        assert_eq!(restored["generation"], kept);
        assert!(kept >= before && before > 0, "{end} {signal}: {kept} {before}");
        assert_eq!(restored["digest"], state(folder, &format!("run first.rle -g {kept}"))["digest"]);
    }
}

#[test]
fn a_far_end_that_cannot_start_says_why_before_any_window_opens() {
    let folder = tempfile::tempdir().unwrap();
    for (script, arguments, words) in [
        ("exec no-such-program", "", "not found on the far machine: ./carrier: 2: exec: no-such-program: not found"),
        ("echo Welcome to gpubox; exec \"$@\"", "", "\"Welcome to gpubox\" came down the pipe"),
        ("echo teralife-link 999 9.0.0; cat", "", "Teralife 9.0.0, with version 999 of the protocol"),
        ("echo 'Permission denied (publickey).' >&2; exit 255", "", "before Teralife answered: Permission denied"),
        ("echo teralife-link 1 0.1.0; yes", "", "sent a bad message"),
        ("exec \"$@\"", "--rule B9", "B9"),
        ("exec \"$@\"", "--size 4 gosper-glider-gun", "--size"),
        ("exec \"$@\"", "--size 100000 --memory 10M", "--memory"),
        ("exec \"$@\"", "--simd mmx", "on the far machine: the processor has"),
        ("exec \"$@\" </dev/null", "", "nothing came on standard input"),
        ("exec script -qec \"$*\" /dev/null", "", "goes through a terminal"),
        ("exec \"$@\"", "no-such.rle", "no file or built-in pattern called no-such.rle"),
    ] {
        write_script(folder.path(), "carrier", script);
        let arguments = format!("--remote ./carrier --remote-program {PROGRAM} {arguments}");
        let output = teralife(folder.path(), &arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains("error: ") && said.contains(words),
            "{script}: {said}"
        );
    }
    assert!(refusal(&mut teralife(folder.path(), "--remote no-such-ssh")).contains("no program called no-such-ssh"));
    assert!(
        refusal(
            teralife(folder.path(), "serve")
                .stdin(fs::File::open(PROGRAM).unwrap())
                .stdout(std::process::Stdio::null())
        )
        .contains("greeting")
    );
}
