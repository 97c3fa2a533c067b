//! The numbers that files from programming courses put above a picture or grid: rows and columns, in either order.

use super::Reading;
use super::classify::{grid_width, is_digit_row, is_picture_row};
use super::line::Line;
use super::options::ambiguous;
use crate::error::Result;

/// Rows, columns, and perhaps how many generations to run.
const MOST_NUMBERS: usize = 3;

/// Whether some numbers suit a grid of this width and height.
type Fit = fn(&[u64], u64, u64) -> bool;

fn numbers(lines: &[&Line]) -> Option<Vec<u64>> {
    let words = lines.iter().flat_map(|line| line.text.split([' ', '\t', ',', ';', 'x', '×']));
    let words = words.filter(|word| !word.is_empty()).take(MOST_NUMBERS + 1);
    let numbers: Vec<u64> =
        words.map(|word| word.parse().ok().filter(|_| !word.starts_with('0'))).collect::<Option<_>>()?;
    let all_have_one = lines.iter().all(|line| line.text.contains(|c: char| c.is_ascii_digit()));
    // Numbers that are all 1 are live cells, not a size.
    (all_have_one && numbers.len() <= MOST_NUMBERS && numbers.iter().any(|&number| number > 1)).then_some(numbers)
}

/// Whether `numbers` give this size. One number may stand for either side.
pub fn agree(numbers: &[u64], (width, height): (u64, u64)) -> bool {
    match *numbers {
        [side] => side == width || side == height,
        [one, other] => [one, other] == [width, height] || [other, one] == [width, height],
        _ => false,
    }
}

/// How many of the lines that may hold cells give a size instead, and their numbers.
pub fn find(body: &[&Line], reading: Option<Reading>) -> Result<(usize, Vec<u64>)> {
    let counts = (1..body.len().min(MOST_NUMBERS + 1)).rev();
    let mut candidates: Vec<_> = counts.filter_map(|count| Some((count, numbers(&body[..count])?))).collect();
    if reading == Some(Reading::Grid { is_sized: false }) || candidates.is_empty() {
        return Ok((0, Vec::new()));
    }
    if is_picture_row(&body[candidates[0].0].text) {
        return Ok(candidates.remove(0));
    }
    // Above a grid, a 10 or a 101 could be a row, unless it gives the width of the rows below.
    let width = |index: usize| grid_width(&body[index].text);
    let is_forced = reading == Some(Reading::Grid { is_sized: true });
    candidates
        .retain(|&(count, _)| width(count).is_some() && (is_forced || (0..count).any(|at| width(at) != width(count))));
    // The closest fit to the rows below wins: both sides, a square's side, the width, and then the height.
    let fits: [Fit; 4] = [
        |numbers, width, height| numbers.len() == 2 && agree(numbers, (width, height)),
        |numbers, width, height| numbers == [width] && width == height,
        |numbers, width, _| numbers.contains(&width),
        |numbers, _, height| numbers == [height],
    ];
    let best = fits.iter().find_map(|fits| {
        let height = |count: usize| (body.len() - count) as u64;
        candidates.iter().find(|&&(count, ref numbers)| fits(numbers, width(count).unwrap_or(0), height(count)))
    });
    if let Some(found) = best.or(candidates.first().filter(|_| is_forced)) {
        return Ok(found.clone());
    }
    if is_digit_row(&body[0].text) && candidates.iter().any(|&(count, _)| !is_digit_row(&body[count].text)) {
        return Err(ambiguous(body[0].place(), [("a row of cells", "grid"), ("the grid's size", "sized-grid")]));
    }
    Ok((0, Vec::new()))
}
