//! Catagolue's name for a periodic pattern, such as `xq4_153`.

use super::cells::{self, Cell};
use super::small_rule::{Cycle, SmallRule, Turn};

/// Catagolue spells out no phase whose box, with a rim of one cell, is larger than this, and no longer code.
const MOST_AREA: u64 = 40_000;
const MOST_LENGTH: usize = 1280;

/// The shortest spelling over all phases and orientations, and of those the first in ASCII order. A pattern that is too
/// large gets `ov_` and only its kind.
pub fn of(rule: &SmallRule, cells: &[Cell], cycle: Cycle) -> String {
    let kind = match cycle {
        Cycle { period, .. } if cycle.moves() => format!("q{period}"),
        Cycle { period: 1, .. } => format!("s{}", cells.len()),
        Cycle { period, .. } => format!("p{period}"),
    };
    let is_spelled = |(phase, age): &(Vec<Cell>, u64)| {
        let is_even = (age + u64::from(rule.starts_odd)).is_multiple_of(rule.beat());
        is_even && cells::bounds(phase).grown(1).cells() <= MOST_AREA.into() && phase.len() <= 5 * MOST_LENGTH
    };
    let phases = rule.generations(cells.to_vec()).zip(0..cycle.period).filter(is_spelled);
    let spellings = phases.flat_map(|(phase, _)| rule.turns.iter().map(move |&turn| spelling(&phase, turn)));
    let best = spellings.min_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    best.filter(|best| best.len() <= MOST_LENGTH).map_or(format!("ov_{kind}"), |best| format!("x{kind}_{best}"))
}

/// Strips of five rows, with a `z` between them. Each column of a strip is a digit in base 32, whose low bit is on top.
fn spelling(cells: &[Cell], turn: Turn) -> String {
    let turned = cells::sorted(cells.iter().map(|cell| turn.apply(cell.point()).into()));
    let corner = cells::bounds(&turned).origin();
    let places = turned.iter().map(|cell| cell.point() - corner);
    let mut bits: Vec<(i64, i64, u32)> = places.map(|at| (at.y / 5, at.x, 1 << (at.y % 5))).collect();
    bits.sort_unstable();
    let (mut text, mut strip, mut x) = (String::new(), 0, 0);
    for column in bits.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        while strip < column[0].0 {
            text.push('z');
            (strip, x) = (strip + 1, 0);
        }
        push_empty_columns(&mut text, (column[0].1 - x) as u32);
        text.extend(char::from_digit(column.iter().map(|bit| bit.2).sum(), 32));
        x = column[0].1 + 1;
    }
    text
}

fn push_empty_columns(text: &mut String, mut count: u32) {
    while count >= 4 {
        let run = count.min(39);
        text.push('y');
        text.extend(char::from_digit(run - 4, 36));
        count -= run;
    }
    text.push_str(["", "0", "w", "x"][count as usize]);
}
