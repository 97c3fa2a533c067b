//! The options that several commands share.

use std::path::PathBuf;

use clap::{Args, builder::TypedValueParser};

use crate::board::{BoardOptions, Size, start::TypedRule};
use crate::engine::{EngineKind, ResourceOptions, Resources, gpu::Shape, resources::vector_level};
use crate::error::{Error, Result};
use crate::format::read::Reading;
use crate::platform;
use crate::world::{Density, Edges};

pub fn edges_parser() -> impl TypedValueParser<Value = Edges> {
    clap::builder::PossibleValuesParser::new(Edges::ALL.map(Edges::name)).try_map(|name| name.parse())
}

pub fn engine_parser() -> impl TypedValueParser<Value = EngineKind> {
    clap::builder::PossibleValuesParser::new(EngineKind::ALL.map(EngineKind::name)).try_map(|name| name.parse())
}

/// A size such as `512M` or `1.5GiB`, in binary units.
fn bytes(text: &str) -> Result<u64> {
    // The crate wants a digit before a decimal point.
    let bytes = parse_size::Config::new().with_binary().parse_size(format!("0{}", text.trim().trim_start_matches('+')));
    bytes.ok().filter(|&bytes| bytes > 0).ok_or_else(|| Error::input("expected a size such as 512M or 8G"))
}

fn reading(name: &str) -> Result<Reading> {
    let advice = "other formats are known by their content; to choose what is written, use --output-format";
    name.parse().map_err(|error: Error| error.advise(advice))
}

fn folder(path: &str) -> Result<PathBuf> {
    Some(PathBuf::from(path)).filter(|path| path.is_dir()).ok_or_else(|| Error::input("there is no such folder"))
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Board")]
pub struct BoardArguments {
    /// N, WxH or unbounded; a side of 0 is endless
    #[arg(long)]
    size: Option<Size>,
    /// A torus, dead cells outside, or another way to join the edges [default: wrap]
    #[arg(long, value_parser = edges_parser())]
    edges: Option<Edges>,
    /// Replaces the file's rule: B36/S23, HighLife, 345/2/4, WireWorld, B3/S23:T100,80
    #[arg(long)]
    rule: Option<TypedRule>,
    /// Where else to look for .rule files; may be given more than once
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    rules: Vec<PathBuf>,
    /// Keep the markings of History and Super rules, as the window always does
    #[arg(long)]
    pub keep_states: bool,
    /// Random fill, such as 0.3 or 30% [default with no pattern: 0.5]
    #[arg(long, value_name = "DENSITY")]
    soup: Option<Density>,
    /// The same seed, density and size give the same cells everywhere
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How to read a file that could be read in two ways, or which pattern to take from a zip; the refusal names the choices
    #[arg(long, value_name = "NAME", value_parser = reading)]
    format: Option<Reading>,
}

impl BoardArguments {
    pub fn options(&self) -> BoardOptions {
        let Self { size, edges, rule: typed_rule, keep_states: keeps_states, soup, seed, format, .. } = *self;
        // Leaking keeps the options `Copy`, and a command asks for them only a few times.
        let rule_folders = self.rules.clone().leak();
        BoardOptions { size, edges, rule: None, typed_rule, rule_folders, keeps_states, soup, seed, format }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Machine")]
pub struct ResourceArguments {
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The GPU: part of its name, or its number in `teralife devices`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The memory budget, such as 512M or 8G [default: three quarters of what is free]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<u64>,
    /// Step every tile, even those that cannot change
    #[arg(long, hide_short_help = true)]
    no_sleep: bool,
    /// The GPU kernel's shape, from `teralife tune` [default: the fastest]
    #[arg(long, hide_short_help = true)]
    shape: Option<Shape>,
    /// The CPU's vector instructions: avx512, avx2, sse2, neon or portable [default: the widest]
    #[arg(long, value_name = "SET", hide_short_help = true)]
    pub simd: Option<String>,
}

impl ResourceArguments {
    pub fn options(&self) -> Result<ResourceOptions> {
        let vectors = self.simd.as_deref().map(vector_level).transpose().map_err(|error| error.within("--simd"))?;
        Ok(ResourceOptions { vectors, ..self.options_but_vectors() })
    }

    /// Only the machine that will use them can tell whether it has the vectors.
    pub fn options_but_vectors(&self) -> ResourceOptions {
        if self.memory.is_some_and(|budget| budget < 1 << 30) {
            platform::memory::release_promptly();
        }
        ResourceOptions {
            threads: self.threads.map(usize::from),
            adapter: self.adapter.clone(),
            memory: self.memory,
            no_sleep: self.no_sleep,
            shape: self.shape,
            ..ResourceOptions::default()
        }
    }

    /// `generations` is how far the board will run, which decides whether a GPU is worth opening and tuning.
    pub fn resources(&self, generations: u128) -> Result<Resources> {
        Ok(Resources::new(ResourceOptions { generations: Some(generations), ..self.options()? }))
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
    pub resources: ResourceArguments,
}

impl Subject {
    pub fn engine(&self) -> EngineKind {
        self.engine.unwrap_or_default()
    }

    /// The pattern's file, if it is one that can be opened again.
    pub fn file(&self) -> Option<PathBuf> {
        self.pattern.clone().filter(|name| name.is_file() && !platform::files::is_stream(name))
    }

    /// Whether the board's size is left to the program.
    pub fn has_default_board(&self) -> bool {
        self.pattern.is_none() && self.board.size.is_none() && self.board.options().grid().is_none()
    }

    /// Whether nothing at all was said about the board.
    pub fn is_plain(&self) -> bool {
        let BoardArguments { edges, rule, soup, seed, .. } = self.board;
        self.has_default_board() && edges.is_none() && rule.is_none() && soup.is_none() && seed.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_in_binary_units() {
        assert_eq!(["512M", "0.5GiB", ".5g", "524288 kb"].map(|text| bytes(text).unwrap()), [512 << 20; 4]);
        assert!(["", "0", "-1G", "8X", "G"].iter().all(|text| bytes(text).is_err()));
    }
}
