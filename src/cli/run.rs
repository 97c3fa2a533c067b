//! `teralife run`.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::Args;
use tempfile::TempPath;

use super::{
    interrupt,
    keep::{Keepable, Keeper, Outputs},
    options::{self, Subject},
    output::{self, Ending, Output},
    report::State,
    terminal::{self, Bar},
};
use crate::{
    board::{Board, BoardOptions, Start},
    count,
    engine::{EngineKind, Resources},
    error::{Error, ErrorKind, Result},
    format::{Format, Notes},
    platform::files,
    text::grouped,
    world::Topology,
};

fn interval(text: &str) -> Result<u128> {
    Some(count::generations(text)?).filter(|&count| count > 0).ok_or_else(|| Error::input("it must be at least 1"))
}

#[derive(Args)]
pub struct Arguments {
    /// How far to advance from the file's own generation: 1000, 1e6, 2^40
    #[arg(short, long, value_name = "N", value_parser = count::generations)]
    pub generations: u128,
    /// Save as .rle, .cells, .mc or .pbm, with an optional .gz; - is standard output, and a pipe works too
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// rle, cells, mc or pbm, with an optional .gz [default: by the name, or RLE for a pipe]
    #[arg(long, value_name = "NAME", requires = "output", value_parser = output::parse_ending)]
    output_format: Option<Ending>,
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
    pub fn outputs(&self) -> Result<Outputs> {
        Ok((
            self.output.as_deref().map(|path| Output::new(path, self.output_format)).transpose()?,
            self.checkpoint.as_deref().map(Output::checkpoint).transpose()?,
        ))
    }

    pub fn final_report(&self, state: &State, topology: Topology) -> Result<String> {
        let updates = topology.area().map(|area| area.cells() as f64 * self.generations as f64);
        if self.json { terminal::json(state) } else { Ok(state.summary(updates)) }
    }

    pub fn print(&self, text: String) -> Result<()> {
        terminal::report(text, self.output.as_deref())
    }
}

/// How to make the board again if its GPU is lost before there is a checkpoint.
enum Origin {
    Named(Option<PathBuf>, BoardOptions),
    /// A pipe cannot be read twice.
    Stream,
    /// So its board is put in a temporary file once it is on a GPU, if that can be done.
    Copy(Option<TempPath>),
}

struct Run {
    arguments: Arguments,
    resources: Resources,
    keeper: Keeper,
    origin: Origin,
    seed: Option<u64>,
    stepping: Duration,
}

struct Noted<'a> {
    board: Board,
    notes: &'a Notes,
}

impl Keepable for Noted<'_> {
    fn generation(&self) -> u128 {
        self.board.generation()
    }

    fn topology(&self) -> Topology {
        self.board.topology()
    }

    async fn save(&mut self, output: &Output) -> Result<()> {
        match output.save(&mut self.board, self.notes).await {
            Err(error) if error.kind() == ErrorKind::Memory && !files::is_stream(output.path()) => {
                self.board.free_caches();
                output.save(&mut self.board, self.notes).await
            }
            result => result,
        }
    }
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
    let outputs = arguments.outputs()?;
    let (subject, resources) = (&arguments.subject, arguments.subject.resources.resources(arguments.generations));
    let pattern = subject.pattern.as_deref();
    let (board, Start { notes, soup, generation, cells, .. }) =
        options::load(pattern, subject.board.options(), &resources, subject.engine()).await?;
    drop(cells);
    let seed = soup.map(|soup| soup.seed);
    let origin = match pattern {
        Some(path) if files::is_stream(path) => Origin::Stream,
        _ => Origin::Named(subject.pattern.clone(), BoardOptions { seed, ..subject.board.options() }),
    };
    let keeper = Keeper::new(&arguments, outputs, generation, true)?;
    interrupt::be_patient();
    Run { arguments, resources, keeper, origin, seed, stepping: Duration::ZERO }.with_retries(board, &notes).await
}

impl Run {
    async fn with_retries(mut self, board: Board, notes: &Notes) -> Result<()> {
        /// New devices to try when none of them gets any further.
        const RETRIES: u32 = 2;
        let (mut noted, mut furthest, mut retries) = (Noted { board, notes }, self.keeper.schedule.first, 0);
        loop {
            let error = match self.complete(&mut noted).await {
                Err(error) if error.kind() == ErrorKind::Device => error,
                result => return result,
            };
            let generation = noted.generation();
            retries = if generation > furthest { 1 } else { retries + 1 };
            furthest = furthest.max(generation);
            drop(noted);
            self.resources.set_gpu(None);
            if retries > RETRIES && self.arguments.subject.engine() == EngineKind::Gpu {
                return Err(self.keeper.give_up(generation, error));
            } else if retries > RETRIES {
                self.resources.avoid_gpu();
            }
            terminal::warn(error.cause());
            let board = self.reload().await.map_err(|error| self.keeper.give_up(generation, error))?;
            terminal::note(format_args!(
                "carrying on from generation {} on {}",
                grouped(board.generation()),
                board.device()
            ));
            noted = Noted { board, notes };
        }
    }

    async fn reload(&self) -> Result<Board> {
        let (pattern, options): (Option<&Path>, _) = match (self.keeper.written_checkpoint(), &self.origin) {
            (Some(checkpoint), _) => (Some(checkpoint), BoardOptions::default()),
            (None, Origin::Named(pattern, options)) => (pattern.as_deref(), *options),
            (None, Origin::Copy(Some(copy))) => (Some(copy), BoardOptions::default()),
            (None, _) => return Err(Error::device("the pattern came from a pipe, and cannot be read again")),
        };
        Ok(options::load(pattern, options, &self.resources, self.arguments.subject.engine()).await?.0)
    }

    async fn complete(&mut self, noted: &mut Noted<'_>) -> Result<()> {
        let state = self.advance(noted).await;
        noted.board.free_caches();
        self.keeper.end(noted, state.as_ref().map(drop).map_err(Error::clone)).await?;
        self.arguments.print(self.arguments.final_report(&state?, noted.topology())?)
    }

    async fn advance(&mut self, noted: &mut Noted<'_>) -> Result<State> {
        let bar = Bar::new("running");
        while noted.generation() < self.keeper.schedule.last {
            if matches!(self.origin, Origin::Stream) && noted.board.engine() == EngineKind::Gpu {
                self.origin = Origin::Copy(temporary_copy(noted).await);
            }
            let (board, schedule) = (&mut noted.board, &mut self.keeper.schedule);
            bar.show_or_stop(schedule.fraction(board.generation()))?;
            let began = Instant::now();
            let done = board.advance(schedule.next_stop() - board.generation(), self.resources.step_time()).await?;
            self.stepping += began.elapsed();
            if schedule.is_report_due(board.generation()) {
                let state = State::of(board, self.stepping, self.seed).await?;
                schedule.note_report();
                let line = if self.arguments.json { terminal::json(&state)? } else { state.brief() };
                bar.hidden(|| self.arguments.print(line))?;
            }
            if done > 0 {
                self.keeper.tend(noted).await?;
            }
        }
        State::of(&mut noted.board, self.stepping, self.seed).await
    }
}

async fn temporary_copy(noted: &mut Noted<'_>) -> Option<TempPath> {
    let path = tempfile::Builder::new().prefix("teralife-").tempfile().ok()?.into_temp_path();
    let copy = Output::spare(path.to_path_buf(), Format::lossless_for(noted.topology()));
    noted.save(&copy).await.ok().map(|()| path)
}
