//! `teralife bench --sweep`.

use std::{path::Path, time::Duration};

use super::terminal::{self, Bar};
use super::{chart, report};
use crate::analysis::compare::{self, Findings, Plan, Sweep};
use crate::board::Start;
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, Result};
use crate::platform::files::AtomicFile;
use crate::text::{grouped, metric};
use crate::world::Edges;

/// Created before the sweep, so that a file which cannot be written fails at once.
pub struct Chart {
    is_png: bool,
    file: AtomicFile,
}

impl Chart {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { is_png: is_png(path)?, file: AtomicFile::create(path, false)? })
    }

    fn save(mut self, findings: &Findings, title: &str) -> Result<()> {
        let mut captions: Vec<String> = findings.gaps.iter().cloned().chain(findings.verdict()).collect();
        captions.extend(findings.has_software_gpu().then(|| compare::SOFTWARE_NOTE.to_owned()));
        captions.extend((!findings.digests_agree()).then(|| "The engines DISAGREE on the cells.".to_owned()));
        if self.is_png {
            chart::write_png(findings, title, &captions, self.file.writer())?;
        } else {
            let (table, devices) = (report::markdown_table(&rows(findings)), devices(findings, "- "));
            let text =
                format!("# {title}\n\nCell updates a second.\n\n{table}\n\n{devices}\n\n{}", captions.join("\n\n"));
            writeln!(self.file.writer(), "{}", text.trim_end())?;
        }
        self.file.commit()
    }
}

/// True for a name that ends in `.png` and false for `.md`, in upper or lower case. Any other name is an error.
fn is_png(path: &Path) -> Result<bool> {
    let name = path.to_string_lossy();
    let has = |extension: &str| name.to_lowercase().ends_with(&format!(".{extension}"));
    if !has("png") && !has("md") {
        return Err(
            Error::input(format!("the name {name} does not say which format to write")).advise("end it in .png or .md")
        );
    }
    Ok(has("png"))
}

/// A heading, and then a row for each size.
fn rows(findings: &Findings) -> Vec<Vec<String>> {
    let ends = findings.ends();
    let heading = ["board".to_owned()].into_iter().chain(ends.iter().map(|(contender, _)| contender.label()));
    let row = |side: u64| {
        let rates = ends.iter().map(|&(contender, _)| {
            let found = findings.curve(contender).find(|measurement| measurement.width == side);
            found.map_or("-".to_owned(), |measurement| metric(measurement.cells_per_second))
        });
        [format!("{side}×{side}")].into_iter().chain(rates).collect()
    };
    [heading.collect()].into_iter().chain(findings.sides().into_iter().map(row)).collect()
}

fn devices(findings: &Findings, bullet: &str) -> String {
    let lines =
        findings.ends().into_iter().map(|(contender, end)| format!("{bullet}{}: {}", contender.label(), end.device));
    lines.collect::<Vec<String>>().join("\n")
}

/// `start` is the largest board. Prints JSON as it goes, or else the table at the end.
pub async fn execute(
    resources: &Resources,
    engines: &[EngineKind],
    start: Start,
    plan: Plan,
    json: bool,
    chart: Option<Chart>,
) -> Result<Findings> {
    const MOST_SECONDS: f64 = 10.0;
    if start.topology.area().is_none_or(|area| area.width != area.height) {
        return Err(Error::input("a sweep times square boards").advise("give --size as one number, the largest side"));
    }
    let edges = match start.topology.edges().unwrap_or_default() {
        Edges::Wrap if start.topology.is_plain() => "on a torus",
        Edges::Wrap => "on a shifted torus",
        Edges::Dead => "with dead edges",
        Edges::Klein | Edges::KleinSides => "on a Klein bottle",
        Edges::CrossSurface => "on a cross-surface",
        Edges::Sphere => "on a sphere",
    };
    let title = format!("{} soup {edges}, {} generations, sleeping off", start.rule, grouped(plan.generations));
    let plan = Plan { allowance: Duration::from_secs(1), ..plan };
    let (mut sweep, bar) = (Sweep::new(resources, engines, start, plan, MOST_SECONDS), Bar::new("timing"));
    while !sweep.is_finished() {
        let done = sweep.done();
        if let Some(measurement) = sweep.measure_next(&|_| bar.show_or_stop(done)).await?.filter(|_| json) {
            bar.hidden(|| terminal::print(terminal::json(&measurement)?))?;
        }
    }
    drop(bar);

    let findings = sweep.findings;
    if findings.measurements.is_empty() {
        return Err(Error::input(findings.gaps.join("; ")));
    }
    findings.gaps.iter().for_each(terminal::note);
    chart.map(|chart| chart.save(&findings, &title)).transpose()?;
    if !json {
        let (table, devices) = (report::table(&rows(&findings)), devices(&findings, ""));
        terminal::print(format_args!("{title}, in cell updates a second\n\n{table}\n\n{devices}"))?;
    }
    Ok(findings)
}
