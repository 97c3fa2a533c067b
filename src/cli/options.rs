//! The options that several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, builder::TypedValueParser};
use fearless_simd::Level;

use super::terminal::{self, Bar};
use crate::{
    board::{Board, BoardOptions, EngineKind, Machine, MachineOptions, Size, Start},
    count,
    engine::{cpu, gpu::Shape},
    error::{Error, Result},
    format::read::Reading,
    memory,
    rule::RuleAndGrid,
    source,
    world::{Density, Edges},
};

pub fn edges_parser() -> impl TypedValueParser<Value = Edges> {
    clap::builder::PossibleValuesParser::new(["wrap", "dead"])
        .map(|name| if name == "dead" { Edges::Dead } else { Edges::Wrap })
}

pub fn engine_parser() -> impl TypedValueParser<Value = EngineKind> {
    clap::builder::PossibleValuesParser::new(EngineKind::ALL.map(EngineKind::name)).try_map(|name| name.parse())
}

fn vectors(name: &str) -> Result<Level> {
    let names: Vec<&str> = cpu::levels().into_iter().map(|(name, _)| name).collect();
    let found = cpu::levels().into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, level)| level).ok_or_else(|| Error::input(format!("this machine has {}", names.join(", "))))
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Board")]
pub struct BoardArguments {
    /// N, WxH or unbounded
    #[arg(long)]
    size: Option<Size>,
    /// A torus, or dead cells outside [default: wrap]
    #[arg(long, value_parser = edges_parser())]
    edges: Option<Edges>,
    /// Replaces the file's rule: B36/S23, HighLife, B2-a/S12, B3/S23:T100,80
    #[arg(long)]
    rule: Option<RuleAndGrid>,
    /// Random fill, such as 0.3 or 30% [default with no pattern: 0.5]
    #[arg(long, value_name = "DENSITY")]
    soup: Option<Density>,
    /// The same seed, density and size give the same cells everywhere
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How to read a file that could be read in two ways; the refusal names the choices
    #[arg(long, value_name = "NAME")]
    format: Option<Reading>,
}

impl BoardArguments {
    pub fn options(&self) -> BoardOptions {
        let Self { size, edges, rule, soup, seed, format } = *self;
        BoardOptions { size, edges, rule, soup, seed, format }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Machine")]
pub struct MachineArguments {
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The GPU: part of its name, or its number in `teralife devices`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The memory budget, such as 512M or 8G [default: three quarters of what is free]
    #[arg(long, value_name = "SIZE", value_parser = count::bytes)]
    memory: Option<u64>,
    /// Step every tile, even those that cannot change
    #[arg(long, hide_short_help = true)]
    no_sleep: bool,
    /// The GPU kernel's shape, from `teralife tune` [default: the fastest]
    #[arg(long, hide_short_help = true)]
    shape: Option<Shape>,
    /// The CPU's vector instructions: avx512, avx2, sse2, neon or portable [default: the widest]
    #[arg(long, value_name = "SET", value_parser = vectors, hide_short_help = true)]
    simd: Option<Level>,
}

impl MachineArguments {
    pub fn options(&self) -> MachineOptions {
        if self.memory.is_some_and(|budget| budget < 1 << 30) {
            memory::release_promptly();
        }
        MachineOptions {
            threads: self.threads.map(usize::from),
            adapter: self.adapter.clone(),
            memory: self.memory,
            no_sleep: self.no_sleep,
            shape: self.shape,
            vectors: self.simd,
            ..MachineOptions::default()
        }
    }

    /// For a run of this length.
    pub fn machine(&self, generations: u128) -> Machine {
        Machine::new(MachineOptions { generations: Some(generations), ..self.options() })
    }
}

/// A pattern, its board and its engine.
#[derive(Args, Clone)]
pub struct Subject {
    /// A file, - for standard input, a name from `teralife info`, or an apgcode [default: a soup]
    pub pattern: Option<PathBuf>,
    /// A named engine is never swapped for another [default: auto]
    #[arg(long, value_name = "NAME", value_parser = engine_parser(), help_heading = "Machine")]
    pub engine: Option<EngineKind>,
    #[command(flatten)]
    pub board: BoardArguments,
    #[command(flatten)]
    pub machine: MachineArguments,
}

impl Subject {
    pub fn engine(&self) -> EngineKind {
        self.engine.unwrap_or_default()
    }

    /// Reads the pattern whole, for commands that make more than one board from it.
    pub fn start(&self, machine: &Machine) -> Result<Start> {
        let (bar, options) = (Bar::new("reading"), self.board.options());
        let progress = |fraction: f64| bar.show_or_stop(fraction);
        let open = |name: &PathBuf| {
            let opened = source::open(name, &options.for_reading(&machine.memory), &progress)?;
            opened.into_pattern().map_err(|error| error.within(name.display()))
        };
        let pattern = self.pattern.as_ref().map(open).transpose()?;
        let (start, _) = options.resolve(pattern.map(Into::into), BoardOptions::DEFAULT_SIDE)?;
        announce(&start, options);
        Ok(start)
    }
}

/// Gives a start's warnings, and its seed if the user did not choose it.
pub fn announce(start: &Start, options: BoardOptions) {
    start.warnings.iter().for_each(terminal::warn);
    if let (Some(soup), None) = (start.soup, options.seed) {
        terminal::note(format_args!("seed {0} (--seed {0} gives this soup again)", soup.seed));
    }
}

/// Makes a board, streaming its cells where the format allows.
pub async fn load(
    pattern: Option<&Path>,
    options: BoardOptions,
    machine: &Machine,
    engine: EngineKind,
) -> Result<(Board, Start)> {
    let bar = Bar::new("loading");
    let progress = |fraction: f64| bar.show_or_stop(fraction);
    let opened =
        pattern.map(|name| source::open(name, &options.for_reading(&machine.memory), &progress)).transpose()?;
    let named = |error: Error| pattern.into_iter().fold(error, |error, name| error.within(name.display()));
    let (start, strips) = options.resolve(opened, BoardOptions::DEFAULT_SIDE).map_err(named)?;
    bar.hidden(|| announce(&start, options));
    let mut board = start.build(machine, engine, &progress).await?;
    if let Some(strips) = strips {
        board.load(strips, &progress).await.map_err(named)?;
    }
    Ok((board, start))
}
