//! Advice in the command line's words. No other layer knows the flags.

use crate::error::{Advice, Error};
use crate::text::printable;

/// An error's cause, and its advice in terms of flags.
pub fn explained(error: &Error) -> String {
    error.worded(in_flags)
}

/// A reading such as `live:*` is quoted for the shell.
pub fn format_flag(reading: &str) -> String {
    printable(&if reading.contains(':') {
        format!("--format '{}'", reading.replace('\'', r"'\''"))
    } else {
        format!("--format {reading}")
    })
}

fn in_flags(advice: &Advice) -> Option<String> {
    Some(match advice {
        Advice::Text(text) => text.clone(),
        Advice::RaiseBudget => "raise the budget with --memory".to_owned(),
        Advice::LowerBudget => "lower the budget with --memory".to_owned(),
        Advice::UseEngine(names) => format!("use --engine {names}"),
        Advice::UseAnotherAdapter => "try another --adapter".to_owned(),
        Advice::RunHeadless => "run headless with --engine cpu".to_owned(),
        Advice::NameFarProgram => "install it there, or give its path there with --remote-program".to_owned(),
        Advice::UsePlane => "use --size unbounded".to_owned(),
        Advice::GiveSize => "give the board a --size".to_owned(),
        Advice::EnlargeTo(width, height) => format!("it needs at least --size {width}x{height}"),
        Advice::OverrideRule(purpose) => format!("{purpose} with --rule"),
        Advice::ReadAs(readings) => {
            let flags: Vec<String> = readings.iter().map(|reading| format_flag(reading)).collect();
            format!("choose with {}", flags.join(" or "))
        }
        Advice::ChooseInZip(paths) => format!("choose with {}", format_flag(&format!("zip:{}", paths.first()?))),
        Advice::SeeLibrary(Some(name)) => format!("did you mean {name}? `teralife info` lists the library"),
        Advice::SeeLibrary(None) => "check the path; `teralife info` lists the library".to_owned(),
    })
}
