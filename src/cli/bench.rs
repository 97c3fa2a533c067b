//! `teralife bench`.

use std::{path::PathBuf, time::Duration};

use clap::Args;

use super::options::{BoardArguments, ResourceArguments, engine_parser};
use super::report::{self, Outcome};
use super::sweep::{self, Chart};
use super::terminal::{self, Bar};
use super::{interrupt, loading};
use crate::analysis::compare::{self, Contender, Findings, Plan};
use crate::board::Start;
use crate::count;
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, Result};
use crate::rule::{Family, Rule};
use crate::text::{grouped, metric};

#[derive(Args)]
pub struct Arguments {
    /// Time exactly this many generations [default: 64, repeated as long as needed for a steady figure]
    #[arg(short, long, value_name = "N", value_parser = count::generations)]
    generations: Option<u128>,
    /// Time every size from 256 up to --size, doubling
    #[arg(long)]
    sweep: bool,
    /// Save the sweep as a .png chart or a .md table
    #[arg(short, long, value_name = "CHART", requires = "sweep")]
    output: Option<PathBuf>,
    /// Report as one JSON object for each engine and size
    #[arg(long)]
    json: bool,
    /// May be given more than once [default: reference, cpu and gpu]
    #[arg(long, value_name = "NAME", value_parser = engine_parser(), help_heading = "Machine")]
    engine: Vec<EngineKind>,
    #[command(flatten)]
    board: BoardArguments,
    #[command(flatten)]
    resources: ResourceArguments,
}

const DEFAULT_GENERATIONS: u128 = 64;

async fn usual_engines(resources: &Resources) -> Vec<EngineKind> {
    let mut engines = vec![EngineKind::Reference, EngineKind::Cpu, EngineKind::Gpu];
    if let (Err(error), None) = (resources.gpu().await, &resources.options.adapter) {
        terminal::warn(format_args!("the GPU is left out: {}", error.cause()));
        engines.pop();
    }
    engines
}

/// The soup that the arguments ask for. If they give it no size, it gets one large enough to keep the GPU busy.
///
/// Of the `engines`, it drops those that cannot run the soup, unless the user named them.
async fn soup(arguments: &Arguments, resources: &Resources, engines: &mut Vec<EngineKind>) -> Result<Start> {
    let options = arguments.board.options();
    let (mut start, _) = options.resolve(None, compare::LEAST_SIDE)?;
    if start.soup.is_none() {
        return Err(Error::input("there is nothing to time on an empty board").advise("give --soup a density above 0"));
    }
    start.rule.check(start.topology)?;
    // A sweep reports its own gaps.
    if !arguments.sweep {
        arguments.engine.iter().try_for_each(|engine| engine.check(start.rule, start.topology))?;
        engines.retain(|engine| {
            let checked = engine.check(start.rule, start.topology);
            checked.inspect_err(|error| terminal::note(format_args!("{engine} is left out: {}", error.cause()))).is_ok()
        });
    }
    if options.size.is_none() && options.grid().is_none() {
        let bar = Bar::new("tuning");
        let side = compare::filling_side(resources, engines, &start, &|done| bar.show_or_stop(done)).await?;
        start = options.resolve(None, side)?.0;
        drop(bar);
        if engines.contains(&EngineKind::Gpu) {
            let device = EngineKind::Gpu.maker().device(resources);
            terminal::note(format_args!(
                "{side}×{side} is chosen to fill {device}, as far as memory allows; --size sets another"
            ));
        }
    }
    loading::announce(&start, options);
    Ok(start)
}

/// Roughly how many times more work a cell is for the reference than under Life.
fn relative_work(rule: Rule) -> u128 {
    match rule.family() {
        Family::Binary(_) => 1,
        Family::Ranged(ranged) => 4 + ranged.runs[0].len() as u128,
        _ => 8,
    }
}

