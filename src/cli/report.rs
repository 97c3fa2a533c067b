//! What commands report: how they came out, a board's state, and tables.

use std::time::Duration;

use serde::Serialize;

use super::terminal;
use crate::analysis::objects::name_of;
use crate::board::Board;
use crate::engine::EngineKind;
use crate::error::Result;
use crate::text::{grouped, metric, printable};
use crate::world::{Detail, Rect};

/// How a command that did not fail came out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Success,
    EnginesDisagree,
}

/// A line of `run --json`.
#[derive(Serialize)]
pub struct State {
    pub generation: u128,
    pub population: u128,
    pub bounds: Option<Rect>,
    pub rule: String,
    pub engine: EngineKind,
    pub digest: String,
    pub seconds: f64,
    pub device: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

impl State {
    pub async fn of(board: &mut Board, time: Duration, seed: Option<u64>) -> Result<Self> {
        let census = board.census(Detail::Full).await?;
        Ok(Self {
            generation: board.generation(),
            population: census.population,
            bounds: census.bounds,
            rule: board.rule().on(board.topology()).to_string(),
            engine: board.engine(),
            digest: census.digest.to_string(),
            seconds: time.as_secs_f64(),
            device: board.device(),
            seed,
        })
    }

    pub fn brief(&self) -> String {
        format!("generation {}: population {}", grouped(self.generation), grouped(self.population))
    }

    /// `updates` is the number of cell updates in the whole run, which only a bounded board has.
    pub fn summary(&self, updates: Option<f64>) -> String {
        let rate = updates
            .filter(|&updates| updates > 0.0)
            .map(|updates| format!(", {} cells a second", metric(updates / self.seconds)));
        labelled_lines(&[
            ("generation", grouped(self.generation)),
            ("population", grouped(self.population)),
            ("bounds", self.bounds.map_or("none".to_owned(), |bounds| bounds.to_string())),
            ("rule", self.rule.clone()),
            ("digest", self.digest.clone()),
            ("engine", format!("{} on {}", self.engine, self.device)),
            ("time", format!("{:.3} s{}", self.seconds, rate.unwrap_or_default())),
        ])
    }
}

/// A table of objects, and an empty line. Each row is a count, an apgcode, and where to find one.
pub fn print_objects(place_heading: &str, rows: Vec<(u128, &str, String)>) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let heading = ["count", place_heading, "name", "apgcode"].map(str::to_owned);
    let row = |(count, apgcode, place): (u128, &str, String)| {
        [grouped(count), place, name_of(apgcode).unwrap_or_default().to_owned(), printable(apgcode)]
    };
    let rows: Vec<[String; 4]> = [heading].into_iter().chain(rows.into_iter().map(row)).collect();
    let [counts, places, names] = [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    for [count, place, name, apgcode] in &rows {
        terminal::print(format_args!("{count:>counts$}   {name:<names$}   {place:>places$}   {apgcode}"))?;
    }
    terminal::print("")
}

pub fn labelled_lines(rows: &[(&str, String)]) -> String {
    rows.iter().map(|(name, value)| format!("{name:<12}{value}")).collect::<Vec<_>>().join("\n")
}

/// A bar of text, `fraction` of `width` long.
pub fn text_bar(fraction: f64, width: usize) -> String {
    let eighths = ((fraction * width as f64 * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// The first column is aligned left, and the others right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let cell = |(column, text): (usize, &String)| match column {
        0 => format!("{text:<0$}", width(0)),
        _ => format!("{text:>0$}", width(column) + 3),
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect()).collect::<Vec<String>>().join("\n")
}

/// The first row is the heading. The columns are padded, so that it reads well in a terminal too.
pub fn markdown_table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, text)| format!("| {text:<0$} ", width(column)));
        cells.collect::<String>() + "|"
    };
    let rule = (0..rows[0].len()).map(|column| "-".repeat(width(column))).collect();
    [&rows[0], &rule].into_iter().chain(&rows[1..]).map(line).collect::<Vec<String>>().join("\n")
}
