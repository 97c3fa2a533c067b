//! The command line: one file for each subcommand. docs/command-line.md is the manual.

pub mod advice;
mod bench;
mod census;
mod chart;
mod check;
mod devices;
mod info;
mod interrupt;
mod loading;
mod options;
mod output;
mod remote;
mod render;
mod report;
mod run;
mod search;
mod serve;
mod shader;
mod sweep;
mod terminal;
mod tune;
mod verify;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use pollster::block_on;

use self::report::Outcome;
use crate::error::{ErrorKind, Result};

/// Conway's Game of Life on the GPU. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "teralife", version, args_conflicts_with_subcommands = true, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Advance a board without a window, and report or save it
    Run(run::Arguments),
    /// Compare an engine with the reference, at each generation and across jumps
    Verify(verify::Arguments),
    /// Test the GPU against the reference, time it, and print a report to share
    Check(check::Arguments),
    /// Time every engine on the same soup
    Bench(bench::Arguments),
    /// Draw a board as a picture, or its run as a film
    Render(render::Arguments),
    /// Say what a pattern is; with none, list the library
    Info(info::Arguments),
    /// Count the still lifes, oscillators and spaceships on a board
    Census(census::Arguments),
    /// Run Catagolue's soups to their ends, and count what they leave
    Search(search::Arguments),
    /// List the adapters, and the largest board that each holds
    Devices(devices::Arguments),
    /// Time every shape of the GPU kernel, and remember the fastest
    Tune(tune::Arguments),
    /// Print the generated step shader, or list its shapes
    Shader(shader::Arguments),
    /// The far end of --remote, on standard input and output
    Serve,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

async fn execute(command: Command) -> Result<Outcome> {
    match command {
        Command::Run(arguments) => run::execute(arguments).await?,
        Command::Verify(arguments) => return verify::execute(arguments).await,
        Command::Check(arguments) => return check::execute(arguments).await,
        Command::Bench(arguments) => return bench::execute(arguments).await,
        Command::Render(arguments) => render::execute(arguments).await?,
        Command::Info(arguments) => info::execute(arguments).await?,
        Command::Census(arguments) => census::execute(arguments).await?,
        Command::Search(arguments) => search::execute(arguments).await?,
        Command::Devices(arguments) => devices::execute(arguments).await?,
        Command::Tune(arguments) => return tune::execute(arguments).await,
        Command::Shader(arguments) => shader::execute(&arguments)?,
        Command::Serve => serve::execute()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "teralife", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())?;
        }
    }
    Ok(Outcome::Success)
}

/// The one place where errors become messages and exit statuses.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("teralife=warn")).init();
    crate::platform::panics::silence_caught_panics();
    let arguments = Arguments::parse();
    let result = match arguments.command {
        Some(command) => block_on(execute(command)),
        None => window::execute(arguments.window).map(|()| Outcome::Success),
    };
    ExitCode::from(match result {
        Ok(Outcome::Success) => 0,
        Ok(Outcome::EnginesDisagree) => 1,
        Err(error) if error.report.is_closed_pipe => 0,
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            terminal::note(error);
            130
        }
        Err(error) => {
            terminal::note(format_args!("error: {}", advice::explained(&error)));
            2
        }
    })
}
