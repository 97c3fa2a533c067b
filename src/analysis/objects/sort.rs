//! Sorts a pattern's cells into objects and those that have not settled.
//!
//! Cells within reach of each other form a group. A group that repeats alone, and never comes within reach of another,
//! is done with. Each of the others is a *seed* for a probe. Most seeds on a busy board never repeat, and that cannot
//! be proved, so all get a little effort, and then more in rounds for as long as the allowance lasts.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalogue::{Catalogue, Object};
use super::cells::{self, Cell, REACH};
use super::groups::{Behaviour, Group, Groups};
use super::probe::{Probe, Verdict};
use crate::world::Rect;

/// The cells that one probe may step in each round. The first is enough for a pentadecathlon.
const EFFORTS: [u64; 5] = [1 << 11, 1 << 14, 1 << 17, 1 << 20, 1 << 24];
/// From the second round on, a changing seed is also probed with each of these as its [`Probe::pull`].
const PULLS: [i64; 3] = [6, 24, Probe::PULL_ON_SHIPS];

pub struct Sorted {
    /// Each object, with the place of its first cell.
    pub objects: Vec<(Cell, Arc<Object>)>,
    /// In no particular order.
    pub unsettled: Vec<Cell>,
}

/// A probe that is waiting for its turn.
struct Attempt {
    seed: usize,
    round: usize,
    pull: i64,
    /// The groups that the probe had taken in when it last ran out of effort.
    members: Vec<usize>,
}

pub struct Sorter {
    groups: Groups,
    seeds: Vec<usize>,
    attempts: VecDeque<Attempt>,
    /// For a changing group and a pull, the last round in which it was a member of a probe that ran out of effort.
    tried: FxHashMap<(usize, i64), usize>,
    /// The cells that may still be stepped after the first round.
    pub allowance: u64,
}

/// Does all of a [`Sorter`]'s work at once, for cells that are alone on the plane.
pub fn sort_out(cells: &[Cell], allowance: u64, catalogue: &mut Catalogue) -> Sorted {
    let mut sorter = Sorter::new(cells, cells::EVERYWHERE, allowance, catalogue);
    sorter.probe(u64::MAX, catalogue);
    sorter.finish()
}

impl Sorter {
    /// Nothing is known of the cells outside `visible`.
    pub fn new(cells: &[Cell], visible: Rect, allowance: u64, catalogue: &mut Catalogue) -> Self {
        let clusters = cells::clusters::<{ REACH as usize }>(cells).into_iter();
        let groups = Groups::new(clusters.map(|cells| Group::of(cells, visible, catalogue)).collect(), visible);
        let is_seed = |&number: &usize| match &groups.all[number].behaviour {
            Behaviour::Repeats(known) if known.cycle.period == 1 && !known.cycle.moves() => false,
            Behaviour::Repeats(_) => groups.neighbours(number).next().is_some(),
            behaviour => matches!(behaviour, Behaviour::Changes(_)),
        };
        let seeds: Vec<usize> = (0..groups.all.len()).filter(is_seed).collect();
        let attempt = |round: usize, pull: i64| move |&seed: &usize| Attempt { seed, round, pull, members: Vec::new() };
        let changing = || seeds.iter().filter(|&&seed| groups.all[seed].known().is_none());
        let pulling = PULLS.into_iter().flat_map(|pull| changing().map(attempt(1, pull)));
        let attempts = seeds.iter().map(attempt(0, 0)).chain(pulling).collect();
        Self { groups, seeds, attempts, tried: FxHashMap::default(), allowance }
    }

    /// Runs probes until they have stepped about `effort` cells. Returns true if there are none left to run.
    pub fn probe(&mut self, mut effort: u64, catalogue: &mut Catalogue) -> bool {
        while effort > 0
            && let Some(attempt) = self.attempts.pop_front()
        {
            effort = effort.saturating_sub(self.make(attempt, catalogue));
        }
        self.attempts.is_empty()
    }

    /// If the seed settles, it and the groups that it needs are replaced by groups that repeat. Returns the effort used.
    fn make(&mut self, Attempt { seed, round, pull, mut members }: Attempt, catalogue: &mut Catalogue) -> u64 {
        let is_replaced = |number: usize| matches!(self.groups.all[number].behaviour, Behaviour::Replaced);
        let effort = EFFORTS.get(round).map_or(0, |&most| if round == 0 { most } else { most.min(self.allowance) });
        if is_replaced(seed) || effort == 0 {
            return 0;
        } else if self.tried.get(&(seed, pull)) == Some(&round) {
            self.attempts.push_back(Attempt { seed, round: round + 1, pull, members });
            return 0;
        }
        members.retain(|&member| !is_replaced(member));
        members.extend(members.is_empty().then_some(seed));
        let mut probe = Probe { groups: &self.groups, catalogue, seed, members, effort, pull };
        let (verdict, Probe { members, effort: left, .. }) = (probe.run(), probe);
        match verdict {
            Verdict::Settled(settled) => {
                members.into_iter().for_each(|member| self.groups.all[member].behaviour = Behaviour::Replaced);
                settled.into_iter().for_each(|group| self.groups.add(group));
            }
            Verdict::Unsettled => {}
            Verdict::OutOfEffort => {
                let changing = members.iter().filter(|&&member| self.groups.all[member].known().is_none());
                self.tried.extend(changing.map(|&member| ((member, pull), round)));
                self.attempts.push_back(Attempt { seed, round: round + 1, pull, members });
            }
        }
        self.allowance -= if round == 0 { 0 } else { effort - left };
        effort - left
    }

    /// A seed that is left has not settled, and nor has anything that it is about to touch.
    pub fn finish(self) -> Sorted {
        let Self { groups, seeds, .. } = self;
        let is_left = |&number: &usize| match groups.all[number].behaviour {
            Behaviour::Unseen => true,
            Behaviour::Replaced => false,
            _ => seeds.binary_search(&number).is_ok(),
        };
        let mut is_settled = vec![true; groups.all.len()];
        for number in (0..groups.all.len()).filter(is_left) {
            for other in groups.around(groups.all[number].bounds, REACH) {
                let group = &groups.all[other];
                is_settled[other] = is_settled[other] && group.known().is_some() && !group.is_near(&groups.all[number]);
            }
        }
        let mut sorted = Sorted { objects: Vec::with_capacity(2 * groups.all.len()), unsettled: Vec::new() };
        for (Group { cells, behaviour, .. }, is_settled) in groups.all.into_iter().zip(is_settled) {
            match behaviour {
                Behaviour::Repeats(known) if is_settled => {
                    let objects = known.objects.iter();
                    sorted.objects.extend(objects.map(|(place, object)| (cells[0] + *place, object.clone())));
                }
                Behaviour::Replaced => {}
                _ => sorted.unsettled.extend(cells),
            }
        }
        sorted
    }
}
