//! One thread's work: from a soup, or from where the GPU left it, to its objects.

use std::sync::Arc;

use fearless_simd::Level;

use super::growth::{self, Growth};
use super::haul::{Haul, LIMITS};
use super::stepped::Stepped;
use super::tally::Tally;
use crate::analysis::objects::{Catalogue, SmallRule, sort_out};
use crate::analysis::settle::{CutOff, Settler};
use crate::engine::cpu::arena::Arena;
use crate::error::{Error, Result};
use crate::progress::Progress;

pub struct Searcher<'a> {
    haul: &'a Haul,
    settler: Settler,
    /// The apgcodes of the soup in hand.
    found: Vec<Arc<str>>,
}

impl<'a> Searcher<'a> {
    /// All that one may use, with an allowance for its lists of cells.
    pub fn bytes() -> u64 {
        Arena::bytes_for(LIMITS.radius) + 3 * Catalogue::MOST_BYTES as u64 + growth::BOARD_BYTES
    }

    pub fn new(haul: &'a Haul, rule: SmallRule, vectors: Level) -> Self {
        Self { haul, settler: Settler::new(rule, LIMITS, vectors), found: Vec::new() }
    }

    /// Adds a soup to `tally`, unless `progress` cancels it. Returns whether it carried on from where the GPU left it.
    pub fn count(
        &mut self,
        soup: u64,
        gpu: Option<&Stepped>,
        tally: &mut Tally,
        progress: Progress<'_>,
    ) -> Result<bool> {
        let has_carried_on = match gpu {
            Some(stepped) => self.carry_on(soup, stepped, progress)?,
            None => false,
        };
        if !has_carried_on && let Err(cut_off) = self.run_afresh(soup, progress)? {
            self.found = match cut_off {
                CutOff::ChangingCells => vec![growth::EXPLOSIVE.into()],
                CutOff::Radius | CutOff::Generations => {
                    let mut growth = Growth { rule: self.haul.rule, catalogue: &mut self.settler.catalogue, progress };
                    pollster::block_on(growth.census(&self.haul.soup(soup)))?
                }
            };
            tally.cut_off += 1;
        }
        self.found.iter().for_each(|apgcode| tally.count(apgcode, soup));
        tally.soups += 1;
        Ok(has_carried_on)
    }

    fn run_afresh(&mut self, soup: u64, progress: Progress<'_>) -> Result<Result<(), CutOff>> {
        match self.settler.begin(0, &self.haul.soup(soup), &[]) {
            Ok(()) => self.settle(progress),
            cut_off => Ok(cut_off),
        }
    }

    /// False if the soup has to be run afresh.
    fn carry_on(&mut self, soup: u64, stepped: &Stepped, progress: Progress<'_>) -> Result<bool> {
        let Some((cells, ships)) = stepped.state(soup, &mut self.settler.catalogue) else { return Ok(false) };
        if self.settler.begin(stepped.generation, &cells, &ships).is_err() || self.settle(progress)?.is_err() {
            return Ok(false);
        }
        // No driver is trusted: the first soups, and one in a thousand after that, are run on the CPU as well.
        if soup < 32 || soup.is_multiple_of(1000) {
            let mut by_gpu = std::mem::take(&mut self.found);
            let has_settled = self.run_afresh(soup, progress)?.is_ok();
            [&mut by_gpu, &mut self.found].into_iter().for_each(|found| found.sort_unstable());
            if has_settled && by_gpu != self.found {
                return Err(Error::device(format!("the GPU gave soup {soup} other objects than the CPU does")));
            }
            return Ok(has_settled);
        }
        Ok(true)
    }

    /// Runs the soup that has been begun to its end, and lists its objects.
    fn settle(&mut self, progress: Progress<'_>) -> Result<Result<(), CutOff>> {
        loop {
            match self.settler.advance() {
                Ok(true) => break,
                Ok(false) => progress(0.0)?,
                Err(cut_off) => return Ok(Err(cut_off)),
            }
        }
        let ash = self.settler.cells(None);
        let sorted = sort_out(&ash, 1 << 26, &mut self.settler.catalogue);
        let ships = self.settler.ships.iter().flat_map(|ship| &ship.known.objects);
        self.found.clear();
        self.found.extend(sorted.objects.iter().chain(ships).map(|(_, object)| object.apgcode.clone()));
        // The whole is periodic, so this is an oscillator whose period is too long to follow.
        self.found.extend(sorted.unsettled.first().map(|_| growth::PATHOLOGICAL.into()));
        Ok(Ok(()))
    }
}
