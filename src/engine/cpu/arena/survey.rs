//! A quick look at where an arena's cells are.

use std::hash::Hasher;
use std::ops::Range;

use fearless_simd::{Simd, dispatch, prelude::*};
use rustc_hash::FxHasher;

use super::Arena;
use crate::engine::cpu::kernel::folded::{FOLDS, WORD_CELLS, live_lanes, load};
use crate::world::{Rect, bits};

#[derive(Default)]
pub struct Survey {
    /// The stretches of x, and of y, that have live cells, in order. Rows are rounded outwards to whole groups.
    pub stretches: [Vec<Range<i64>>; 2],
    /// Once a pattern is periodic, this soon repeats. It proves nothing.
    pub hash: u64,
    /// The groups that have live cells in any column.
    live_groups: Vec<u64>,
}

impl Survey {
    pub fn bounds(&self) -> Option<Rect> {
        let [across, down] = self.stretches.each_ref().map(|all| Some(all.first()?.start..all.last()?.end));
        let (across, down) = (across?, down?);
        Some(Rect::new(across.start, down.start, across.end.abs_diff(across.start), down.end.abs_diff(down.start)))
    }

    #[inline(always)]
    fn add(&mut self, axis: usize, stretch: Range<i64>, gap: i64) {
        match self.stretches[axis].last_mut() {
            Some(last) if stretch.start - last.end < gap => last.end = stretch.end,
            _ => self.stretches[axis].push(stretch),
        }
    }
}

impl Arena {
    /// Only `gap` or more empty lines divide two stretches. It is at least 24.
    pub fn survey(&mut self, gap: i64, survey: &mut Survey) {
        self.note_awake_as_used();
        survey.stretches.iter_mut().for_each(Vec::clear);
        survey.live_groups.clear();
        survey.live_groups.resize(self.size[1] / 64, 0);
        dispatch!(self.kernel.vectors, simd => self.survey_columns(simd, gap, survey));
        for band in self.used.bands.clone() {
            let mut live = survey.live_groups[band];
            while live != 0 {
                let first = live.trailing_zeros();
                let end = first + (live >> first).trailing_ones();
                let row = |group: u32| self.corner.y + (FOLDS * (64 * band + group as usize)) as i64;
                survey.add(1, row(first)..row(end), gap);
                live &= !bits::low(end.into());
            }
        }
    }

    /// Also drops the marks of the groups that have emptied.
    #[inline(always)]
    fn survey_columns<S: Simd>(&mut self, simd: S, gap: i64, survey: &mut Survey) {
        let (lanes, zero) = (S::u32s::LEN, S::u32s::splat(simd, 0));
        let mut mixed = zero;
        for column in self.used.columns.clone() {
            let mut in_column = zero;
            for band in self.used.bands.clone() {
                let (mut left, mut live) = (self.used.get(column, band), 0);
                while left != 0 {
                    let first = left.trailing_zeros() as usize / lanes * lanes;
                    let mut any = zero;
                    for fold in 0..FOLDS {
                        let words =
                            load(simd, &self.cells[0], (column * FOLDS + fold) * self.stride + 64 * band + first);
                        (any, mixed) = (any | words, (mixed << 5 | mixed >> 27) + words);
                    }
                    in_column |= any;
                    live |= live_lanes::<S>(any) << first;
                    left &= !(((1 << lanes) - 1) << first);
                }
                *self.used.word(column, band) = live;
                survey.live_groups[band] |= live;
            }
            let any = in_column.as_slice().iter().fold(0, |any, word| any | word);
            if let Some(cells) = bits::extent(&[any.into()]) {
                let start = self.corner.x + (column * WORD_CELLS) as i64 - FOLDS as i64;
                survey.add(0, start + cells.start..start + cells.end, gap);
            }
        }
        let mut hasher = FxHasher::default();
        hasher.write(bytemuck::cast_slice(mixed.as_slice()));
        hasher.write_i64(survey.stretches[0].first().map_or(0, |stretch| stretch.start));
        survey.live_groups[self.used.bands.start.min(self.used.bands.end)..self.used.bands.end]
            .iter()
            .for_each(|&live| hasher.write_u64(live));
        survey.hash = hasher.finish();
    }
}
