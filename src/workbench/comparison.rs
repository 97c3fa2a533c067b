//! The Compare panel's measurements, made in the background on boards of their own.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::Waker;
use crate::{
    analysis::compare::{self, Findings, Plan, Sweep},
    board::Start,
    engine::{EngineKind, Resources},
    error::{Error, Result},
    platform::task::{Signal, Task},
    rule::Rule,
    world::{Density, Edges, Soup, Topology},
};

#[derive(Clone, Default)]
pub struct Standing {
    pub findings: Findings,
    /// From 0 to 1.
    pub done: f32,
    is_cancelled: bool,
}

/// Dropping it stops the work.
pub struct Comparison {
    pub rule: Rule,
    standing: Arc<Mutex<Standing>>,
    task: Task,
}

fn lock(standing: &Mutex<Standing>) -> MutexGuard<'_, Standing> {
    standing.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Comparison {
    pub fn begin(resources: &Resources, rule: Rule, waker: Waker) -> Self {
        let standing: Arc<Mutex<Standing>> = Arc::default();
        let (resources, theirs) = (resources.clone(), standing.clone());
        let work = async move || {
            if measure_all(&resources, rule, &theirs, &waker).await.is_err() {
                lock(&theirs).findings.gaps.push("Stopped before the end.".to_owned());
            }
            lock(&theirs).done = 1.0;
            waker();
        };
        Self { rule, standing, task: Task::spawn(work) }
    }

    pub fn standing(&self) -> Standing {
        lock(&self.standing).clone()
    }

    /// What has been measured stays.
    pub fn stop(&self) {
        lock(&self.standing).is_cancelled = true;
    }
}

impl Drop for Comparison {
    fn drop(&mut self) {
        self.stop();
        self.task.join();
    }
}

/// Fails only when it is stopped.
async fn measure_all(resources: &Resources, rule: Rule, standing: &Mutex<Standing>, waker: &Waker) -> Result<()> {
    let progress =
        |_: f64| -> Result<()> { if lock(standing).is_cancelled { Err(Error::interrupted()) } else { Ok(()) } };
    let engines = [EngineKind::Reference, EngineKind::Cpu, EngineKind::Gpu];
    let side = compare::filling_side(resources, &engines, &progress).await? as u32;
    let topology = Topology::Bounded { width: side, height: side, edges: Edges::Wrap };
    let start = Start { soup: Some(Soup { seed: 1, density: Density::HALF }), ..Start::empty(rule, topology) };
    let plan = Plan { generations: 32, allowance: Duration::from_millis(400), may_extend: true };
    let mut sweep = Sweep::new(resources, &engines, start, plan, 2.0);
    while !sweep.is_finished() {
        sweep.measure_next(&progress).await?;
        {
            let mut standing = lock(standing);
            (standing.findings, standing.done) = (sweep.findings.clone(), sweep.done() as f32);
        }
        waker();
        // The frame that shows this result must not be drawn during the next timing.
        Signal::default().wait(Duration::from_millis(80)).await;
        progress(0.0)?;
    }
    Ok(())
}
