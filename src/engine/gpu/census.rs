//! Population, bounds and digest. The host sees only a few totals for each dispatch.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    GpuEngine,
    layout::{Band, Items, STRIP_CELLS},
    source::shader,
};
use crate::{
    device::{
        Access::{Read, Write},
        Program,
    },
    error::Result,
    world::{
        Census, Detail, Rect,
        digest::{Digest, PRIMES, ROW_BASE},
    },
};

const CENSUS: Program = Program { entry: "census", source: shader!("census"), buffers: &[(1, Read), (2, Write)] };

/// That one thread counts.
const ROWS: u32 = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CensusJob {
    band: Band,
    items: Items,
    slot: u32,
    wants_digest: u32,
    primes: [u32; 2],
    inverses: [u32; 2],
    one: [u32; 2],
    word_base: [u32; 2],
    strip_base: [u32; 2],
    row_base: [u32; 2],
}

impl CensusJob {
    fn new(detail: Detail) -> Self {
        // `value * 2^bits` in Montgomery form.
        let montgomery =
            |value: u32, bits: u32| PRIMES.map(|prime| (0..bits + 32).fold(value, |value, _| 2 * value % prime));
        // Each of Newton's steps doubles the number of right bits.
        let inverse = |prime: u32| {
            (0..4).fold(prime, |guess, _| guess.wrapping_mul(2u32.wrapping_sub(prime.wrapping_mul(guess))))
        };
        Self {
            wants_digest: (detail == Detail::Full).into(),
            primes: PRIMES,
            inverses: PRIMES.map(inverse),
            one: montgomery(1, 0),
            word_base: montgomery(1, 32),
            strip_base: montgomery(1, STRIP_CELLS),
            row_base: montgomery(ROW_BASE, 0),
            ..Self::zeroed()
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Totals {
    population: u32,
    not_left: u32,
    not_top: u32,
    right: u32,
    bottom: u32,
    digest: [[u32; 2]; 2],
}

impl Totals {
    fn census(&self) -> Census {
        let (left, top) = (!self.not_left, !self.not_top);
        let bounds =
            || Rect::new(left.into(), top.into(), (self.right - left + 1).into(), (self.bottom - top + 1).into());
        Census {
            population: self.population.into(),
            bounds: (self.population > 0).then(bounds),
            digest: Digest::from_residues(self.digest.map(|[low, high]| u64::from(low) + (u64::from(high) << 16))),
        }
    }
}

impl GpuEngine {
    pub(super) async fn take_census(&mut self, detail: Detail) -> Result<Census> {
        let (job, mut pace) =
            (CensusJob::new(detail), self.pace(if detail == Detail::Full { 2 * ROWS } else { ROWS / 2 }));
        pace.a_dispatch = pace.a_dispatch.min(1 << 16);
        let slots: u32 = self
            .layout
            .bands
            .iter()
            .map(|band| (band.strips * band.rows.div_ceil(ROWS)).div_ceil(pace.a_dispatch))
            .sum();
        let size = u64::from(slots) * size_of::<Totals>() as u64;
        let totals = self.gpu.buffer("census", size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let mut slots = 0..;
        for (index, band) in self.layout.bands.clone().into_iter().enumerate() {
            let job = |items: Items| CensusJob { band, items, slot: slots.next().unwrap_or(0), ..job };
            let all = (0..band.strips, 0..band.rows.div_ceil(ROWS));
            self.run(&CENSUS, &[&self.source(index), &totals], all, pace, job).await?;
        }
        let add = |bytes: &[u8]| {
            bytemuck::cast_slice(bytes).iter().map(Totals::census).fold(Census::default(), |sum, part| sum + part)
        };
        Ok(self.batch.read(&totals, add).await?.moved(self.grid.area.origin()))
    }
}
