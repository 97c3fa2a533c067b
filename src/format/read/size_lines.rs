//! The numbers that course files put above a picture or a grid: its rows and columns, in either order.

use super::{Reading, grid, lines::Line, picture, reading::ambiguous};
use crate::error::Result;

/// Rows, columns, and perhaps how many generations to run.
const MOST_NUMBERS: usize = 3;

fn numbers(lines: &[&Line]) -> Option<Vec<u64>> {
    let words = lines.iter().flat_map(|line| line.text.split([' ', '\t', ',', ';', 'x', '×']));
    let words = words.filter(|word| !word.is_empty()).take(MOST_NUMBERS + 1);
    let numbers: Vec<u64> =
        words.map(|word| word.parse().ok().filter(|_| !word.starts_with('0'))).collect::<Option<_>>()?;
    let all_have_one = lines.iter().all(|line| line.text.contains(|c: char| c.is_ascii_digit()));
    (all_have_one && numbers.len() <= MOST_NUMBERS).then_some(numbers)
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
    let mut candidates: Vec<(usize, Vec<u64>)> = (1..body.len().min(MOST_NUMBERS + 1))
        .rev()
        .filter_map(|count| Some((count, numbers(&body[..count])?)))
        .collect();
    if reading == Some(Reading::Grid { is_sized: false }) || candidates.is_empty() {
        return Ok((0, Vec::new()));
    }
    if picture::is_row(&body[candidates[0].0].text) {
        return Ok(candidates.remove(0));
    }
    // Above a grid, a 10 or a 101 could be a row, unless it gives the width of the rows below.
    let width = |index: usize| grid::width(&body[index].text);
    let is_forced = reading == Some(Reading::Grid { is_sized: true });
    candidates
        .retain(|&(count, _)| width(count).is_some() && (is_forced || (0..count).any(|at| width(at) != width(count))));
    let size = |count: usize| (width(count).unwrap_or(0), (body.len() - count) as u64);
    let exact = candidates.iter().find(|(count, numbers)| numbers.len() == 2 && agree(numbers, size(*count)));
    let wide = candidates.iter().find(|(count, numbers)| numbers.contains(&size(*count).0));
    let high = candidates.iter().find(|(count, numbers)| numbers[..] == [size(*count).1]);
    let square = high.filter(|_| {
        candidates.last() == high && candidates.last().is_some_and(|(count, _)| size(*count).0 == size(*count).1)
    });
    match exact.or(square).or(wide).or(high).or(candidates.first().filter(|_| is_forced)) {
        Some(found) => Ok(found.clone()),
        None if candidates
            .iter()
            .any(|&(count, _)| grid::is_bare(&body[0].text) && !grid::is_bare(&body[count].text)) =>
        {
            Err(ambiguous(body[0].place(), [("a row of cells", "grid"), ("the grid's size", "sized-grid")]))
        }
        None => Ok((0, Vec::new())),
    }
}
