//! Tells what a pattern is by running it until it repeats.

use std::{collections::HashMap, fmt, time::Duration};

use web_time::Instant;

use super::torus;
use crate::board::{Board, Start};
use crate::engine::{EngineKind, Resources};
use crate::error::Result;
use crate::progress::{Progress, UNWATCHED};
use crate::text::{counted, grouped};
use crate::world::{Census, Detail, Edges, Point, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// From generation `after` on, the pattern recurs every `period` generations, moved by `shift`.
    Repeats { after: u64, period: u64, shift: Point },
    /// No cell is live from generation `after` on.
    Dies { after: u64 },
    /// The pattern did not repeat in the generations that there was time for.
    Unknown { generations: u64 },
}

impl Identity {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Repeats { shift: Point { x: 0, y: 0 }, period: 1, .. } => "still life",
            Self::Repeats { shift: Point { x: 0, y: 0 }, .. } => "oscillator",
            Self::Repeats { .. } => "spaceship",
            Self::Dies { .. } => "empty",
            Self::Unknown { .. } => "unknown",
        }
    }

    /// A spaceship's speed, such as `c/4 diagonal`, where c is a cell a generation. As in Golly, that is so even under a
    /// rule of longer range, where light is faster.
    pub fn speed(self) -> Option<String> {
        let Self::Repeats { period, shift, .. } = self else { return None };
        let (x, y) = (shift.x.unsigned_abs(), shift.y.unsigned_abs());
        let (far, near) = (x.max(y), x.min(y));
        let common = (1..=far).rev().find(|divisor| [far, near, period].iter().all(|n| n % divisor == 0))?;
        let (far, near, period) = (far / common, near / common, period / common);
        let cells = if far == 1 { String::new() } else { far.to_string() };
        let time = if period == 1 { String::new() } else { format!("/{period}") };
        Some(match near {
            0 => format!("{cells}c{time} orthogonal"),
            _ if near == far => format!("{cells}c{time} diagonal"),
            _ => format!("({far},{near})c{time} oblique"),
        })
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_words = |count: u64| counted(count, "generation");
        match *self {
            Self::Dies { after: 0 } => f.write_str("empty"),
            Self::Dies { after } => write!(f, "dies out after {}", in_words(after)),
            Self::Unknown { generations } => write!(f, "does not repeat within {}", in_words(generations)),
            Self::Repeats { after, period, .. } => {
                if after > 0 {
                    write!(f, "after {}: ", in_words(after))?;
                }
                f.write_str(self.kind())?;
                if self.kind() != "still life" {
                    write!(f, " of period {}", grouped(period))?;
                }
                self.speed().map_or(Ok(()), |speed| write!(f, ", moving at {speed}"))
            }
        }
    }
}

/// The census of the board's cells, joined up if they are few and lie across the edges of a torus.
async fn joined_census(board: &mut Board, topology: Topology) -> Result<Census> {
    /// Joining more than this at every generation would cost far more than stepping them.
    const MOST_CELLS: u128 = 1 << 12;
    let census = board.census(Detail::Full).await?;
    let is_split = census.bounds.is_some_and(|bounds| torus::may_be_split(topology, bounds));
    if !is_split || census.population > MOST_CELLS {
        return Ok(census);
    }
    let cells = board.cells(census.bounds, UNWATCHED).await?;
    Ok(torus::gathered(&cells, topology, board.memory())?.census())
}

/// Generations are compared by population, size and digest.
pub async fn identify(resources: &Resources, start: &Start, progress: Progress<'_>) -> Result<Identity> {
    identify_within(resources, start, (10_000, Duration::from_secs(3)), progress).await
}

/// Gives up after so many generations, or so much time.
pub async fn identify_within(
    resources: &Resources,
    start: &Start,
    (max_generations, max_time): (u64, Duration),
    progress: Progress<'_>,
) -> Result<Identity> {
    let mut resources = resources.clone();
    resources.options.generations = Some(0);
    let mut start = start.clone();
    // A pattern that has moved is a repeat only if the board looks the same from its new place. That is not so nearer to a
    // dead or twisted edge, nor where triangles meet at an edge that spoils their alternation.
    let ((width, height), is_triangular) = (start.topology.sides(), start.rule.is_triangular());
    let wraps = start.topology.edges() == Some(Edges::Wrap) && !(is_triangular && (width | height) % 2 == 1);
    let [slides_across, slides_down] = [width, height].map(|side| i64::from(side == 0 || wraps));
    let joined = if wraps { start.topology } else { Topology::Plane };
    if start.soup.is_none() && !is_triangular {
        start.cells = torus::centred(&start.cells, joined, &resources.memory)?;
    }
    let mut board = start.build(&resources, EngineKind::Auto, progress).await?;
    let (began, mut seen) = (Instant::now(), HashMap::new());
    for generation in 0..=max_generations {
        let census = joined_census(&mut board, joined).await?;
        if census.bounds.is_none() && !start.rule.fills_space() {
            return Ok(Identity::Dies { after: generation });
        }
        let origin = census.bounds.unwrap_or_default().origin();
        let corner = Point::new(origin.x * slides_across, origin.y * slides_down);
        let shape = census.moved(Point::default() - corner);
        let is_odd = start.rule.alternates() && generation % 2 == 1 || is_triangular && (corner.x ^ corner.y) & 1 == 1;
        let key = (shape.population, shape.bounds, shape.digest, is_odd);
        if let Some((after, before)) = seen.insert(key, (generation, corner)) {
            return Ok(match generation - after {
                1 if census.bounds.is_none() => Identity::Dies { after },
                period => Identity::Repeats { after, period, shift: torus::shortest(corner - before, joined) },
            });
        }
        if began.elapsed() > max_time {
            return Ok(Identity::Unknown { generations: generation });
        }
        let done = began.elapsed().div_duration_f64(max_time).max(generation as f64 / max_generations as f64);
        board.run(1, &|_| progress(done)).await?;
    }
    Ok(Identity::Unknown { generations: max_generations })
}
