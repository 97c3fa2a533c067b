//! From a table to its canonical spelling, which is Golly's for the simplest notation that can express it.

use base64::Engine as _;

use super::{CENTRE, Table, hensel, neighbourhood::Neighbourhood, parse};

pub fn canonical(table: Table) -> String {
    let (moore, hexagonal, von_neumann) = (Neighbourhood::MOORE, Neighbourhood::HEXAGONAL, Neighbourhood::VON_NEUMANN);
    // Each notation spells as much of the table as it can express. The first that parses back to the table wins.
    let counted = [(moore, false), (von_neumann, false), (hexagonal, false), (moore, true)];
    let counted = counted.into_iter().map(|(neighbourhood, with_letters)| {
        let half = |centre: usize| conditions(table, centre, neighbourhood, with_letters);
        format!("B{}/S{}{}", half(0), half(CENTRE), neighbourhood.suffix)
    });
    // A hexagonal MAP is written as a Moore one, which leaves no doubt about the order of its cells.
    let mut texts = counted.chain(std::iter::once_with(|| map(table, von_neumann)));
    texts.find(|text| parse::table(text).is_ok_and(|read| read == table)).unwrap_or_else(|| map(table, moore))
}

fn conditions(table: Table, centre: usize, neighbourhood: Neighbourhood, with_letters: bool) -> String {
    let mut text = String::new();
    for count in 0..=neighbourhood.size() {
        let has_count = |cells: usize| cells & CENTRE == centre && neighbourhood.live_neighbours(cells) == count;
        let live: Vec<usize> = (0..512).filter(|&cells| has_count(cells) && table.get(cells)).collect();
        if live.is_empty() {
            continue;
        }
        text += &count.to_string();
        let is_live = |&letter: &char| live.iter().any(|&cells| hensel::letter(cells) == Some(letter));
        let (present, absent): (String, String) = hensel::letters(count).chars().partition(is_live);
        if with_letters && !absent.is_empty() {
            text += &if absent.len() + 1 < present.len() { format!("-{absent}") } else { present };
        }
    }
    text
}

fn map(table: Table, neighbourhood: Neighbourhood) -> String {
    let mut bytes = vec![0u8; neighbourhood.map_bits() / 8];
    for index in (0..512).filter(|&cells| table.get(cells)).map(|cells| neighbourhood.map_index(cells)) {
        bytes[index / 8] |= 0x80 >> (index % 8);
    }
    format!("MAP{}", parse::BASE64.encode(bytes))
}
