//! `teralife check`.

mod results;

use std::{path::PathBuf, time::Instant};

use clap::Args;

use self::results::{Report, test_json};
use super::interrupt;
use super::options::ResourceArguments;
use super::report::Outcome;
use super::terminal::{self, Bar};
use crate::analysis::check::{Check, Test};
use crate::device;
use crate::error::{Error, ErrorKind, Result};
use crate::platform::files::AtomicFile;

#[derive(Args)]
pub struct Arguments {
    /// Report as one JSON object for each test, and then a summary
    #[arg(long)]
    json: bool,
    /// Also save the report, as Markdown
    #[arg(short, long, value_name = "REPORT.md")]
    output: Option<PathBuf>,
    #[command(flatten)]
    resources: ResourceArguments,
}

pub async fn execute(arguments: Arguments) -> Result<Outcome> {
    interrupt::install();
    let path = arguments.output.as_deref().filter(|&path| path != "-");
    if arguments.json && arguments.output.is_some() && path.is_none() {
        return Err(Error::input("the report and --json cannot share standard output").advise("give -o a file"));
    }
    // Ctrl-C may exit at once, unless there is a report's temporary file to remove.
    path.inspect(|_| interrupt::defer());
    let file = path.map(|path| AtomicFile::create(path, false)).transpose()?;
    let resources = arguments.resources.resources(u128::MAX)?;
    let (gpu, bar, began) = (resources.computing_gpu().await?, Bar::new("checking"), Instant::now());
    terminal::note(format_args!("checking {}, which can take a minute", device::describe(&gpu.info)));
    let print_test = |test: &Test| terminal::unless_unread(terminal::print(test_json(test)));
    let on_test = |test: &Test| if arguments.json { bar.hidden(|| print_test(test)) } else { Ok(()) };
    let mut check = Check::new(&resources, gpu, &on_test);
    // A failure of the device goes in the report, and only then ends the command.
    let failure = match check.run(&|done| bar.show_or_stop(done)).await {
        Err(error) if error.kind() != ErrorKind::Device => return Err(error),
        result => result.err(),
    };
    bar.clear();

    let report = Report { check: &check, failure, seconds: began.elapsed().as_secs_f64() };
    if let Some(mut file) = file {
        writeln!(file.writer(), "{}", report.markdown())?;
        file.commit()?;
    }
    let text = if arguments.json { report.summary().to_string() } else { report.markdown() };
    terminal::unless_unread(terminal::print(text))?;
    if !check.agrees() {
        return Ok(Outcome::EnginesDisagree);
    }
    report.failure.map_or(Ok(Outcome::Success), Err)
}
