//! Times engines on the same soup, for `teralife bench` and the Compare panel.

use std::time::Duration;

use serde::Serialize;
use web_time::Instant;

use super::{EngineKind, Machine, Start};
use crate::{error::Result, progress::Progress, world::Detail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contender {
    pub engine: EngineKind,
    pub threads: usize,
}

impl Contender {
    /// The CPU engine runs on one thread and then on all of them.
    pub fn list(engines: &[EngineKind], threads: usize) -> Vec<Self> {
        let each = engines.iter().flat_map(|&engine| {
            let all = (engine == EngineKind::Cpu && threads > 1).then_some(Self { engine, threads });
            [Self { engine, threads: if engine == EngineKind::Auto { threads } else { 1 } }].into_iter().chain(all)
        });
        each.collect()
    }

    pub fn label(self) -> String {
        match self.engine {
            EngineKind::Cpu => format!("cpu ×{}", self.threads),
            engine => engine.to_string(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    pub engine: &'static str,
    pub device: String,
    pub threads: usize,
    pub width: u64,
    pub height: u64,
    pub generations: u128,
    pub seconds: f64,
    pub cells_per_second: f64,
    pub digest: String,
    /// Whether the "GPU" is the CPU in disguise.
    pub software: bool,
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub generations: u128,
    /// Repeats stop once this much time has gone.
    pub allowance: Duration,
    /// Whether a fast engine may be timed over a multiple of `generations`, so that its start-up does not count.
    pub may_extend: bool,
}

/// Runs the generations once for the digest, which also warms up, and then takes the median of up to five timings.
///
/// Sleeping is off, so every cell is updated every generation and the rate does not depend on how the soup evolves.
pub async fn measure(
    machine: &Machine,
    contender: Contender,
    start: &Start,
    plan: Plan,
    progress: Progress<'_>,
) -> Result<Measurement> {
    let mut machine = machine.with_threads(contender.threads);
    machine.options.no_sleep = true;
    let mut board = start.build(&machine, contender.engine, progress).await?;
    let began = Instant::now();
    board.run(plan.generations, progress).await?;
    let mut last = began.elapsed().as_secs_f64();
    let digest = board.census(Detail::Full).await?.digest.to_string();

    let mut timings: Vec<f64> = Vec::new();
    while timings.is_empty() || timings.len() < 5 && began.elapsed().as_secs_f64() + last < plan.allowance.as_secs_f64()
    {
        // HashLife remembers, and the plane grows, so there each timing starts afresh.
        let is_steady = start.topology.area().is_some();
        if !is_steady {
            board = start.build(&machine, contender.engine, progress).await?;
        }
        let rounds = if plan.may_extend && is_steady {
            (plan.allowance.as_secs_f64() / 12.0 / last).clamp(1.0, 1e6) as u32
        } else {
            1
        };
        let timer = Instant::now();
        board.run(plan.generations.saturating_mul(rounds.into()), progress).await?;
        last = timer.elapsed().as_secs_f64().max(1e-9) / f64::from(rounds);
        timings.push(last);
    }
    timings.sort_by(f64::total_cmp);
    let seconds = timings[(timings.len() - 1) / 2];
    let area = start.topology.area().or(start.soup_edit().map(|soup| soup.area)).unwrap_or_default();
    Ok(Measurement {
        engine: board.engine().name(),
        device: board.device(),
        threads: contender.threads,
        width: area.width,
        height: area.height,
        generations: plan.generations,
        seconds,
        cells_per_second: area.cells() as f64 * plan.generations as f64 / seconds,
        digest,
        software: board.engine() == EngineKind::Gpu && machine.open_gpu().is_some_and(|gpu| gpu.is_software()),
    })
}

pub fn digests_agree<'a>(measurements: impl IntoIterator<Item = &'a Measurement>) -> bool {
    let mut digests = measurements.into_iter().map(|measurement| &measurement.digest);
    digests.next().is_none_or(|first| digests.all(|digest| digest == first))
}
