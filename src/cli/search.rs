//! `teralife search`.

use std::path::PathBuf;
use std::sync::{Arc, atomic::Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use rand::distr::{Alphanumeric, SampleString};
use serde::Serialize;

use super::options::{ResourceArguments, engine_parser};
use super::terminal::{self, Bar};
use super::{interrupt, report};
use crate::analysis::objects::name_of;
use crate::analysis::search::{Haul, LIMITS, Search, Steppers, Tally, checkpoint};
use crate::board::{BoardOptions, start::TypedRule};
use crate::count;
use crate::engine::{EngineKind, Resources, gpu};
use crate::error::{Advice, Error, ErrorKind, Result};
use crate::format::catagolue::Symmetry;
use crate::rule::Rule;
use crate::text::{counted, grouped, printable};
use crate::world::{Rect, Topology};

#[derive(Args)]
pub struct Arguments {
    /// How many soups to run, from number 0: 100000, 1e6 or 2^30
    #[arg(long, value_name = "N", value_parser = soups)]
    soups: u64,
    /// The text that, with a soup's number, gives its cells [default: a random one]
    #[arg(long, value_name = "TEXT")]
    root: Option<String>,
    /// A two-state rule of the nearest neighbours, such as B36/S23 or b3s2-i34q [default: B3/S23]
    #[arg(long)]
    rule: Option<TypedRule>,
    /// C1, C2_1, C4_4, D2_+1, D4_x1, D8_1, 8x32 and so on, as Catagolue names them [default: C1]
    #[arg(long, value_name = "NAME")]
    symmetry: Option<Symmetry>,
    /// Keep the census in this file as it grows, and carry on from the file if it is there
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Report as one JSON object a line
    #[arg(long)]
    json: bool,
    /// auto, cpu or gpu. A named engine is never swapped for another [default: auto]
    #[arg(long, value_name = "NAME", value_parser = engine_parser(), hide_possible_values = true, help_heading = "Machine")]
    engine: Option<EngineKind>,
    #[command(flatten)]
    resources: ResourceArguments,
}

fn soups(text: &str) -> Result<u64> {
    let count = count::generations(text).ok().and_then(|count| i64::try_from(count).ok());
    count
        .map(i64::unsigned_abs)
        .ok_or_else(|| Error::input("expected a whole number below 2^63, such as 100000 or 1e6"))
}

#[derive(Serialize)]
struct Line<'a> {
    apgcode: &'a str,
    name: Option<&'static str>,
    count: u64,
    soups: &'a [u64],
}

#[derive(Serialize)]
struct Summary<'a> {
    root: &'a str,
    rule: String,
    symmetry: String,
    soups: u64,
    objects: u64,
    /// The soups that passed a limit before they settled.
    cut_off: u64,
    engine: EngineKind,
    device: String,
    /// These three leave out what was done before a checkpoint.
    seconds: f64,
    soups_per_second: f64,
    /// The soups that the GPU had stepped, and the CPU had to run again from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    hard_cases: Option<u64>,
}

impl Arguments {
    fn rule(&self) -> Result<Option<Rule>> {
        let options = BoardOptions { typed_rule: self.rule, ..BoardOptions::default() };
        if options.grid().is_some_and(|grid| grid != Topology::Plane) {
            return Err(Error::input("soups run on the unbounded plane").advise("leave the grid out of the rule"));
        }
        Ok(options.own_rule()?.map(Rule::without_markings))
    }

