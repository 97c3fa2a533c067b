//! Which cells are on the screen. Positions on the screen are physical pixels from the top-left of the board's area.

use serde::{Deserialize, Serialize};

use crate::world::{COORDINATE_LIMIT, Point, Rect, View};

/// The position is a whole cell plus a fraction, so it stays exact 2^60 cells from the origin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// The cell at the middle of the screen.
    cell: Point,
    /// Where in that cell the middle of the screen is, from 0 to 1.
    fraction: [f64; 2],
    /// Pixels for a cell's side.
    scale: f64,
    /// The screen, in pixels.
    pub size: [u32; 2],
}

impl Camera {
    const MAX_SCALE: f64 = 256.0;
    /// At this scale any screen spans at most 2^62 cells or so, and all the plane fits on a small one.
    const MIN_SCALE: f64 = 1.0 / (1u64 << 53) as f64;

    pub fn new(size: [u32; 2], scale: f64) -> Self {
        Self { cell: Point::default(), fraction: [0.0; 2], scale, size }
    }

    /// A camera whose screen is just large enough for `area`, and shares its top-left corner.
    pub fn framing(area: Rect, scale: f64) -> Self {
        let size = [area.width, area.height].map(|side| (side as f64 * scale).ceil() as u32);
        let mut camera = Self { cell: area.origin(), ..Self::new(size, scale) };
        camera.pan(size.map(|side| f64::from(side) / -2.0));
        camera
    }

    /// A camera with the middle of `area` at the middle of its screen.
    pub fn centred(area: Rect, size: [u32; 2], scale: f64) -> Self {
        let fraction = [area.width, area.height].map(|side| (side % 2) as f64 / 2.0);
        Self { cell: area.middle(), fraction, ..Self::new(size, scale.clamp(Self::MIN_SCALE, Self::MAX_SCALE)) }
    }

    /// The scale at which `area` just fits a screen.
    pub fn scale_to_fit(area: Rect, size: [u32; 2]) -> f64 {
        (f64::from(size[0]) / area.width as f64).min(f64::from(size[1]) / area.height as f64)
    }

    /// The camera that is `part` of the way to `goal`, from 0 to 1. It zooms at an even rate, and a cell that is at the
    /// same pixel in both stays there.
    pub fn towards(self, goal: Self, part: f64) -> Self {
        // Distances are taken from the closer of the two, where an error would show most.
        let (close, far, part) = if self.scale >= goal.scale { (self, goal, part) } else { (goal, self, 1.0 - part) };
        let ratio = close.scale / far.scale;
        let moved = if ratio < 1.001 { part } else { (ratio.powf(part) - 1.0) / (ratio - 1.0) };
        let cells = [far.cell.x - close.cell.x, far.cell.y - close.cell.y];
        let mut between = Self { scale: close.scale / ratio.powf(part), size: goal.size, ..close };
        let distance = |axis: usize| cells[axis] as f64 + far.fraction[axis] - close.fraction[axis];
        between.pan([0, 1].map(|axis| -distance(axis) * moved * between.scale));
        between
    }

    /// The same middle, `factor` times as close.
    pub fn scaled(self, factor: f64) -> Self {
        Self { scale: (self.scale * factor).clamp(Self::MIN_SCALE, Self::MAX_SCALE), ..self }
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The distance in cells from the top-left corner of `self.cell` to a pixel.
    fn offset(&self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.fraction[axis] + (pixel[axis] - f64::from(self.size[axis]) / 2.0) / self.scale)
    }

