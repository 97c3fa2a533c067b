//! Runs one group of cells, with every other that it comes to touch, to see whether together they repeat.
//!
//! That is how a queen bee finds its two blocks, and one half of a pentadecathlon the other.

use super::catalogue::{Catalogue, FREE_FLIGHT};
use super::cells::{self, Cell, Placed, REACH};
use super::groups::{Behaviour, Group, Groups, SHORT_PERIOD};
use super::small_rule::Cycle;

/// What has grown this much wider or taller is taken to be throwing out ships, and is not followed further.
const MOST_SPREAD: u64 = 200;

pub enum Verdict {
    /// The members are these groups, each of which repeats undisturbed.
    Settled(Vec<Group>),
    Unsettled,
    OutOfEffort,
}

pub struct Probe<'a> {
    pub groups: &'a Groups,
    pub catalogue: &'a mut Catalogue,
    pub seed: usize,
    /// The groups that are being run, in order. The seed is one of them.
    pub members: Vec<usize>,
    /// The cells that may still be stepped.
    pub effort: u64,
    /// If this is not 0, changing groups are taken in from so far away, without touching. They may be coming to meet
    /// this one, as the engines of a large spaceship do.
    pub pull: i64,
}

impl Probe<'_> {
    /// A pull this strong takes in spaceships too. Some large objects have gliders flying about inside them.
    pub const PULL_ON_SHIPS: i64 = 32;

    pub fn run(&mut self) -> Verdict {
        loop {
            if let Some(verdict) = self.run_members() {
                return verdict;
            }
        }
    }

    /// `None` if they must be run again from the start, with the new members that they have met.
    fn run_members(&mut self) -> Option<Verdict> {
        let all = &self.groups.all;
        let mut start = cells::sorted(self.members.iter().flat_map(|&member| all[member].cells.iter().copied()));
        let (mut now, mut earlier, mut cycle, mut has_grown) = (start.clone(), start.clone(), None, false);
        let mut extent = cells::bounds(&start);
        for age in 0.. {
            let bounds = cells::bounds(&now);
            let has_spread = bounds.width > extent.width + MOST_SPREAD || bounds.height > extent.height + MOST_SPREAD;
            if now.is_empty() || has_spread || !self.groups.visible.encloses(bounds) {
                break;
            }
            let mut met = self.groups.around(bounds, self.pull.max(REACH));
            // Besides its cells, a generation costs a look at each group round them, and about 16 cells' worth more.
            self.effort = self.effort.saturating_sub((now.len() + (2 + self.pull as usize) * met.len() + 16) as u64);
            if self.effort == 0 {
                return Some(Verdict::OutOfEffort);
            }
            met.retain(|other| self.members.binary_search(other).is_err() && self.meets(&all[*other], &now, age));
            if met.iter().any(|&other| matches!(all[other].behaviour, Behaviour::Unseen)) {
                break;
            }
            let rule = &self.catalogue.rule;
            if !met.is_empty() {
                self.members.extend(&met);
                self.members.sort_unstable();
                // A group that repeats can join in as it would be by now. For any other that is not known.
                for Group { cells, behaviour, .. } in met.into_iter().map(|other| &all[other]) {
                    let Behaviour::Repeats(known) = behaviour else { return None };
                    start.extend(cells);
                    now.extend(cells::moved(&known.after(rule, age), cells[0]));
                }
                (start, now, cycle, has_grown) = (cells::sorted(start), cells::sorted(now), None, true);
                extent = cells::bounds(&start);
            }
            cycle = cycle.or_else(|| rule.cycle(&start, &now, age));
            match cycle {
                // What the late members touch has not been looked at in every phase.
                Some(_) if has_grown => return None,
                None if has_grown && age == FREE_FLIGHT && self.members.iter().any(|&member| all[member].is_ship()) => {
                    return None;
                }
                Some(cycle) if !cycle.moves() || age >= FREE_FLIGHT => return Some(self.as_one(start, cycle)),
                // It has come to repeat some later state, so it will never be back at the start.
                None if rule.cycle(&earlier, &now, age).is_some() => break,
                None if age == FREE_FLIGHT => match self.as_passers_by(&now) {
                    Some(pieces) => return Some(Verdict::Settled(pieces)),
                    None if all[self.seed].is_ship() => break,
                    None => {}
                },
                _ => {}
            }
            if age > 1 && age.is_power_of_two() {
                earlier.clone_from(&now);
            }
            now = self.catalogue.rule.step(&now, age);
        }
        Some(Verdict::Unsettled)
    }

    /// Whether a group nearby may affect the members, which have become `now` after `age` generations.
    fn meets(&self, group: &Group, now: &[Cell], age: u64) -> bool {
        let is_pulled = || Placed { reach: self.pull, ..group.envelope() }.is_near(now, Cell::ZERO);
        match &group.behaviour {
            Behaviour::Changes(_) if self.pull > 0 => is_pulled(),
            _ if self.pull >= Self::PULL_ON_SHIPS && group.is_ship() => is_pulled(),
            _ if !group.envelope().is_near(now, Cell::ZERO) => false,
            Behaviour::Repeats(ship) if ship.cycle.moves() => {
                let (cells, shift) = (&ship.after(&self.catalogue.rule, age), group.cells[0]);
                Placed { cells, shift, bounds: cells::bounds(cells).moved(shift.point()), reach: REACH }
                    .is_near(now, Cell::ZERO)
            }
            _ => true,
        }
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
