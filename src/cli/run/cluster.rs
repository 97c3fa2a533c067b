//! `teralife run --mpi`.

use std::time::{Duration, Instant};

use super::{
    Arguments,
    job::{Job, Runnable},
    saver::{self, Savable, Saver},
};
use crate::{
    cli::{
        interrupt, options,
        output::{Grace, Output},
        report::State,
        terminal::{self},
    },
    cluster::{Communicator, Slab},
    engine::{EngineKind, ResourceOptions, Resources},
    error::{Error, ErrorKind, Result},
    platform::files::{self, AtomicFile},
    rule::RuleAndGrid,
    world::Topology,
};

/// Rank 0 alone prints, and its exit status is the job's.
pub async fn execute(arguments: &Arguments) -> Result<()> {
    let ranks = Communicator::join()?;
    interrupt::install();
    let result = run(&ranks, arguments).await;
    if ranks.is_first() { result } else { Ok(()) }
}

/// This rank's share of its host.
fn resources(ranks: &Communicator, arguments: &Arguments) -> Resources {
    let (options, (index, sharers)) = (arguments.subject.resources.options(), ranks.on_host());
    // A launcher may have bound this rank to its share of the cores already.
    let cores = sysinfo::System::physical_core_count().ok().map_or(usize::MAX, |cores| cores / sharers);
    let threads =
        options.threads.unwrap_or(std::thread::available_parallelism().map_or(1, usize::from).min(cores).max(1));
    Resources::new(ResourceOptions {
        threads: Some(threads),
        adapter_turn: index,
        generations: Some(arguments.generations),
        memory_sharers: sharers as u64,
        ..options
    })
}

/// Launchers bind each rank to one core by default, which leaves the rest of a large host idle.
fn warn_of_idle_cores(ranks: &Communicator, resources: &Resources) {
    let share = sysinfo::System::physical_core_count().unwrap_or(1) / ranks.on_host().1;
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    let is_cramped = allowed < share.min(resources.threads().max(2));
    if ranks.first_where(is_cramped).is_some() && ranks.is_first() {
        terminal::warn(
            "a rank is bound to fewer cores than its share of its host\n  \
             give mpirun --bind-to none, or srun --cpus-per-task",
        );
    }
}

async fn run(ranks: &Communicator, arguments: &Arguments) -> Result<()> {
    let (subject, resources) = (&arguments.subject, resources(ranks, arguments));
    let outputs = ranks.agree(saver::outputs(arguments))?;
    let slab =
        Slab::load(ranks, subject.pattern.as_deref(), subject.board.options(), &resources, subject.engine()).await?;
    let saver = Saver::new(arguments, outputs, slab.generation, ranks.is_first())?;
    if ranks.is_first() {
        options::announce(&slab.start, subject.board.options());
    }
    if ranks.first_where(slab.kind == EngineKind::Gpu).is_none() {
        warn_of_idle_cores(ranks, &resources);
    }
    let (mut job, mut rank) = (Job::new(arguments, saver), Rank { ranks, resources, slab });
    match job.complete(&mut rank).await {
        Err(error) if error.kind() == ErrorKind::Device => Err(job.saver.give_up(rank.generation(), error)),
        result => result,
    }
}

struct Rank<'a> {
    ranks: &'a Communicator,
    resources: Resources,
    slab: Slab<'a>,
}

impl Runnable for Rank<'_> {
    async fn advance(&mut self, generations: u128) -> Result<Duration> {
        let began = Instant::now();
        // After any failure here the ranks may be at different generations, so the board is lost.
        self.slab.advance(generations).await.map_err(|error| Error::device(error.cause()).caused_by(error))?;
        Ok(began.elapsed())
    }

    fn agree(&self, result: Result<()>) -> Result<()> {
        self.ranks.agree(result)
    }

    async fn state(&mut self, stepping: Duration) -> Result<State> {
        let census = self.slab.census().await?;
        let Slab { kind, generation, ref start, .. } = self.slab;
        let rule = RuleAndGrid { rule: start.rule, grid: Some(start.topology) };
        let device = format!("{} ranks of {}", self.ranks.count(), kind.maker().device(&self.resources));
        Ok(State::new(generation, census, rule, (kind, device), stepping, start.soup.map(|soup| soup.seed)))
    }
}

impl Savable for Rank<'_> {
    fn generation(&self) -> u128 {
        self.slab.generation
    }

    fn topology(&self) -> Topology {
        self.slab.start.topology
    }

    async fn save(&mut self, output: &Output) -> Result<()> {
        let ((format, gzip), path, grace) = (output.ending(self.topology()), output.path(), Grace::default());
        let file = self.ranks.is_first().then(|| AtomicFile::create_or_stream(path, gzip, &|_| grace.check()));
        let mut file = self.ranks.agree(file.transpose())?;
        let is_shared = self.decide(output.is_named && !gzip && !files::is_stream(path));
        let written = self.slab.write(file.as_mut(), format, is_shared, &self.resources.memory).await;
        let warning = written.map_err(|error| files::failure("write", path, error))?;
        self.ranks.agree(file.map_or(Ok(()), AtomicFile::commit))?;
        warning.into_iter().filter(|_| self.ranks.is_first()).for_each(terminal::warn);
        Ok(())
    }

    fn decide(&self, answer: bool) -> bool {
        self.ranks.first_where(answer) == Some(0)
    }
}