    /// The soups to run, and the census so far. What the flags leave out is taken from the checkpoint.
    fn start(&self) -> Result<(Haul, Tally)> {
        let rule = self.rule()?;
        let Some((haul, tally)) = self.checkpoint.as_deref().map(checkpoint::read).transpose()?.flatten() else {
            let root = self.root.clone().unwrap_or_else(|| {
                let root = format!("k_{}", Alphanumeric.sample_string(&mut rand::rng(), 12));
                terminal::note(format_args!("root {root} (--root {root} gives these soups again)"));
                root
            });
            let (rule, symmetry) = (rule.unwrap_or_default(), self.symmetry.unwrap_or_default());
            return Ok((Haul { root, rule, symmetry }, Tally::default()));
        };
        let settings = [
            ("root", self.root.clone(), haul.root.clone()),
            ("rule", rule.map(|rule| rule.to_string()), haul.rule.to_string()),
            ("symmetry", self.symmetry.map(|symmetry| symmetry.to_string()), haul.symmetry.to_string()),
        ];
        for (flag, given, stored) in settings {
            if let Some(given) = given.filter(|given| *given != stored) {
                return Err(Error::input(format!(
                    "the checkpoint is of a search whose {flag} is {stored}, not {given}"
                ))
                .advise(format!("leave out --{flag} to carry on with that search, or name another file")));
            }
        }
        if tally.soups > self.soups {
            return Err(Error::input(format!("the checkpoint already has {}", counted(tally.soups, "soup")))
                .advise(format!("give --soups {} or more, or name another file", tally.soups)));
        }
        terminal::note(format_args!("carrying on after {}", counted(tally.soups, "soup")));
        Ok((haul, tally))
    }

    /// `resources` knows how much work there is.
    async fn steppers(&self, resources: &Resources) -> Result<Steppers> {
        match self.engine.unwrap_or_default() {
            EngineKind::Gpu => resources.computing_gpu().await.map(Steppers::Gpu),
            EngineKind::Auto if gpu::is_worth_using(resources, Rule::LIFE, Rect::centred(8192, 8192)).await => {
                resources.computing_gpu().await.map(Steppers::Both)
            }
            EngineKind::Auto | EngineKind::Cpu => Ok(Steppers::Threads),
            other => Err(Error::input(format!("the {other} engine does not search soups"))
                .advise(Advice::UseEngine("auto, cpu or gpu".into()))),
        }
    }
}

/// The command that opens a soup in the window.
fn command_for(haul: &Haul, soup: u64) -> String {
    let quoted = |word: &str| printable(&shlex::try_quote(word).unwrap_or_default());
    let rule =
        Some(haul.rule).filter(|&rule| rule != Rule::LIFE).map(|rule| format!(" --rule {}", quoted(&rule.to_string())));
    format!("teralife {}{}", quoted(&haul.name_of_soup(soup)), rule.unwrap_or_default())
}

/// Whether the first of a kind is worth announcing: anything that grows, a spaceship or an oscillator of period over 2
/// but for Life's usual few, or a large still life.
fn is_rare(apgcode: &str) -> bool {
    const USUAL: [&str; 2] = ["pulsar", "pentadecathlon"];
    let kind = apgcode.split('_').next().unwrap_or_default();
    match (kind.split_at_checked(2), name_of(apgcode)) {
        (Some(("xs", cells)), _) => cells.parse().is_ok_and(|cells: u64| cells >= 30),
        (Some(("xp", period)), name) => period != "2" && name.is_none_or(|name| !USUAL.contains(&name)),
        (Some(("xq", _)), name) => name.is_none(),
        _ => true,
    }
}

/// Shows how a search is going, and keeps its checkpoint.
struct Watcher<'a> {
    arguments: &'a Arguments,
    haul: &'a Haul,
    bar: Bar,
    began: Instant,
    /// The soups that were done before this run.
    first: u64,
    next_checkpoint: Instant,
    next_line: Instant,
}

