//! `teralife run --mpi`.

use std::time::{Duration, Instant};

use super::{
    interrupt, options,
    output::Output,
    report::State,
    run::Arguments,
    schedule::Schedule,
    terminal::{self, Bar},
};
use crate::{
    board::{Machine, MachineOptions},
    cluster::{Slab, World},
    error::{ErrorKind, Result},
    rule::RuleAndGrid,
};

/// Rank 0 alone speaks, and its exit status is the job's.
pub async fn execute(arguments: Arguments) -> Result<()> {
    let world = World::join()?;
    interrupt::install();
    let result = run(&world, &arguments).await;
    if world.is_first() { result } else { Ok(()) }
}

/// This rank's share of its host.
fn machine(world: &World, arguments: &Arguments) -> Machine {
    let (options, (index, sharers)) = (arguments.subject.machine.options(), world.on_host());
    // A launcher may have bound this rank to its share of the cores already.
    let cores = sysinfo::System::physical_core_count().ok().map_or(usize::MAX, |cores| cores / sharers);
    let threads =
        options.threads.unwrap_or(std::thread::available_parallelism().map_or(1, usize::from).min(cores).max(1));
    Machine::new(MachineOptions {
        threads: Some(threads),
        adapter_turn: index,
        generations: Some(arguments.generations),
        memory_sharers: sharers as u64,
        ..options
    })
}

async fn run(world: &World, arguments: &Arguments) -> Result<()> {
    let (subject, machine) = (&arguments.subject, machine(world, arguments));
    let (output, checkpoint) = world.agree(arguments.outputs())?;
    let mut slab =
        Slab::load(world, subject.pattern.as_deref(), subject.board.options(), &machine, subject.engine()).await?;
    let mut schedule = Schedule::new(arguments, slab.generation)?;
    if world.is_first() {
        options::announce(&slab.start, subject.board.options());
    }
    interrupt::be_patient();
    let print = |text: String| world.agree(if world.is_first() { arguments.print(text) } else { Ok(()) });
    let (bar, mut stepping) = (Bar::new("running"), Duration::ZERO);
    while slab.generation < schedule.last {
        let watched =
            if world.is_first() { bar.show_or_stop(schedule.fraction(slab.generation)) } else { interrupt::check() };
        if let Err(error) = world.agree(watched) {
            let kept = checkpoint.as_ref().or(output.as_ref()).filter(|_| error.kind() == ErrorKind::Interrupted);
            save(&mut slab, kept, world, &machine).await?;
            return Err(error.within(schedule.stopped_at(slab.generation, kept)));
        }
        let began = Instant::now();
        slab.advance(schedule.next_stop() - slab.generation).await?;
        stepping += began.elapsed();
        if schedule.is_report_due(slab.generation) {
            schedule.note_report();
            let state = state(&mut slab, world, &machine, stepping).await?;
            bar.hidden(|| print(if arguments.json { terminal::json(&state)? } else { state.brief() }))?;
        }
        if checkpoint.is_some() && world.first_where(schedule.is_checkpoint_due(slab.generation)).is_some() {
            let began = Instant::now();
            save(&mut slab, checkpoint.as_ref(), world, &machine).await?;
            schedule.note_checkpoint(began.elapsed());
        }
    }
    drop(bar);
    let state = state(&mut slab, world, &machine, stepping).await?;
    save(&mut slab, checkpoint.as_ref(), world, &machine).await?;
    save(&mut slab, output.as_ref(), world, &machine).await?;
    print(arguments.final_report(&state, slab.start.topology)?)
}

async fn state(slab: &mut Slab<'_>, world: &World, machine: &Machine, time: Duration) -> Result<State> {
    let (census, kind) = (slab.census().await?, slab.kind);
    let (rule, device) = (
        RuleAndGrid { rule: slab.start.rule, grid: Some(slab.start.topology) },
        format!("{} ranks of {}", world.ranks(), machine.describe(kind)),
    );
    Ok(State::new(slab.generation, census, rule, (kind, device), time, slab.start.soup.map(|soup| soup.seed)))
}

async fn save(slab: &mut Slab<'_>, output: Option<&Output>, world: &World, machine: &Machine) -> Result<()> {
    let Some(output) = output else { return Ok(()) };
    let (format, gzip) = output.format(slab.start.topology);
    let warning = slab.save(output.path(), format, gzip, &machine.memory).await?;
    warning.into_iter().filter(|_| world.is_first()).for_each(terminal::warn);
    Ok(())
}
