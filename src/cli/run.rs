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
    terminal::{self, Bar},
};
use crate::{
    board::{Board, BoardOptions, EngineKind, Machine, Start},
    count,
    error::{Error, ErrorKind, Result},
    progress::UNWATCHED,
    text::grouped,
    world::Notes,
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
    #[command(flatten)]
    pub subject: Subject,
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
    first: u128,
    last: u128,
    /// The last generation that `--every` has reported.
    reported: u128,
    next_checkpoint: Instant,
    stepping: Duration,
}

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

pub async fn execute(arguments: Arguments) -> Result<()> {
    interrupt::install();
    let output = arguments.output.as_deref().map(Output::new).transpose()?;
    let checkpoint = arguments.checkpoint.as_deref().map(Output::checkpoint).transpose()?;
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
    let last = first
        .checked_add(arguments.generations)
        .ok_or_else(|| Error::input("the generation would pass the limit of 2^128 − 1"))?;
    let next_checkpoint = later(arguments.checkpoint_every.unwrap_or(CHECKPOINT_INTERVAL));
    let (seed, stepping) = (soup.map(|soup| soup.seed), Duration::ZERO);
    interrupt::be_patient();
    let run = Run {
        arguments,
        machine,
        output,
        checkpoint,
        origin,
        notes,
        seed,
        first,
        last,
        reported: first,
        next_checkpoint,
        stepping,
    };
    run.with_retries(board).await
}

fn later(by: Duration) -> Instant {
    Instant::now() + by.min(Duration::from_secs(1 << 30))
}

impl Run {
    async fn with_retries(mut self, mut board: Board) -> Result<()> {
        /// New devices to try when none of them gets any further.
        const RETRIES: u32 = 2;
        let (mut furthest, mut retries) = (self.first, 0);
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
        if let Some(output) = &self.output {
            output.save(board, &self.notes).await?;
        }
        let updates = board.topology().area().map(|area| area.cells() as f64 * self.arguments.generations as f64);
        self.print(if self.arguments.json { terminal::json(&state)? } else { state.summary(updates) })
    }

    async fn advance(&mut self, board: &mut Board) -> Result<()> {
        let bar = Bar::new("running");
        while board.generation() < self.last {
            bar.show_or_stop((board.generation() - self.first) as f64 / self.arguments.generations as f64)?;
            let stop =
                self.arguments.every.map_or(self.last, |every| self.reported.saturating_add(every).min(self.last));
            let began = Instant::now();
            let done = board.advance(stop - board.generation(), self.machine.stint()).await?;
            self.stepping += began.elapsed();
            if board.generation() == stop && stop < self.last {
                let state = State::of(board, self.stepping, self.seed).await?;
                let line = if self.arguments.json { terminal::json(&state)? } else { state.brief() };
                bar.hidden(|| self.print(line))?;
                self.reported = stop;
            }
            if done > 0 && Instant::now() >= self.next_checkpoint && board.generation() < self.last {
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
        self.next_checkpoint =
            later(self.arguments.checkpoint_every.unwrap_or(CHECKPOINT_INTERVAL.max(9 * began.elapsed())));
        Ok(())
    }

    /// When a run stops early with its board still good, saves that and says how far it got.
    async fn rescue(&mut self, board: &mut Board, error: Error) -> Error {
        let is_interrupted = error.kind() == ErrorKind::Interrupted;
        if !is_interrupted
            && (!matches!(error.kind(), ErrorKind::Memory | ErrorKind::Input) || board.generation() == self.first)
        {
            return error;
        }
        let mut note =
            format!("stopped at generation {}, with {} to go", board.generation(), self.last - board.generation());
        if let Some(output) = self.checkpoint.as_ref().or(self.output.as_ref()) {
            match output.save(board, &self.notes).await {
                Ok(()) => {
                    note += &output.path().map(|path| format!("; saved in {}", path.display())).unwrap_or_default()
                }
                Err(failure) if is_interrupted => return failure.within(note),
                Err(failure) => terminal::warn(failure),
            }
        }
        terminal::note(crate::text::printable(&note));
        error
    }

    /// The summary makes way for a pattern on standard output.
    fn print(&self, text: String) -> Result<()> {
        if matches!(self.output, Some(Output::Stdout)) {
            terminal::note(text);
            return Ok(());
        }
        terminal::print(text)
    }
}
