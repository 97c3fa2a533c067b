//! The peak memory of jobs that need about as much as their budget, or more.

use std::fs;

use crate::{
    common::{screen::Screen, stderr, stdout, wrapped},
    harness::Harness,
};

/// Each job's arguments and its budget in MiB. A job may finish or be refused, but must keep to its budget either way.
const JOBS: [(&str, u32); 12] = [
    ("run row.rle -g 1", 64),
    ("run - -g 1", 150),
    ("run - -g 1 --engine gpu", 300),
    ("run big.pbm -g 1 --size unbounded --engine hashlife", 230),
    ("run soup.rle -g 1", 40),
    ("run soup.rle -g 1 --engine cpu -o soup.mc", 64),
    ("run pairs.txt -g 1", 24),
    ("run --size 8192 --seed 2 -g 600 --threads 1 -o long.mc", 22),
    ("run --size unbounded --soup .4 --seed 2 --rule B2/S --engine cpu -g 1e6 --checkpoint grown", 24),
    ("run --size unbounded --soup .4 --seed 2 --rule B2/S -g 1e6 --checkpoint grown", 60),
    ("run --size unbounded --soup .4 --seed 2 --rule B2/S --engine hashlife -g 1000 -o grown.rle", 60),
    ("render --size 8192 --seed 1 -g 2 --pixels 4096 -o a.gif", 100),
];

pub fn peaks(harness: &mut Harness) {
    let folder = harness.folder().to_owned();
    fs::write(folder.join("row.rle"), "50000000o!").unwrap();
    fs::write(folder.join("pairs.txt"), (2..4_000_000).map(|x| format!("{x} {}\n", x % 999)).collect::<String>())
        .unwrap();
    stdout(&mut harness.teralife("run --size 24000 --seed 1 -g 0 -o big.pbm"));
    stdout(&mut harness.teralife("run --size 12000 --seed 1 -g 0 -o soup.rle"));
    for (job, budget) in JOBS {
        let command = harness.teralife(&format!("{job} --memory {budget}M"));
        let mut timed = wrapped(&command, &["time", "--quiet", "-f", "%M", "-o", "peak"]);
        let output = timed.stdin(fs::File::open(folder.join("big.pbm")).unwrap()).output().unwrap();
        let is_refused = output.status.code() == Some(2) && stderr(&output).contains("budget");
        assert!(output.status.success() || is_refused, "{job}: {}", stderr(&output));
        let peak = fs::read_to_string(folder.join("peak")).unwrap();
        check_peak(
            harness,
            job,
            budget,
            &peak,
            if output.status.success() { "finished" } else { "refused or stopped" },
        );
    }
    if cfg!(feature = "window") {
        window(harness);
    }
}

/// A minute of running and editing fills the undo history, and makes the graphics driver draw thousands of frames.
fn window(harness: &mut Harness) {
    let screen = Screen::open(harness.folder(), "--size 12000 --seed 1 --engine cpu --run --memory 300M", &[]);
    for x in 400..460 {
        screen.xdotool(&format!("mousemove {x} 300 click 1 sleep 1"));
    }
    let status = fs::read_to_string(format!("/proc/{}/status", screen.program.0.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    check_peak(harness, "the window, running and edited for a minute", 300, peak, "still open");
}

fn check_peak(harness: &mut Harness, job: &str, budget: u32, peak_kib: &str, outcome: &str) {
    let (peak, allowed) = (1024.0 * peak_kib.trim().parse::<f64>().unwrap(), f64::from(budget << 20) * 1.1 + 30e6);
    harness.at_most(job, peak / allowed, 1.0, format!("{:.0} MB under {budget}M, {outcome}", peak / 1e6));
}
