//! The light that warm blocks cast on those round them.

/// Each value averaged with its neighbours, with weights of 1, 2 and 1 each way.
pub fn blurred(values: &[u8], width: usize) -> Vec<u8> {
    let (mut blurred, mut sums) = (vec![0; values.len()], vec![0u16; width + 2]);
    let row = |y: usize| &values[y.min(values.len() / width - 1) * width..][..width];
    for (y, out) in blurred.chunks_mut(width).enumerate() {
        let columns = row(y.saturating_sub(1)).iter().zip(row(y)).zip(row(y + 1));
        for (sum, ((&above, &own), &below)) in sums[1..].iter_mut().zip(columns) {
            *sum = u16::from(above) + 2 * u16::from(own) + u16::from(below);
        }
        (sums[0], sums[width + 1]) = (sums[1], sums[width]);
        for (out, ((left, own), right)) in out.iter_mut().zip(sums.iter().zip(&sums[1..]).zip(&sums[2..])) {
            *out = ((left + 2 * own + right) / 16) as u8;
        }
    }
    blurred
}

/// The side of the squares that a haze is measured in, in blocks.
const HAZE_SIDE: usize = 8;

/// The mean of the values over a wide neighbourhood.
pub struct Haze {
    /// One for each square, row by row.
    squares: Vec<u8>,
    width: usize,
    /// The mean of all the squares, and how far from it they usually are.
    pub mean: f32,
    pub deviation: f32,
}

impl Haze {
    pub fn of(values: &[u8], width: usize) -> Self {
        let mut squares = Vec::new();
        for rows in values.chunks(width * HAZE_SIDE) {
            let mut sums = vec![0u16; width];
            rows.chunks(width)
                .for_each(|row| sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += u16::from(value)));
            let mean =
                |sums: &[u16]| (usize::from(sums.iter().sum::<u16>()) / (sums.len() * (rows.len() / width))) as u8;
            squares.extend(sums.chunks(HAZE_SIDE).map(mean));
        }
        let width = width.div_ceil(HAZE_SIDE);
        let squares = blurred(&squares, width);
        let mean_of = |of: &dyn Fn(f32) -> f32| {
            squares.iter().map(|&square| of(square.into())).sum::<f32>() / squares.len() as f32
        };
        let mean = mean_of(&|square| square);
        let deviation = mean_of(&|square| (square - mean).abs());
        Self { squares, width, mean, deviation }
    }

    /// Fills a row of blocks with the haze, blended between the middles of the squares.
    pub fn fill_row(&self, y: usize, row: &mut [f32]) {
        let place = (y as f32 + 0.5) / HAZE_SIDE as f32 - 0.5;
        let squares =
            |y: f32| &self.squares[(y as usize * self.width).min(self.squares.len() - self.width)..][..self.width];
        let blend = |(&above, &below): (&u8, &u8)| {
            f32::from(above) + (f32::from(below) - f32::from(above)) * (place - place.floor())
        };
        let columns: Vec<f32> = squares(place).iter().zip(squares(place + 1.0)).map(blend).collect();
        let (start, rest) = row.split_at_mut(row.len().min(HAZE_SIDE / 2));
        start.fill(columns[0]);
        for (x, blocks) in rest.chunks_mut(HAZE_SIDE).enumerate() {
            let slope = (columns[(x + 1).min(self.width - 1)] - columns[x]) / HAZE_SIDE as f32;
            blocks
                .iter_mut()
                .zip(0u8..)
                .for_each(|(block, step)| *block = columns[x] + slope * (f32::from(step) + 0.5));
        }
    }
}
