//! `teralife serve`: the far end of a remote window.

use std::io::{self, IsTerminal};

use super::interrupt;
use crate::error::{Error, Result};
use crate::platform::{files, stream};
use crate::remote::{far, greet};

pub fn execute() -> Result<()> {
    if io::stdin().is_terminal() || io::stdout().is_terminal() {
        // A window at the other end tells from its line break that there is a terminal between them.
        greet(&mut io::stdout())?;
        return Err(Error::input("serve needs pipes, not a terminal")
            .advise("run `teralife --remote COMMAND` where the window should be, with no -t in the command"));
    }
    interrupt::install();
    interrupt::defer();
    far::serve(
        Box::new(io::stdin()),
        Box::new(stream::take_standard_output()?),
        files::data_folder(),
        &interrupt::check,
    )
}
