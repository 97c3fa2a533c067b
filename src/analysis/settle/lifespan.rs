//! The generation from which all that is left of a pattern is periodic or escaping.
//!
//! The pattern is run to its end, and then each object there is followed backwards as if it had always been alone.
//! The lifespan is the generation after the last at which those objects differ from what was really there.

use std::time::Duration;

use web_time::Instant;

use super::{Limits, Settler, Ship};
use crate::analysis::objects::{Catalogue, Cell, SmallRule, cells, sort_out};
use crate::engine::{Resources, cpu::arena::Arena};
use crate::error::Result;
use crate::platform::task;
use crate::progress::Progress;

const LIMITS: Limits = Limits { radius: 4096, generations: 1 << 18, changing_cells: 1 << 21 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifespan {
    pub generations: u64,
    /// How many spaceships escape.
    pub ships: usize,
    /// Whether nothing at all is left.
    pub dies: bool,
}

/// `None` if the cells do not settle within the limits, or in about `time`. They should be near the origin.
pub async fn lifespan(
    resources: &Resources,
    rule: SmallRule,
    start: &[Cell],
    time: Duration,
    progress: Progress<'_>,
) -> Result<Option<Lifespan>> {
    let radii = [LIMITS.radius, LIMITS.radius / 4, LIMITS.radius / 16];
    let bytes = |radius: u32| u128::from(Arena::bytes_for(radius)) + Catalogue::MOST_BYTES as u128;
    let radius = radii.into_iter().find(|&radius| bytes(radius) <= resources.memory.free().into()).unwrap_or(radii[2]);
    let _lease = resources.memory.reserve(bytes(radius), "running the pattern to its end")?;
    let (mut settler, began) = (Settler::new(rule, Limits { radius, ..LIMITS }, resources.vectors()), Instant::now());
    let mut has_settled = settler.begin(0, start, &[]).map(|()| false);
    while has_settled == Ok(false) && began.elapsed() < time {
        task::take_turns().await;
        progress(began.elapsed().div_duration_f64(time))?;
        has_settled = settler.advance();
    }
    let Some(ends) = (has_settled == Ok(true)).then(|| last_objects(&mut settler)).flatten() else { return Ok(None) };
    let (rule, end) = (settler.catalogue.rule.clone(), settler.generation);
    let cells_of = |things: &[Ship], generation: u64| -> Vec<Cell> {
        things.iter().flat_map(|thing| thing.cells_at(&rule, generation)).collect()
    };
    // Two objects that overlap on their way back are a difference, so no cell is dropped for being there twice.
    let is_final = |cells: &[Cell], generation: u64| {
        let mut last = cells_of(&ends, generation);
        last.len() == cells.len() && {
            last.sort_unstable();
            last == cells
        }
    };

    // Run it again, to find the last survey at which it was not yet final, and go on from there a generation at a time.
    let (mut from, mut cells) = (0, start.to_vec());
    let mut is_over = settler.begin(0, start, &[]).is_err();
    while !is_over && settler.generation < end {
        task::take_turns().await;
        progress(1.0)?;
        is_over = settler.advance() != Ok(false);
        let now = cells::sorted(settler.cells(None).into_iter().chain(cells_of(&settler.ships, settler.generation)));
        if !is_final(&now, settler.generation) {
            (from, cells) = (settler.generation, now);
        }
    }
    let phases = rule.generations(cells).zip(from..from + super::INTERVAL);
    let last_different = phases.filter(|(cells, generation)| !is_final(cells, *generation)).last();
    let ships = ships_among(&ends);
    Ok(Some(Lifespan {
        generations: last_different.map_or(0, |(_, generation)| generation + 1),
        ships,
        dies: ends.is_empty(),
    }))
}

fn ships_among(ends: &[Ship]) -> usize {
    ends.iter().filter(|thing| thing.known.cycle.moves()).map(|thing| thing.known.objects.len()).sum()
}

/// All that a settled pattern has left. What does not move is given as ships that stand still.
fn last_objects(settler: &mut Settler) -> Option<Vec<Ship>> {
    let sorted = sort_out(&settler.cells(None), 1 << 26, &mut settler.catalogue);
    let mut things = sorted.unsettled.is_empty().then(|| settler.ships.clone())?;
    for (place, object) in sorted.objects {
        let known = settler.catalogue.identify(&object.cells, object.cycle.period)?;
        things.push(Ship { known, place, since: settler.generation });
    }
    Some(things)
}
