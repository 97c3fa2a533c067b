//! `teralife verify`.

use clap::Args;
use serde::Serialize;

use super::options::Subject;
use super::report::{Outcome, State};
use super::terminal::{self, Bar};
use super::{interrupt, loading};
use crate::board::Board;
use crate::count;
use crate::engine::EngineKind;
use crate::error::Result;
use crate::progress::UNWATCHED;
use crate::text::grouped;
use crate::world::{Census, Detail, Point, Rect};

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

/// Single steps never run the fused kernels, so a second board jumps. These lengths cover whole passes, odd
/// remainders, and enough passes in a row for tiles to sleep.
const JUMPS: [u128; 5] = [37, 96, 7, 64, 250];

#[derive(Clone, Copy, Serialize)]
struct WrongCell {
    #[serde(flatten)]
    at: Point,
    /// What the reference says.
    expected_live: bool,
    /// Under a rule with more than two states.
    #[serde(skip_serializing_if = "Option::is_none")]
    expected_state: Option<u8>,
}

#[derive(Serialize)]
struct Verdict {
    agrees: bool,
    first_wrong_cell: Option<WrongCell>,
    #[serde(flatten)]
    state: State,
}

enum Fault {
    Cell(WrongCell),
    /// The cells are right, but the engine counts them wrongly.
    Census {
        ours: Census,
        right: Census,
    },
}

async fn compare(board: &mut Board, reference: &mut Board, right: Census) -> Result<Option<Fault>> {
    let ours = board.census(Detail::Full).await?;
    let area = board.topology().area().or(Rect::around(ours.bounds, right.bounds));
    for chunk in area.into_iter().flat_map(Rect::chunks) {
        let expected = reference.read(chunk).await?;
        if let Some(at) = board.read(chunk).await?.first_difference(&expected) {
            let expected_state = (board.rule().states() > 2).then(|| expected.state(at));
            return Ok(Some(Fault::Cell(WrongCell { at, expected_live: expected.get(at), expected_state })));
        }
    }
    Ok((ours != right).then_some(Fault::Census { ours, right }))
}

pub async fn execute(arguments: Arguments) -> Result<Outcome> {
    interrupt::install();
    // The longest possible run, so that `auto` checks the engine that real work would get.
    let resources = arguments.subject.resources.resources(u128::MAX)?;
    let (start, engine) = (loading::start(&arguments.subject, &resources)?, arguments.subject.engine());
    engine.check(start.rule, start.topology)?;
    let reference = start.build(&resources, EngineKind::Reference, UNWATCHED).await;
    let mut reference = reference.map_err(|error| {
        error.advise(
            "the reference takes two bytes a cell, or more at long range; verify a smaller board, or raise --memory",
        )
    })?;
    let mut stepper = start.build(&resources, engine, UNWATCHED).await?;
    let mut jumper = start.build(&resources, engine, UNWATCHED).await?;

    let (bar, began) = (Bar::new("verifying"), std::time::Instant::now());
    let (mut jumps, mut jump_end, mut done) = (JUMPS.into_iter().cycle(), 0, 0);
    let fault = loop {
        let right = reference.census(Detail::Full).await?;
        if let Some(fault) = compare(&mut stepper, &mut reference, right).await? {
            break Some((fault, "stepping one generation at a time"));
        }
        if done == jump_end {
            jumper.run(reference.generation() - jumper.generation(), UNWATCHED).await?;
            if let Some(fault) = compare(&mut jumper, &mut reference, right).await? {
                break Some((fault, "after a jump"));
            }
            jump_end = arguments.generations.min(done + jumps.next().unwrap_or(1));
        }
        if done == arguments.generations {
            break None;
        }
        reference.run(1, UNWATCHED).await?;
        stepper.run(1, UNWATCHED).await?;
        done += 1;
        bar.show(done as f64 / arguments.generations as f64)?;
    };
    drop(bar);

    let state = State::of(&mut stepper, began.elapsed(), start.soup.map(|soup| soup.seed)).await?;
    let (who, at) = (format!("{} on {}", state.engine, state.device), grouped(state.generation));
    let sentence = match &fault {
        None => format!("{who} agrees with the reference at every generation to {at}, and across jumps"),
        Some((Fault::Cell(cell), how)) => {
            let expected = if cell.expected_live { "live" } else { "dead" };
            let expected = cell.expected_state.map_or(expected.to_owned(), |state| format!("in state {state}"));
            format!("{who} is WRONG at generation {at}, {how}: cell {} should be {expected}", cell.at)
        }
        Some((Fault::Census { ours, right }, how)) => {
            format!("{who} is WRONG at generation {at}, {how}: it counts {ours:?}, not {right:?}")
        }
    };
    let first_wrong_cell = if let Some((Fault::Cell(cell), _)) = fault { Some(cell) } else { None };
    let verdict = Verdict { agrees: fault.is_none(), first_wrong_cell, state };
    terminal::unless_unread(terminal::print(if arguments.json { terminal::json(&verdict)? } else { sentence }))?;
    Ok(if verdict.agrees { Outcome::Success } else { Outcome::EnginesDisagree })
}
