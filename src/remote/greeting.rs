//! The line of text that each end begins with. Its form never changes, so any two versions can tell that they differ.

use std::io::{BufRead, Read, Write};

use crate::error::{Error, Result};
use crate::text::{excerpt, printable};

const START: &str = "teralife-link ";
/// Raise this with any change to a type that travels.
const VERSION: u32 = 1;
const PROGRAM: &str = env!("CARGO_PKG_VERSION");

pub fn write(output: &mut dyn Write) -> Result<()> {
    output.write_all(format!("{START}{VERSION} {PROGRAM}\n").as_bytes())?;
    Ok(output.flush()?)
}

/// False if the input ends before its first byte.
pub fn read(input: &mut dyn BufRead) -> Result<bool> {
    let mut line = Vec::new();
    // A prompt has no line break, so each piece is judged as it comes.
    while !line.ends_with(b"\n") {
        let arrived = input.fill_buf()?;
        if arrived.is_empty() && line.is_empty() {
            return Ok(false);
        }
        let so_far = [&line[..], arrived].concat();
        if arrived.is_empty() || line.len() > 80 || so_far.iter().zip(START.as_bytes()).any(|(ours, its)| ours != its) {
            return Err(something_else(&so_far));
        }
        let length = arrived.len().min(100) as u64;
        (&mut *input).take(length).read_until(b'\n', &mut line)?;
    }
    let text = String::from_utf8_lossy(&line);
    if text.ends_with("\r\n") {
        return Err(Error::input("the link goes through a terminal, which would change its bytes")
            .advise("take -t, or the like, out of the command"));
    }
    match text[START.len()..].trim_end().split_once(' ') {
        Some((version, _)) if version.parse() == Ok(VERSION) => Ok(true),
        Some((version, program)) => Err(Error::input(format!(
            "the other end is Teralife {program}, with version {version} of the protocol, and this is Teralife \
             {PROGRAM}, with version {VERSION}"
        ))
        .advise("install the same version on both machines")),
        None => Err(something_else(&line)),
    }
}

fn something_else(bytes: &[u8]) -> Error {
    let text = String::from_utf8_lossy(bytes);
    let words =
        printable(text.split(START).next().unwrap_or_default()).split_whitespace().collect::<Vec<_>>().join(" ");
    let what = if words.is_empty() { "a blank line".to_owned() } else { format!("\"{}\"", excerpt(&words)) };
    Error::input(format!("{what} came down the pipe in place of Teralife's greeting")).advise(
        "if a login script prints that banner, make it do so only in an interactive shell, or to standard error",
    )
}
