//! Spaceships that have left a pattern, and are followed by arithmetic instead of being stepped.

use std::sync::Arc;

use crate::analysis::objects::{Cell, Cycle, Known, SmallRule, cells};
use crate::world::{Point, Rect};

/// One of the four ways out: along an axis, where 0 is x, and towards its high end or its low one.
#[derive(Clone, Copy)]
pub struct Side {
    pub axis: usize,
    pub is_high: bool,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::new(0, false), Self::new(0, true), Self::new(1, false), Self::new(1, true)];

    const fn new(axis: usize, is_high: bool) -> Self {
        Self { axis, is_high }
    }

    /// How far out a point is.
    pub fn of(self, at: Point) -> i64 {
        [at.x, at.y][self.axis] * if self.is_high { 1 } else { -1 }
    }

    /// How far out the innermost and the outermost cells of an area are.
    pub fn span(self, area: Rect) -> [i64; 2] {
        let [one, other] = [area.origin(), Point::new(area.right() - 1, area.bottom() - 1)].map(|at| self.of(at));
        [one.min(other), one.max(other)]
    }
}

/// One spaceship, or several that fly close together.
#[derive(Clone)]
pub struct Ship {
    pub known: Arc<Known>,
    /// Its first cell at the generation `since`.
    pub place: Cell,
    pub since: u64,
}

impl Ship {
    /// A box that holds it at this generation. As time goes on, the box only moves the way that the ship does.
    pub fn bounds_at(&self, generation: u64) -> Rect {
        let Cycle { period, shift } = self.known.cycle;
        self.known.period_bounds.moved((self.place + shift.times((generation - self.since) / period)).point())
    }

    pub fn cells_at(&self, rule: &SmallRule, generation: u64) -> Vec<Cell> {
        // This also goes back in time, by starting whole periods early.
        let Cycle { period, shift } = self.known.cycle;
        let early = self.since.saturating_sub(generation).div_ceil(period);
        let cells = self.known.after(rule, generation + early * period - self.since);
        cells::moved(&cells, self.place - shift.times(early)).collect()
    }

    /// Whether it is `distance` or more past a side of `area`, and flying away from that side.
    pub fn has_left(&self, area: Rect, distance: i64, generation: u64) -> bool {
        let (bounds, shift) = (self.bounds_at(generation), self.known.cycle.shift.point());
        Side::ALL.iter().any(|side| side.of(shift) > 0 && side.span(bounds)[0] - side.span(area)[1] >= distance)
    }

    /// Whether the two might ever come within reach of each other, from this generation on.
    pub fn may_meet(&self, other: &Self, generation: u64) -> bool {
        let (mut from, mut until) = (0.0f64, f64::INFINITY);
        for side in Side::ALL {
            // Seen from this side, the other must not be clear in front: `lead + gain × time` is at most the reach.
            let ([_, front, our_speed], [back, _, their_speed]) =
                (self.course(side, generation), other.course(side, generation));
            let (lead, gain) = (back - front - cells::REACH as f64 - 0.5, their_speed - our_speed);
            if gain > 0.0 {
                until = until.min(-lead / gain);
            } else if gain < 0.0 {
                from = from.max(-lead / gain);
            } else if lead > 0.0 {
                return false;
            }
        }
        from <= until
    }

    /// The back, the front and the speed of a box that moves smoothly and always holds the ship.
    fn course(&self, side: Side, generation: u64) -> [f64; 3] {
        let (step, period) = (side.of(self.known.cycle.shift.point()), self.known.cycle.period);
        let [back, front] = side.span(self.bounds_at(self.since));
        let speed = step as f64 / period as f64;
        let flown = speed * (generation - self.since) as f64;
        [(back - step.max(0)) as f64 + flown, (front - step.min(0)) as f64 + flown, speed]
    }
}
