//! A run on one machine, which carries on with a new device if its GPU is lost.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tempfile::TempPath;

use super::{
    Arguments,
    job::{Job, Runnable},
    saver::{self, Savable, Saver},
};
use crate::{
    board::{Board, BoardOptions, Start},
    cli::{interrupt, options, output::Output, report::State, terminal},
    engine::{EngineKind, Resources},
    error::{Error, ErrorKind, Result},
    format::{Format, Notes},
    platform::files,
    text::grouped,
    world::Topology,
};

/// How to make the board again if its GPU is lost before there is a checkpoint.
enum Origin {
    Named(Option<PathBuf>, BoardOptions),
    /// A pipe, which cannot be read twice.
    Stream,
    /// A pipe's board that was put in a temporary file once it was on a GPU, if that could be done.
    Copy(Option<TempPath>),
}

struct Single {
    board: Board,
    notes: Notes,
    seed: Option<u64>,
    origin: Origin,
}

pub async fn execute(arguments: &Arguments) -> Result<()> {
    /// New devices to try when none of them gets any further.
    const RETRIES: u32 = 2;
    interrupt::install();
    let (subject, outputs) = (&arguments.subject, saver::outputs(arguments)?);
    let (resources, engine) = (subject.resources.resources(arguments.generations), subject.engine());
    let (board, Start { notes, soup, generation, cells, .. }) =
        options::load(subject.pattern.as_deref(), subject.board.options(), &resources, engine).await?;
    drop(cells);
    let seed = soup.map(|soup| soup.seed);
    let origin = match &subject.pattern {
        Some(path) if files::is_stream(path) => Origin::Stream,
        pattern => Origin::Named(pattern.clone(), BoardOptions { seed, ..subject.board.options() }),
    };
    let mut job = Job::new(arguments, Saver::new(arguments, outputs, generation, true)?);
    let (mut single, mut furthest, mut retries) = (Single { board, notes, seed, origin }, generation, 0);
    loop {
        let error = match job.complete(&mut single).await {
            Err(error) if error.kind() == ErrorKind::Device => error,
            result => return result,
        };
        let generation = single.generation();
        (retries, furthest) = (if generation > furthest { 1 } else { retries + 1 }, furthest.max(generation));
        drop(single.board);
        resources.set_gpu(None);
        if retries > RETRIES && engine == EngineKind::Gpu {
            return Err(job.saver.give_up(generation, error));
        } else if retries > RETRIES {
            resources.avoid_gpu();
        }
        terminal::warn(error.cause());
        let board = reload(job.saver.written_checkpoint(), &single.origin, &resources, engine).await;
        single.board = board.map_err(|error| job.saver.give_up(generation, error))?;
        let (generation, device) = (grouped(single.generation()), single.board.device());
        terminal::note(format_args!("carrying on from generation {generation} on {device}"));
    }
}

async fn reload(
    checkpoint: Option<&Path>,
    origin: &Origin,
    resources: &Resources,
    engine: EngineKind,
) -> Result<Board> {
    let (pattern, options): (Option<&Path>, _) = match (checkpoint, origin) {
        (Some(_), _) => (checkpoint, BoardOptions::default()),
        (None, Origin::Named(pattern, options)) => (pattern.as_deref(), *options),
        (None, Origin::Copy(Some(copy))) => (Some(copy), BoardOptions::default()),
        (None, _) => return Err(Error::device("the pattern came from a pipe, and cannot be read again")),
    };
    Ok(options::load(pattern, options, resources, engine).await?.0)
}

impl Single {
    async fn temporary_copy(&mut self) -> Option<TempPath> {
        let path = tempfile::Builder::new().prefix("teralife-").tempfile().ok()?.into_temp_path();
        let copy = Output::spare(path.to_path_buf(), Format::lossless_for(self.topology()));
        self.save(&copy).await.ok().map(|()| path)
    }
}

impl Runnable for Single {
    async fn advance(&mut self, generations: u128) -> Result<Duration> {
        if matches!(self.origin, Origin::Stream) && self.board.engine() == EngineKind::Gpu {
            self.origin = Origin::Copy(self.temporary_copy().await);
        }
        let began = Instant::now();
        self.board.advance(generations, self.board.resources().step_time()).await.map(|_| began.elapsed())
    }

    async fn state(&mut self, stepping: Duration) -> Result<State> {
        State::of(&mut self.board, stepping, self.seed).await
    }

    fn free_caches(&mut self) {
        self.board.free_caches();
    }
}

impl Savable for Single {
    fn generation(&self) -> u128 {
        self.board.generation()
    }

    fn topology(&self) -> Topology {
        self.board.topology()
    }

    async fn save(&mut self, output: &Output) -> Result<()> {
        match output.save(&mut self.board, &self.notes).await {
            Err(error) if error.kind() == ErrorKind::Memory && !files::is_stream(output.path()) => {
                self.board.free_caches();
                output.save(&mut self.board, &self.notes).await
            }
            result => result,
        }
    }
}
