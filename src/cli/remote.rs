//! `teralife --remote`: a window here, with its board on another machine.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::terminal::Bar;
use super::{loading, options::Subject};
use crate::engine::{ResourceOptions, Resources};
use crate::error::{Error, Result};
use crate::format::source;
use crate::remote::near::{self, Remote, Welcome};
use crate::remote::{FirstPattern, Request};
use crate::session::RuleBook;

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "Another machine")]
pub struct Arguments {
    /// Keep the board on the machine that this command reaches, such as "ssh gpubox"
    #[arg(long, value_name = "COMMAND")]
    pub remote: Option<String>,
    /// Where teralife is on that machine [default: teralife]
    #[arg(long, value_name = "PATH", requires = "remote")]
    remote_program: Option<OsString>,
}

impl Arguments {
    /// Only these go on a command line. All else travels in the protocol.
    fn words(&self) -> Result<Vec<OsString>> {
        let words =
            self.remote.as_deref().and_then(shlex::split).filter(|words| !words.is_empty()).ok_or_else(|| {
                Error::input("the command after --remote is empty, or has a quote that is not closed")
                    .advise("write it as for a shell, such as --remote \"ssh gpubox\"")
            })?;
        let program = self.remote_program.clone().unwrap_or("teralife".into());
        Ok(words.into_iter().map(OsString::from).chain([program, "serve".into()]).collect())
    }

    /// Starts the far end, and waits for it to have the first board. This comes before the window opens, so that ssh's
    /// prompts and any errors are in the terminal where the user is looking.
    pub fn connect(&self, subject: &Subject) -> Result<(Remote, Welcome)> {
        let (dialler, board) = (near::by_command(self.words()?), subject.board.options());
        // The options for the machine are the far one's. This one only draws, and previews files.
        let resources = Resources::new(ResourceOptions { is_interactive: true, ..ResourceOptions::default() });
        let pattern = match &subject.pattern {
            None => FirstPattern::Soup,
            Some(name) if source::is_file(name) => FirstPattern::File(PathBuf::from(name).into()),
            Some(name) => {
                source::open(name, &board.for_reading(&resources.memory), crate::progress::UNWATCHED)?;
                FirstPattern::BuiltIn(name.to_string_lossy().into_owned())
            }
        };
        let machine = &subject.resources;
        let mut request =
            Request::new(pattern, subject.engine(), board, &machine.options_but_vectors(), machine.simd.clone());
        request.offers_first_boards = subject.is_plain();
        let rules = RuleBook::new(board.rule_folders.to_vec(), subject.file().as_deref());

        let bar = Bar::new("starting");
        let (remote, welcome) = Remote::connect(dialler, request, resources, rules, &|fraction| bar.show(fraction))?;
        bar.clear();
        loading::announce_seed(welcome.status.seed, board);
        Ok((remote, welcome))
    }
}
