//! Splitting a board into full-width bands.
//!
//! A storage binding holds 128 MiB to 2 GiB, so a large board is many buffers. Each band also stores ghost rows: copies
//! of its neighbours' nearest rows, refreshed before each pass. A wrong cell spreads one row a generation, so a band
//! can then advance alone for as many generations as it has ghost rows on each side.

use std::ops::Range;

/// Bands of `rows` rows each, except that the last may differ.
///
/// Ghost rows come from the adjacent band alone, so a remainder shorter than `ghost_rows` joins the band before it.
pub fn plan(height: u32, rows: u32, ghost_rows: u32) -> Vec<Range<u32>> {
    let count = (height / rows + u32::from(height % rows >= ghost_rows)).max(1);
    (0..count).map(|band| band * rows..if band + 1 == count { height } else { (band + 1) * rows }).collect()
}

/// Exactly `count` bands, as even as can be: one for each rank of a cluster.
#[cfg(any(test, feature = "mpi"))]
pub fn shared(height: u32, count: u32) -> Vec<Range<u32>> {
    let edge = |band: u32| (u64::from(height) * u64::from(band) / u64::from(count)) as u32;
    (0..count).map(|band| edge(band)..edge(band + 1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_cover_the_board_and_none_is_thinner_than_its_ghosts() {
        for height in 1..300 {
            assert!(shared(height, 5).into_iter().flatten().eq(0..height));
            let bands = plan(height, 64, 16);
            assert!(bands.iter().cloned().flatten().eq(0..height));
            assert!(bands.iter().all(|band| band.len() < 64 + 16 && (band.len() >= 16 || bands.len() == 1)));
        }
    }
}
