//! `teralife tune` and `teralife shader`: the GPU kernel's shapes, timed and printed.

use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::{
    Outcome, interrupt,
    options::{MachineArguments, edges_parser},
    terminal,
};
use crate::{
    board::{EngineKind, Machine, tuning},
    engine::gpu::{self, Shape},
    error::Result,
    rule::Rule,
    text::metric,
    world::{Edges, Rect},
};

#[derive(Args)]
pub struct TuneArguments {
    /// The side of the board to time on [default: suits the adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 23))]
    size: Option<u64>,
    /// Report as one JSON object for each shape
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineArguments,
}

pub async fn tune(arguments: TuneArguments) -> Result<Outcome> {
    interrupt::install();
    let machine = arguments.machine.machine(u128::MAX);
    let gpu = machine.gpu().await?;
    let (side, device) = (arguments.size.unwrap_or(tuning::trial_side(&gpu)), machine.describe(EngineKind::Gpu));
    Machine::check_fit(EngineKind::Gpu, Rect::centred(side, side), machine.gpu_budget(&gpu.adapter, machine.budget))?;
    if !arguments.json {
        terminal::print(format_args!("{side}×{side} soup on {device}\n\nshape     cells/s"))?;
    }
    let (mut timed, mut outcome) = (Vec::new(), Outcome::Success);
    for shape in Shape::all().filter(|&shape| machine.options.shape.is_none_or(|only| only == shape)) {
        if let Err(error) = tuning::check(&gpu, shape).await {
            gpu.check()?;
            terminal::warn(error.cause());
            outcome = Outcome::EnginesDisagree;
            continue;
        }
        let tuning = tuning::measure(&gpu, shape, side, Duration::from_millis(500)).await?;
        let object = json!({"shape": shape.to_string(), "device": device, "width": side, "height": side, "cells_per_second": tuning.rate});
        terminal::print(if arguments.json {
            object.to_string()
        } else {
            format!("{shape:<9} {:>7}", metric(tuning.rate))
        })?;
        timed.push(tuning);
    }
    if let Some(&best) = timed.iter().max_by(|a, b| a.rate.total_cmp(&b.rate)).filter(|_| timed.len() > 1) {
        tuning::remember(&gpu, best);
        terminal::note(format_args!("{} is the fastest, and will be used from now on", best.shape));
    }
    Ok(outcome)
}

#[derive(Args)]
pub struct ShaderArguments {
    #[arg(long, default_value = "B3/S23")]
    rule: Rule,
    #[arg(long, default_value = "wrap", value_parser = edges_parser())]
    edges: Edges,
    /// Rows a thread, threads, and inputs a gate
    #[arg(long, default_value_t = Shape::candidates(false)[0])]
    shape: Shape,
}

pub fn shader(arguments: &ShaderArguments) -> Result<()> {
    terminal::print(gpu::step_shader(arguments.rule, arguments.edges, arguments.shape).trim_end())
}
