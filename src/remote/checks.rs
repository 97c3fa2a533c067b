//! Holds what has been decoded to the limits that the rest of the program takes for granted.
//!
//! Numbers that an honest end cannot send are refused. Text is made fit to show instead.

use crate::analysis::census::Kind;
use crate::analysis::compare::Findings;
use crate::render::{Aim, Camera, Flight, Follow};
use crate::session::protocol::{Command, Event, Found, Frame, Held, Look, Motion, Source, Speed, Status, TakenCensus};
use crate::text::tamed;
use crate::world::{Bitmap, COORDINATE_LIMIT, Coverage, Edit, Line, Paint, Point, Raster, Rect, Soup};

/// About the furthest that a stroke reaches past the last cell.
const MOST_BRUSH: u64 = Command::MOST_BRUSH;
const MOST_PIXELS: u64 = 1 << 26;

fn is_cell(point: Point) -> bool {
    [point.x, point.y].iter().all(|at| at.unsigned_abs() <= COORDINATE_LIMIT as u64 + 2 * MOST_BRUSH)
}

fn is_offset(point: Point) -> bool {
    [point.x, point.y].iter().all(|at| at.unsigned_abs() <= 4 * COORDINATE_LIMIT as u64)
}

fn is_area(Rect { x, y, width, height }: Rect) -> bool {
    let end = x.checked_add_unsigned(width).zip(y.checked_add_unsigned(height));
    width > 0 && height > 0 && is_cell(Point::new(x, y)) && end.is_some_and(|(x, y)| is_cell(Point::new(x, y)))
}

fn is_screen([width, height]: [u32; 2]) -> bool {
    width.max(height) <= 1 << 15 && u64::from(width) * u64::from(height) <= MOST_PIXELS
}

fn is_camera(camera: Camera) -> bool {
    camera.is_sound() && is_screen(camera.size)
}

fn is_flight(Flight { area, period, shift, .. }: Flight) -> bool {
    is_area(area) && period > 0 && shift.x.unsigned_abs().max(shift.y.unsigned_abs()) <= 1 << 26
}

fn is_look(look: Look) -> bool {
    let is_aim = match look.aim {
        Aim::Fixed(camera) => is_camera(camera),
        Aim::Following(Follow::Pattern { closeness }, _) => (1e-3..1e3).contains(&closeness),
        Aim::Following(Follow::Ship { flight, scale }, _) => is_flight(flight) && (1e-30..1e3).contains(&scale),
    };
    let is_view = is_aim && is_screen(look.size()) && !look.on_device;
    is_view && look.counted.is_none_or(is_area) && look.inspected.is_none_or(is_cell)
}

fn is_soup(soup: Option<Soup>) -> bool {
    soup.is_none_or(|soup| soup.density.is_sound())
}

fn is_edit(edit: &Edit) -> bool {
    is_area(edit.area)
        && match edit.paint {
            Paint::Fill(_) | Paint::Invert | Paint::Toggle(_) => true,
            Paint::Soup(soup) => is_soup(Some(soup)),
            Paint::Add(_) => false,
        }
}

/// Whether the far end may carry it out.
pub fn command(command: &Command) -> bool {
    use Command::*;
    match command {
        Look(look) => is_look(*look),
        SetSpeed(speed) => speed.is_offered(),
        Edit(edits) | EditMore(edits) => edits.len() <= Command::MOST_EDITS && edits.iter().all(is_edit),
        &Drag(Line { from, to, size }, _) => is_cell(from) && is_cell(to) && (1..=MOST_BRUSH).contains(&size),
        Restart(soup) => is_soup(*soup),
        Reshape(topology) | ReshapeAndCut(topology) => topology.is_sound(),
        Move { area, motion: Motion::Shift(by), .. } => is_area(*area) && is_offset(*by),
        Move { area, .. } | Copy(area) | Cut(area) | Shrink(area) | AdvanceInside(area) | AdvanceOutside(area) => {
            is_area(*area)
        }
        Identify(area) | TakeCensus(area) | FindCourse(area) => area.is_none_or(is_area),
        Stamp(offset, _) => is_offset(*offset),
        Open(Source::Fresh(topology, soup)) | OpenInZip(Source::Fresh(topology, soup), _) => {
            topology.is_sound() && is_soup(*soup)
        }
        SavePicture(_, scene) => is_camera(scene.camera) && !scene.camera.size.contains(&0),
        // The near end does these itself.
        Record(_) | List(_) | Preview(_) => false,
        Run(_) | Advance(_) | Seek(_) | Cancel | Quit | SetRule(_) | UseRule(_) | CheckRule(_) | SetEngine(_) => true,
        SelectAll | Paste(_) | Pick(_) | PickFile(_) | TransformHeld(_) | AdvanceHeld | DropHeld => true,
        Open(_) | OpenInZip(..) | RestoreAutosave(_) | Save(_) | StopRecording | Browse { .. } | Share(_) => true,
        Compare(_) | StopComparing | Nothing => true,
    }
}

