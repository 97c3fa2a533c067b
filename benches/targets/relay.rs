//! A slow link. The benchmark's own program plays it, as the command that `--remote` is given.

use std::io::{self, Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

pub const ROUND_TRIP: Duration = Duration::from_millis(100);
const BYTES_A_SECOND: f64 = 10e6 / 8.0;

/// Like a router with a deep buffer, it takes whatever it is given at once, so a sender that does not hold back waits
/// behind its own queue.
fn carry(mut from: impl Read + Send + 'static, mut to: impl Write) {
    let (sender, packets) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut buffer, mut free_at) = ([0; 4096], Instant::now());
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            free_at = free_at.max(Instant::now()) + Duration::from_secs_f64(length as f64 / BYTES_A_SECOND);
            sender.send((free_at + ROUND_TRIP / 2, buffer[..length].to_vec())).ok();
        }
    });
    for (due, bytes) in packets {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        if to.write_all(&bytes).and_then(|()| to.flush()).is_err() {
            return;
        }
    }
}

pub fn run(words: &[String]) -> ExitCode {
    let mut far =
        Command::new(&words[0]).args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let input = far.stdin.take().unwrap();
    std::thread::spawn(move || carry(io::stdin(), input));
    carry(far.stdout.take().unwrap(), io::stdout());
    if far.wait().unwrap().success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
