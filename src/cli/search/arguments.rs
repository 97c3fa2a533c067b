//! What `teralife search` is asked for.

use std::path::PathBuf;

use clap::Args;
use rand::distr::{Alphanumeric, SampleString};

use crate::analysis::search::{Haul, Steppers, Tally, checkpoint};
use crate::board::{BoardOptions, start::TypedRule};
use crate::cli::options::{ResourceArguments, engine_parser};
use crate::cli::terminal;
use crate::count;
use crate::engine::{EngineKind, Resources, gpu};
use crate::error::{Advice, Error, Result};
use crate::format::catagolue::Symmetry;
use crate::rule::Rule;
use crate::text::counted;
use crate::world::{Rect, Topology};

/// To judge whether a GPU is worth opening, so many soups count as one generation of a square board of this side.
const SOUPS_A_GENERATION: u64 = 16;
const LIKE_SIDE: u64 = 8192;

#[derive(Args)]
pub struct Arguments {
    /// How many soups to run, from number 0: 100000, 1e6 or 2^30
    #[arg(long, value_name = "N", value_parser = soups)]
    pub soups: u64,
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
    pub checkpoint: Option<PathBuf>,
    /// Report as one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// auto, cpu or gpu. A named engine is never swapped for another [default: auto]
    #[arg(long, value_name = "NAME", value_parser = engine_parser(), hide_possible_values = true, help_heading = "Machine")]
    engine: Option<EngineKind>,
    #[command(flatten)]
    pub resources: ResourceArguments,
}

fn soups(text: &str) -> Result<u64> {
    let count = count::generations(text).ok().and_then(|count| i64::try_from(count).ok());
    count
        .map(i64::unsigned_abs)
        .ok_or_else(|| Error::input("expected a whole number below 2^63, such as 100000 or 1e6"))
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
    pub fn start(&self) -> Result<(Haul, Tally)> {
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

    pub fn resources_for(&self, soups: u64) -> Result<Resources> {
        self.resources.resources((soups / SOUPS_A_GENERATION).into())
    }

    /// What steps the soups. On `auto` a GPU joins in only if there are enough to pay for opening it.
    pub async fn steppers(&self, resources: &Resources) -> Result<Steppers> {
        match self.engine.unwrap_or_default() {
            EngineKind::Gpu => resources.computing_gpu().await.map(Steppers::Gpu),
            EngineKind::Auto
                if gpu::is_worth_using(resources, Rule::LIFE, Rect::centred(LIKE_SIDE, LIKE_SIDE)).await =>
            {
                resources.computing_gpu().await.map(Steppers::Both)
            }
            EngineKind::Auto | EngineKind::Cpu => Ok(Steppers::Threads),
            other => Err(Error::input(format!("the {other} engine does not search soups"))
                .advise(Advice::UseEngine("auto, cpu or gpu".into()))),
        }
    }
}
