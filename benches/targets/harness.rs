//! Times commands, and compares ratios with their targets.

use std::{
    path::Path,
    process::{Command, ExitCode},
    time::Instant,
};

use crate::common::{state, stdout, teralife, wrapped};

pub struct Harness {
    folder: tempfile::TempDir,
    misses: u32,
}

/// The least of several timings of each contender. The contenders take turns, so that other load on the machine slows
/// all of them alike.
pub fn best<const N: usize>(rounds: u32, contenders: [&dyn Fn() -> f64; N]) -> [f64; N] {
    (0..rounds).fold([f64::MAX; N], |least, _| std::array::from_fn(|i| least[i].min(contenders[i]())))
}

/// The seconds from the start of the command's process to its exit.
pub fn wall_seconds(command: &mut Command) -> f64 {
    let began = Instant::now();
    stdout(command);
    began.elapsed().as_secs_f64()
}

/// Billions of cell updates a second, such as `12.3 G`.
pub fn rate_text(cell_updates: f64, seconds: f64) -> String {
    format!("{:.1} G", cell_updates / seconds / 1e9)
}

impl Harness {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), misses: 0 }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn teralife(&self, arguments: &str) -> Command {
        teralife(self.folder(), arguments)
    }

    /// The stepping time that `teralife run` reports.
    pub fn stepping_seconds(&self, arguments: &str) -> f64 {
        state(self.folder(), &format!("run --seed 1 {arguments}"))["seconds"].as_f64().unwrap()
    }

    /// The seconds and the peak resident bytes of a command.
    pub fn seconds_and_peak(&self, command: &Command) -> (f64, f64) {
        let seconds = wall_seconds(&mut wrapped(command, &["time", "-f", "%M", "-o", "peak"]));
        (seconds, 1024.0 * std::fs::read_to_string(self.folder().join("peak")).unwrap().trim().parse::<f64>().unwrap())
    }

    /// Writes a 50% soup on the plane, and returns the file's name.
    pub fn soup_file(&self, side: u32) -> String {
        let name = format!("soup-{side}.rle");
        if !self.folder().join(&name).exists() {
            stdout(&mut self.teralife(&format!("run --size {side} --seed 1 -g 0 -o torus.pbm")));
            stdout(&mut self.teralife(&format!("run torus.pbm --size unbounded --engine cpu -g 0 -o {name}")));
        }
        name
    }

    pub fn at_least(&mut self, what: &str, ratio: f64, target: f64, detail: String) {
        self.record(what, ratio, format!("≥ {target}"), ratio >= target, detail);
    }

    pub fn at_most(&mut self, what: &str, ratio: f64, target: f64, detail: String) {
        self.record(what, ratio, format!("≤ {target}"), ratio <= target, detail);
    }

    /// Prints a figure that has no target.
    pub fn report(&self, what: &str, ratio: f64, detail: String) {
        println!("     {what:<58} {ratio:>8.2} {:<7} {detail}", "");
    }

    fn record(&mut self, what: &str, ratio: f64, target: String, is_met: bool, detail: String) {
        println!("{} {what:<58} {ratio:>8.2} {target:<7} {detail}", if is_met { "ok  " } else { "MISS" });
        self.misses += u32::from(!is_met);
    }

    pub fn finish(self) -> ExitCode {
        println!("\n{} targets missed", self.misses);
        if self.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