    /// Pixels beyond the edge of the plane give the last cell.
    pub fn cell_at(&self, pixel: [f64; 2]) -> Point {
        let [x, y] = self.offset(pixel).map(|offset| offset.floor() as i64);
        let limited =
            |cell: i64, offset: i64| cell.saturating_add(offset).clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT - 1);
        Point::new(limited(self.cell.x, x), limited(self.cell.y, y))
    }

    /// Where a cell's top-left corner is.
    pub fn pixel_of(&self, cell: Point) -> [f64; 2] {
        let cells = [cell.x - self.cell.x, cell.y - self.cell.y];
        [0, 1].map(|axis| (cells[axis] as f64 - self.fraction[axis]) * self.scale + f64::from(self.size[axis]) / 2.0)
    }

    /// Left, top, right and bottom.
    pub fn pixels_of(&self, area: Rect) -> [f64; 4] {
        bytemuck::cast([area.origin(), Point::new(area.right(), area.bottom())].map(|corner| self.pixel_of(corner)))
    }

    /// Moves the board by this many pixels.
    pub fn pan(&mut self, pixels: [f64; 2]) {
        let middle = [0, 1].map(|axis| f64::from(self.size[axis]) / 2.0 - pixels[axis]);
        (self.cell, self.fraction) = (self.cell_at(middle), self.offset(middle).map(|offset| offset - offset.floor()));
    }

    /// A raster's blocks are `2^level` cells wide. Each is at least a pixel wide, so that none is skipped in drawing.
    pub fn level(&self) -> u32 {
        (-self.scale.log2() - 1e-9).ceil().max(0.0) as u32
    }

    /// The cells on the screen, and one more all round, since a cell's fate depends on its neighbours.
    pub fn view(&self, on_device: bool) -> View {
        let corners = [[0.0; 2], self.size.map(f64::from)].map(|pixel| Rect::cell(self.cell_at(pixel)));
        View { area: corners[0].union(corners[1]).grown(1), level: self.level(), on_device }
    }
}

/// The moves that only a user in a window makes.
impl Camera {
    /// The position and the scale, as `from_text` reads them.
    pub fn to_text(self) -> String {
        let Self { cell: Point { x, y }, fraction: [right, down], scale, .. } = self;
        format!("{x} {y} {right} {down} {scale}")
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let [x, y, right, down, scale] = text.split(' ').collect::<Vec<_>>()[..] else { return None };
        let cell = Point::new(x.parse().ok()?, y.parse().ok()?);
        let fraction = [right.parse().ok()?, down.parse().ok()?];
        Some(Self { cell, fraction, ..Self::new([1, 1], scale.parse().ok()?) }).filter(Self::is_sound)
    }

    /// Whether its numbers are in range, for one that was read from outside.
    pub fn is_sound(&self) -> bool {
        [self.cell.x, self.cell.y].iter().all(|at| (-COORDINATE_LIMIT..=COORDINATE_LIMIT).contains(at))
            && self.fraction.iter().all(|part| (0.0..=1.0).contains(part))
            && (Self::MIN_SCALE..=Self::MAX_SCALE).contains(&self.scale)
    }

    /// The pixel at the middle of the screen.
    pub fn middle(&self) -> [f64; 2] {
        self.size.map(|side| f64::from(side) / 2.0)
    }

    /// Zooms about `pixel`, so that the cell under it stays put.
    pub fn zoom(&mut self, factor: f64, pixel: [f64; 2]) {
        let from_middle = [0, 1].map(|axis| pixel[axis] - f64::from(self.size[axis]) / 2.0);
        self.pan(from_middle.map(|distance| -distance));
        *self = self.scaled(factor);
        self.pan(from_middle);
    }

    pub fn look_at(&mut self, area: Rect) {
        *self = Self::centred(area, self.size, self.scale);
    }

    /// Shows all of `area`, with a small margin and cells of at most `largest` pixels.
    pub fn fit(&mut self, area: Rect, largest: f64) {
        let scale = Self::scale_to_fit(area, self.size) * 0.96;
        // Whole pixels keep small cells all the same size.
        *self = Self::centred(area, self.size, if scale >= 2.0 { scale.floor() } else { scale }.min(largest));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_cell_under_the_pointer_even_far_from_the_origin() {
        let mut camera = Camera::new([801, 600], 7.0);
        camera.look_at(Rect::new(1 << 59, -(1 << 59), 1, 1));
        let (pixel, cell) = ([123.5, 456.5], camera.cell_at([123.5, 456.5]));
        for factor in [0.37, 0.01, 0.5, 90.0, 3.3, 11.0] {
            camera.zoom(factor, pixel);
            assert_eq!(camera.cell_at(pixel), cell);
        }
        let [left, top, right, bottom] = camera.pixels_of(Rect::cell(cell));
        assert!((left..right).contains(&pixel[0]) && (top..bottom).contains(&pixel[1]));
    }

    #[test]
    fn a_raster_is_never_much_larger_than_the_screen() {
        let mut camera = Camera::new([800, 600], 256.0);
        for _ in 0..200 {
            camera.zoom(0.77, [0.0, 0.0]);
            let view = camera.view(false);
            assert!(view.area.width >> view.level <= 803 && view.area.height >> view.level <= 603, "{view:?}");
        }
    }
}