pub async fn execute(arguments: Arguments) -> Result<Outcome> {
    /// The cell updates that the reference does in about half a minute.
    const MOST_FOR_REFERENCE: u128 = 1 << 34;
    interrupt::install();
    let generations = arguments.generations.unwrap_or(DEFAULT_GENERATIONS);
    if generations == 0 {
        return Err(Error::input("there is nothing to time in 0 generations"));
    }
    // Ctrl-C may exit at once, unless there is a chart's temporary file to remove.
    arguments.output.as_ref().inspect(|_| interrupt::defer());
    let chart = arguments.output.as_deref().map(Chart::create).transpose()?;
    let resources = arguments.resources.resources(u128::MAX)?;
    let mut engines =
        if arguments.engine.is_empty() { usual_engines(&resources).await } else { arguments.engine.clone() };
    let start = soup(&arguments, &resources, &mut engines).await?;
    let plan = Plan { generations, allowance: Duration::from_secs(4), may_extend: arguments.generations.is_none() };

    let findings = if arguments.sweep {
        sweep::execute(&resources, &engines, start, plan, arguments.json, chart).await?
    } else {
        let updates = start.topology.area().map_or(0, |area| area.cells().saturating_mul(generations));
        if arguments.engine.is_empty() && updates.saturating_mul(relative_work(start.rule)) > MOST_FOR_REFERENCE {
            terminal::note("the reference is left out, as it would take too long; name it with --engine to run it");
            engines.retain(|&engine| engine != EngineKind::Reference);
        }
        time_one_size(&resources, &engines, &start, plan, arguments.json).await?
    };
    if findings.has_software_gpu() {
        terminal::note(format_args!("note: {}", compare::SOFTWARE_NOTE));
    }
    if !findings.digests_agree() {
        terminal::note("error: the engines DISAGREE; `teralife verify` finds the first wrong cell");
        return Ok(Outcome::EnginesDisagree);
    }
    if let Some(failure) = findings.failure {
        return Err(Error::device(failure));
    }
    if let Some(verdict) = findings.verdict().filter(|_| !arguments.json) {
        terminal::print(format_args!("\n{verdict}"))?;
    }
    Ok(Outcome::Success)
}

async fn time_one_size(
    resources: &Resources,
    engines: &[EngineKind],
    start: &Start,
    plan: Plan,
    json: bool,
) -> Result<Findings> {
    let (contenders, bar) = (Contender::list(engines, resources.threads()), Bar::new("timing"));
    let mut findings = Findings::default();
    for &contender in &contenders {
        let done = findings.measurements.len() as f64 / contenders.len() as f64;
        let measurement = compare::measure(resources, contender, start, plan, &|_| bar.show(done)).await?;
        if json {
            bar.hidden(|| terminal::print(terminal::json(&measurement)?))?;
        }
        findings.measurements.push((contender, measurement));
    }
    drop(bar);
    if !json {
        let (Start { rule, topology, .. }, generations) = (start, grouped(plan.generations));
        terminal::print(format_args!("{rule} soup, {topology}, {generations} generations, sleeping off\n"))?;
        print_table(&findings)?;
    }
    Ok(findings)
}

fn print_table(findings: &Findings) -> Result<()> {
    let (results, agree) = (&findings.measurements, findings.digests_agree());
    let rates = || results.iter().map(|(_, measurement)| measurement.cells_per_second);
    let (slowest, fastest) = (rates().fold(f64::MAX, f64::min), rates().fold(0.0, f64::max));
    terminal::print(format_args!("{:<10} {:>8} {:>8}  {:<24} device", "engine", "cells/s", "ratio", ""))?;
    for (contender, measurement) in results {
        let (label, rate, device) = (contender.label(), measurement.cells_per_second, &measurement.device);
        let (ratio, bar) = (format!("{:.1}×", rate / slowest), report::text_bar(rate / fastest, 24));
        let digest = if agree { String::new() } else { format!("  {}", measurement.digest) };
        terminal::print(format_args!("{label:<10} {:>8} {ratio:>8}  {bar:<24} {device}{digest}", metric(rate)))?;
    }
    match results.first() {
        Some((_, first)) if agree => terminal::print(format_args!("\nall digests agree: {}", first.digest)),
        _ => Ok(()),
    }
}
