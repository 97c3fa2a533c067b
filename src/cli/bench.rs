//! `teralife bench`.

use std::time::Duration;

use clap::Args;

use super::{
    Outcome, interrupt,
    options::{self, BoardArguments, MachineArguments},
    terminal::{self, Bar},
};
use crate::{
    board::{
        EngineKind, Machine, Start,
        compare::{self, Contender, Measurement, Plan},
    },
    count,
    error::{Error, Result},
    text::{grouped, metric},
};

#[derive(Args)]
pub struct Arguments {
    /// Time exactly this many generations [default: 64, repeated as long as needed for a steady figure]
    #[arg(short, long, value_name = "N", value_parser = count::generations)]
    generations: Option<u128>,
    /// Report as one JSON object for each engine
    #[arg(long)]
    json: bool,
    /// May be given more than once [default: reference, cpu and gpu]
    #[arg(long, value_name = "NAME", value_parser = options::engine_parser(), help_heading = "Machine")]
    engine: Vec<EngineKind>,
    #[command(flatten)]
    board: BoardArguments,
    #[command(flatten)]
    machine: MachineArguments,
}

const DEFAULT_SIDE: u64 = 4096;
const DEFAULT_GENERATIONS: u128 = 64;

/// The engines that can run the board in good time.
async fn usual_engines(machine: &Machine, start: &Start, generations: u128) -> Vec<EngineKind> {
    /// About half a minute of the reference.
    const MOST_FOR_REFERENCE: u128 = 1 << 34;
    let mut engines = vec![EngineKind::Reference, EngineKind::Cpu, EngineKind::Gpu];
    if start.topology.area().is_some_and(|area| area.cells().saturating_mul(generations) > MOST_FOR_REFERENCE) {
        terminal::note("the reference is left out, as it would take too long; name it with --engine to run it");
        engines.remove(0);
    }
    if let (Err(error), None) = (machine.gpu().await, &machine.options.adapter) {
        terminal::warn(format_args!("the GPU is left out: {}", error.cause()));
        engines.pop();
    }
    engines
}

pub async fn execute(arguments: Arguments) -> Result<Outcome> {
    interrupt::install();
    let generations = arguments.generations.unwrap_or(DEFAULT_GENERATIONS);
    if generations == 0 {
        return Err(Error::input("there is nothing to time in 0 generations"));
    }
    let machine = arguments.machine.machine(u128::MAX);
    let (start, _) = arguments.board.options().resolve(None, DEFAULT_SIDE)?;
    if start.soup.is_none() {
        return Err(Error::input("there is nothing to time on an empty board").advise("give --soup a density above 0"));
    }
    options::announce(&start, arguments.board.options());
    let engines =
        if arguments.engine.is_empty() { usual_engines(&machine, &start, generations).await } else { arguments.engine };
    let plan = Plan { generations, allowance: Duration::from_secs(4), may_extend: arguments.generations.is_none() };

    let (contenders, bar) = (Contender::list(&engines, machine.threads()), Bar::new("timing"));
    let mut results = Vec::new();
    for &contender in &contenders {
        let done = results.len() as f64 / contenders.len() as f64;
        let measurement = compare::measure(&machine, contender, &start, plan, &|_| bar.show(done)).await?;
        if arguments.json {
            bar.hidden(|| terminal::print(terminal::json(&measurement)?))?;
        }
        results.push((contender, measurement));
    }
    drop(bar);

    let agree = compare::digests_agree(results.iter().map(|(_, measurement)| measurement));
    if !arguments.json {
        terminal::print(format_args!(
            "{} soup, {}, {} generations, sleeping off\n",
            start.rule,
            start.topology,
            grouped(generations)
        ))?;
        print_table(&results, agree)?;
    }
    if results.iter().any(|(_, measurement)| measurement.software) {
        terminal::note(
            "note: this \"GPU\" is a software one that runs on the CPU. Its rate says nothing about a real GPU.",
        );
    }
    if !agree {
        terminal::note("error: the engines DISAGREE; `teralife verify` finds the first wrong cell");
    }
    Ok(if agree { Outcome::Success } else { Outcome::EnginesDisagree })
}

fn print_table(results: &[(Contender, Measurement)], agree: bool) -> Result<()> {
    let rates = || results.iter().map(|(_, measurement)| measurement.cells_per_second);
    let (slowest, fastest) = (rates().fold(f64::MAX, f64::min), rates().fold(0.0, f64::max));
    terminal::print(format_args!("{:<10} {:>8} {:>8}  {:<24} device", "engine", "cells/s", "ratio", ""))?;
    for (contender, measurement) in results {
        let (rate, device) = (measurement.cells_per_second, &measurement.device);
        let (ratio, bar) = (format!("{:.1}×", rate / slowest), terminal::text_bar(rate / fastest, 24));
        let digest = if agree { String::new() } else { format!("  {}", measurement.digest) };
        terminal::print(format_args!(
            "{:<10} {:>8} {ratio:>8}  {bar:<24} {device}{digest}",
            contender.label(),
            metric(rate)
        ))?;
    }
    results
        .first()
        .filter(|_| agree)
        .map_or(Ok(()), |(_, first)| terminal::print(format_args!("\nall digests agree: {}", first.digest)))
}