/// `most` is the largest width and height.
pub fn raster(raster: &Raster, most: [u32; 2]) -> bool {
    let blocks = raster.width as usize * raster.height as usize;
    let has_every_block = match &raster.coverage {
        Coverage::Bytes(bytes) | Coverage::Embers(bytes) => bytes.len() == blocks,
        Coverage::States { shades, states } => shades.len() == blocks && states.len() == blocks,
        Coverage::OnDevice(_) => false,
    };
    let fits = (1..=most[0]).contains(&raster.width) && (1..=most[1]).contains(&raster.height);
    has_every_block && fits && raster.level <= 60 && is_offset(raster.origin)
}

pub fn frame(frame: &Frame, most: [u32; 2]) -> bool {
    frame.raster.as_ref().is_none_or(|own| raster(own, most))
        && is_area(frame.view.area)
        && frame.view.level <= 60
        && frame.followed.is_none_or(is_camera)
}

pub fn status(status: &mut Status) -> bool {
    status.name.iter_mut().chain([&mut status.device]).for_each(tame);
    let (first, last) = status.timeline;
    status.timeline = (first.min(status.generation), last.max(status.generation));
    status.topology.is_sound()
        && status.bounds.is_none_or(is_area)
        && status.inspected.is_none_or(|fate| is_cell(fate.cell))
        && status.counted.is_none_or(|(area, _)| is_area(area))
        && status.step <= Speed::LAST_STEP
}

fn is_picture(bitmap: &Bitmap) -> bool {
    is_area(bitmap.area()) && bitmap.area().width.max(bitmap.area().height) <= Held::MOST_SIDE
}

fn census(census: &mut TakenCensus) -> bool {
    let is_kind = |kind: &mut Kind| {
        tame(&mut kind.apgcode);
        kind.picture.as_ref().is_none_or(is_picture)
            && kind.examples.iter().all(|&(cell, bounds)| is_cell(cell) && is_area(bounds))
    };
    census.objects.kinds.iter_mut().all(is_kind)
        && census.objects.kinds.iter().try_fold(0u128, |sum, kind| sum.checked_add(kind.count)).is_some()
        && census.objects.unsettled_at.is_none_or(is_cell)
        && census.area.is_none_or(is_area)
}

fn findings(Findings { measurements, gaps, failure }: &mut Findings) -> bool {
    measurements.iter_mut().map(|(_, it)| &mut it.device).chain(gaps.iter_mut()).chain(failure).for_each(tame);
    measurements.len().max(gaps.len()) <= 1000
        && measurements.iter().all(|(_, it)| it.width > 0 && (1e-3..1e30).contains(&it.cells_per_second))
}

fn tame(text: &mut String) {
    *text = tamed(text);
}

/// Whether the window may be given it.
pub fn event(event: &mut Event) -> bool {
    use Event::*;
    match event {
        Status(own) => return status(own),
        Minimap(map) => {
            let longest = map.view.area.width.max(map.view.area.height);
            return frame(map, [512; 2]) && longest >> map.view.level < 512;
        }
        Populations(graph) => return graph.len() <= 1 << 16,
        Comparison(standing) => return (0.0..=1.0).contains(&standing.done) && findings(&mut standing.findings),
        Census(taken) => return census(taken),
        WouldCutOff(topology, _) => return topology.is_sound(),
        Held(held) => {
            return is_area(held.bounds) && is_cell(held.anchor) && held.picture.as_ref().is_none_or(is_picture);
        }
        Selected(area) | Loaded(area) => return area.is_none_or(is_area),
        Moved(area) => return is_area(*area),
        MovedAgain(from, to) => return is_area(*from) && is_area(*to),
        Course(flight) => return flight.is_none_or(is_flight),
        // The first three travel in another form. The rest speak for the near end, or of its files.
        Frame(_) | Copied(_) | CannotStart(_) | Listing(..) | Preview(..) | Connection(_) | Reconnected(_) => {
            return false;
        }

        Busy(label, fraction) => {
            tame(label);
            *fraction = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) };
        }
        Notice(text) => tame(text),
        Failed(report) | Browsed(_, Err(report)) | RuleChecked(_, Some(report)) => report.tame(),
        Browsed(_, Ok(browsed)) => {
            tame(&mut browsed.path);
            if let Found::Folder(names) = &mut browsed.found {
                names.retain(|name| tamed(name) == *name);
            }
        }
        // A path goes back as it came, so it is not changed.
        WhichInZip(_, paths) => return paths.len() <= 1 << 16 && paths.iter().all(|path| path.len() <= 1 << 16),
        RuleChecked(_, None) | FoundAutosave | TooLargeToShare | ShipLost | FileUsed(_) => {}
    }
    true
}
