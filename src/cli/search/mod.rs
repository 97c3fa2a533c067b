//! `teralife search`.

mod arguments;
mod results;
mod watcher;

use std::sync::atomic::Ordering;
use std::time::Instant;

pub use self::arguments::Arguments;
use self::results::{Summary, print_json, print_text};
use self::watcher::Watcher;
use super::{interrupt, terminal};
use crate::analysis::search::{Search, Steppers};
use crate::device;
use crate::engine::EngineKind;
use crate::error::{ErrorKind, Result};

pub async fn execute(arguments: Arguments) -> Result<()> {
    interrupt::install();
    let (haul, tally) = arguments.start()?;
    let resources = arguments.resources_for(arguments.soups - tally.soups)?;
    let (mut steppers, first, began) = (arguments.steppers(&resources).await?, tally.soups, Instant::now());
    let mut watcher = Watcher::new(&arguments, &haul, first, began);
    let mut search = Search::new(&haul, tally.clone())?;
    watcher.write_checkpoint(&tally)?;
    drop(tally);
    interrupt::defer();
    let outcome = loop {
        match search.run(arguments.soups, &resources, &steppers, |tally, new_kinds| watcher.watch(tally, new_kinds)) {
            Err(error)
                if matches!((&steppers, error.kind()), (Steppers::Both(_), ErrorKind::Device | ErrorKind::Memory)) =>
            {
                watcher.bar.hidden(|| terminal::warn(format_args!("{}; carrying on with the CPU", error.cause())));
                steppers = Steppers::Threads;
            }
            outcome => break outcome,
        }
    };
    watcher.bar.clear();
    let (hard_cases, cpu) = (search.hard_cases.load(Ordering::Relaxed), resources.describe_cpu(search.threads));
    let tally = search.into_tally();
    if tally.soups == first && outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::Interrupted) {
        return outcome;
    }
    let gpu = steppers.gpu();
    let summary = Summary {
        root: &haul.root,
        rule: haul.rule.to_string(),
        symmetry: haul.symmetry.to_string(),
        soups: tally.soups,
        objects: tally.objects(),
        cut_off: tally.cut_off,
        engine: if gpu.is_some() { EngineKind::Gpu } else { EngineKind::Cpu },
        device: gpu.map_or(cpu, |gpu| device::describe(&gpu.info)),
        seconds: began.elapsed().as_secs_f64(),
        soups_per_second: watcher.rate(&tally),
        hard_cases: gpu.map(|_| hard_cases),
    };
    let kept = watcher.write_checkpoint(&tally);
    let printed = if arguments.json { print_json(&tally, &summary) } else { print_text(&haul, &tally, &summary) };
    terminal::unless_unread(printed).and(kept).and(outcome)
}
