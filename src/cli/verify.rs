//! `teralife verify`.

use clap::Args;
use serde::Serialize;

use super::{
    interrupt,
    options::Subject,
    report::{Outcome, State},
    terminal::{self, Bar},
};
use crate::{
    board::Board,
    count,
    engine::EngineKind,
    error::Result,
    progress::UNWATCHED,
    text::grouped,
    world::{Census, Detail, Point, Rect},
};

#[derive(Args)]
pub struct Arguments {
    /// How far to compare
    #[arg(short, long, value_name = "N", value_parser = count::generations)]
    generations: u128,
    /// Report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: Subject,
}

/// Single steps never run the fused kernels, so a second board jumps. These cover whole passes, several passes in a
/// row, which lets tiles sleep, and odd remainders.
const JUMPS: [u128; 5] = [37, 96, 7, 64, 250];

#[derive(Serialize)]
struct WrongCell {
    x: i64,
    y: i64,
    /// What the reference says.
    expected_live: bool,
}

#[derive(Serialize)]
struct Verdict {
    agrees: bool,
    first_wrong_cell: Option<WrongCell>,
    #[serde(flatten)]
    state: State,
}

enum Fault {
    Cell(Point, bool),
    /// The cells are right, but the engine counts them wrongly.
    Census(Box<[Census; 2]>),
}

async fn compare(board: &mut Board, reference: &mut Board, right: Census) -> Result<Option<Fault>> {
    let ours = board.census(Detail::Full).await?;
    for strip in board.topology().area().or(Rect::around(ours.bounds, right.bounds)).into_iter().flat_map(Rect::strips)
    {
        let expected = reference.read(strip).await?;
        if let Some(cell) = board.read(strip).await?.first_difference(&expected) {
            return Ok(Some(Fault::Cell(cell, expected.get(cell))));
        }
    }
    Ok((ours != right).then(|| Fault::Census(Box::new([ours, right]))))
}

pub async fn execute(arguments: Arguments) -> Result<Outcome> {
    interrupt::install();
    // As long a run as any, so that `auto` checks the engine that real work would get.
    let resources = arguments.subject.resources.resources(u128::MAX);
    let (start, engine) = (arguments.subject.start(&resources)?, arguments.subject.engine());
    let reference = start.build(&resources, EngineKind::Reference, UNWATCHED).await;
    let mut reference = reference.map_err(|error| {
        error.advise("the reference takes two bytes a cell; verify a smaller board, or raise --memory")
    })?;
    let mut walker = start.build(&resources, engine, UNWATCHED).await?;
    let mut jumper = start.build(&resources, engine, UNWATCHED).await?;

    let (bar, began) = (Bar::new("verifying"), std::time::Instant::now());
    let (mut jumps, mut landing, mut done) = (JUMPS.into_iter().cycle(), 0, 0);
    let fault = loop {
        let right = reference.census(Detail::Full).await?;
        if let Some(fault) = compare(&mut walker, &mut reference, right).await? {
            break Some((fault, "stepping one generation at a time"));
        }
        if done == landing {
            jumper.run(reference.generation() - jumper.generation(), UNWATCHED).await?;
            if let Some(fault) = compare(&mut jumper, &mut reference, right).await? {
                break Some((fault, "after a jump"));
            }
            landing = arguments.generations.min(done + jumps.next().unwrap_or(1));
        }
        if done == arguments.generations {
            break None;
        }
        reference.run(1, UNWATCHED).await?;
        walker.run(1, UNWATCHED).await?;
        done += 1;
        bar.show(done as f64 / arguments.generations as f64)?;
    };
    drop(bar);

    let state = State::of(&mut walker, began.elapsed(), start.soup.map(|soup| soup.seed)).await?;
    let (who, at) = (format!("{} on {}", state.engine, state.device), grouped(state.generation));
    let sentence = match &fault {
        None => format!("{who} agrees with the reference at every generation to {at}, and across jumps"),
        Some((Fault::Cell(cell, live), how)) => {
            format!(
                "{who} is WRONG at generation {at}, {how}: cell {cell} should be {}",
                if *live { "live" } else { "dead" }
            )
        }
        Some((Fault::Census(pair), how)) => {
            format!("{who} is WRONG at generation {at}, {how}: it counts {:?}, not {:?}", pair[0], pair[1])
        }
    };
    let first_wrong_cell = match fault {
        Some((Fault::Cell(Point { x, y }, expected_live), _)) => Some(WrongCell { x, y, expected_live }),
        _ => None,
    };
    let verdict = Verdict { agrees: fault.is_none(), first_wrong_cell, state };
    terminal::print(if arguments.json { terminal::json(&verdict)? } else { sentence })?;
    Ok(if verdict.agrees { Outcome::Success } else { Outcome::EnginesDisagree })
}
