//! The host's side of `shaders/layout.wgsl`: how a board divides into bands, strips and tiles.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::shape::{GHOST_ROWS, STRIP_CELLS, Shape};
use crate::engine::bands;
use crate::error::{Advice, Error, Result};
use crate::rule::Rule;
use crate::world::Rect;

/// WebGPU's default limit on a storage binding.
pub const DEFAULT_BAND_BYTES: u64 = 128 << 20;
/// WebGPU's limit on the workgroups along one side of a dispatch, which hardly any adapter raises.
pub const MOST_WORKGROUPS: u32 = 65_535;

/// A row of a strip, with its rim.
pub const ROW_BYTES: u64 = 32;

/// Limits the width, so that one dispatch can have a thread for each strip of each ghost row.
const MOST_STRIPS: u32 = 65_536;

/// The planes of bits that hold a rule's cells, as the shaders count them.
pub fn planes_of(rule: Rule) -> u32 {
    rule.family().planes() as u32
}

/// The size of one plane of a band that holds so many rows of tiles, its ghost rows, and a remainder too short to be a band.
pub fn band_bytes(width: u64, shape: Shape, tile_rows: u32) -> u64 {
    width.div_ceil(STRIP_CELLS.into()) * ROW_BYTES * u64::from(tile_rows * shape.kept_rows() + 3 * GHOST_ROWS)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Band {
    pub width: u32,
    pub strips: u32,
    pub top: u32,
    pub rows: u32,
    pub segment_bits: u32,
    pub planes: u32,
    pub padding: [u32; 2],
}

impl Band {
    pub fn bytes(self) -> u64 {
        let stored_rows = (self.rows + 2 * GHOST_ROWS).next_multiple_of(1 << self.segment_bits);
        u64::from(self.planes * self.strips) * u64::from(stored_rows) * ROW_BYTES
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Items {
    pub first_strip: u32,
    pub first_row: u32,
    pub rows: u32,
    pub start: u32,
    pub end: u32,
    pub tile_height: u32,
    pub padding: [u32; 2],
}

/// The part of a band that an area touches.
pub struct Part {
    pub index: usize,
    pub band: Band,
    pub strips: Range<u32>,
    /// Counted from the band's top.
    pub rows: Range<u32>,
}

pub struct Layout {
    pub shape: Shape,
    pub planes: u32,
    pub strips: u32,
    pub height: u32,
    /// All but the last are a whole number of tiles high, so the board has one grid of tiles.
    pub bands: Vec<Band>,
}

impl Layout {
    /// Both buffers and the count map, with a little over for ghost rows and change times.
    pub fn bytes_for(area: Rect) -> u128 {
        let row = u128::from(area.width.div_ceil(STRIP_CELLS.into()) * ROW_BYTES);
        let board = row * u128::from(area.height);
        let ghosts = (board / u128::from(DEFAULT_BAND_BYTES) + 1) * row * u128::from(2 * GHOST_ROWS);
        2 * (board + ghosts) + board / 32
    }

    /// The same for several planes. Their bands have fewer rows and may be only half full, so ghost rows count for more.
    pub fn bytes_with_planes(area: Rect, planes: u32) -> u128 {
        let (plane_row, ghost_rows) = (area.width.div_ceil(STRIP_CELLS.into()) * ROW_BYTES, u64::from(2 * GHOST_ROWS));
        let row = plane_row * u64::from(planes);
        let band_rows = (DEFAULT_BAND_BYTES / 2 / row.max(1)).saturating_sub(2 * ghost_rows).max(32);
        let rows = area.height + (area.height / band_rows + 1) * ghost_rows;
        u128::from(rows) * u128::from(2 * row + plane_row / 16)
    }

    /// Bands are as tall as `most_bytes` and one dispatch allow.
    pub fn new(area: Rect, shape: Shape, planes: u32, most_bytes: u64) -> Result<Self> {
        let most_bytes = most_bytes / u64::from(planes);
        let (width, height) = (area.width as u32, area.height as u32);
        let strips = width.div_ceil(STRIP_CELLS);
        let most_strips = (most_bytes / band_bytes(1, shape, 1)).min(MOST_STRIPS.into());
        if u64::from(strips) > most_strips {
            let widest = most_strips * u64::from(STRIP_CELLS);
            return Err(Error::input(format!("a board {width} cells wide is past the GPU engine's limit of {widest}"))
                .advise(Advice::UseEngine("cpu".into())));
        }
        let spare = band_bytes(area.width, shape, 0);
        let tile_rows = (most_bytes - spare) / (band_bytes(area.width, shape, 1) - spare);
        // The last band may have one more row of tiles, for its remainder.
        let tile_rows = tile_rows.min((MOST_WORKGROUPS / strips).saturating_sub(1).max(1).into()) as u32;
        let common = Band { width, strips, planes, segment_bits: shape.segment_bits(), ..Band::zeroed() };
        let band = |rows: Range<u32>| Band { top: rows.start, rows: rows.end - rows.start, ..common };
        let bands = bands::plan(height, tile_rows * shape.kept_rows(), GHOST_ROWS).into_iter().map(band).collect();
        Ok(Self { shape, planes, strips, height, bands })
    }

    pub fn tile_rows(&self) -> u32 {
        self.height.div_ceil(self.shape.kept_rows())
    }

    pub fn tiles(&self) -> u32 {
        self.strips * self.tile_rows()
    }

    pub fn tiles_of(&self, band: Band) -> Range<u32> {
        let kept = self.shape.kept_rows();
        band.top / kept * self.strips..(band.top + band.rows).div_ceil(kept) * self.strips
    }

    /// `area` is counted from the board's corner, and starts on the board.
    pub fn parts(&self, area: Rect) -> Vec<Part> {
        let strips = area.x as u32 / STRIP_CELLS
            ..(area.right() as u64).div_ceil(STRIP_CELLS.into()).min(self.strips.into()) as u32;
        let part = |(index, &band): (usize, &Band)| {
            let row = |y: i64| (y - i64::from(band.top)).clamp(0, band.rows.into()) as u32;
            Part { index, band, strips: strips.clone(), rows: row(area.y)..row(area.bottom()) }
        };
        self.bands.iter().enumerate().map(part).filter(|part| !part.rows.is_empty()).collect()
    }
}
