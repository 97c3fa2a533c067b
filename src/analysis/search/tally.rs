//! What a run of soups has left.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// How many of the soups that gave a kind are remembered.
const SAMPLES: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub count: u64,
    /// The numbers of the first few soups that gave it.
    pub soups: Vec<u64>,
}

/// The census of soups that have consecutive numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub soups: u64,
    /// The soups that were stopped before they settled.
    pub cut_off: u64,
    pub kinds: FxHashMap<Arc<str>, Found>,
}

impl Tally {
    pub fn count(&mut self, apgcode: &Arc<str>, soup: u64) {
        let found = match self.kinds.get_mut(apgcode) {
            Some(found) => found,
            None => self.kinds.entry(apgcode.clone()).or_default(),
        };
        found.count += 1;
        if found.soups.len() < SAMPLES && found.soups.last() != Some(&soup) {
            found.soups.push(soup);
        }
    }

    /// Adds the soups that come next.
    pub fn append(&mut self, next: Self) {
        (self.soups, self.cut_off) = (self.soups + next.soups, self.cut_off + next.cut_off);
        for (apgcode, more) in next.kinds {
            let found = self.kinds.entry(apgcode).or_default();
            found.count += more.count;
            found.soups.extend(more.soups.iter().take(SAMPLES.saturating_sub(found.soups.len())));
        }
    }

    pub fn objects(&self) -> u64 {
        self.kinds.values().map(|found| found.count).sum()
    }

    pub fn commonest_first(&self) -> Vec<(&str, &Found)> {
        let mut kinds: Vec<(&str, &Found)> = self.kinds.iter().map(|(apgcode, found)| (&**apgcode, found)).collect();
        kinds.sort_by_key(|&(apgcode, found)| (Reverse(found.count), apgcode.len(), apgcode));
        kinds
    }
}

/// Puts together tallies that arrive in any order. Only the soups from 0 up to the first that is missing are in the
/// total, so one number says which have been counted.
pub struct Collector {
    pub total: Tally,
    /// The kinds that have entered the total since this was last emptied, each with its first soup.
    pub new_kinds: Vec<(u64, Arc<str>)>,
    /// Later runs of soups, by the number of the first. No two of them are next to each other.
    early: BTreeMap<u64, Tally>,
}

impl Collector {
    pub fn new(total: Tally) -> Self {
        Self { total, new_kinds: Vec::new(), early: BTreeMap::new() }
    }

    /// Drops the later runs, and returns the number of the first soup that is not in the total.
    pub fn restart(&mut self) -> u64 {
        self.early.clear();
        self.total.soups
    }

    pub fn add(&mut self, first: u64, mut tally: Tally) {
        if let Some(next) = self.early.remove(&(first + tally.soups)) {
            tally.append(next);
        }
        if first == self.total.soups {
            let new = tally.kinds.iter().filter(|(apgcode, _)| !self.total.kinds.contains_key(*apgcode));
            self.new_kinds.extend(new.map(|(apgcode, found)| (found.soups[0], apgcode.clone())));
            return self.total.append(tally);
        }
        match self.early.range_mut(..first).next_back() {
            Some((start, before)) if start + before.soups == first => before.append(tally),
            _ => _ = self.early.insert(first, tally),
        }
    }
}
