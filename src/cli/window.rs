//! `teralife` with no command: the window.

use clap::Args;

#[cfg(feature = "window")]
use super::loading;
use super::options::Subject;
use super::remote;
use crate::error::Result;
#[cfg(feature = "window")]
use crate::{
    app::{self, opening::Opening},
    board::Start,
    engine::{ResourceOptions, Resources},
    platform::files,
    rule::Rule,
    session::{protocol::Source, sizes},
    workbench::{Action, Workbench},
    world::Topology,
};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Start running instead of paused
    #[arg(long)]
    run: bool,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    far: remote::Arguments,
}

#[cfg(not(feature = "window"))]
pub fn execute(_: Arguments) -> Result<()> {
    Err(crate::Error::input("this build has no window")
        .advise("use a command such as `teralife run`, or build with the `window` feature"))
}

#[cfg(feature = "window")]
pub fn execute(Arguments { run, mut subject, far }: Arguments) -> Result<()> {
    subject.board.keep_states = true;
    let actions = Vec::from_iter(run.then_some(Action::ToggleRun));
    if far.remote.is_some() { with_far_board(&far, &subject, actions) } else { with_own_board(subject, actions) }
}

#[cfg(feature = "window")]
fn with_far_board(far: &remote::Arguments, subject: &Subject, actions: Vec<Action>) -> Result<()> {
    let (link, welcome) = far.connect(subject)?;
    let (close_up, file) = (subject.has_default_board(), subject.file());
    let first_soup = welcome.comfortable_side.filter(|_| actions.is_empty());
    app::desktop::run(Resources::new(ResourceOptions::default()), move |_, waker| {
        link.wake_with(waker);
        let mut workbench = Workbench::new(Box::new(link), welcome.status, files::data_folder(), close_up);
        workbench.begin_with(actions, file, first_soup);
        Ok(workbench)
    })
}

#[cfg(feature = "window")]
fn with_own_board(subject: Subject, mut actions: Vec<Action>) -> Result<()> {
    if subject.pattern.is_none() {
        // A bad rule is reported before the window opens.
        subject.board.options().own_rule()?;
    }
    let resources = Resources::new(ResourceOptions { is_interactive: true, ..subject.resources.options()? });
    resources.make_room_for_drivers();
    // A file is read before the window opens, so that a bad one is reported where it was named.
    let from_file = match subject.pattern.clone().map(|name| (loading::start(&subject, &resources), name)) {
        // The window asks which of a zip's patterns to open, unless there are options, which it would not apply.
        Some((Err(error), name))
            if error.patterns_in_zip().is_some() && name.is_file() && std::env::args_os().len() == 2 =>
        {
            actions.push(Action::Open(Source::File(name.into())));
            Some(Start::empty(Rule::LIFE, Topology::Plane))
        }
        other => other.map(|(start, _)| start).transpose()?,
    };
    app::desktop::run(resources.clone(), move |gpu, waker| {
        let (options, engine) = (subject.board.options(), subject.engine());
        let start = match from_file {
            Some(start) => start,
            None => {
                let side = sizes::suitable_side(&resources, Some(gpu), engine, options.own_rule()?.unwrap_or_default());
                let (start, _) = options.resolve(None, side)?;
                loading::announce(&start, options);
                start
            }
        };
        let opening = Opening {
            file: subject.file(),
            rule_folders: options.rule_folders.to_vec(),
            actions,
            close_up: subject.has_default_board(),
            welcome: (std::env::args_os().len() == 1).then(|| sizes::comfortable_side(&resources, Some(gpu))),
            ..Opening::new(start, engine, files::data_folder())
        };
        Ok(opening.open(resources, waker))
    })
}
