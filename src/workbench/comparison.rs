//! The Compare panel's measurements, made in the background on boards of their own.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::Waker;
use crate::{
    board::{
        EngineKind, Machine, Start,
        compare::{self, Contender, Measurement, Plan},
    },
    error::{Error, Result},
    rule::Rule,
    task::{Signal, Task},
    world::{Density, Edges, Soup, Topology},
};

#[derive(Clone, Default)]
pub struct Findings {
    pub measurements: Vec<(Contender, Measurement)>,
    /// What could not be measured, and why.
    pub gaps: Vec<String>,
    /// From 0 to 1.
    pub done: f32,
    is_cancelled: bool,
}

impl Findings {
    pub fn at(&self, side: u64) -> impl Iterator<Item = &(Contender, Measurement)> {
        self.measurements.iter().filter(move |(_, measurement)| measurement.width == side)
    }

    pub fn digests_agree(&self) -> bool {
        Comparison::SIDES.iter().all(|&side| compare::digests_agree(self.at(side).map(|(_, measurement)| measurement)))
    }
}

/// Dropping it stops the work.
pub struct Comparison {
    findings: Arc<Mutex<Findings>>,
    task: Task,
}

fn lock(findings: &Mutex<Findings>) -> MutexGuard<'_, Findings> {
    findings.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Comparison {
    /// The bar chart's size, which every engine runs, comes first.
    pub const SIDES: [u64; 7] = [2048, 256, 512, 1024, 4096, 8192, 16384];

    pub fn begin(machine: &Machine, rule: Rule, waker: Waker) -> Self {
        let findings: Arc<Mutex<Findings>> = Arc::default();
        let (machine, theirs) = (machine.clone(), findings.clone());
        Self { findings, task: Task::spawn(async move || measure_all(&machine, rule, &theirs, &waker).await) }
    }

    pub fn findings(&self) -> Findings {
        lock(&self.findings).clone()
    }
}

impl Drop for Comparison {
    fn drop(&mut self) {
        lock(&self.findings).is_cancelled = true;
        self.task.join();
    }
}

async fn measure_all(machine: &Machine, rule: Rule, findings: &Mutex<Findings>, waker: &Waker) {
    const GENERATIONS: u128 = 32;
    /// A contender drops out at the size where one run would take longer than this.
    const MOST_SECONDS: f64 = 1.0;
    let contenders = Contender::list(&[EngineKind::Reference, EngineKind::Cpu, EngineKind::Gpu], machine.threads());
    let plan = Plan { generations: GENERATIONS, allowance: Duration::from_millis(300), may_extend: true };
    let progress =
        |_: f64| -> Result<()> { if lock(findings).is_cancelled { Err(Error::interrupted()) } else { Ok(()) } };
    let mut rates = vec![f64::INFINITY; contenders.len()];
    let rounds = Comparison::SIDES.iter().flat_map(|&side| (0..contenders.len()).map(move |index| (side, index)));
    for (round, (side, index)) in rounds.enumerate().take_while(|_| progress(0.0).is_ok()) {
        if (side * side) as f64 * GENERATIONS as f64 / rates[index] <= MOST_SECONDS {
            let topology = Topology::Bounded { width: side as u32, height: side as u32, edges: Edges::Wrap };
            let start = Start { soup: Some(Soup { seed: 1, density: Density::HALF }), ..Start::empty(rule, topology) };
            match compare::measure(machine, contenders[index], &start, plan, &progress).await {
                Ok(measurement) => {
                    rates[index] = measurement.cells_per_second;
                    lock(findings).measurements.push((contenders[index], measurement));
                }
                Err(error) => {
                    rates[index] = 0.0;
                    lock(findings).gaps.push(format!("{}: {}", contenders[index].label(), error.cause()));
                }
            }
        }
        lock(findings).done = (round + 1) as f32 / (Comparison::SIDES.len() * contenders.len()) as f32;
        waker();
        // The frame that shows this result must not be drawn during the next timing.
        Signal::default().wait(Duration::from_millis(80)).await;
    }
}
