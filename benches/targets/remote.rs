//! The window with its board beyond a link that adds 100 ms and allows 10 Mbit/s, against one with its own board.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use crate::common::screen::Screen;
use crate::harness::{Harness, best};
use crate::{relay, window};

const BOARD: &str = "--size 16384 --engine cpu";

/// The flags that put the board beyond the relay.
fn through_relay(harness: &Harness) -> String {
    let (script, own) = (harness.folder().join("relay"), std::env::current_exe().unwrap());
    // Each far end has a data folder of its own, or it would offer the autosave of the one before.
    let text = format!("#!/bin/sh\nTERALIFE_HOME=far-$$ exec '{}' --relay \"$@\"\n", own.display());
    std::fs::write(&script, text).unwrap();
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    format!("--remote ./relay --remote-program {}", env!("CARGO_BIN_EXE_teralife"))
}

/// The milliseconds from each of 30 clicks of the eraser until the screen is black there, in rising order. The echo of
/// a stroke only dims the cells. The times include starting `xdotool`.
fn clicks(screen: &Screen) -> Vec<f64> {
    screen.xdotool("key e sleep 2");
    let click = |index: usize| {
        let (x, y) = (400 + 70 * (index % 6), 220 + 70 * (index / 6));
        let is_black = || (y - 2..y + 3).all(|y| screen.row_of_pixels(x - 2..x + 3, y).iter().all(|&pixel| pixel == 0));
        screen.xdotool(&format!("mousemove {x} {y} sleep 0.{}", 30 + index * 7 % 23));
        let began = Instant::now();
        // The pointer is drawn into the screen, so it moves away.
        screen.xdotool("click --delay 0 1 mousemove 20 400");
        while !is_black() {
            assert!(began.elapsed() < Duration::from_secs(20), "a click was never shown");
            std::thread::sleep(Duration::from_millis(2));
        }
        began.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..30).map(click).collect();
    times.sort_by(f64::total_cmp);
    times
}

pub fn slow_link(harness: &mut Harness) {
    let remote = format!("{BOARD} {}", through_relay(harness));
    let seconds_a_generation = |board: &str| window::rate(harness, board, "activity").recip();
    let [own, far] = best(3, [&|| seconds_a_generation(BOARD), &|| seconds_a_generation(&remote)]).map(f64::recip);
    let detail = format!("{far:.0} against {own:.0} generations/s");
    harness.at_least("rate of a 16384² soup through the relay, against local", far / own, 0.9, detail);

    let allowed = (relay::ROUND_TRIP + Duration::from_millis(150)).as_secs_f64() * 1e3;
    // Eight times closer, the raster fills the screen, and a whole frame takes longer than is allowed for a click.
    for (view, keys, is_running) in [
        ("paused", "", false),
        ("running, whole board", "", true),
        ("running, zoomed in", "key --repeat 3 bracketright", true),
    ] {
        let [own, times] = [BOARD, &remote].map(|board| {
            let screen = window::open(harness, board, "classic", is_running);
            screen.xdotool(&format!("sleep 1 mousemove 600 400 {keys}"));
            clicks(&screen)
        });
        let [median, most, worst] = [times[15], times[26], times[29]];
        let detail = format!(
            "nine in ten within {most:.0} ms; median {median:.0}, worst {worst:.0}; local median {:.0}",
            own[15]
        );
        harness.at_most(&format!("click on screen, against 250 ms: {view}"), most / allowed, 1.0, detail);
    }
}
