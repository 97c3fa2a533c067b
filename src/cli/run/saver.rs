//! A run's checkpoints, and the one way that it ends, on one machine or on a cluster: its last good board is saved, and
//! the user is told where, or else why not.

use std::path::Path;
use std::time::{Duration, Instant};

use super::{Arguments, rescue};
use crate::cli::{advice, output::Output, terminal};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Format;
use crate::platform::files;
use crate::rule::Rule;
use crate::text::printable;
use crate::world::Topology;

/// A shorter run is easily repeated, so its rescue file goes in the temporary folder if it can.
const LONG_RUN: Duration = Duration::from_secs(5);
const USUAL_CHECKPOINT_WAIT: Duration = Duration::from_secs(60);

/// A board as the saver sees it. On a cluster every rank makes the same calls, and gets the same results.
pub trait Savable {
    fn generation(&self) -> u128;
    fn rule(&self) -> Rule;
    fn topology(&self) -> Topology;
    async fn save(&mut self, output: &Output) -> Result<()>;

    /// Gives every rank the first rank's `answer`, so that they all take the same branch.
    fn decide(&self, answer: bool) -> bool {
        answer
    }
}

pub struct Saver {
    pub first_generation: u128,
    pub last_generation: u128,
    output: Option<Output>,
    checkpoint: Option<Output>,
    checkpoint_every: Option<Duration>,
    /// When the wait for the next checkpoint began, and how long it is.
    checkpoint_wait: (Instant, Duration),
    /// The generation that this run has last put in the checkpoint.
    checkpointed: Option<u128>,
    is_checkpoint_failing: bool,
    /// Whether this process writes to the terminal. On a cluster, only the first rank does.
    pub prints: bool,
    began: Instant,
}

/// The output and the checkpoint.
type Outputs = (Option<Output>, Option<Output>);

/// Fails now, and not after the run, if one that this process `will_write` cannot be written.
pub fn outputs(arguments: &Arguments, will_write: impl Fn(&Output) -> bool) -> Result<Outputs> {
    let output = arguments.output.as_deref().map(|path| Output::new(path, arguments.output_format)).transpose()?;
    let checkpoint = arguments.checkpoint.as_deref().map(Output::checkpoint).transpose()?;
    output.iter().chain(&checkpoint).filter(|output| will_write(output)).try_for_each(Output::check_writable)?;
    Ok((output, checkpoint))
}

impl Saver {
    pub fn new(arguments: &Arguments, (output, checkpoint): Outputs, first: u128, prints: bool) -> Result<Self> {
        let Arguments { generations, checkpoint_every, .. } = *arguments;
        Ok(Self {
            first_generation: first,
            last_generation: crate::count::later(first, generations)?,
            output,
            checkpoint,
            checkpoint_every,
            checkpoint_wait: (Instant::now(), checkpoint_every.unwrap_or(USUAL_CHECKPOINT_WAIT)),
            checkpointed: None,
            is_checkpoint_failing: false,
            prints,
            began: Instant::now(),
        })
    }

    /// Fails now, and not after the run, if the output or the checkpoint cannot hold the rule's states.
    pub fn check_holds(&self, rule: Rule) -> Result<()> {
        self.output.iter().chain(&self.checkpoint).try_for_each(|file| file.check_holds(rule))
    }

    /// The checkpoint, once this run has written it.
    pub fn written_checkpoint(&self) -> Option<&Path> {
        self.checkpointed.and(self.checkpoint.as_ref()).map(|file| &*file.path)
    }

    fn say(&self, line: impl std::fmt::Display) {
        if self.prints {
            terminal::note(line);
        }
    }

    /// Saves the checkpoint if it is due. Only a lost device is an error: otherwise the run goes on, and tries again.
    pub async fn checkpoint_if_due(&mut self, board: &mut impl Savable) -> Result<()> {
        let (since, wait) = self.checkpoint_wait;
        let is_due = since.elapsed() >= wait && board.generation() < self.last_generation;
        if self.checkpoint.is_none() || !board.decide(is_due) {
            return Ok(());
        }
        let began = Instant::now();
        let failure = failure_of(self.save_checkpoint(board).await)?;
        // By default, saving takes at most a tenth of the time. A failed save is retried no later than that default.
        let usual = USUAL_CHECKPOINT_WAIT.max(9 * began.elapsed());
        let chosen = self.checkpoint_every.filter(|&every| failure.is_none() || every < usual);
        self.checkpoint_wait = (Instant::now(), chosen.unwrap_or(usual));
        match (&failure, self.is_checkpoint_failing) {
            (Some(error), false) if error.kind() != ErrorKind::Interrupted => {
                self.say(format_args!("warning: {}; carrying on, and trying again later", error.cause()));
            }
            (None, true) => self.say(format_args!("the checkpoint was written at generation {}", board.generation())),
            _ => {}
        }
        self.is_checkpoint_failing = failure.is_some();
        Ok(())
    }

    async fn save_checkpoint(&mut self, board: &mut impl Savable) -> Result<()> {
        if let Some(checkpoint) = self.checkpoint.as_ref().filter(|_| self.checkpointed != Some(board.generation())) {
            board.save(checkpoint).await?;
            self.checkpointed = Some(board.generation());
        }
        Ok(())
    }

