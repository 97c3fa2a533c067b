//! Keeps the near end's picture in step with the far end's, in few bytes.
//!
//! A frame goes as its difference from the one before, if that is mostly blank. On a slow link a whole frame takes too
//! long to answer a click, so the part round an edit goes ahead of it, as a patch.

use std::collections::VecDeque;
use std::mem::discriminant;

use crate::session::protocol::Frame;
use crate::world::{Coverage, Point, Raster, Rect};

fn planes(raster: &Raster) -> Vec<&[u8]> {
    match &raster.coverage {
        Coverage::Bytes(bytes) | Coverage::Embers(bytes) => vec![bytes],
        Coverage::States { shades, states } => vec![shades, states],
        Coverage::OnDevice(_) => Vec::new(),
    }
}

fn planes_mut(raster: &mut Raster) -> Vec<&mut [u8]> {
    match &mut raster.coverage {
        Coverage::Bytes(bytes) | Coverage::Embers(bytes) => vec![bytes],
        Coverage::States { shades, states } => vec![shades, states],
        Coverage::OnDevice(_) => Vec::new(),
    }
}

fn all_blocks(raster: &Raster) -> Rect {
    Rect::new(0, 0, raster.width.into(), raster.height.into())
}

/// Where the blocks of `part` are among those of `whole`, if they are of one kind, line up, and are not far apart.
fn place_in(whole: &Raster, part: &Raster) -> Option<Rect> {
    let is_alike = whole.level == part.level && discriminant(&whole.coverage) == discriminant(&part.coverage);
    let blocks = |from: i64, to: i64| {
        let cells = to.checked_sub(from).filter(|cells| is_alike && cells.trailing_zeros() >= whole.level)?;
        i32::try_from(cells >> whole.level).ok().map(i64::from)
    };
    let corner = Point::new(blocks(whole.origin.x, part.origin.x)?, blocks(whole.origin.y, part.origin.y)?);
    Some(all_blocks(part).moved(corner))
}

/// Calls `combine` with each row that the two have in common.
fn overlay(into: &mut Raster, from: &Raster, mut combine: impl FnMut(&mut [u8], &[u8])) {
    let Some(place) = place_in(into, from) else { return };
    let Some(shared) = place.intersection(all_blocks(into)) else { return };
    let (into_width, from_width, length) = (i64::from(into.width), i64::from(from.width), shared.width as usize);
    for (into, from) in planes_mut(into).into_iter().zip(planes(from)) {
        for y in shared.y..shared.bottom() {
            let (to, at) = (y * into_width + shared.x, (y - place.y) * from_width + shared.x - place.x);
            combine(&mut into[to as usize..][..length], &from[at as usize..][..length]);
        }
    }
}

fn xor(into: &mut Raster, from: &Raster) {
    overlay(into, from, |into, from| into.iter_mut().zip(from).for_each(|(into, from)| *into ^= from));
}

fn marked_blocks(raster: &Raster) -> usize {
    planes(raster).into_iter().map(|plane| plane.iter().filter(|&&byte| byte != 0).count()).sum()
}

/// The blocks that show an area, unless they are too many to hurry.
pub fn patch(raster: &Raster, area: Rect) -> Option<Raster> {
    const MOST_BLOCKS: u128 = 1 << 15;
    let block = |cell: Point| {
        Point::new((cell.x - raster.origin.x) >> raster.level, (cell.y - raster.origin.y) >> raster.level)
    };
    let corners = [area.origin(), Point::new(area.right() - 1, area.bottom() - 1)].map(|cell| Rect::cell(block(cell)));
    // What was drawn on a running board has spread a little.
    let blocks = corners[0].union(corners[1]).grown(8).intersection(all_blocks(raster))?;
    let blank = || vec![0; blocks.cells() as usize];
    let coverage = match raster.coverage {
        _ if blocks.cells() > MOST_BLOCKS => return None,
        Coverage::Bytes(_) => Coverage::Bytes(blank()),
        Coverage::Embers(_) => Coverage::Embers(blank()),
        Coverage::States { .. } => Coverage::States { shades: blank(), states: blank() },
        Coverage::OnDevice(_) => return None,
    };
    let mut patch = Raster::new(raster.origin, blocks, raster.level, coverage);
    overlay(&mut patch, raster, <[u8]>::copy_from_slice);
    Some(patch)
}

/// The far end's half.
#[derive(Default)]
pub struct Packer {
    last: Option<Raster>,
}

impl Packer {
    /// Makes the frame a difference if that is worth it, and says whether it did.
    pub fn pack(&mut self, frame: &mut Frame) -> bool {
        let last = std::mem::replace(&mut self.last, frame.raster.clone());
        let Some((raster, last)) = frame.raster.as_mut().zip(last) else { return false };
        let marked = marked_blocks(raster);
        xor(raster, &last);
        let is_worth_it = marked_blocks(raster) < marked / 4 * 3;
        if !is_worth_it {
            xor(raster, &last);
        }
        is_worth_it
    }
}

/// The near end's half.
#[derive(Default)]
pub struct Unpacker {
    /// The last whole frame, as the far end made it.
    last: Option<Frame>,
    /// Those that are newer than it, each with its number of commands done.
    patches: VecDeque<(Raster, u64)>,
}

impl Unpacker {
    const MOST_PATCHES: usize = 256;

    pub fn take_frame(&mut self, mut frame: Frame, is_difference: bool) {
        let last = self.last.as_ref().and_then(|last| last.raster.as_ref()).filter(|_| is_difference);
        frame.raster.as_mut().zip(last).into_iter().for_each(|(raster, last)| xor(raster, last));
        self.patches.retain(|(_, done)| *done > frame.commands_done);
        self.last = Some(frame);
    }

    pub fn take_patch(&mut self, patch: Raster, commands_done: u64) {
        self.patches.drain(..self.patches.len().saturating_sub(Self::MOST_PATCHES));
        self.patches.push_back((patch, commands_done));
    }

    /// The last frame with its patches.
    pub fn picture(&self) -> Option<Frame> {
        let mut frame = self.last.clone()?;
        for (patch, done) in &self.patches {
            // The echo of a stroke stays until a frame has done its command, so a patch that does not fit is not counted.
            let fits =
                |raster: &&mut Raster| place_in(raster, patch).is_some_and(|place| all_blocks(raster).encloses(place));
            let Some(raster) = frame.raster.as_mut().filter(fits) else { break };
            overlay(raster, patch, <[u8]>::copy_from_slice);
            frame.commands_done = frame.commands_done.max(*done);
        }
        Some(frame)
    }
}
