//! Colours for blocks of cells: a glow where cells are changing, over ash that is shaded by its density.

use super::ember::Ember;
use super::glow::{Haze, blurred};
use super::palette::{self, ASH, HEAT};
use crate::render::colours::DEAD;
use crate::world::{Activity, Share};

/// How much a share's number grows when its fraction doubles.
const OCTAVE: f32 = (1 << (23 - Share::DROPPED_BITS)) as f32;

/// The shares that lie at the dim and the bright end of a ramp, as their numbers.
type Range = [f32; 2];

/// The contrast that suits a view. A soup's blocks differ less and less as they get larger, and its ash is thin, so a
/// fixed scale would make either a flat square.
#[derive(Clone, Copy)]
pub struct Exposure {
    live: Range,
    changing: Range,
    /// From 0 for a view full of cells, to 1 for a few specks, which need brighter colours to be seen.
    emptiness: f32,
}

/// The range that holds nearly all the shares that are more than none, and how many of those there are.
fn usual_range(shares: impl Iterator<Item = Share>) -> (Range, u32) {
    let mut counts = vec![0u32; usize::from(Share::ALL.0) + 1];
    shares.filter(|&share| share != Share::NONE).for_each(|share| counts[usize::from(share.min(Share::ALL).0)] += 1);
    let total: u32 = counts.iter().sum();
    let share_at = |part: f32| {
        let mut passed = 0;
        let is_reached = |count: &u32| {
            passed += count;
            passed as f32 > part * total as f32
        };
        counts.iter().position(is_reached).unwrap_or(Share::ALL.0.into()) as f32
    };
    ([share_at(0.02), share_at(0.99)], total)
}

fn blend(from: f32, to: f32, part: f32) -> f32 {
    from + (to - from) * part
}

/// A table from each share's number to a byte, which is `strength` of that number times 255. No cells give 0.
fn table(strength: impl Fn(f32) -> f32) -> Vec<u8> {
    (0..=Share::ALL.0)
        .map(|share| if share == 0 { 0 } else { (strength(share.into()) * 255.0).max(1.0) as u8 })
        .collect()
}

impl Exposure {
    pub fn of(activity: &Activity) -> Self {
        let settled = activity.live.iter().zip(&activity.changing).filter(|(_, changing)| **changing == Share::NONE);
        let (live, settled) = usual_range(settled.map(|(&live, _)| live));
        let (changing, busy) = usual_range(activity.changing.iter().copied());
        let full = (settled + busy).max(1) as f32 / activity.live.len() as f32;
        Self { live, changing, emptiness: ((0.9 / full).log2() / 4.5).clamp(0.0, 1.0) }
    }

    /// The next exposure on the way to `goal`. One that is far off, as when the first cells settle, is taken at once.
    pub fn towards(self, goal: Self) -> Self {
        const PART: f32 = 0.3;
        let range = |from: Range, to: Range| {
            [0, 1].map(|end| {
                blend(from[end], to[end], if (to[end] - from[end]).abs() > 2.0 * OCTAVE { 1.0 } else { PART })
            })
        };
        let emptiness = blend(self.emptiness, goal.emptiness, PART);
        Self { live: range(self.live, goal.live), changing: range(self.changing, goal.changing), emptiness }
    }

    fn ash(&self) -> Vec<u8> {
        let [low, high] = self.live;
        let (dim, bright) = (blend(0.12, 0.7, self.emptiness), blend(0.58, 1.0, self.emptiness));
        let span = (high - low).clamp(OCTAVE / 8.0, 6.0 * OCTAVE);
        // Ash that is all alike gets the middle of the ramp.
        let middle = ((low + high) / 2.0).max(high - span / 2.0);
        table(|share| blend(dim, bright, (0.5 + (share - middle) / span).clamp(0.0, 1.0).powi(2)))
    }

