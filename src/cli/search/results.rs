//! What a search has found, for scripts and for people.

use serde::Serialize;

use crate::analysis::objects::name_of;
use crate::analysis::search::{Haul, LIMITS, Tally};
use crate::cli::{report, terminal};
use crate::engine::EngineKind;
use crate::error::Result;
use crate::rule::Rule;
use crate::text::{counted, grouped, printable};

#[derive(Serialize)]
struct Line<'a> {
    apgcode: &'a str,
    name: Option<&'static str>,
    count: u64,
    soups: &'a [u64],
}

#[derive(Serialize)]
pub struct Summary<'a> {
    pub root: &'a str,
    pub rule: String,
    pub symmetry: String,
    pub soups: u64,
    pub objects: u64,
    /// The soups that passed a limit before they settled.
    pub cut_off: u64,
    pub engine: EngineKind,
    pub device: String,
    /// These three leave out what was done before a checkpoint.
    pub seconds: f64,
    pub soups_per_second: f64,
    /// The soups that the GPU had stepped, and the CPU had to run again from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hard_cases: Option<u64>,
}

/// The command that opens a soup in the window.
pub fn command_for(haul: &Haul, soup: u64) -> String {
    let quoted = |word: &str| printable(&shlex::try_quote(word).unwrap_or_default());
    let rule =
        Some(haul.rule).filter(|&rule| rule != Rule::LIFE).map(|rule| format!(" --rule {}", quoted(&rule.to_string())));
    format!("teralife {}{}", quoted(&haul.name_of_soup(soup)), rule.unwrap_or_default())
}

pub fn print_json(tally: &Tally, summary: &Summary<'_>) -> Result<()> {
    for (apgcode, found) in tally.commonest_first() {
        terminal::print(terminal::json(&Line {
            apgcode,
            name: name_of(apgcode),
            count: found.count,
            soups: &found.soups,
        })?)?;
    }
    terminal::print(terminal::json(summary)?)
}

pub fn print_text(haul: &Haul, tally: &Tally, summary: &Summary<'_>) -> Result<()> {
    let kinds = tally.commonest_first();
    let rows = kinds.iter().map(|(apgcode, found)| (found.count.into(), *apgcode, found.soups[0].to_string()));
    report::print_objects("first soup", rows.collect())?;
    let mut lines = vec![
        ("soups", format!("{}, of root {} in {}", grouped(tally.soups), printable(&haul.root), haul.symmetry)),
        ("objects", format!("{}, of {}", grouped(summary.objects), counted(kinds.len() as u64, "kind"))),
        ("rule", summary.rule.clone()),
        ("engine", format!("{} on {}", summary.engine, summary.device)),
        ("time", format!("{:.3} s, {} soups a second", summary.seconds, grouped(summary.soups_per_second as u64))),
    ];
    if tally.cut_off > 0 {
        let (cells, radius, generations) = (LIMITS.changing_cells, LIMITS.radius, LIMITS.generations);
        let limits = format!(
            "{} cells from the start, {} generations, or a changing area of {} cells",
            grouped(radius),
            grouped(generations),
            grouped(cells)
        );
        lines.push(("cut off", format!("{}, at {limits}", counted(tally.cut_off, "soup"))));
    }
    lines.extend(kinds.last().map(|(_, found)| ("rarest", command_for(haul, found.soups[0]))));
    terminal::print(report::labelled_lines(&lines))
}
