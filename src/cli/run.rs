//! `teralife run`.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::Args;

use super::{
    interrupt,
    options::{self, Subject},
    output::Output,
    report::State,
    schedule::Schedule,
    terminal::{self, Bar},
};
use crate::{
    board::{Board, BoardOptions, EngineKind, Machine, Start},
    count,
    error::{Error, ErrorKind, Result},
    progress::UNWATCHED,
    text::grouped,
    world::{Notes, Topology},
};

fn interval(text: &str) -> Result<u128> {
    Some(count::generations(text)?).filter(|&count| count > 0).ok_or_else(|| Error::input("it must be at least 1"))
}

#[derive(Args)]
pub struct Arguments {
    /// How far to advance from the file's own generation: 1000, 1e6, 2^40
    #[arg(short, long, value_name = "N", value_parser = count::generations)]
    pub generations: u128,
    /// Save as .rle, .cells, .mc or .pbm, with an optional .gz; - writes RLE to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also report every N generations
    #[arg(long, value_name = "N", value_parser = interval)]
    pub every: Option<u128>,
    /// Report as one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Save here as the run goes; `teralife run FILE` carries on from it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Such as 0.1s or 10m [default: a minute, or ten times as long as a save takes]
    #[arg(long, value_name = "TIME", requires = "checkpoint", value_parser = humantime::parse_duration)]
    pub checkpoint_every: Option<Duration>,
    /// Share the board among the ranks of an MPI job
    #[arg(long)]
    mpi: bool,
    #[command(flatten)]
    pub subject: Subject,
}

impl Arguments {
    /// The output and the checkpoint, once they are known to be writable.
    pub fn outputs(&self) -> Result<(Option<Output>, Option<Output>)> {
        Ok((
            self.output.as_deref().map(Output::new).transpose()?,
            self.checkpoint.as_deref().map(Output::checkpoint).transpose()?,
        ))
    }

    pub fn final_report(&self, state: &State, topology: Topology) -> Result<String> {
        let updates = topology.area().map(|area| area.cells() as f64 * self.generations as f64);
        if self.json { terminal::json(state) } else { Ok(state.summary(updates)) }
    }

    /// A report makes way for a pattern on standard output.
    pub fn print(&self, text: String) -> Result<()> {
        if self.output.as_deref() == Some(Path::new("-")) {
            terminal::note(text);
            return Ok(());
        }
        terminal::print(text)
    }
}

/// How to make the board again if its GPU is lost.
enum Origin {
    /// Standard input cannot be read twice, so its pattern is kept.
    Memory(Box<Start>),
    Named(Option<PathBuf>, BoardOptions),
}

struct Run {
    arguments: Arguments,
    machine: Machine,
    output: Option<Output>,
    checkpoint: Option<Output>,
    origin: Origin,
    notes: Notes,
    seed: Option<u64>,
    schedule: Schedule,
    began: Instant,
    stepping: Duration,
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    if arguments.mpi {
        #[cfg(feature = "mpi")]
        return super::cluster::execute(arguments).await;
        #[cfg(not(feature = "mpi"))]
        return Err(Error::input("this build has no MPI")
            .advise("install libopenmpi-dev and libclang-dev, then run: cargo install --path . --features mpi"));
    }
    interrupt::install();
    let (output, checkpoint) = arguments.outputs()?;
    let (subject, machine) = (&arguments.subject, arguments.subject.machine.machine(arguments.generations));
    let (board, start, origin) = if subject.pattern.as_deref() == Some(Path::new("-")) {
        let start = subject.start(&machine)?;
        (start.build(&machine, subject.engine(), UNWATCHED).await?, start.clone(), Origin::Memory(Box::new(start)))
    } else {
        let (board, start) =
            options::load(subject.pattern.as_deref(), subject.board.options(), &machine, subject.engine()).await?;
        let options = BoardOptions { seed: start.soup.map(|soup| soup.seed), ..subject.board.options() };
        (board, start, Origin::Named(subject.pattern.clone(), options))
    };
    let Start { notes, soup, generation: first, cells, .. } = start;
    drop(cells);
    let (schedule, seed, stepping) = (Schedule::new(&arguments, first)?, soup.map(|soup| soup.seed), Duration::ZERO);
    interrupt::be_patient();
    Run { arguments, machine, output, checkpoint, origin, notes, seed, schedule, began: Instant::now(), stepping }
        .with_retries(board)
        .await
}

