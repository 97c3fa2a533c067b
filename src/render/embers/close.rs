//! Colours for single cells: by their age if they are live, and by how long ago they died if they are not.

use super::ember::Ember;
use super::palette::{BLINKING, DIED, LIVE, NEWBORN, TRAIL};
use crate::render::colours::DEAD;
use crate::world::{Activity, Share};

/// The warmth that a cell loses in a generation, unless it is changing.
const COOLING: u8 = 9;
/// A birth or death is part of a period-2 cycle if the cell's warmth has fallen below this.
const CALM: u8 = 255 - 4 * COOLING;
/// However many generations pass between two pictures, they fade by at most this many, so that trails stay visible.
const MOST_FADED: u32 = 4;

/// `elapsed` is the generations since `embers` were shown.
pub fn colour(embers: &mut [Ember], activity: &Activity, elapsed: u32) {
    let faded = elapsed.min(MOST_FADED) as u8;
    for (index, (ember, (&live, &changing))) in
        embers.iter_mut().zip(activity.live.iter().zip(&activity.changing)).enumerate()
    {
        let (is_live, is_changing) = (live != Share::NONE, changing != Share::NONE);
        let was_live = ember.colour >= BLINKING || LIVE.has(ember.colour);
        if [Ember::UNSEEN, Ember::REDRAWN].contains(ember) || faded == 0 && is_live != was_live {
            let restless = if *ember == Ember::REDRAWN { NEWBORN } else { LIVE.last };
            *ember = first_seen(activity, index, restless);
        } else if faded > 0 {
            let is_calm = ember.warmth < CALM && !is_changing;
            ember.warmth = if is_changing { 255 } else { ember.warmth.saturating_sub(COOLING * faded) };
            ember.colour = match (was_live, is_live) {
                (true, true) => LIVE.at(ember.warmth),
                (false, true) if is_calm => BLINKING,
                (false, true) => NEWBORN,
                (true, false) if !is_calm => DIED,
                (false, false) if ember.colour >= TRAIL.first + faded => ember.colour - faded,
                (_, false) => DEAD,
            };
        }
    }
}

/// With no past to go by, a live cell gets the colour `restless` if it or a neighbour is changing, and otherwise is old.
fn first_seen(activity: &Activity, index: usize, restless: u8) -> Ember {
    let width = activity.width as usize;
    if activity.live[index] == Share::NONE {
        return Ember { colour: DEAD, warmth: if activity.changing[index] == Share::NONE { 0 } else { 255 } };
    }
    let (x, y) = (index % width, index / width);
    let rows = y.saturating_sub(1)..(y + 2).min(activity.height as usize);
    let mut near = rows.flat_map(|y| &activity.changing[y * width..][x.saturating_sub(1)..(x + 2).min(width)]);
    if near.any(|&share| share != Share::NONE) {
        Ember { colour: restless, warmth: 255 }
    } else {
        Ember { colour: LIVE.first, warmth: 0 }
    }
}
