//! From the near end's request to what a session begins with.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use pollster::block_on;

use crate::board::{BoardOptions, Start};
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, Result};
use crate::format::source;
use crate::platform::{Orphan, autosave::Autosave};
use crate::progress::Progress;
use crate::remote::channel::{Channel, Lane};
use crate::remote::messages::{ToNear, Welcome, malformed};
use crate::remote::request::{FirstPattern, Request};
use crate::session::protocol::{Note, Status};
use crate::session::{RuleBook, Setup, Shelf, sizes};

/// Also returns what makes the welcome from the session's first status. `check` is called often, and may end the work.
pub fn prepare(
    request: &Request,
    folder: Option<PathBuf>,
    shelf: Shelf,
    channel: &Channel,
    check: &dyn Fn() -> Result<()>,
) -> Result<(Setup, impl FnOnce(Status) -> Welcome + use<>)> {
    if !request.is_sound() {
        return Err(malformed("it asks for a board that cannot be"));
    }
    let next_report = Cell::new(Instant::now());
    let report = |label: &str, fraction: f64| {
        if Instant::now() >= next_report.get() {
            next_report.set(Instant::now() + Duration::from_millis(100));
            channel.post(Lane::Events, &ToNear::Preparing(label.to_owned(), fraction));
        }
        check()
    };
    let resources = Resources::new(request.resource_options()?);
    let name = if request.resumes { Autosave::named } else { Autosave::named_offering };
    let autosave = name(folder, request.autosave);
    // The session that was cut off may not know that yet, or may still be saving.
    while autosave.is_taken() {
        report("Waiting for the last connection to save", 0.0)?;
        std::thread::sleep(Duration::from_millis(20));
    }
    let (start, resumed) = match autosave.left() {
        Some(Orphan { board: Some(path), note }) => {
            let (options, progress) =
                (RuleBook::default().reading_options(None, &resources.memory), |done| report("Restoring", done));
            (
                Start::as_saved(source::file(&path, &options, &progress)?, Some(&path), &options)?,
                Some(Note::parse(&note)),
            )
        }
        _ => (first_board(request, &resources, &shelf, &|done| report("Opening", done))?, None),
    };
    let comfortable_side = request
        .offers_first_boards
        .then(|| sizes::comfortable_side(&resources, block_on(resources.gpu()).ok().as_deref()));
    let host = sysinfo::System::host_name().unwrap_or_else(|_| "the far machine".to_owned());
    let setup = Setup {
        resources,
        start,
        engine: request.engine,
        autosave,
        rules: RuleBook::default(),
        shelf,
        resumed: resumed.map(|note| note.has_unsaved_work),
    };
    Ok((setup, move |status: Status| Welcome { host, status, comfortable_side, resumed }))
}

fn first_board(request: &Request, resources: &Resources, shelf: &Shelf, progress: Progress<'_>) -> Result<Start> {
    let options = request.board_options()?;
    let mut reading = options.for_reading(&resources.memory);
    reading.lookup.texts.extend(request.pattern_rule.and_then(|rule| rule.source()).map(str::to_owned));
    let pattern = match &request.pattern {
        FirstPattern::Soup => None,
        FirstPattern::BuiltIn(name) => {
            let unknown = || Error::input(format!("there is no built-in pattern called {name}"));
            Some(source::built_in(name, &reading).ok_or_else(unknown)??.into_pattern()?)
        }
        FirstPattern::File(name) => {
            let pattern = shelf.open_pattern(name, 0, &reading, progress)?.into_pattern();
            Some(pattern.map_err(|error| error.within(name.path().display()))?)
        }
    };
    let side = if pattern.is_none() && options.size.is_none() && options.grid().is_none() {
        let may_use_gpu = matches!(request.engine, EngineKind::Auto | EngineKind::Gpu);
        let gpu = may_use_gpu.then(|| block_on(resources.gpu()).ok()).flatten();
        sizes::suitable_side(resources, gpu.as_deref(), request.engine, options.own_rule()?.unwrap_or_default())
    } else {
        BoardOptions::DEFAULT_SIDE
    };
    Ok(options.resolve(pattern.map(Into::into), side)?.0)
}