    /// Saves the board of a run that has reached its end, or that `stop` has ended early.
    ///
    /// If the device is lost, that error is returned and nothing is printed. Replace the board, or call
    /// [`give_up`](Self::give_up).
    pub async fn end(&mut self, board: &mut impl Savable, stop: Result<()>) -> Result<()> {
        let (stop, generation) = (failure_of(stop)?, board.generation());
        let has_run = generation > self.first_generation;
        if let Some(stop) = stop.clone().filter(|stop| !has_run && stop.kind() != ErrorKind::Interrupted) {
            return Err(stop);
        }
        if self.output.is_none() && self.checkpoint.is_none() {
            if stop.as_ref().is_some_and(|stop| !stop.report.is_closed_pipe) {
                self.say_stop(generation, "not saved, since there is no -o or --checkpoint");
            }
            return stop.map_or(Ok(()), Err);
        }

        let checkpoint_failure = failure_of(self.save_checkpoint(board).await)?;
        let mut saved: Vec<Output> = self.checkpoint.iter().filter(|_| checkpoint_failure.is_none()).cloned().collect();
        // A stopped run with a good checkpoint does not write -o, unless it stopped because its reader closed the pipe.
        let wants_output = saved.is_empty() || stop.as_ref().is_none_or(|stop| stop.report.is_closed_pipe);
        let mut output_failure = None;
        if let Some(output) = self.output.as_ref().filter(|_| wants_output) {
            output_failure = failure_of(board.save(output).await)?;
            saved.extend(output_failure.is_none().then(|| output.clone()));
        }

        let is_safe = saved.iter().any(Output::keeps_everything);
        let mut failures: Vec<Error> = stop.into_iter().chain(output_failure).collect();
        match checkpoint_failure {
            Some(failure) if is_safe => self.say(format_args!("warning: {}", advice::explained(&failure))),
            failure => failures.extend(failure),
        }
        // A closed pipe alone is no failure, so any other error decides the exit status.
        failures.sort_by_key(|failure| failure.report.is_closed_pipe);
        let Some((deciding, others)) = failures.split_first() else { return Ok(()) };
        let others =
            others.iter().filter(|other| !other.report.is_closed_pipe && other.kind() != ErrorKind::Interrupted);
        others.for_each(|other| self.say(format_args!("warning: {}", advice::explained(other))));

        let is_long = board.decide(self.began.elapsed() >= LONG_RUN);
        // A short run that finished needs no rescue if its reader, such as `head`, wanted only the start of the output.
        let is_worth_rescue =
            has_run && !(deciding.report.is_closed_pipe && !is_long && generation == self.last_generation);
        if !is_safe && is_worth_rescue {
            saved.extend(self.rescue(board, is_long).await?);
        }
        let names: Vec<String> = saved.iter().map(Output::name).collect();
        if !names.is_empty() {
            self.say_stop(generation, &format!("saved in {}", names.join(" and ")));
        } else if is_worth_rescue {
            self.say_stop(generation, &format!("the board could not be saved anywhere, {}", self.what_is_left()));
        }
        Err(deciding.clone())
    }

    /// Says that the board is lost, and what is left of the run. Returns `error`.
    pub fn give_up(&self, generation: u128, error: Error) -> Error {
        let generation = generation.max(self.first_generation);
        self.say_stop(generation, &format!("the board was lost with its device, {}", self.what_is_left()));
        error
    }

    fn what_is_left(&self) -> String {
        match (&self.checkpoint, self.checkpointed) {
            (Some(file), Some(generation)) => format!("but generation {generation} is saved in {}", file.name()),
            (Some(_), None) => "and this run had not yet written its checkpoint".to_owned(),
            (None, _) => "and there is no --checkpoint".to_owned(),
        }
    }

    fn say_stop(&self, generation: u128, fate: &str) {
        let left = self.last_generation - generation;
        self.say(printable(&format!("stopped at generation {generation}, with {left} to go; {fate}")));
    }

    /// Saves to a new file, in a format that keeps everything, in the first folder that takes it.
    async fn rescue(&self, board: &mut impl Savable, is_long: bool) -> Result<Option<Output>> {
        // A very wide macrocell tree may not fit in the budget. RLE and PBM need no memory, but have limits of size.
        let lossless = Format::lossless_for(board.rule(), board.topology());
        let mut formats = [lossless, Format::Rle, Format::dense_for(board.rule())].into_iter().peekable();
        let wanted =
            self.checkpoint.iter().chain(&self.output).map(|file| &*file.path).find(|path| !files::is_stream(path));
        let mut places = rescue::places(wanted.unwrap_or(Path::new("teralife-result")), is_long).into_iter().peekable();
        while let Some(&format) = formats.peek()
            && board.decide(places.peek().is_some())
        {
            let path = rescue::unused_name(&places.peek().cloned().unwrap_or_default(), format);
            let output = Output::automatic(path, format);
            let Some(failure) = failure_of(board.save(&output).await)? else { return Ok(Some(output)) };
            self.say(format_args!("warning: {}", failure.cause()));
            if board.decide(failure.kind() == ErrorKind::Io) {
                places.next();
            } else {
                formats.next();
            }
        }
        Ok(None)
    }
}

/// A lost device is `Err`, since nothing can then be saved. A failure that leaves the board good is `Ok(Some(_))`.
fn failure_of(result: Result<()>) -> Result<Option<Error>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Device => Err(error),
        result => Ok(result.err()),
    }
}
