//! The host's side of `shaders/layout.wgsl`: how a board divides into bands, strips and tiles.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Shape;
use crate::{
    engine::bands,
    error::{Advice, Error, Result},
    world::Rect,
};

/// WebGPU's default limit on a storage binding.
pub const DEFAULT_BAND_BYTES: u64 = 128 << 20;
/// Its limit on the workgroups along one side of a dispatch, which hardly any adapter raises.
pub const MOST_WORKGROUPS: u32 = 65_535;

pub const STRIP_CELLS: u32 = 224;
/// Plain 32-bit words in a strip's row.
pub const STRIP_WORDS: u32 = STRIP_CELLS / 32;
const ROW_BYTES: u64 = 32;

/// Rows copied from each neighbouring band before a pass, and cells of rim round a tile.
///
/// A wrong cell spreads one cell a generation, so this is also the generations in a full pass.
pub const GHOST_ROWS: u32 = 16;

/// The most that a board may be wide, so that a thread for each strip of each ghost row fits in one dispatch.
const MOST_STRIPS: u32 = 65_536;

/// The size of a band that holds so many rows of tiles, its ghost rows, and a remainder too short to be a band.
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
    pub pile_bits: u32,
    pub unused: [u32; 3],
}

impl Band {
    pub fn bytes(self) -> u64 {
        u64::from(self.strips)
            * u64::from((self.rows + 2 * GHOST_ROWS).next_multiple_of(1 << self.pile_bits))
            * ROW_BYTES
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
    pub unused: [u32; 2],
}

impl Items {
    pub fn groups(self) -> u32 {
        (self.end - self.start).div_ceil(64)
    }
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
    pub strips: u32,
    pub height: u32,
    /// All but the last are a whole number of tiles high, so the board has one grid of tiles.
    pub bands: Vec<Band>,
}

impl Layout {
    /// Both buffers and the count map, with a little over for ghost rows and stamps.
    pub fn bytes_for(area: Rect) -> u128 {
        let strips = u128::from(area.width.div_ceil(STRIP_CELLS.into()));
        let board = strips * u128::from(area.height) * u128::from(ROW_BYTES);
        let ghosts =
            (board / u128::from(DEFAULT_BAND_BYTES) + 1) * strips * u128::from(2 * GHOST_ROWS) * u128::from(ROW_BYTES);
        2 * (board + ghosts) + board / 32
    }

    /// Bands are as tall as `most_bytes` and one dispatch allow.
    pub fn new(area: Rect, shape: Shape, most_bytes: u64) -> Result<Self> {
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
        let bands = bands::plan(height, tile_rows * shape.kept_rows(), GHOST_ROWS);
        let bands = bands.into_iter().map(|rows| Band {
            width,
            strips,
            top: rows.start,
            rows: rows.end - rows.start,
            pile_bits: shape.pile_bits(),
            unused: [0; 3],
        });
        Ok(Self { shape, strips, height, bands: bands.collect() })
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

    /// A rectangle of items in dispatches of at most `most`.
    pub fn items(&self, strips: Range<u32>, rows: Range<u32>, most: u32) -> impl Iterator<Item = Items> + use<> {
        let all = Items {
            first_strip: strips.start,
            first_row: rows.start,
            rows: rows.end - rows.start,
            start: 0,
            end: (strips.end - strips.start) * (rows.end - rows.start),
            tile_height: self.shape.kept_rows(),
            unused: [0; 2],
        };
        (0..all.end).step_by(most as usize).map(move |start| Items { start, end: all.end.min(start + most), ..all })
    }
}
