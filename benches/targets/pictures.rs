//! The memory that the activity theme and a long film take.

use crate::harness::Harness;

pub fn memory(harness: &mut Harness) {
    let mut compare = |what: &str, render: &str, options: [&str; 2], most: f64| {
        let peak = |option: &str| harness.seconds_and_peak(&harness.teralife(&format!("render {render} {option}"))).1;
        let [first, second] = options.map(peak);
        harness.at_most(what, second / first, most, format!("{:.0} MB against {:.0} MB", second / 1e6, first / 1e6));
    };
    for engine in ["cpu", "gpu"] {
        let soup = format!("--size 65536 --seed 1 -g 2 --engine {engine} --pixels 256 -o soup.png");
        compare(&format!("peak at 65536², activity against classic, {engine}"), &soup, ["", "--theme activity"], 1.05);
    }
    let film = "glider --follow --theme activity --pixels 640x360 -o glider.mp4";
    compare("peak of a film of 3,000 frames, against 100", film, ["--frames 100", "--frames 3000"], 1.1);
}
