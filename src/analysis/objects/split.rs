//! Takes a periodic pattern apart wherever its parts evolve alone exactly as they do together.
//!
//! Cells that touch, in one generation or from one to the next, form an *island*, which cannot be divided. Two islands
//! then affect each other in only one way: together they keep a cell dead that some of them alone would bring to life.
//! Each such cell is a *gap*. So the pattern can be split if its islands can be coloured so that, at every gap, no one
//! colour gives a birth. Nothing has to be run again to try a colouring.

use rustc_hash::FxHashSet;

use super::cells::{Cell, Sets};
use super::small_rule::{SmallRule, each_neighbourhood};
use crate::rule::{CENTRE, Table};

/// In a neighbourhood of islands, a dead cell.
const DEAD: u32 = u32::MAX;

/// A dead cell that stays dead, between islands. An island is known by the number of one of the pattern's first cells.
struct Gap {
    table: Table,
    /// Each island, with its cells in the neighbourhood.
    sides: Vec<(u32, usize)>,
}

impl Gap {
    /// Counts islands that have been joined as one. Returns whether there is still a way for the gap to give a birth.
    fn update(&mut self, islands: &mut Sets) -> bool {
        self.sides.iter_mut().for_each(|(island, _)| *island = islands.find(*island));
        self.sides.sort_unstable();
        self.sides.dedup_by(|later, earlier| {
            earlier.1 |= if later.0 == earlier.0 { later.1 } else { 0 };
            later.0 == earlier.0
        });
        let cells_of = |chosen: usize| self.sides.iter().zip(0..).map(|(side, n)| side.1 * (chosen >> n & 1)).sum();
        (1..1 << self.sides.len()).any(|chosen| self.table.get(cells_of(chosen)))
    }

    fn stays_dead(&self, colour_of: impl Fn(u32) -> u8) -> bool {
        let cells_in =
            |colour: u8| self.sides.iter().filter(|side| colour_of(side.0) == colour).map(|side| side.1).sum();
        self.sides.iter().all(|side| !self.table.get(cells_in(colour_of(side.0))))
    }
}

/// One or more parts. If there are several, each may come apart further.
pub fn split(rule: &SmallRule, cells: &[Cell], period: u64) -> Vec<Vec<Cell>> {
    let (mut islands, mut gaps) = islands_and_gaps(rule, cells, period);
    // Where only two islands meet and one needs the other, they are one.
    loop {
        gaps.retain_mut(|gap| gap.update(&mut islands));
        let pairs = gaps.iter().filter(|gap| gap.sides.len() == 2);
        if pairs.filter(|gap| islands.join(gap.sides[0].0, gap.sides[1].0)).count() == 0 {
            break;
        }
    }
    let names: Vec<u32> = (0..cells.len() as u32).filter(|&cell| islands.find(cell) == cell).collect();
    let mut linked = Sets::new(cells.len());
    let links = gaps.iter().flat_map(|gap| gap.sides.windows(2));
    let is_connected = links.filter(|pair| linked.join(pair[0].0, pair[1].0)).count() + 1 == names.len();
    let colours = if is_connected { colouring(&names, &gaps) } else { None };
    for (place, &island) in names.iter().enumerate() {
        let first_alike = |colours: &Vec<u8>| colours.iter().position(|&colour| colour == colours[place]);
        islands.join(island, colours.as_ref().and_then(first_alike).map_or(linked.find(island), |first| names[first]));
    }
    islands.lists(cells)
}

fn islands_and_gaps(rule: &SmallRule, start: &[Cell], period: u64) -> (Sets, Vec<Gap>) {
    let (mut islands, mut gaps) = (Sets::new(start.len()), FxHashSet::default());
    let (mut cells, mut owners): (Vec<Cell>, Vec<u32>) = (start.to_vec(), (0..start.len() as u32).collect());
    for age in 0..period {
        let (phase, mut next, mut firsts) = (age as usize % 2, (Vec::new(), Vec::new()), [0; 3]);
        each_neighbourhood(&cells, |place, nine| {
            // The island of the cell that each bit of the neighbourhood stands for.
            let mut around = [DEAD; 9];
            for (row, first) in firsts.iter_mut().enumerate() {
                while cells.get(*first).is_some_and(|&cell| cell < place + Cell::new(-1, row as i64 - 1)) {
                    *first += 1;
                }
                let live = (6 - 3 * row..9 - 3 * row).rev().filter(|bit| nine >> bit & 1 == 1);
                live.zip(&owners[*first..]).for_each(|(bit, &owner)| around[bit] = islands.find(owner));
            }
            let (one, lives) = (around[nine.ilog2() as usize], rule.tables[phase].get(nine));
            let mut others = around.into_iter().filter(|&other| other != DEAD && other != one);
            if lives || nine & CENTRE != 0 {
                others.for_each(|other| _ = islands.join(one, other));
            } else if others.next().is_some() {
                gaps.insert((phase, around));
            }
            if lives {
                next.0.push(place);
                next.1.push(one);
            }
        });
        (cells, owners) = next;
    }
    owners.into_iter().zip(0..).for_each(|(owner, cell)| _ = islands.join(owner, cell));
    let gap = |(phase, around): (usize, [u32; 9])| Gap {
        table: rule.tables[phase],
        sides: around
            .into_iter()
            .zip(0..)
            .filter(|side| side.0 != DEAD)
            .map(|(owner, bit)| (owner, 1 << bit))
            .collect(),
    };
    (islands, gaps.into_iter().map(gap).collect())
}

/// A colour for each of the islands, with as few colours as will do, but more than one.
fn colouring(islands: &[u32], gaps: &[Gap]) -> Option<Vec<u8>> {
    /// The search takes time that is exponential in the islands. A pattern that exhausts it stays whole.
    const MOST_ISLANDS: usize = 64;
    const MOST_TRIES: u32 = 1 << 18;
    if islands.len() > MOST_ISLANDS {
        return None;
    }
    let ending_at = |&island: &u32| gaps.iter().filter(|gap| gap.sides[gap.sides.len() - 1].0 == island).collect();
    let checks = islands.iter().map(ending_at).collect();
    let mut search = Search { islands, checks, colours: Vec::new(), tries_left: MOST_TRIES };
    (2..=islands.len() as u8).any(|most| search.complete(most)).then_some(search.colours)
}

struct Search<'a> {
    islands: &'a [u32],
    /// For each island, the gaps whose other islands all come before it.
    checks: Vec<Vec<&'a Gap>>,
    /// The colours chosen so far, for the first few islands.
    colours: Vec<u8>,
    tries_left: u32,
}

impl Search<'_> {
    fn complete(&mut self, most_colours: u8) -> bool {
        let (place, used) = (self.colours.len(), self.colours.iter().max().map_or(0, |last| last + 1));
        if place == self.islands.len() {
            return used > 1;
        }
        for colour in 0..most_colours.min(used + 1) {
            let Some(tries_left) = self.tries_left.checked_sub(1) else { break };
            self.tries_left = tries_left;
            self.colours.push(colour);
            let colour_of = |island: u32| self.colours[self.islands.partition_point(|&other| other < island)];
            if self.checks[place].iter().all(|gap| gap.stays_dead(colour_of)) && self.complete(most_colours) {
                return true;
            }
            self.colours.pop();
        }
        false
    }
}
