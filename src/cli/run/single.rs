//! A run on one machine, which carries on with a new device if its GPU is lost.

use std::time::Duration;

use tempfile::TempPath;

use super::Arguments;
use super::job::{Job, Runnable};
use super::saver::{self, Savable, Saver};
use crate::board::{Board, BoardOptions, Start};
use crate::cli::{interrupt, loading, output::Output, report::State, terminal};
use crate::engine::EngineKind;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Format, Notes};
use crate::platform::files;
use crate::rule::Rule;
use crate::text::grouped;
use crate::world::Topology;

struct Single {
    board: Board,
    notes: Notes,
    seed: Option<u64>,
    /// A pipe cannot be read again if the GPU is lost, so its board is copied to a temporary file once it is on a GPU.
    needs_copy: bool,
    copy: Option<TempPath>,
}

pub async fn execute(arguments: &Arguments) -> Result<()> {
    /// How many new devices to try in a row, while none gets past the furthest generation so far.
    const RETRIES: u32 = 2;
    interrupt::install();
    let (subject, outputs) = (&arguments.subject, saver::outputs(arguments, |_| true)?);
    let (resources, engine) = (subject.resources.resources(arguments.generations)?, subject.engine());
    let (pattern, options) = (subject.pattern.as_deref(), subject.board.options());
    let (board, Start { notes, soup, generation, cells, .. }) =
        loading::load(pattern, options, &resources, engine).await?;
    drop(cells);
    let (seed, is_piped) = (soup.map(|soup| soup.seed), pattern.is_some_and(files::is_stream));
    let mut job = Job::new(arguments, Saver::new(arguments, outputs, generation, true)?);
    let mut single = Single { board, notes, seed, needs_copy: is_piped, copy: None };
    let (mut furthest, mut retries) = (generation, 0);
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
        let loaded = match job.saver.written_checkpoint().or(single.copy.as_deref()) {
            Some(saved) => loading::load(Some(saved), BoardOptions::default(), &resources, engine).await,
            None if is_piped => Err(Error::device("the pattern came from a pipe, and cannot be read again")),
            None => loading::load(pattern, BoardOptions { seed, ..options }, &resources, engine).await,
        };
        (single.board, _) = loaded.map_err(|error| job.saver.give_up(generation, error))?;
        let (generation, device) = (grouped(single.generation()), single.board.device());
        terminal::note(format_args!("carrying on from generation {generation} on {device}"));
    }
}

impl Runnable for Single {
    async fn prepare(&mut self) {
        if self.needs_copy && self.board.engine() == EngineKind::Gpu {
            self.needs_copy = false;
            let Ok(file) = tempfile::Builder::new().prefix("teralife-").tempfile() else { return };
            let path = file.into_temp_path();
            let copy = Output::automatic(path.to_path_buf(), Format::lossless_for(self.rule(), self.topology()));
            self.copy = self.save(&copy).await.is_ok().then_some(path);
        }
    }

    async fn advance(&mut self, generations: u128) -> Result<()> {
        self.board.advance(generations, self.board.resources().step_time()).await.map(drop)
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

    fn rule(&self) -> Rule {
        self.board.rule()
    }

    fn topology(&self) -> Topology {
        self.board.topology()
    }

    async fn save(&mut self, output: &Output) -> Result<()> {
        match output.save(&mut self.board, &self.notes).await {
            Err(error) if error.kind() == ErrorKind::Memory && !files::is_stream(&output.path) => {
                self.board.free_caches();
                output.save(&mut self.board, &self.notes).await
            }
            result => result,
        }
    }
}
