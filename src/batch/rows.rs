//! Whole rows of a [`Bitmap`], to and from a byte for each cell.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};

use crate::world::{Bitmap, Point, bits, planes};

/// Writes a row that is dead so far. There is a state for each of its cells.
pub fn pack(bitmap: &mut Bitmap, y: i64, states: &[u8]) {
    dispatch!(Level::new(), simd => {
        for plane in 0..planes::needed_for(states) {
            let (words, (whole, rest)) = (bitmap.plane_mut(plane).row_mut(y), states.as_chunks());
            for (word, states) in words.iter_mut().zip(whole) {
                *word = pack_word(simd, states, plane);
            }
            if !rest.is_empty() {
                words[whole.len()] = planes::pack(rest, plane);
            }
        }
    });
}

/// As `planes::pack`, for a whole word.
#[inline(always)]
fn pack_word<S: Simd>(simd: S, states: &[u8; 64], plane: usize) -> u64 {
    let states = u8x64::from_slice(simd, states);
    let bits = if plane == 0 { states } else { (states.max(1) - 1) & (1 << (plane - 1)) };
    !bits.simd_eq(0).to_bitmask()
}

/// Reads a row. There is room for each of its cells.
pub fn unpack(bitmap: &Bitmap, y: i64, states: &mut [u8]) {
    if bitmap.has_states() {
        return bitmap.read_states(Point::new(bitmap.area().x, y), states);
    }
    let (words, (whole, rest)) = (bitmap.row(y), states.as_chunks_mut::<64>());
    dispatch!(Level::new(), simd => {
        for (&word, states) in words.iter().zip(&mut *whole) {
            let (live, dead) = (u8x64::splat(simd, 1), u8x64::splat(simd, 0));
            fearless_simd::mask8x64::from_bitmask(simd, word).select(live, dead).store_slice(states);
        }
    });
    if !rest.is_empty() {
        rest.fill(0);
        planes::unpack(words[whole.len()], 0, rest);
    }
}

/// Swaps the live and the dead cells of a two-state bitmap.
pub fn complement(bitmap: &mut Bitmap) {
    let area = bitmap.area();
    for y in area.y..area.bottom() {
        bits::update(bitmap.row_mut(y), 0..area.width as i64, |_, word| !word);
    }
}
