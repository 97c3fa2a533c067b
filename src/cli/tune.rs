//! `teralife tune`: times every shape of the GPU kernel, and remembers the fastest.

use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::options::ResourceArguments;
use super::report::Outcome;
use super::{interrupt, terminal};
use crate::device::Gpu;
use crate::engine::EngineKind;
use crate::engine::gpu::Shape;
use crate::engine::gpu::tuning::{self, Search, Tuning, trial};
use crate::error::Result;
use crate::text::metric;
use crate::world::{Edges, Rect};

#[derive(Args)]
pub struct Arguments {
    /// The side of the board to time on [default: one that fills the adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 23))]
    size: Option<u64>,
    /// Report as one JSON object for each shape
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: ResourceArguments,
}

pub async fn execute(arguments: Arguments) -> Result<Outcome> {
    interrupt::install();
    let resources = arguments.resources.resources(u128::MAX)?;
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
