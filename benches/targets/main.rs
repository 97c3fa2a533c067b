//! The speed and memory targets of docs/performance.md, each a ratio within this run.
//!
//! `cargo bench` runs every group, and `cargo bench -- cpu gpu` only those named. It fails if a target is missed.

mod baseline;
mod budget;
#[cfg(feature = "mpi")]
mod cluster;
#[path = "../../tests/common/mod.rs"]
mod common;
mod dense;
mod everyday;
mod families;
mod files;
mod harness;
mod hashlife;
mod peer;
mod pictures;
mod recording;
#[cfg(feature = "window")]
mod relay;
#[cfg(feature = "window")]
mod remote;
mod search;
#[cfg(feature = "window")]
mod soak;
#[cfg(feature = "window")]
mod window;

use std::process::ExitCode;

use harness::Harness;

type Group = (&'static str, fn(&mut Harness));

const GROUPS: &[Group] = &[
    ("gpu", dense::gpu),
    ("recording", recording::host_time),
    ("cpu", dense::cpu),
    ("memory", dense::memory),
    ("budget", budget::peaks),
    ("pictures", pictures::memory),
    ("files", files::loading),
    ("soups", everyday::old_soups),
    ("sparse", everyday::sparse),
    ("rules", everyday::rules),
    ("states", families::on_the_cpu),
    ("gpu-states", families::on_the_gpu),
    ("ranges", families::long_ranges),
    ("hashlife", hashlife::large_patterns),
    ("wireworld", hashlife::wireworld),
    ("search", search::soups),
    ("census", search::census),
    ("auto", hashlife::auto),
    #[cfg(feature = "window")]
    ("window", window::frames),
    #[cfg(feature = "window")]
    ("activity", window::activity),
    #[cfg(feature = "window")]
    ("soak", soak::memory),
    #[cfg(feature = "window")]
    ("remote", remote::slow_link),
    #[cfg(feature = "mpi")]
    ("cluster", cluster::scaling),
];

fn main() -> ExitCode {
    #[cfg(feature = "window")]
    if std::env::args().nth(1).is_some_and(|first| first == "--relay") {
        return relay::run(&Vec::from_iter(std::env::args().skip(2)));
    }
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|wanted| GROUPS.iter().all(|(name, _)| name != wanted)) {
        let names: Vec<&str> = GROUPS.iter().map(|(name, _)| *name).collect();
        eprintln!("error: there is no group called {unknown}\n  this build has {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    let mut harness = Harness::new();
    for (name, group) in
        GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n== {name}");
        group(&mut harness);
    }
    harness.finish()
}
