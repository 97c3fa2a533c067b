//! `teralife run --mpi`.

use std::time::Duration;

use super::Arguments;
use super::job::{Job, Runnable};
use super::saver::{self, Savable, Saver};
use crate::cli::output::{Grace, Output};
use crate::cli::report::State;
use crate::cli::{interrupt, loading, terminal};
use crate::cluster::{Communicator, Slab};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::error::{Error, ErrorKind, Result};
use crate::platform::files::{self, AtomicFile};
use crate::rule::Rule;
use crate::world::Topology;

/// Rank 0 alone prints, and its exit status is the job's.
pub async fn execute(arguments: &Arguments) -> Result<()> {
    let ranks = Communicator::join()?;
    interrupt::install();
    let result = run(&ranks, arguments).await;
    if ranks.is_first() { result } else { Ok(()) }
}

/// This rank's share of its host.
fn resources(ranks: &Communicator, arguments: &Arguments) -> Result<Resources> {
    let (options, (index, sharers)) = (arguments.subject.resources.options()?, ranks.on_host);
    // A launcher may have bound this rank to its share of the cores already.
    let cores = sysinfo::System::physical_core_count().ok().map_or(usize::MAX, |cores| cores / sharers);
    let threads =
        options.threads.unwrap_or(std::thread::available_parallelism().map_or(1, usize::from).min(cores).max(1));
    Ok(Resources::new(ResourceOptions {
        threads: Some(threads),
        adapter_turn: index,
        generations: Some(arguments.generations),
        memory_sharers: sharers as u64,
        ..options
    }))
}

/// Launchers bind each rank to one core by default, which leaves the rest of a large host idle.
fn warn_of_idle_cores(ranks: &Communicator, resources: &Resources) {
    let share = sysinfo::System::physical_core_count().unwrap_or(1) / ranks.on_host.1;
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    let has_too_few = allowed < share.min(resources.threads().max(2));
    if ranks.first_where(has_too_few).is_some() && ranks.is_first() {
        terminal::warn(
            "a rank is bound to fewer cores than its share of its host\n  \
             give mpirun --bind-to none, or srun --cpus-per-task",
        );
    }
}

async fn run(ranks: &Communicator, arguments: &Arguments) -> Result<()> {
    let (subject, resources) = (&arguments.subject, ranks.agree(resources(ranks, arguments))?);
    let outputs = ranks.agree(saver::outputs(arguments, |output| ranks.is_first() || output.is_for_every_rank()))?;
    let mut slab =
        Slab::load(ranks, subject.pattern.as_deref(), subject.board.options(), &resources, subject.engine()).await?;
    let saver = Saver::new(arguments, outputs, slab.generation, ranks.is_first())?;
    if ranks.is_first() {
        loading::announce(&slab.start, subject.board.options());
    }
    if ranks.first_where(slab.kind == EngineKind::Gpu).is_none() {
        warn_of_idle_cores(ranks, &resources);
    }
    let mut job = Job::new(arguments, saver);
    match job.complete(&mut slab).await {
        Err(error) if error.kind() == ErrorKind::Device => Err(job.saver.give_up(slab.generation, error)),
        result => result,
    }
}

impl Runnable for Slab<'_> {
    async fn advance(&mut self, generations: u128) -> Result<()> {
        // After any failure here the ranks may be at different generations, so the board is lost.
        self.exchange_and_step(generations).await.map_err(|error| Error::device(error.cause()).caused_by(error))
    }

    fn agree(&self, result: Result<()>) -> Result<()> {
        self.ranks.agree(result)
    }

    async fn state(&mut self, stepping: Duration) -> Result<State> {
        let census = self.census().await?;
        Ok(State {
            generation: self.generation,
            population: census.population,
            bounds: census.bounds,
            rule: self.start.rule.on(self.start.topology).to_string(),
            engine: self.kind,
            digest: census.digest.to_string(),
            seconds: stepping.as_secs_f64(),
            device: format!("{} ranks of {}", self.ranks.count, self.kind.maker().device(self.resources)),
            seed: self.start.soup.map(|soup| soup.seed),
        })
    }
}

impl Savable for Slab<'_> {
    fn generation(&self) -> u128 {
        self.generation
    }

    fn rule(&self) -> Rule {
        self.start.rule
    }

    fn topology(&self) -> Topology {
        self.start.topology
    }

    async fn save(&mut self, output: &Output) -> Result<()> {
        let ((format, gzip), path, grace) =
            (output.ending(self.rule(), self.topology()), &output.path, Grace::default());
        let file = self.ranks.is_first().then(|| AtomicFile::create_or_stream(path, gzip, &|_| grace.check()));
        let mut file = self.ranks.agree(file.transpose())?;
        let is_shared = self.decide(output.is_for_every_rank());
        let written = self.write(file.as_mut(), format, is_shared).await;
        let warning = written.map_err(|error| files::failure("write", path, error))?;
        self.ranks.agree(file.map_or(Ok(()), AtomicFile::commit))?;
        warning.into_iter().filter(|_| self.ranks.is_first()).for_each(terminal::warn);
        Ok(())
    }

    fn decide(&self, answer: bool) -> bool {
        self.ranks.first_where(answer) == Some(0)
    }
}
