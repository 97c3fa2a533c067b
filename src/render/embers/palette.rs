//! The activity theme's colours.
//!
//! What is settled is blue, and what changes runs from red to yellow and white as it gets lighter. Nothing depends on
//! telling red from green.

use crate::render::colours::{Colour, GRID, OUTSIDE, Palette, blend};
use crate::render::theme::Theme;

/// A run of the palette that blends evenly through some colours.
pub struct Ramp {
    pub first: u8,
    pub last: u8,
    stops: &'static [Colour],
}

/// From afar: settled blocks, from thin to dense.
pub const ASH: Ramp = Ramp { first: 5, last: 52, stops: &[[3, 5, 12], [17, 33, 66], [44, 88, 148], [104, 164, 230]] };
/// From afar: blocks in which cells are changing, from few to many.
pub const HEAT: Ramp = Ramp {
    first: 53,
    last: 180,
    stops: &[[8, 4, 14], [58, 14, 52], [132, 26, 50], [204, 58, 28], [246, 126, 18], [255, 200, 70], [255, 250, 214]],
};
/// Close up: cells that stay live, from those long settled to those born lately.
pub const LIVE: Ramp =
    Ramp { first: 181, last: 212, stops: &[[66, 126, 204], [138, 122, 196], [232, 134, 92], [255, 186, 56]] };
/// Close up: dead cells, from the end of a trail to its start. The next index is a cell that has just died.
pub const TRAIL: Ramp = Ramp { first: 213, last: 252, stops: &[[4, 2, 9], [24, 9, 36], [52, 14, 52], [92, 20, 52]] };
pub const DIED: u8 = TRAIL.last + 1;
/// Close up: a newborn cell of a blinker or the like, and any other newborn cell.
pub const BLINKING: u8 = 254;
pub const NEWBORN: u8 = 255;

impl Ramp {
    /// The index for a strength from 0 to 255.
    #[inline]
    pub fn at(&self, strength: u8) -> u8 {
        self.first + ((u16::from(strength) * u16::from(self.last - self.first + 1)) >> 8) as u8
    }

    #[inline]
    pub fn has(&self, index: u8) -> bool {
        (self.first..=self.last).contains(&index)
    }

    fn colour(&self, index: u8) -> Colour {
        let place = f32::from(index - self.first) / f32::from(self.last - self.first) * (self.stops.len() - 1) as f32;
        let stop = (place as usize).min(self.stops.len() - 2);
        blend(self.stops[stop], self.stops[stop + 1], place - stop as f32)
    }
}

pub fn colours() -> Palette {
    let [.., outside, grid] = Theme::Activity.plain_colours();
    std::array::from_fn(|index| match index as u8 {
        OUTSIDE => outside,
        GRID => grid,
        DIED => [146, 32, 40],
        BLINKING => [124, 176, 236],
        NEWBORN => [255; 3],
        index => [ASH, HEAT, LIVE, TRAIL].iter().find(|ramp| ramp.has(index)).map_or([0; 3], |ramp| ramp.colour(index)),
    })
}

/// What the colours mean, close up or from afar: each meaning with a few of its indices.
pub fn legend(is_close: bool) -> Vec<(&'static str, Vec<u8>)> {
    let some = |ramp: &Ramp, strengths: &[u8]| strengths.iter().map(|&strength| ramp.at(strength)).collect();
    if !is_close {
        return vec![("settled", some(&ASH, &[90, 130, 170])), ("changing", some(&HEAT, &[110, 150, 190, 220, 255]))];
    }
    let (young, old) = (vec![LIVE.last, LIVE.at(170)], vec![LIVE.at(60), LIVE.first]);
    vec![("born", vec![NEWBORN]), ("young", young), ("old", old), ("died", vec![DIED, TRAIL.last, TRAIL.at(170)])]
}
