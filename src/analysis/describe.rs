//! All that can be said of a pattern by running it: what it is, its apgcode and its lifespan.

use std::{fmt, time::Duration};

use super::identify::{Identity, identify};
use super::objects::{Cell, Cycle, SmallRule, apgcode};
use super::settle::{Lifespan, lifespan};
use super::torus;
use crate::board::Start;
use crate::engine::Resources;
use crate::error::{ErrorKind, Result};
use crate::progress::Progress;
use crate::text::counted;
use crate::world::{Point, Topology};

pub struct Description {
    pub identity: Identity,
    /// Only a pattern that is periodic from the start has one.
    pub apgcode: Option<String>,
    /// How one that never repeats as a whole comes to an end, if it does.
    pub ending: Option<Lifespan>,
}

impl Description {
    pub async fn of(resources: &Resources, start: &Start, progress: Progress<'_>) -> Result<Self> {
        /// The cells that may be stepped to spell every phase.
        const MOST_WORK: u64 = 1 << 25;
        let identity = identify(resources, start, &|done| progress(0.7 * done)).await?;
        let mut description = Self::from(identity);
        let Some((rule, cells)) = small_pattern(resources, start)? else { return Ok(description) };
        match identity {
            Identity::Repeats { after: 0, period, shift } if period * cells.len() as u64 <= MOST_WORK => {
                // On a bounded board, it may repeat only because of the edges.
                let cycle = rule
                    .cycle_within(&cells, period)
                    .filter(|&on_plane| on_plane == Cycle { period, shift: shift.into() });
                description.apgcode = cycle.map(|cycle| apgcode::of(&rule, &cells, cycle));
            }
            Identity::Unknown { .. } if start.topology == Topology::Plane => {
                let (time, progress) = (Duration::from_secs(2), |done: f64| progress(0.7 + 0.3 * done));
                description.ending = match lifespan(resources, rule, &cells, time, &progress).await {
                    Err(error) if error.kind() == ErrorKind::Memory => None,
                    ending => ending?,
                };
            }
            _ => {}
        }
        Ok(description)
    }

    /// The generation from which all that is left is periodic or escaping.
    pub fn lifespan(&self) -> Option<u64> {
        match self.identity {
            Identity::Repeats { after, .. } | Identity::Dies { after } => Some(after),
            Identity::Unknown { .. } => self.ending.map(|ending| ending.generations),
        }
    }
}

impl From<Identity> for Description {
    fn from(identity: Identity) -> Self {
        Self { identity, apgcode: None, ending: None }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((generations, Lifespan { ships, dies, .. })) = self.lifespan().zip(self.ending) else {
            return self.identity.fmt(f);
        };
        match generations {
            after if dies => Identity::Dies { after }.fmt(f)?,
            0 => f.write_str("has settled")?,
            _ => write!(f, "settles after {}", counted(generations, "generation"))?,
        }
        if ships > 0 { write!(f, ", with {} escaping", counted(ships as u64, "spaceship")) } else { Ok(()) }
    }
}

/// The pattern in one piece about the origin, if it is of two states and small enough to be a list of cells.
fn small_pattern(resources: &Resources, start: &Start) -> Result<Option<(SmallRule, Vec<Cell>)>> {
    const MOST_CELLS: u128 = 1 << 18;
    /// What stepping and sorting the list take for each.
    const CELL_BYTES: u128 = 200;
    let census = start.cells.census();
    let is_small = census.population <= MOST_CELLS.min(u128::from(resources.memory.free()) / CELL_BYTES)
        && census.bounds.is_some_and(|bounds| bounds.width.max(bounds.height) < 1 << 28);
    // The markings of a History rule can be left out, but not the states above them, one of which kills.
    let is_plain = is_small && start.soup.is_none() && start.cells.top_state() < 6;
    let Some(rule) = SmallRule::new(start.rule, start.generation).ok().filter(|_| is_plain) else { return Ok(None) };
    let cells = torus::gathered(&start.cells, start.topology, &resources.memory)?;
    let middle = cells.bounds().map_or(Point::default(), |bounds| bounds.middle());
    let (list, _lease) = cells.with_states(&resources.memory)?;
    let live = list.into_iter().filter(|(_, state)| state % 2 == 1);
    Ok(Some((rule, live.map(|(at, _)| Cell::from(at - middle)).collect())))
}
