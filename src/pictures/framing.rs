//! Which cells a picture shows, and how large they are.

use std::ops::RangeInclusive;

use crate::render::Camera;
use crate::world::{Rect, Topology};

/// The largest that cells are made, in pixels, unless the user has said which cells to show.
const LARGEST: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pixels {
    /// The most on a side.
    Most(u32),
    Exact([u32; 2]),
}

impl Pixels {
    pub const SIDES: RangeInclusive<u32> = 16..=8192;
}

/// The board, or where that is endless the live cells with a margin.
pub fn whole(topology: Topology, live: Option<Rect>) -> Rect {
    let padded = live.map_or(Rect::centred(16, 16), |live| live.grown(2 + live.width.max(live.height) / 32));
    topology.frame(Some(padded)).unwrap_or(padded)
}

/// A camera that shows all of `area`. One that the user chose fills a picture of an exact size as far as it can.
pub fn camera(area: Rect, pixels: Pixels, is_chosen: bool) -> Camera {
    let largest = if is_chosen { 256.0 } else { LARGEST };
    match pixels {
        // Whole pixels for a cell, or a power of two of cells for a pixel, so that nothing is resampled.
        Pixels::Most(side) => {
            let scale = Camera::scale_to_fit(area, [side; 2]);
            Camera::framing(area, if scale >= 1.0 { scale.floor().min(largest) } else { scale.log2().floor().exp2() })
        }
        Pixels::Exact(size) => {
            let scale = Camera::scale_to_fit(area, size);
            Camera::centred(area, size, if scale >= 2.0 && !is_chosen { scale.floor() } else { scale }.min(largest))
        }
    }
}

/// The same view with even sides, which is what video players take. It may gain a pixel at the right and the bottom.
pub fn with_even_sides(mut camera: Camera) -> Camera {
    let odd = camera.size.map(|side| side % 2);
    camera.size = [0, 1].map(|axis| camera.size[axis] + odd[axis]);
    camera.pan(odd.map(|odd| f64::from(odd) / -2.0));
    camera
}
