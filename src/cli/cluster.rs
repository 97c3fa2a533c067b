//! `teralife run --mpi`.

use std::time::{Duration, Instant};

use super::{
    interrupt,
    keep::{Keepable, Keeper},
    options,
    output::{Grace, Output},
    report::State,
    run::Arguments,
    terminal::{self, Bar},
};
use crate::{
    cluster::{Communicator, Slab},
    engine::{EngineKind, ResourceOptions, Resources},
    error::{Error, ErrorKind, Result},
    platform::files::{self, AtomicFile},
    rule::RuleAndGrid,
    world::Topology,
};

/// Rank 0 alone speaks, and its exit status is the job's.
pub async fn execute(arguments: Arguments) -> Result<()> {
    let ranks = Communicator::join()?;
    interrupt::install();
    let result = run(&ranks, &arguments).await;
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
    let outputs = ranks.agree(arguments.outputs())?;
    let slab =
        Slab::load(ranks, subject.pattern.as_deref(), subject.board.options(), &resources, subject.engine()).await?;
    let mut keeper = Keeper::new(arguments, outputs, slab.generation, ranks.is_first())?;
    if ranks.is_first() {
        options::announce(&slab.start, subject.board.options());
    }
    if ranks.first_where(slab.kind == EngineKind::Gpu).is_none() {
        warn_of_idle_cores(ranks, &resources);
    }
    interrupt::be_patient();
    let mut rank = Rank { ranks, arguments, resources, slab, stepping: Duration::ZERO };
    let state = rank.advance(&mut keeper).await;
    match keeper.end(&mut rank, state.as_ref().map(drop).map_err(Error::clone)).await {
        Err(error) if error.kind() == ErrorKind::Device => Err(keeper.give_up(rank.generation(), error)),
        ended => ended.and_then(|()| rank.print(arguments.final_report(&state?, rank.topology())?)),
    }
}

struct Rank<'a> {
    ranks: &'a Communicator,
    arguments: &'a Arguments,
    resources: Resources,
    slab: Slab<'a>,
    stepping: Duration,
}

impl Rank<'_> {
    async fn advance(&mut self, keeper: &mut Keeper) -> Result<State> {
        let bar = Bar::new("running");
        while self.generation() < keeper.schedule.last {
            let schedule = &mut keeper.schedule;
            let fraction = schedule.fraction(self.generation());
            self.ranks.agree(if self.ranks.is_first() { bar.show_or_stop(fraction) } else { interrupt::check() })?;
            let began = Instant::now();
            // After any failure here the ranks may be at different generations, so the board is lost.
            let advanced = self.slab.advance(schedule.next_stop() - self.generation()).await;
            advanced.map_err(|error| Error::device(error.cause()))?;
            self.stepping += began.elapsed();
            if schedule.is_report_due(self.generation()) {
                schedule.note_report();
                let state = self.state().await?;
                bar.hidden(|| self.print(if self.arguments.json { terminal::json(&state)? } else { state.brief() }))?;
            }
            keeper.tend(self).await?;
        }
        self.state().await
    }

    fn print(&self, text: String) -> Result<()> {
        self.ranks.agree(if self.ranks.is_first() { self.arguments.print(text) } else { Ok(()) })
    }

    async fn state(&mut self) -> Result<State> {
        let census = self.slab.census().await?;
        let Slab { kind, generation, ref start, .. } = self.slab;
        let rule = RuleAndGrid { rule: start.rule, grid: Some(start.topology) };
        let device = format!("{} ranks of {}", self.ranks.count(), kind.maker().device(&self.resources));
        Ok(State::new(generation, census, rule, (kind, device), self.stepping, start.soup.map(|soup| soup.seed)))
    }
}

impl Keepable for Rank<'_> {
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
