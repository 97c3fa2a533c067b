//! The real window, under Xvfb.

use std::{io::Write, process::Stdio};

use crate::common::{
    cells_of_rle, json_lines,
    screen::{HEIGHT, KillOnDrop, Screen, WIDTH},
    state, teralife, wait_for,
};

/// The pixel at the middle of a cell, on an empty board `side` cells square. The board is found as the black area of
/// the screen, so the result does not depend on the program's camera code.
pub fn middle_of(screen: &Screen, side: usize, (column, row): (usize, usize)) -> (usize, usize) {
    let measure = || {
        let pixels = screen.pixels();
        let black =
            || (0..WIDTH * HEIGHT).filter(|&index| pixels[index] == 0 && (100..WIDTH - 100).contains(&(index % WIDTH)));
        let (left, right) = (black().map(|index| index % WIDTH).min()?, black().map(|index| index % WIDTH).max()?);
        let (top, bottom) = (black().next()? / WIDTH, black().next_back()? / WIDTH);
        let middle = |start: usize, cell: usize| start + (2 * cell + 1) * (right + 1 - left) / (2 * side);
        (right - left > 400 && (bottom - top).abs_diff(right - left) <= 1)
            .then(|| (middle(left, column), middle(top, row)))
    };
    wait_for("the board to be fitted", || {
        let first = measure();
        std::thread::sleep(std::time::Duration::from_secs(1));
        measure().filter(|&second| Some(second) == first)
    })
}

pub fn wait_for_colour(screen: &Screen, (x, y): (usize, usize), colour: u32) {
    wait_for("a cell to change", || (screen.pixels()[y * WIDTH + x] == colour).then_some(()));
}

#[test]
fn a_click_changes_exactly_the_cell_under_the_pointer_at_any_scale_factor() {
    for (scale, engine) in [("1", "gpu"), ("1.5", "cpu")] {
        let folder = tempfile::tempdir().unwrap();
        let screen = Screen::open(
            folder.path(),
            &format!("--size 40 --soup 0 --engine {engine}"),
            &[("WINIT_X11_SCALE_FACTOR", scale)],
        );
        let (x, y) = middle_of(&screen, 40, (31, 26));
        // The cursor is drawn into the screen, so the pointer moves off the cell after the click.
        screen.xdotool(&format!("mousemove {x} {y} click 1 mousemove 20 400"));
        wait_for_colour(&screen, (x, y), 0xff_ffff);
        assert_eq!(screen.save("a.rle"), "#CXRLE Pos=11,6 Gen=0\nx = 1, y = 1, rule = B3/S23:T40,40\no!\n");
    }
}

#[test]
fn stamping_running_undoing_pasting_and_saving_work_together_and_survive_a_resize() {
    let folder = tempfile::tempdir().unwrap();
    let screen = Screen::open(folder.path(), "--size 40 --soup 0", &[]);
    let ((x, y), (far_x, far_y)) = (middle_of(&screen, 40, (20, 20)), middle_of(&screen, 40, (30, 30)));
    // The library's first entry is the glider.
    screen.xdotool(&format!("key l sleep 1 mousemove 940 140 sleep 0.3 click 1 sleep 0.3 key l sleep 1 mousemove {x} {y} click 1 sleep 0.3 key Escape"));
    let glider = screen.save("a.rle");
    assert!(glider.starts_with("#CXRLE Pos=-1,-1 Gen=0\n") && glider.ends_with("\nbo$2bo$3o!\n"), "{glider}");

    screen.xdotool(&format!(
        "key Return windowsize {0} 1 1 sleep 1 windowsize {0} {WIDTH} {HEIGHT} sleep 1 key Return",
        screen.window
    ));
    screen.save("b.rle");
    let ran = state(folder.path(), "run b.rle -g 0");
    assert!(
        ran["generation"] != 0
            && ran["digest"] == state(folder.path(), &format!("run a.rle -g {}", ran["generation"]))["digest"]
    );

    let mut clipboard = KillOnDrop(
        screen
            .command("xclip")
            .args(["-selection", "clipboard", "-quiet"])
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    clipboard.0.stdin.take().unwrap().write_all(b"x = 3, y = 1, rule = B3/S23\n3o!").unwrap();
    screen.xdotool(&format!(
        "key ctrl+z sleep 0.5 key ctrl+v sleep 1 mousemove {far_x} {far_y} click 1 sleep 0.3 key Escape"
    ));
    assert_eq!(
        cells_of_rle(&screen.save("c.rle")),
        [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2), (10, 11), (11, 11), (12, 11)]
    );

    screen.xdotool("key ctrl+a sleep 0.5 key ctrl+c");
    let pasted = || screen.command("xclip").args(["-o", "-selection", "clipboard"]).output().unwrap().stdout;
    wait_for("the copy", || pasted().starts_with(b"x = 13, y = 12, rule = B3/S23\nbo$").then_some(()));
}

#[test]
fn a_device_destroyed_mid_run_is_replaced_and_the_cells_are_the_same() {
    check_recovers_from("TERALIFE_LOSE_GPU_AT");
}

#[test]
fn a_dropped_submission_is_made_good_on_a_new_device() {
    check_recovers_from("TERALIFE_DROP_GPU_WORK_AT");
}

fn check_recovers_from(fault: &str) {
    let (folder, board) = (tempfile::tempdir().unwrap(), "--size 200 --seed 4");
    let mut screen = Screen::open(folder.path(), &format!("{board} --engine gpu --run"), &[(fault, "10")]);
    // Drivers log failures of their own, so the line must name the adapter.
    let loss = format!("{} failed: ", json_lines(&mut teralife(folder.path(), "devices"))[0]["name"].as_str().unwrap());
    wait_for("the loss", || screen.log().contains(&loss).then_some(()));
    screen.xdotool("sleep 3 key Return sleep 0.5");
    screen.save("a.rle");
    let saved = state(folder.path(), "run a.rle -g 0");
    assert!(saved["generation"].as_u64() >= Some(10));
    assert_eq!(saved["digest"], state(folder.path(), &format!("run {board} -g {}", saved["generation"]))["digest"]);
    screen.xdotool("key ctrl+q");
    assert!(wait_for("the end", || screen.program.0.try_wait().unwrap()).success(), "{}", screen.log());
}
