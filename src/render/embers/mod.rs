//! The activity theme: turns what is changing now, and what was seen before, into colours.
//!
//! The only memory is the last picture, at two bytes for each block in view. So a trail is made of the generations that
//! were shown, and a part of the board that comes into view starts without one.

mod close;
mod ember;
mod far;
mod glow;
mod hindsight;
pub mod palette;

use self::{ember::Ember, far::Exposure, hindsight::Hindsight};
use crate::world::{Activity, Coverage, Point, Raster, Share};

struct Shown {
    origin: Point,
    level: u32,
    size: [u32; 2],
    generation: u128,
    embers: Vec<Ember>,
}

impl Shown {
    /// The embers that were shown where the blocks of `activity` are now.
    fn moved_to(self, activity: &Activity) -> Vec<Ember> {
        let (size, shift) = ([activity.width, activity.height], activity.origin - self.origin);
        if (shift, activity.level, size) == (Point::default(), self.level, self.size) {
            return self.embers;
        }
        let [columns, rows] = [(0, shift.x), (1, shift.y)].map(|(axis, shift)| {
            let old_place = |block: u32| {
                let middle = i128::from(shift) + ((2 * i128::from(block) + 1) << activity.level >> 1);
                usize::try_from(middle >> self.level).ok().filter(|&place| place < self.size[axis] as usize)
            };
            (0..size[axis]).map(old_place).collect::<Vec<_>>()
        });
        let mut moved = vec![Ember::UNSEEN; activity.live.len()];
        for (new, row) in moved.chunks_mut(columns.len()).zip(rows) {
            let Some(old) = row.map(|row| &self.embers[row * self.size[0] as usize..]) else { continue };
            new.iter_mut().zip(&columns).for_each(|(new, column)| *new = column.map_or(Ember::UNSEEN, |x| old[x]));
        }
        if activity.level != self.level {
            // Warmth that was measured in blocks of another size is kept only as a trail. In a soup it would add to
            // the new, and the last view would show as a bright patch.
            let busy = moved.iter_mut().zip(&activity.changing).filter(|(_, share)| **share != Share::NONE);
            busy.for_each(|(ember, _)| ember.warmth = 0);
        }
        moved
    }
}

/// Colours one view after another.
#[derive(Default)]
pub struct Embers {
    shown: Option<Shown>,
    exposure: Option<Exposure>,
    hindsight: Hindsight,
}

impl Embers {
    /// For an engine that cannot look ahead. `raster` must be of two states, and on the host.
    pub fn paint_looking_back(&mut self, raster: Raster, generation: u128) -> Raster {
        let activity = self.hindsight.activity(raster, generation);
        self.paint(&activity, generation)
    }

    pub fn paint(&mut self, activity: &Activity, generation: u128) -> Raster {
        // Single cells and blocks of cells have colours that mean different things.
        let is_close = activity.level == 0;
        let shown = self.shown.take().filter(|shown| shown.generation <= generation && (shown.level == 0) == is_close);
        let elapsed = shown.as_ref().map_or(0, |shown| (generation - shown.generation).min(1 << 16) as u32);
        let mut embers =
            shown.map_or_else(|| vec![Ember::UNSEEN; activity.live.len()], |shown| shown.moved_to(activity));
        if is_close {
            close::colour(&mut embers, activity, elapsed);
        } else {
            // While the board runs, contrast changes gradually, or the picture would flicker.
            let (measured, last) = (Exposure::of(activity), self.exposure.filter(|_| elapsed > 0));
            let exposure = self.exposure.insert(last.map_or(measured, |last| last.towards(measured)));
            far::colour(&mut embers, activity, exposure, elapsed);
        }
        let Activity { origin, level, width, height, .. } = *activity;
        let colours = embers.iter().map(|ember| ember.colour).collect();
        self.shown = Some(Shown { origin, level, size: [width, height], generation, embers });
        Raster { origin, level, width, height, coverage: Coverage::Embers(colours) }
    }

    /// Forgets what was shown of an area, whose cells have been replaced.
    pub fn forget(&mut self, area: crate::world::Rect) {
        let Some(Shown { origin, level, size: [width, height], ref mut embers, .. }) = self.shown else { return };
        let shown = crate::world::Rect::new(origin.x, origin.y, u64::from(width) << level, u64::from(height) << level);
        let Some(blocks) = (crate::world::View { area, level, on_device: false }).blocks_on(shown) else { return };
        for row in embers.chunks_mut(width as usize).skip(blocks.y as usize).take(blocks.height as usize) {
            row[blocks.x as usize..blocks.right() as usize].fill(Ember::REDRAWN);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Rect;

    #[test]
    fn zooming_out_of_a_soup_leaves_no_mark_of_the_last_view() {
        let soup = |level: u32| {
            let share = |block: u32| Share::new(0.1 + (block * block % 97) as f32 / f32::from(200u16 << (level - 3)));
            let shares: Vec<Share> = (0..64 * 64).map(share).collect();
            Activity::new(Point::default(), Rect::new(0, 0, 64, 64), level, [shares.clone(), shares])
        };
        let mut zoomed = Embers::default();
        zoomed.paint(&soup(3), 9);
        let [after_zoom, fresh] = [zoomed, Embers::default()].map(|mut embers| embers.paint(&soup(4), 9).coverage);
        assert!(matches!((after_zoom, fresh), (Coverage::Embers(one), Coverage::Embers(other)) if one == other));
    }
}
