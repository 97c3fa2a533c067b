//! The window's frame times under Xvfb, read from the program's log.

use std::time::{Duration, Instant};

use crate::{
    common::{screen::Screen, wait_for},
    harness::{Harness, best},
};

/// Each frame's microseconds and generation.
fn frames_of(screen: &Screen) -> Vec<(f64, f64)> {
    let frame = |line: &str| {
        let (time, generation) = line.split_once("frames] ")?.1.split_once(" µs, generation ")?;
        Some((time.parse().ok()?, generation.parse().ok()?))
    };
    screen.log().lines().filter_map(frame).collect()
}

/// Opens the window with the whole board in view.
pub fn open(harness: &Harness, board: &str, theme: &str, at_full_speed: bool) -> Screen {
    let home = harness.folder().join("home");
    // An autosave that the last window left would put a question over this one.
    std::fs::remove_dir_all(home.join("autosave-1")).ok();
    std::fs::create_dir_all(&home).unwrap();
    std::fs::write(home.join("settings.json"), format!(r#"{{"theme": "{theme}", "eraser_size": 256}}"#)).unwrap();
    // A software adapter draws on every core, unless it is told to leave one to a single-thread engine.
    let drawing = board.contains("--threads 1").then_some(("LP_NUM_THREADS", "0"));
    let variables: Vec<(&str, &str)> = drawing.into_iter().chain([("RUST_LOG", "teralife::frames=trace")]).collect();
    let screen = Screen::open(harness.folder(), &format!("--seed 1 --no-sleep {board}"), &variables);
    if at_full_speed {
        screen.xdotool(&format!("key {} Return", "plus ".repeat(9)));
        wait_for("the board to run", || frames_of(&screen).last().filter(|frame| frame.1 >= 32.0).map(drop));
    }
    screen
}

/// The 95th percentile of frame times, in milliseconds, while a drag with the right button pans to and fro.
fn panning(harness: &Harness, board: &str, at_full_speed: bool) -> f64 {
    let screen = open(harness, board, "activity", at_full_speed);
    screen.xdotool("sleep 1 mousemove 500 400 mousedown 3");
    let before = frames_of(&screen).len();
    screen.xdotool(
        &(0..400)
            .map(|step: i32| format!("mousemove {} 400 sleep 0.02 ", 400 + 4 * (step % 100 - 50).abs()))
            .collect::<String>(),
    );
    let mut times: Vec<f64> = frames_of(&screen)[before..].iter().map(|frame| frame.0 / 1e3).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() * 95 / 100]
}

/// The window's generations a second at full speed, from one new picture to another at least ten seconds later.
pub fn rate(harness: &Harness, board: &str, theme: &str) -> f64 {
    let screen = open(harness, board, theme, true);
    let next_picture = || {
        let generation = || frames_of(&screen).last().unwrap().1;
        let before = generation();
        wait_for("a new picture", || Some((Instant::now(), generation())).filter(|&(_, now)| now > before))
    };
    let (began, first) = next_picture();
    std::thread::sleep(Duration::from_secs(10));
    let (ended, last) = next_picture();
    (last - first) / (ended - began).as_secs_f64()
}

/// The window's generations a second divided by a headless run's, and both rates as text.
fn rate_against_headless(harness: &Harness, engine: &str, generations: u32) -> (f64, String) {
    let board = format!("--size 16384 {engine}");
    let headless = f64::from(generations) / harness.stepping_seconds(&format!("{board} --no-sleep -g {generations}"));
    let shown = rate(harness, &board, "activity");
    (shown / headless, format!("{shown:.0} against {headless:.0} generations/s"))
}

pub fn frames(harness: &mut Harness) {
    let paused = panning(harness, "--size 256", false);
    for board in ["--size 65536 --engine cpu", "--size 32768 --engine gpu"] {
        let running = panning(harness, board, true);
        harness.at_most(
            &format!("frame time panning {board}, against paused"),
            running / paused,
            3.0,
            format!("{running:.1} ms against {paused:.1} ms"),
        );
    }
    let (ratio, detail) = rate_against_headless(harness, "--engine cpu --threads 1", 2048);
    harness.at_least("rate kept at 16384², one CPU thread with a core to itself", ratio, 0.7, detail);
    for (engine, generations) in [("--engine cpu", 2048), ("--engine gpu", 256)] {
        let (ratio, detail) = rate_against_headless(harness, engine, generations);
        harness.report(&format!("rate kept at 16384², {engine} on all cores"), ratio, detail);
    }
}

pub fn activity(harness: &mut Harness) {
    for engine in ["cpu", "gpu"] {
        let seconds_a_generation =
            |theme: &str| rate(harness, &format!("--size 16384 --engine {engine}"), theme).recip();
        let [plain, activity] =
            best(3, [&|| seconds_a_generation("classic"), &|| seconds_a_generation("activity")]).map(f64::recip);
        let detail = format!("{activity:.0} against {plain:.0} generations/s");
        harness.at_least(&format!("activity theme against classic at 16384², {engine}"), activity / plain, 0.9, detail);
    }
}
