//! Sorts a pattern's cells into objects and those that have not settled.
//!
//! Cells within reach of each other form a group. A group that repeats alone, and never comes within reach of another,
//! is done with. Each of the others is a *seed* for a probe. Most seeds on a busy board never repeat, and that cannot
//! be proved, so all get a little effort, and then more in rounds for as long as the allowance lasts.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::catalogue::{Catalogue, Object};
use super::cells::{self, Cell, REACH};
use super::groups::{Behaviour, Group, Groups};
use super::probe::{Probe, Verdict};
use crate::world::Rect;

#[derive(Default)]
pub struct Sorted {
    /// Each object, with the place of its first cell.
    pub objects: Vec<(Cell, Arc<Object>)>,
    /// In no particular order.
    pub unsettled: Vec<Cell>,
}

/// Nothing is known of the cells outside `visible`. `allowance` is how many cells may be stepped in all, after the
/// first round.
pub fn sort_out(cells: &[Cell], visible: Rect, allowance: u64, catalogue: &mut Catalogue) -> Sorted {
    let clusters = cells::clusters::<{ REACH as usize }>(cells).into_iter();
    let mut groups = Groups::new(clusters.map(|cells| Group::of(cells, visible, catalogue)).collect(), visible);
    let is_seed = |&number: &usize| match &groups.all[number].behaviour {
        Behaviour::Repeats(known) if known.cycle.period == 1 && !known.cycle.moves() => false,
        Behaviour::Repeats(_) => groups.neighbours(number).next().is_some(),
        behaviour => matches!(behaviour, Behaviour::Changes(_)),
    };
    let seeds: Vec<usize> = (0..groups.all.len()).filter(is_seed).collect();
    probe_in_rounds(&mut groups, &seeds, allowance, catalogue);

    // A seed that is left has not settled, and nor has anything that it is about to touch.
    let is_left = |&number: &usize| match groups.all[number].behaviour {
        Behaviour::Unseen => true,
        Behaviour::Replaced => false,
        _ => seeds.binary_search(&number).is_ok(),
    };
    let mut is_settled = vec![true; groups.all.len()];
    for number in (0..groups.all.len()).filter(is_left) {
        let touched = groups.around(groups.all[number].bounds, REACH).into_iter();
        touched.for_each(|other| {
            let group = &groups.all[other];
            is_settled[other] = is_settled[other] && group.known().is_some() && !group.is_near(&groups.all[number]);
        });
    }
    let mut sorted = Sorted { objects: Vec::with_capacity(2 * groups.all.len()), unsettled: Vec::new() };
    for (Group { cells, behaviour, .. }, is_settled) in groups.all.into_iter().zip(is_settled) {
        match behaviour {
            Behaviour::Repeats(known) if is_settled => {
                sorted.objects.extend(known.objects.iter().map(|(place, object)| (cells[0] + *place, object.clone())));
            }
            Behaviour::Replaced => {}
            _ => sorted.unsettled.extend(cells),
        }
    }
    sorted
}

/// Replaces each seed that settles, and the groups that it needs, with groups that repeat.
fn probe_in_rounds(groups: &mut Groups, seeds: &[usize], mut allowance: u64, catalogue: &mut Catalogue) {
    /// The cells that one probe may step in each round. The first is enough for a pentadecathlon.
    const EFFORTS: [u64; 5] = [1 << 11, 1 << 14, 1 << 17, 1 << 20, 1 << 24];
    /// Each round tries these values of [`Probe::pull`] in turn. The first round has only the first.
    const PULLS: [i64; 3] = [0, 6, 24];
    // For each pull, the seeds that may yet settle with it, each with the members that its last probe had found.
    let mut open = PULLS.map(|pull| {
        let seeds = seeds.iter().filter(|&&seed| pull == 0 || groups.all[seed].known().is_none());
        seeds.map(|&seed| (seed, vec![seed])).collect::<Vec<_>>()
    });
    for (round, effort) in EFFORTS.into_iter().enumerate() {
        for (pull, open) in PULLS.into_iter().zip(&mut open).take(if round == 0 { 1 } else { PULLS.len() }) {
            // The changing groups that have been members of a probe that ran out of this effort.
            let mut tried: FxHashSet<usize> = FxHashSet::default();
            open.retain_mut(|(seed, found)| {
                let seed = *seed;
                if matches!(groups.all[seed].behaviour, Behaviour::Replaced) || round > 0 && allowance == 0 {
                    return false;
                } else if tried.contains(&seed) {
                    return true;
                }
                let effort = if round == 0 { effort } else { effort.min(allowance) };
                found.retain(|&member| !matches!(groups.all[member].behaviour, Behaviour::Replaced));
                let mut probe = Probe { groups, catalogue, seed, members: std::mem::take(found), effort, pull };
                let (verdict, Probe { members, effort: left, .. }) = (probe.run(), probe);
                allowance -= if round == 0 { 0 } else { effort - left };
                match verdict {
                    Verdict::Settled(settled) => {
                        members.into_iter().for_each(|member| groups.all[member].behaviour = Behaviour::Replaced);
                        settled.into_iter().for_each(|group| groups.add(group));
                        false
                    }
                    Verdict::NeverRepeats => false,
                    Verdict::OutOfEffort => {
                        tried.extend(members.iter().filter(|&&member| groups.all[member].known().is_none()));
                        *found = members;
                        true
                    }
                }
            });
        }
    }
}
