//! `teralife tune` and `teralife shader`: the GPU kernel's shapes, timed and printed.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use serde_json::json;

use super::options::{ResourceArguments, edges_parser};
use super::report::Outcome;
use super::{interrupt, terminal};
use crate::device::Gpu;
use crate::engine::EngineKind;
use crate::engine::gpu::shape::STRIP_WORDS;
use crate::engine::gpu::source::{AGE, COUNT, WEIGH, ranged_shader, states_shader, step_shader, tree_shader};
use crate::engine::gpu::tuning::{self, Search, Tuning, trial};
use crate::engine::gpu::{self, Shape};
use crate::error::Result;
use crate::rule::{Family, Lookup, Rule};
use crate::text::metric;
use crate::world::{Edges, Rect, Topology};

#[derive(Args)]
pub struct TuneArguments {
    /// The side of the board to time on [default: one that fills the adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 23))]
    size: Option<u64>,
    /// Report as one JSON object for each shape
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: ResourceArguments,
}

pub async fn tune(arguments: TuneArguments) -> Result<Outcome> {
    interrupt::install();
    let resources = arguments.resources.resources(u128::MAX);
    let gpu = resources.computing_gpu().await?;
    let (budget, device) = (resources.gpu_budget(&gpu.adapter), EngineKind::Gpu.maker().device(&resources));
    let only = resources.options.shape;
    let side = match arguments.size {
        Some(side) => side,
        None => trial::find_filling_side(&gpu, only.unwrap_or(tuning::offered(&gpu)[0]), budget).await?,
    };
    drop(EngineKind::Gpu.maker().reserve(Rect::centred(side, side), &resources.gpu_memory(&gpu))?);
    if !arguments.json {
        terminal::print(format_args!("{side}×{side} soup on {device}\n\nshape     cells/s"))?;
    }
    let (mut timed, mut outcome) = (Vec::new(), Outcome::Success);
    for shape in Shape::all().filter(|&shape| only.is_none_or(|only| only == shape)) {
        if let Some(fault) = trial::self_test(&gpu, shape, Edges::Wrap).await? {
            terminal::warn(format_args!("kernel {shape} failed its self-test: {fault}"));
            timed.push(Tuning { shape, rate: 0.0 });
            outcome = Outcome::EnginesDisagree;
            continue;
        }
        let rate = trial::measure(&gpu, shape, side, Duration::from_millis(500)).await?;
        let object = json!({"shape": shape.to_string(), "device": device, "width": side, "height": side, "cells_per_second": rate});
        terminal::print(if arguments.json { object.to_string() } else { format!("{shape:<9} {:>7}", metric(rate)) })?;
        timed.push(Tuning { shape, rate });
    }
    if timed.len() > 1 {
        keep_fastest(&gpu, &Search::settled(side, &timed));
    }
    Ok(outcome)
}

/// Timings on a board too small for the adapter do not replace a finished search on a larger one.
fn keep_fastest(gpu: &Gpu, search: &Search) {
    let Some(Tuning { shape, rate }) = search.best() else { return };
    let earlier = Search::recall(gpu);
    if earlier.is_finished() && search.side < tuning::wanted_side(rate).min(earlier.side) {
        let side = earlier.side;
        return terminal::note(format_args!(
            "this board does not fill the adapter, so the tuning on {side}×{side} stands"
        ));
    }
    match search.save(gpu) {
        Ok(()) => terminal::note(format_args!("{shape} is the fastest, and will be used from now on")),
        Err(error) => terminal::warn(format_args!("{shape} is the fastest, but that was not saved: {}", error.cause())),
    }
}

#[derive(Args)]
pub struct ShaderArguments {
    #[arg(long, default_value = "B3/S23")]
    rule: String,
    /// Where else to look for .rule files; may be given more than once
    #[arg(long, value_name = "FOLDER")]
    rules: Vec<PathBuf>,
    /// Keep the markings of History and Super rules
    #[arg(long)]
    keep_states: bool,
    #[arg(long, default_value = "wrap", value_parser = edges_parser())]
    edges: Edges,
    /// Rows a thread, threads, and the kind of logic; trees and long ranges have no choice of shape
    #[arg(long, default_value = "6x128-2")]
    shape: Shape,
    /// List the shapes instead, and the vendors that each is offered to
    #[arg(long, conflicts_with_all = ["rule", "rules", "keep_states", "edges", "shape"])]
    list: bool,
    /// List as one JSON object for each shape
    #[arg(long, requires = "list")]
    json: bool,
}

/// The shaders that step a rule, one after another, as an engine would compile them.
fn step_shaders(rule: Rule, edges: Edges, shape: Shape) -> String {
    match rule.family() {
        Family::Binary(_) => step_shader(rule, edges, shape),
        Family::Generations { .. } | Family::History(_) => states_shader(rule, edges, shape),
        Family::Ranged(ranged) => {
            let plan = gpu::ranged::plan::Plan::new(ranged, Rect::centred(1, 1));
            let pass = |(number, program)| {
                let shader = ranged_shader(program, rule, edges, plan.step, plan.list_length() > 1);
                format!("// Pass {number} of 3, a module of its own.\n\n{shader}")
            };
            [(1, &WEIGH), (2, &COUNT), (3, &AGE)].map(pass).join("\n")
        }
        family => family.tree().map(|tree| tree_shader(rule, &tree, edges, Shape::SMALL)).unwrap_or_default(),
    }
}

pub fn shader(arguments: &ShaderArguments) -> Result<()> {
    if !arguments.list {
        let lookup =
            Lookup { folders: arguments.rules.clone(), keeps_markings: arguments.keep_states, ..Lookup::default() };
        let rule = lookup.rule(&arguments.rule)?;
        rule.check(Topology::bounded(2, 2, arguments.edges)?)?;
        return terminal::print(step_shaders(rule, arguments.edges, arguments.shape).trim_end());
    }
    if !arguments.json {
        terminal::print("shape     tile rows  kept words  offered to")?;
    }
    for shape in Shape::all() {
        let rows = shape.kept_rows();
        // The words of 32 cells that a thread steps and that are not rim, on average.
        let words = f64::from(STRIP_WORDS * rows) / f64::from(shape.threads);
        let vendors: Vec<&str> = shape.vendors().iter().map(|vendor| vendor.name()).collect();
        terminal::print(if arguments.json {
            json!({"shape": shape.to_string(), "vendors": vendors, "kept_words": words, "tile_rows": rows}).to_string()
        } else {
            format!("{shape:<9} {rows:>9} {words:>11.2}  {}", vendors.join(", "))
        })?;
    }
    Ok(())
}