    /// The brightest blocks get dimmer as fewer of their cells change, so a board is seen to cool.
    fn heat(&self) -> Vec<u8> {
        let [low, high] = self.changing;
        let octaves_below_soup = (f32::from(Share::new(0.5).0) - high) / OCTAVE;
        let bright = blend((0.98 - 0.06 * octaves_below_soup).clamp(0.62, 0.98), 0.95, self.emptiness.powi(3));
        let span = (high - low).clamp(OCTAVE / 4.0, 6.0 * OCTAVE);
        let dim = blend((bright - 0.45 - 0.1 * span / OCTAVE).max(0.2), 0.6, self.emptiness.powi(3));
        table(|share| match (share - high) / span {
            // What stands out from the rest, such as a patch of fresh soup, goes on getting brighter.
            0.0.. => bright + 0.15 * (share - high) / OCTAVE,
            below => blend(dim, bright, (1.0 + below).max(0.0).powf(1.5)),
        })
    }
}

/// The part of its warmth that a block keeps, out of 256. A glider takes longer to cross a larger block, so that cools
/// more slowly; and however many generations pass, some glow lasts for a few pictures.
fn kept_warmth(level: u32, elapsed: u32) -> u16 {
    let half_life = (10 << level.min(2)) as f32;
    (256.0 * (-(elapsed as f32) / half_life).exp2().max(0.7)) as u16
}

/// `elapsed` is the generations since `embers` were shown.
pub fn colour(embers: &mut [Ember], activity: &Activity, exposure: &Exposure, elapsed: u32) {
    let look_up = |table: &[u8], share: Share| table[usize::from(share.min(Share::ALL).0)];
    let (ash, heat, kept) = (exposure.ash(), exposure.heat(), kept_warmth(activity.level, elapsed));
    let mut warmths: Vec<u8> = activity.changing.iter().map(|&share| look_up(&heat, share)).collect();
    for (ember, warmth) in embers.iter_mut().zip(&mut warmths) {
        *warmth = (*warmth).max(((u16::from(ember.warmth) * kept) >> 8) as u8);
        ember.warmth = *warmth;
    }
    let width = activity.width as usize;
    let (glow, haze) = (blurred(&blurred(&warmths, width), width), Haze::of(&warmths, width));
    // Where a soup is a little busier than elsewhere it is drawn a good deal brighter, or from afar it would be flat.
    let contrast = 0.085 / haze.deviation.max(1.0);
    let lightness =
        palette::colours().map(|[red, green, blue]| 3 * u16::from(red) + 6 * u16::from(green) + u16::from(blue));
    let (mut hazes, mut lit) = (vec![0.0; width], vec![0u8; width]);
    for (y, (embers, live)) in embers.chunks_mut(width).zip(activity.live.chunks(width)).enumerate() {
        haze.fill_row(y, &mut hazes);
        for (((lit, &own), &glow), &wide) in
            lit.iter_mut().zip(&warmths[y * width..]).zip(&glow[y * width..]).zip(&hazes)
        {
            // A block lights the cooler ones round it, and is dimmed only a little by them.
            let (own, glow) = (f32::from(own), f32::from(glow));
            let near = blend(own, glow, if glow > own { 0.75 } else { 0.15 });
            *lit = (near * (1.0 + ((wide - haze.mean) * contrast).clamp(-0.35, 0.2))).max(0.6 * wide) as u8;
            // A lone glider is a tiny part of its block, but in the dark it must still be seen.
            *lit = (*lit).max((2.5 * own).min(140.0 - 2.0 * wide) as u8);
        }
        for ((ember, &live), &lit) in embers.iter_mut().zip(live).zip(&lit) {
            let hot = if lit < 8 { DEAD } else { HEAT.at(lit) };
            let cold = if live == Share::NONE { DEAD } else { ASH.at(look_up(&ash, live)) };
            let is_busy = ember.warmth > 40 && lit > 80 || lightness[usize::from(hot)] > lightness[usize::from(cold)];
            ember.colour = if is_busy { hot } else { cold };
        }
    }
}
