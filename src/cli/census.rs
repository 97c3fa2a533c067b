//! `teralife census`.

use std::time::Instant;

use clap::Args;
use serde::Serialize;

use super::options::Subject;
use super::terminal::{self, Bar};
use super::{interrupt, loading, report};
use crate::analysis::census::Counter;
use crate::analysis::objects::{SmallRule, name_of};
use crate::count;
use crate::error::Result;
use crate::text::{counted, grouped};
use crate::world::{Detail, Point};

#[derive(Args)]
pub struct Arguments {
    /// How far to advance the board first: 1000, 1e6 or 2^40
    #[arg(short, long, value_name = "N", value_parser = count::generations, default_value = "0")]
    generations: u128,
    /// Report as one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
struct Line<'a> {
    apgcode: &'a str,
    name: Option<&'static str>,
    count: u128,
    /// A live cell of the first one.
    #[serde(flatten)]
    example: Point,
}

#[derive(Serialize)]
struct Summary {
    objects: u128,
    kinds: usize,
    unsettled_cells: u128,
    /// The first of those.
    unsettled_at: Option<Point>,
    population: u128,
    generation: u128,
    rule: String,
    /// For the census alone, and for advancing the board before it.
    seconds: f64,
    stepping_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
}

pub async fn execute(Arguments { generations, json, subject }: Arguments) -> Result<()> {
    interrupt::install();
    let resources = subject.resources.resources(generations)?;
    let (mut board, start) =
        loading::load(subject.pattern.as_deref(), subject.board.options(), &resources, subject.engine()).await?;
    let seed = start.soup.map(|soup| soup.seed);
    drop(start);
    // A rule that has no census is refused before the wait.
    SmallRule::new(board.rule(), 0)?;
    let (bar, began) = (Bar::new("running"), Instant::now());
    board.run(generations, &|done| bar.show(done)).await?;
    board.free_caches();
    let stepping_seconds = began.elapsed().as_secs_f64();
    drop(bar);

    let (bar, began) = (Bar::new("counting"), Instant::now());
    let progress = |done: f64| bar.show(done);
    let counter = Counter::begin(&mut board, None, &progress).await?;
    counter.warning().into_iter().for_each(terminal::warn);
    let census = counter.complete(&mut board, &progress).await?;
    drop(bar);
    let summary = Summary {
        objects: census.objects(),
        kinds: census.kinds.len(),
        unsettled_cells: census.unsettled_cells,
        unsettled_at: census.unsettled_at,
        population: board.census(Detail::Counts).await?.population,
        generation: board.generation(),
        rule: board.rule().on(board.topology()).to_string(),
        seconds: began.elapsed().as_secs_f64(),
        stepping_seconds,
        seed,
    };
    let mut lines = census.kinds.iter().map(|kind| Line {
        apgcode: &kind.apgcode,
        name: name_of(&kind.apgcode),
        count: kind.count,
        example: kind.examples[0].0,
    });
    if json {
        lines.try_for_each(|line| terminal::print(terminal::json(&line)?))?;
        return terminal::print(terminal::json(&summary)?);
    }
    if generations == 0 && summary.unsettled_cells > summary.population / 2 {
        terminal::note("most of the board has not settled; -g N advances it first");
    }
    let rows = lines.map(|line| (line.count, line.apgcode, line.example.to_string()));
    report::print_objects("first at", rows.collect())?;
    let unsettled = summary
        .unsettled_at
        .map_or("none".to_owned(), |at| format!("{}, the first at {at}", counted(summary.unsettled_cells, "cell")));
    terminal::print(report::labelled_lines(&[
        ("objects", format!("{}, of {}", grouped(summary.objects), counted(summary.kinds as u64, "kind"))),
        ("unsettled", unsettled),
        ("population", grouped(summary.population)),
        ("generation", grouped(summary.generation)),
        ("rule", summary.rule),
    ]))
}