impl Watcher<'_> {
    /// How often progress is a line of text, when standard error is not a terminal and has no bar.
    const LINE_INTERVAL: Duration = Duration::from_secs(10);

    fn rate(&self, tally: &Tally) -> f64 {
        (tally.soups - self.first) as f64 / self.began.elapsed().as_secs_f64()
    }

    fn watch(&mut self, tally: &Tally, new_kinds: &[(u64, Arc<str>)]) -> Result<()> {
        for (soup, apgcode) in new_kinds.iter().filter(|(_, apgcode)| is_rare(apgcode)) {
            let name = name_of(apgcode).map(|name| format!(" ({name})")).unwrap_or_default();
            let command = command_for(self.haul, *soup);
            self.bar.hidden(|| terminal::note(format_args!("found {apgcode}{name} in soup {soup}: {command}")));
        }
        let (done, all) = (tally.soups, self.arguments.soups);
        let state =
            format!("{} of {} soups, {} a second", grouped(done), grouped(all), grouped(self.rate(tally) as u64));
        self.bar.show((done - self.first) as f64 / (all - self.first).max(1) as f64)?;
        if !self.bar.relabel(&state) && Instant::now() >= self.next_line {
            terminal::note(state);
            self.next_line = Instant::now() + Self::LINE_INTERVAL;
        }
        if Instant::now() >= self.next_checkpoint {
            self.keep(tally)?;
        }
        interrupt::check()
    }

    /// The next checkpoint is a second later, or longer if writing would take more than a fiftieth of the time.
    fn keep(&mut self, tally: &Tally) -> Result<()> {
        let began = Instant::now();
        let written = self.arguments.checkpoint.iter().try_for_each(|path| checkpoint::write(path, self.haul, tally));
        self.next_checkpoint = Instant::now() + (50 * began.elapsed()).max(Duration::from_secs(1));
        written
    }
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    interrupt::install();
    let (haul, tally) = arguments.start()?;
    // A soup is about as much work as a sixteenth of a generation of the board that `steppers` asks about.
    let resources = arguments.resources.resources(u128::from(arguments.soups - tally.soups) / 16);
    let (mut steppers, first, began) = (arguments.steppers(&resources).await?, tally.soups, Instant::now());
    let (bar, next_line) = (Bar::new("searching"), began + Watcher::LINE_INTERVAL);
    let mut watcher =
        Watcher { arguments: &arguments, haul: &haul, bar, began, first, next_checkpoint: began, next_line };
    let mut search = Search::new(&haul, tally.clone())?;
    watcher.keep(&tally)?;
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
        device: gpu.map_or(cpu, |gpu| crate::device::describe(&gpu.info)),
        seconds: began.elapsed().as_secs_f64(),
        soups_per_second: watcher.rate(&tally),
        hard_cases: gpu.map(|_| hard_cases),
    };
    let kept = watcher.keep(&tally);
    if arguments.json { print_json(&tally, &summary) } else { print_text(&haul, &tally, &summary) }
        .and(kept)
        .and(outcome)
}

fn print_json(tally: &Tally, summary: &Summary<'_>) -> Result<()> {
    for (apgcode, found) in tally.commonest_first() {
        terminal::print(terminal::json(&Line {
            apgcode,
            name: name_of(apgcode),
            count: found.count,
            soups: &found.soups,
        })?)?;
    }
    terminal::print(terminal::json(summary)?)
}

fn print_text(haul: &Haul, tally: &Tally, summary: &Summary<'_>) -> Result<()> {
    let kinds = tally.commonest_first();
    let rows = kinds.iter().map(|(apgcode, found)| (found.count.into(), *apgcode, found.soups[0].to_string()));
    report::print_objects("first soup", rows.collect())?;
    let mut lines = vec![
        ("soups", format!("{}, of root {} in {}", grouped(tally.soups), printable(&haul.root), haul.symmetry)),
        ("objects", format!("{}, of {}", grouped(summary.objects), counted(kinds.len() as u64, "kind"))),
        ("rule", summary.rule.clone()),
        ("engine", format!("{} on {}", summary.engine, summary.device)),
        ("time", format!("{:.3} s, {} soups a second", summary.seconds, grouped(summary.soups_per_second as u64))),
    ];
    if tally.cut_off > 0 {
        let (cells, radius, generations) = (LIMITS.changing_cells, LIMITS.radius, LIMITS.generations);
        let limits = format!(
            "{} cells from the start, {} generations, or a changing area of {} cells",
            grouped(radius),
            grouped(generations),
            grouped(cells)
        );
        lines.push(("cut off", format!("{}, at {limits}", counted(tally.cut_off, "soup"))));
    }
    lines.extend(kinds.last().map(|(_, found)| ("rarest", command_for(haul, found.soups[0]))));
    terminal::print(report::labelled_lines(&lines))
}
