//! A two-state rule, applied to a list of cells by looking each neighbourhood up.

use super::cells::{self, Cell};
use crate::error::{Error, Result};
use crate::rule::{Rule, Table};
use crate::text::excerpt;
use crate::world::Point;

/// A rotation or a reflection: where it takes the cells (1, 0) and (0, 1).
#[derive(Clone, Copy)]
pub struct Turn([Point; 2]);

impl Turn {
    pub fn apply(self, at: Point) -> Point {
        let [across, down] = self.0;
        Point::new(at.x * across.x + at.y * down.x, at.x * across.y + at.y * down.y)
    }

    /// The eight of a square grid, and the twelve of a hexagonal one that is slanted as Golly's is.
    fn all() -> impl Iterator<Item = Self> {
        let square: &[(i64, i64)] = &[(1, 0), (0, 1), (-1, 0), (0, -1)];
        let hexagon: &[(i64, i64)] = &[(1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1)];
        [(square, 1), (hexagon, 2)].into_iter().flat_map(|(ring, apart)| {
            let at = move |place: usize| Point::new(ring[place % ring.len()].0, ring[place % ring.len()].1);
            (0..ring.len())
                .flat_map(move |first| [apart, ring.len() - apart].map(|on| Self([at(first), at(first + on)])))
        })
    }

    /// Whether a turned neighbourhood always has the same outcome. A neighbour that is turned out of it counts as dead.
    fn keeps(self, table: Table) -> bool {
        let bit_after = |bit: i64| {
            let Point { x, y } = self.apply(Point::new(1 - bit % 3, 1 - bit / 3));
            if x.abs().max(y.abs()) > 1 { 0 } else { 1 << (3 * (1 - y) + 1 - x) }
        };
        let bits: [usize; 9] = std::array::from_fn(|bit| bit_after(bit as i64));
        (0..512).all(|nine| table.get(nine) == table.get((0..9).map(|bit| (nine >> bit & 1) * bits[bit]).sum()))
    }
}

/// How a pattern repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub period: u64,
    pub shift: Cell,
}

impl Cycle {
    pub fn moves(self) -> bool {
        self.shift != Cell::ZERO
    }
}

#[derive(Clone)]
pub struct SmallRule {
    /// For a pattern's first generation and its second, and so on in turn.
    pub tables: [Table; 2],
    /// Whether that first generation is odd, under a rule whose background flashes.
    pub(super) starts_odd: bool,
    /// The turns that the rule cannot tell apart.
    pub(super) turns: Vec<Turn>,
}

impl SmallRule {
    /// The rule for patterns that are at `generation`. History and Super rules are taken without their markings.
    pub fn new(rule: Rule, generation: u128) -> Result<Self> {
        let rule = rule.without_markings();
        if !rule.is_binary() {
            let fault = if rule.states() > 2 { format!("{} states", rule.states()) } else { "a longer range".into() };
            return Err(Error::input(format!(
                "objects are told apart only under two-state rules of the nearest neighbours, and {} has {fault}",
                excerpt(&rule.to_string())
            )));
        }
        let (mut tables, starts_odd) = (rule.phases(), rule.alternates() && generation % 2 == 1);
        tables.rotate_left(starts_odd.into());
        let turns = Turn::all().filter(|turn| tables.iter().all(|&table| turn.keeps(table))).collect();
        Ok(Self { tables, starts_odd, turns })
    }

    /// Every period is a multiple of this.
    pub fn beat(&self) -> u64 {
        if self.tables[0] == self.tables[1] { 1 } else { 2 }
    }

    /// Whether the rule is the same in a mirror and on its side.
    pub fn is_isotropic(&self) -> bool {
        Turn::all().take(8).all(|turn| self.tables.iter().all(|&table| turn.keeps(table)))
    }

    /// The generation after `cells`, which are `age` generations from the first.
    pub fn step(&self, cells: &[Cell], age: u64) -> Vec<Cell> {
        let (table, mut next) = (&self.tables[age as usize % 2], Vec::with_capacity(2 * cells.len()));
        each_neighbourhood(cells, |cell, nine| {
            if table.get(nine) {
                next.push(cell);
            }
        });
        next
    }

    /// `cells` and each generation after them, without end.
    pub fn generations(&self, cells: Vec<Cell>) -> impl Iterator<Item = Vec<Cell>> {
        (0..).scan(cells, |cells, age| {
            if age > 0 {
                *cells = self.step(cells, age - 1);
            }
            Some(cells.clone())
        })
    }

    /// The cycle, if `now` is `start` again after `age` generations.
    pub fn cycle(&self, start: &[Cell], now: &[Cell], age: u64) -> Option<Cycle> {
        let shift = cells::shift_between(start, now).filter(|_| age > 0 && age.is_multiple_of(self.beat()))?;
        Some(Cycle { period: age, shift })
    }

    /// How the cells repeat, if they do within `most` generations.
    pub fn cycle_within(&self, start: &[Cell], most: u64) -> Option<Cycle> {
        let ages = self.generations(start.to_vec()).zip(0..=most).take_while(|(now, _)| !now.is_empty());
        ages.filter_map(|(now, age)| self.cycle(start, &now, age)).next()
    }
}

/// Gives, in reading order, each place that has a live cell in its neighbourhood, with that neighbourhood as a
/// [`Table`] takes it.
#[inline]
pub fn each_neighbourhood(cells: &[Cell], mut visit: impl FnMut(Cell, usize)) {
    const RIGHT: Cell = Cell::new(1, 0);
    // Each live cell is in the columns of three places: the one below it, itself, and the one above. Going through the
    // list three times at once meets those places in order.
    let head = |next: usize, down: i64| cells.get(next).map_or(Cell::END, |&cell| cell + Cell::new(0, down));
    let (mut next, mut last, mut nine) = ([0; 3], Cell::END, 0);
    loop {
        let heads = [head(next[0], 1), head(next[1], 0), head(next[2], -1)];
        let place = heads[0].min(heads[1]).min(heads[2]);
        // Slide the neighbourhood over any empty columns before this one. `last` is its right-hand column.
        nine = nine << 1 & 0o666;
        while nine != 0 && last + RIGHT != place {
            visit(last, nine);
            (last, nine) = (last + RIGHT, nine << 1 & 0o666);
        }
        if place == Cell::END {
            return;
        }
        for row in 0..3 {
            let is_live = usize::from(heads[row] == place);
            next[row] += is_live;
            nine |= is_live << (6 - 3 * row);
        }
        visit(place - RIGHT, nine);
        last = place;
    }
}
