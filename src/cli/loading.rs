//! Makes the board that a command names, with a progress bar and its warnings.

use std::path::{Path, PathBuf};

use super::advice;
use super::options::Subject;
use super::terminal::{self, Bar};
use crate::board::{Board, BoardOptions, Start};
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, Result};
use crate::format::{source, states::MARKINGS_DROPPED};
use crate::rule::names;

/// Reads the pattern whole, for commands that make more than one board from it.
pub fn start(subject: &Subject, resources: &Resources) -> Result<Start> {
    let (bar, options) = (Bar::new("reading"), subject.board.options());
    let progress = |fraction: f64| bar.show_or_stop(fraction);
    let open = |name: &PathBuf| {
        let opened = source::open(name, &options.for_reading(&resources.memory), &progress)?;
        opened.into_pattern().map_err(|error| error.within(name.display()))
    };
    let pattern = subject.pattern.as_ref().map(open).transpose()?;
    let (start, _) = options.resolve(pattern.map(Into::into), BoardOptions::DEFAULT_SIDE)?;
    announce(&start, options);
    Ok(start)
}

/// Prints a start's warnings, and its seed if the user did not choose it.
pub fn announce(start: &Start, options: BoardOptions) {
    start.warnings.iter().for_each(terminal::warn);
    let is_typed_with_markings =
        options.typed_rule.is_some_and(|typed| names::without_markings(typed.name.trim()).is_some());
    if start.rule.is_binary() && is_typed_with_markings
        || start.warnings.iter().any(|warning| warning == MARKINGS_DROPPED)
    {
        terminal::note(format_args!("the rule runs with two states; --keep-states keeps its markings"));
    }
    if let Some(reading) = &start.other_reading {
        terminal::note(format_args!("  to read it the other way, give {}", advice::format_flag(reading)));
    }
    announce_seed(start.soup.map(|soup| soup.seed), options);
}

pub fn announce_seed(seed: Option<u64>, options: BoardOptions) {
    if let (Some(seed), None) = (seed, options.seed) {
        terminal::note(format_args!("seed {seed} (--seed {seed} gives this soup again)"));
    }
}

/// Makes a board, streaming its cells where the format allows.
pub async fn load(
    pattern: Option<&Path>,
    options: BoardOptions,
    resources: &Resources,
    engine: EngineKind,
) -> Result<(Board, Start)> {
    let bar = Bar::new("loading");
    let progress = |fraction: f64| bar.show_or_stop(fraction);
    let opened = pattern.map(|name| source::open(name, &options.for_reading(&resources.memory), &progress));
    let named = |error: Error| pattern.into_iter().fold(error, |error, name| error.within(name.display()));
    let (start, chunks) = options.resolve(opened.transpose()?, BoardOptions::DEFAULT_SIDE).map_err(named)?;
    bar.hidden(|| announce(&start, options));
    let mut board = start.build(resources, engine, &progress).await?;
    board.add_chunks(chunks, &progress).await.map_err(named)?;
    Ok((board, start))
}