impl Run {
    async fn with_retries(mut self, mut board: Board) -> Result<()> {
        /// New devices to try when none of them gets any further.
        const RETRIES: u32 = 2;
        let (mut furthest, mut retries) = (self.schedule.first, 0);
        loop {
            let error = match self.complete(&mut board).await {
                Err(error) if error.kind() == ErrorKind::Device => error,
                result => return result,
            };
            retries = if board.generation() > furthest { 1 } else { retries + 1 };
            furthest = furthest.max(board.generation());
            drop(board);
            self.machine.set_gpu(None);
            if retries > RETRIES && self.arguments.subject.engine() == EngineKind::Gpu {
                return Err(error);
            } else if retries > RETRIES {
                self.machine.shun_gpu();
            }
            terminal::warn(error.cause());
            board = self.reload().await?;
            terminal::note(format_args!(
                "carrying on from generation {} on {}",
                grouped(board.generation()),
                board.device()
            ));
        }
    }

    async fn reload(&self) -> Result<Board> {
        let engine = self.arguments.subject.engine();
        match &self.origin {
            Origin::Memory(start) => start.build(&self.machine, engine, UNWATCHED).await,
            Origin::Named(pattern, options) => {
                Ok(options::load(pattern.as_deref(), *options, &self.machine, engine).await?.0)
            }
        }
    }

    async fn complete(&mut self, board: &mut Board) -> Result<()> {
        if let Err(error) = self.advance(board).await {
            return Err(self.rescue(board, error).await);
        }
        let state = State::of(board, self.stepping, self.seed).await?;
        self.save_checkpoint(board).await?;
        self.save_output(board).await?;
        self.arguments.print(self.arguments.final_report(&state, board.topology())?)
    }

    /// Only the end of a run shows whether it is too large for its format, and a long one must not be lost to that.
    async fn save_output(&self, board: &mut Board) -> Result<()> {
        const WORTH_KEEPING: Duration = Duration::from_secs(5);
        let Some(output) = &self.output else { return Ok(()) };
        let Err(error) = output.save(board, &self.notes).await else { return Ok(()) };
        if error.kind() == ErrorKind::Input
            && self.checkpoint.is_none()
            && self.began.elapsed() >= WORTH_KEEPING
            && let Some(fallback) = output.fallback(board.topology())
            && fallback.save(board, &self.notes).await.is_ok()
        {
            terminal::note(self.schedule.stopped_at(board.generation(), Some(&fallback)));
        }
        Err(error)
    }

    async fn advance(&mut self, board: &mut Board) -> Result<()> {
        let bar = Bar::new("running");
        while board.generation() < self.schedule.last {
            bar.show_or_stop(self.schedule.fraction(board.generation()))?;
            let began = Instant::now();
            let done = board.advance(self.schedule.next_stop() - board.generation(), self.machine.stint()).await?;
            self.stepping += began.elapsed();
            if self.schedule.is_report_due(board.generation()) {
                let state = State::of(board, self.stepping, self.seed).await?;
                self.schedule.note_report();
                let line = if self.arguments.json { terminal::json(&state)? } else { state.brief() };
                bar.hidden(|| self.arguments.print(line))?;
            }
            if done > 0 && self.schedule.is_checkpoint_due(board.generation()) {
                self.save_checkpoint(board).await?;
            }
        }
        Ok(())
    }

    async fn save_checkpoint(&mut self, board: &mut Board) -> Result<()> {
        let Some(checkpoint) = &self.checkpoint else { return Ok(()) };
        let began = Instant::now();
        checkpoint.save(board, &self.notes).await?;
        self.origin = Origin::Named(checkpoint.path().map(Path::to_owned), BoardOptions::default());
        self.schedule.note_checkpoint(began.elapsed());
        Ok(())
    }

    /// When a run stops early with its board still good, saves that and says how far it got.
    async fn rescue(&mut self, board: &mut Board, error: Error) -> Error {
        if error.is_closed_pipe() {
            return self.save_checkpoint(board).await.err().unwrap_or(error);
        }
        let (is_interrupted, generation) = (error.kind() == ErrorKind::Interrupted, board.generation());
        if !is_interrupted
            && (!matches!(error.kind(), ErrorKind::Memory | ErrorKind::Input) || generation == self.schedule.first)
        {
            return error;
        }
        let mut kept = self.checkpoint.as_ref().or(self.output.as_ref());
        if let Some(output) = kept
            && let Err(failure) = output.save(board, &self.notes).await
        {
            if is_interrupted {
                return failure.within(self.schedule.stopped_at(generation, None));
            }
            terminal::warn(failure);
            kept = None;
        }
        terminal::note(self.schedule.stopped_at(generation, kept));
        error
    }
}
