//! Runs one group of cells, with every other that it comes to touch, to see whether together they repeat.
//!
//! That is how a queen bee finds its two blocks, and one half of a pentadecathlon the other.

use super::catalogue::{Catalogue, FREE_FLIGHT};
use super::cells::{self, Cell, REACH};
use super::groups::{Behaviour, Group, Groups, SHORT_PERIOD};
use super::small_rule::{Cycle, SmallRule};

pub enum Verdict {
    /// The members are these groups, each of which repeats undisturbed.
    Settled(Vec<Group>),
    NeverRepeats,
    OutOfEffort,
}

pub struct Probe<'a> {
    pub groups: &'a Groups,
    pub catalogue: &'a mut Catalogue,
    /// The groups that are being run. It begins as one.
    pub members: Vec<usize>,
    /// The cells that may still be stepped.
    pub effort: u64,
    /// Whether to take in changing groups from afar. They may be coming to meet this one, as the engines of a large
    /// spaceship do.
    pub is_wide: bool,
}

impl Probe<'_> {
    const WIDE_REACH: i64 = 24;

    pub fn run(&mut self) -> Verdict {
        loop {
            if let Some(verdict) = self.run_members() {
                return verdict;
            }
        }
    }

    /// `None` if they met other groups, which are now members too.
    fn run_members(&mut self) -> Option<Verdict> {
        let all = &self.groups.all;
        let start = cells::sorted(self.members.iter().flat_map(|&member| all[member].cells.iter().copied()));
        let (mut now, mut earlier, mut cycle) = (start.clone(), start.clone(), None);
        for age in 0.. {
            if now.is_empty() || !self.groups.visible.encloses(cells::bounds(&now)) {
                break;
            }
            let met = self.met_by(&now, age);
            if met.iter().any(|&other| matches!(all[other].behaviour, Behaviour::Unseen)) {
                break;
            } else if !met.is_empty() {
                self.members.extend(met);
                return None;
            }
            let rule = &self.catalogue.rule;
            cycle = cycle.or_else(|| rule.cycle(&start, &now, age));
            match cycle {
                Some(cycle) if !cycle.moves() || age >= FREE_FLIGHT => return Some(self.as_one(start, cycle)),
                // It has come to repeat some later state, so it will never be back at the start.
                None if rule.cycle(&earlier, &now, age).is_some() => break,
                None if age == FREE_FLIGHT => match self.as_passers_by(&now) {
                    Some(pieces) => return Some(Verdict::Settled(pieces)),
                    None if all[self.members[0]].is_ship() => break,
                    None => {}
                },
                _ => {}
            }
            if age > 1 && age.is_power_of_two() {
                earlier.clone_from(&now);
            }
            // A generation costs about 16 cells' worth more than its cells do.
            let Some(left) = self.effort.checked_sub(now.len() as u64 + 16) else { return Some(Verdict::OutOfEffort) };
            (self.effort, now) = (left, self.catalogue.rule.step(&now, age));
        }
        Some(Verdict::NeverRepeats)
    }

    /// The other groups that may affect the members, which have become `now` after `age` generations.
    fn met_by(&self, now: &[Cell], age: u64) -> Vec<usize> {
        let rule: &SmallRule = &self.catalogue.rule;
        let mut others = self.groups.around(cells::bounds(now), if self.is_wide { Self::WIDE_REACH } else { REACH });
        others.retain(|other| {
            let group = &self.groups.all[*other];
            let (envelope, place) = group.envelope();
            !self.members.contains(other)
                && match &group.behaviour {
                    Behaviour::Changes(_) if self.is_wide => true,
                    Behaviour::Repeats(ship) if ship.cycle.moves() => {
                        cells::are_near(now, envelope, place) && cells::are_near(now, &ship.after(rule, age), place)
                    }
                    _ => cells::are_near(now, envelope, place),
                }
        });
        others
    }

    fn as_one(&mut self, start: Vec<Cell>, cycle: Cycle) -> Verdict {
        let known = self.catalogue.identify(&start, cycle.period).expect("the cells were seen to repeat");
        Verdict::Settled(vec![Group::repeating(start, known, self.groups.visible)])
    }

    /// The members as spaceships and the things that they pass close by, if `now` shows that none was touched.
    fn as_passers_by(&mut self, now: &[Cell]) -> Option<Vec<Group>> {
        let mut pieces = Vec::new();
        for group in self.members.iter().map(|&member| &self.groups.all[member]) {
            match group.known() {
                Some(known) => pieces.push((group.cells.clone(), known.clone())),
                None => {
                    for island in cells::clusters::<1>(&group.cells) {
                        let known = self.catalogue.identify(&island, SHORT_PERIOD)?;
                        pieces.push((island, known));
                    }
                }
            }
        }
        let later = pieces.iter().flat_map(|(cells, known)| {
            known.after(&self.catalogue.rule, FREE_FLIGHT).into_iter().map(|cell| cell + cells[0])
        });
        let has_passed = pieces.iter().any(|(_, known)| known.cycle.moves()) && cells::sorted(later) == now;
        let groups = pieces.into_iter().map(|(cells, known)| Group::repeating(cells, known, self.groups.visible));
        has_passed.then(|| groups.collect())
    }
}
