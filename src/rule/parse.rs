//! From a rule's text to its table.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine as _, alphabet};

use super::{CENTRE, Table, hensel, names, neighbourhood::Neighbourhood};
use crate::error::{Error, Result};
use crate::text::excerpt;

pub const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn table(text: &str) -> Result<Table> {
    let plain = names::without_markings(text.trim()).unwrap_or(text.trim());
    let compact: String = names::spelling(plain).unwrap_or(plain).split_whitespace().collect();
    let parsed = match compact.split_at_checked(3) {
        Some((prefix, digits)) if prefix.eq_ignore_ascii_case("map") => map(digits),
        _ => birth_and_survival(&compact.to_lowercase()),
    };
    parsed.map_err(|cause| {
        Error::input(format!("the rule \"{}\" {cause}", excerpt(text.trim())))
            .advise("write a two-state rule such as B3/S23, B2-a/S12, B2/S34H, HighLife or a MAP string")
    })
}

fn map(digits: &str) -> Result<Table, String> {
    let bytes = BASE64.decode(digits).unwrap_or_default();
    let neighbourhood = [Neighbourhood::MOORE, Neighbourhood::HEXAGONAL, Neighbourhood::VON_NEUMANN]
        .into_iter()
        .find(|neighbourhood| neighbourhood.map_bits() == bytes.len() * 8)
        .ok_or("is not a MAP string of 86, 22 or 6 base64 characters")?;
    Ok(Table::from_fn(|cells| {
        let index = neighbourhood.map_index(cells);
        bytes[index / 8] << (index % 8) & 0x80 != 0
    }))
}

/// Why the rule is refused, if it belongs to a family that we recognise but do not run.
fn unsupported(text: &str) -> Option<&'static str> {
    let after =
        |letter: char| text.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let parts: Vec<&str> = text.split(['/', '_']).collect();
    let states = |part: &str| part.trim_start_matches(['c', 'g']).trim_end_matches(['h', 'v']).parse::<u32>().is_ok();
    if after('r') || text.split(',').count() == 5 && text.split(',').all(|part| part.parse::<u32>().is_ok()) {
        Some("is a Larger than Life rule, and neighbourhoods beyond 3×3 are not supported")
    } else if parts.len() == 3 && states(parts[2]) || after('g') && text.contains('b') {
        Some("is a Generations rule, and rules with more than two states are not supported")
    } else if after('w') && text[1..].parse::<u8>().is_ok() {
        Some("is a one-dimensional Wolfram rule, which is not supported")
    } else if !(text.contains('/') || text.starts_with(['b', 's']) && text.contains(|c: char| c.is_ascii_digit())) {
        Some("is not a known name; rule tables, and rules with more than two states, are not supported")
    } else {
        None
    }
}

fn birth_and_survival(text: &str) -> Result<Table, String> {
    if text.is_empty() {
        return Err("is empty".into());
    }
    if text.contains(':') {
        return Err("names a grid, which belongs to the board and not to the rule".into());
    }
    let bare_counts = text.contains('_') && text.chars().all(|c| c.is_ascii_digit() || c == '_');
    let text = if bare_counts { &text.replace('_', "/") } else { text };
    if let Some(cause) = unsupported(text).filter(|_| !matches!(text, "bs" | "sb" | "b_s")) {
        return Err(cause.into());
    }
    let (body, neighbourhood) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(body), _) => (body, Neighbourhood::HEXAGONAL),
        (_, Some(body)) => (body, Neighbourhood::VON_NEUMANN),
        _ => (text, Neighbourhood::MOORE),
    };
    let second_letter = body.char_indices().skip(1).find(|(_, c)| matches!(c, 'b' | 's'));
    let at_second_letter = body.split_at(second_letter.map_or(body.len(), |(index, _)| index));
    let (first, second) = body.split_once(['/', '_', '\\', ',']).unwrap_or(at_second_letter);
    // Without letters, survival comes first.
    let (birth, survival) =
        if first.starts_with('b') || second.starts_with('s') { (first, second) } else { (second, first) };
    let birth = conditions(birth.strip_prefix('b').unwrap_or(birth), neighbourhood)?;
    let survival = conditions(survival.strip_prefix('s').unwrap_or(survival), neighbourhood)?;
    Ok(Table::from_fn(|cells| if cells & CENTRE == 0 { birth.get(cells) } else { survival.get(cells) }))
}

/// The neighbourhoods that one half of a rule, such as `2-a34q`, picks.
fn conditions(mut text: &str, neighbourhood: Neighbourhood) -> Result<Table, String> {
    let mut picked = Table::NEVER;
    while let Some(first) = text.chars().next() {
        let count = first.to_digit(10).ok_or_else(|| format!("has '{first}' where a neighbour count belongs"))?;
        if count > neighbourhood.size() {
            return Err(format!("counts {count} neighbours, and a cell has only {}", neighbourhood.size()));
        }
        let end = text[1..].find(|c: char| c.is_ascii_digit()).map_or(text.len(), |index| index + 1);
        let (except, letters) = text[1..end].strip_prefix('-').map_or((false, &text[1..end]), |rest| (true, rest));
        if end > 1 && neighbourhood != Neighbourhood::MOORE {
            return Err("is a non-totalistic hexagonal or von Neumann rule, which is supported only as MAP".into());
        }
        if let Some(wrong) = letters.chars().find(|&letter| !hensel::letters(count).contains(letter)) {
            return Err(format!("has '{wrong}', which cannot follow {count}"));
        }
        let listed = |cells: usize| hensel::letter(cells).is_some_and(|letter| letters.contains(letter));
        let matches = |cells: usize| letters.is_empty() || listed(cells) != except;
        picked = picked | Table::from_fn(|cells| neighbourhood.live_neighbours(cells) == count && matches(cells));
        text = &text[end..];
    }
    Ok(picked)
}
